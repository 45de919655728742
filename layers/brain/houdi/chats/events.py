"""Events: the only way in which anything happens to a chat."""

from typing import ClassVar, Literal, Self

from pydantic import Field

from houdi.roster.people import Sender
from houdi_common.ports import Json
from houdi_common.records import Record

# A chat's lanes run side by side, and each runs its events in order.
MAIN = "main"
URGENT = "urgent"
"""`/stop`, `/kill` and `/panic`, which must not wait for a model call."""
SIDE = "side"
"""Timers and notices, which must be punctual. Their handlers are quick."""


class Event(Record):
    KIND: ClassVar[str]
    """Stored with it, so it never changes."""
    NEWS: ClassVar[Literal["outside", "own"] | None] = "outside"
    """What its handler says is news to the model: it may hold `outside` content, or only Houdi's and the person's
    `own` words. None for an event that is part of a turn."""
    RECURS: ClassVar[bool] = False
    """If the clock is set back to before its timer was armed, it fires at once, and its handler arms the next."""


class Packed(Record):
    """An event of any kind, as it is stored. It can be moved about without importing its class."""

    kind: str
    body: Json

    @classmethod
    def of(cls, event: Event) -> Self:
        return cls(kind=event.KIND, body=event.pack())


class Invocation(Record):
    """An action, by name, with its arguments."""

    action: str
    args: Json = Field(default_factory=dict)


class Message(Event):
    """Something that a person asks for, now or on a schedule. It starts a turn."""

    KIND = "message"
    NEWS = None

    sender: Sender
    text: str
    group: bool = False
    """Other people read this chat."""
    quoted: str = ""
    outside: bool = False
    """What it quotes or forwards was written by someone else."""
    written_at: float | None = None
    """Set if the channel delivered it late, as when Houdi was off."""
    origin: Literal["user", "schedule"] = "user"
    calls: list[Invocation] = Field(default_factory=list)
    """Already understood: run these instead of interpreting `text`."""
    hosts: list[str] = Field(default_factory=list)
    """Those that `calls` are for, if not the chat's."""
    grants: list[str] = Field(default_factory=list)
    """Standing approvals that came with it, as `Proposal.digest`s. Only stored schedules set them."""
    use_memory: bool = True
    remember: bool = True
    route: Json = Field(default_factory=dict)
    """The channel's own notes on it, such as its id there. Replies carry them back."""
    later_in: str = ""
    """The chat for what it sets up, such as a reminder, if nobody would see that in this one."""


class Button(Record):
    """Pressing it is the same as sending `command`."""

    label: str
    command: str
    means_yes: bool = False
    """A plain yes to its message presses it."""


class File(Record):
    name: str
    blob: str


class Reply(Record):
    text: str
    """CommonMark."""
    buttons: list[Button] = Field(default_factory=list)
    files: list[File] = Field(default_factory=list)
    route: Json = Field(default_factory=dict)


class Notice(Event):
    """Say something in a chat, from outside it."""

    KIND = "notice"

    reply: Reply


Status = Literal["done", "waiting", "running", "failed"]
