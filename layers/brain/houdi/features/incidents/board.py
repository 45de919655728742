"""One person's open incidents, as one step changes them.

Only steps in `board_chat(person)` open or close one, so two failures with one cause can never race into two incidents.
"""

from functools import cache, partial

from houdi.base.ids import short_id
from houdi.base.markdown import code
from houdi.chats.events import Event, Notice, Reply
from houdi.chats.step import SYSTEM, Step
from houdi.features.incidents import messages, quotas
from houdi.features.incidents.incident import Alarm, Incident, Member, open_incidents
from houdi.features.incidents.settings import Escalated, Escalation, IncidentSettings, escalated_key, escalation_key
from houdi.features.incidents.silences import EVERYONE, Silence, silenced_until, silences_of
from houdi.roster import people
from houdi.roster.host import host_names
from houdi_common.limits import watches as limits
from houdi_common.limits.core import TRANSACTION_ITEMS

_MENDING_SECONDS = 240
"""How long the rest of an incident has to follow the part that recovered."""
_RESTART_LOOK_SECONDS = 15
"""A restart's silence usually ends before its time, and tells nobody."""
_WRITES_PER_INCIDENT = 12
_SPARE_WRITES = 25


def board_chat(person: str) -> str:
    return f"{SYSTEM}:incidents-{person}"


class Signal(Event):
    """An alarm, or its end, from outside the board's chat."""

    KIND = "incident.signal"

    person: str
    source: str
    alarm: Alarm | None = None
    known: bool = False
    since: float | None = None
    recovery: str | None = None
    """With neither this nor `alarm`, the source is no longer watched."""


class Review(Event):
    """Time has passed for an incident, or a silence was lifted."""

    KIND = "incident.review"

    person: str
    incident: str = ""
    onwards: bool = False
    """Also for all those whose id follows it."""


class Board:
    """Report with `fire`, `recover` and `drop` until it `is_full`, and then `settle`, which does the telling."""

    def __init__(self, step: Step, person: str) -> None:
        self._step, self._person, self._now = step, person, step.now
        self.open = open_incidents(step, person)
        self._touched: dict[str, Incident] = {}
        # Not `cached_property`: on Python 3.11 its lock would make every board wait for one slow read.
        self._silences_of = cache(partial(silences_of, step))

    @property
    def is_full(self) -> bool:
        """One more incident might not fit in this step's commit."""
        responses = sum(bool(member.response) for each in self._touched.values() for member in each.members)
        needed = len(self._step.writes) + _WRITES_PER_INCIDENT * len(self._touched) + 2 * responses
        return needed > TRANSACTION_ITEMS - _SPARE_WRITES

    def has(self, source: str) -> bool:
        return self._find(source) is not None

    def is_under_maintenance(self, source: str) -> bool:
        found = self._find(source)
        return bool(found and self._under_maintenance(found[1]))

    def fire(self, alarm: Alarm, *, known: bool = False, since: float | None = None) -> None:
        """`known` is for what the person has just been told some other way."""
        member = Member(**dict(alarm), started=since or self._now, heard=self._now)
        if (found := self._find(alarm.source)) and found[1].kind != alarm.kind:
            self.drop(alarm.source)
        elif found:
            incident, earlier = found
            earlier.heard = self._now
            if alarm.kind == "event":
                incident.members = [member.model_copy(update={"started": earlier.started, "times": earlier.times + 1})]
                incident.told_at = None
            self.touch(incident)
            return
        incident = next((each for each in self.open if self._shares_cause(each, alarm)), None) or self._begin(known)
        if sum(bool(each.evidence) for each in incident.members) >= messages.WITH_EVIDENCE:
            member.evidence = ""
        incident.members.append(member)
        self.touch(incident)

    def recover(self, source: str, recovery: str, note: str = "") -> None:
        if found := self._find(source):
            incident, member = found
            member.ended, member.recovery, member.note = self._now, recovery, note
            incident.mending_since = incident.mending_since or self._now
            self.touch(incident)

    def drop(self, source: str) -> None:
        """It ends with no word, because it is no longer watched."""
        if found := self._find(source):
            incident, member = found
            member.ended = self._now
            if not incident.failing and incident.mending_since is None:
                incident.told_at = None
            self.touch(incident)

    def touch(self, incident: Incident) -> None:
        self._touched[incident.id] = incident

    def settle(self) -> None:
        step = self._step
        for incident in self._touched.values():
            if incident.timer:
                step.delete(incident.timer)
            self._respond(incident)
            due = self._attend(incident) if incident.failing else None
            if due is None:
                self._close(incident)
            else:
                due = min(due, self._now + _RESTART_LOOK_SECONDS) if self._restarts else due
                review = Review(person=self._person, incident=incident.id)
                incident.timer = step.arm(board_chat(self._person), review, due)
                step.put(incident.key, incident)

    @property
    def _silences(self) -> list[Silence]:
        return [*self._silences_of(self._person), *self._restarts]

    @property
    def _restarts(self) -> list[Silence]:
        return self._silences_of(EVERYONE)

    def _find(self, source: str) -> tuple[Incident, Member] | None:
        return next(((each, m) for each in self.open for m in each.failing if m.source == source), None)

    def _begin(self, known: bool) -> Incident:
        incident = Incident(id=short_id(5), person=self._person, members=[])
        if known:
            incident.told_at, incident.acknowledged_by = self._now, self._person
        self.open.append(incident)
        return incident

    def _shares_cause(self, incident: Incident, alarm: Alarm) -> bool:
        if (incident.first.chat, incident.first.kind) != (alarm.chat, alarm.kind):
            return False
        if self._now - incident.started > limits.JOIN_SECONDS or len(incident.members) >= limits.INCIDENT_MEMBERS:
            return False
        return any(
            {*member.causes, *member.explained_by}.intersection(alarm.causes)
            or set(member.causes).intersection(alarm.explained_by)
            for member in incident.failing
        )

    def _respond(self, incident: Incident) -> None:
        for member in incident.failing:
            if member.response and not self._under_maintenance(member):
                self._step.post(board_chat(self._person), member.response)
                member.response = None

    def _under_maintenance(self, member: Member) -> float | None:
        return silenced_until([each for each in self._silences if each.maintenance], member, self._now)

    def _silenced_until(self, members: list[Member]) -> float | None:
        ends = [silenced_until(self._silences, member, self._now) for member in members]
        return min(filter(None, ends)) if all(ends) else None

    def _attend(self, incident: Incident) -> float | None:
        """Says what is due. Gives when to look again, or None if the incident is over."""
        first, heard = incident.first, max(member.heard for member in incident.members)
        silenced = self._silenced_until(incident.failing)
        if first.kind == "event":
            if incident.told_at is None and not silenced:
                self._tell(incident, messages.alert(incident))
            incident.told_at, first.response = self._now, None
            return closes if (closes := heard + limits.SELF_CLOSING_SECONDS) > self._now else None
        stale = (heard if first.outside else self._now) + limits.UNHEARD_DAYS * 86_400
        if stale <= self._now:
            return None
        waiting = [self._under_maintenance(member) for member in incident.failing if member.response]
        if silenced:
            return min(filter(None, [silenced, *waiting]))
        if incident.told_at is None:
            self._tell(incident, messages.alert(incident))
            incident.told_at, incident.mending_since = self._now, None
        return min(filter(None, [stale, *waiting, self._follow_up(incident), self._insist(incident)]))

    def _follow_up(self, incident: Incident) -> float | None:
        if incident.mending_since is None:
            return None
        if (due := incident.mending_since + _MENDING_SECONDS) > self._now:
            return due
        self._tell(incident, messages.partial_recovery(incident))
        incident.mending_since = None
        return None

    def _insist(self, incident: Incident) -> float | None:
        step, steps = self._step, (self._repeat, self._escalate)
        if incident.acknowledged_by or incident.first.kind == "blind" or incident.reminders >= len(steps):
            return None
        assert incident.told_at is not None
        wait = step.settings(IncidentSettings).houdi_alert_repeat_seconds
        if incident.told_at + wait <= self._now:
            steps[incident.reminders](incident)
            incident.reminders, incident.told_at = incident.reminders + 1, self._now
        return incident.told_at + wait

    def _repeat(self, incident: Incident) -> None:
        self._tell(incident, messages.reminder(incident, self._now))

    def _escalate(self, incident: Incident) -> None:
        second = self._step.read(Escalation, escalation_key(self._person))
        if second and second.chat != incident.first.chat:
            incident.escalated_to = second.chat
            self._step.put(escalated_key(second.chat, incident.id), Escalated(incident=incident.open_key))
            reply = messages.reminder(incident, self._now, of=code(incident.first.chat))
            self._step.post(second.chat, Notice(reply=reply))

    def _close(self, incident: Incident) -> None:
        step, recovered = self._step, not incident.failing
        for member in incident.failing:
            member.ended = member.heard if member.kind == "event" else self._now
        incident.ended, incident.timer = max(member.ended or 0 for member in incident.members), None
        # A restart's silence does not count: whoever was alerted, and restarted it, wants to hear that it worked.
        muted = all(silenced_until(self._silences_of(self._person), member, self._now) for member in incident.members)
        if recovered and incident.told_at is not None and not muted:
            reply = messages.recovery(incident, self._now)
            self._tell(incident, reply)
            if incident.escalated_to:
                step.post(incident.escalated_to, Notice(reply=Reply(text=reply.text)))
        if incident.escalated_to:
            step.delete(escalated_key(incident.escalated_to, incident.id))
        step.delete(incident.open_key)
        step.put(incident.key, incident, expires_at=self._now + limits.INCIDENT_DAYS * 86_400)

    def _tell(self, incident: Incident, reply: Reply) -> None:
        if quotas.allows(self._step, incident.first):
            self._step.post(incident.first.chat, Notice(reply=reply))


def signalled(step: Step, signal: Signal) -> None:
    board = Board(step, signal.person)
    if signal.alarm:
        board.fire(signal.alarm, known=signal.known, since=signal.since)
    elif signal.recovery is None:
        board.drop(signal.source)
    elif board.has(signal.source):
        board.recover(signal.source, signal.recovery)
    else:  # It failed before there were incidents.
        step.post(people.home_chat(step.settings), Notice(reply=Reply(text=signal.recovery)))
    board.settle()


def review(step: Step, event: Review) -> None:
    board = Board(step, event.person)
    later = [incident for incident in board.open if incident.id >= event.incident]
    for incident in sorted(later, key=lambda each: each.id):
        if incident.id == event.incident or event.onwards:
            if board.is_full:
                step.continue_with(event.model_copy(update={"incident": incident.id}))
                break
            board.touch(incident)
            _drop_removed_hosts(step, board, incident)
    board.settle()


def _drop_removed_hosts(step: Step, board: Board, incident: Incident) -> None:
    """Nothing will ever report their recovery."""
    for member in incident.failing:
        is_the_hosts = member.source == f"host:{member.host}" or (member.host and not member.elsewhere)
        if is_the_hosts and member.host not in host_names(step.settings, step):
            board.drop(member.source)
