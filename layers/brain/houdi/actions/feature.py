"""The declaration of a feature: all that it adds to Houdi. Importing one registers nothing."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from houdi.actions.action import Action
from houdi.actions.context import Context
from houdi.actions.domain import Domain
from houdi.actions.finding import Check
from houdi.actions.forgetting import Forgetting, Mention
from houdi.base.services import Services
from houdi.chats.chat import Slot
from houdi.chats.events import Event, Status
from houdi.chats.state import JobSlot
from houdi.chats.step import Step
from houdi.chats.transaction import ChatTransaction
from houdi.roster.host import Host
from houdi.roster.people import Role
from houdi.spanish.hearing import Utterance
from houdi_common.jobs import Ended, Observed, Work
from houdi_common.settings import Section


@dataclass(frozen=True)
class Backup:
    """What a backup leaves out. Work in flight must be: restored later, it would run a second time."""

    skip_partitions: Sequence[str] = ()
    """Prefixes."""
    skip_events: Sequence[type[Event]] = ()
    install_events: Sequence[type[Event]] = ()
    """Timers about these very machines, which a restore also leaves alone."""


@dataclass(frozen=True)
class Names:
    """The person's own names for things, which the router does not know."""

    spell_out: Callable[[Context, Utterance], str | None]
    """The sentence reworded so that one of `actions` can hear it, if it has such a name."""
    actions: Sequence[str]


@dataclass(frozen=True)
class Tip:
    """Something to say, for `/help`. It must work with no model."""

    topic: str
    """One word. `/help TOPIC` explains the actions of every feature that has a tip in it."""
    text: str
    role: Role = Role.MEMBER


@dataclass(frozen=True)
class When:
    """A listener of a turn's end that is called, and so imported, only if the turn meets every condition given."""

    run: Callable[[Context, Status], None]
    actions: Sequence[str] = ()
    """It called one of these."""
    outcome: str = ""
    """One of its calls came to this."""
    slot: str = ""
    """Its chat has the slot of this name."""
    note: str = ""
    """It has this note."""
    text: str = ""
    """A pattern that is found in its message."""

    def __call__(self, ctx: Context, status: Status) -> None:
        turn = ctx.turn
        if (
            (not self.actions or any(action in self.actions for action, _, _ in turn.outcomes))
            and (not self.outcome or any(what == self.outcome for _, _, what in turn.outcomes))
            and (not self.slot or self.slot in ctx.chat.slots)
            and (not self.note or self.note in turn.notes)
            and re.search(self.text, turn.message.text)
        ):
            self.run(ctx, status)


@dataclass(frozen=True, kw_only=True)
class Feature:
    name: str
    actions: Sequence[Action[Any]] = ()
    """In the order in which `/help` and the model get them."""
    domains: Sequence[Domain] = ()
    tips: Sequence[Tip] = ()
    """One or two: those of all features must fit on a phone's screen."""
    events: Mapping[type[Event], Callable[[Step, Any], None]] = field(default_factory=dict)
    """A handler may run twice, so it acts only through its step."""
    lists: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Each kind of numbered list that it shows, and the domains that can then mean "el 2"."""
    settings: Sequence[type[Section]] = ()
    instructions: Sequence[Callable[[Context], Iterable[str]]] = ()
    """Lines for the model that seldom change. They end the system prompt, which providers cache."""
    prompt: Sequence[Callable[[Context], Iterable[str]]] = ()
    """Lines for the model, sent with the newest message."""
    doctor: Sequence[Check] = ()
    live_doctor: Sequence[Check] = ()
    """For `houdi doctor --live`. Each makes one real, harmless round trip, which may cost a little or be seen."""
    forget: Sequence[Callable[[Context, Forgetting], int | None]] = ()
    """Each deletes whatever `matches`, and may return how many things that was. It can be run twice. It stages a few
    writes in `ctx.step`; if they could be dozens, it commits them in transactions of its own."""
    quoting_slots: Sequence[type[Slot]] = ()
    """What a chat keeps of people's words. `/forget` clears those that match."""
    mentions: Sequence[Callable[[Context, Forgetting], Iterable[Mention]]] = ()
    backup: Backup = field(default_factory=Backup)
    names: Sequence[Names] = ()
    addresses: Sequence[Callable[[Context], Iterable[str]]] = ()
    """Names and URLs that the person gave it, and that their looks may therefore reach."""
    prefetch: Sequence[str] = ()
    """The names of a person's preferences that are fetched in a turn's first round trip."""
    schedules: Sequence[Callable[[Context, str, str], bool]] = ()
    """Given an instruction and when it is for, True if this feature takes over scheduling it."""
    on_turn_end: Sequence[Callable[[Context, Status], None]] = ()
    """Each runs inside the turn's last step, before the reply leaves, so it stages writes and reads nothing new.
    Give it as a `When`, or every message will import it."""
    on_heartbeat: Sequence[Callable[[ChatTransaction, Host, Host], None]] = ()
    """Each is given the host before and after. What it keeps in the latter, or stages, commits with the heartbeat."""
    on_observed: Sequence[Callable[[Services, str, Observed], None]] = ()
    """Each is given a runner's name, and what it reports unasked."""
    on_job: Sequence[Callable[[Context, str, Work[Any]], None]] = ()
    """Each is given a runner's name and the work being sent to it. What it stages commits with the job."""
    on_job_end: Sequence[Callable[[Context, JobSlot, Ended], None]] = ()
    """What each stages commits with the step that the result resumes, even if the turn was stopped."""
    briefing: Sequence[Callable[[Context], Iterable[str]]] = ()
    """Paragraphs of Markdown for the daily briefing, written with no model."""
