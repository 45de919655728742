"""Accepting an event from outside: stored, then enqueued, and only then acknowledged.

This runs in the webhook, so it imports neither actions nor models.
"""

import re
from dataclasses import dataclass
from functools import partial

from houdi.base.ids import digest
from houdi.base.services import Services
from houdi.base.settings import TurnSettings
from houdi.base.transaction import until_settled
from houdi.chats.chat import INBOX_ROWS, Chat, chat_key, partition
from houdi.chats.clock import people_waiting
from houdi.chats.events import MAIN, URGENT, Event, Message
from houdi.chats.transaction import ChatTransaction, Delivery, Wake
from houdi_common.limits import core as limits
from houdi_common.ports import INBOX, Conflict, Key
from houdi_common.records import Record
from houdi_common.text import fold, size_in_words

_URGENT_COMMAND = re.compile(r"/(stop|kill|panic)(@\w+)?(\s|$)", re.IGNORECASE)
_MENTION = re.compile(r"^@\w+[\s,:]+")
PANIC_WORDS = r"(?:(?:activa|enciende|prende|pon) el )?modo (?:de )?panico"
_STOP_WORDS = re.compile(r"[\s¡!.]*(stop|para|para ya|detente|detenete|frena|basta|alto)[\s!.]*")


class NotAccepted(Exception):
    """Its text, in Spanish, is for the sender."""


class Busy(NotAccepted):
    pass


class Seen(Record):
    """Proof that an event was accepted, kept so that it is never accepted twice."""

    wake: Wake
    sequence: int


@dataclass(frozen=True)
class Accepted:
    sequence: int
    """The chat's, at the time: its replies to this event come after it."""
    duplicate: bool = False


def means_stop(text: str) -> bool:
    return len(text) < 30 and bool(_STOP_WORDS.fullmatch(fold(text)))


def accept(services: Services, chat: str, event: Event, *, id: str, lane: str | None = None) -> Accepted:
    """`id` is the same each time the channel delivers this event. Only messages can raise `NotAccepted`."""
    if isinstance(event, Message) and len(event.text.encode()) + len(event.quoted.encode()) > limits.MESSAGE_BYTES:
        limit = size_in_words(limits.MESSAGE_BYTES)
        raise NotAccepted(f"El mensaje es demasiado largo: admito hasta {limit} de texto. Envíalo como archivo.")
    return until_settled(partial(_accept, services, chat, event, id, lane or _lane_of(event)))


def _lane_of(event: Event) -> str:
    text = _MENTION.sub("", event.text.strip()) if isinstance(event, Message) else ""
    panics = len(text) < 40 and re.fullmatch(PANIC_WORDS, fold(text).strip("¡!. "))
    return URGENT if _URGENT_COMMAND.match(text) or means_stop(text) or panics else MAIN


def _accept(services: Services, chat: str, event: Event, id: str, lane: str) -> Accepted:
    changes = ChatTransaction(services)
    rows = changes.items(partition(chat))
    waiting = [Delivery.unpack(row.data) for row in rows if row.key.sort.startswith(INBOX_ROWS)]
    sequence = next((Chat.unpack(row.data).sequence for row in rows if row.key == chat_key(chat)), 0)
    seen_key = Key(f"seen#{digest(chat, id)}")
    try:
        if isinstance(event, Message):
            _check_room(services, [delivery for delivery in waiting if delivery.lane == lane], lane)
        delivery = changes.post(chat, event, lane=lane, id=id, after=max((d.order for d in waiting), default=0))
        seen = Seen(wake=Wake(chat=chat, lane=lane, upto=delivery.order), sequence=sequence)
        changes.assume_absent(seen_key)
        changes.put(seen_key, seen, expires_at=services.clock() + limits.DUPLICATE_DAYS * 86_400)
        changes.commit()
    except (Busy, Conflict):
        if (earlier := ChatTransaction(services).read(Seen, seen_key)) is None:
            raise
        if any(delivery.id == id for delivery in waiting):
            earlier.wake.send(services)  # The first attempt may have died between storing and enqueueing.
        return Accepted(earlier.sequence, duplicate=True)
    return Accepted(sequence)


def _check_room(services: Services, waiting: list[Delivery], lane: str) -> None:
    """Only people's messages count: Houdi's own backlog, after it was off, turns nobody away."""
    settings = services.settings(TurnSettings)
    waiting = waiting[:1] + [delivery for delivery in waiting[1:] if delivery.event.body.get("origin") == "user"]
    if len(waiting) >= settings.houdi_incoming_queue_max_per_chat:
        raise Busy(
            f"Tengo {len(waiting)} mensajes de este chat en espera y no acepté el último. Reenvíalo en un momento."
        )
    most = settings.houdi_incoming_queue_max_total
    if lane != URGENT and services.queue(INBOX).depth(exact_from=most) >= most and people_waiting(services) >= most:
        raise Busy("Tengo demasiados mensajes en espera y no acepté el tuyo. Reenvíalo en un momento.")
