"""Running commands: the model's plans, and `/exec`."""

from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field
from pydantic.json_schema import SkipJsonSchema

from houdi.actions.action import Action, Arguments, Consult, Done, Prepared
from houdi.actions.context import Context
from houdi.actions.switch import Switch, reading_when_status
from houdi.base.errors import Refusal
from houdi.base.ids import digest
from houdi.base.markdown import block, code, plain
from houdi.chats.chat import Slot
from houdi.chats.events import File, Invocation, Status
from houdi.chats.risk import Risk
from houdi.roster.host import Host, host_named
from houdi.roster.people import Role
from houdi.turn.naming import named
from houdi_common.commandline import CommandLine, Unsupported, parse_plan
from houdi_common.jobs import Ended, files_prefix
from houdi_common.limits import host as limits
from houdi_common.ports import TEMPORARY
from houdi_common.text import duration_in_words, shorten, size_in_words, visible
from houdi_common.work.commands import CommandOutput, Cutoff, PlanResult, RunPlan
from houdi_common.work.workspace import Inspect

_UNDOABLE = "Podrás deshacerlo con /undo."
_CURLY_QUOTES = str.maketrans("“”‘’", "\"\"''")
_CUTOFFS: dict[Cutoff, str] = {
    "time": "Lo detuve porque superó su límite de tiempo ({time}).",
    "output": f"Lo detuve porque su salida superó el límite de {size_in_words(limits.OUTPUT_BYTES)}.",
    "processes": f"Lo detuve porque superó el límite de {limits.CONFINED_PROCESSES} procesos.",
    "memory": f"Lo detuve porque superó el límite de memoria ({size_in_words(limits.CONFINED_MEMORY_BYTES)}).",
    "stopped": "Lo detuve a pedido.",
}


class Plan(Arguments):
    # The model must explain itself; someone who types `/exec` need not.
    model_config = ConfigDict(json_schema_extra={"required": ["explanation", "commands"]})

    explanation: str = Field("", description="Qué harás y por qué, en una frase. La persona la lee antes.")
    commands: Annotated[list[str], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)] = Field(
        description="Una línea por comando; corren en orden."
    )
    writes: bool = Field(False, description="true si modifica archivos con programas que normalmente solo leen.")
    hosts: list[str] = Field([], description='Solo si hay varios equipos: sus nombres, o ["todos"].')
    undo_promised: SkipJsonSchema[bool] = False
    timeout_seconds: float | None = Field(None, gt=0, description="Solo si necesitas otro límite de tiempo.")


def prepare_plan(ctx: Context, plan: Plan) -> Prepared[Plan]:
    plan.commands = [_as_meant(ctx, command) for command in plan.commands]
    hosts = named(ctx, plan.hosts) or ctx.host_names
    try:
        lines = parse_plan(plan.commands)
        verdicts = [only_reads(ctx, host_named(ctx.step, name), lines) for name in hosts]
    except Unsupported as error:
        raise Refusal(plain(str(error))) from None
    reads = all(verdicts) and not plan.writes
    notes = [] if reads else [_undo_note(ctx, [host_named(ctx.step, name) for name in hosts])]
    return Prepared(
        plan.model_copy(update={"writes": not reads, "hosts": hosts, "undo_promised": notes == [_UNDOABLE]}),
        "\n\n".join([described(plan), *notes]),
        summary=" ; ".join(plan.commands),
        risk=Risk.INSPECT if reads else Risk.DANGER,
        hosts=hosts,
        binding={"commands": plan.commands},
    )


def _as_meant(ctx: Context, command: str) -> str:
    """Windows ends lines with two characters, and phones curl the quotes that people type."""
    command = command.replace("\r\n", "\n")
    typed_on_a_phone = ctx.call.asked_by != "model" and not {'"', "'"} & set(command)
    return command.translate(_CURLY_QUOTES) if typed_on_a_phone else command


def only_reads(ctx: Context, host: Host, lines: list[CommandLine], profile_name: str | None = None) -> bool:
    """Whether `host` can run these with no approval. Raises if they may not run there at all."""
    profile = host.profile(ctx.services, profile_name or ctx.profile_name)
    confined = profile.workspace_only and host.unconfined is None
    if not confined and ctx.person.role < Role.ADMIN:
        raise Refusal(
            f"En {code(host.name)} los comandos no quedan confinados, así que solo los ejecuta un administrador."
        )
    profile.check(lines)
    return confined and profile.only_reads(lines)


def described(plan: Plan) -> str:
    explanation = plain(visible(shorten(" ".join(plan.explanation.split()), 600)))
    commands = block("\n".join(f"$ {visible(command)}" for command in plan.commands))
    return f"{explanation}\n\n{commands}" if explanation else commands


def _undo_note(ctx: Context, hosts: list[Host]) -> str:
    if not all(host.profile(ctx.services, ctx.profile_name).workspace_only for host in hosts):
        return "Corre sin confinar y **no se puede deshacer**."
    if unconfined := ", ".join(code(host.name) for host in hosts if host.unconfined):
        return f"En {unconfined} no puedo confinarlo: lo que haga fuera del workspace **no se puede deshacer**."
    if len(hosts) > 1:
        return f"Se deshace con /undo en cada equipo cuyo workspace no pase de {size_in_words(limits.UNDO_BYTES)}."
    (found,) = ctx.on_hosts([hosts[0].name], Inspect(paths=["."]), quiet=True).values()
    if isinstance(found, Ended):
        return "No pude consultar el equipo, así que no sé si se podrá deshacer."
    if not found.undoable:
        size = f"{size_in_words(limits.UNDO_BYTES)} o {limits.UNDO_FILES} archivos"
        return f"**No se puede deshacer**: el workspace supera los {size} que puedo respaldar."
    return _UNDOABLE


def run_plan(ctx: Context, plan: Plan) -> Done:
    work = RunPlan(
        commands=plan.commands,
        read_only=not plan.writes,
        must_be_undoable=plan.undo_promised,
        timeout=plan.timeout_seconds,
    )
    explain = ctx.call.asked_by == "model" and not ctx.call.was_previewed
    result = ctx.on_host(work, announce=described(plan) if explain else "")
    _remember(ctx, plan, result)
    return plan_done(ctx, plan.commands, result)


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
    last, worked = ctx.chat.slot(LastPlan), result.worked
    if last and last.turn == ctx.turn.id:
        if last.commands == plan.commands and len(plan.hosts) > 1:
            worked &= last.worked
        elif last.worked and last.writes and not plan.writes:
            return  # This one only checks on the plan that did the work.
    where = {
        "hosts": plan.hosts,
        "profile": ctx.profile_name,
        "person": ctx.person.id,
        "turn": ctx.turn.id,
        "at": ctx.now,
    }
    ctx.chat.keep(
        LastPlan.model_validate({"commands": plan.commands, "writes": plan.writes, "worked": worked, **where})
    )


def forget_if_overtaken(ctx: Context, status: Status) -> None:
    """After a plan that was refused, stopped or lost, "esto" is not the one before it."""
    endings = [what for action, _, what in ctx.turn.outcomes if action == "shell.run"]
    if endings and endings[-1] != "done":
        ctx.chat.clear(LastPlan)


def plan_done(ctx: Context, commands: list[str], result: PlanResult) -> Done:
    cutoff = _CUTOFFS[result.cutoff].format(time=duration_in_words(result.seconds)) if result.cutoff else ""
    skipped = [f"No se ejecutó {code(command)}." for command in commands[len(result.commands) :]]
    ending = " ".join(filter(None, [cutoff, *skipped]))
    codes = ", ".join("interrumpido" if out.exit_code is None else str(out.exit_code) for out in result.commands)
    receipt = f"Ejecutado. Código{'s' if len(result.commands) > 1 else ''} de salida: {codes}. {ending}".strip()
    hint = ""
    if result.read_only and any(out.exit_code and "denied" in out.output.lower() for out in result.commands):
        hint = (
            "Corrió con el workspace en solo lectura. Para escribir en él, repite con writes=true; fuera no hay acceso."
        )
    return Done(
        "\n\n".join(filter(None, [*map(_for_person, result.commands), ending])),
        for_model="\n\n".join(filter(None, [*map(_for_model, result.commands), ending, hint])),
        receipt=receipt if ctx.call.approved or cutoff else "",
        files=[] if ctx.call.asked_by == "model" else [_as_file(ctx, out) for out in result.commands if out.blob],
        content="output",
        brief=("" if result.worked else f"código {codes}: ")
        + (" ".join(o.output for o in result.commands).strip() or "hecho, sin salida"),
        audit=f"código {codes}" + (f" ({result.cutoff})" if result.cutoff else ""),
    )


def whole_output(ctx: Context, out: CommandOutput) -> str:
    """A runner may only point at its own blobs. It knows none of the brain's secrets, so they are masked here."""
    own = out.blob and out.blob.startswith(files_prefix(ctx.host.name))
    stored = ctx.services.blobs.get(out.blob, limit=4 * limits.OUTPUT_BYTES) if out.blob and own else None
    return ctx.settings.mask(stored.decode(errors="replace") if stored else out.output)


def _as_file(ctx: Context, out: CommandOutput) -> File:
    file = File(name="salida.txt", blob=f"{TEMPORARY}output/{digest(ctx.host.name, out.blob)}")
    ctx.services.blobs.put(file.blob, whole_output(ctx, out).encode())
    return file


def _for_person(out: CommandOutput) -> str:
    status = "" if out.exit_code is None else f"Código de salida: {out.exit_code}."
    shown = block(f"$ {visible(out.command)}\n{out.output}")
    return f"{shown}\n\n{'' if out.output.strip() else 'Sin salida. '}{status}".strip()


def _for_model(out: CommandOutput) -> str:
    status = "interrumpido" if out.exit_code is None else f"código de salida {out.exit_code}"
    more = "\n(Falta el medio de la salida: si lo necesitas, fíltrala con grep, head o tail.)" if out.blob else ""
    return f"$ {out.command}\n{out.output.rstrip() or '(sin salida)'}\n[{status}]{more}"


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
        description=(
            "Ejecuta comandos en el equipo de la persona y devuelve su salida. No hay shell: se admiten comillas, "
            "|, &&, ||, ;, <, >, >>, 2>&1, cd y comodines; no variables, $(…) ni bucles."
        ),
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
