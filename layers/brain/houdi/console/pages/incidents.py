"""Incidents: the open ones with their evidence, those that are over, and the silences in force."""

from functools import partial

from fastapi import APIRouter, Response

from houdi.console import acting, rendering
from houdi.console.guards import not_found
from houdi.console.visit import Member, Visit
from houdi.features.incidents.incident import Incident, closed_incidents, open_incidents
from houdi.features.incidents.silences import Silence, silences_of

router = APIRouter(prefix="/console/incidents")
_REFRESH_SECONDS = 15


def in_force(visit: Visit) -> list[tuple[Silence, float]]:
    """Each with when it ends."""
    return [(each, ends) for each in silences_of(visit.records, visit.person.id) if (ends := each.ends_at(visit.now))]


def everything(visit: Visit, since: float = 0) -> list[Incident]:
    """Newest first: the open ones, and then the closed."""
    records, person = visit.records, visit.person.id
    return [*reversed(open_incidents(records, person)), *closed_incidents(records, person, since=since)]


@router.get("")
def page(visit: Member) -> Response:
    incidents = rendering.paged(visit, everything(visit))
    return rendering.render(visit, "incidents", refresh=_REFRESH_SECONDS, incidents=incidents, silences=in_force(visit))


@router.post("/silence")
def silence(visit: Member) -> Response:
    """Of everything; or with `id`, the end of that silence."""
    length = f"off {visit.form['id']}" if visit.form.get("id") else f"{visit.form.get('length', '')} todo"
    return acting.act(visit, acting.asking(visit, "incident.silence", {"length": length}), router.prefix, page)


@router.get("/{id_}")
def one(visit: Member, id_: str) -> Response:
    return rendering.render(visit, "incident", refresh=_REFRESH_SECONDS, incident=_own(visit, id_))


@router.post("/{id_}/seen")
def acknowledge(visit: Member, id_: str) -> Response:
    message = acting.asking(visit, "incident.acknowledge", {"id": _own(visit, id_).id})
    return acting.act(visit, message, acting.HOME, partial(one, id_=id_))


@router.post("/{id_}/mute")
def mute(visit: Member, id_: str) -> Response:
    length = f"{visit.form.get('length', '')} {_own(visit, id_).id}"
    message = acting.asking(visit, "incident.silence", {"length": length})
    return acting.act(visit, message, f"{router.prefix}/{id_}", partial(one, id_=id_))


def _own(visit: Visit, id_: str) -> Incident:
    if (found := next((each for each in everything(visit) if each.id == id_), None)) is None:
        raise not_found("No tienes ese incidente, o es tan antiguo que ya no lo guardo.")
    return found
