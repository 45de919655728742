"""`CONTINUITY.md`: the summary that takes the place of a chat's older turns. It is written in the background."""

from pathlib import Path

from houdi.base.errors import Refusal
from houdi.base.ids import digest
from houdi.base.logs import log
from houdi.base.transaction import Transaction
from houdi.chats.chat import Chat, chat_key
from houdi.chats.events import Event
from houdi.chats.step import Step
from houdi.memory import history
from houdi.memory.archive import ROWS_PER_COMMIT
from houdi.memory.entries import ASSISTANT, Shelf
from houdi.memory.history import Exchange
from houdi.models import gateway
from houdi.models.messages import AssistantMessage, Request, UserMessage
from houdi.models.providers import ModelSettings
from houdi_common.limits import core as core_limits
from houdi_common.limits import memory as limits
from houdi_common.ports import Key
from houdi_common.records import Record
from houdi_common.settings import BadSetting
from houdi_common.text import head_and_tail, shorten

# Summarising starts before the history overflows and cuts it far back, so the prompt's prefix changes only then.
_FULL = 0.8
_KEPT_TURNS, _KEPT_CHARS = 8, core_limits.HISTORY_CHARS // 3
_READ_CHARS, _MESSAGE_CHARS, _DIGEST_LINE_CHARS = 30_000, 1_200, 160


class Continuity(Record):
    text: str = ""
    upto: int = 0
    """The number of the last exchange that it stands for."""
    written_in: int = 0
    """The chat's `history_start` at the time. After `/new` it is another conversation's summary."""


class Summarise(Event):
    KIND = "memory.summarise"

    owner: str
    chat: str


def continuity_key(shelf: Shelf) -> Key:
    return Key(f"files#{shelf.owner}", f"continuity#{shelf.chat}")


def current(records: Transaction, shelf: Shelf, chat: Chat) -> Continuity:
    stored = records.read(Continuity, continuity_key(shelf))
    if stored and stored.written_in == chat.history_start:
        return stored
    return Continuity(upto=chat.history_start, written_in=chat.history_start)


def is_due(turns: int, chars: int) -> bool:
    return turns >= core_limits.HISTORY_TURNS * _FULL or chars >= core_limits.HISTORY_CHARS * _FULL


def summarise(step: Step, event: Summarise) -> None:
    """The archive has every turn, so the history's rows go once they are summarised."""
    shelf = Shelf(event.owner, event.chat)
    chat = step.read(Chat, chat_key(event.chat)) or Chat(id=event.chat)
    before, stored = current(step, shelf, chat), history.stored(step, shelf)
    live = [exchange for exchange in stored if exchange.number > before.upto]
    if not is_due(len(live), sum(exchange.chars for exchange in live)) or not (older := _older(live)):
        return
    material = f"Resumen anterior:\n{before.text or '(ninguno)'}\n\nMensajes:\n{_transcript(older)}"
    text = step.remembering(digest(material), lambda: _ask(step, chat, material)) or _digest(before.text, older)
    upto = older[-1].number
    step.put(continuity_key(shelf), Continuity(text=text, upto=upto, written_in=chat.history_start))
    for exchange in [exchange for exchange in stored if exchange.number <= upto][:ROWS_PER_COMMIT]:
        step.delete(history.history_key(event.chat, exchange.number))


def _older(live: list[Exchange]) -> list[Exchange]:
    kept = 1
    while kept < min(_KEPT_TURNS, len(live)) and sum(exchange.chars for exchange in live[-kept - 1 :]) <= _KEPT_CHARS:
        kept += 1
    return live[:-kept]


def _transcript(exchanges: list[Exchange]) -> str:
    """Nothing from outside goes in, so a summary never has to restrain the model."""
    lines = []
    for exchange in exchanges:
        lines.append(f"Persona: {head_and_tail(exchange.words, _MESSAGE_CHARS)}")
        last = exchange.messages[-1]
        if isinstance(last, AssistantMessage) and not exchange.outside:
            lines.append(f"{ASSISTANT}: {head_and_tail(last.text, _MESSAGE_CHARS)}")
    return head_and_tail("\n".join(lines), _READ_CHARS)


def _ask(step: Step, chat: Chat, material: str) -> str:
    try:
        request = Request(
            model=gateway.model_for(step.settings, chat.model),
            system=Path(__file__).with_name("summary.md").read_text(encoding="utf-8").strip(),
            messages=[UserMessage(text=material)],
            max_output_tokens=step.settings(ModelSettings).openai_max_output_tokens,
            purpose="summary",
        )
        return shorten(gateway.complete(step.services, request).message.text.strip(), limits.SUMMARY_CHARS)
    except (Refusal, BadSetting) as error:
        log.warning("a summary was made without the model: %s", type(error).__name__)
        return ""


def _digest(before: str, exchanges: list[Exchange]) -> str:
    """With no model: the earlier summary, and the start of the last things that the person said."""
    kept = before[: limits.SUMMARY_CHARS // 2]
    lines = [f"- {shorten(' '.join(exchange.words.split()), _DIGEST_LINE_CHARS)}" for exchange in exchanges]
    while len(text := "\n".join([kept, *lines]).strip()) > limits.SUMMARY_CHARS:
        lines.pop(0)
    return text
