"""Firing timers. The clock only moves rows from the due-time index into inboxes; the brain does the rest."""

import heapq
from functools import partial

from houdi.base.logs import fault, log
from houdi.base.services import Services
from houdi.base.transaction import LAST, until_settled
from houdi.chats.transaction import (
    LOOKAHEAD_SECONDS,
    TIMER_SHARDS,
    ChatTransaction,
    Due,
    Timer,
    due_order,
    timer_partition,
)
from houdi_common.ports import Item, Key, Unavailable

_SWEPT_PER_SHARD = 2_000


def fire(services: Services, key: Key) -> None:
    until_settled(partial(_fire, services, key))


def sweep(services: Services, *, wake_guards: bool = False) -> None:
    """Fire what is due and enqueue what soon will be. `wake_guards` picks up after a crash without waiting."""
    now = services.clock()
    horizon = due_order(now + LOOKAHEAD_SECONDS) + LAST
    shards = [
        services.store.query(timer_partition(n), end=horizon, limit=_SWEPT_PER_SHARD) for n in range(TIMER_SHARDS)
    ]
    for item in heapq.merge(*shards, key=lambda item: item.key.sort):  # What is overdue keeps its order.
        try:
            _attend(services, item, now, wake_guards)
        except Unavailable:
            raise
        except Exception as error:  # It would head every sweep, and no later timer would ever fire.
            log.error("a timer was skipped: %s", fault(error))


def _attend(services: Services, item: Item, now: float, wake_guards: bool) -> None:
    timer = Timer.unpack(item.data)
    if timer.event is None and (wake_guards or timer.due <= now):
        timer.wake.send(services)
    elif timer.due <= now:
        fire(services, item.key)
    elif timer.punctual:
        Due(timer=item.key).send(services, timer.due)


def _fire(services: Services, key: Key) -> None:
    changes = ChatTransaction(services)
    timer = changes.read(Timer, key)
    if timer is None:
        return
    if timer.due > services.clock():
        Due(timer=key).send(services, timer.due)
    elif timer.event is None:
        timer.wake.send(services)
    else:
        changes.delete(key)
        changes.post(timer.wake.chat, timer.event, lane=timer.wake.lane, at=timer.due)
        changes.commit()
