"""A forecast in words: first the answer to what was asked, then the figures."""

from dataclasses import dataclass
from datetime import date, timedelta

from houdi.base.errors import Refusal
from houdi.features.weather.open_meteo import Day, Forecast, Moment
from houdi.features.weather.periods import Period
from houdi.features.weather.phrases import About
from houdi.spanish.words import WEEKDAYS

USUAL_DAYS = 4
_SKIES = {
    (0,): "despejado",
    (1,): "mayormente despejado",
    (2,): "parcialmente nublado",
    (3,): "nublado",
    (45, 48): "niebla",
    (51, 53, 55): "llovizna",
    (56, 57, 66, 67): "lluvia helada",
    (61,): "lluvia débil",
    (63,): "lluvia",
    (65,): "lluvia fuerte",
    (71, 73, 75, 77, 85, 86): "nieve",
    (80, 81): "chubascos",
    (82,): "chubascos fuertes",
    (95,): "tormenta",
    (96, 99): "tormenta con granizo",
}
"""By WMO code."""
_RAIN = (*range(51, 68), 80, 81, 82, 95, 96, 99)
_EVENTS: dict[str, tuple[str, tuple[int, ...]]] = {
    "rain": ("lluvia", _RAIN),
    "snow": ("nieve", (71, 73, 75, 77, 85, 86)),
    "storm": ("tormenta", (95, 96, 99)),
    "fog": ("niebla", (45, 48)),
    "sun": ("sol", (0, 1, 2)),
}
_COLD, _COOL, _WARM, _HOT, _WINDY, _LIKELY, _POSSIBLE = 10, 16, 24, 29, 30, 60, 30


@dataclass(frozen=True)
class Stretch:
    """A day, some of its hours, or this moment."""

    label: str
    code: int | None
    low: float | None
    high: float | None
    rain: float | None
    wind: float | None


def report(forecast: Forecast, period: Period | None, about: About) -> str:
    """With no period: now and the next few days, and a question is about today."""
    today = forecast.daily[0].time
    shown = period or Period(today, today + timedelta(USUAL_DAYS - 1))
    days = [day for day in forecast.daily if shown.first <= day.time <= shown.last]
    if not days:
        raise Refusal(f"El pronóstico llega hasta el {_name(forecast.daily[-1].time)}; más allá no hay datos.")
    stretches = [_stretch(day, today, shown.hours, forecast.hourly) for day in days]
    current = forecast.current if shown.first == today and not shown.hours else None
    asked = stretches if period else stretches[:1]
    if current and (shown.now or (period is None and about in ("cold", "heat"))):
        degrees = current.temperature_2m
        asked = [Stretch("ahora", current.weather_code, degrees, degrees, None, current.wind_speed_10m)]
    rows = [_now(current)] if current else []
    rows += [_row(stretch, day, about) for stretch, day in zip(stretches, days, strict=True)]
    cut = "El pronóstico no llega más lejos." if period and days[-1].time < period.last else ""
    return "\n\n".join(filter(None, (_answer(asked, about), "\n".join(f"- {row}" for row in rows), cut)))


def _name(day: date) -> str:
    return f"{WEEKDAYS[day.weekday()]} {day.day}"


def _stretch(day: Day, today: date, hours: range | None, hourly: list[Moment]) -> Stretch:
    label = {0: "hoy", 1: "mañana"}.get((day.time - today).days, f"el {_name(day.time)}")
    moments = [m for m in hourly if hours and m.time and m.time.date() == day.time and m.time.hour in hours]
    if not (hours and moments):
        low, high = day.temperature_2m_min, day.temperature_2m_max
        return Stretch(label, day.weather_code, low, high, day.precipitation_probability_max, day.wind_speed_10m_max)
    degrees = [m.temperature_2m for m in moments if m.temperature_2m is not None]
    return Stretch(
        label + (f" a las {hours.start} h" if len(hours) == 1 else f" de {hours.start} a {hours.stop} h"),
        max((m.weather_code for m in moments if m.weather_code is not None), default=None),
        min(degrees, default=None),
        max(degrees, default=None),
        max((m.precipitation_probability for m in moments if m.precipitation_probability is not None), default=None),
        max((m.wind_speed_10m for m in moments if m.wind_speed_10m is not None), default=None),
    )


def _sky(code: int | None) -> str:
    return next((words for codes, words in _SKIES.items() if code in codes), "")


def _measure(template: str, value: float | None) -> str:
    return "" if value is None else template.format(round(value))


def _now(moment: Moment) -> str:
    parts = (
        _measure("{} °C", moment.temperature_2m),
        _sky(moment.weather_code),
        _measure("sensación de {} °C", moment.apparent_temperature),
        _measure("humedad {} %", moment.relative_humidity_2m),
        _measure("viento de {} km/h", moment.wind_speed_10m),
    )
    return "Ahora: " + (", ".join(filter(None, parts)) or "sin datos")


def _row(stretch: Stretch, day: Day, about: About) -> str:
    degrees = " a ".join(dict.fromkeys(str(round(value)) for value in (stretch.low, stretch.high) if value is not None))
    parts = [degrees and f"{degrees} °C", _sky(stretch.code), _measure("{} % de probabilidad de lluvia", stretch.rain)]
    if about == "wind" or (stretch.wind or 0) >= _WINDY:
        parts.append(_measure("viento de hasta {} km/h", stretch.wind))
    if about == "uv":
        parts.append(_measure("índice UV de hasta {}", day.uv_index_max))
    if about == "daylight" and day.sunrise and day.sunset:
        parts.insert(0, f"el sol sale a las {day.sunrise:%H:%M} y se pone a las {day.sunset:%H:%M}")
    return f"{stretch.label.removeprefix('el ').capitalize()}: " + (", ".join(filter(None, parts)) or "sin datos")


def _answer(stretches: list[Stretch], about: About) -> str:
    """Empty where the figures are the answer, or are missing."""
    when = stretches[0].label if len(stretches) == 1 else "en esos días"
    if about in _EVENTS:
        return _whether(stretches, about, when)
    lows, highs = [s.low for s in stretches if s.low is not None], [s.high for s in stretches if s.high is not None]
    if about == "cold" and lows:
        low = round(min(lows))
        verdict = "Sí, frío" if low <= _COLD else "Fresco" if low <= _COOL else "Sin frío"
        return f"{verdict} {when}: {'' if when == 'ahora' else 'mínima de '}{low} °C."
    if about == "heat" and highs:
        high = round(max(highs))
        verdict = "Sí, calor" if high >= _HOT else "Algo de calor" if high >= _WARM else "Sin calor"
        return f"{verdict} {when}: {'' if when == 'ahora' else 'máxima de '}{high} °C."
    if about == "wind" and (winds := [s.wind for s in stretches if s.wind is not None]):
        return f"{'Sí, bastante' if max(winds) >= _WINDY else 'Poco'} viento {when}."
    return ""


def _whether(stretches: list[Stretch], about: About, when: str) -> str:
    name, codes = _EVENTS[about]

    def chance(stretch: Stretch) -> float | None:
        by_code = None if stretch.code is None else 100 * (stretch.code in codes)
        if about == "rain" and stretch.rain is not None:
            return max(stretch.rain, _POSSIBLE if by_code else 0)
        return by_code

    chances = {stretch.label: value for stretch in stretches if (value := chance(stretch)) is not None}
    if not chances:
        return ""
    if when == "ahora":
        return f"Sí, ahora hay {name}." if chances[when] else f"No, ahora no hay {name}."
    for least, verdict in ((_LIKELY, "Sí, se espera"), (_POSSIBLE, "Puede haber")):
        if labels := [label for label, value in chances.items() if value >= least]:
            return f"{verdict} {name} {' y '.join(filter(None, (', '.join(labels[:-1]), labels[-1])))}."
    return f"No se espera {name} {when}."
