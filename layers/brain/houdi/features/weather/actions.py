"""The weather, and the person's town."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
from typing import Any

from pydantic import Field

from houdi.actions.action import Action, Arguments, Done, Prepared
from houdi.actions.context import Context
from houdi.actions.slash import unquote
from houdi.base.errors import Refusal
from houdi.base.markdown import code, plain
from houdi.chats.risk import Risk
from houdi.features.weather import open_meteo, periods, phrases
from houdi.features.weather.open_meteo import Place
from houdi.features.weather.phrases import About
from houdi.features.weather.places import locate, town_in_memory, town_key
from houdi.features.weather.report import USUAL_DAYS, report
from houdi.spanish.countries import country_named, country_of
from houdi_common.limits import web as limits
from houdi_common.text import fold

_SET_TOWN = "`/weather set CIUDAD`"


class Question(Arguments):
    place: str = Field("", max_length=100, description="Ciudad, y país si lo dijo. Vacío: la de la persona.")
    when: str = Field("", max_length=80, description="Tal cual: «mañana a la tarde», «el finde». Vacío: ahora.")
    about: About = "general"


def prepare(ctx: Context, args: Question) -> Prepared[Question]:
    place, when = unquote(unicodedata.normalize("NFC", args.place).strip()), args.when
    if not when:
        place, when = periods.split(place)
    place = re.sub(r"(?i)^en ", "", place)
    said = set(re.findall(r"\w+", fold(ctx.turn.message.text)))
    composed = any(
        not country_named(part) and not said.issuperset(re.findall(r"\w+", fold(part))) for part in place.split(",")
    )
    resolved = Question(place=place, when=when, about=args.about)
    return Prepared(resolved, f"Consultar en Open-Meteo el clima de {code(place or 'tu ciudad')}", guarded=composed)


def weather(ctx: Context, args: Question) -> Done:
    def period(today: date) -> periods.Period | None:
        found = periods.resolve(args.when, today) if args.when else None
        if args.when and found is None:
            raise Refusal(f"No entiendo «{plain(args.when)}». Prueba con «mañana», «el sábado» o «esta semana».")
        return found

    today = datetime.fromtimestamp(ctx.turn.at, ctx.zone).date()
    rough = period(today)
    place, note = _place(ctx, args.place)
    # The place's today may be a day behind the person's, which can move a weekday by a week.
    days = min((rough.last - today).days + 8, limits.FORECAST_DAYS) if rough else USUAL_DAYS
    forecast = ctx.step.remembering(
        f"forecast#{ctx.call.number}",
        lambda: open_meteo.forecast(ctx.services, place, days=days, hourly=bool(rough and rough.hours)),
    )
    parts = (
        f"**{plain(place.title)}**",
        report(forecast, period(forecast.daily[0].time), args.about),
        note,
        open_meteo.CREDIT,
    )
    text = "\n\n".join(filter(None, parts))
    return Done(text, for_model=f"{text}\n(Nombra a Open-Meteo como fuente.)", content="outside")


def _place(ctx: Context, typed: str) -> tuple[Place, str]:
    """With what the person should know about the choice."""
    town = ctx.step.read(Place, town_key(ctx.person.id))
    if town and fold(typed) in ("", fold(town.name)):
        return town, ""
    country = country_of(ctx.settings, ctx.zone)
    if not typed:
        if told := town_in_memory(ctx):
            with suppress(Refusal):
                return _located(ctx, told, country)[0], f"Recuerdo que vives ahí. Si no es así: {_SET_TOWN}."
        return _place_of_zone(ctx, country), f"Supuse el lugar por tu zona horaria. Dime el tuyo con {_SET_TOWN}."
    place, note = _located(ctx, typed, town.country_code if town else country)
    # A question about Moscow says nothing of where someone lives.
    at_home = ctx.call.asked_by == "command" or (
        ctx.call.asked_by == "router" and country in (None, place.country_code)
    )
    if town is None and at_home and ctx.turn.message.remember and not town_in_memory(ctx):
        ctx.step.put(town_key(ctx.person.id), place)
        note = f"La recordaré como tu ciudad; se cambia con {_SET_TOWN}. {note}".strip()
    return place, note


def _place_of_zone(ctx: Context, country: str | None) -> Place:
    city = ctx.zone.key.rpartition("/")[2].replace("_", " ")
    known = open_meteo.places(ctx.services, city, country) if country and city != "UTC" else []
    if not known:
        raise Refusal("¿De qué ciudad? Dímelo así, y la recordaré: `/weather Rosario`.")
    return max(known, key=lambda place: place.population)


def _located(ctx: Context, typed: str, country: str | None) -> tuple[Place, str]:
    place, other = ctx.step.remembering(f"place#{typed}", lambda: locate(ctx.services, typed, country))
    if other is None:
        return place, ""
    region = other.admin1 if other.country_code == place.country_code else other.country
    return place, f"Si buscabas otro lugar con ese nombre: {code(f'/weather {other.name}, {region}')}."


def briefing(ctx: Context) -> Iterator[str]:
    """Only for someone whose town is known. A forecast that fails must not cost them the rest."""
    if ctx.step.read(Place, town_key(ctx.person.id)) or town_in_memory(ctx):
        ctx.turn.read_outside = True
        try:
            yield weather(ctx, Question(when="hoy")).text
        except Refusal as refusal:
            yield f"**Clima:** {refusal}"
    else:
        yield f"Para incluir el clima, dime tu ciudad con {_SET_TOWN}."


class Town(Arguments):
    place: str = Field(min_length=2, max_length=100, description="Ciudad, y país si lo dijo.")


def set_town(ctx: Context, args: Town) -> Done:
    place, _ = _located(ctx, unquote(args.place), country_of(ctx.settings, ctx.zone))
    ctx.step.put(town_key(ctx.person.id), place)
    return Done(f"Tu ciudad para el clima es ahora {plain(place.title)}.")


def forget_town(ctx: Context, args: Arguments) -> Done:
    ctx.step.delete(town_key(ctx.person.id))
    return Done("Olvidé tu ciudad para el clima.")


ACTIONS: list[Action[Any]] = [
    Action(
        name="weather.forecast",
        domain="weather",
        summary="Muestra el clima actual y el pronóstico",
        arguments=Question,
        risk=Risk.READ,
        prepare=prepare,
        run=weather,
        slash=["/weather [ubicación:place...]", "/clima [ubicación:place...]"],
        examples=[
            "¿va a llover mañana?",
            "¿hace frío en Bariloche?",
            "¿cómo está el clima?",
            "¿qué tiempo hace en Sevilla?",
            "pronóstico para el finde en Mar del Plata",
            "¿cuántos grados hay en CDMX?",
            "¿llevo paraguas hoy?",
            "¿debo llevar paraguas hoy?",
            "¿debería usar abrigo?",
            "¿cuánta humedad hay?",
            "¿nevará mañana?",
            "¿estará nublado el jueves?",
            "¿habrá tormenta esta noche?",
            "¿puedo salir en sandalias?",
            "¿cómo va a estar el tiempo el sábado en Viña del Mar?",
            "¿hará calor esta tarde?",
            "decime la temperatura en Córdoba, España",
            "¿necesito chamarra esta noche?",
            "¿va a nevar esta semana en Ushuaia?",
            "¿hay mucho viento en Punta Arenas?",
            "¿a qué hora se pone el sol?",
            "¿estará soleado pasado mañana?",
            "¿qué probabilidad de lluvia hay para el domingo?",
        ],
        counterexamples=[
            "¿qué temperatura tiene la CPU?",
            "temperatura del servidor",
            "¿cuánto tiempo falta?",
            "hace frío en la oficina",
            "¿cómo está el clima laboral?",
            "el tiempo de respuesta",
            "pronóstico de ventas",
            "avisame si llueve mañana",
            "¿llovió ayer en Rosario?",
            "¿qué tiempo hace en Roma en agosto?",
        ],
        hear=phrases.hear,
        tool="get_weather",
        guarded=True,
        working="Mirando el pronóstico",
    ),
    Action(
        name="weather.town",
        domain="weather",
        summary="Guarda tu ciudad para el clima",
        arguments=Town,
        risk=Risk.SETTING,
        run=set_town,
        slash=["/weather set <ciudad:place...>"],
        examples=[
            "mi ciudad para el clima es Rosario",
            "usa Valparaíso para el clima",
            "usá Mendoza para el pronóstico",
            "cambia mi ciudad a Puebla",
            "cambiá mi ciudad a La Plata",
            "pon Bilbao como mi ciudad",
            "guarda Temuco como mi ciudad",
            "configura mi ciudad como Monterrey",
        ],
        counterexamples=["mi ciudad es muy linda", "usa otra fuente para el clima"],
        hear=phrases.hear_town,
        tool="set_weather_town",
        guarded=True,
    ),
    Action(
        name="weather.forget",
        domain="weather",
        summary="Olvida tu ciudad para el clima",
        arguments=Arguments,
        risk=Risk.SETTING,
        run=forget_town,
        slash=["/weather reset"],
    ),
]
