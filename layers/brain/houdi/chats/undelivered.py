"""Replies that a channel would not deliver, whether it said so at once or in a later report."""

from houdi.base.ids import digest
from houdi.chats.events import Event, Reply
from houdi.chats.transaction import ChatTransaction
from houdi_common.limits import core as limits
from houdi_common.ports import Key
from houdi_common.records import Record


class Undelivered(Event):
    """Its recipient cannot be written to until someone acts: usually, until they write."""

    KIND = "channel.undelivered"

    number: int
    reply: Reply
    at: float
    """When it was sent."""
    code: int | str = 0
    """The service's own, for why."""


class FailureReported(Event):
    KIND = "channel.failure-reported"

    message: str
    code: int
    reason: str
    looks: int = 0


class Sent(Record):
    chat: str
    number: int
    reply: Reply
    at: float


def sent_key(message: str) -> Key:
    return Key(f"sent#{digest(message)}")


def remember_sent(changes: ChatTransaction, message: str, chat: str, number: int, reply: Reply) -> None:
    sent = Sent(chat=chat, number=number, reply=reply, at=changes.services.clock())
    changes.put(sent_key(message), sent, expires_at=sent.at + limits.DUPLICATE_DAYS * 86_400)
