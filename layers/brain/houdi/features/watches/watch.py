"""A stored watch, and handing it to whoever checks it.

Each checker, a runner or the brain, has an index of its watches. A change to it is followed by an event that has the
checker look at it again.
"""

from pydantic import Field

from houdi.actions.context import CONFINED_PROFILE
from houdi.base.transaction import Transaction
from houdi.chats.events import Event
from houdi.chats.step import SYSTEM
from houdi.chats.transaction import ChatTransaction
from houdi.features.incidents.board import Signal, board_chat
from houdi.features.watches.check import Check
from houdi.policy.standing import standing_key
from houdi.roster import people
from houdi.roster.people import Role, Sender
from houdi.spanish.rule import Schedule
from houdi_common.ports import Json, Key
from houdi_common.records import Record
from houdi_common.settings import Settings
from houdi_common.watching.checks import BEYOND_THE_WORKSPACE, Assignment, Reading

OUTSIDE = "*"
"""In place of a host's name: the brain checks it."""
LISTS_CHAT, OUTSIDE_CHAT = f"{SYSTEM}:watch-lists", f"{SYSTEM}:watch-outside"
FOR_ADMINS = (*BEYOND_THE_WORKSPACE, "heartbeat")


class Remedy(Record):
    commands: list[str]
    profile: str
    digest: str = ""
    """Of its standing approval."""
    attempts: list[float] = Field(default_factory=list)
    """When each recent one began."""
    awaits_proof: bool = False
    """It ran, and if the watch recovers now, it worked."""
    held_back: bool = False
    """The person has been told why it did not run the last time."""


class Pulse(Record):
    """What a heartbeat expects."""

    token: Key
    schedule: Schedule | None = None
    """With none, it is expected every `Watch.every_seconds`."""
    any_hour: bool = False
    """The schedule names days, and any time on each will do."""
    last: float | None = None
    deadline: float = 0


class Watch(Record):
    id: str
    person: str
    sender: Sender
    chat: str
    route: Json = Field(default_factory=dict)
    host: str
    check: Check
    every_seconds: int
    created: float
    paused: bool = False
    next_check: Key | None = None
    """A heartbeat's timer; or that of a watch from when the brain timed every check."""
    firing: bool = False
    mark: str | None = None
    shown: str = ""
    unreadable: bool = False
    outside: bool = False
    """It is a public address, which the brain checks."""
    profile: str = CONFINED_PROFILE
    """What its command runs under."""
    revision: float = 0
    reported_at: float = 0
    address: str = ""
    served_by: list[str] = Field(default_factory=list)
    expires_at: float | None = None
    pulse: Pulse | None = None
    remedy: Remedy | None = None

    @property
    def key(self) -> Key:
        return watch_key(self.person, self.id)

    @property
    def source(self) -> str:
        """Its name among incidents."""
        return f"watch:{self.id}"

    @property
    def checker(self) -> str:
        return OUTSIDE if self.outside else self.host

    @property
    def programs(self) -> list[str]:
        """The causes that stand for what it watches, or for what serves its port."""
        is_program = self.check.subject in ("process", "unit", "container")
        return [program_cause(self.host, name) for name in ([self.check.target] if is_program else self.served_by)]

    def note(self, reading: Reading) -> None:
        self.firing = reading.state == "failing" and not self.check.is_event
        self.unreadable = reading.state == "unknown"
        self.mark, self.address = reading.mark[:2_000] or self.mark, reading.address[:60] or self.address
        self.served_by = [name[:100] for name in reading.served_by[:8]] or self.served_by
        self.expires_at = reading.expires_at or self.expires_at

    def assignment(self, role: Role) -> Assignment:
        return Assignment(
            person=self.person,
            id=self.id,
            revision=self.revision,
            check=self.check,
            every_seconds=self.every_seconds,
            profile=self.profile,
            state="failing" if self.firing else "unknown" if self.unreadable else "ok",
            mark=self.mark or "",
            related=[*self.programs, *filter(None, [self.address])],
            served_by=self.served_by,
            with_evidence=role >= Role.ADMIN,
        )


class Indexed(Record):
    watch: Key


class ListChanged(Event):
    KIND = "watch.list-changed"

    hosts: list[str] = Field(default_factory=list)
    """With none, every runner that has a list."""


class OutsideDue(Event):
    KIND = "watch.outside-due"
    RECURS = True


class WatchDue(Event):
    """A heartbeat is late. For any other watch, the timer is from a release in which the brain timed every check."""

    KIND = "watch.due"
    RECURS = True

    person: str
    watch: str


def program_cause(host: str, name: str) -> str:
    return f"program:{host}:{name.lower().removesuffix('.service')}"


def port_cause(host: str, port: str) -> str:
    return f"port:{host}:{port}"


def watches_of(person: str) -> str:
    return f"watches#{person}"


def watch_key(person: str, id_: str) -> Key:
    return Key(watches_of(person), id_)


def index_of(checker: str) -> str:
    return f"watching#{checker}"


def role_behind(settings: Settings, records: Transaction, watch: Watch) -> Role | None:
    """That of whoever set it; None if they could no longer set it."""
    person = people.identify(settings, records, watch.sender)
    needs_admin = watch.check.subject in FOR_ADMINS or watch.profile != CONFINED_PROFILE
    return person.role if person and person.role >= (Role.ADMIN if needs_admin else Role.MEMBER) else None


def assignments(settings: Settings, records: Transaction, checker: str) -> list[Assignment]:
    keys = [row.watch for row in records.query(Indexed, index_of(checker))]
    records.fetch(keys)
    watches = filter(None, (records.read(Watch, key) for key in keys))
    return [watch.assignment(role) for watch in watches if (role := role_behind(settings, records, watch))]


def start(changes: ChatTransaction, watch: Watch) -> None:
    """Stores it, to be checked from its stored state on. Follow with `tell_checker`."""
    _disarm(changes, watch)
    watch.paused, watch.revision = False, max(changes.services.clock(), watch.revision + 0.001)
    changes.put(watch.key, watch)
    if watch.pulse is None:
        changes.put(_index_key(watch), Indexed(watch=watch.key))


def stop(changes: ChatTransaction, watch: Watch) -> None:
    """Pauses it, and closes its incident with no word."""
    _disarm(changes, watch)
    drop_incident(changes, watch)
    watch.paused, watch.firing, watch.unreadable = True, False, False
    changes.put(watch.key, watch)
    unindex(changes, watch)
    tell_checker(changes, watch)


def drop_incident(changes: ChatTransaction, watch: Watch) -> None:
    if watch.firing or watch.unreadable:
        changes.post(board_chat(watch.person), Signal(person=watch.person, source=watch.source))


def remove(changes: ChatTransaction, watch: Watch) -> None:
    stop(changes, watch)
    changes.delete(watch.key)
    if watch.pulse:
        changes.delete(watch.pulse.token)
    if watch.remedy:
        changes.delete(standing_key(watch.person, watch.remedy.digest))


def tell_checker(changes: ChatTransaction, watch: Watch) -> None:
    if watch.outside:
        changes.post(OUTSIDE_CHAT, OutsideDue())
    elif watch.pulse is None:
        changes.post(LISTS_CHAT, ListChanged(hosts=[watch.host]))


def unindex(changes: ChatTransaction, watch: Watch) -> None:
    changes.delete(_index_key(watch))


def _index_key(watch: Watch) -> Key:
    return Key(index_of(watch.checker), f"{watch.person}#{watch.id}")


def _disarm(changes: ChatTransaction, watch: Watch) -> None:
    if watch.next_check:
        changes.delete(watch.next_check)
    watch.next_check = None
