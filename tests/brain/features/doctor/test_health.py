import pytest

from houdi_common.ports import TIMERS, dead_letters
from tests.support.models import Fails, runs


@pytest.mark.both_backends
def test_health_names_what_is_wrong(world):
    well = world.send("/health")
    assert "**Salud: todo en orden**" in well
    assert all(part in well for part in ("Almacenamiento", "Colas", "Outbox", "`principal` conectado", "cerrado"))

    world.stop_runner()
    world.wait(600)
    world.ports.queue(dead_letters(TIMERS)).send("{}")
    world.configure(OPENAI_API_KEY="", OPENAI_BASE_URL="")
    ill = world.send("/health")
    assert "**Salud: revisa colas, runner, modelos**" in ill
    assert "1 sin poder procesar en temporizadores" in ill


def test_metrics_count_across_restarts_until_they_are_reset(world):
    world.model.will(Fails(429), runs("echo hola"), "Listo.")
    world.send("cuéntame algo interesante")
    world.configure()

    metrics = world.send("/metrics")
    for row in ("Mensajes: 1\n", "Acciones hechas: 1\n", "Reintentos con el modelo: 1\n", "límite de solicitudes 1"):
        assert row in metrics
    assert "Llamadas al modelo: 2, de " in metrics

    world.send("/metrics reset")
    metrics = world.send("/metrics")
    assert "desde el 10/03/2027 14:20" in metrics
    assert "modelo" not in metrics
