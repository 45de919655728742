import pytest

from houdi.features.watches.restarts import restarted_by
from tests.support.models import calls
from tests.support.watching import checks, only


@pytest.fixture
def level(world):
    path = world.workspace / "nivel"
    path.write_text("1")
    world.send('/watch add "cat nivel" pasa de 5 cada 1 min')
    return path


def approve_fix(world, command):
    asked = world.send(f"/watch fix 1 {command}")
    assert command in asked and asked.status == "waiting"
    assert "compruebo el resultado" in world.send(f"/approve {asked.approval}")


def times_run(world):
    path = world.workspace / "veces"
    return len(path.read_text().split()) if path.exists() else 0


@pytest.mark.both_backends
def test_it_runs_each_time_with_no_further_approval_and_is_proved_by_the_recovery(world, level):
    approve_fix(world, "echo x >> veces; echo 1 > nivel")
    for times in (1, 2):
        level.write_text("9")
        assert "Alerta" in only(checks(world))
        assert "El remedio funcionó" in only(checks(world, 5))
        assert (world.wait(600).replies, times_run(world)) == ([], times)
    assert world.model.prompts == []


@pytest.mark.parametrize(("command", "said"), [("echo x >> veces", "no funcionó"), ("echo x >> veces; cat y", "falló")])
def test_one_that_does_not_work_says_so_and_stops_at_its_cap(world, level, command, said):
    approve_fix(world, command)
    level.write_text("9")
    told = checks(world) + [reply for _ in range(6) for reply in world.wait(31).replies]
    assert sum(said in reply for reply in told) == times_run(world) == 3
    assert "ya van 3 intentos" in told[-1]
    level.write_text("1")
    assert "funcionó" not in only(checks(world))


def test_panic_stops_it(world, site):
    world.send(f"/watch add http {site.url}")
    approve_fix(world, "echo x >> veces")
    world.send("/panic on")
    site.stop()
    told = "".join(checks(world))
    assert "Alerta" in told and "modo pánico" in told and times_run(world) == 0


@pytest.mark.parametrize("undoing", ["/watch fix 1 off", "/watch del 1"])
def test_its_approval_goes_with_it(world, level, undoing):
    approve_fix(world, "echo x >> veces")
    assert "remedio" in world.send("/allowed")
    world.send(undoing)
    assert "No tienes permisos permanentes" in world.send("/allowed")
    level.write_text("9")
    checks(world)
    assert times_run(world) == 0


def test_nothing_runs_that_was_denied_or_that_the_profile_refuses(world, level):
    assert "no permite" in world.send("/watch fix 1 systemctl restart nginx")
    world.send(f"/deny {world.send('/watch fix 1 echo x >> veces').approval}")
    level.write_text("9")
    assert "Alerta" in only(checks(world)) and times_run(world) == 0


def test_it_waits_for_maintenance_to_end(world, level):
    approve_fix(world, "echo x >> veces")
    world.send("/maintenance por 10 minutos")
    level.write_text("9")
    assert (checks(world), times_run(world)) == ([], 0)
    assert "Alerta" in world.wait(540) and times_run(world) == 1


def test_an_approved_restart_mutes_what_it_restarts_and_no_more(world, level, monkeypatch):
    down = set()
    monkeypatch.setattr("houdi_runner.watching.measures._is_one_of", lambda pid, wanted: not wanted & down)
    for name in ("tienda", "correo"):
        world.send(f"/watch add proceso {name} cada 5 s")
    world.send("/agent set admin")
    world.send(f"/approve {world.send('/exec echo systemctl restart tienda.service').approval}")
    down |= {"tienda", "correo"}
    assert "`correo`" in only(checks(world, 5))
    assert "`tienda`" in only(world.wait(30).replies)


def test_what_commands_restart():
    commands = [
        "nginx -t && sudo systemctl --quiet reload nginx php-fpm",
        "docker compose up -d api",
        "systemctl stop db",
    ]
    assert restarted_by(commands) == {"nginx", "php-fpm", "api"}


def test_a_change_mutes_the_port_that_it_names_and_is_evidence_afterwards(world, site):
    world.send(f"/watch add http {site.url} cada 5 s")
    world.send("/agent set sysadmin")
    world.model.will(calls("apply_change", explanation="Reinicio la tienda.", commands=[f"echo {site.port}"]), "Hecho.")
    world.send(f"/approve {world.send('/shell reinicia la tienda').approval}")
    site.stop()
    assert checks(world, 5) == []
    assert "Último cambio, el 10/03 a las 14:20: `Reinicio la tienda.`" in only(world.wait(30).replies)
