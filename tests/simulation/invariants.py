"""What must hold after every schedule, whatever its story."""

from collections import defaultdict

from houdi.chats.chat import INBOX_ROWS, ORDER_ROWS, OUTBOX_ROWS
from houdi_common.ports import RESULTS


class Violation(AssertionError):
    pass


def require(holds, otherwise):
    if not holds:
        raise Violation(otherwise)


def unfinished(run):
    """Whatever is still in flight: activities, events, replies, orders, turns, waits, jobs, guards and reports."""
    if run.scheduler.alive or run.in_transit:
        return [activity.process.kind for activity in run.scheduler.alive] or ["a message in transit"]
    real = run.stage.real
    rows = [item.key for item in real.store.export() if _is_open(item)]
    return rows or [name for name in (RESULTS, run.stage.jobs) if real.queue(name).depth()]


def _is_open(item):
    kind = item.key.partition.partition("#")[0]
    if kind == "chat":
        return item.key.sort.startswith((INBOX_ROWS, OUTBOX_ROWS, ORDER_ROWS)) or bool(item.data.get("waits"))
    if kind == "jobs":
        return not item.data["given_up"]
    if kind == "timers":
        return item.data["event"] is None
    return kind in ("turn", "dead-events", "dead-replies")


def check_replies(run):
    """Each extra copy of a message needs a copy whose outcome was unknowable."""
    copies = defaultdict(list)
    for message in run.person.inbox:
        copies[message.text, message.file].append(message.id)
    for (text, file), ids in copies.items():
        known = [id_ for id_ in ids if id_ not in run.unknowable]
        require(len(known) <= 1 or text in run.person.may_recur, f"said {len(ids)} times: {text or file!r}")
