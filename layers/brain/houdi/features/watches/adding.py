"""Adding a watch. It is tried first, and one that cannot work is refused."""

from datetime import datetime
from typing import Any

from pydantic import ValidationError

from houdi.actions import listing
from houdi.actions.action import Action, Done, Prepared
from houdi.actions.catalog import explain
from houdi.actions.context import CONFINED_PROFILE, Context
from houdi.base.errors import Refusal
from houdi.base.ids import short_id
from houdi.base.markdown import block, code, plain
from houdi.chats.risk import Risk
from houdi.features.shell.plans import only_reads
from houdi.features.watches import heartbeats, observing, outside, phrases
from houdi.features.watches.arguments import NewWatch
from houdi.features.watches.check import Check, shown
from houdi.features.watches.finding import own, twin_among
from houdi.features.watches.watch import (
    FOR_ADMINS,
    OUTSIDE,
    Pulse,
    Watch,
    drop_incident,
    index_of,
    start,
    tell_checker,
    unindex,
)
from houdi.features.workspace.paths import LAST_FILE, resolved
from houdi.roster.people import Role
from houdi.spanish.hearing import Utterance
from houdi_common.limits import watches as limits
from houdi_common.limits.host import WATCH_SECONDS, WATCHES_PER_PERSON
from houdi_common.profiles import SYSADMIN
from houdi_common.text import duration_in_words, shorten
from houdi_common.watching.checks import NO_SUCH_NAME, ON_THE_NETWORK, Reading
from houdi_common.work.watches import Tried, TryCheck

HOW = (
    "Dime qué vigilar, por ejemplo: `/watch add http https://mi-tienda.cl`, `/watch add servicio nginx`, "
    "`/watch add puerto localhost:5432 cada 30 s`, `/watch add certificado mi-tienda.cl`, "
    "`/watch add log /var/log/app.log contiene ERROR`, `/watch add latido respaldo cada día` o "
    "`/watch add el disco pasa del 90%`. Con `/watch suggest` te propongo yo."
)
_USUAL_SECONDS = {"disk": 300, "memory": 300, "cpu": 300, "load": 300, "command": 300, "certificate": 6 * 3600}
_USUAL_OUTSIDE_SECONDS = 180
"""On AWS, each round from outside is billed."""
_LABELS = {"every_seconds": "el intervalo en segundos", "status": "el estado", "slow_seconds": "la demora en segundos"}


def _from_phrase(ctx: Context, phrase: str) -> NewWatch:
    focus = listing.focus(ctx)
    args = phrases.read(
        Utterance(phrase, datetime.fromtimestamp(ctx.now, ctx.zone), focus=focus.kind if focus else None)
    )
    if args is None:
        raise Refusal(f"No entendí esa condición. {HOW}")
    try:
        return NewWatch.model_validate(args)
    except ValidationError as error:
        raise Refusal(plain(explain(error, lambda field: _LABELS.get(field, "el texto")))) from None


def _profile_for(ctx: Context, check: Check) -> str:
    """A command is a look if this chat's commands are; otherwise it may read only the workspace."""
    if check.subject == "command" and ctx.chat_profile_name == SYSADMIN:
        return SYSADMIN
    if not check.command or only_reads(ctx, ctx.host, [check.command], CONFINED_PROFILE):
        return CONFINED_PROFILE
    raise Refusal("Una vigilancia solo ejecuta comandos de solo lectura, y en un equipo que pueda confinarlos.")


def room_left(ctx: Context, watches: list[Watch]) -> int:
    most = limits.WATCHES_PER_ADMIN if ctx.person.role >= Role.ADMIN else WATCHES_PER_PERSON
    if len(watches) >= most:
        raise Refusal(f"Ya tienes {most} vigilancias, que es el máximo. Quita alguna con `/watch del`.")
    return most - len(watches)


def prepare_add(ctx: Context, args: NewWatch) -> Prepared[NewWatch]:
    args = _from_phrase(ctx, args.phrase) if args.phrase else args
    if args.target == LAST_FILE:
        args.target = resolved(ctx, LAST_FILE)
    program, *rest = args.target.split(" ")
    if args.subject == "file" and rest and ctx.host.profile(ctx.services, CONFINED_PROFILE).allows(program):
        args.subject = "command"  # «"cat x" cambia» reads just like a file whose name has a space.
    is_admin = ctx.person.role >= Role.ADMIN
    if args.or_process and not (is_admin and SYSADMIN in ctx.host.profiles(ctx.services)):
        args.subject, args.or_process = "process", False
    if args.subject in FOR_ADMINS and not is_admin:
        raise Refusal("No tienes permiso para esa vigilancia: hace falta ser administrador.")
    if args.subject == "heartbeat" and not (args.when or args.every_seconds):
        raise Refusal("Dime cada cuánto debe llegar: `/watch add latido respaldo cada día`.")
    args.every_seconds = args.every_seconds and max(args.every_seconds, WATCH_SECONDS)
    often = f", cada {duration_in_words(args.every_seconds)}" if args.every_seconds else ""
    how = f":\n\n{block(args.check.command)}" if args.check.command else "."
    return Prepared(args, f"Avisar si {args.check.in_words}{often}{how}", profile=_profile_for(ctx, args.check))


def add(ctx: Context, args: NewWatch) -> Done:
    if args.subject == "heartbeat":
        return _add_heartbeat(ctx, args)
    check, reading, from_outside = _try(ctx, args)
    watch = draft(ctx, check, own(ctx), every_seconds=args.every_seconds, from_outside=from_outside)
    watch.profile = ctx.profile_name
    begin(ctx, watch, reading)
    tell_checker(ctx.step, watch)
    where = "" if watch.outside else f" en {code(watch.host)}"
    how = f" con {code(shorten(check.command, 200))}" if check.command else " desde fuera" * watch.outside
    often = duration_in_words(watch.every_seconds) + " (el mínimo)" * (watch.every_seconds == WATCH_SECONDS)
    already = " **Ya se cumple**; te aviso cuando deje de cumplirse." if watch.firing else ""
    return Done(
        f"Listo, te aviso si {check.in_words}{where}. Reviso cada {often}{how}.\n\n"
        f"Lo probé ahora: {watch.shown}.{already} Vigilancia {code(watch.id)}.",
        content="output",
        audit=watch.id,
    )


def _try(ctx: Context, args: NewWatch) -> tuple[Check, Reading, bool]:
    """What will be watched, how it is now, and whether it is the brain that checks it."""
    check, services = args.check, ctx.services
    from_outside = check.subject in ON_THE_NETWORK and not args.from_inside and outside.can_reach(services, check)
    if from_outside:
        served_by = _what_serves(ctx, check)
        reading = ctx.step.remembering(f"watch#{ctx.call.number}", lambda: outside.read(services, check))
        reading.served_by = served_by
    else:
        reading = ctx.on_host(TryCheck(check=check)).reading
    if args.or_process and reading.state != "ok":
        as_process = check.model_copy(update={"subject": "process"})
        other = ctx.on_host(TryCheck(check=as_process)).reading
        if reading.state == "unknown" or other.state == "ok":
            check, reading = as_process, other
    if reading.state == "unknown" or reading.detail == NO_SUCH_NAME:
        raise Refusal(f"No guardé la vigilancia sobre {check.name}, porque la prueba falló: {shown(reading)}.")
    return check, reading, from_outside


def _what_serves(ctx: Context, check: Check) -> list[str]:
    """If a public address is on this host, its failure and its server's are one incident."""
    if SYSADMIN not in ctx.host.profiles(ctx.services) or not ctx.host.is_online(ctx.settings, ctx.now):
        return []
    (tried,) = ctx.on_hosts([ctx.host.name], TryCheck(check=check), quiet=True).values()
    return tried.reading.served_by if isinstance(tried, Tried) else []


def draft(
    ctx: Context, check: Check, existing: list[Watch], *, every_seconds: int | None = None, from_outside: bool = False
) -> Watch:
    """A new watch; or else the same one again, which keeps its id, its address and its remedy."""
    twin = twin_among(existing, ctx, check)
    if twin is None:
        room_left(ctx, existing)
    elif twin.outside != from_outside:
        unindex(ctx.step, twin)
        tell_checker(ctx.step, twin)
    if from_outside and not (twin and twin.outside):
        _check_room_outside(ctx)
    usual = _USUAL_SECONDS.get(check.subject, _USUAL_OUTSIDE_SECONDS if from_outside else 60)
    kept = twin.model_dump(include={"id", "created", "next_check", "revision", "pulse", "remedy"}) if twin else {}
    if twin:
        drop_incident(ctx.step, twin)
    return Watch(
        **{"id": short_id(6), "created": ctx.now, **kept},
        person=ctx.person.id,
        sender=ctx.turn.message.sender,
        chat=ctx.chat_for_later,
        route=ctx.turn.message.route,
        host=ctx.host.name,
        check=check,
        every_seconds=every_seconds or usual,
        outside=from_outside,
    )


def _check_room_outside(ctx: Context) -> None:
    if len(ctx.step.items(index_of(OUTSIDE))) >= limits.OUTSIDE_WATCHES:
        raise Refusal(
            f"Ya reviso {limits.OUTSIDE_WATCHES} direcciones desde fuera, que es el máximo. "
            "Agrega «desde dentro» para que la revise el equipo."
        )


def begin(ctx: Context, watch: Watch, reading: Reading) -> None:
    watch.note(reading)
    watch.shown = shown(reading)
    start(ctx.step, watch)
    if watch.firing:
        observing.already_failing(ctx.step, watch, reading)


def _add_heartbeat(ctx: Context, args: NewWatch) -> Done:
    """Its address is said here, so that it reaches neither the history nor the model."""
    schedule, any_hour = heartbeats.schedule_of(ctx, args.when) if args.when else (None, False)
    watch = draft(ctx, args.check, own(ctx), every_seconds=args.every_seconds or 86_400)
    if watch.pulse:
        token, how = watch.pulse.token, f"Su dirección no cambia; si la perdiste, `/watch token {watch.id}` da otra."
    else:
        token, how = heartbeats.issue(ctx, watch.id)
    watch.pulse = Pulse(token=token, schedule=schedule, any_hour=any_hour)
    start(ctx.step, watch)
    heartbeats.await_next(ctx.step, watch, ctx.now)
    margin = heartbeats.grace(watch, schedule.first if schedule else ctx.now)
    receipt = (
        f"Listo, te aviso si {watch.check.in_words}. Lo espero {heartbeats.expected(watch, ctx.now)}"
        f"{'' if any_hour else f', con {duration_in_words(margin)} de margen'}. Vigilancia {code(watch.id)}."
    )
    ctx.say(f"{receipt}\n\n{how}")
    return Done("", for_model=f"{receipt} La persona ya recibió la dirección que su tarea debe llamar.", audit=watch.id)


ADD: Action[Any] = Action(
    name="watch.add",
    domain="schedule",
    summary="Vigila un sitio, un servicio, un log, un cron o el equipo, y te avisa cuando falla",
    arguments=NewWatch,
    risk=Risk.CHANGE,
    run=add,
    prepare=prepare_add,
    slash=["/watch add <condición:phrase...>"],
    examples=[
        "avisame si el disco pasa del 90%",
        "si nginx se cae, avísame",
        "avísame si cambia el archivo config.yml",
        "avísame cuando la memoria supere el 80%",
        "alertame si se cae postgres",
        "si la carga pasa de 4 avisame",
        "notifícame si el servicio docker se detiene",
        "avísame si la ram sube del 95 por ciento",
        "mándame un mensaje si la cpu pasa del 90%",
        "vigila el archivo config.yml",
        "vigilá el proceso nginx",
        "avisame si se cae mi-tienda.cl",
        "avísame si https://mi-tienda.cl no responde",
        "monitorea la página mi-tienda.cl",
        "avísame si mi-tienda.cl tarda más de 3 segundos",
        "avísame si se cierra el puerto 5432",
        "avísame antes de que venza el certificado de mi-tienda.cl",
        "vigila el certificado de mi-tienda.cl",
        "avisame si se cae el contenedor api",
        "avísame si aparece ERROR en el log /var/log/app.log",
        "si el backup no corre cada día, avísame",
        "avísame si el respaldo no se ejecuta de lunes a viernes",
    ],
    counterexamples=[
        "avísame si llueve",
        "avisame a las 5",
        "avísame si el dólar pasa de 1500",
        "¿se cayó nginx?",
        "avísame si Juan no llega cada día",
    ],
    hear=phrases.hear,
    tool="add_watch",
    on_host=True,
    guarded=True,
    schedules=True,
    working="Probando la vigilancia",
)
