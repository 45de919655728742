"""Remedies: commands that run when a watch fires, under a standing approval for exactly those.

The proof that one worked is the watch's own recovery. If none comes, it is tried again, up to its cap.
"""

from typing import Any

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from houdi.actions.action import Action, Arguments, Done, Instead, Prepared
from houdi.actions.context import CONFINED_PROFILE, Context
from houdi.base.errors import Refusal
from houdi.base.markdown import code, plain
from houdi.chats.events import MAIN, Invocation, Message, Notice, Reply
from houdi.chats.panic import panic_state
from houdi.chats.risk import Risk
from houdi.chats.step import Step
from houdi.features.incidents.board import Board, board_chat
from houdi.features.shell.plans import Plan, described, prepare_plan
from houdi.features.shell.results import plan_done
from houdi.features.watches import adding, phrases
from houdi.features.watches.check import Check, shown
from houdi.features.watches.finding import Which, find, own, twin_among
from houdi.features.watches.observing import RESTARTABLE, RemedyDue
from houdi.features.watches.watch import Remedy, Watch, tell_checker, watch_key
from houdi.policy import gate
from houdi.policy.standing import Standing, standing_key
from houdi.roster.people import Role
from houdi_common.jobs import Ended
from houdi_common.limits import watches as limits
from houdi_common.limits.host import COMMAND_CHARS
from houdi_common.profiles import SYSADMIN
from houdi_common.text import fold
from houdi_common.watching.checks import PROGRAM_NAME
from houdi_common.work.commands import RunPlan
from houdi_common.work.watches import Tried, TryCheck

_HOUR = 3600
_TERMS = f"sin volver a preguntar y hasta {limits.REMEDY_ATTEMPTS} veces por hora"


class Fixing(Which):
    command: str = Field(max_length=COMMAND_CHARS, description="Una línea; u «off» para quitar el remedio.")


def _allowed_on(ctx: Context, host: str, command: str) -> str:
    """The command as it will run. Raises `Refusal` if this chat's profile would not run it there."""
    (allowed,) = prepare_plan(ctx, Plan(commands=[command], writes=True, hosts=[host])).args.commands
    return allowed


def prepare_fix(ctx: Context, args: Fixing) -> Prepared[Fixing]:
    watch = find(ctx, args.id)
    if fold(args.command) == "off":
        return Prepared(Fixing(id=watch.id, command="off"), "Quitar el remedio.", risk=Risk.CONTROL, hosts=[watch.host])
    typed = args.command[1:-1] if args.command[0] == args.command[-1] == "`" else args.command
    command = _allowed_on(ctx, watch.host, typed)
    return Prepared(
        Fixing(id=watch.id, command=command),
        f"Cada vez que salte la alerta (si {watch.check.in_words}), ejecutar esto, {_TERMS}:\n\n"
        + described(Plan(commands=[command]))
        + f"\n\nCon este perfil solo puede tocar el workspace. Para más, usa antes `/agent set {SYSADMIN}`."
        * (ctx.profile_name == CONFINED_PROFILE),
        summary=f"remedio para la vigilancia {watch.id}: {command}",
        hosts=[watch.host],
    )


def fix(ctx: Context, args: Fixing) -> Done:
    watch = find(ctx, args.id)
    if args.command != "off":
        return Done(_grant(ctx, watch, args.command), audit=watch.id)
    _revoke(ctx, watch)
    ctx.step.put(watch.key, watch)
    return Done(f"Sin remedio: si {watch.check.in_words}, solo te aviso.")


def _revoke(ctx: Context, watch: Watch) -> None:
    if watch.remedy:
        ctx.step.delete(standing_key(watch.person, watch.remedy.digest))
    watch.remedy = None


def _grant(ctx: Context, watch: Watch, command: str) -> str:
    _revoke(ctx, watch)
    watch.remedy = Remedy(commands=[command], profile=ctx.profile_name)
    ctx.step.put(watch.key, watch)
    proposal = gate.propose(ctx, RUN, {"id": watch.id})
    watch.remedy.digest = proposal.digest
    ctx.step.put(watch.key, watch)
    ctx.step.put(standing_key(watch.person, proposal.digest), Standing.of(proposal, ctx.now))
    already = " Ya está en alerta, así que correrá la próxima vez." if watch.firing else ""
    return (
        f"Listo: si {watch.check.in_words}, ejecuto {code(command)} en {code(watch.host)}, compruebo el resultado y te "
        f"aviso.{already} Se quita con `/watch fix {watch.id} off`."
    )


class Restarting(Arguments):
    name: str = Field(pattern=f"^{PROGRAM_NAME}$", description="Un servicio de systemd o un contenedor.")
    container: bool = False
    tried: SkipJsonSchema[Tried | None] = None
    command: SkipJsonSchema[str] = ""


def prepare_restart(ctx: Context, args: Restarting) -> Prepared[Restarting]:
    def try_as(container: bool) -> Tried:
        check = Check(subject="container" if container else "unit", target=args.name, condition="fails")
        return ctx.on_host(TryCheck(check=check))

    tried = first = try_as(args.container)
    if first.reading.state == "unknown" and (args.container or (tried := try_as(True)).reading.state == "unknown"):
        raise Refusal(
            f"No sé cómo reiniciar {code(args.name)}: {shown(first.reading)}. Vigílalo con `/watch add`, "
            "y dime el comando con `/watch fix`."
        )
    if ctx.chat_profile_name == CONFINED_PROFILE:
        raise Refusal(f"Con el perfil de este chat no puedo reiniciar nada. Usa antes `/agent set {SYSADMIN}`.")
    command = _allowed_on(ctx, ctx.host.name, tried.restart)
    return Prepared(
        Restarting(name=args.name, tried=tried, command=command),
        f"Vigilar {_check_of(tried).name} y, si se cae, ejecutar esto, {_TERMS}:\n\n"
        + described(Plan(commands=[command])),
    )


def _check_of(tried: Tried) -> Check:
    return Check(**dict(tried.check))


def restart(ctx: Context, args: Restarting) -> Done:
    assert args.tried is not None
    check, existing = _check_of(args.tried), own(ctx)
    watch = twin_among(existing, ctx, check)
    if watch is None or watch.paused:
        watch = adding.draft(ctx, check, existing)
        adding.begin(ctx, watch, args.tried.reading)
        tell_checker(ctx.step, watch)
    return Done(_grant(ctx, watch, args.command), audit=watch.id)


def prepare_repair(ctx: Context, args: Which) -> Prepared[Which]:
    watch = find(ctx, args.id)
    if watch.check.subject not in RESTARTABLE:
        raise Refusal(f"Solo sé reiniciar servicios y contenedores. Para otra cosa: `/watch fix {watch.id} COMANDO`.")
    return Prepared(Which(id=watch.id), f"Ver cómo reiniciar {watch.check.name}.", hosts=[watch.host])


def repair(ctx: Context, args: Which) -> Done | Instead:
    """The restart is an ordinary plan, with its approval. A button pressed late must not restart what is well."""
    check = find(ctx, args.id).check
    tried = ctx.on_host(TryCheck(check=check))
    if tried.reading.state != "failing":
        return Done(f"No reinicio {check.name}: {shown(tried.reading)}.", content="output")
    plan = {"commands": [tried.restart], "writes": True, "hosts": [ctx.host.name]}
    return Instead(Invocation(action="shell.run", args=plan))


def due(step: Step, event: RemedyDue) -> None:
    """The watch fired; or, with `after`, an attempt has had its time."""
    watch = step.read(Watch, watch_key(event.person, event.watch))
    if watch is None or watch.paused or (remedy := watch.remedy) is None:
        return
    if not (watch.firing or watch.check.is_event) or (event.after and remedy.attempts[-1:] != [event.after]):
        return
    if event.after and Board(step, watch.person).is_under_maintenance(watch.source):
        return
    lines = [f"El remedio **no funcionó**: sigue fallando {watch.check.name}."] if remedy.awaits_proof else []
    remedy.attempts, remedy.awaits_proof = [at for at in remedy.attempts if 0 <= step.now - at < _HOUR], False
    if obstacle := _obstacle(step, watch, remedy):
        if not (watch.check.is_event and remedy.held_back):
            lines.append(obstacle)
        remedy.held_back = True
    else:
        remedy.attempts.append(step.now)
        remedy.awaits_proof, remedy.held_back = not watch.check.is_event, False
        lines += [f"Lo intento de nuevo ({len(remedy.attempts)} de {limits.REMEDY_ATTEMPTS})."] if lines else []
        call = Invocation(action=RUN.name, args={"id": watch.id})
        message = Message(
            sender=watch.sender, text="remedio", origin="schedule", calls=[call], remember=False, route=watch.route
        )
        step.post(watch.chat, message, lane=MAIN)
    if lines:
        step.post(watch.chat, Notice(reply=Reply(text=" ".join(lines), route=watch.route)))
    step.put(watch.key, watch)


def _obstacle(step: Step, watch: Watch, remedy: Remedy) -> str | None:
    about = f"el remedio para {watch.check.name}"
    if panic_state(step).on:
        return f"No ejecuto {about}: el modo pánico está activo."
    if step.read(Standing, standing_key(watch.person, remedy.digest)) is None:
        return f"No ejecuto {about}: revocaste su permiso. Se lo devuelves con `/watch fix {watch.id} COMANDO`."
    if len(remedy.attempts) >= limits.REMEDY_ATTEMPTS:
        return f"No repito {about}: ya van {len(remedy.attempts)} intentos en una hora, que es el máximo. Te toca a ti."
    return None


def _with_remedy(ctx: Context, id_: str) -> tuple[Watch, Remedy]:
    watch = find(ctx, id_)
    if watch.remedy is None:
        raise Refusal("Esa vigilancia ya no tiene remedio, así que no ejecuté nada.")
    return watch, watch.remedy


class Running(Which):
    commands: list[str] = Field(default_factory=list)


def prepare_run(ctx: Context, args: Running) -> Prepared[Running]:
    watch, remedy = _with_remedy(ctx, args.id)
    if remedy.profile != CONFINED_PROFILE and ctx.person.role < Role.ADMIN:
        raise Refusal(f"No ejecuté el remedio para {watch.check.name}: hace falta ser administrador.")
    return Prepared(
        Running(id=watch.id, commands=remedy.commands),
        f"Ejecutar el remedio para {watch.check.name}:\n\n{described(Plan(commands=remedy.commands))}",
        summary=f"remedio de la vigilancia {watch.id}: {' ; '.join(remedy.commands)}",
        hosts=[watch.host],
        profile=remedy.profile,
        binding={"watch": watch.id, "commands": remedy.commands},
    )


def run(ctx: Context, args: Running) -> Done:
    """One whose outcome is unknown is not tried again."""
    (result,) = ctx.on_hosts([ctx.host.name], RunPlan(commands=args.commands, read_only=False)).values()
    watch, remedy = _with_remedy(ctx, args.id)
    about, has_proof = f"El remedio para {watch.check.name}", not (watch.check.is_event or watch.pulse)
    if isinstance(result, Ended) or not result.worked:
        remedy.awaits_proof = False
        ctx.step.put(watch.key, watch)
    if isinstance(result, Ended):
        return Done(f"{about} **no terminó** en {code(watch.host)}. {plain(result.reason)}", failed=True)
    if has_proof and remedy.attempts:
        again = RemedyDue(person=watch.person, watch=watch.id, after=remedy.attempts[-1])
        ctx.step.arm(board_chat(watch.person), again, ctx.now + limits.REMEDY_PROOF_SECONDS)
    done = plan_done(ctx, args.commands, result)
    if result.worked and has_proof:
        return Done("", audit=done.audit)
    text = f"{about} {'terminó bien' if result.worked else '**falló**'}.\n\n{done.text}"
    return Done(text, failed=not result.worked, content="output", audit=done.audit)


RUN: Action[Any] = Action(
    name="watch.remedy",
    domain="system",
    summary="Ejecuta el remedio de una vigilancia",
    arguments=Running,
    risk=Risk.DANGER,
    run=run,
    prepare=prepare_run,
    on_host=True,
    working="Ejecutando el remedio",
)
ACTIONS: list[Action[Any]] = [
    Action(
        name="watch.fix",
        domain="schedule",
        summary="Deja un comando que se ejecuta cada vez que salta una vigilancia",
        arguments=Fixing,
        risk=Risk.DANGER,
        run=fix,
        prepare=prepare_fix,
        slash=["/watch fix <número|código:id> <comando|off:command...>"],
        tool="set_watch_remedy",
        on_host=True,
        guarded=True,
        schedules=True,
    ),
    Action(
        name="watch.restart",
        domain="schedule",
        summary="Vigila un servicio o un contenedor, y lo reinicia si se cae",
        arguments=Restarting,
        risk=Risk.DANGER,
        run=restart,
        prepare=prepare_restart,
        slash=["/watch restart <nombre:name>"],
        examples=[
            "si nginx se cae, reinícialo",
            "reinicia el servicio postgresql si se cae",
            "si se cae el contenedor api levantalo",
            "cuando se caiga nginx reinicialo y avisame",
        ],
        counterexamples=["reinicia nginx", "si el router se cae, reinícialo"],
        hear=phrases.hear_restart,
        role=Role.ADMIN,
        tool="restart_when_down",
        on_host=True,
        guarded=True,
        schedules=True,
        working="Buscando el servicio",
    ),
    Action(
        name="watch.repair",
        domain="schedule",
        summary="Reinicia ahora el servicio o el contenedor de una vigilancia en alerta",
        arguments=Which,
        risk=Risk.INSPECT,
        run=repair,
        prepare=prepare_repair,
        slash=["/watch repair <número|código:id>"],
        role=Role.ADMIN,
        on_host=True,
    ),
    RUN,
]
