"""Changes: who changed what and why, each with its diff, and undoing one."""

from functools import partial

from fastapi import APIRouter, Response

from houdi.base.markdown import command_lines
from houdi.console import acting, rendering
from houdi.console.guards import not_found
from houdi.console.visit import Admin, Visit
from houdi.features.changes import history
from houdi.features.changes.history import Entry
from houdi_common.limits import console as limits

router = APIRouter(prefix="/console/changes")
_TONES: dict[history.State, str] = {
    "kept": "ok",
    "unconfirmed": "warn",
    "unknown": "warn",
    "half_reverted": "bad",
    "stuck": "bad",
}
_REFRESH_SECONDS = 15


def address(entry: Entry) -> str:
    """With its time, by which it is stored."""
    return f"{router.prefix}/{int(entry.at)}/{entry.id}"


def tone(entry: Entry) -> str:
    return _TONES.get(entry.state, "idle")


def unsettled(visit: Visit) -> list[Entry]:
    """Those of the last day that went wrong, or that wait for someone else to confirm them."""
    recent = history.latest(visit.records, limits.PAGE_ROWS, since=visit.now - 86_400) if visit.is_admin else []
    waiting = (e for e in recent if e.state == "unconfirmed" and e.confirm_by > visit.now)
    return [*(e for e in waiting if e.person != visit.person.id), *(e for e in recent if tone(e) == "bad")]


@router.get("")
def page(visit: Admin) -> Response:
    until = visit.query("until")[:13]
    bounds = {"until": int(until) / 1000 + 0.001} if until.isdecimal() else {}
    entries = history.latest(visit.records, limits.PAGE_ROWS + 1, **bounds)
    return rendering.render(
        visit,
        "changes",
        refresh=_REFRESH_SECONDS,
        changes=entries[: limits.PAGE_ROWS],
        older=round(entries[-1].at * 1000) if len(entries) > limits.PAGE_ROWS else None,
        address_of=address,
        tone_of=tone,
    )


@router.get("/{second:int}/{id_}")
def one(visit: Admin, second: int, id_: str) -> Response:
    entry = _stored(visit, second, id_)
    return rendering.render(
        visit, "change", change=entry, path=address(entry), tone=tone(entry), command_lines=command_lines
    )


@router.post("/{second:int}/{id_}/undo")
def undo(visit: Admin, second: int, id_: str) -> Response:
    entry = _stored(visit, second, id_)
    message = acting.asking(visit, "workspace.undo", {"id": entry.id})
    return acting.act(visit, message, address(entry), partial(one, second=second, id_=id_))


def _stored(visit: Visit, second: int, id_: str) -> Entry:
    around = history.latest(visit.records, 100, since=second, until=second + 1.001) if second < 10**10 else []
    if (entry := next((each for each in around if each.id == id_), None)) is None:
        raise not_found("No tengo ese cambio, o es tan antiguo que ya no lo guardo.")
    return entry
