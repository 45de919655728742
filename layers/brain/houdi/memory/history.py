"""A chat's finished turns, as the model will read them. They are stored, and cut, only as whole turns."""

from collections.abc import Sequence

from houdi.base.transaction import Transaction
from houdi.chats.state import Turn
from houdi.chats.step import Step
from houdi.memory.entries import Shelf, owner_of
from houdi.models.messages import AssistantMessage, ModelMessage, ToolResult, UserMessage
from houdi_common.limits import core as limits
from houdi_common.ports import Key
from houdi_common.records import Record
from houdi_common.text import head_and_tail

_KEPT_RESULT_CHARS = 2_000
_KEPT_TEXT_CHARS = 8_000
_TURNS_WITH_IMAGES = 2


class Exchange(Record):
    number: int
    turn: str
    person: str
    at: float
    messages: list[ModelMessage]
    outside: bool = False
    """It holds content from outside, and restrains the model for as long as it is sent."""
    group: bool = False
    words: str = ""
    """The person's own, without what they quoted or attached."""

    @property
    def chars(self) -> int:
        return chars_in(self.messages)


def chars_in(messages: Sequence[ModelMessage]) -> int:
    calls = [call for message in messages if isinstance(message, AssistantMessage) for call in message.calls]
    return sum(len(message.text) for message in messages) + sum(len(call.arguments) for call in calls)


def history_key(chat: str, number: int) -> Key:
    return Key(f"history#{chat}", f"{number:012}")


def shelf_of(chat: str, turn: Turn) -> Shelf:
    return Shelf(owner_of(turn.person, chat, group=turn.message.group), chat)


def stored(records: Transaction, shelf: Shelf) -> list[Exchange]:
    """All of the shelf's owner's, oldest first."""
    exchanges = records.query(Exchange, history_key(shelf.chat, 0).partition)
    return [e for e in exchanges if owner_of(e.person, shelf.chat, group=e.group) == shelf.owner]


def asked(turn: Turn) -> UserMessage:
    """The person's message, with what it quotes and what code gathered for it."""
    message = turn.message
    parts = [
        f"<mensaje_citado>\n{message.quoted}\n</mensaje_citado>" if message.quoted else "",
        turn.material,
        _own_words(turn),
    ]
    return UserMessage(text="\n\n".join(filter(None, parts)), images=turn.images)


def keep(step: Step, turn: Turn) -> Exchange | None:
    """A turn in which nothing was answered or done is not kept: replaying it could fail the same way for ever."""
    said = [AssistantMessage(text="\n\n".join(turn.said))] if turn.said and not turn.transcript else []
    if not (turn.worth_keeping and turn.message.remember and (turn.transcript or said)):
        return None
    exchange = Exchange(
        number=step.chat.next_number(),
        turn=turn.id,
        person=turn.person,
        at=turn.at,
        messages=[_shortened(step, message) for message in (asked(turn), *turn.transcript, *said)],
        outside=turn.read_outside,
        group=turn.message.group,
        words=head_and_tail(step.settings.mask(_own_words(turn)), _KEPT_RESULT_CHARS),
    )
    step.put(history_key(step.chat.id, exchange.number), exchange)
    return exchange


def recent(step: Step, turn: Turn, after: int) -> list[Exchange]:
    """What came between the exchange numbered `after` and `turn`, and fits. Outside a group, only this person's."""
    if not turn.message.use_memory or turn.history_end <= after:
        return []
    first, last = history_key(step.chat.id, after + 1), history_key(step.chat.id, turn.history_end)
    rows = step.items(first.partition, start=first.sort, end=last.sort, limit=limits.HISTORY_TURNS, reverse=True)
    chosen: list[Exchange] = []
    room = limits.HISTORY_CHARS
    for exchange in (Exchange.unpack(row.data) for row in rows):
        if not turn.message.group and exchange.person != turn.person:
            continue
        room -= exchange.chars
        if room < 0 and chosen:
            break
        first_message = exchange.messages[0]
        if len(chosen) >= _TURNS_WITH_IMAGES and isinstance(first_message, UserMessage) and first_message.images:
            exchange.messages[0] = UserMessage(text=f"(imagen) {first_message.text}")
        chosen.append(exchange)
    return chosen[::-1]


def _own_words(turn: Turn) -> str:
    message = turn.message
    return f"{message.sender.name}: {message.text}" if message.group and message.sender.name else message.text


def _shortened(step: Step, message: ModelMessage) -> ModelMessage:
    limit = _KEPT_RESULT_CHARS if isinstance(message, ToolResult) else _KEPT_TEXT_CHARS
    return message.model_copy(update={"text": head_and_tail(step.settings.mask(message.text), limit)})
