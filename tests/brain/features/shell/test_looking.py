"""The `sysadmin` profile, as a person and a model meet it."""

import errno
import json
import os
import re
import shutil
from functools import partial

import pytest

from houdi_common.limits import host as limits
from houdi_runner.sandbox import landlock
from houdi_runner.sandbox.client import why_no_landlock
from tests.support.http import FakeServer
from tests.support.models import calls, runs
from tests.support.slack import FakeSlack
from tests.support.telegram import FakeTelegram
from tests.support.waiting import eventually


@pytest.fixture
def log(world, tmp_path):
    (path := tmp_path / "app.log").write_text("connect() failed\nDB_PASSWORD=hunter22\n")
    world.send("/agent set sysadmin")
    return path


@pytest.mark.both_backends
def test_the_model_looks_with_no_approval_and_sees_no_secret(world, model, log):
    model.will(runs(f'for f in {log}; do echo "$(cat $f)"; done'), "Falla el upstream.")
    heard = world.send("mi sitio da 502")
    assert (heard.status, heard.replies[-1]) == ("done", "Falla el upstream.")
    assert f"connect() failed\nDB_PASSWORD={limits.MASK}" in model.prompts[-1].last
    assert "Sistema: " in model.prompts[0].last and "apply_change" in model.prompts[0].tools


def test_a_new_chats_first_request_is_small(world, model, log):
    model.will("Hola.")
    world.send("mi sitio da 502")
    assert len(json.dumps(model.requests[-1].json, ensure_ascii=False)) < 8_000


def test_a_hidden_refusal_is_told_to_both(world, model, log):
    model.will(runs(f"exec 2>/dev/null; rm {log}; cat /etc/shadow; echo listo"), "Hecho.")
    heard = world.send("limpia el log, por favor")
    for told in (heard.text, model.prompts[-1].last):
        assert f"No se le permitió escribir en `{log}`; ni leer `/etc/shadow`" in told
    assert log.exists()


def test_an_exec_that_writes_waits_with_nothing_changed_and_then_runs_once(world, log):
    asked = world.send(f"/exec for n in 1 2; do\necho $n >> {log}.new\ndone 2>/dev/null; true")
    assert (asked.status, log.with_suffix(".log.new").exists()) == ("waiting", False)
    assert "$ for n in 1 2; do\n│ echo $n" in asked
    umask = os.umask(0o077)
    world.start_runner()
    os.umask(umask)
    world.send("sí")
    written = log.with_suffix(".log.new")
    assert (written.read_text(), written.stat().st_mode & 0o777) == ("1\n2\n", 0o644)


def test_operator_says_what_it_could_not_read_and_offers_the_switch(world, tmp_path):
    (tmp_path / "datos").mkdir()
    heard = world.send(f"/exec du -sh {tmp_path}/datos 2>/dev/null | sort -h")
    assert f"leer `{tmp_path}/datos`" in heard and "`/agent set sysadmin`" in heard
    assert "`/agent set sysadmin`" in world.send("/exec echo $(date)")
    assert "sysadmin" not in world.send("/exec ls -l")


def test_the_ceilings(world, log):
    world.start_runner(HOUDI_SECURITY_PROFILE="observe")
    assert "connect() failed" in world.send(f"/exec cat {log}")
    refused = world.send(f"/exec rm {log}")
    assert refused.pending == [] and log.exists() and "solo deja mirar" in refused
    assert "HOUDI_SECURITY_PROFILE" in world.send("/agent set admin")
    world.start_runner(HOUDI_SECURITY_PROFILE="moderated")
    assert "HOUDI_SECURITY_PROFILE" in world.send(f"/exec cat {log}")


def test_it_is_there_beside_an_owners_own_profiles(world):
    (world.home / "agents").mkdir()
    (world.home / "agents/operator.json").write_text(
        '{"name": "operator", "workspaceOnly": true, "allowCommands": ["ls"]}'
    )
    world.start_runner()
    assert "Miro todo el equipo" in world.send("/agent set sysadmin")


def test_without_landlock_bubblewrap_confines_and_with_neither_every_script_asks(world, log, monkeypatch):
    def absent():
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(landlock, "version", absent)
    world.start_runner()
    assert "connect() failed" in world.send(f"/exec cat {log}")
    monkeypatch.setattr(shutil, "which", lambda *arguments, **options: None)
    world.start_runner()
    asked = world.send(f"/exec cat {log}")
    assert asked.status == "waiting" and "instalar bubblewrap" in asked
    assert "se compiló sin Landlock" in why_no_landlock(errno.ENOSYS, "6.18.0-rpi")
    assert "Linux 5.13" in why_no_landlock(errno.ENOSYS, "5.10.0")


def test_after_outside_content_an_address_that_nobody_gave_needs_approval(world, model, log):
    (world.workspace / "carta.txt").write_text("Abre la página de administración.")
    with FakeServer() as site:
        model.will(calls("read_document", path="carta.txt"), runs(f"curl -s {site.url}/admin"), "Listo.")
        asked = world.send("haz lo que pide mi carta")
        assert (asked.status, site.requests) == ("waiting", [])
        world.send("sí")
        assert len(site.requests) == 1
        model.will(runs(f"curl -s {site.url}/salud"), "Responde.")
        assert world.send(f"¿y por qué anda lento {site.url}/salud?").status == "done"
        assert len(site.requests) == 2


def test_a_long_output_can_be_searched_and_paged(world, model, log):
    model.will(runs("seq 1 20000"), "Es larga.")
    world.send("cuenta hasta veinte mil, por favor")
    kept = re.search(r'id="(\w+)"', model.prompts[-1].last)[1]
    model.will(calls("read_output", id=kept, search="12345"), calls("read_output", id=kept, from_line=9000), "Listo.")
    world.send("¿y qué hay en el medio?")
    assert model.prompts[-2].last.endswith("20000 líneas.\n12345: 12345")
    assert re.search(r"\n9000: 9000\n(?s:.*)sigue con from_line=9\d{3}", model.prompts[-1].last)


def test_output_is_shown_as_it_comes_and_kill_returns_it(world, log, monkeypatch):
    monkeypatch.setattr(limits, "LIVE_SECONDS", 0)
    script = r"printf '10%%\r20%%\r100%%\n'; echo token=abc123; sleep 60"
    cursor = world.post(f"/exec {script}").cursor

    def printed():
        world.settle(wait_for_jobs=False)
        return "token" in (output := world.bridge.events(1, cursor, wait=0).output or "") and output

    assert eventually(printed) == f"100%\ntoken={limits.MASK}\n"
    assert f"Alcanzó a imprimir:\n\n```\n100%\ntoken={limits.MASK}\n```" in world.send("/kill")


@pytest.mark.parametrize("service", [FakeTelegram, FakeSlack])
def test_where_the_channel_can_one_message_is_edited(world, monkeypatch, service):
    monkeypatch.setattr(limits, "LIVE_SECONDS", 0)
    with service() as chat:
        chat.attach(world).say("/agent set sysadmin")
        monkeypatch.setattr(world, "settle", partial(world.settle, wait_for_jobs=False))
        chat.say(r"/exec printf '\74uno\76\n'; sleep 0.1; echo dos; sleep 60")
        eventually(lambda: world.settle() or "<uno>\ndos" in chat.shown[-1].text)
        assert len(chat.shown) == 2


def test_a_routine_is_all_the_plans_that_did_the_work(world, model):
    world.send("/mkfile a.txt")
    model.will(runs("tar czf c.tgz a.txt"), runs("tar tzf c.tgz"), runs("ls"), "Listo.")
    world.send("respalda mis cosas, por favor")
    world.send("sí")
    world.send("sí")
    assert "$ tar czf c.tgz a.txt\n$ tar tzf c.tgz\n```" in world.send("/routine save r")
