"""Which stored items outlive a backup. Work in flight does not: restored later, it would run a second time."""

from houdi.actions.catalog import Catalog
from houdi.base.ids import digest, shard
from houdi.chats.chat import INBOX_ROWS, ORDER_ROWS, OUTBOX_ROWS, Chat
from houdi.chats.events import Event, Packed
from houdi.chats.transaction import TIMER_SHARDS, Delivery, Timer, Wake, due_order, timer_partition
from houdi.roster.host import HOSTS
from houdi_common.ports import Item, Json, Key
from houdi_common.records import Record


class Row(Record):
    """A line of `items.jsonl`. `data` with no `v` is a set of counters."""

    key: Key
    data: Json
    expires_at: float | None = None


def belongs_to_the_install(catalog: Catalog, item: Item) -> bool:
    """It describes these machines, or holds a credential: a backup leaves it out, and a restore leaves it alone."""
    kind = item.key.partition.partition("#")[0]
    event = Timer.unpack(item.data).event if kind == "timers" else None
    return kind == HOSTS or _is_among(event, catalog.all(lambda feature: feature.backup.install_events))


def selected(catalog: Catalog, item: Item) -> Row | None:
    key, data, in_flight = item.key, item.data, catalog.all(lambda feature: feature.backup.skip_partitions)
    if belongs_to_the_install(catalog, item) or key.partition.startswith(tuple(in_flight)):
        return None
    if key.partition.startswith("timers#") and not _is_planned(catalog, Timer.unpack(data).event):
        return None
    if key.partition.startswith("chat#"):
        if key.sort.startswith((OUTBOX_ROWS, ORDER_ROWS)):
            return None
        if key.sort.startswith(INBOX_ROWS):
            return _as_timer_again(catalog, Delivery.unpack(data))
        if key.sort == "chat":
            data = Chat.unpack(data).model_copy(update={"waits": []}).pack()
    return Row(key=key, data=data, expires_at=item.expires_at)


def _is_among(event: Packed | None, kinds: list[type[Event]]) -> bool:
    return event is not None and any(event.kind == kind.KIND for kind in kinds)


def _is_planned(catalog: Catalog, event: Packed | None) -> bool:
    """A reminder or a routine, rather than a message, a reply or a part of a turn."""
    if event is None or "turn" in event.body or "sender" in event.body or "reply" in event.body:
        return False
    return not _is_among(
        event, catalog.all(lambda feature: [*feature.backup.skip_events, *feature.backup.install_events])
    )


def _as_timer_again(catalog: Catalog, delivery: Delivery) -> Row | None:
    """A timer that had just fired. Dropping it would end its repeating task for good."""
    if not _is_planned(catalog, delivery.event):
        return None
    name = digest(delivery.chat, delivery.id)[:12]
    timer = Timer(due=delivery.at, wake=Wake(chat=delivery.chat, lane=delivery.lane), event=delivery.event)
    key = Key(timer_partition(shard(name, TIMER_SHARDS)), f"{due_order(timer.due)}#{name}")
    return Row(key=key, data=timer.pack())
