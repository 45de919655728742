"""Templates, and what they are given."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cache, partial
from pathlib import Path
from typing import Any, Generic, TypeVar
from urllib.parse import urlencode

import jinja2
from fastapi.responses import HTMLResponse
from markupsafe import Markup

from houdi.chats.feed import ASSISTANTS_CHAT
from houdi.chats.panic import panic_state
from houdi.console import acting, markup
from houdi.console.visit import Outcome, Visit
from houdi.roster.accounts import CHANNEL_NAMES
from houdi.roster.people import OWNER
from houdi.spanish.words import MONTHS
from houdi_common import text
from houdi_common.limits import console as limits

T = TypeVar("T")

ASSETS = "/console-assets/"
_RUNNING_SECONDS, _PARKED_SECONDS = 1, 5


@dataclass(frozen=True)
class Section:
    path: str
    title: str
    icon: str
    for_admins: bool = False


MENU = {
    "Operación": [
        Section("/console", "Ahora", "pulse"),
        Section("/console/chat", "Chat", "chat"),
        Section("/console/hosts", "Equipos", "server"),
        Section("/console/watches", "Vigilancias", "eye"),
        Section("/console/changes", "Cambios", "diff", for_admins=True),
    ],
    "Lo tuyo": [
        Section("/console/reminders", "Recordatorios", "bell"),
        Section("/console/memory", "Memoria", "book"),
        Section("/console/sessions", "Sesiones", "key"),
    ],
    "Control": [
        Section("/console/audit", "Auditoría", "list"),
        Section("/console/spending", "Gasto", "coins", for_admins=True),
        Section("/console/people", "Personas", "people", for_admins=True),
        Section("/console/system", "Sistema", "plug", for_admins=True),
    ],
}


@dataclass(frozen=True)
class Paged(Generic[T]):
    rows: Sequence[T]
    number: int
    pages: int
    total: int


def paged(visit: Visit, rows: Sequence[T], size: int = limits.PAGE_ROWS) -> Paged[T]:
    pages, asked = max(-(-len(rows) // size), 1), visit.query("page")
    number = min(max(int(asked), 1), pages) if asked.isdecimal() else 1
    return Paged(rows[(number - 1) * size : number * size], number, pages, len(rows))


def render(
    visit: Visit, template: str, *, refresh: float = 0, following: Sequence[Outcome | None] = (), **values: Any
) -> HTMLResponse:
    """`refresh` is the seconds between refreshes. Any page refreshes while a request that it is `following` runs."""
    outcome, refused = acting.outcome_for(visit), visit.refusal is not None
    if running := [each.progress for each in (outcome, *following) if each and each.is_running]:
        refresh = _PARKED_SECONDS if all(progress.parked for progress in running) else _RUNNING_SECONDS
    shown = frame(visit) | {"outcome": outcome, "refresh": 0 if refused else refresh} | values
    return page(template, 200, **shown)


def frame(visit: Visit) -> dict[str, Any]:
    """What surrounds any page of someone who has signed in."""
    menu = {group: [s for s in sections if visit.is_admin or not s.for_admins] for group, sections in MENU.items()}
    return {
        "visit": visit,
        "menu": menu,
        "panic": panic_state(visit.records),
        "moment": partial(_moment, visit),
        "ago": lambda at: f"hace {_rough(visit.now - at)}" if visit.now - at >= 5 else "hace un momento",
        "left": lambda until: _rough(until - visit.now),
        "typed": partial(_typed, visit),
        "address": partial(_address, visit),
    }


def page(template: str, status: int, **values: Any) -> HTMLResponse:
    return HTMLResponse(_environment().get_template(f"{template}.html").render(values), status)


def day_in_words(day: date) -> str:
    return f"{day.day} {MONTHS[day.month - 1][:3]}"


@cache
def assets() -> dict[str, tuple[bytes, str]]:
    """Each file's content, and its address, which changes with it so that it can be cached for good."""
    found = {path.name: path.read_bytes() for path in Path(__file__).with_name("assets").iterdir()}
    return {name: (data, f"{ASSETS}{name}?{hashlib.sha256(data).hexdigest()[:8]}") for name, data in found.items()}


def _moment(visit: Visit, at: float, *, seconds: bool = False) -> Markup:
    then, now = datetime.fromtimestamp(at, visit.zone), datetime.fromtimestamp(visit.now, visit.zone)
    near = {-1: "ayer", 0: "hoy", 1: "mañana"}.get((then.date() - now.date()).days)
    day = near or day_in_words(then) + f" {then.year}" * (then.year != now.year)
    clock = f"{then:%H:%M:%S}" if seconds else f"{then:%H:%M}"
    return Markup(f'<time datetime="{then.isoformat(timespec="seconds")}">{day}, {clock}</time>')


def _rough(seconds: float) -> str:
    """In one unit."""
    return "\N{NO-BREAK SPACE}".join(text.duration_in_words(seconds).split()[:2])


def _typed(visit: Visit, action: str) -> dict[str, str]:
    """What was typed in the form that posts to `action`, if that is the one that was just refused."""
    return visit.form if visit.request.url.path == action else {}


def _address(visit: Visit, path: str, **changes: object) -> str:
    """`path` with this page's query, changed."""
    query = {**visit.request.query_params, "answer": "", **changes}
    return f"{path}?{urlencode({name: value for name, value in query.items() if value})}".removesuffix("?")


def _channel(chat: str) -> str:
    if chat == ASSISTANTS_CHAT:
        return "otro asistente"
    name = chat.partition(":")[0]
    return {**CHANNEL_NAMES, "console": "la consola", "system": "segundo plano"}.get(name, name)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "markdown": markup.html,
        "inline": markup.inline,
        "diff": markup.diff,
        "rough": _rough,
        "size": text.size_in_words,
        "shorten": text.shorten,
        "visible": partial(text.visible, keep="\n\t"),
        "channel": _channel,
        "person": lambda person: "el dueño" if person == OWNER else person,
        "number": lambda value: f"{value:,}".replace(",", "."),
    }
    environment.globals |= {"asset": lambda name: assets()[name][1], "limits": limits}
    return environment
