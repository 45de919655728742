"""Times in Spanish words."""

from datetime import datetime
from itertools import pairwise

from houdi.spanish.rule import LAST, Repeat, Schedule
from houdi.spanish.words import MONTHS, WEEKDAYS
from houdi_common.text import duration_in_words, list_in_words

_NEAR = {-1: "ayer, ", 0: "hoy, ", 1: "mañana, "}
_UNITS = {"day": "días", "week": "semanas", "month": "meses", "year": "años"}
_ORDINALS = {1: "primer", 2: "segundo", 3: "tercer", 4: "cuarto", 5: "quinto", LAST: "último"}
_TIMES_SPELLED = 6


def moment_in_words(moment: datetime, now: datetime) -> str:
    """ "mañana, jueves 11 de marzo, a las 10:00" or "el lunes 15 de marzo a las 10:00"."""
    near = _NEAR.get((moment.date() - now.date()).days)
    soon = moment.second and abs(moment.timestamp() - now.timestamp()) < 600
    clock = f"{'a la' if moment.hour == 1 else 'a las'} {moment:%H:%M}" + (f":{moment:%S}" if soon else "")
    return f"{near}{_day(moment, now)}, {clock}" if near else f"el {_day(moment, now)} {clock}"


def repeat_in_words(schedule: Schedule, now: datetime) -> str:
    """Empty if it does not repeat."""
    repeat = schedule.repeat
    if repeat is None:
        return ""
    words = (
        f"cada {duration_in_words(repeat.every)}" if repeat.unit == "second" else f"{_days(repeat)} {_times(repeat)}"
    )
    if repeat.until is None:
        return words
    end = schedule.local(repeat.until)
    return f"{words}, hasta el {_day(end, now)}" + (f" a las {end:%H:%M}" if repeat.unit == "second" else "")


def _day(moment: datetime, now: datetime) -> str:
    year = "" if moment.year == now.year else f" de {moment.year}"
    return f"{WEEKDAYS[moment.weekday()]} {moment.day} de {MONTHS[moment.month - 1]}{year}"


def _days(repeat: Repeat) -> str:
    every = f"cada {repeat.every} {_UNITS[repeat.unit]}" if repeat.every > 1 else ""
    if repeat.unit in ("month", "year"):
        if repeat.nth:
            day = f"{_ORDINALS[repeat.nth]} {'día hábil' if len(repeat.weekdays) > 1 else WEEKDAYS[repeat.weekdays[0]]}"
        else:
            day = list_in_words(["último día" if number == LAST else str(number) for number in repeat.monthdays])
        if repeat.month:
            return f"{every or 'cada año'}, el {day} de {MONTHS[repeat.month - 1]}"
        return f"{every}, el {day}" if every else f"el {day} de cada mes"
    if len(repeat.weekdays) in (0, 7):
        return every or "todos los días"
    names = list_in_words([WEEKDAYS[day].removesuffix("s") + "s" for day in repeat.weekdays])
    if repeat.weekdays == [0, 1, 2, 3, 4]:
        return f"{every}, de lunes a viernes".removeprefix(", ")
    return f"{every}, los {names}" if every else f"todos los {names}"


def _times(repeat: Repeat) -> str:
    clocks = [f"{at // 3600:02}:{at % 3600 // 60:02}" for at in repeat.times]
    steps = {later - earlier for earlier, later in pairwise(repeat.times)}
    if len(clocks) <= _TIMES_SPELLED:
        return f"a las {list_in_words(clocks)}"
    if len(steps) == 1:
        return f"cada {duration_in_words(min(steps))} de {clocks[0]} a {clocks[-1]}"
    return f"{len(clocks)} veces al día"
