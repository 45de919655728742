"""A watch's news, from a runner or from outside, becomes an alarm or a recovery."""

from datetime import datetime

from houdi.base.ids import digest
from houdi.base.markdown import code, plain
from houdi.base.services import Services
from houdi.base.transaction import Transaction
from houdi.chats.events import SIDE, Event, Packed
from houdi.chats.inbox import accept
from houdi.chats.step import Step
from houdi.chats.transaction import ChatTransaction
from houdi.features.changes import history
from houdi.features.incidents.board import Board, Signal, board_chat
from houdi.features.incidents.incident import Alarm, Quota
from houdi.features.watches.check import quoted, shown
from houdi.features.watches.watch import Watch, port_cause, role_behind, start, stop, tell_checker, watch_key
from houdi.roster.people import Role
from houdi.roster.preferences import zone_of
from houdi_common.jobs import Observed
from houdi_common.limits import watches as limits
from houdi_common.text import shorten
from houdi_common.watching.checks import OBSERVATIONS_PER_REPORT, Observation, Reading

RESTARTABLE = ("unit", "container")
_CLOCK_DRIFT_SECONDS = 300
_CHANGES_SEARCHED = 20


class Seen(Event):
    KIND = "watch.seen"

    person: str
    observations: list[Observation]
    inside: Reading | None = None
    """What the first of them looks like from its host, when it fails from outside."""
    silent_host: bool = False
    """That host did not answer."""
    own_network: bool = False
    """Everything failed at once, so the fault may be the checker's."""


class RemedyDue(Event):
    KIND = "watch.remedy-due"

    person: str
    watch: str
    after: float | None = None
    """Set for a further attempt: when the one before it began."""


def receive(services: Services, runner: str, report: Observed) -> None:
    """A runner is believed only about the watches that it was given."""
    records, by_person = Transaction(services.store), dict[str, list[Observation]]()
    observations = report.observations[:OBSERVATIONS_PER_REPORT]
    records.fetch(watch_key(each.person, each.watch) for each in observations)
    for each in observations:
        watch = records.read(Watch, watch_key(each.person, each.watch))
        if watch and watch.checker == runner and watch.pulse is None:
            by_person.setdefault(watch.person, []).append(each)
    for person, own in by_person.items():
        once = digest(runner, [(each.watch, each.at) for each in own])
        accept(services, board_chat(person), Seen(person=person, observations=own), id=once, lane=SIDE)


def seen(step: Step, event: Seen) -> None:
    board = Board(step, event.person)
    step.fetch(watch_key(event.person, each.watch) for each in event.observations)
    for place, observation in enumerate(event.observations):
        if board.is_full:
            step.continue_with(event.model_copy(update={"observations": event.observations[place:], "inside": None}))
            break
        watch = step.read(Watch, watch_key(event.person, observation.watch))
        if watch is None or watch.paused or _is_stale(watch, observation, step.now):
            continue
        if role_behind(step.settings, step, watch) is None:
            stop(step, watch)
        else:
            _apply(step, board, watch, observation, event)
    board.settle()


def _is_stale(watch: Watch, observation: Observation, now: float) -> bool:
    """Reports overtake each other. An event is news in any order, and a clock that was ahead must not mute a watch."""
    if observation.at == watch.reported_at:
        return True
    overtaken = observation.at < watch.reported_at <= now + _CLOCK_DRIFT_SECONDS
    return overtaken and not (watch.check.is_event and observation.reading.state == "failing")


def _apply(step: Step, board: Board, watch: Watch, observation: Observation, event: Seen) -> None:
    reading, was_firing, was_blind = observation.reading, watch.firing, watch.unreadable
    served_by = watch.served_by
    watch.note(reading)
    if watch.served_by != served_by:
        tell_checker(step, watch)
    watch.shown, watch.reported_at = shown(reading), observation.at
    if reading.state == "ok":
        if was_firing or was_blind:
            recover(board, watch, f"Ahora: {watch.shown}.")
    elif watch.check.is_event or (was_firing, was_blind) != (watch.firing, watch.unreadable):
        alarm = alarm_of(watch, reading)
        if watch.outside:
            _add_the_view_from_inside(alarm, watch, event)
        evidence = [alarm.evidence, quoted(observation.evidence, limits.EVIDENCE_CHARS)]
        if alarm.kind != "blind" and role_behind(step.settings, step, watch) is Role.ADMIN:
            evidence.append(_last_change(step, watch))
        alarm.evidence = "\n\n".join(filter(None, evidence))
        board.fire(alarm)
    step.put(watch.key, watch)


def _last_change(step: Step, watch: Watch) -> str:
    recent = step.remembering("changes", lambda: history.latest(step, _CHANGES_SEARCHED, since=step.now - 86_400))
    entry = next((each for each in recent if each.host == watch.host and each.kind != "workspace"), None)
    if entry is None:
        return ""
    when = datetime.fromtimestamp(entry.at, zone_of(step.settings, step, watch.person))
    return (
        f"Último cambio, el {when:%d/%m} a las {when:%H:%M}: {code(shorten(entry.why, 120))} "
        f"({entry.state_in_words(step.now)}). Lo ves con `/changes {entry.shown_id}`."
    )


def recover(board: Board, watch: Watch, recovery: str) -> None:
    note = ""
    if watch.remedy and watch.remedy.awaits_proof:
        watch.remedy.awaits_proof = False
        note = f"El remedio funcionó: {code(shorten(' ; '.join(watch.remedy.commands), 200))}."
    board.recover(watch.source, recovery, note)


def alarm_of(watch: Watch, reading: Reading) -> Alarm:
    check, failing = watch.check, reading.state == "failing"
    alarm = Alarm(
        source=watch.source,
        kind="event" if failing and check.is_event else "failure" if failing or reading.unreachable else "blind",
        chat=watch.chat,
        route=watch.route,
        host=watch.host,
        elsewhere=watch.outside or watch.pulse is not None,
        name=check.name,
        problem=check.problem(reading),
        detail=f"Ahora: {shown(reading)}." if failing else f"{shown(reading)}.",
        causes=_places(watch, reading) if watch.address else watch.programs,
        explained_by=[*watch.programs, port_cause(watch.host, watch.address.rpartition(":")[2])]
        if watch.address
        else [],
        quota=Quota(origin=watch.source, name=check.name, messages=limits.WATCH_MESSAGES, seconds=600),
        watched_since=watch.created,
    )
    if alarm.kind == "blind":
        alarm.causes, alarm.explained_by = [f"blind:{watch.host}:{digest(reading.detail, reading.excerpt)}"], []
    if failing and check.subject == "log":
        alarm.detail = f"Hay {plain(shorten(reading.detail, 100))}."
        alarm.evidence = quoted(reading.excerpt, limits.EVIDENCE_CHARS)
    if failing and watch.remedy:
        alarm.response = Packed.of(RemedyDue(person=watch.person, watch=watch.id))
    elif failing and check.subject in RESTARTABLE:
        alarm.restart = f"/watch repair {watch.id}"
    return alarm


def _places(watch: Watch, reading: Reading) -> list[str]:
    """A page that fails says nothing of the next one. A port that is shut does, and so does another machine."""
    if not reading.unreachable:
        return []
    machine = watch.address.rpartition(":")[0]
    shared = [watch.address] if machine.startswith("127.") or machine == "::1" else [watch.address, machine]
    return [f"address:{watch.checker}:{place}" for place in shared]


def _add_the_view_from_inside(alarm: Alarm, watch: Watch, event: Seen) -> None:
    host, first = code(watch.host), event.observations[0].watch == watch.id
    if event.silent_host:
        alarm.causes.append(f"host:{watch.host}")
        alarm.evidence = f"El equipo {host} tampoco me contesta: puede estar apagado o sin red."
    elif event.inside and first and event.inside.state == "ok":
        alarm.evidence = (
            f"**Desde dentro funciona, y desde fuera no**: visto desde {host}, {shown(event.inside)}. "
            "Revisa el firewall, el DNS o el proveedor."
        )
    elif event.inside and first:
        alarm.evidence = f"Falla desde fuera y también desde dentro, en {host}: {shown(event.inside)}."
    if event.own_network:
        alarm.causes.append("network")
        alarm.evidence += "\n\nFalló a la vez todo lo que reviso desde fuera: puede que sea mi propia conexión."
        alarm.evidence = alarm.evidence.strip()


def already_failing(changes: ChatTransaction, watch: Watch, reading: Reading) -> None:
    """Opens the incident of a watch whose person knows, so that its recovery is told."""
    alarm = alarm_of(watch, reading).model_copy(update={"response": None, "causes": [], "explained_by": []})
    changes.post(board_chat(watch.person), Signal(person=watch.person, source=watch.source, alarm=alarm, known=True))


def hand_over(step: Step, watch: Watch) -> None:
    """Gives its runner a watch from a release in which the brain timed every check."""
    if role_behind(step.settings, step, watch) is None:
        stop(step, watch)
        return
    start(step, watch)
    tell_checker(step, watch)
    if watch.firing or watch.unreadable:
        already_failing(step, watch, Reading(state="failing" if watch.firing else "unknown", detail="sin cambios"))
