"""The times of day that a phrase can mean, likeliest first, as seconds from the start of its day."""

from typing import Literal

from houdi.spanish.parts import Clock, Parts, Unclear

HOUR, DAY = 3600, 86_400
DEFAULT = 9 * HOUR
Purpose = Literal["reminder", "alarm", "waking"]
_EARLIEST = {"reminder": 7, "alarm": 4, "waking": 3}
"""A bare hour earlier than this is taken for the afternoon."""
_PARTS = {
    "madrugada": range(5, 7),
    "manana": range(9, 12),
    "am": range(9, 12),
    "mediodia": range(12, 14),
    "tarde": range(16, 21),
    "pm": range(16, 21),
    "noche": range(21, 24),
}
"""The hour that each stands for, and the later ones that will do once that has passed today."""
WHOLE_PARTS = {
    "madrugada": range(6),
    "manana": range(12),
    "am": range(12),
    "mediodia": range(12, 15),
    "tarde": range(12, 21),
    "pm": range(12, 24),
    "noche": range(19, 24),
}
"""Every hour that each may mean, when it tells which task is meant."""
_EARLY = {"tarde": 14, "noche": 20, "madrugada": 5}


def without_clock(parts: Parts) -> list[int]:
    if parts.early:
        return [_EARLY.get(parts.part or "", 8) * HOUR]
    return [hour * HOUR for hour in _PARTS[parts.part]] if parts.part else [DEFAULT]


def readings(clock: Clock, parts: Parts, *, purpose: Purpose = "reminder") -> list[int]:
    """One if the half of the day is known, else two. The night's small hours lie past the end of its day."""
    hour, part = clock.hour, clock.part or parts.part
    if hour > 24 or (hour == 24 and clock.seconds > HOUR) or (12 < hour < 24 and part in ("am", "manana", "madrugada")):
        raise Unclear("impossible", "Esa hora no existe.")
    if hour > 12:
        hours = [hour]
    elif part:
        hours = [_in_part(hour, part)]
    elif clock.exact:
        hours = [hour]
    elif hour == 12 or parts.early or hour >= _EARLIEST[purpose]:
        hours = [hour, hour + 12]
    else:
        hours = [hour + 12, hour]
    return [hour * HOUR + clock.seconds for hour in hours]


def _in_part(hour: int, part: str) -> int:
    match part:
        case "noche":
            return hour % 12 + (24 if hour % 12 < 5 else 12)
        case "mediodia":
            return hour + 12 if hour < 6 else hour
        case "manana":
            return hour
        case "tarde" | "pm":
            return hour % 12 + 12
    return hour % 12
