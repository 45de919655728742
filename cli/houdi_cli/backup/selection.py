"""Which stored items outlive a backup. Work in flight does not: restored later, it would run a second time."""

from houdi.base.ids import digest, shard
from houdi.chats.chat import INBOX_ROWS, ORDER_ROWS, OUTBOX_ROWS, Chat
from houdi.chats.events import Packed
from houdi.chats.jobs import JobCheck
from houdi.chats.transaction import TIMER_SHARDS, Delivery, Timer, Wake, due_order, timer_partition
from houdi.features.machines.watchdog import SilenceCheck
from houdi.roster.host import HOSTS
from houdi_common.ports import Item, Json, Key
from houdi_common.records import Record

_IN_FLIGHT = ("turn#", "jobs#", "feed#", "rebooting#", "restarting#", "album#", "held-replies#", "invitation#")
"""Partitions."""
_PASSING = (JobCheck.KIND, "channel.", "outbox.", "whatsapp.", "telegram.", "reboot.", "restart.", "host.")
"""Kinds of event."""


class Row(Record):
    """A line of `items.jsonl`. `data` with no `v` is a set of counters."""

    key: Key
    data: Json
    expires_at: float | None = None


def belongs_to_the_install(item: Item) -> bool:
    """It describes these machines, or holds a credential: a backup leaves it out, and a restore leaves it alone."""
    kind = item.key.partition.partition("#")[0]
    event = Timer.unpack(item.data).event if kind == "timers" else None
    return kind == HOSTS or (event is not None and event.kind == SilenceCheck.KIND)


def lasting(item: Item) -> Row | None:
    key, data = item.key, item.data
    if belongs_to_the_install(item) or key.partition.startswith(_IN_FLIGHT):
        return None
    if key.partition.startswith("timers#") and not _is_planned(Timer.unpack(data).event):
        return None
    if key.partition.startswith("chat#"):
        if key.sort.startswith((OUTBOX_ROWS, ORDER_ROWS)):
            return None
        if key.sort.startswith(INBOX_ROWS):
            return _as_timer_again(Delivery.unpack(data))
        if key.sort == "chat":
            data = Chat.unpack(data).model_copy(update={"waits": []}).pack()
    return Row(key=key, data=data, expires_at=item.expires_at)


def _is_planned(event: Packed | None) -> bool:
    """A reminder or a routine, rather than a message, a reply or a part of a turn."""
    if event is None or "turn" in event.body or "sender" in event.body or "reply" in event.body:
        return False
    return not event.kind.startswith(_PASSING)


def _as_timer_again(delivery: Delivery) -> Row | None:
    """A timer that had just fired. Dropping it would end its repeating task for good."""
    if not _is_planned(delivery.event):
        return None
    name = digest(delivery.chat, delivery.id)[:12]
    timer = Timer(due=delivery.at, wake=Wake(chat=delivery.chat, lane=delivery.lane), event=delivery.event)
    key = Key(timer_partition(shard(name, TIMER_SHARDS)), f"{due_order(timer.due)}#{name}")
    return Row(key=key, data=timer.pack())
