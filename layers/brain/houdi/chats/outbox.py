"""The one path by which replies leave: in order, one sender at a time, with one layer of retries.

A channel that is down is waited for, for days. To tell that from a reply that the channel keeps choking on, another is
tried after a few failures, and only then is the order broken.
"""

from functools import partial

from houdi.base.logs import fault, log
from houdi.base.markdown import code, plain
from houdi.base.services import Services
from houdi.base.transaction import LAST, until_settled
from houdi.chats.channel import SendError, SendLater, SendRefused, SendUnknown, Unreachable, channel_named
from houdi.chats.chat import OUTBOX_ROWS, channel_of, partition
from houdi.chats.events import File, Notice, Reply
from houdi.chats.parts import AsFile, Part, parts_of, send_part
from houdi.chats.transaction import ChatTransaction, Wake
from houdi.chats.undelivered import Undelivered, remember_sent
from houdi_common.limits import core as limits
from houdi_common.ports import Conflict, Key, Unavailable
from houdi_common.records import Record
from houdi_common.text import duration_in_words

OUTBOX_LANE = "outbox"
TROUBLED_CHATS = "troubled-outboxes"
"""A row for each chat in which a reply has failed lately, since nothing may scan for them."""
_MAYBE_TWICE = "_Lo envío de nuevo porque no sé si te llegó:_\n\n"
_LEASE_SECONDS = 90
_BACKOFF_SECONDS = (2, 3, 5, 15, 30, 60)
_FAILURES_BEFORE_OTHERS = 4


class Outgoing(Record):
    chat: str
    number: int
    reply: Reply
    guard: Key = Key("")
    """Set when it is staged."""
    leased_at: float | None = None
    not_before: float = 0
    parts_sent: int = 0
    attempts: int = 0
    """Failures that may be its own: its sender died, or another reply got through."""
    failures: int = 0
    """All that its channel has answered with."""
    staged_at: float | None = None
    failing_since: float | None = None
    told_to_wait: bool = False
    """`not_before` is the channel's own demand."""
    late_by: float = 0
    """Fixed when its first part leaves, so that the others are cut in the same places."""
    unknown: bool = False
    """The next part may have been delivered already. It is sent once more, and never a third time."""
    error: str = ""
    lingering: bool = False
    """It is only waiting for more text to share its message."""
    in_chunks: bool = False
    """It is long, and could not be sent as a file."""

    @property
    def key(self) -> Key:
        return Key(partition(self.chat), f"{OUTBOX_ROWS}{self.number:012}")


_Held = tuple[ChatTransaction, Outgoing]


def dead_replies(chat: str) -> str:
    return f"dead-replies#{chat}"


def stage(changes: ChatTransaction, outgoing: Outgoing, *, leased: bool) -> Outgoing:
    """With `leased`, whoever commits may send it at once, with no further round trip."""
    now, wake = changes.services.clock(), Wake(chat=outgoing.chat, lane=OUTBOX_LANE)
    is_deferred = outgoing.not_before > now
    outgoing.guard = changes.guard(
        wake, outgoing.not_before if is_deferred else now + _LEASE_SECONDS, punctual=is_deferred
    )
    outgoing.leased_at, outgoing.staged_at = now if leased else None, outgoing.staged_at or now
    changes.put(outgoing.key, outgoing)
    return outgoing


def dead_letter(changes: ChatTransaction, outgoing: Outgoing) -> None:
    dead = Key(dead_replies(outgoing.chat), outgoing.key.sort)
    changes.put(dead, outgoing, expires_at=changes.services.clock() + limits.DEAD_LETTER_DAYS * 86_400)
    note_trouble(changes, outgoing.chat)


def flush(changes: ChatTransaction, chat: str, leased: Outgoing | None = None, *, at_once: bool = False) -> None:
    """Send until the outbox is empty, or its first reply is in someone else's hands or must wait.

    `at_once` cuts short a pause between retries, for when someone is waiting behind it.
    """
    changes.commit_kept(chat)
    claim = partial(_claim_first, changes.services, chat)
    held = (changes, leased) if leased else until_settled(partial(claim, at_once=at_once))
    while held:
        is_stuck = not _deliver(*held) and held[1].failures >= _FAILURES_BEFORE_OTHERS and not held[1].told_to_wait
        another = until_settled(partial(_claim_another, changes.services, held[1])) if is_stuck else None
        held = until_settled(partial(claim, overtaken=another is not None and _deliver(*another)))


def _claim_first(services: Services, chat: str, *, at_once: bool = False, overtaken: bool = False) -> _Held | None:
    changes = ChatTransaction(services)
    rows = changes.items(partition(chat), start=OUTBOX_ROWS, end=OUTBOX_ROWS + LAST, limit=1)
    if not rows:
        return None
    first = Outgoing.unpack(rows[0].data)
    may_hurry = (at_once or overtaken) and first.failures and not first.told_to_wait
    if _is_leased(services, first) or (first.not_before > services.clock() and not may_hurry):
        return None
    first.attempts += overtaken
    return _lease(changes, first)


def _claim_another(services: Services, stuck: Outgoing) -> _Held | None:
    """The one behind it that has failed least."""
    changes = ChatTransaction(services)
    rows = changes.query(Outgoing, partition(stuck.chat), prefix=OUTBOX_ROWS)
    free = (row for row in rows if not (row.number == stuck.number or row.told_to_wait or _is_leased(services, row)))
    another = min(free, key=lambda row: row.failures, default=None)
    return _lease(changes, another) if another and rows[0].number == stuck.number else None


def _is_leased(services: Services, outgoing: Outgoing) -> bool:
    since = outgoing.leased_at
    return since is not None and since > services.clock() - _LEASE_SECONDS and since >= services.leases_void_before


def _lease(changes: ChatTransaction, outgoing: Outgoing) -> _Held:
    outgoing.attempts += outgoing.leased_at is not None  # Its sender died.
    outgoing.leased_at, outgoing.lingering = changes.services.clock(), False
    changes.put(outgoing.key, outgoing)
    changes.commit()
    return changes, outgoing


def _deliver(changes: ChatTransaction, outgoing: Outgoing) -> bool:
    """Whether the channel took it."""
    failures = outgoing.failures
    try:
        _send(changes, outgoing)
    except Conflict:
        log.warning("reply's lease was lost")
        return False
    return outgoing.failures == failures


def _as_sent(outgoing: Outgoing, now: float) -> Reply:
    if not outgoing.parts_sent:
        outgoing.late_by = now - (outgoing.staged_at or now)
    if outgoing.late_by <= limits.LATE_REPLY_SECONDS:
        return outgoing.reply
    late = f"_Llega con {duration_in_words(outgoing.late_by)} de retraso: no pude enviarlo antes._"
    return outgoing.reply.model_copy(update={"text": f"{late}\n\n{outgoing.reply.text}".rstrip()})


def _send(changes: ChatTransaction, outgoing: Outgoing) -> None:
    part: Part | None = None
    try:
        if outgoing.attempts >= limits.SEND_ATTEMPTS:
            raise SendRefused(outgoing.error or "el proceso se interrumpió en cada intento")
        channel = channel_named(changes.services, channel_of(outgoing.chat))
        parts = parts_of(channel, _as_sent(outgoing, changes.services.clock()), in_chunks=outgoing.in_chunks)
        for part in parts[outgoing.parts_sent :]:
            if id_ := send_part(changes.services, channel, outgoing.chat, part, outgoing.reply.route):
                remember_sent(changes, id_, outgoing.chat, outgoing.number, outgoing.reply)
            outgoing.parts_sent += 1
            if outgoing.parts_sent < len(parts):
                outgoing.leased_at, outgoing.attempts, outgoing.unknown = changes.services.clock(), 0, False
                changes.put(outgoing.key, outgoing)
                changes.commit()
    except SendError as error:
        _failed(changes, outgoing, part, error)
    except (Conflict, Unavailable):
        raise
    except Exception as error:
        log.error("reply could not be sent: %s", fault(error))
        _failed(changes, outgoing, part, SendRefused(f"error interno ({type(error).__name__})"))
    else:
        changes.delete(outgoing.key)
        changes.delete(outgoing.guard)
    changes.commit_or_keep(outgoing.chat)


def _failed(changes: ChatTransaction, outgoing: Outgoing, part: Part | None, error: SendError) -> None:
    now = changes.services.clock()
    told_to_wait = error.retry_after if isinstance(error, SendLater) else None
    hopeless = isinstance(error, SendRefused) or (isinstance(error, SendUnknown) and outgoing.unknown)
    outgoing.failures += 1
    gives_up_file = isinstance(part, AsFile) and outgoing.failures >= limits.SEND_ATTEMPTS
    outgoing.failing_since, outgoing.told_to_wait = outgoing.failing_since or now, told_to_wait is not None
    if isinstance(error, SendUnknown):
        outgoing.unknown = True
        if outgoing.reply.text and not (outgoing.parts_sent or outgoing.reply.text.startswith(_MAYBE_TWICE)):
            outgoing.reply.text = _MAYBE_TWICE + outgoing.reply.text
    outgoing.error, outgoing.leased_at = changes.services.settings.mask(str(error)), None
    log.warning("reply to %s not sent: %s", outgoing.chat, outgoing.error)
    changes.delete(outgoing.guard)
    changes.delete(outgoing.key)
    if isinstance(error, Unreachable):
        changes.post(outgoing.chat, Undelivered(number=outgoing.number, reply=outgoing.reply, at=now, code=error.code))
    elif not hopeless and not gives_up_file and now - outgoing.failing_since < limits.OUTAGE_DAYS * 86_400:
        backoff = _BACKOFF_SECONDS[min(outgoing.failures, len(_BACKOFF_SECONDS)) - 1]
        outgoing.not_before = now + (backoff if told_to_wait is None else told_to_wait)
        stage(changes, outgoing, leased=False)
        note_trouble(changes, outgoing.chat)
    elif isinstance(part, AsFile):
        outgoing.in_chunks, outgoing.attempts, outgoing.unknown = True, 0, False
        stage(changes, outgoing, leased=False)
    else:
        dead_letter(changes, outgoing)
        if isinstance(part, File):
            text = f"No pude enviarte {code(part.name)} ({plain(outgoing.error)}). Se reintenta con `/outbox recover`."
            changes.post(outgoing.chat, Notice(reply=Reply(text=text, route=outgoing.reply.route)))


def note_trouble(changes: ChatTransaction, chat: str) -> None:
    expires_at = changes.services.clock() + limits.DEAD_LETTER_DAYS * 86_400
    changes.put(Key(TROUBLED_CHATS, chat), Record(), expires_at=expires_at)
