import json

import pytest

from houdi import app
from houdi.actions.tools import invocation_of
from houdi.models.messages import ToolCall
from tests.support.caching import cached_share
from tests.support.gmail import FakeGmail
from tests.support.models import DIALECTS, calls
from tests.support.plugins import install, reference

TALK = (
    "hola, ¿cómo estás?",
    "primer mensaje",
    "mi perro se llama Tobi",
    "¿cuál es mi color favorito?",
    "el código de la alarma es 4471",
    "dime cuál era el código de la alarma",
    "tengo una reunión importante el jueves",
    "¿qué ocupa más espacio en mi workspace?",
    "resume lo que hablamos",
)


def test_talk_that_resembles_a_domain_keeps_one_small_prefix(world):
    world.model.otherwise = "Bien."
    for chat, text in enumerate(TALK, 1):
        world.send(text, chat=chat)
    prompts = world.model.prompts
    assert len(prompts) == len(TALK)
    assert len({json.dumps([prompt.body["tools"], prompt.system]) for prompt in prompts}) == 1
    assert max(len(json.dumps(prompt.body)) for prompt in prompts) < 8_000


@pytest.mark.parametrize(
    ("text", "tool"),
    [
        ("¿podés pasar lo del dentista para un rato más tarde?", "edit_task"),
        ("¿cuál de mis recordatorios te parece más urgente?", "list_tasks"),
        ("cambia tu personalidad para que sea más formal", "edit_memory_file"),
    ],
)
def test_an_order_or_a_named_subject_brings_its_tools(world, text, tool):
    world.model.will("Bien.")
    world.send(text)
    assert tool in world.model.prompts[0].explained
    assert len(json.dumps(world.model.prompts[0].body)) < 8_000


@pytest.mark.parametrize("dialect", DIALECTS)
def test_the_first_request_can_call_any_tool_by_name(world, dialect):
    world.configure(**world.model.variables(dialect))
    world.model.will(calls("use_tool", name="make_folder", arguments={"path": "fotos"}), "Listo.")
    world.send("/ask ordena esto un poco")
    assert (world.workspace / "fotos").is_dir()
    unconditional = {action.tool for action in app.catalog().actions.values() if action.tool and not action.needs}
    assert unconditional <= world.model.prompts[0].callable


def test_a_tool_called_by_name_passes_the_gate(world):
    (world.workspace / "a.txt").touch()
    world.model.will(calls("use_tool", name="delete_files", arguments={"paths": ["a.txt"]}))
    assert world.send("/ask limpia").status == "waiting"
    assert (world.workspace / "a.txt").exists()


@pytest.mark.parametrize(
    ("name", "arguments", "told"),
    [
        ("delete_task", {"id": "2"}, "No existe el argumento «id».\ndelete_task: "),
        ("make_folder", {}, "path (string)"),
        ("gmail_send", {}, "no existe o no está disponible"),
        ("use_tool", {}, "no existe o no está disponible"),
        ("make_folder", "fotos", "no son un objeto JSON"),
    ],
)
def test_a_wrong_guess_does_nothing_and_is_told_how_to_call(world, name, arguments, told):
    world.send("recordame mañana a las 9 pagar la luz")
    world.model.will(calls("use_tool", name=name, arguments=arguments), "No pude.")
    assert world.send("/ask hazlo").replies == ["No pude."]
    assert told in world.model.prompts[1].last


@pytest.mark.parametrize(
    ("tool", "given", "args"),
    [
        ("run_commands", {"commands": '["df -h", "ls"]'}, {"commands": ["df -h", "ls"]}),
        ("run_commands", {"commands": "['df -h']"}, {"commands": ["df -h"]}),
        ("run_commands", {"commands": "[ -f x ]"}, {"commands": "[ -f x ]"}),
        ("run_commands", {"commands": "[ 1 ]"}, {"commands": "[ 1 ]"}),
        ("write_file", {"content": '["a"]'}, {"content": '["a"]'}),
        ("use_tool", {"name": "delete_files", "arguments": '{"paths": "[\\"a\\"]"}'}, {"paths": ["a"]}),
        ("use_tool", {"name": "make_folder", "path": "a"}, {"path": "a"}),
    ],
)
def test_an_array_or_object_sent_as_a_string_is_decoded(tool, given, args):
    call = ToolCall(id="1", name=tool, arguments=json.dumps(given))
    assert invocation_of(call, list(app.catalog().actions.values())).args == args


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_long_history_is_read_from_the_providers_cache(world, dialect):
    world.configure(**world.model.variables(dialect))
    world.model.will("palabra " * 900, "frase " * 1_200, *["Bien."] * 8)
    for number in range(10):
        world.send(f"/ask mensaje {number}")
    assert cached_share(world.model.prompts[4:]) > 0.75  # The first of six reads nothing.


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_first_request_with_everything_switched_on_is_small(world, dialect):
    with FakeGmail() as gmail:
        world.configure(**gmail.variables() | world.model.variables(dialect))
        install(world, reloj=reference("time"))
        world.send("/agent set sysadmin")
        world.model.will("Bien.")
        world.send("¿podés pasar lo del dentista para un rato más tarde?")
    (prompt,) = world.model.prompts
    assert {"gmail_send", "call_mcp_tool", "get_weather"} <= prompt.callable
    assert len(json.dumps(prompt.body)) < 8_000
