"""What an action's handler can see and do."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar, cast
from zoneinfo import ZoneInfo

from houdi.base.errors import Halt, OutcomeUnknown, Refusal
from houdi.base.markdown import block, plain
from houdi.base.settings import PolicySettings
from houdi.chats import asked, effects
from houdi.chats.chat import Chat
from houdi.chats.events import Button, File, Reply
from houdi.chats.state import Call, Turn
from houdi.chats.step import Step
from houdi.roster.host import Host, first_host, host_named
from houdi.roster.people import Person, Role
from houdi.roster.preferences import zone_of
from houdi_common.jobs import Ended, Work
from houdi_common.ports import Key
from houdi_common.profiles import Profile
from houdi_common.records import Record

R = TypeVar("R", bound=Record)

CONFINED_PROFILE = "operator"


@dataclass
class NeedsHost(Exception):
    """Pauses the turn. When the jobs have ended, the handler runs again and gets their results at the same place."""

    runners: Sequence[str]
    work: Work[Any]
    announce: str
    wait_if_offline: bool
    quiet: bool
    ttl: float | None


def why_it_ended(ended: Ended) -> str:
    """Of a job that was cut short."""
    return ended.reason + (f"\n\nAlcanzó a imprimir:\n\n{block(ended.output)}" if ended.output.strip() else "")


class Context:
    """`step` is also the transaction: `step.read`, `step.put`, `step.arm` and the like commit with the reply."""

    def __init__(self, step: Step, turn: Turn, person: Person) -> None:
        self.step = step
        self.turn = turn
        self.person = person
        self.services = step.services
        self.settings = step.settings
        self._jobs_replayed = 0
        self._hosts: dict[str, Host] = {}
        self._one_of_several: str | None = None

    @property
    def chat(self) -> Chat:
        return self.step.chat

    @property
    def chat_for_later(self) -> str:
        """Where a reminder or a watch that is set up now should speak."""
        return self.turn.message.later_in or self.chat.id

    @property
    def call(self) -> Call:
        return self.turn.calls[0]

    @property
    def now(self) -> float:
        return self.step.now

    @property
    def zone(self) -> ZoneInfo:
        return zone_of(self.settings, self.step, self.person.id)

    @property
    def host_names(self) -> list[str]:
        """Those that the current call was judged for; or else those that the message names; or else the chat's."""
        proposal = self.call.proposal if self.turn.calls else None
        return proposal.hosts if proposal else self.turn.hosts or [self.chat.host or first_host(self.settings)]

    @property
    def host(self) -> Host:
        name = self._one_of_several or self.host_names[0]
        if name not in self._hosts:
            self._hosts[name] = host_named(self.step, name)
        return self._hosts[name]

    def for_host(self, name: str, place: int = 0) -> "Context":
        """This context as one of several hosts sees it. `place` is that of its job among the call's."""
        one = Context(self.step, self.turn, self.person)
        one._one_of_several, one._jobs_replayed = name, place
        return one

    @property
    def chat_profile_name(self) -> str:
        """The chat's profile, unless it is unconfined and this person is not an admin."""
        name = self.chat.agent or self.settings(PolicySettings).default_agent
        if self.person.role < Role.ADMIN:
            profile = self.host.profiles(self.services).get(name)
            return name if profile and profile.workspace_only else CONFINED_PROFILE
        return name

    @property
    def profile_name(self) -> str:
        proposal = self.call.proposal if self.turn.calls else None
        return proposal.profile if proposal else self.chat_profile_name

    @property
    def profile(self) -> Profile:
        return self.host.profile(self.services, self.profile_name)

    def say(
        self, text: str, *, buttons: Sequence[Button] = (), files: Sequence[File] = (), by_model: bool = False
    ) -> None:
        self.step.say(Reply(text=text, buttons=list(buttons), files=list(files), route=self.turn.message.route))
        asked.note(self.step, self.step.replies[-1], person=self.turn.person, turn=self.turn.id, by_model=by_model)

    def on_host(self, work: Work[R], *, announce: str = "", ttl: float | None = None) -> R:
        """Have the runner do `work`. `announce` is said once, first. Raises `Refusal` unless it was done.

        The first call raises `NeedsHost`, which takes back whatever the handler has staged; do not catch it.
        """
        (ended,) = self._jobs(NeedsHost([self.host.name], work, announce, wait_if_offline=True, quiet=False, ttl=ttl))
        if ended.status == "done":
            return cast(R, work.RESULT.unpack(ended.result))
        if ended.status in ("failed", "refused"):
            raise Refusal(plain(ended.reason))
        raise (OutcomeUnknown if ended.status == "unknown" else Halt)(why_it_ended(ended))

    def on_hosts(
        self, runners: Sequence[str], work: Work[R], *, announce: str = "", quiet: bool = False
    ) -> dict[str, R | Ended]:
        """The same on several runners at once. One that is offline, or fails, gives its `Ended` instead."""
        endings = self._jobs(NeedsHost(runners, work, announce, wait_if_offline=False, quiet=quiet, ttl=None))
        return {
            runner: cast(R, work.RESULT.unpack(ended.result)) if ended.status == "done" else ended
            for runner, ended in zip(runners, endings, strict=True)
        }

    def once(self, kind: type[R], effect: Callable[[], R], *, if_unknown: str) -> R:
        """Do something outside that must never happen twice, such as sending mail. One per call."""
        return effects.once(self.step, self._effect_key, kind, effect, if_unknown)

    @property
    def has_acted(self) -> bool:
        """An earlier run of this step began the call's `once`, so a stop or a panic came too late for it."""
        return bool(self.turn.calls) and effects.was_started(self.step, self._effect_key)

    @property
    def _effect_key(self) -> Key:
        return effects.effect_key(self.turn.id, self.call.number)

    def forget_jobs(self) -> None:
        """Between `prepare` and the handler, whose jobs are counted apart."""
        self.call.jobs, self._jobs_replayed = [], 0

    def _jobs(self, need: NeedsHost) -> list[Ended]:
        first, self._jobs_replayed = self._jobs_replayed, self._jobs_replayed + len(need.runners)
        endings = [slot.ended for slot in self.call.jobs[first : self._jobs_replayed] if slot.ended]
        if len(endings) < len(need.runners):
            raise need
        return endings
