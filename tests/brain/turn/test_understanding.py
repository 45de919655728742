"""One path from a message to its meaning: an open question, a command, names, and then the router."""

from dataclasses import replace

import pytest

from houdi import app
from houdi.actions.catalog import Catalog
from tests.support.fleet import add_host


@pytest.mark.both_backends
def test_the_answer_to_a_question_is_not_taken_for_a_routines_name(world):
    world.send("/exec uptime")
    world.send("/routine save respaldo")
    assert "¿Qué te recuerdo?" in world.send("recordame mañana a las 10")
    assert "te recuerdo «hacer el respaldo»" in world.send("hacer el respaldo")
    assert "load average" in world.send("hacer el respaldo")


def test_any_other_message_closes_a_choice(world):
    add_host(world, "casa")
    world.send("recordame mañana a las 9 pagar la luz")
    world.send("recordame mañana a las 10 pagar el gas")
    assert "Dime cuál" in world.send("borra el recordatorio de pagar")
    world.send("¿cuánto disco queda en todos?")
    world.model.will("¿Dos qué?")
    world.send("2")
    assert "pagar el gas" in world.send("/task list")


@pytest.mark.parametrize("answer", ["2", "la segunda", "el número 2", "code"])
def test_which_approval_is_answered_like_any_other_choice(world, answer):
    world.send("/exec touch uno")
    (second,) = (each.id for each in world.send("/exec touch dos").pending)
    assert "Dime cuál" in world.send("sí")
    world.send(second.lower() if answer == "code" else answer)
    assert [path.name for path in world.workspace.iterdir()] == ["dos"]


@pytest.mark.parametrize("yes", ["claro que sí", "Por supuesto", "👍🏽", "👍🏻👍🏻"])
def test_other_ways_of_saying_yes(world, yes):
    world.send("/exec touch uno")
    world.send(yes)
    assert (world.workspace / "uno").exists()


def test_a_paused_action_that_is_gone_ends_its_turn(world):
    world.send("/exec touch uno")
    kept = [replace(f, actions=[a for a in f.actions if a.name != "shell.run"]) for f in app.catalog().features]
    world.catalog = lambda: Catalog(kept)
    world.configure()
    assert "ya no existe en esta versión de Houdi, así que no la ejecuté" in world.send("sí")
    assert not (world.workspace / "uno").exists() and "No hay" in world.send("/approvals")
