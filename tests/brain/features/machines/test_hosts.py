import io
import json

import pytest
from PIL import Image

from houdi.base.transaction import Transaction
from houdi.features.machines import chart
from houdi.roster.host import remove_host
from houdi_common.jobs import Ended, Signed, Vitals
from houdi_common.ports import INBOX, RESULTS, jobs_queue
from tests.support.fleet import add_host
from tests.support.models import runs


@pytest.fixture
def home(world):
    """A world whose owner is told things in the terminal."""
    world.configure(TELEGRAM_ALLOWED_USER_IDS="")
    return world


def pass_time(world, *steps):
    return [reply for seconds in steps for reply in world.wait(seconds).replies]


def test_one_alert_when_a_host_falls_silent_and_one_when_it_returns(home, monkeypatch):
    assert pass_time(home, 200, 200) == []
    home.stop_runner()
    assert pass_time(home, 200, 99) == []
    alert, reminder = pass_time(home, 2, 300, 3000)
    assert "Sigue sin atender" in reminder
    for fact in ("`principal` está desconectado", "10/03 a las 14:26", "CPU ", "disco "):
        assert fact in alert
    assert "Houdi" in home.send("/version")

    monkeypatch.setattr("houdi_runner.vitals.booted_at", lambda: home.now - 30)
    home.start_runner()
    (recovery,) = pass_time(home, 0, 200)
    assert "volvió**, tras 1 h. Se reinició" in recovery


def test_a_flapping_host_does_not_spam_and_is_still_reported_if_it_stays_down(home):
    told = []
    for _ in range(3):
        home.stop_runner()
        told += pass_time(home, 301, 1)
        home.start_runner()
        told += pass_time(home, 0)
    assert ["desconectado" in text for text in told] == [True, False]
    assert "No se reinició" in told[1]

    home.stop_runner()
    (alert,) = pass_time(home, *[301] * 8)
    assert "se cayó y volvió 2 veces más" in alert


def test_a_muted_host_is_not_reported(home):
    home.send("/host mute principal")
    assert "silenciado" in home.send("/hosts")
    home.stop_runner()
    assert pass_time(home, 301, 100) == []
    home.start_runner()
    assert pass_time(home, 0) == []


def test_a_backlog_in_the_brains_own_queue_is_not_an_outage(home):
    home.now += 301
    home.runner.beat()
    home.backend.tick(home.services)
    home.drain(INBOX)
    assert pass_time(home, 0, 101) == []


@pytest.mark.both_backends
def test_a_plan_for_several_hosts_has_one_approval_and_one_table(world):
    pi = add_host(world, "raspberry")
    add_host(world, "nas")
    world.others.pop("nas").close()
    world.wait(301)

    asked = world.send("/exec @todos echo 'a|b' | tee marca")
    assert "Equipo: `principal`, `nas`, `raspberry`" in asked
    assert world.send("sí").replies == [
        "| Equipo | Resultado |\n| --- | --- |\n| `principal` | a\\|b |\n"
        "| `nas` | Está desconectado. |\n| `raspberry` | a\\|b |"
    ]
    assert (pi / "marca").exists()
    assert (world.workspace / "marca").exists()


def test_hosts_are_chosen_by_command_by_plain_words_or_by_the_model(world):
    (add_host(world, "raspberry") / "soy-la-pi").touch()
    assert "soy-la-pi" not in world.send("/exec ls")
    assert "soy-la-pi" in world.send("¿qué archivos tengo en la raspberry?")
    assert world.send("¿cuánto disco queda en todos?").text.count("\n| `") == 2
    assert "No conozco el equipo `otra`" in world.send("/exec @otra ls")
    assert "un equipo por vez" in world.send("/mkfile @todos a.txt")

    world.model.will(runs("ls", hosts=["todos"]), "Visto.")
    world.send("/ask compara")
    assert "## raspberry\n$ ls\nsoy-la-pi" in world.model.prompts[-1].last

    world.send("/host set Raspberry")
    assert "soy-la-pi" in world.send("/exec ls")
    assert "`raspberry` (este chat) | conectado" in world.send("/hosts")


def test_en_todos_reaches_every_host_though_the_model_names_none(world):
    (add_host(world, "nas") / "soy-el-nas").touch()
    world.model.will(runs("ls"), "Visto.")
    world.send("fijate qué hay de raro en todos")
    assert "## nas\n$ ls\nsoy-el-nas" in world.model.prompts[-1].last


def test_another_host_never_passes_for_the_raspberry(world):
    question = "¿cuánto disco queda en la raspberry?"
    assert "Te respondo por `principal`" in (alone := world.send(question))
    assert "libres" in alone
    add_host(world, "nas")
    assert "No conozco el equipo `raspberry`" in (among_several := world.send(question))
    assert "libres" not in among_several


def test_a_host_can_be_what_the_sentence_is_about(world):
    add_host(world, "casa")
    for text in ("¿cómo estuvo casa esta semana?", "¿cómo estuvo la cpu de casa hoy?", "/host chart casa"):
        assert "**casa** en l" in world.send(text), text
    assert "Ya no aviso si `casa`" in world.send("silencia el servidor casa")
    assert "si `casa` pasa 5 min sin dar señales" in world.send("avisame si casa se cae")
    assert "No tienes vigilancias" in world.send("/watch")
    assert "trabaja ahora en `casa`" in world.send("usa casa")
    assert world.model.prompts == []


def test_each_host_keeps_its_own_profiles(world):
    add_host(world, "nas", HOUDI_SECURITY_PROFILE="moderated")
    world.send("/agent set admin")
    assert "`nas` no acepta el perfil `admin`" in world.send("/exec @todos ls")


def test_one_runner_cannot_answer_anothers_job_and_a_revoked_one_is_ignored(world):
    add_host(world, "nas")
    world.stop_runner()
    world.send("/exec ls")
    assert world.ports.queue(jobs_queue("nas")).receive() is None
    job = json.loads(world.ports.queue(jobs_queue("principal")).receive().body)["id"]
    for claimed in ("nas", "principal"):
        forged = Signed.of(Ended(job=job, status="failed", reason="falso"), claimed, "key-of-nas")
        world.ports.queue(RESULTS).send(forged.dumps())
    assert world.wait(0).replies == []

    world.send("/host set nas", chat=2)
    records = Transaction(world.ports.store)
    remove_host(records, "nas")
    records.commit()
    world.wait(1)
    assert "No conozco el equipo `nas`" in world.send("/exec ls", chat=2)
    assert "nas" not in world.send("/hosts", chat=3)


def test_the_week_as_a_sparkline(world, monkeypatch):
    for level in (10, 50, 90):
        monkeypatch.setattr("houdi_runner.vitals.measure", lambda _, n=level: Vitals(cpu=n, memory=40, disk=99))
        world.now += 2 * 86_400
        world.runner.beat()
        world.drain(RESULTS)
    world.now += 86_400 + 3600

    heard = world.send("¿cómo estuvo el servidor esta semana?")
    assert "CPU: media 50 %, pico 90 %" in heard
    assert "CPU     ▁▅█\nMemoria ▄▄▄\nDisco   ███" in heard.text.replace("·", "")
    world.now += 31 * 86_400
    assert "No tengo mediciones" in world.send("/host chart mes")


def test_the_chart_draws_what_it_is_given_and_leaves_gaps():
    panels = [chart.Panel(name, "", [100, None, 0]) for name in "abc"]
    image = Image.open(io.BytesIO(chart.draw("x", panels, [])))
    full, gap, empty = (image.getpixel((x, 250)) for x in (200, 570, 900))
    assert full != gap == empty == (255, 255, 255)
