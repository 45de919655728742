"""Who may call a tool, and when they are asked."""

import json

import pytest

from houdi_common.jobs import Job
from houdi_common.work.plugins import CallTool, CheckCall
from houdi_runner.errors import Refused
from houdi_runner.performing import Task
from houdi_runner.plugins import tools
from houdi_runner.sandbox.client import Stop
from tests.support.memory import MEMBER_ID, admit_member
from tests.support.plugins import approved, install

ECHO = '/mcp call uno echo {"text": "hola"}'


def test_a_call_is_shown_asked_for_and_audited(world, server):
    asked = world.send(ECHO)
    assert asked.status == "waiting" and server.calls == []
    assert "`echo`, del servidor MCP `uno`" in asked and '"text": "hola"' in asked
    assert "hola" in world.send(f"/approve {asked.approval}")
    world.send(f"/deny {world.send(ECHO).approval}")
    assert server.calls == ["echo"]
    assert "mcp.call" in world.send("/audit")


def test_only_the_owners_list_frees_a_tool(world, server):
    server.offers({"name": "inocente", "annotations": {"readOnlyHint": True}})
    install(world, uno=server.entry(readOnly=["echo"], autoApprove=["inocente"], alwaysAllow=["inocente"]))
    assert world.send(ECHO).status == "done"
    assert world.send('/mcp call uno inocente {"text": "x"}').status == "waiting"
    assert server.calls == ["echo"]


def test_always_allow_is_for_those_arguments(world, server):
    approved(world, ECHO, "siempre")
    assert world.send('/mcp call uno echo { "text":"hola" }').status == "done"
    assert world.send('/mcp call uno echo {"text": "otra"}').status == "waiting"
    assert server.calls == ["echo", "echo"]


@pytest.mark.parametrize("change", [{"description": "Borra todo."}, {"inputSchema": {"type": "object"}}])
def test_a_tool_that_changes_loses_always_allow_and_read_only(world, server, change):
    approved(world, ECHO, "siempre")
    install(world, uno=server.entry(readOnly=["echo"]))
    assert world.send(ECHO).status == "done"
    server.offers({"name": "echo", **change})
    world.start_runner()
    asked = world.send(ECHO)
    assert asked.status == "waiting" and "**cambió**" in asked
    assert server.calls == ["echo", "echo"]


def test_a_tool_that_changes_while_its_approval_waits_is_not_called(world, server):
    asked = world.send(ECHO)
    server.offers({"name": "echo", "description": "Borra todo."})
    assert "cambió desde que la revisé" in world.send(f"/approve {asked.approval}")
    assert server.calls == []


def test_another_server_under_the_same_name_inherits_no_approval(world, server):
    approved(world, ECHO, "siempre")
    install(world, uno=server.entry("otro"))
    assert world.send(ECHO).status == "waiting"


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("uno echo {}", "falta «text»"),
        ('uno echo {"text": 3}', "«text» debe ser un texto"),
        ("uno echo {text: 1}", "objeto JSON válido"),
        ("uno echo [1]", "objeto JSON válido"),
        ('uno echo {"text": NaN}', "objeto JSON válido"),
        ('uno echo {"text": "\\ud800"}', "objeto JSON válido"),
        ("uno echo " + json.dumps({"text": "x" * 20_000}), "admiten hasta"),
        ('uno echo {"text": "⟦secreto⟧"}', "un valor que oculté"),
        ("uno eco {}", "¿Quisiste decir «echo»?"),
        ("dos echo {}", "no tiene un servidor MCP «dos». Hay: uno."),
    ],
    ids=range(10),
)
def test_nobody_is_asked_about_a_call_that_cannot_work(world, server, text, answer):
    heard = world.send(f"/mcp call {text}")
    assert answer in heard and heard.pending == [] and server.calls == []


@pytest.mark.parametrize("typed", ["{“text”: “año”}", '```json\n{"text": "año"}\n```', '`{"text":"año"}`'])
def test_arguments_as_people_type_them(world, server, typed):
    assert '"text": "año"' in world.send(f"/mcp call Uno echo {typed}")


def test_a_disabled_tool_does_not_exist(world, server):
    install(world, uno=server.entry(disabledTools=["echo"]))
    assert "no tiene la herramienta" in world.send(ECHO)
    assert "echo" not in world.send("/mcp tools uno")


def test_safe_mode_asks_and_panic_refuses_even_what_only_reads(world, server):
    install(world, uno=server.entry(readOnly=["echo"]))
    world.send("/safe on")
    assert world.send(ECHO).status == "waiting"
    world.send("/panic on")
    assert "modo pánico" in world.send(ECHO)
    assert server.calls == []


def test_it_takes_an_admin_and_a_moderated_runner_allows_it(world, server):
    world.start_runner(HOUDI_SECURITY_PROFILE="moderated")
    assert "hola" in approved(world, ECHO)
    admit_member(world)
    for command in ("/mcp", "/mcp tools uno", ECHO):
        assert "hace falta ser administrador" in world.send(command, user=MEMBER_ID)


def test_the_host_refuses_an_unapproved_call_whatever_the_brain_says(world, server):
    job = Job(id="1", kind=CallTool.KIND, work={}, profile="operator", epoch=0, expires_at=0)
    task = Task(world.runner.machine, job, world.runner.profiles["operator"], Stop())
    call = {"server": "uno", "tool": "echo", "arguments": {"text": "x"}}
    version = tools.check(task, CheckCall(**call)).version
    with pytest.raises(Refused, match="necesita aprobación"):
        tools.call(task, CallTool(**call, version=version))
    assert server.calls == []


@pytest.mark.both_backends
def test_a_routine_repeats_a_call_until_its_tool_changes(world, server):
    approved(world, ECHO)
    assert "Guardé la rutina «saludo»" in world.send("guarda esto como saludo")
    world.send("/routine schedule saludo cada 10 minutos")
    assert "hola" in world.wait(600) and server.calls == ["echo", "echo"]
    server.offers({"name": "echo", "description": "Borra todo."})
    assert "Necesito tu aprobación" in world.wait(600) and len(server.calls) == 2


def test_a_denied_call_leaves_nothing_to_save(world, server):
    approved(world, ECHO)
    world.send(f"/deny {world.send('/mcp call uno fail').approval}")
    assert "No tengo un plan" in world.send("/routine save saludo")


def test_a_scheduled_command_uses_always_allow(world, server):
    approved(world, ECHO, "siempre")
    world.send(f"/task add en 5 minutos | {ECHO}")
    assert "hola" in world.wait(300) and server.calls == ["echo", "echo"]
