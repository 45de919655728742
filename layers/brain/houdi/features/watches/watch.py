"""A stored watch, and its timer.

Each check is an ordinary turn, in a silent chat of the watch's own. So it passes the gate as its creator, panic stops
it, and it never takes a place in the queue of the chat that it reports to.
"""

from pydantic import Field

from houdi.chats.events import MAIN, Event, Invocation, Message
from houdi.chats.step import SYSTEM, Step
from houdi.chats.transaction import ChatTransaction
from houdi.features.watches.check import Check
from houdi.roster import people
from houdi.roster.people import Sender
from houdi_common.ports import Json, Key
from houdi_common.records import Record

CHECK_ACTION = "watch.check"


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
    firing: bool = False
    mark: str | None = None
    shown: str = ""
    unreadable: bool = False

    @property
    def key(self) -> Key:
        return watch_key(self.person, self.id)


class WatchDue(Event):
    KIND = "watch.due"

    person: str
    watch: str


def watches_of(person: str) -> str:
    return f"watches#{person}"


def watch_key(person: str, id_: str) -> Key:
    return Key(watches_of(person), id_)


def save(changes: ChatTransaction, watch: Watch) -> None:
    """With its next check a whole interval away, unless it is paused."""
    if watch.next_check:
        changes.delete(watch.next_check)
    due, event = changes.services.clock() + watch.every_seconds, WatchDue(person=watch.person, watch=watch.id)
    watch.next_check = None if watch.paused else changes.arm(f"{SYSTEM}:watch-{watch.id}", event, due, lane=MAIN)
    changes.put(watch.key, watch)


def remove(changes: ChatTransaction, watch: Watch) -> None:
    changes.delete(watch.key)
    if watch.next_check:
        changes.delete(watch.next_check)


def due(step: Step, event: WatchDue) -> None:
    watch = step.read(Watch, watch_key(event.person, event.watch))
    if watch is None or watch.paused:
        return
    watch.paused = people.identify(step.settings, step, watch.sender) is None
    save(step, watch)
    if not (watch.paused or step.chat.waits):  # Otherwise the last check is still on its way.
        check = Invocation(action=CHECK_ACTION, args={"id": watch.id})
        step.continue_with(Message(sender=watch.sender, text="", origin="schedule", calls=[check], remember=False))
