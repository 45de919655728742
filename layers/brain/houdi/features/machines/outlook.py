"""The hosts' part of the daily briefing: how each is, and which disks will fill."""

from collections.abc import Iterator

from houdi.actions.context import Context
from houdi.base.markdown import code
from houdi.features.machines import vitals
from houdi.features.machines.watchdog import vitals_in_words
from houdi.roster.host import Host, all_hosts
from houdi_common.text import duration_in_words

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
    days = days_until_full(vitals.since(ctx.step, host, ctx.now - _TREND_DAYS * _DAY))
    if days is None or days > _WARNED_DAYS:
        return state
    return (
        f"{state} A este ritmo, **su disco se llena en {f'unos {days:.0f} días' if days >= 2 else 'menos de 2 días'}**."
    )


def days_until_full(periods: list[vitals.Period]) -> float | None:
    """By a straight line through the readings. None if it is not filling."""
    from statistics import linear_regression

    if not periods or periods[-1].start - periods[0].start < _LEAST_SECONDS:
        return None
    used = [period.mean(vitals.MEASURES.index("Disco")) for period in periods]
    daily = linear_regression([period.start / _DAY for period in periods], used).slope
    return (100 - used[-1]) / daily if daily > 0 else None
