"""The model sees the chat as the person does."""

import pytest

from houdi.chats import inbox
from houdi.chats.events import SIDE, Notice, Reply
from tests.support.models import calls
from tests.support.web import FakeWeb
from tests.support.world import ADMIN_ID


def seen(world, text="/ask ¿y eso?", **options):
    world.model.will("Bien.")
    world.send(text, **options)
    return world.model.prompts[-1].text


def alert(world, text):
    inbox.accept(world.services, "cli:1", Notice(reply=Reply(text=text)), id=text, lane=SIDE)
    world.settle()


@pytest.mark.both_backends
def test_a_pending_plan_and_then_how_it_ended(world):
    approval = world.send("/exec touch informe.txt").approval
    prompt = seen(world, "¿y eso para qué sirve?")
    assert "«/exec touch informe.txt»: aún no se ejecutó" in prompt and f"/approve {approval}" in prompt
    assert "informe.txt" not in seen(world, user=ADMIN_ID)
    world.send(f"/deny {approval}")
    prompt = seen(world)
    assert "informe.txt»] Rechazado" in prompt and "espera aprobación" not in prompt


def test_a_running_job_which_the_model_can_stop(world):
    world.send("/exec sleep 60", wait_for_jobs=False)
    world.wait(5, wait_for_jobs=False)
    world.model.will(calls("use_tool", name="kill_job"), "Lo detuve.")
    world.send("¿cómo viene eso?", wait_for_jobs=False)
    assert "`sleep 60`) en principal, en ejecución desde hace 5 s" in world.model.prompts[0].last
    world.settle()
    assert "No hay trabajos" in world.send("/task running")


def test_an_alert_is_outside_content_for_a_few_turns(world):
    alert(world, "El certificado de tienda vence hoy")
    world.model.will(calls("remember", text="algo"))
    assert "leí contenido que no escribiste" in world.send("¿es grave?")
    assert "aviso] El certificado de tienda vence hoy" in world.model.prompts[0].last
    world.send("no")
    world.send("/version")
    assert "certificado" not in seen(world)


def test_a_reminder_that_rang_restrains_nothing(world):
    world.send("/task add en 1 minuto | sacar el pan")
    world.wait(61)
    world.model.will(calls("remember", text="Hace pan."), "Anotado.")
    assert world.send("/ask anota que hago pan").status == "done"
    assert "Recordatorio: sacar el pan" in world.model.prompts[0].last


@pytest.mark.parametrize(
    ("first", "answer", "follow_up", "tool"),
    [
        ("/version", "Houdi ", "¿y esa es la última?", "check_houdi_update"),
        ("/selfskill responde siempre en verso", "en verso", "mmm, eso mejor quítalo", "delete_rule"),
        ("recuerda que mi talla es 42", "Anotado", "no, eso no lo anotes", "forget"),
        ("/readfile falta.txt", "falta.txt", "¿y dónde puede estar?", "read_document"),
        (
            "recordame mañana a las 10 llamar a Ana",
            "llamar a Ana",
            "pensándolo bien ella a esa hora trabaja, mejor después del almuerzo",
            "edit_task",
        ),
    ],
)
def test_a_follow_up_comes_with_the_last_answer_and_a_tool_for_it(world, first, answer, follow_up, tool):
    assert answer in world.send(first)
    assert f"{first}" in seen(world, f"/ask {follow_up}")
    prompt = world.model.prompts[-1]
    assert answer in prompt.text and tool in prompt.callable


@pytest.mark.parametrize("then", ["/new", "/forget ornitorrinco"])
def test_what_is_forgotten_leaves_the_view(world, then):
    alert(world, "Llegó el ornitorrinco")
    world.send(then)
    assert "ornitorrinco" not in seen(world)


def test_a_code_that_lets_someone_in_is_never_shown_to_the_model(world):
    world.send("/pair")
    assert "/pair" not in seen(world)


def test_a_follow_up_to_the_weather_has_its_tool_explained(world):
    with FakeWeb() as web:
        world.configure(**web.variables())
        world.send("clima en Rosario")
        seen(world, "/ask ¿y mañana?")
    assert "get_weather" in world.model.prompts[-1].explained
