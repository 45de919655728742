"""Hosts: all at a glance, and each with its charts and its check-up."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import groupby

from fastapi import APIRouter, Response

from houdi.console import acting, rendering
from houdi.console.guards import not_found
from houdi.console.visit import Admin, Member, Visit
from houdi.features.checkup.report import last_checkup
from houdi.features.machines import vitals
from houdi.features.machines.watchdog import Presence
from houdi.roster.host import Host, all_hosts, host_named, host_names

router = APIRouter(prefix="/console/hosts")
SPANS = {"1": "24 horas", "7": "7 días", "30": "30 días"}
_REFRESH_SECONDS = 30
_POINTS = {1: 96, 7: 168, 30: 180}
_TICKS = 5


@dataclass(frozen=True)
class Glance:
    name: str
    host: Host
    online: bool
    muted: bool

    @property
    def readings(self) -> dict[str, float]:
        now = self.host.heartbeat.vitals if self.host.heartbeat else None
        return dict(zip(vitals.MEASURES, (now.cpu, now.memory, now.disk), strict=True)) if now else {}


@dataclass(frozen=True)
class Chart:
    name: str
    mean: float
    peak: float
    width: int
    line: str
    area: str
    """Both are SVG paths, in a box `width` wide and 100 high."""


def glance(visit: Visit) -> list[Glance]:
    """Those that are down come first."""
    found = [_glance(visit, host) for host in all_hosts(visit.services.settings, visit.records)]
    return sorted(found, key=lambda host: host.online or host.muted)


@router.get("")
def page(visit: Member) -> Response:
    return rendering.render(visit, "hosts", refresh=_REFRESH_SECONDS, hosts=glance(visit))


@router.get("/{name}")
def one(visit: Member, name: str) -> Response:
    host, days = _known(visit, name), int(visit.query("days")) if visit.query("days") in SPANS else 1
    end = (visit.now // vitals.PERIOD_SECONDS + 1) * vitals.PERIOD_SECONDS
    start = end - days * 86_400
    periods = vitals.since(visit.records, host, start)
    marks = (datetime.fromtimestamp(start + (end - start) * n / (_TICKS - 1), visit.zone) for n in range(_TICKS - 1))
    checkup = last_checkup(visit.records, name) if visit.is_admin else None
    attempt = acting.last_outcome(visit, _topic(name)) if visit.is_admin else None
    is_news = attempt and (attempt.is_running or (attempt.went_wrong and not (checkup and checkup.at > attempt.at)))
    return rendering.render(
        visit,
        "host",
        following=[attempt],
        checkup=checkup,
        attempt=attempt if is_news else None,
        host=_glance(visit, host),
        spans=SPANS,
        days=str(days),
        charts=[_chart(periods, n, start, end, _POINTS[days]) for n in range(len(vitals.MEASURES)) if periods],
        ticks=[*(f"{mark:%H:%M}" if days == 1 else rendering.day_in_words(mark) for mark in marks), "ahora"],
    )


@router.post("/{name}/mute")
def mute(visit: Admin, name: str) -> Response:
    message = acting.asking(visit, "host.mute", {"name": _known(visit, name).name, **visit.fields("muted")})
    return acting.act(visit, message, f"{router.prefix}/{name}", partial(one, name=name))


@router.post("/{name}/checkup")
def check_up(visit: Admin, name: str) -> Response:
    message = acting.asking(visit, "checkup.run", {}, host=_known(visit, name).name)
    return acting.ask_for_report(visit, message, _topic(name), f"{router.prefix}/{name}#checkup")


def _topic(host: str) -> str:
    return f"checkup-{host}"


def _known(visit: Visit, name: str) -> Host:
    if name not in host_names(visit.services.settings, visit.records):
        raise not_found("No conozco ese equipo. Los ves todos en Equipos.")
    return host_named(visit.records, name)


def _glance(visit: Visit, host: Host) -> Glance:
    return Glance(host.name, host, host.is_online(visit.services.settings, visit.now), host.slot(Presence).muted)


def _chart(periods: list[vitals.Period], measure: int, start: float, end: float, width: int) -> Chart:
    """Silence is a gap. Each stretch reaches the edges of its own time, so that a single reading shows too."""
    line = area = ""
    for silent, stretch in groupby(
        enumerate(vitals.series(periods, measure, start, end, width)), lambda p: p[1] is None
    ):
        if not silent:
            points = [(place, round(100 - (value or 0), 1)) for place, value in stretch]
            (left, first), (right, _) = points[0], points[-1]
            through = "".join(f"L{x + 0.5} {y}" for x, y in points) + f"H{right + 1}"
            line += f"M{left} {first}{through}"
            area += f"M{left} 100V{first}{through}V100Z"
    mean = sum(period.mean(measure) for period in periods) / len(periods)
    return Chart(vitals.MEASURES[measure], mean, max(period.peaks[measure] for period in periods), width, line, area)
