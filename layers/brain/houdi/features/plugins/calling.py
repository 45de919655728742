"""Calling a tool. The host checks the arguments first, so nobody is asked to approve a call that cannot work."""

import json
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import BeforeValidator, Field
from pydantic.json_schema import SkipJsonSchema

from houdi.actions.action import Action, Arguments, Done, Instead, Prepared
from houdi.actions.context import Context
from houdi.base.errors import OutcomeUnknown, Refusal
from houdi.base.markdown import block, code, plain
from houdi.chats.events import Invocation, Status
from houdi.chats.risk import Risk
from houdi.features.plugins import results
from houdi.features.plugins.finding import FIND, needs_servers, server_names
from houdi.features.shell.plans import LastPlan
from houdi.policy.standing import Standing, standing_of
from houdi.roster.people import Role
from houdi_common.limits import plugins as limits
from houdi_common.masks import mask_in
from houdi_common.ports import Json
from houdi_common.text import visible
from houdi_common.work.plugins import CallTool, CheckCall, Checked

_CURLY_QUOTES = str.maketrans("“”„", '"""')
_SUMMARY = "MCP "
_STANDING_CHARS = 400


def _as_text(given: object) -> object:
    """Some models send the object itself."""
    return given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)


class ToolCall(Arguments):
    server: str = Field(max_length=100)
    tool: str = Field(max_length=128)
    arguments: Annotated[str, BeforeValidator(_as_text)] = Field("", description="Objeto JSON")
    version: SkipJsonSchema[str] = ""
    check_first: SkipJsonSchema[bool] = False
    """Even if the host's last heartbeat says that it needs no approval."""


def prepare(ctx: Context, args: ToolCall) -> Prepared[ToolCall]:
    arguments = _parsed(args.arguments)
    written = json.dumps(arguments, ensure_ascii=False)
    if mask := mask_in(written):
        raise Refusal(f"{plain(mask)} es un valor que oculté, no el real: no llamo a una herramienta con él.")
    if not args.check_first and _needs_no_approval(ctx, args):
        return Prepared(ToolCall(server=args.server, tool=args.tool, arguments=written), "", risk=Risk.INSPECT)
    checked = ctx.on_host(CheckCall(server=args.server, tool=args.tool, arguments=arguments))
    call = ToolCall(server=checked.server, tool=args.tool, arguments=written, version=checked.version)
    return Prepared(
        call,
        _preview(call, arguments, checked),
        summary=_summary(call),
        risk=Risk.INSPECT if checked.read_only else Risk.DANGER,
        guarded=checked.remote and bool(arguments) and _has_read_more_than_tools(ctx),
        binding={"server": call.server, "tool": call.tool, "arguments": arguments, "version": call.version},
    )


def _needs_no_approval(ctx: Context, args: ToolCall) -> bool:
    """By the last heartbeat. The host checks the call all the same, and hands it back if that is no longer so."""
    plugins = ctx.host.heartbeat.plugins if ctx.host.heartbeat else []
    listed = next((each for each in plugins if each.name == args.server and args.tool in each.read_only), None)
    return listed is not None and not ctx.chat.safe_mode and not (listed.remote and _has_read_more_than_tools(ctx))


def _parsed(text: str) -> Json:
    if len(text) > limits.ARGUMENT_CHARS:
        raise Refusal(f"Los argumentos admiten hasta {limits.ARGUMENT_CHARS} caracteres.")
    text = text.strip().removeprefix("```json").strip("`").strip() or "{}"
    try:
        arguments = json.loads(text if '"' in text else text.translate(_CURLY_QUOTES))  # Phones curl them.
        json.dumps(arguments, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, RecursionError):
        arguments = None
    if not isinstance(arguments, dict):
        raise Refusal('Los argumentos deben ser un objeto JSON válido, como `{"nombre": "valor"}`.')
    return arguments


def _summary(call: ToolCall) -> str:
    return f"{_SUMMARY}{call.server} {call.tool} {call.arguments}"


def _preview(call: ToolCall, arguments: Json, checked: Checked) -> str:
    lines = (f"{json.dumps(k, ensure_ascii=False)}: {json.dumps(v, ensure_ascii=False)}" for k, v in arguments.items())
    given = "con:" if arguments else "sin argumentos."
    parts = [
        f"Llamar a {code(call.tool)}, del servidor MCP {code(call.server)}, {given}",
        block("\n".join(lines)) if arguments else "",
        f"Según el servidor: «{plain(visible(checked.description))}»" if checked.description else "",
        "" if checked.read_only else "Lo que haga **no se puede deshacer** con /undo.",
    ]
    if checked.changed:
        again = code(f"houdi mcp add {call.server}")
        parts.append(f"Está en `readOnly`, pero su descripción o su esquema **cambió**. Revísala con {again}.")
    return "\n\n".join(filter(None, parts))


def _has_read_more_than_tools(ctx: Context) -> bool:
    """Arguments for a remote server are data sent out. But no tool can be used without reading about it first."""
    turn = ctx.turn
    others = any(action != FIND.name for action, _, _ in turn.outcomes)
    return others or turn.outside_in_history or turn.message.outside


def call_tool(ctx: Context, args: ToolCall) -> Done | Instead:
    work = CallTool(server=args.server, tool=args.tool, arguments=json.loads(args.arguments), version=args.version)
    try:
        output = ctx.on_host(work)
    except OutcomeUnknown as unknown:  # It quotes the server's last words.
        ctx.turn.read_outside = True
        raise OutcomeUnknown(plain(str(unknown))) from None
    again = Invocation(action=CALL.name, args=args.model_dump(exclude={"version"}) | {"check_first": True})
    if output.needs_approval:
        return Instead(again)
    ctx.chat.keep(
        LastPlan(
            commands=[_summary(args)],
            call=again,
            writes=True,
            hosts=[ctx.host.name],
            profile=ctx.profile_name,
            person=ctx.person.id,
            turn=ctx.turn.id,
            worked=not output.failed,
            at=ctx.now,
        )
    )
    return results.done(ctx, args.server, args.tool, output)


def forget_if_overtaken(ctx: Context, status: Status) -> None:
    """After a call that was refused, stopped or lost, "guarda esto" does not mean the one before it."""
    endings = [what for action, _, what in ctx.turn.outcomes if action == CALL.name]
    if endings and endings[-1] not in ("done", "failed"):
        ctx.chat.clear(LastPlan)


def name_standing_calls(ctx: Context) -> Iterator[str]:
    """Reading a server's descriptions suspends always-allow. So a schedule is told what it can call without them."""
    if ctx.turn.message.origin == "schedule" and server_names(ctx):
        room = _STANDING_CHARS
        for standing in ctx.step.query(Standing, standing_of(ctx.person.id)):
            if standing.summary.startswith(_SUMMARY) and len(standing.summary) <= room:
                room -= len(standing.summary)
                yield f"Permitida, si la llamas sin buscarla: {standing.summary}"


CALL = Action(
    name="mcp.call",
    domain="system",
    summary="Llama a una herramienta de un servidor MCP",
    description="Llama a una herramienta MCP",
    arguments=ToolCall,
    risk=Risk.DANGER,
    run=call_tool,
    prepare=prepare,
    slash=["/mcp call <servidor:server> <herramienta:tool> [JSON:arguments...]"],
    role=Role.ADMIN,
    tool="call_mcp_tool",
    always_offered=True,
    needs=needs_servers,
    on_host=True,
    open_ended=True,
    working="Usando una herramienta",
)
ACTIONS: list[Action[Any]] = [CALL]
