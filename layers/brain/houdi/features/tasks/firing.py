"""A task falls due: a reminder is said, an instruction starts a turn, and a repetition moves on."""

from dataclasses import dataclass

from pydantic import Field

from houdi.actions.context import Context
from houdi.actions.listing import Focus
from houdi.base.ids import digest
from houdi.base.markdown import plain
from houdi.chats.chat import Slot
from houdi.chats.events import MAIN, Button, Event, Message, Reply, Status
from houdi.chats.state import turn_id_of
from houdi.chats.step import Step
from houdi.features.tasks import tasks
from houdi.features.tasks.tasks import Task, TaskDue
from houdi.roster import people
from houdi.spanish.saying import moment_in_words
from houdi_common.limits import schedule as limits
from houdi_common.text import duration_in_words, shorten

_COUNTED_MISSES = 500
_RUNS_KEPT = 100


class Runs(Slot):
    NAME = "task-runs"

    turns: dict[str, str] = Field(default_factory=dict)
    """The turns that repeating instructions have started and that have not ended, and each one's task."""


class TaskRan(Event):
    KIND = "task.ran"

    person: str
    task: str
    succeeded: bool


@dataclass(frozen=True)
class _Lateness:
    due: float
    """The latest of the times that have come."""
    missed: int
    """How many came before it."""


def fall_due(step: Step, event: TaskDue) -> None:
    step.fetch([tasks.task_key(event.person, event.task), tasks.count_key(event.person)])
    task = step.read(Task, tasks.task_key(event.person, event.task))
    if task is None or task.timer is None or task.due != event.due:
        return  # It was deleted, paused or moved after its timer fired.
    if people.identify(step.settings, step, task.sender) is None:
        tasks.move(step, task, None)
        return
    if task.due - step.now > limits.LATE_SECONDS:  # The clock was set back.
        tasks.move(step, task, (task.schedule.repeat and task.schedule.after(step.now)) or task.due)
        return
    now = max(step.now, task.due)
    lateness, following = _lateness(task, now), task.schedule.after(now)
    if not task.acts:
        _remind(step, task, lateness)
    elif now - lateness.due > limits.STALE_SECONDS:
        _ask_first(step, task, lateness)
    else:
        _start(step, task, lateness)
    if following is None:
        tasks.remove(step, task)
    else:
        tasks.move(step, task, following)


def message_of(task: Task) -> Message:
    return Message(
        sender=task.sender,
        text=task.instruction or task.title,
        group=task.group,
        origin="schedule",
        calls=task.calls,
        grants=task.grants,
        route=task.route,
    )


def _lateness(task: Task, now: float) -> _Lateness:
    due, missed = task.due, 0
    for later in task.schedule.following(task.due):
        if later > now:
            break
        due, missed = later, missed + 1
        if missed == _COUNTED_MISSES:
            break
    return _Lateness(due, missed)


def _delay_in_words(task: Task, lateness: _Lateness, now: float) -> str:
    was_due = moment_in_words(task.schedule.local(task.due), task.schedule.local(now))
    if lateness.missed:
        count = f"{'más de ' if lateness.missed == _COUNTED_MISSES else ''}{lateness.missed + 1}"
        return f"Llega con retraso: junté en uno {count} avisos; el primero era para {was_due}."
    late = now - task.due
    return f"Llega con {duration_in_words(late)} de retraso: era para {was_due}." if late > limits.LATE_SECONDS else ""


def _remind(step: Step, task: Task, lateness: _Lateness) -> None:
    buttons = [
        Button(label="Hecho", command=f"/task done {task.id}"),
        Button(label="En 10 minutos", command=f"/task snooze {task.id} en 10 minutos"),
        Button(label="En 1 hora", command=f"/task snooze {task.id} en 1 hora"),
    ]
    text = f"⏰ Recordatorio: {plain(task.title)}\n\n{_delay_in_words(task, lateness, step.now)}".strip()
    _deliver(step, task, text, buttons)


def _ask_first(step: Step, task: Task, lateness: _Lateness) -> None:
    buttons = [
        Button(label="Ejecutar ahora", command=f"/task run {task.id}", means_yes=True),
        Button(label="Omitir", command=f"/task done {task.id}"),
    ]
    delay = _delay_in_words(task, lateness, step.now)
    question = f"¿La ejecuto ahora? `/task run {task.id}`"
    _deliver(step, task, f"⏰ No ejecuté a tiempo {_named(task)}. {delay}\n\n{question}", buttons)


def _deliver(step: Step, task: Task, text: str, buttons: list[Button]) -> None:
    step.say(Reply(text=text, buttons=buttons, route=task.route))
    step.put(tasks.delivered_key(task.person, task.id), task, expires_at=step.now + limits.SNOOZE_DAYS * 86_400)
    step.chat.keep(Focus(kind=tasks.KIND, item=task.id, person=task.person, at=step.now))


def _start(step: Step, task: Task, lateness: _Lateness) -> None:
    runs = step.chat.slot(Runs) or Runs()
    if any(runs.turns.get(wait.turn) == task.id for wait in step.chat.waits):
        step.say(Reply(text=f"⏰ Omito esta vez {_named(task)}: la anterior aún no termina.", route=task.route))
        return
    text = f"⏰ Tarea programada: {_named(task)}. {_delay_in_words(task, lateness, step.now)}".strip()
    if not task.quiet:
        step.say(Reply(text=text, route=task.route))
    delivery = step.post(task.chat, message_of(task), lane=MAIN, id=digest(task.person, task.id, task.due))
    if task.schedule.repeat:
        step.chat.keep(Runs(turns=dict([*runs.turns.items(), (turn_id_of(delivery), task.id)][-_RUNS_KEPT:])))


def report_run(ctx: Context, status: Status) -> None:
    runs = ctx.chat.slot(Runs)
    if runs and (task := runs.turns.pop(ctx.turn.id, None)):
        ctx.chat.keep(runs)
        outcomes = [what for _, _, what in ctx.turn.outcomes]
        succeeded = status == "done" and (outcomes[-1] == "done" if outcomes else ctx.turn.rounds > 0)
        ctx.step.post(ctx.chat.id, TaskRan(person=ctx.turn.person, task=task, succeeded=succeeded))


def count_failures(step: Step, event: TaskRan) -> None:
    task = step.read(Task, tasks.task_key(event.person, event.task))
    if task is None or (event.succeeded and not task.failures):
        return
    task.failures = 0 if event.succeeded else task.failures + 1
    step.put(task.key, task)
    if task.failures >= limits.TASK_FAILURES and task.timer:
        tasks.move(step, task, None)
        resume = f"/task resume {task.id}"
        text = f"Pausé {_named(task)}: falló {task.failures} veces seguidas. Para reanudarla: `{resume}`."
        step.say(Reply(text=text, buttons=[Button(label="Reanudar", command=resume)], route=task.route))


def _named(task: Task) -> str:
    return f"«{plain(shorten(' '.join(task.title.split()), 200))}»"
