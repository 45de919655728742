"""A chat's own state, and the keys of everything that lives in its partition.

A chat's id is its address, `channel:where`. One query of its partition gives a step all that it needs to start:
this record, the inbox, the outbox, and orders not yet sent to a runner.
"""

from typing import ClassVar, Literal, TypeVar

from pydantic import Field

from houdi_common.ports import Json, Key
from houdi_common.records import Record

INBOX_ROWS = "in#"
OUTBOX_ROWS = "out#"
ORDER_ROWS = "order#"
EVERYONE = "*"


def partition(chat: str) -> str:
    return f"chat#{chat}"


def chat_key(chat: str) -> Key:
    return Key(partition(chat), "chat")


def channel_of(chat: str) -> str:
    return chat.partition(":")[0]


class Slot(Record):
    """A feature's own small state in the chat, such as a setting or the last list. It costs no extra read."""

    NAME: ClassVar[str]


S = TypeVar("S", bound=Slot)


class Wait(Record):
    """A paused turn, and what it waits for."""

    turn: str
    person: str
    on: Literal["approval", "job"]
    id: str = ""
    """The approval's."""
    summary: str = ""
    expires_at: float = 0
    epoch: int = 0
    asked: int = 0
    """When, as a place in the inbox. A yes from before then cannot be an answer to it."""


class Chat(Record):
    id: str
    sequence: int = 0
    """Numbers its replies and its history."""
    model: str | None = None
    agent: str | None = None
    host: str | None = None
    shell_mode: bool = True
    safe_mode: bool = False
    history_start: int = 0
    """Earlier turns are no longer sent to the model."""
    stopped: dict[str, int] = Field(default_factory=dict)
    """For a person, or `EVERYONE`: their messages up to this place in the inbox were stopped."""
    waits: list[Wait] = Field(default_factory=list)
    slots: dict[str, Json] = Field(default_factory=dict)

    def next_number(self) -> int:
        self.sequence += 1
        return self.sequence

    def slot(self, kind: type[S]) -> S | None:
        return kind.unpack(self.slots[kind.NAME]) if kind.NAME in self.slots else None

    def keep(self, slot: Slot) -> None:
        self.slots[slot.NAME] = slot.pack()

    def clear(self, kind: type[Slot]) -> None:
        self.slots.pop(kind.NAME, None)

    def was_stopped(self, person: str, order: int) -> bool:
        return order <= max(self.stopped.get(person, 0), self.stopped.get(EVERYONE, 0))
