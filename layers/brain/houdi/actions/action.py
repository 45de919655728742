"""The declaration of an action, and what its handler can answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, Literal, TypeVar

from pydantic import BaseModel, ConfigDict

from houdi.actions.context import Context
from houdi.actions.schemas import schema_of
from houdi.chats.events import Button, Event, File, Invocation
from houdi.chats.risk import Risk
from houdi.models.messages import Image
from houdi.roster.people import Role
from houdi.spanish.hearing import Hear
from houdi_common.ports import Json


class Arguments(BaseModel):
    """A field's `description` is for the model. `SkipJsonSchema` hides one from it, and it cannot set that one."""

    model_config = ConfigDict(defer_build=True, allow_inf_nan=False, coerce_numbers_to_str=True)


A = TypeVar("A", bound=Arguments)


@dataclass(frozen=True)
class Prepared(Generic[A]):
    """Exactly what an action is about to do, worked out before the gate decides."""

    args: A
    """With every reference resolved ("el 2", a nickname). The handler gets these, however long approval takes."""
    preview: str
    """Markdown, shown if approval is needed."""
    summary: str = ""
    """One line of plain text for lists of approvals; by default, the start of the preview."""
    risk: Risk | None = None
    guarded: bool | None = None
    """These two override the declaration's."""
    hosts: Sequence[str] = ()
    """By default those that the message names, or else the chat's. With several, the handler runs for each."""
    profile: str | None = None
    """By default, the chat's."""
    binding: Json | None = None
    """What a standing approval is bound to. With None, it cannot be always-allowed."""
    files: Sequence[File] = ()
    """Sent with the preview."""
    answer_within: float | None = None
    """Seconds, in place of the usual life of an approval."""


Content = Literal["outside", "output"]
"""What was read is not what was asked. `outside` (web, mail, documents) restrains the model for as long as it is in
the prompt; `output` (of commands), for the rest of its turn."""


@dataclass(frozen=True)
class Done:
    text: str
    """Markdown for the person, when they asked."""
    for_model: str | None = None
    """The tool's result, when the model asked. By default, `text`."""
    receipt: str | None = None
    """What the person is told when the model asked. By default `text` if something changed or there are files."""
    files: Sequence[File] = ()
    buttons: Sequence[Button] = ()
    content: Content | None = None
    failed: bool = False
    """It ran, and did not work."""
    brief: str = ""
    """One line of plain text, for its row when several hosts answer. By default, the start of `text`."""
    audit: str = ""
    """A few words for the audit trail, such as an exit code or an id."""


@dataclass(frozen=True)
class Consult:
    """Let the model answer, with `material` beside the person's message; or as the tool's result, if it asked."""

    material: str = ""
    question: str | None = None
    """Replaces the person's message, as `/ask X` is asked as `X`."""
    images: Sequence[Image] = ()
    content: Content | None = None
    say: str = ""
    """Said first, by code."""


@dataclass(frozen=True)
class Handover:
    """End this turn in silence, and let `event` answer the same message."""

    event: Event


@dataclass(frozen=True)
class Instead:
    """Go on with another call in this one's place. It passes the gate by itself, and answers whoever asked."""

    call: Invocation
    say: str = ""


Outcome = Done | Consult | Handover | Instead


@dataclass(frozen=True, kw_only=True, eq=False)
class Action(Generic[A]):
    name: str
    domain: str
    summary: str
    """One line of Spanish, for `/help`, menus and, unless `description` is given, the model."""
    arguments: type[A]
    risk: Risk
    run: Callable[[Context, A], Outcome]
    """It is run again from the top after each `on_host`, and after a conflict, so it acts only through its context."""
    prepare: Callable[[Context, A], Prepared[A]] | None = None
    """Raises `Refusal` for what must not even be offered for approval. It changes nothing."""
    slash: Sequence[str] = ()
    """Syntaxes, as `registry.slash` reads them. The first is the one that `/help` shows."""
    examples: Sequence[str] = ()
    """How people ask for it in Spanish."""
    counterexamples: Sequence[str] = ()
    """Sentences that resemble those, and must not run it."""
    hear: Hear | None = None
    """Reads its arguments from a plain request. Without it, the router leaves this action to the model."""
    cue: str = ""
    """A pattern that is found in every folded request that it hears. No other request imports `hear`."""
    role: Role = Role.MEMBER
    tool: str | None = None
    """Its name as a tool. With None, the model cannot ask for it."""
    description: str = ""
    always_offered: bool = False
    """Its tool is declared in full in every request. Any other costs a few words in the index of `use_tool`."""
    offered_if_room: bool = False
    """The same, unless those that always are have taken the room."""
    offered_first: bool = False
    """Its tool heads the list."""
    parameters: Callable[[Context], Json] | None = None
    """Schemas for those of its tool's parameters that depend on which features there are."""
    needs: Callable[[Context], str | None] | None = None
    """Why it cannot be used now, if it cannot. Its tool is then not offered."""
    on_host: bool = False
    """Approvals name the host and the profile, and are bound to them."""
    one_by_one: bool = False
    """With several hosts it is prepared and run once, and goes through `ctx.host_names` by itself."""
    if_declined: str | None = None
    """The action that is run, with the same arguments, if this one's approval is refused, lapses or is voided. No stop
    and no panic keeps that from running."""
    guarded: bool = False
    """It sends data out, changes memory or skills, or schedules work: a model that has read things needs approval."""
    schedules: bool = False
    """A scheduled turn cannot use it."""
    disruptive: bool = False
    """Safe mode blocks it."""
    private: bool = False
    """Its arguments are left out of the audit trail, and its turn out of the history."""
    in_view: bool | None = None
    """Whether the model may read its answer with the next message. By default, unless it is private."""
    about_a_host: bool = False
    """A host's name may stand for "el servidor" in its phrases."""
    undoes: bool = False
    """Using it just after a change in its domain tells the router that the change was a mistake."""
    open_ended: bool = False
    """Its arguments decide what it is about, as with other people's tools, so its domain says nothing of that."""
    saves_attachments: bool = False
    """It is called with the files that a person sends."""
    working: str = "Trabajando"
    """Shown while it runs."""

    @cached_property
    def schema(self) -> Json:
        return schema_of(self.arguments)
