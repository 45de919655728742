"""A stored monitor, and turning what it posts into incidents."""

from pydantic import Field

from houdi.base.markdown import block, code
from houdi.chats.events import Event
from houdi.chats.step import Step
from houdi.features.alerts.payloads import Alert, Posted
from houdi.features.incidents import quotas
from houdi.features.incidents.board import Board
from houdi.features.incidents.incident import Alarm, Quota
from houdi.roster import people
from houdi.roster.people import Role, Sender
from houdi_common.limits import watches as limits
from houdi_common.ports import Json, Key
from houdi_common.records import Record
from houdi_common.text import fold


class Monitor(Record):
    id: str
    name: str
    person: str
    sender: Sender
    chat: str
    route: Json = Field(default_factory=dict)
    token: Key
    created: float

    @property
    def key(self) -> Key:
        return Key(monitors_of(self.person), self.id)

    def is_named(self, typed: str) -> bool:
        return fold(typed) in (fold(self.name), self.id.lower())


class Removed(Event):
    KIND = "alerts.removed"

    person: str
    monitor: str


def monitors_of(person: str) -> str:
    return f"monitors#{person}"


def posted(step: Step, event: Posted) -> None:
    monitor = step.read(Monitor, Key(monitors_of(event.person), event.monitor))
    person = people.identify(step.settings, step, monitor.sender) if monitor else None
    if monitor is None or person is None or person.role < Role.ADMIN:
        return
    board = Board(step, monitor.person)
    for place, alert in enumerate(event.alerts):
        if board.is_full:
            step.continue_with(event.model_copy(update={"alerts": event.alerts[place:]}))
            break
        alarm = _alarm(monitor, alert)
        if alert.state == "resolved":
            board.recover(alarm.source, f"**Se resolvió**, según {code(monitor.name)}: {code(alert.title)}.")
        elif board.has(alarm.source) or len(board.open) < limits.OPEN_ALERTS:
            board.fire(alarm)
        else:
            quotas.hold(step, alarm, 1)
    board.settle()
    if event.left_out and not step.continues:
        quotas.hold(step, _alarm(monitor, event.alerts[-1]), event.left_out)


def _alarm(monitor: Monitor, alert: Alert) -> Alarm:
    """Others' words go in code, where they are neither markup nor a link nor a command to tap."""
    name, sender = code(alert.title), code(monitor.name)
    return Alarm(
        source=f"alert:{monitor.id}:{alert.identity}",
        kind="event" if alert.state == "notice" else "failure",
        chat=monitor.chat,
        route=monitor.route,
        name=name,
        problem=f"{name}, según {sender}",
        evidence=block(alert.text) if alert.text else "",
        outside=True,
        alert=f"**Alerta** de {sender}: {name}",
        quota=Quota(origin=f"alert:{monitor.id}", name=sender, messages=limits.TOKEN_MESSAGES, seconds=60),
    )


def removed(step: Step, event: Removed) -> None:
    board = Board(step, event.person)
    for source in [each.first.source for each in board.open if each.first.source.startswith(f"alert:{event.monitor}:")]:
        if board.is_full:
            step.continue_with(event)
            break
        board.drop(source)
    board.settle()
