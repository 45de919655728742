"""Each person's time zone."""

from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import Field

from houdi.actions.action import Action, Arguments, Done
from houdi.actions.context import Context
from houdi.actions.slash import unquote
from houdi.base.errors import Refusal
from houdi.base.markdown import code, plain
from houdi.chats.risk import Risk
from houdi.features.tasks.tasks import Count, count_key
from houdi.roster.people import Role
from houdi.roster.preferences import Zone, zone_key
from houdi.spanish.hearing import Utterance, matching
from houdi.spanish.words import WEEKDAYS
from houdi.spanish.zones import nearest_place, zone_named
from houdi_common.ports import Json


class Place(Arguments):
    place: str = Field(max_length=100, description="Una ciudad, un país o una zona IANA.")


def _in_words(ctx: Context, zone: ZoneInfo) -> str:
    now = datetime.fromtimestamp(ctx.now, zone)
    return f"{code(zone.key)}, donde es {WEEKDAYS[now.weekday()]} y el reloj marca las {now:%H:%M}"


def show(ctx: Context, args: Arguments) -> Done:
    return Done(f"Tu zona horaria es {_in_words(ctx, ctx.zone)}. Para cambiarla: `/timezone CIUDAD`.")


def choose(ctx: Context, args: Place) -> Done:
    name = zone_named(unquote(args.place))
    if name is None:
        near = nearest_place(args.place)
        hint = (
            f"¿Quisiste decir {code(near)}?" if near else "Prueba con tu capital, o con una zona como `America/Lima`."
        )
        raise Refusal(f"No conozco la zona horaria de «{plain(args.place)}». {hint}")
    ctx.step.fetch([zone_key(ctx.person.id), count_key(ctx.person.id)])
    count = ctx.step.read(Count, count_key(ctx.person.id))
    kept = " Las tareas que ya tenías conservan su zona." if count and count.pending and name != ctx.zone.key else ""
    ctx.step.put(zone_key(ctx.person.id), Zone(name=name))
    return Done(f"Tu zona horaria ahora es {_in_words(ctx, ZoneInfo(name))}.{kept}", audit=name)


def reset(ctx: Context, args: Arguments) -> Done:
    ctx.step.delete(zone_key(ctx.person.id))
    return Done(f"Vuelves a la zona predeterminada: {_in_words(ctx, ctx.zone)}.")


_ZONE = r"(?:zona horaria|huso horario|timezone)"
_hear_place = matching(
    rf"(?:cambia|pon|pone|configura|ajusta|actualiza|fija)r?(?:me)? (?:mi|la|el) {_ZONE} "
    r"(?:a la de|al de|a|en|para|de) (?P<place>.+)",
    rf"mi {_ZONE} es (?:la de |el de )?(?P<place>.+)",
    rf"usar? (?:la|el) (?:hora|horario|{_ZONE}) de (?P<place>.+)",
)


def hear_place(utterance: Utterance) -> Json | None:
    said = _hear_place(utterance)
    is_corrected = " no " in utterance.folded
    return said if isinstance(said, dict) and not is_corrected and zone_named(said["place"]) else None


ACTIONS: list[Action[Any]] = [
    Action(
        name="timezone.show",
        domain="schedule",
        summary="Muestra tu zona horaria",
        arguments=Arguments,
        risk=Risk.READ,
        role=Role.GUEST,
        run=show,
        slash=["/timezone"],
        hear=matching(
            rf"(?:cual es|dime|decime|muestrame|mostrame|ver) mi {_ZONE}",
            rf"(?:en )?que {_ZONE} (?:tengo|estoy|usas|estas usando)(?: configurad[ao]| puest[ao])?",
        ),
        examples=[
            "¿cuál es mi zona horaria?",
            "¿en qué zona horaria estoy?",
            "decime mi zona horaria",
            "¿qué huso horario tengo configurado?",
            "muéstrame mi zona horaria",
            "¿qué zona horaria estás usando?",
            "ver mi timezone",
            "¿qué zona horaria tengo puesta?",
        ],
        counterexamples=["¿qué es una zona horaria?", "¿cuál es la zona horaria de Japón?"],
    ),
    Action(
        name="timezone.set",
        domain="schedule",
        summary="Cambia tu zona horaria",
        arguments=Place,
        risk=Risk.SETTING,
        role=Role.GUEST,
        run=choose,
        slash=["/timezone <ciudad o zona:place...>", "/timezone set <ciudad o zona:place...>"],
        tool="set_timezone",
        guarded=True,
        hear=hear_place,
        examples=[
            "cambia mi zona horaria a Santiago",
            "cambiá mi zona horaria a Buenos Aires",
            "mi zona horaria es la de Ciudad de México",
            "usa la hora de Madrid",
            "poneme el huso horario de Córdoba",
            "configura mi zona horaria en America/Bogota",
            "usá el horario de Chile",
            "ajusta la zona horaria a Tijuana",
        ],
        counterexamples=["¿qué hora es en Madrid?", "el año pasado viví en Lima"],
    ),
    Action(
        name="timezone.reset",
        domain="schedule",
        summary="Vuelve a la zona horaria predeterminada",
        arguments=Arguments,
        risk=Risk.SETTING,
        role=Role.GUEST,
        run=reset,
        slash=["/timezone reset"],
    ),
]
