"""Firing timers. The clock only moves rows from the due-time index into inboxes; the brain does the rest."""

import heapq
from functools import partial

from houdi.base.logs import fault, log
from houdi.base.services import Services
from houdi.base.transaction import LAST, until_settled
from houdi.chats.transaction import (
    GUARD_SECONDS,
    LOOKAHEAD_SECONDS,
    TIMER_SHARDS,
    ChatTransaction,
    Due,
    Timer,
    due_order,
    timer_partition,
)
from houdi_common.limits import core as limits
from houdi_common.ports import Item, Key, Put, Unavailable
from houdi_common.records import Record

_SWEPT_PER_SHARD = 2_000
_SWEPT = Key("clock")


class Swept(Record):
    """About when the last sweep ran."""

    at: float


def fire(services: Services, key: Key) -> None:
    until_settled(partial(_fire, services, key))


def sweep(services: Services, *, wake_guards: bool = False) -> None:
    """Fire what is due and enqueue what soon will be. `wake_guards` picks up after a crash without waiting."""
    now = services.clock()
    if until_settled(partial(_was_set_back, services, now)):
        _fire_recurring(services, now)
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


def people_waiting(services: Services) -> int:
    """How many of the events in all inboxes are people's messages. Each has a guard, so that takes no scan."""
    end = due_order(services.clock() + GUARD_SECONDS) + LAST
    shards = (services.store.query(timer_partition(number), end=end) for number in range(TIMER_SHARDS))
    return sum(bool(item.data.get("for_a_person")) for shard in shards for item in shard)


def _was_set_back(services: Services, now: float) -> bool:
    changes = ChatTransaction(services)
    last = changes.read(Swept, _SWEPT)
    if last is None or now - last.at > limits.CLOCK_STEP_SECONDS:
        changes.put(_SWEPT, Swept(at=now))
        changes.commit()
    return last is not None and last.at - now > limits.CLOCK_STEP_SECONDS


def _fire_recurring(services: Services, now: float) -> None:
    """What was armed by a clock that ran ahead would wait for that time to really come."""
    log.warning("the clock was set back, so what repeats is scheduled again")
    for number in range(TIMER_SHARDS):
        for item in services.store.query(timer_partition(number), start=due_order(now)):
            if (item.data.get("recurs_from") or 0) > now:
                until_settled(partial(_fire, services, item.key, early=True))
    services.store.commit([Put(_SWEPT, Swept(at=now).pack())])


def _attend(services: Services, item: Item, now: float, wake_guards: bool) -> None:
    timer = Timer.unpack(item.data)
    if timer.event is None and (wake_guards or timer.due <= now):
        timer.wake.send(services)
    elif timer.due <= now:
        fire(services, item.key)
    elif timer.punctual:
        Due(timer=item.key).send(services, timer.due)


def _fire(services: Services, key: Key, *, early: bool = False) -> None:
    changes = ChatTransaction(services)
    timer = changes.read(Timer, key)
    if timer is None:
        return
    if timer.due > services.clock() and not early:
        Due(timer=key).send(services, timer.due)
    elif timer.event is None:
        timer.wake.send(services)
    else:
        changes.delete(key)
        changes.post(timer.wake.chat, timer.event, lane=timer.wake.lane, at=min(timer.due, services.clock()))
        changes.commit()
