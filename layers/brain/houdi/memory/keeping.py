"""Putting turns and notes in the archive, and asking for the background work that this leaves."""

import secrets

from pydantic import Field

from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.base.ids import digest
from houdi.chats.chat import Slot
from houdi.chats.events import Event, Status
from houdi.chats.step import SYSTEM, Step
from houdi.chats.transaction import ChatTransaction
from houdi.memory import archive, history, summaries
from houdi.memory.entries import ASSISTANT, Entry, Shelf
from houdi.models.messages import AssistantMessage
from houdi_common.limits import memory as limits
from houdi_common.records import Record
from houdi_common.text import head_and_tail, well_formed

WINDOW = "memory.window"


class Window(Record):
    """In a turn's notes: how much history the model was sent."""

    turns: int
    chars: int


class Backlog(Slot):
    NAME = "memory.backlog"

    rows: dict[str, int] = Field(default_factory=dict)
    """For each owner who has talked here, the turns since sealing was last asked for."""


class Seal(Event):
    KIND = "memory.seal"

    owner: str
    chat: str


def seal(step: Step, event: Seal) -> None:
    archive.seal(step.services, Shelf(event.owner, event.chat))


def add_note(
    changes: ChatTransaction, owner: str, text: str, at: float, *, speaker: str = "", outside: bool = False
) -> bool:
    """False if the last note already says the same."""
    text = checked_note(changes.services.settings.mask(text))
    shelf = Shelf(owner)
    snapshot = archive.Snapshot(changes.services, shelf)
    if snapshot.tail and snapshot.tail[-1].text == text:
        return False
    archive.append(changes, shelf, [note(text, at)._replace(speaker=speaker, outside=outside)])
    if len(snapshot.rows) + 1 >= limits.TAIL_ROWS:
        _in_background(changes, shelf, Seal(owner=owner, chat=""))
    return True


def note(text: str, at: float) -> Entry:
    name = f"nota-{secrets.token_hex(6)}"
    return Entry(name, at, "", text, turn=name)


def checked_note(text: str) -> str:
    text = well_formed(text).strip()
    if not text:
        raise Refusal("La nota está vacía.")
    if len(text) > limits.NOTE_CHARS:
        raise Refusal(f"No la guardé: una nota admite hasta {limits.NOTE_CHARS} caracteres, y esta tiene {len(text)}.")
    return text


def archive_turn(ctx: Context, status: Status) -> None:
    """What was said to the model is kept even if the model failed."""
    turn, shelf = ctx.turn, history.shelf_of(ctx.chat.id, ctx.turn)
    backlog = ctx.chat.slot(Backlog) or Backlog()
    if shelf.owner not in backlog.rows:
        archive.register(ctx.step, shelf)
        backlog.rows[shelf.owner] = 0
    if turn.message.remember and (turn.worth_keeping or turn.consulting) and (entries := _entries(ctx)):
        archive.append(ctx.step, shelf, entries)
        backlog.rows[shelf.owner] = (backlog.rows[shelf.owner] + 1) % limits.TAIL_ROWS
        if backlog.rows[shelf.owner] == 0:
            _in_background(ctx.step, shelf, Seal(owner=shelf.owner, chat=shelf.chat))
        window = Window.unpack(turn.notes[WINDOW]) if turn.rounds and WINDOW in turn.notes else None
        if window and summaries.is_due(window.turns + 1, window.chars + sum(len(entry.text) for entry in entries)):
            _in_background(ctx.step, shelf, summaries.Summarise(owner=shelf.owner, chat=shelf.chat))
    ctx.chat.keep(backlog)


def _entries(ctx: Context) -> list[Entry]:
    turn, message = ctx.turn, ctx.turn.message
    answers = [said.text for said in turn.transcript if isinstance(said, AssistantMessage) and said.text]

    def kept(text: str) -> str:
        return head_and_tail(ctx.settings.mask(well_formed(text)), limits.ARCHIVED_CHARS).strip()

    asked = Entry(f"{turn.id}-p", turn.at, message.sender.name, kept(message.text), turn.id)
    reply = kept("\n\n".join([*turn.said, *answers]))
    answered = Entry(f"{turn.id}-r", turn.at, ASSISTANT, reply, turn.id, turn.read_outside)
    return [entry for entry in (asked, answered) if entry.text]


def _in_background(changes: ChatTransaction, shelf: Shelf, event: Event) -> None:
    changes.post(f"{SYSTEM}:memory-{digest(shelf.owner)[:16]}", event)
