"""A step: one event of one chat, handled in one transaction.

It commits the chat, the mark that its event is done, and every reply, order, timer and record that it produced.
Only then does anything leave.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

from houdi.base.ids import digest
from houdi.base.services import Services
from houdi.chats import audit, buttons, merging, orders, outbox
from houdi.chats.channel import BILLED_PER_MESSAGE, CHANNELS, channel_named
from houdi.chats.chat import INBOX_ROWS, ORDER_ROWS, OUTBOX_ROWS, Chat, channel_of, chat_key, partition
from houdi.chats.events import Event, Packed, Reply
from houdi.chats.feed import FETCHED, FROM_CONSOLE, Entry, Progress, feed_key
from houdi.chats.orders import Order, StoredOrder
from houdi.chats.settings import ChannelSettings
from houdi.chats.transaction import ChatTransaction, Delivery, Wake
from houdi_common.limits import core as limits
from houdi_common.limits.channels import LINGER_SECONDS
from houdi_common.ports import Json
from houdi_common.text import well_formed

T = TypeVar("T")

SYSTEM = "system"
"""The channel of chats that nobody reads, such as `system:index`: a queue of their own for background work."""


class Step(ChatTransaction):
    def __init__(self, services: Services, chat: str, lane: str, memo: dict[str, Any] | None = None) -> None:
        super().__init__(services)
        self.settings = services.settings
        rows = self.items(partition(chat))

        def starting(prefix: str) -> list[Json]:
            return [row.data for row in rows if row.key.sort.startswith(prefix)]

        self.assume_absent(chat_key(chat))
        self.chat = self.read(Chat, chat_key(chat)) or Chat(id=chat)
        self.inbox = [Delivery.unpack(data) for data in starting(INBOX_ROWS)]
        self.replies: list[Reply] = []
        self.progress: list[Progress] = []
        self.audited: list[audit.AuditEntry] = []
        self._delivery = next((delivery for delivery in self.inbox if delivery.lane == lane), None)
        self._next: Event | None = None
        self._held_until: float | None = None
        self._orders: list[Order] = []
        self._unsent_orders = [StoredOrder.unpack(data) for data in starting(ORDER_ROWS)]
        self.unsent = [outbox.Outgoing.unpack(data) for data in starting(OUTBOX_ROWS)]
        self._leased: outbox.Outgoing | None = None
        self._memo = {} if memo is None else memo

    @property
    def now(self) -> float:
        return self.services.clock()

    @property
    def is_idle(self) -> bool:
        return self._delivery is None

    @property
    def delivery(self) -> Delivery:
        assert self._delivery is not None
        return self._delivery

    @property
    def continues(self) -> bool:
        return self._next is not None

    @property
    def is_held(self) -> bool:
        return self._held_until is not None

    def say(self, reply: Reply | str) -> None:
        reply = Reply(text=reply) if isinstance(reply, str) else reply
        self.replies.append(reply.model_copy(update={"text": self.settings.mask(well_formed(reply.text))}))

    def send_again(self, dead: outbox.Outgoing) -> None:
        """From the part at which it failed."""
        kept = dead.model_dump(include={"chat", "reply", "parts_sent", "in_chunks", "staged_at", "late_by"})
        self.unsent.append(outbox.stage(self, outbox.Outgoing(number=self.chat.next_number(), **kept), leased=False))

    def absorb(self, later: Delivery) -> None:
        """This step answers for that event too."""
        self.delete(later.key)
        self.delete(later.guard)

    def order(self, order: Order) -> None:
        self._orders.append(order)

    def continue_with(self, event: Event) -> None:
        """Leave `event` in this one's place at the head of its lane, so that nothing overtakes it."""
        self._next = event

    def hold_until(self, when: float) -> None:
        """Leave this event at the head of its lane, to be handled afresh then, or as soon as another arrives."""
        self._held_until = when

    def remembering(self, name: str, compute: Callable[[], T]) -> T:
        """`compute()`, kept if a conflict makes this step run again. For what is slow or costs money."""
        # The conflict may have been another brain finishing that event, in which case this is the next one.
        name = digest(self.delivery.id, self.delivery.event.kind, name)
        if name not in self._memo:
            self._memo[name] = compute()
        return cast(T, self._memo[name])

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """If the block raises, what it staged is taken back."""
        saved = (dict(self.writes), self._next)
        chat = self.chat.model_dump()  # Several times quicker than a deep copy.
        lists = (list(self.replies), list(self.progress), list(self._orders), list(self.audited))
        try:
            yield
        except Exception:
            self.writes, self._next = saved
            self.chat = Chat.model_validate(chat)
            self.replies, self.progress, self._orders, self.audited = lists
            raise

    def finish(self) -> None:
        """Commit. Raises `Conflict` if the chat, or anything that was read and then written, has changed."""
        delivery = self.delivery
        if self._held_until is not None:
            self.delete(delivery.guard)
            wake = Wake(chat=delivery.chat, lane=delivery.lane, upto=delivery.order)
            guard = self.guard(wake, self._held_until, punctual=True)
            self.put(delivery.key, delivery.model_copy(update={"guard": guard}))
        elif self._next:
            self.put(delivery.key, delivery.model_copy(update={"event": Packed.of(self._next), "failures": 0}))
        else:
            self.delete(delivery.key)
            self.delete(delivery.guard)
        self._stage_replies()
        self._unsent_orders += [orders.stage(self, self.chat.id, order) for order in self._orders]
        if self.audited:
            audit.stage(self, self.audited)
        self.put(chat_key(self.chat.id), self.chat)
        self.commit()

    def send(self) -> None:
        """Stops go first, because they cannot wait; and a plan is explained before it is run."""
        for stored in self._unsent_orders:
            if not stored.order.job:
                orders.send(self.services, stored)
        if self.unsent:
            outbox.flush(self, self.chat.id, self._leased, at_once=bool(self.replies))
        for stored in self._unsent_orders:
            if stored.order.job:
                orders.send(self.services, stored)
        if (channel := channel_of(self.chat.id)) in CHANNELS:
            for progress in self.progress:
                stage = "waiting" if progress.parked else progress.status
                channel_named(self.services, channel).show(self.chat.id, progress.request, stage)

    @property
    def _is_working(self) -> bool:
        return bool(self.progress) and self.progress[-1].status == "running" and not self.progress[-1].parked

    def _stage_replies(self) -> None:
        channel = channel_of(self.chat.id)
        if channel in FETCHED or any(progress.request.startswith(FROM_CONSOLE) for progress in self.progress):
            self._stage_entry()
        if channel in BILLED_PER_MESSAGE:
            self._stage_few()
        elif channel not in (*FETCHED, SYSTEM):
            if self._is_working and not self.replies and self.settings(ChannelSettings).houdi_progress_notices:
                self.say(f"_{self.progress[-1].step or 'Trabajando'}…_")
            for reply in self.replies:
                self._stage(reply)

    def _stage_entry(self) -> None:
        if self.replies or self.progress:
            entry = Entry(sequence=self.chat.next_number(), replies=self.replies, progress=self.progress, at=self.now)
            self.put(feed_key(self.chat.id, entry.sequence), entry, expires_at=self.now + limits.FEED_DAYS * 86_400)

    def _stage_few(self) -> None:
        """What is said while a turn works lingers a little, so that it and the answer can be one message."""
        if not (self.replies or self.progress):
            return
        replies, until = self.replies, self.now + LINGER_SECONDS
        if self.unsent and self.unsent[-1].lingering:
            earlier = self.unsent.pop()
            self.delete(earlier.key)
            self.delete(earlier.guard)
            replies, until = [earlier.reply, *replies], earlier.not_before
        replies = merging.merged(replies)
        for reply in replies:
            lingers = reply is replies[-1] and self._is_working and merging.is_open(reply) and until > self.now
            self._stage(reply, linger_until=until if lingers else 0)

    def _stage(self, reply: Reply, linger_until: float = 0) -> None:
        outgoing = outbox.Outgoing(
            chat=self.chat.id,
            number=self.chat.next_number(),
            reply=buttons.with_short_commands(self, self.chat.id, reply),
            not_before=linger_until,
            lingering=bool(linger_until),
        )
        at_once = not self.unsent and not linger_until
        self.unsent.append(outbox.stage(self, outgoing, leased=at_once))
        self._leased = outgoing if at_once else self._leased
