"""A stored incident, and reading a person's."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from houdi.base.transaction import LAST, Transaction
from houdi.chats.events import Packed
from houdi_common.limits import watches as limits
from houdi_common.ports import Json, Key
from houdi_common.records import Record

_OPEN, _CLOSED = "open#", "closed#"


class Quota(Record):
    """How many messages one origin may cause in a while. The rest are counted in one."""

    origin: str
    name: str
    """Markdown."""
    messages: int
    seconds: int


class Alarm(Record):
    """One thing that is wrong. Its texts are Markdown, with whatever others wrote already escaped."""

    source: str
    """What it is about, for as long as that exists: `watch:ID`, `host:NAME` or `alert:ID:FINGERPRINT`."""
    kind: Literal["failure", "event", "blind"] = "failure"
    """An `event` has no recovery. `blind` is a check that cannot be made."""
    chat: str
    route: Json = Field(default_factory=dict)
    host: str = ""
    elsewhere: bool = False
    """It was not seen on its host, so its messages do not name that."""
    name: str
    """«el servicio `nginx`»."""
    problem: str
    """A clause that names it: «el servicio `nginx` se cayó»."""
    detail: str = ""
    evidence: str = ""
    causes: list[str] = Field(default_factory=list)
    """It joins a recent incident that has one of these, or one of its `explained_by`, among its own."""
    explained_by: list[str] = Field(default_factory=list)
    """Causes that it would share if something else reported them: a port's unit, for one."""
    outside: bool = False
    """Its texts came from beyond the person's machines."""
    alert: str = ""
    """A whole message, in place of the usual one."""
    restart: str = ""
    """The slash command that restarts what failed."""
    quota: Quota | None = None
    watched_since: float | None = None
    """With it, the source has an uptime."""
    response: Packed | None = None
    """An event to post, once, unless or until maintenance is over."""


class Member(Alarm):
    started: float
    heard: float
    """When it was last reported."""
    ended: float | None = None
    recovery: str = ""
    note: str = ""
    """Said with the incident's recovery, however many members it has."""
    times: int = 1


class Incident(Record):
    id: str
    person: str
    members: list[Member]
    ended: float | None = None
    told_at: float | None = None
    acknowledged_by: str | None = None
    reminders: int = 0
    """1 once it has been repeated, and 2 once it has gone on to `escalated_to`."""
    escalated_to: str | None = None
    mending_since: float | None = None
    """Part of it has recovered, and the person has not been told."""
    timer: Key | None = None

    @property
    def first(self) -> Member:
        return self.members[0]

    @property
    def started(self) -> float:
        return self.first.started

    @property
    def failing(self) -> list[Member]:
        return [member for member in self.members if member.ended is None]

    @property
    def open_key(self) -> Key:
        return Key(incidents_of(self.person), _OPEN + self.id)

    @property
    def key(self) -> Key:
        if self.ended is None:
            return self.open_key
        return Key(incidents_of(self.person), f"{_closed_at(self.ended)}#{self.id}")

    def seconds(self, now: float) -> float:
        return (self.ended or now) - self.started


def incidents_of(person: str) -> str:
    return f"incidents#{person}"


def _closed_at(moment: float) -> str:
    return f"{_CLOSED}{max(int(moment), 0):012}"


def open_incidents(records: Transaction, person: str) -> list[Incident]:
    """Oldest first."""
    return sorted(records.query(Incident, incidents_of(person), prefix=_OPEN), key=lambda each: each.started)


def closed_incidents(records: Transaction, person: str, *, since: float = 0, limit: int = 1_000) -> list[Incident]:
    """Those that ended last come first."""
    items = records.items(incidents_of(person), start=_closed_at(since), end=_CLOSED + LAST, limit=limit, reverse=True)
    return [Incident.unpack(item.data) for item in items]


@dataclass
class Uptime:
    name: str
    watched: float
    down: float = 0
    failures: int = 0

    @property
    def percent(self) -> float:
        return max(100 - 100 * self.down / self.watched, 0)


def uptimes(incidents: Iterable[Incident], now: float) -> dict[str, Uptime]:
    """By source, over `UPTIME_DAYS` or since it was first watched. A source that is not here never failed."""
    found: dict[str, Uptime] = {}
    for member in (member for incident in incidents for member in incident.members):
        if member.kind == "failure" and member.watched_since is not None:
            start = max(member.watched_since, now - limits.UPTIME_DAYS * 86_400)
            uptime = found.setdefault(member.source, Uptime(member.name, max(now - start, 1)))
            uptime.down += max((member.ended or now) - max(member.started, start), 0)
            uptime.failures += 1
    return found
