import pytest

from houdi_common.jobs import Vitals
from tests.support.watching import call, only, path_in


@pytest.mark.both_backends
def test_it_comes_each_morning_in_one_message_and_with_no_model(world, monkeypatch):
    assert "a las 08:15" in world.send("mándame un resumen diario a las 8:15")
    world.send("/task add mañana a las 10 | pagar la luz")
    ping = path_in(world.send("/watch add latido copia cada 9 días"))
    call(world, f"{ping}/fail")
    call(world, ping)
    for disk in (70, 72, 74):
        measured = Vitals(cpu=1, memory=1, disk=disk, other_disks={"/boot": 40, "/datos": disk + 20})
        monkeypatch.setattr("houdi_runner.vitals.measure", lambda _, measured=measured: measured)
        told = world.wait(6 * 3600).replies

    briefing = only(told)
    for part in ("jueves 11 de marzo", "`principal`: en línea", "su disco se llena", "10:00: pagar la luz", "`copia`"):
        assert part in briefing
    assert "`/datos` se llena en menos de 2 días" in briefing and "/boot" not in briefing
    assert world.model.prompts == []
    assert "Ya no" in world.send("desactiva el resumen diario")
    assert "Resumen" not in world.wait(86_400)


def test_watches_that_nobody_checks_are_not_called_well(world):
    world.send("/watch add la carga pasa de 9999")
    assert "Normal (1)" in world.send("/briefing")
    world.stop_runner()
    world.wait(400)
    assert "Sin revisar: su equipo está desconectado (1)" in world.send("/briefing")


def test_it_has_the_weather_of_the_persons_town(world, web):
    assert "/weather set" in world.send("/briefing")
    world.send("/weather set Viña del Mar")
    assert "9 a 27 °C" in world.send("dame el resumen del día")
