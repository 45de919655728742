"""Running commands: the model's plans, and `/exec`."""

import re
from dataclasses import replace
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field
from pydantic.json_schema import SkipJsonSchema

from houdi.actions.action import Action, Arguments, Consult, Done, Instead, Prepared
from houdi.actions.choosing import Offering
from houdi.actions.context import Context
from houdi.actions.switch import Switch, reading_when_status
from houdi.base.errors import Refusal
from houdi.base.markdown import block, code, command_lines, plain
from houdi.chats.chat import Slot
from houdi.chats.events import Invocation, Status
from houdi.chats.risk import Risk
from houdi.features.shell import addresses, denials
from houdi.features.shell.results import Reading, plan_done, printed_by, read_output
from houdi.roster.host import Host, host_named
from houdi.roster.people import Role
from houdi.turn.naming import named
from houdi_common import delicate
from houdi_common.commandline import NeedsBash, Unsupported, check_size, parse_plan
from houdi_common.jobs import Ended
from houdi_common.limits import host as limits
from houdi_common.masks import mask_in
from houdi_common.profiles import only_looks
from houdi_common.text import shorten, size_in_words, visible
from houdi_common.work.commands import PlanResult, RunPlan
from houdi_common.work.workspace import Foresee

_UNDOABLE = "Podrás deshacerlo con /undo."
_LONG_DASH = re.compile(r"""(?P<text>\\.|'[^']*'|"(?:\\.|[^"\\])*"|<<.*)|(?<!\S)(?:—|–(?=[a-z]{2}))""", re.DOTALL)
"""One that starts a word, outside quotes and here-documents."""
_CURLY_QUOTES = str.maketrans("“”‘’", "\"\"''")


class Plan(Arguments):
    # The model must explain itself; someone who types `/exec` need not.
    model_config = ConfigDict(json_schema_extra={"required": ["explanation", "commands"]})

    explanation: str = Field("", description="Qué harás y por qué, en una frase. La persona la lee antes.")
    commands: Annotated[list[str], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)] = Field(
        description="Corren en orden. Con writes, el primero que falla corta el plan."
    )
    writes: bool = Field(False, description="true si cambia algo. Pide aprobación.")
    hosts: list[str] = Field([], description='Solo si hay varios equipos: sus nombres, o ["todos"].')
    undo_promised: SkipJsonSchema[bool] = False
    local_allowed: SkipJsonSchema[bool] = False
    """A look that may reach its own host although the model has read outside content. That takes an approval."""
    not_copied: SkipJsonSchema[str] = ""
    """Why its first run, which promised an undo, was taken back."""
    tried: SkipJsonSchema[str] = ""
    """What it was refused, when it was first run as a look."""
    timeout_seconds: float | None = Field(None, gt=0, description="Solo si necesitas otro límite de tiempo.")


def prepare_plan(ctx: Context, plan: Plan) -> Prepared[Plan]:
    plan.commands = [_as_meant(ctx, command) for command in plan.commands]
    names = named(ctx, plan.hosts) or ctx.host_names
    hosts = [host_named(ctx.step, name) for name in names]
    verdicts = [only_reads(ctx, host, plan.commands) for host in hosts]
    reads = all(verdicts) and not plan.writes
    notes = [] if reads else _warnings(ctx, plan, hosts)
    if plan.local_allowed:
        notes.append("Solo mira, pero leí contenido externo y consulta una dirección que no diste tú.")
    return Prepared(
        plan.model_copy(update={"writes": not reads, "hosts": names, "undo_promised": _UNDOABLE in notes}),
        "\n\n".join([described(plan), *notes]),
        summary=" ; ".join(plan.commands),
        risk=Risk.INSPECT if reads and not plan.local_allowed else Risk.DANGER,
        hosts=names,
        binding=None if plan.local_allowed else {"commands": plan.commands},
    )


def only_reads(ctx: Context, host: Host, commands: list[str], profile_name: str | None = None) -> bool:
    """Whether `host` can run these with no approval. Raises `Refusal` if they may not run there at all."""
    profile = host.profile(ctx.services, profile_name or ctx.profile_name)
    confined = profile.workspace_only and host.unconfined is None
    if not confined and ctx.person.role < Role.ADMIN:
        where = "miran todo el equipo" if profile.looks else "no quedan confinados"
        raise Refusal(f"En {code(host.name)} los comandos {where}, así que solo los ejecuta un administrador.")
    try:
        if profile.looks:
            check_size(commands)
            return host.blind is None
        profile.check(lines := parse_plan(commands))
    except Unsupported as error:
        offer, buttons = denials.offer_sysadmin(ctx) if isinstance(error, NeedsBash) else ("", [])
        raise Offering(f"{plain(str(error))} {offer}".strip(), buttons) from None
    return confined and profile.only_reads(lines)


def _warnings(ctx: Context, plan: Plan, hosts: list[Host]) -> list[str]:
    profiles = [host.profile(ctx.services, ctx.profile_name) for host in hosts]
    notes = ["Si un comando falla, no sigo con los demás."] * (len(plan.commands) > 1)
    for host, profile in zip(hosts, profiles, strict=True):
        if profile.looks and host.blind:
            notes.append(f"En {code(host.name)} todo script pide aprobación: {plain(host.blind)}")
        if not profile.workspace_only or host.unconfined:
            host.require_changes()
    if all(profile.workspace_only for profile in profiles):
        return [*notes, _undo_note(ctx, plan, hosts)]
    notes += [f"Lo probé sin permiso para cambiar nada, y nada cambió. {plan.tried}"] * bool(plan.tried)
    script = "\n".join(plan.commands)
    if marker := mask_in(script):
        raise Refusal(f"{plain(marker)} es un valor que oculté, no el real: no ejecuto un comando que lo lleve.")
    if ctx.call.asked_by == "model" and (area := delicate.of_command(script)):
        raise Refusal(
            f"Eso toca {area}, y un error podría dejar el equipo inaccesible. No lo ejecuté: hazlo con apply_change, "
            "con su rollback, que se revierte solo si la persona no confirma."
        )
    return [
        *notes,
        "Corre sin confinar." if only_looks(plan.commands) else "Corre sin confinar y **no se puede deshacer**.",
    ]


def _as_meant(ctx: Context, command: str) -> str:
    """Windows ends lines with two characters, and phones curl the quotes that people type and join their `--`."""
    command = command.replace("\r\n", "\n")
    if ctx.call.asked_by == "model":
        return command
    command = command if {'"', "'"} & set(command) else command.translate(_CURLY_QUOTES)
    return _LONG_DASH.sub(lambda found: found["text"] or "--", command)


def described(plan: Plan) -> str:
    explanation = plain(visible(shorten(" ".join(plan.explanation.split()), 600)))
    commands = block(command_lines(plan.commands))
    return f"{explanation}\n\n{commands}" if explanation else commands


def _undo_note(ctx: Context, plan: Plan, hosts: list[Host]) -> str:
    if plan.not_copied:
        return f"No lo ejecuté, porque {plain(plan.not_copied)}. Puedo hacerlo igual, pero **no se puede deshacer**."
    if unconfined := ", ".join(code(host.name) for host in hosts if host.unconfined):
        return f"En {unconfined} no puedo confinarlo: lo que haga fuera del workspace **no se puede deshacer**."
    if len(hosts) > 1:
        return f"Se deshace con /undo en cada equipo, si lo que toca no pasa de {size_in_words(limits.UNDO_BYTES)}."
    (found,) = ctx.on_hosts([hosts[0].name], Foresee(commands=plan.commands), quiet=True).values()
    if isinstance(found, Ended):
        return "No pude consultar el equipo, así que no sé si se podrá deshacer."
    if not found.undoable:
        return f"**No se puede deshacer**: {plain(found.why_not)}."
    return _UNDOABLE


def run_plan(ctx: Context, plan: Plan) -> Done | Instead:
    by_model, is_look = ctx.call.asked_by == "model", ctx.profile.looks and not plan.writes
    work = RunPlan(
        commands=plan.commands,
        read_only=not plan.writes,
        must_be_undoable=plan.undo_promised,
        timeout=plan.timeout_seconds,
        given=addresses.given(ctx) if is_look else [],
        local=plan.local_allowed or not (by_model and (ctx.turn.read_outside or ctx.turn.outside_in_history)),
    )
    result = ctx.on_host(work, announce=described(plan) if by_model and not ctx.call.was_previewed else "")
    if result.taken_back:
        return _again(plan, not_copied=result.not_copied)
    if is_look and any(denial.kind == "local" for denial in result.denials):
        return _again(plan, local_allowed=True)
    if (
        is_look
        and ctx.call.asked_by == "command"
        and denials.approval_would_help(result.denials)
        and not ctx.host.observes
    ):
        again = _again(plan, writes=True, tried=denials.in_words(result.denials))
        # One that may only have wanted to read has printed something worth seeing.
        changes = any(denial.kind in ("write", "signal", "system") for denial in result.denials)
        return again if changes else replace(again, say=printed_by(result))
    _remember(ctx, plan, result)
    return plan_done(ctx, plan.commands, result)


def _again(plan: Plan, **changed: object) -> Instead:
    return Instead(Invocation(action="shell.run", args=plan.model_dump(mode="json") | changed))


class LastPlan(Slot):
    """What "guardá esto" refers to."""

    NAME = "last-plan"

    commands: list[str]
    writes: bool
    hosts: list[str]
    profile: str
    person: str
    turn: str
    worked: bool
    at: float
    call: Invocation | None = None
    """Set when it was another feature's action, which `commands` then only describes."""


def _remember(ctx: Context, plan: Plan, result: PlanResult) -> None:
    """A turn's work is all its plans that changed something; or if none did, all that looked."""
    last, worked, commands = ctx.chat.slot(LastPlan), result.worked, plan.commands
    if last and last.turn == ctx.turn.id:
        if last.commands[-len(commands) :] == commands and last.writes == plan.writes:
            worked, commands = worked and (last.worked or len(plan.hosts) == 1), last.commands
        elif last.worked and last.writes and not plan.writes:
            return  # This one only checks on the plan that did the work.
        elif last.worked and worked and (last.writes, last.hosts, last.call) == (plan.writes, plan.hosts, None):
            commands = [*last.commands, *commands]
    where = {
        "hosts": plan.hosts,
        "profile": ctx.profile_name,
        "person": ctx.person.id,
        "turn": ctx.turn.id,
        "at": ctx.now,
    }
    ctx.chat.keep(LastPlan.model_validate({"commands": commands, "writes": plan.writes, "worked": worked, **where}))


def forget_if_overtaken(ctx: Context, status: Status) -> None:
    """After a plan that was refused, stopped or lost, "esto" is not the one before it."""
    endings = [what for action, _, what in ctx.turn.outcomes if action == "shell.run"]
    if endings and endings[-1] != "done":
        ctx.chat.clear(LastPlan)


class Goal(Arguments):
    goal: str


def pursue(ctx: Context, args: Goal) -> Consult:
    ctx.turn.shell = True
    return Consult(question=args.goal)


def shell_mode(ctx: Context, args: Switch) -> Done:
    if args.state != "status":
        ctx.chat.shell_mode = args.state == "on"
    if ctx.chat.shell_mode:
        return Done("Modo shell activado: puedo ejecutar comandos para responder tus mensajes.")
    return Done("Modo shell desactivado: solo ejecuto comandos si usas /shell o /exec.")


ACTIONS: list[Action[Any]] = [
    Action(
        name="shell.run",
        domain="shell",
        summary="Ejecuta un comando tal como lo escribes",
        description="Ejecuta comandos en el equipo de la persona y devuelve su salida.",
        arguments=Plan,
        risk=Risk.DANGER,
        run=run_plan,
        prepare=prepare_plan,
        slash=["/exec <comando:commands...>"],
        tool="run_commands",
        offered_first=True,
        always_offered=True,
        on_host=True,
        working="Ejecutando comandos",
    ),
    Action(
        name="shell.output",
        domain="shell",
        summary="Lee o busca en una salida larga que quedó guardada",
        arguments=Reading,
        risk=Risk.READ,
        run=read_output,
        tool="read_output",
    ),
    Action(
        name="shell.goal",
        domain="shell",
        summary="Resuelve un objetivo con comandos, aunque el modo shell esté desactivado",
        arguments=Goal,
        risk=Risk.READ,
        run=pursue,
        slash=["/shell <objetivo:goal...>"],
        examples=["¿qué ocupa más espacio en mi workspace?", "fijate por qué anda lento el servidor"],
    ),
    Action(
        name="shell.mode",
        domain="system",
        summary="Permite o impide que tus mensajes normales ejecuten comandos",
        arguments=Switch,
        risk=Risk.SETTING,
        run=shell_mode,
        prepare=reading_when_status,
        slash=["/shellmode [on|off:state]"],
        role=Role.ADMIN,
    ),
]
