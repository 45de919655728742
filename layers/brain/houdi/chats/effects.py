"""At most once, for an effect that the store's transaction cannot cover: it is journalled before it is attempted."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from houdi.base.errors import OutcomeUnknown, Refusal
from houdi.base.transaction import Transaction
from houdi.chats.chat import chat_key
from houdi.chats.panic import PANIC
from houdi.chats.step import Step
from houdi_common.limits import core as limits
from houdi_common.ports import Json, Key, Unavailable
from houdi_common.records import Record

R = TypeVar("R", bound=Record)


class Effect(Record):
    """With neither field, it was started and nobody knows how it ended."""

    result: Json | None = None
    refusal: str | None = None


def once(step: Step, key: Key, kind: type[R], effect: Callable[[], R], if_unknown: str) -> R:
    """`effect` raises `Refusal` or `Unavailable` if it surely did not happen, or `OutcomeUnknown` if it cannot tell."""
    entry = step.remembering(str(key), partial(_attempt, step, key, effect))
    if entry.result is not None:
        return kind.unpack(entry.result)
    raise OutcomeUnknown(if_unknown) if entry.refusal is None else Refusal(entry.refusal)


def was_started(step: Step, key: Key) -> bool:
    """Then it is too late to stop it, and the person must be told how it went."""
    return Transaction(step.services.store).read(Effect, key) is not None


def may_have_acted(step: Step, turn: str) -> bool:
    entries = Transaction(step.services.store).query(Effect, effect_key(turn, 0).partition)
    return any(entry.refusal is None for entry in entries)


def effect_key(turn: str, call: int) -> Key:
    return Key(f"effect#{turn}", str(call))


def _attempt(step: Step, key: Key, effect: Callable[[], Record]) -> Effect:
    journal, expires_at = Transaction(step.services.store), step.now + limits.DUPLICATE_DAYS * 86_400
    if earlier := journal.read(Effect, key):
        return earlier
    # The step must still be current: since it began, the person may have been told that this was stopped.
    for read in (PANIC, chat_key(step.chat.id), step.delivery.key):
        journal.writes[read] = step.as_it_was_read(read)
    journal.put(key, Effect(), expires_at=expires_at)
    journal.commit()
    try:
        entry = Effect(result=effect().pack())
    except Unavailable:
        journal.delete(key)
        journal.commit()
        raise
    except OutcomeUnknown:
        raise
    except Refusal as refusal:
        entry = Effect(refusal=str(refusal))
    journal.put(key, entry, expires_at=expires_at)
    with suppress(Unavailable):  # The step's own commit may still work, and tell the person what is known.
        journal.commit()
    return entry
