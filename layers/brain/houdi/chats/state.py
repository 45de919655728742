"""A turn as it is stored between steps. A pause is data: nothing waits in memory."""

from typing import Literal

from pydantic import Field

from houdi.base.ids import digest
from houdi.chats.audit import What
from houdi.chats.events import Event, File, Invocation, Message
from houdi.chats.risk import Risk
from houdi.chats.transaction import Delivery
from houdi.models.messages import Image, ModelMessage
from houdi_common.jobs import Ended
from houdi_common.ports import Json, Key
from houdi_common.records import Record

AskedBy = Literal["command", "router", "model", "schedule"]


class Proposal(Record):
    """What the gate judged. An approval is an approval of this, and the handler runs with nothing else."""

    args: Json
    risk: Risk
    guarded: bool
    hosts: list[str]
    profile: str
    chat_profile: str
    """The chat's at the time, which is `profile` unless the action brought its own."""
    preview: str
    summary: str
    setting: str
    """A digest of the hosts, whether they confine, and what the profile allows on each."""
    digest: str
    """Of the action, its binding, the hosts and their profiles."""
    can_stand: bool
    files: list[File] = Field(default_factory=list)
    answer_within: float | None = None


class Approval(Record):
    id: str
    expiry: Key
    """The timer that ends it."""


class JobSlot(Record):
    id: str
    runner: str
    what: str
    ended: Ended | None = None


class Call(Invocation):
    asked_by: AskedBy
    number: int = 0
    """Its place among all the calls of its turn."""
    tool_call: str = ""
    """The model's id for it."""
    proposal: Proposal | None = None
    approval: Approval | None = None
    """Set while it waits for one."""
    was_previewed: bool = False
    approved: bool = False
    cleared: bool = False
    """The gate has let it through."""
    jobs: list[JobSlot] = Field(default_factory=list)
    """In the order in which its handler asked for them."""

    @property
    def running_jobs(self) -> list[JobSlot]:
        return [slot for slot in self.jobs if slot.ended is None]


class Turn(Record):
    id: str
    message: Message
    person: str
    at: float
    """When its message was accepted. "En media hora" counts from here."""
    order: int
    epoch: int
    request: str
    """The id of the message that it is answering now: its own, or the one that approved it."""
    history_end: int

    hosts: list[str] = Field(default_factory=list)
    """Those that the message names."""
    calls: list[Call] = Field(default_factory=list)
    """Still to finish. The first is the current one."""
    calls_made: int = 0
    consulting: bool = False
    """When the calls are done, the model goes on."""
    going_back: bool = False
    """All that is left is an action's `if_declined`."""
    outcomes: list[tuple[str, AskedBy, What]] = Field(default_factory=list)
    """Each action so far, who asked for it, and each thing that the audit trail says of it."""
    notes: dict[str, Json] = Field(default_factory=dict)
    """Features' own packed records, by name, for as long as the turn lasts."""
    said: list[str] = Field(default_factory=list)
    """What code has answered, for the history."""
    worth_keeping: bool = False

    preamble: str | None = None
    """The time and such, fixed at the first model call so that later rounds repeat it byte for byte."""
    material: str = ""
    images: list[Image] = Field(default_factory=list)
    transcript: list[ModelMessage] = Field(default_factory=list)
    """What follows the person's message."""
    rounds: int = 0
    repeats: dict[str, int] = Field(default_factory=dict)
    must_answer: bool = False
    shell: bool = False
    """Commands are offered even if the chat's shell mode is off."""
    domains: list[str] = Field(default_factory=list)
    """Whose tools are explained to the model, with the message."""

    read_outside: bool = False
    read_output: bool = False
    outside_in_history: bool = False

    @property
    def has_read_things(self) -> bool:
        return self.read_outside or self.read_output or self.outside_in_history

    def add_call(self, invocation: Invocation, asked_by: AskedBy, tool_call: str = "") -> None:
        self.calls_made += 1
        self.calls.append(
            Call(
                action=invocation.action,
                args=invocation.args,
                asked_by=asked_by,
                number=self.calls_made,
                tool_call=tool_call,
            )
        )

    def replace_call(self, invocation: Invocation) -> None:
        """The current one."""
        replaced = self.calls.pop(0)
        self.add_call(invocation, replaced.asked_by, replaced.tool_call)
        self.calls.insert(0, self.calls.pop())


class TurnEvent(Event):
    NEWS = None

    turn: str


class Resume(TurnEvent):
    KIND = "turn.resume"


class ApprovalAnswer(TurnEvent):
    KIND = "turn.decision"

    approval: str
    approved: bool
    always: bool = False
    request: str


class ApprovalExpired(TurnEvent):
    KIND = "turn.approval-expired"

    approval: str


class Voided(TurnEvent):
    """Its approval has been withdrawn. Each turn ends in a step of its own, since a commit holds only so much."""

    KIND = "turn.voided"

    state: str
    others: list[str]


class JobEnded(TurnEvent):
    KIND = "turn.job-ended"

    ended: Ended


def turn_key(turn: str) -> Key:
    return Key(f"turn#{turn}")


def turn_id_of(delivery: Delivery) -> str:
    """The turn that an event resumes, or the one that it would start."""
    return str(delivery.event.body.get("turn") or digest(delivery.chat, delivery.id)[:16])
