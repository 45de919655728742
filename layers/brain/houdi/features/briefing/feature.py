"""`/briefing`: now, or every day. The daily one is an ordinary task."""

from contextlib import suppress
from datetime import datetime
from typing import Any

from pydantic import Field

from houdi.actions.action import Action, Arguments, Done
from houdi.actions.catalog import catalog_of
from houdi.actions.context import Context
from houdi.actions.feature import Feature
from houdi.base.errors import Refusal
from houdi.base.markdown import code
from houdi.chats.events import Invocation
from houdi.chats.risk import Risk
from houdi.features.tasks import tasks
from houdi.spanish.hearing import Utterance, matching
from houdi.spanish.words import MONTHS, WEEKDAYS
from houdi_common.ports import Json

_CALL = Invocation(action="briefing.show")
_BRIEFING = r"(?:el |mi |un )?(?:resumen|informe|reporte|parte) (?:diario|del dia|matutino|de la manana)"
_SEND = r"(?:dame|mandame|enviame|pasame|muestrame|mostrame|quiero)"
_DAILY = r"(?:tod[oa]s l[oa]s (?:dias|mananas)|cada (?:dia|manana))(?: a las? \d\d?(?::\d\d)?)?"


def show(ctx: Context, args: Arguments) -> Done:
    today = datetime.fromtimestamp(ctx.now, ctx.zone)
    parts = [part for write in catalog_of(ctx.services).all(lambda feature: feature.briefing) for part in write(ctx)]
    title = f"**Resumen del {WEEKDAYS[today.weekday()]} {today.day} de {MONTHS[today.month - 1]}**"
    return Done("\n\n".join([title, *parts]), content="output")


class Daily(Arguments):
    when: str = Field("a las 8:00", max_length=200, description="Tal cual: «a las 7», «de lunes a viernes a las 9».")


def _remove_daily(ctx: Context) -> bool:
    daily = [task for task in tasks.pending(ctx) if task.calls == [_CALL]]
    for task in daily:
        tasks.remove(ctx.step, task)
    return bool(daily)


def turn_on(ctx: Context, args: Daily) -> Done:
    schedule = None
    with suppress(Refusal):
        schedule = tasks.resolve(ctx, args.when, purpose="waking")
    if schedule is None or schedule.repeat is None:
        hour = f"a las {args.when}" if args.when[:1].isdigit() else args.when
        schedule = tasks.resolve(ctx, f"todos los días {hour}", purpose="waking")
    _remove_daily(ctx)
    task = tasks.add(ctx, schedule, "Resumen diario", calls=[_CALL], quiet=True)
    when = tasks.when_in_words(schedule, task.due, ctx.now)
    return Done(f"Te envío el resumen {when}. Se quita con {code('/briefing off')}.", audit=task.id)


def turn_off(ctx: Context, args: Arguments) -> Done:
    return Done("Ya no te envío el resumen diario." if _remove_daily(ctx) else "No tenías un resumen diario.")


def hear_daily(utterance: Utterance) -> Json | None:
    from houdi.spanish import times
    from houdi.spanish.parts import Unclear

    if utterance.match(rf"(?:activa|enciende|programa) {_BRIEFING}") is not None:
        return {}
    if bare := utterance.match(rf"{_SEND} un resumen (?P<when>{_DAILY})") or utterance.match(
        rf"(?P<when>{_DAILY}),? {_SEND} un resumen"
    ):
        return bare
    found = utterance.match(rf"(?:{_SEND}|activa|programa) {_BRIEFING} (?:para )?(?P<when>.+)") or utterance.match(
        rf"(?P<when>.+?),? {_SEND} {_BRIEFING}"
    )
    with suppress(Unclear):
        daily = found and (times.read(found["when"], utterance.now, whole=True).repeat or "diario" in utterance.folded)
        return found if daily else None
    return None


ACTIONS: list[Action[Any]] = [
    Action(
        name=_CALL.action,
        domain="schedule",
        summary="Resume el día: equipos, incidentes, cambios, lo que va a vencer, recordatorios y clima",
        arguments=Arguments,
        risk=Risk.READ,
        run=show,
        slash=["/briefing"],
        examples=["dame el resumen del día", "muéstrame el informe diario"],
        hear=matching(rf"(?:{_SEND} )?{_BRIEFING}"),
    ),
    Action(
        name="briefing.on",
        domain="schedule",
        summary="Te envía el resumen cada día",
        arguments=Daily,
        risk=Risk.CHANGE,
        run=turn_on,
        slash=["/briefing on [cuándo:when...]"],
        examples=[
            "mándame un resumen diario a las 8",
            "activa el resumen diario",
            "quiero un resumen cada mañana",
            "mándame un resumen todos los días a las 7",
            "todos los días a las 7 envíame el resumen del día",
        ],
        hear=hear_daily,
        cue=rf"{_BRIEFING}|un resumen",
        tool="schedule_briefing",
        guarded=True,
        schedules=True,
    ),
    Action(
        name="briefing.off",
        domain="schedule",
        summary="Deja de enviarte el resumen diario",
        arguments=Arguments,
        risk=Risk.SETTING,
        run=turn_off,
        slash=["/briefing off"],
        examples=["desactiva el resumen diario", "quita el informe diario"],
        hear=matching(rf"(?:desactiva|apaga|quita|cancela|deja de (?:mandarme|enviarme)) {_BRIEFING}"),
    ),
]
FEATURE = Feature(name="briefing", actions=ACTIONS)
