import json
import re
import shutil
import subprocess
from datetime import UTC, datetime

import pytest

from houdi.features.watches.check import Check, Reading
from houdi.features.watches.phrases import hear
from houdi.spanish.hearing import Utterance
from houdi_common.work.facts import Facts
from tests.support.fleet import add_host
from tests.support.memory import MEMBER_ID, admit_member

COUNT = '/watch add "cat nivel" pasa de 10 cada 30 s'


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("avisame si el disco pasa del 90%", ("disk", "", "above", "90")),
        ("avísame cuando la RAM supere el 80 por ciento", ("memory", "", "above", "80")),
        ("si nginx se cae, avísame", ("process", "nginx", "fails", "")),
        ("alertame si se cae el servicio Postgres", ("process", "Postgres", "fails", "")),
        ("avísame si cambia el archivo conf/App.yml", ("file", "conf/App.yml", "changes", "")),
        ("avisame si `wc -l < Cola` baja de 2,5", ("command", "wc -l < Cola", "below", "2,5")),
        ("si se cae el nginx, avísame de inmediato", ("process", "nginx", "fails", "")),
        ("vigila el disco y avísame si pasa del 90%", ("disk", "", "above", "90")),
        ("avísame si queda menos del 15% de disco", ("disk", "", "above", "85")),
        ("avísame cada 10 segundos si la CPU supera el 80%", ("cpu", "", "above", "80", 10)),
        ("vigila el archivo config.yml cada 2 min", ("file", "config.yml", "changes", "", 120)),
        ("avísame si se cae el sistema", None),
        ("avísame si mamá se cae", None),
        ("vigila la comida", None),
        ("avísame si se cae internet", None),
        ("dime si el disco pasa del 90%", None),
        ("avísame si cambia este archivo", None),
    ],
)
def test_plain_words(text, expected):
    heard = hear(Utterance(text, datetime.now(UTC)))
    assert (heard and tuple(heard.values())) == expected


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
        told.append(world.wait(30).text)
    assert [text.partition("**")[2].partition("**")[0] for text in told] == [
        "",
        "Alerta",
        "",
        "Volvió a la normalidad",
        "",
    ]
    assert world.model.prompts == []

    world.model.will("Subió por la cola.")
    assert "Subió" in world.send(re.search(r"/watch investigate \w+", told[1])[0])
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

    alerts = world.wait(60)
    assert "no está corriendo" in alerts
    assert "el archivo `notas.txt` cambió" in alerts
    assert world.wait(60).replies == []


def test_the_cpu_is_measured(world):
    assert re.search(r"ahora: \d+ %\. Vigilancia", world.send("avísame si la cpu pasa del 100%").text)
    assert Check(subject="cpu", condition="above", value="90").read_facts(Facts(cpu=93.2)) == Reading(True, "93 %")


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
        ("/watch add nginx se cae cada 1 s", "al menos 5"),
        ("/watch add que todo esté bien", "No entendí"),
        (COUNT, "la prueba falló"),
    ):
        assert cause in world.send(text)
    assert "No tienes vigilancias" in world.send("/watch")


def test_pause_panic_and_delete_stop_the_checks(world):
    level = world.workspace / "nivel"
    level.write_text("0")
    world.send("/agent set admin")
    world.send(COUNT)
    level.write_text("99")

    world.send("/watch pause 1")
    assert world.wait(60).replies == []
    assert "en pausa" in world.send("/watch list")
    world.send("/watch resume 1")
    world.send("/panic on")
    assert world.wait(30).replies == []
    world.send("/panic off")
    assert "Alerta" in world.wait(30)

    level.unlink()
    assert "No puedo revisar" in world.wait(30)
    assert world.wait(30).replies == []
    world.send("/watch del 1")
    level.write_text("0")
    assert world.wait(30).replies == []


def save_routine(world, command="echo x >> veces"):
    world.send(f"/exec {command}")
    world.send("sí")
    return world.send("guardá esto como respaldo")


def times_run(world):
    return len((world.workspace / "veces").read_text().split())


def test_a_routine_runs_by_name_and_on_a_schedule_with_no_model_and_no_approval(world):
    assert "Guardé la rutina «respaldo»" in save_routine(world)
    assert "terminó bien" in world.send("ejecuta la rutina Respaldo", chat=2)
    assert "Se repite" in world.send("ejecuta la rutina respaldo cada 10 minutos")
    assert "terminó bien" in world.wait(600)
    assert times_run(world) == 3

    world.send("/panic on")
    world.wait(600)
    world.send("/panic off")
    assert "Programada" in world.send("/routine show respaldo")
    assert "y su programación" in world.send("/routine del respaldo")
    assert world.wait(600).replies == []
    assert "No tienes permisos permanentes" in world.send("/allowed")
    assert times_run(world) == 3


def test_a_routine_answers_to_its_bare_name(world):
    save_routine(world)
    world.send("guarda esto como rutina copia del día")
    for text in ("ejecuta respaldo", "che, corré el respaldo", "¿podés hacer el Respaldo?", "haz la copia del dia"):
        assert "terminó bien" in world.send(text), text
    assert "Rutina respaldo" in world.send("corre el respaldo en 10 segundos")
    assert "terminó bien" in world.wait(10)
    assert "Borré la rutina «copia del día»" in world.send("borra la rutina copia del día")
    assert (world.model.prompts, times_run(world)) == ([], 6)

    for text in ("no ejecutes el respaldo", "¿corre el respaldo?", "ejecuta respaldo.sh", "haz un respaldo"):
        world.model.will("Eso es otra cosa.")
        assert "otra cosa" in world.send(text), text
    assert times_run(world) == 6


def test_a_routine_asked_for_on_another_host_runs_nowhere(world):
    add_host(world, "nas")
    save_routine(world)
    assert "solo corre en `principal`" in world.send("ejecuta la rutina respaldo en el nas")
    assert times_run(world) == 1


def test_only_ones_own_plan_that_worked_is_saved(world):
    assert "No tengo un plan" in world.send("/routine save a")
    assert "no terminó bien" in save_routine(world, "rm falta")
    save_routine(world)
    assert "Ya tienes una rutina" in world.send("/routine save RESPALDO")
    assert "No tienes una rutina" in world.send("/routine run respaldo", user=43)


def test_a_routines_approval_lapses_when_its_profile_changes(world, tmp_path):
    save_routine(world)
    (tmp_path / "agents").mkdir()
    profile = {"name": "operator", "workspaceOnly": False, "allowCommands": ["echo"]}
    (tmp_path / "agents/operator.json").write_text(json.dumps(profile))
    world.start_runner(HOUDI_AGENTS_DIR=str(tmp_path / "agents"))
    assert world.send("/routine run respaldo").status == "waiting"
    assert times_run(world) == 1


def test_failures_are_reported_with_their_output_and_three_pause_it(world):
    (world.workspace / "dato").write_text("x\n")
    save_routine(world, "cat dato >> veces")
    world.send("/routine schedule respaldo cada 10 minutos")
    (world.workspace / "dato").unlink()

    reports = [world.wait(600).text for _ in range(4)]
    assert all("**falló**" in report and "dato: No such file" in report for report in reports[:3])
    assert ["Pausé" in report for report in reports] == [False, False, True, False]
    assert reports[3] == ""

    (world.workspace / "dato").write_text("x\n")
    world.send(re.search(r"/task resume \w+", world.send("/routine show respaldo").text)[0])
    assert "terminó bien" in world.wait(600)


def test_a_command_is_watched_whole_and_a_watch_that_cannot_run_says_so(world, monkeypatch):
    log = world.workspace / "app.log"
    assert "la prueba falló" in world.send('/watch add "cat app.log" contiene ERROR')
    log.write_text("bien\n" * 8000)
    world.send('/watch add "cat app.log" contiene ERROR')
    world.send('/watch add "cat app.log" cambia')
    log.write_text("bien\n" * 4000 + "ERROR\n" + "bien\n" * 3999)
    assert world.wait(300).text.count("**Alerta**") == 2

    monkeypatch.setattr("houdi_runner.sandbox.client.Sandbox.why_unconfined", lambda self: "sin Landlock.")
    world.start_runner()
    assert world.wait(300).text.count("No puedo revisar") == 2


def test_esto_is_never_an_older_plan(world):
    world.send("/exec echo viejo")
    world.send("/exec curl x")
    assert "No tengo un plan" in world.send("/routine save a")
    world.send("/exec echo viejo")
    world.wait(3 * 3600)
    assert "No tengo un plan" in world.send("/routine save a")


def test_the_watch_of_someone_who_lost_access_stops_when_next_due(world):
    admit_member(world)
    assert "Listo" in world.send("/watch add el disco pasa del 100%", chat=2, user=MEMBER_ID)
    world.send(f"/users revoke telegram:{MEMBER_ID}")
    world.wait(301)
    assert not [item for item in world.ports.store.export() if "watch.due" in str(item.data)]
