import os
import re
import shutil
import subprocess
import sys

import pytest

from houdi_common.jobs import Observed, Signed
from houdi_common.ports import RESULTS
from houdi_common.watching.checks import Observation, Reading
from tests.support.fleet import add_host
from tests.support.memory import MEMBER_ID, admit_member
from tests.support.watching import checks, only, running, watch_id
from tests.support.world import RUNNER_KEY

COUNT = '/watch add "cat nivel" pasa de 10 cada 30 s'


@pytest.mark.both_backends
def test_a_watch_alerts_on_the_change_and_on_recovery_and_not_in_between(world):
    level = world.workspace / "nivel"
    level.write_text("3")
    created = world.send(COUNT)
    assert "te aviso si la salida de `cat nivel` pasa de 10 en `principal`. Reviso cada 30 s" in created
    assert "Lo probé ahora: 3." in created

    told = []
    for value in (4, 11, 12, 2, 1):
        level.write_text(str(value))
        told.append("".join(checks(world, 30)))
    assert [text.partition("**")[2].partition("**")[0] for text in told] == [
        "",
        "Alerta",
        "",
        "Volvió a la normalidad",
        "",
    ]
    assert world.model.prompts == []

    world.model.will("Subió por la cola.")
    assert "Subió" in world.send(re.search(r"/incidents investigate \w+", told[1])[0])
    assert "cat nivel" in world.model.prompts[0].last


def test_the_built_in_checks_read_real_output(world, tmp_path):
    assert re.search(r"ahora: \d+ %\. \*\*Ya se cumple", world.send("avisame si el disco pasa del 0%").text)
    assert re.search(r"ahora: \d+ %\. Vigilancia", world.send("/watch add la memoria pasa del 100%").text)
    assert "Vigilancia" in world.send("/watch add la carga pasa de 9999")

    name = f"demonio{world.backend.name}"
    daemon = subprocess.Popen([shutil.copy(shutil.which("sleep"), tmp_path / name), "100"])
    try:
        assert "ahora: está corriendo" in world.send(f"si {name} se cae, avísame")
    finally:
        daemon.kill()
        daemon.wait()
    world.send("/mkfile notas.txt")
    world.send("avísame si cambia este archivo")
    (world.workspace / "notas.txt").write_text("otra cosa")

    alerts = "".join(checks(world))
    assert "no está corriendo" in alerts
    assert "el archivo `notas.txt` cambió" in alerts
    assert world.wait(60).replies == []


def test_the_cpu_is_measured(world):
    assert re.search(r"ahora: \d+ %\. Vigilancia", world.send("avísame si la cpu pasa del 100%").text)


def test_a_service_is_found_under_its_daemons_name(world, tmp_path):
    daemon = subprocess.Popen([shutil.copy(shutil.which("sleep"), tmp_path / f"svc{world.backend.name}d"), "100"])
    try:
        assert "ahora: está corriendo" in world.send(f"avísame si se cae Svc{world.backend.name}")
    finally:
        daemon.kill()
        daemon.wait()


def test_asking_twice_for_a_watch_alerts_once(world):
    (world.workspace / "notas.txt").write_text("a")
    world.send("avísame si cambia notas.txt")
    world.send("avísame si cambia notas.txt cada 30 s")
    (world.workspace / "notas.txt").write_text("abc")
    (alert,) = world.wait(30).replies
    assert "`notas.txt` cambió. Ahora: pesa 3 B" in alert
    assert world.wait(60).replies == []
    assert world.send("/watch list").text.count("notas.txt") == 1


def test_what_cannot_be_watched_is_refused_with_its_cause(world):
    for text, cause in (
        ('/watch add "rm x" falla', "solo lectura"),
        ("/watch add el disco pasa del 150%", "no pasa de 100"),
        ("/watch add nginx se cae cada 0 s", "No entendí"),
        ("/watch add que todo esté bien", "No entendí"),
        (COUNT, "la prueba falló"),
    ):
        assert cause in world.send(text)
    assert "No tienes vigilancias" in world.send("/watch")


def test_an_interval_under_the_least_is_raised_to_it_and_a_site_is_known_by_its_name(world, site):
    assert "cada 5 s (el mínimo)" in world.send(f"/watch add http {site.url} cada 2 segundos")
    assert "Ya no vigilo" in world.send(f"deja de vigilar el sitio {site.address}")


def test_pause_panic_and_delete_stop_the_checks(world):
    level = world.workspace / "nivel"
    level.write_text("0")
    world.send("/agent set admin")
    world.send(COUNT)
    level.write_text("99")

    world.send("/watch pause 1")
    assert checks(world) == []
    assert "en pausa" in world.send("/watch list")
    world.send("/watch resume 1")
    world.send("/panic on")
    assert checks(world) == []
    world.send("/panic off")
    assert "Alerta" in only(checks(world))

    level.unlink()
    assert "No puedo revisar" in only(checks(world))
    assert checks(world) == []
    world.send("/watch del 1")
    level.write_text("0")
    assert checks(world) == []


def test_a_command_is_watched_whole_and_a_watch_that_cannot_run_says_so(world, monkeypatch):
    log = world.workspace / "app.log"
    assert "la prueba falló" in world.send('/watch add "cat app.log" contiene ERROR')
    log.write_text("bien\n" * 8000)
    world.send('/watch add "cat app.log" contiene ERROR')
    world.send('/watch add "cat app.log" cambia')
    log.write_text("bien\n" * 4000 + "ERROR\n" + "bien\n" * 3999)
    assert "".join(checks(world, 300)).count("**Alerta**") == 2

    monkeypatch.setattr("houdi_runner.sandbox.client.Sandbox.why_unconfined", lambda self: "sin Landlock.")
    world.start_runner()
    assert only(checks(world, 300)).count("no puedo revisar") == 2


def test_the_watch_of_someone_who_lost_access_stops(world):
    admit_member(world)
    assert "Listo" in world.send("/watch add el disco pasa del 100%", chat=2, user=MEMBER_ID)
    world.send(f"/users revoke telegram:{MEMBER_ID}")
    assert world.runner.watcher.seconds_to_next() is None


def test_a_value_that_keeps_crossing_its_threshold_is_told_once_and_ends_once(world):
    level = world.workspace / "carga.txt"
    level.write_text("10")
    world.send('/watch add "cat carga.txt" pasa de 80 cada 5 s')
    told = []
    for value in (81, 79) * 3:
        level.write_text(str(value))
        told += checks(world, 5)
    assert "Alerta" in only(told)
    level.write_text("70")
    assert "Volvió a la normalidad" in only(checks(world, 5))


def test_a_value_that_settles_just_below_its_threshold_ends_in_time(world):
    level = world.workspace / "nivel"
    level.write_text("11")
    assert "Ya se cumple" in world.send(COUNT)
    level.write_text("10")
    assert checks(world) == []
    assert "Volvió a la normalidad" in only(checks(world, 900))


@pytest.mark.parametrize(
    "watch",
    [
        "`cat {}` cambia",
        "`grep -c ERROR {} 2>/dev/null` contiene 1",
        "`grep -c ERROR {} 2>/dev/null` falla",
        "`cat {} 2>/dev/null | wc -l` pasa de 5",
    ],
)
def test_a_command_that_is_refused_its_file_is_no_reading(world, tmp_path, watch):
    (tmp_path / "fuera.log").write_text("ERROR\n")
    assert "no tengo permiso para leer eso" in world.send("/watch add " + watch.format(tmp_path / "fuera.log"))
    assert "No tienes vigilancias" in world.send("/watch")


def test_grep_that_finds_nothing_and_a_log_about_permissions_are_readings(world):
    (world.workspace / "a.log").write_text("sshd: root: Permission denied\n")
    for watch in ("`grep -c ERROR a.log` contiene 1", "`grep ERROR a.log` contiene ERROR", "`cat a.log` cambia"):
        assert "Listo" in world.send(f"/watch add {watch}")


def test_a_script_is_found_under_its_interpreter_and_not_in_an_editor(world, tmp_path):
    script = tmp_path / f"bot{os.getpid()}.py"
    script.write_text("import time; time.sleep(100)")
    with running("tail", "-f", script):
        with running(sys.executable, "-u", script):
            assert "ahora: está corriendo" in world.send(f"avisame si se cae el proceso {script.name}")
        assert "no está corriendo" in only(checks(world))


def test_a_check_that_finds_nothing_new_sends_the_brain_nothing(world):
    (world.workspace / "nivel").write_text("1")
    world.send(COUNT)
    world.send("/watch add el disco pasa del 100%")
    for _ in range(3):
        world.now += 300
        world.runner.watcher.round(patience=None)
    assert world.ports.queue(RESULTS).depth() == 0


def test_watches_outlive_a_restart_a_lost_disk_and_a_clock_set_back(world):
    level = world.workspace / "nivel"
    level.write_text("1")
    world.send(COUNT)
    level.write_text("99")
    assert "Alerta" in only(checks(world))
    world.start_runner()
    assert checks(world) == []

    world.stop_runner()
    (world.home / "runners/principal/watches.json").write_text("{")
    world.start_runner()
    world.settle()
    level.write_text("1")
    assert "Volvió" in only(checks(world))

    world.now += 365 * 86_400
    level.write_text("99")
    assert "Alerta" in only(checks(world))
    world.now -= 365 * 86_400
    level.write_text("1")
    assert "Volvió" in only(checks(world))


def test_a_runner_of_an_earlier_release_is_asked_for_once(world, monkeypatch):
    world.configure(TELEGRAM_ALLOWED_USER_IDS="")
    world.send("/watch add el disco pasa del 100%")
    monkeypatch.setattr(type(world.runner.watcher), "digest", None)
    assert "houdi runner upgrade" in only(checks(world))
    assert "hay que actualizar su runner" in world.send("/watch")


def test_a_runner_cannot_report_on_anothers_watch(world):
    add_host(world, "nas")
    id_ = watch_id(world.send("/watch add el disco pasa del 100%"))
    news = Observation(person="owner", watch=id_, at=world.now, reading=Reading(state="failing", detail="101 %"))
    for runner, key, replies in (("nas", "key-of-nas", 0), ("principal", RUNNER_KEY, 1), ("principal", RUNNER_KEY, 0)):
        world.ports.queue(RESULTS).send(Signed.of(Observed(observations=[news]), runner, key).dumps())
        world.settle()
        assert len(world.heard().replies) == replies
