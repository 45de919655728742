"""Handling a wake: run a lane's events, one step at a time, and never let one bad event block the chat."""

import time
from collections import Counter
from functools import partial
from typing import Any

from houdi.actions.catalog import catalog_of
from houdi.base.logs import fault, in_turn, log
from houdi.base.metrics import meter
from houdi.base.services import Services
from houdi.base.transaction import until_settled
from houdi.chats import asked, dead_letters, in_view
from houdi.chats.events import Message
from houdi.chats.state import turn_id_of
from houdi.chats.step import Step
from houdi.chats.transaction import ChatTransaction, Delivery, Wake
from houdi_common.limits import core as limits
from houdi_common.limits.faults import OUTAGE_SECONDS
from houdi_common.limits.models import STRETCH_SECONDS
from houdi_common.ports import Conflict, Key, Unavailable


def work(services: Services, wake: Wake, *, receives: int = 1) -> Counter[str]:
    """Returns how many `steps` ran and how many `faults` there were. Raises `Unavailable` to be tried again."""
    tally: Counter[str] = Counter()
    # Perhaps this event kills the process that takes it, in which case nothing else would ever count that.
    suspect = until_settled(partial(_count_failure, services, wake)) if receives > 2 else None
    started = time.monotonic()
    try:
        while until_settled(partial(_step, services, wake, {}, tally)):
            if time.monotonic() - started > STRETCH_SECONDS:
                wake.send(services)
                break
    except Unavailable:
        if suspect and services.clock() < suspect.at + OUTAGE_SECONDS:
            until_settled(partial(_undo_failure_count, services, suspect))
        raise
    meter(services).save()
    return tally


def _step(services: Services, wake: Wake, memo: dict[str, Any], tally: Counter[str]) -> bool:
    """Whether this wake has more to do."""
    step = Step(services, wake.chat, wake.lane, memo)
    if step.is_idle or step.delivery.order > wake.upto:
        step.send()
        return False
    delivery, started, measures = step.delivery, time.monotonic(), meter(services)
    waited = services.clock() - delivery.at
    with in_turn(turn_id_of(delivery)):
        try:
            _handle(step)
        except (Conflict, Unavailable):
            raise
        except Exception as error:
            log.error("%s failed: %s", delivery.event.kind, fault(error))
            if delivery.failures >= limits.EVENT_FAILURES:
                raise
            tally["faults"] += 1
            measures.count("fault")
            until_settled(partial(_count_failure, services, wake, fault(error), delivery.key))
            return True
        log.info("%s handled", delivery.event.kind)
        tally["steps"] += 1
        measures.time("step", time.monotonic() - started)
        step.send()
        _count(step, waited)
    return not step.is_held and (step.continues or delivery.order < wake.upto)


def _count(step: Step, waited: float) -> None:
    measures = meter(step.services)
    if step.delivery.event.kind == Message.KIND:
        measures.count("message")
        measures.time("wait", waited)
    for entry in step.audited:
        measures.count(f"action.{entry.what}")
    for _ in step.replies:
        measures.count("reply")


def _handle(step: Step) -> None:
    if step.delivery.failures >= limits.EVENT_FAILURES:
        dead_letters.dead_letter(step)
    else:
        kind, handler = catalog_of(step.services).events[step.delivery.event.kind]
        handler(step, kind.unpack(step.delivery.event.body))
        for reply in step.replies if kind.NEWS else ():
            asked.note(step, reply)
            in_view.add(step, in_view.Shown(text=reply.text, at=step.now, outside=kind.NEWS == "outside"))
    step.finish()


def _count_failure(services: Services, wake: Wake, where: str = "", key: Key | None = None) -> Delivery | None:
    """Against the lane's first event; with `key`, only if that is still the one that failed."""
    step = Step(services, wake.chat, wake.lane)
    if step.is_idle or step.delivery.order > wake.upto or key not in (None, step.delivery.key):
        return None
    step.delivery.failures += 1
    step.delivery.fault = where or step.delivery.fault
    step.put(step.delivery.key, step.delivery)
    step.commit()
    return step.delivery


def _undo_failure_count(services: Services, suspect: Delivery) -> None:
    """Takes back a failure counted in an outage, which must not make dead letters of good events."""
    changes = ChatTransaction(services)
    if changes.read(Delivery, suspect.key) == suspect:
        changes.put(suspect.key, suspect.model_copy(update={"failures": suspect.failures - 1}))
        changes.commit()
