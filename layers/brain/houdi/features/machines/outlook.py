"""The hosts' part of the daily briefing: how each is, and which disks will fill."""

import math
from collections.abc import Iterator

from houdi.actions.context import Context
from houdi.base.markdown import code
from houdi.features.machines import vitals
from houdi.features.machines.watchdog import vitals_in_words
from houdi.roster.host import Host, all_hosts
from houdi_common.text import duration_in_words, list_in_words

_DAY = 86_400
_TREND_DAYS, _WARNED_DAYS = 7, 30
_LEAST_SECONDS = 6 * 3600
"""Of readings, for a trend to mean anything."""


def briefing(ctx: Context) -> Iterator[str]:
    rows = [f"- {code(host.name)}: {_state(ctx, host)}" for host in all_hosts(ctx.settings, ctx.step)]
    yield "\n".join(["**Equipos**", *rows])


def _state(ctx: Context, host: Host) -> str:
    if host.heartbeat is None:
        return "nunca se conectó."
    if not host.is_online(ctx.settings, ctx.now):
        return f"**desconectado** hace {duration_in_words(ctx.now - host.seen_at)}."
    state = f"en línea, {vitals_in_words(host.heartbeat.vitals)}." if host.heartbeat.vitals else "en línea."
    periods = vitals.since(ctx.step, host, ctx.now - _TREND_DAYS * _DAY)
    readings = {"su disco": {period.start: period.mean(vitals.MEASURES.index("Disco")) for period in periods}}
    for mount in periods[-1].other_disks if periods else ():
        readings[code(mount)] = {p.start: p.other_disks[mount] for p in periods if mount in p.other_disks}
    filling = [
        f"**{disk} se llena en {f'unos {days:.0f} días' if days >= 2 else 'menos de 2 días'}**"
        for disk, used in readings.items()
        if (days := _days_until_full(used)) <= _WARNED_DAYS
    ]
    return f"{state} A este ritmo, {list_in_words(filling)}." if filling else state


def _days_until_full(used: dict[int, float]) -> float:
    """By a straight line through the percentages, which are keyed by their moments. Infinite if it is not filling."""
    from statistics import linear_regression

    if not used or max(used) - min(used) < _LEAST_SECONDS:
        return math.inf
    daily = linear_regression([moment / _DAY for moment in used], list(used.values())).slope
    return (100 - used[max(used)]) / daily if daily > 0 else math.inf
