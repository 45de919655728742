import json
import re

from tests.support.fleet import add_host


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


def test_esto_is_never_an_older_plan(world):
    world.send("/exec echo viejo")
    world.send("/exec curl x")
    assert "No tengo un plan" in world.send("/routine save a")
    world.send("/exec echo viejo")
    world.wait(3 * 3600)
    assert "No tengo un plan" in world.send("/routine save a")


def test_a_quiet_routine_speaks_only_when_it_fails(world):
    (world.workspace / "dato").write_text("x\n")
    save_routine(world, "cat dato >> veces")
    assert "Solo te aviso si falla" in world.send("corré la rutina respaldo cada 10 minutos y avisame solo si falla")
    assert (world.wait(600).replies, times_run(world)) == ([], 2)

    assert "cada vez" in world.send("/routine loud respaldo")
    assert "terminó bien" in world.wait(600)
    assert "solo si falla" in world.send("avisame solo si falla el respaldo")
    assert world.wait(600).replies == []

    (world.workspace / "dato").unlink()
    (report,) = world.wait(600).replies
    assert "**falló**" in report and "dato: No such file" in report
    assert "y su programación" in world.send("/routine del respaldo")


def test_a_routine_just_scheduled_can_be_made_quiet(world):
    save_routine(world)
    world.send("/routine schedule respaldo cada 10 minutos")
    assert "solo si falla" in world.send("avisame solo si falla")
    assert (world.wait(600).replies, times_run(world)) == ([], 2)
