"""`/watch`: listing, checking, pausing, muting and deleting watches."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from typing import Any

from houdi.actions import listing
from houdi.actions.action import Action, Arguments, Consult, Done, Prepared
from houdi.actions.context import Context
from houdi.actions.forgetting import Forgetting, Mention
from houdi.base.errors import Refusal
from houdi.base.markdown import code
from houdi.chats.risk import Risk
from houdi.features.incidents import actions as incidents
from houdi.features.incidents.silencing import for_a_while
from houdi.features.watches import adding, heartbeats, outside, phrases
from houdi.features.watches.check import shown
from houdi.features.watches.finding import KIND, Which, find, own
from houdi.features.watches.watch import Watch, remove, role_behind, start, stop, tell_checker
from houdi.roster.host import Host, host_named
from houdi.spanish.hearing import matching
from houdi_common.limits.host import GIVEN_ADDRESSES, LISTING_ENTRIES
from houdi_common.settings import Settings
from houdi_common.text import duration_in_words
from houdi_common.watching.checks import ON_THE_NETWORK
from houdi_common.work.watches import TryCheck

_EXPIRING_DAYS = 30


def state_of(settings: Settings, watch: Watch, host: Host, now: float) -> str:
    if watch.paused:
        return "en pausa"
    if not (watch.outside or watch.pulse):
        if not host.is_online(settings, now):
            return "sin revisar: su equipo está desconectado"
        if host.heartbeat and host.heartbeat.watching is None:
            return "sin revisar: hay que actualizar su runner"
    if watch.unreadable or watch.firing:
        return "no puedo revisarla" if watch.unreadable else "**en alerta**"
    return "espero su primera llamada" if watch.pulse and watch.pulse.last is None else "normal"


def _row(ctx: Context, watch: Watch) -> str:
    if watch.pulse:
        how = f", {heartbeats.expected(watch, ctx.now)}"
    else:
        where = ", desde fuera" if watch.outside else f" en {code(watch.host)}"
        how = f"{where}, cada {duration_in_words(watch.every_seconds)}"
    state = state_of(ctx.settings, watch, host_named(ctx.step, watch.host), ctx.now)
    remedy = ", con remedio" if watch.remedy else ""
    return f"Si {watch.check.in_words}{how}{remedy}: {state} ({code(watch.id)})"


def list_watches(ctx: Context, args: Arguments) -> Done:
    if not (watches := own(ctx)):
        return Done(f"No tienes vigilancias. {adding.HOW}")
    rest = ""
    if len(watches) > LISTING_ENTRIES:
        rest = f"\nHay {len(watches) - LISTING_ENTRIES} más; puse primero las que tienen un problema."
        watches = sorted(watches, key=lambda watch: not (watch.firing or watch.unreadable))[:LISTING_ENTRIES]
    listing.show(ctx, KIND, [watch.id for watch in watches])
    rows = (f"{number}. {_row(ctx, watch)}" for number, watch in enumerate(watches, 1))
    return Done("\n".join(["**Vigilancias**", *rows, rest]).strip())


class Checking(Which):
    obstacle: str = ""
    """Only in turns stored by a release in which each check was one."""


def prepare_check(ctx: Context, args: Checking) -> Prepared[Checking]:
    watch = find(ctx, args.id)
    _check_role(ctx, watch)
    return Prepared(
        Checking(id=watch.id), f"Revisar si {watch.check.in_words}.", hosts=[watch.host], profile=watch.profile
    )


def check(ctx: Context, args: Checking) -> Done:
    watch = find(ctx, args.id)
    if ctx.chat.id.startswith("system:"):
        return Done("")  # A check that such a release left half done. The runner makes it now.
    if watch.pulse:
        last = watch.pulse.last
        now = f"llamó hace {duration_in_words(ctx.now - last)}" if last else "todavía no llamó"
    elif watch.outside:
        now = shown(outside.read(ctx.services, watch.check))
    else:
        now = shown(ctx.on_host(TryCheck(check=watch.check)).reading)
    return Done(f"{_row(ctx, watch)}\n\nAhora: {now}.", content="output")


def _check_role(ctx: Context, watch: Watch) -> None:
    if role_behind(ctx.settings, ctx.step, watch) is None:
        raise Refusal("La cuenta que creó esa vigilancia ya no tiene permiso para ella. Bórrala, o créala de nuevo.")


def delete(ctx: Context, args: Which) -> Done:
    watch = find(ctx, args.id)
    remove(ctx.step, watch)
    return Done(f"Ya no vigilo si {watch.check.in_words}." + (" Su dirección ya no sirve." if watch.pulse else ""))


def mentions(ctx: Context, forgetting: Forgetting) -> Iterator[Mention]:
    for watch in own(ctx):
        if watch.chat in forgetting.chats and forgetting.matches(f"{watch.check.target} {watch.check.value}"):
            line = f"Vigilancia {code(watch.id)}: si {watch.check.in_words}"
            yield Mention(line, watch.source, partial(remove, ctx.step, watch))


def addresses(ctx: Context) -> list[str]:
    return [watch.check.target for watch in own(ctx) if watch.check.subject in ON_THE_NETWORK][:GIVEN_ADDRESSES]


class Pausing(Which):
    paused: bool


def pause(ctx: Context, args: Pausing) -> Done:
    watch = find(ctx, args.id)
    if args.paused:
        stop(ctx.step, watch)
        return Done(f"En pausa: si {watch.check.in_words}. Se retoma con `/watch resume {watch.id}`.")
    _check_role(ctx, watch)
    if watch.paused:
        if watch.check.subject == "log":
            watch.mark = None  # What was written meanwhile is not news.
        start(ctx.step, watch)
        tell_checker(ctx.step, watch)
        if watch.pulse:
            heartbeats.await_next(ctx.step, watch, ctx.now)
    return Done(f"Vuelvo a vigilar si {watch.check.in_words}.")


class Muting(Which):
    length: str


def mute(ctx: Context, args: Muting) -> Done:
    watch = find(ctx, args.id)
    return for_a_while(ctx, args.length, watch.check.name, [watch.source])


def renew_token(ctx: Context, args: Which) -> Done:
    watch = find(ctx, args.id)
    if watch.pulse is None:
        raise Refusal("Solo un latido tiene dirección.")
    _check_role(ctx, watch)
    ctx.step.delete(watch.pulse.token)
    watch.pulse.token, how = heartbeats.issue(ctx, watch.id)
    ctx.step.put(watch.key, watch)
    ctx.say(f"Cambié la dirección que llama {watch.check.name}; la anterior ya no sirve. {how}")
    return Done("")


def investigate(ctx: Context, args: Which) -> Consult:
    watch = find(ctx, args.id)
    for incident in incidents.recent(ctx):
        if any(member.source == watch.source for member in incident.members):
            return incidents.consult_about(ctx, incident)
    ctx.turn.shell, ctx.turn.hosts = True, [watch.host]
    return Consult(
        material=f"Vigilancia en {watch.host}: si {watch.check.in_words}.\nÚltima lectura: {watch.shown}",
        question="Investiga cómo está eso, sin cambiar nada, y dime qué harías.",
        content="output",
    )


def briefing(ctx: Context) -> Iterator[str]:
    watches = [watch for watch in own(ctx) if not watch.paused]
    if not watches:
        return
    states = Counter(state_of(ctx.settings, watch, host_named(ctx.step, watch.host), ctx.now) for watch in watches)
    lines = [
        "**Vigilancias**",
        *(f"- {state[0].upper()}{state[1:]} ({count})" for state, count in states.most_common()),
    ]
    for watch in sorted(watches, key=lambda watch: watch.expires_at or 0):
        if watch.expires_at and (left := watch.expires_at - ctx.now) < _EXPIRING_DAYS * 86_400:
            day = datetime.fromtimestamp(watch.expires_at, ctx.zone)
            when = f"Vence el {day:%d/%m}, en {duration_in_words(left)}," if left > 0 else f"Venció el {day:%d/%m}"
            lines.append(f"- {when} {watch.check.name}.")
    yield "\n".join(lines)


ACTIONS: list[Action[Any]] = [
    adding.ADD,
    Action(
        name="watch.check",
        domain="system",
        summary="Revisa una vigilancia ahora",
        arguments=Checking,
        risk=Risk.INSPECT,
        run=check,
        prepare=prepare_check,
        slash=["/watch check <número|código:id>"],
        on_host=True,
    ),
    Action(
        name="watch.list",
        domain="schedule",
        summary="Lista tus vigilancias",
        arguments=Arguments,
        risk=Risk.READ,
        run=list_watches,
        slash=["/watch list", "/watch"],
        examples=[
            "¿qué estás vigilando?",
            "lista mis vigilancias",
            "mostrame mis vigilancias",
            "¿qué vigilancias tengo?",
        ],
        hear=matching(
            r"que estas (?:vigilando|monitoreando)",
            r"(?:lista|mostrame|muestrame) (?:mis|las) vigilancias",
            r"(?:que|cuales) vigilancias (?:tengo|hay)(?: activas)?",
        ),
        tool="list_watches",
    ),
    Action(
        name="watch.delete",
        domain="schedule",
        summary="Quita una vigilancia",
        arguments=Which,
        risk=Risk.CHANGE,
        run=delete,
        slash=["/watch del <número|código:id>"],
        examples=[
            "elimina la vigilancia 2",
            "borrá la vigilancia 1",
            "quita la vigilancia 3",
            "deja de vigilar mi-tienda.cl",
        ],
        hear=phrases.hear_delete,
        tool="delete_watch",
        guarded=True,
    ),
    Action(
        name="watch.pause",
        domain="schedule",
        summary="Pausa una vigilancia; resume la retoma",
        arguments=Pausing,
        risk=Risk.SETTING,
        run=pause,
        slash=["/watch pause <número|código:id> {paused=true}", "/watch resume <número|código:id> {paused=false}"],
        examples=["pausa la vigilancia 1", "reanudá la vigilancia 2"],
        hear=phrases.hear_pause,
    ),
    Action(
        name="watch.investigate",
        domain="schedule",
        summary="Investiga la causa de una alerta",
        arguments=Which,
        risk=Risk.READ,
        run=investigate,
        slash=["/watch investigate <número|código:id>"],
    ),
    Action(
        name="watch.mute",
        domain="schedule",
        summary="Silencia una vigilancia por un rato",
        arguments=Muting,
        risk=Risk.CONTROL,
        run=mute,
        slash=["/watch mute <número|código:id> <tiempo:length...>"],
        examples=["silencia la vigilancia 2 por 3 horas", "silenciá la vigilancia de nginx por media hora"],
        hear=phrases.hear_mute,
    ),
    Action(
        name="watch.token",
        domain="schedule",
        summary="Cambia la dirección de un latido, y revoca la anterior",
        arguments=Which,
        risk=Risk.SETTING,
        run=renew_token,
        slash=["/watch token <número|código:id>"],
    ),
]
