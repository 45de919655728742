"""Watches, each with a month of uptime."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from itertools import pairwise

from fastapi import APIRouter, Response

from houdi.console import acting, rendering
from houdi.console.guards import not_found
from houdi.console.pages import incidents
from houdi.console.visit import Member, Visit
from houdi.features.incidents.incident import Incident, uptimes
from houdi.features.incidents.incident import Member as Failure
from houdi.features.watches import heartbeats
from houdi.features.watches.actions import state_of
from houdi.features.watches.watch import Watch, watch_key, watches_of
from houdi.roster.host import Host, all_hosts, host_named
from houdi_common.limits.watches import UPTIME_DAYS
from houdi_common.text import duration_in_words, fold

router = APIRouter(prefix="/console/watches")
# Each is how the phrase of `/watch add` starts.
_FOR_ADMINS = {
    "http": "Un sitio web",
    "servicio": "Un servicio",
    "contenedor": "Un contenedor",
    "puerto": "Un puerto",
    "certificado": "Un certificado",
    "log": "Un log",
    "latido": "El latido de un cron",
}
_ANY = {"": "Una condición, con tus palabras"}
_VERBS = {"pause": "watch.pause", "mute": "watch.mute", "check": "watch.check", "delete": "watch.delete"}
_TONES = ("bad", "warn", "wait", "ok", "idle")
_REFRESH_SECONDS = 15
_INCIDENTS = 20


@dataclass(frozen=True)
class Row:
    watch: Watch
    tone: str
    state: str


@dataclass(frozen=True)
class History:
    days: list[str]
    """Oldest first: `ok`, `bad`, or `idle` before it was watched."""
    percent: float


@router.get("")
def page(visit: Member) -> Response:
    """What is wrong comes first."""
    hosts = {host.name: host for host in all_hosts(visit.services.settings, visit.records)}
    watches = visit.records.query(Watch, watches_of(visit.person.id))
    rows = [_row(visit, watch, hosts.get(watch.host) or Host(name=watch.host)) for watch in watches]
    wanted = fold(visit.query("q"))
    found = [row for row in rows if not wanted or wanted in fold(f"{row.watch.check.name} {row.watch.host}")]
    shown = rendering.paged(visit, sorted(found, key=lambda row: (_TONES.index(row.tone), row.watch.created)))
    return rendering.render(
        visit,
        "watches",
        refresh=_REFRESH_SECONDS,
        rows=shown,
        total=len(rows),
        histories=_histories(visit, [row.watch for row in shown.rows], _recent(visit)),
        kinds=(_FOR_ADMINS if visit.is_admin else {}) | _ANY,
        hosts=list(hosts),
        silences=incidents.in_force(visit),
        how=partial(_how, visit),
    )


@router.post("")
def add(visit: Member) -> Response:
    kind, what, every, host = visit.fields("kind", "what", "every", "host").values()
    often = every if fold(every).startswith(("cada ", "de ", "los ", "todos ")) or not every else f"cada {every}"
    message = acting.asking(visit, "watch.add", {"phrase": f"{kind} {what} {often}".strip()}, host=host)
    return acting.act(visit, message, router.prefix, page)


@router.get("/{id_}")
def one(visit: Member, id_: str) -> Response:
    watch, recent = _own(visit, id_), _recent(visit)
    own = [each for each in recent if any(member.source == watch.source for member in each.members)]
    return rendering.render(
        visit,
        "watch",
        refresh=_REFRESH_SECONDS,
        row=_row(visit, watch, host_named(visit.records, watch.host)),
        history=_histories(visit, [watch], own)[watch.id],
        incidents=own[:_INCIDENTS],
        silences=[pair for pair in incidents.in_force(visit) if not pair[0].covers or watch.source in pair[0].covers],
        how=partial(_how, visit),
    )


@router.post("/{id_}/{verb}")
def change(visit: Member, id_: str, verb: str) -> Response:
    if verb not in _VERBS:
        raise not_found()
    message = acting.asking(visit, _VERBS[verb], {"id": _own(visit, id_).id, **visit.fields("paused", "length")})
    back = router.prefix if verb == "delete" else f"{router.prefix}/{id_}"
    return acting.act(visit, message, back, partial(one, id_=id_))


def _own(visit: Visit, id_: str) -> Watch:
    if (watch := visit.records.read(Watch, watch_key(visit.person.id, id_[:20]))) is None:
        raise not_found("No tienes esa vigilancia. Puede que se haya eliminado.")
    return watch


def _row(visit: Visit, watch: Watch, host: Host) -> Row:
    state = state_of(visit.services.settings, watch, host, visit.now).strip("*").partition(":")[0]
    tones = {"normal": "ok", "en alerta": "bad", "en pausa": "idle", "espero su primera llamada": "wait"}
    return Row(watch, tones.get(state, "warn"), state.capitalize())


def _how(visit: Visit, watch: Watch) -> str:
    if watch.pulse:
        return f"Debe llamar {heartbeats.expected(watch, visit.now)}"
    return f"{'Desde fuera' if watch.outside else f'En {watch.host}'}, cada {duration_in_words(watch.every_seconds)}"


def _recent(visit: Visit) -> list[Incident]:
    return incidents.everything(visit, visit.now - UPTIME_DAYS * 86_400)


def _histories(visit: Visit, watches: list[Watch], recent: list[Incident]) -> dict[str, History]:
    failures: defaultdict[str, list[Failure]] = defaultdict(list)
    for member in (member for incident in recent for member in incident.members if member.kind != "blind"):
        failures[member.source].append(member)
    midnight = datetime.fromtimestamp(visit.now, visit.zone).replace(hour=0, minute=0, second=0, microsecond=0)
    days = list(pairwise((midnight + timedelta(day)).timestamp() for day in range(1 - UPTIME_DAYS, 2)))
    uptime = uptimes(recent, visit.now)

    def tone(watch: Watch, start: float, end: float) -> str:
        if any(each.started < end and (each.ended or visit.now) >= start for each in failures[watch.source]):
            return "bad"
        return "ok" if watch.created < end else "idle"

    return {
        watch.id: History(
            [tone(watch, *day) for day in days], uptime[watch.source].percent if watch.source in uptime else 100
        )
        for watch in watches
    }
