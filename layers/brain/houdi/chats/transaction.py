"""A transaction that can also post events and arm timers, and that tells the queues once it has committed.

The store is the truth, and a queue message is only a reason to look at it. Every row that awaits a message is written
with a guard: a timer that wakes its chat for as long as the row exists. So a message that is lost, repeated or
overtaken changes nothing but the timing.
"""

import secrets
import time
from contextlib import suppress

from houdi.base.ids import digest, shard
from houdi.base.services import Services
from houdi.base.transaction import Transaction
from houdi.chats.chat import INBOX_ROWS, partition
from houdi.chats.events import SIDE, Event, Message, Packed
from houdi_common.ports import ABSENT, INBOX, TIMERS, Check, Conflict, Key, Unavailable
from houdi_common.records import Record

TIMER_SHARDS = 8
LOOKAHEAD_SECONDS = 180
GUARD_SECONDS = 60


class Wake(Record):
    """The message on the inbox queue: run this lane's events as far as `upto`, and send what is waiting."""

    chat: str
    lane: str
    upto: int = 0

    def send(self, services: Services) -> None:
        services.queue(INBOX).send(self.dumps(), group=f"{self.chat}|{self.lane}")


class Delivery(Record):
    """An event in a chat's inbox. Deleting this row is the mark that the event is done."""

    id: str
    chat: str
    lane: str
    order: int
    at: float
    """When it was accepted, or for a timer, when it was due."""
    event: Packed
    guard: Key
    failures: int = 0
    fault: str = ""
    """Where the last one happened."""

    @property
    def key(self) -> Key:
        return Key(partition(self.chat), f"{INBOX_ROWS}{self.lane}#{self.order:020}#{digest(self.id)[:8]}")


class Timer(Record):
    """A row in the due-time index. With no event it is a guard, and firing only wakes."""

    due: float
    wake: Wake
    event: Packed | None = None
    punctual: bool = True
    """It goes through the timers queue. Otherwise the first sweep after `due` fires it."""
    for_a_person: bool = False
    """It guards a message that someone is waiting on."""
    recurs_from: float | None = None
    """When it was armed, if its event `RECURS`."""


class Due(Record):
    """The message on the timers queue."""

    timer: Key

    def send(self, services: Services, due: float) -> None:
        services.queue(TIMERS).send(self.dumps(), delay=max(due - services.clock(), 0))


def timer_partition(number: int) -> str:
    return f"timers#{number}"


def due_order(due: float) -> str:
    return f"{max(int(due * 1000), 0):015}"


class ChatTransaction(Transaction):
    def __init__(self, services: Services) -> None:
        super().__init__(services.store)
        self.services = services
        self._wakes: dict[Key, Wake] = {}
        self._punctual: dict[Key, float] = {}

    def post(
        self,
        chat: str,
        event: Event | Packed,
        *,
        lane: str = SIDE,
        id: str = "",
        at: float | None = None,
        after: int = 0,
    ) -> Delivery:
        """Put an event in a chat's inbox, behind everything whose order is up to `after`."""
        now = self.services.clock()
        latest = max((wake.upto for wake in self._wakes.values()), default=0)
        wake = Wake(chat=chat, lane=lane, upto=max(time.time_ns(), after + 1, latest + 1))
        is_persons = isinstance(event, Message) and event.origin == "user"
        delivery = Delivery(
            id=id or secrets.token_hex(8),
            chat=chat,
            lane=lane,
            order=wake.upto,
            at=now if at is None else at,
            event=event if isinstance(event, Packed) else Packed.of(event),
            guard=self._add_timer(Timer(due=now + GUARD_SECONDS, wake=wake, punctual=False, for_a_person=is_persons)),
        )
        self.put(delivery.key, delivery)
        self._wakes[delivery.key] = wake
        return delivery

    def arm(self, chat: str, event: Event, due: float, *, lane: str = SIDE) -> Key:
        """Post an event at `due`. Deleting the returned key disarms it, unless it has already fired."""
        wake, armed_at = Wake(chat=chat, lane=lane), self.services.clock() if event.RECURS else None
        return self._add_timer(Timer(due=due, wake=wake, event=Packed.of(event), recurs_from=armed_at))

    def guard(self, wake: Wake, due: float, *, punctual: bool = False) -> Key:
        """Most guards are deleted long before they are due, so by default they are left to the sweep."""
        return self._add_timer(Timer(due=due, wake=wake, punctual=punctual))

    def as_it_was_read(self, key: Key) -> Check:
        """For another transaction that must not commit if this one's view of the item is out of date."""
        self.fetch([key])
        return Check(key, self._expected(key) or ABSENT)

    def commit(self) -> None:
        staged = set(self.writes)  # A savepoint may have taken some of them back.
        super().commit()
        wakes, punctual, self._wakes, self._punctual = self._wakes, self._punctual, {}, {}
        for key, wake in wakes.items():
            if key in staged:
                wake.send(self.services)
        for key, due in punctual.items():
            if key in staged and due <= self.services.clock() + LOOKAHEAD_SECONDS:
                Due(timer=key).send(self.services, due)

    def commit_or_keep(self, name: str) -> None:
        """For the record of what has already happened outside: this process keeps it until it can be stored."""
        try:
            self.commit()
        except Unavailable:
            self.services.shared(_kept)[name] = self
            raise

    def commit_kept(self, name: str) -> None:
        if kept := self.services.shared(_kept).pop(name, None):
            with suppress(Conflict):  # It had landed after all, or someone else has taken over.
                kept.commit_or_keep(name)

    def _add_timer(self, timer: Timer) -> Key:
        name = secrets.token_hex(6)
        key = Key(timer_partition(shard(name, TIMER_SHARDS)), f"{due_order(timer.due)}#{name}")
        self.put(key, timer)
        if timer.punctual:
            self._punctual[key] = timer.due
        return key


def _kept(services: Services) -> dict[str, ChatTransaction]:
    return {}
