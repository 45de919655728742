import pytest

from houdi.base.transaction import Transaction
from houdi.roster.host import remove_host
from tests.support.fleet import add_host
from tests.support.watching import Site, call, checks, only, path_in


class Job:
    """A heartbeat, which fails and recovers at once."""

    def __init__(self, world, name):
        self._world, self._ping = world, path_in(world.send(f"/watch add latido {name} cada 60 días"))

    def fail(self):
        return call(self._world, f"{self._ping}/fail")[1]

    def recover(self):
        return call(self._world, self._ping)[1]


@pytest.fixture
def job(world):
    return Job(world, "copia")


def test_what_nobody_acknowledges_is_repeated_once_and_goes_on_to_a_second_chat(world, job):
    assert "cli:2" in world.send("/incidents escalate aquí", chat=2)
    job.fail()
    assert "Sigue sin atender" in only(world.wait(1800).replies)
    assert world.heard(2).replies == []
    assert world.wait(1800).replies == []
    assert "`copia`" in only(world.heard(2).replies)
    assert world.wait(7200).replies + world.heard(2).replies == []

    assert "Anotado" in world.send("ya lo vi", chat=2, user=43)
    assert "ya vieron" in world.heard()
    assert only(job.recover()) == only(world.heard(2).replies)


def test_an_alert_goes_on_only_to_someone_with_access(world):
    assert "No conozco la cuenta" in world.send("/incidents escalate telegram:999")
    assert "telegram:43" in world.send("/incidents escalate telegram:43")


def test_seen_is_not_repeated_and_its_recovery_is_still_told(world, job):
    job.fail()
    assert "no insisto con el latido `copia`" in world.send("ya lo vi")
    assert world.wait(4000).replies == []
    assert "tras 1 h 6 min" in only(job.recover())


def test_a_silence_covers_the_last_alert_and_ends(world, job):
    other = Job(world, "otra")
    job.fail()
    assert "Silencié el latido `copia` por 2 h" in world.send("silenciá por 2 horas")
    assert job.recover() + job.fail() == []
    assert "`otra`" in only(other.fail())
    other.recover()
    assert world.wait(7100).replies == []
    assert "`copia`" in only(world.wait(101).replies)


def test_with_nothing_open_a_silence_covers_everything_and_can_be_lifted(world, job):
    assert "todas las alertas" in world.send("silencia por media hora")
    assert job.fail() == []
    assert "`copia`" in world.send("quita el silencio")
    assert "No hay nada silenciado" in world.send("/silence")
    assert "No entendí" in world.send("/silence un rato largo")


def test_a_maintenance_window_comes_round_and_what_passed_in_it_is_only_history(world, job):
    assert "todos los días a las 15:00, por 1 h" in world.send("mantenimiento todos los días de 15 a 16")
    for _ in range(2):
        world.wait(3600)
        assert job.fail() + job.recover() == []
        world.wait(3600)
        assert len(job.fail() + job.recover()) == 2
        world.wait(22 * 3600)
    assert world.send("/incidents").text.count("resuelto") == 4


def test_uptime_is_the_share_of_the_time_watched(world, job):
    world.wait(2700)
    job.fail()
    world.wait(900)
    job.recover()
    assert "el latido `copia`: 75,00 %, 1 caída, 15 min" in world.send("¿qué incidentes hubo?")
    assert "No hubo incidentes" in world.send("/incidents", user=43, chat=2)


def test_what_stays_down_after_the_rest_recovers_is_told(world):
    with Site() as site:
        world.send(f"/watch add puerto {site.address}")
        world.send(f"/watch add http {site.url}")
        site.stop()
        assert "2 fallas" in only(checks(world))
        site.status = 500
        site.start()
        assert checks(world) == []
        assert "pero el incidente sigue" in only(world.wait(240).replies)


def test_the_incident_of_a_host_that_was_removed_is_not_repeated(world):
    world.configure(TELEGRAM_ALLOWED_USER_IDS="")
    add_host(world, "nas")
    world.others.pop("nas").close()
    assert "`nas` está desconectado" in world.wait(301)
    records = Transaction(world.ports.store)
    remove_host(records, "nas")
    records.commit()
    assert world.wait(1800).replies == []
    assert "abierto" not in world.send("/incidents")
