"""A person's tasks in the store. Each is one item and one timer, so no change depends on how many there are."""

from collections.abc import Sequence
from datetime import datetime

from pydantic import Field

from houdi.actions import listing
from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.base.ids import short_id
from houdi.base.markdown import code, plain
from houdi.chats.events import SIDE, Event, Invocation
from houdi.chats.transaction import ChatTransaction
from houdi.roster.people import Sender
from houdi.roster.preferences import preference_key, zone_key
from houdi.spanish import times
from houdi.spanish.hours import Purpose
from houdi.spanish.parts import Unclear
from houdi.spanish.rule import Schedule
from houdi.spanish.saying import moment_in_words, repeat_in_words
from houdi_common.limits import schedule as limits
from houdi_common.ports import Json, Key
from houdi_common.records import Record

KIND = "task"
"""Of its listings and its focus."""
COUNT = "tasks"
ID_LENGTH = 5
NEXT = "next"
"""Names the task that is due soonest."""


def new_id() -> str:
    return short_id(ID_LENGTH)


class Task(Record):
    id: str = Field(default_factory=new_id)
    person: str
    sender: Sender
    """The account that set it. An instruction runs with whatever rights that account has when it is due."""
    chat: str
    group: bool = False
    route: Json = Field(default_factory=dict)
    title: str
    schedule: Schedule
    due: float
    created: float
    instruction: str = ""
    calls: list[Invocation] = Field(default_factory=list)
    grants: list[str] = Field(default_factory=list)
    timer: Key | None = None
    """None while it is paused."""
    failures: int = 0
    quiet: bool = False
    """It starts with no announcement."""

    @property
    def key(self) -> Key:
        return task_key(self.person, self.id)

    @property
    def acts(self) -> bool:
        """Otherwise it only reminds."""
        return bool(self.instruction or self.calls)


class TaskDue(Event):
    KIND = "task.due"
    NEWS = "own"
    RECURS = True

    person: str
    task: str
    due: float


class Count(Record):
    pending: int = 0


def task_key(person: str, id: str) -> Key:
    return Key(f"tasks#{person}", id)


def delivered_key(person: str, id: str) -> Key:
    """A copy of the task as it last fired, for its buttons."""
    return Key(f"delivered#{person}", id)


def count_key(person: str) -> Key:
    return preference_key(person, COUNT)


def said_at(ctx: Context) -> datetime:
    """When the request was written, in the person's zone: time spent in a queue does not move "en media hora"."""
    ctx.step.fetch([zone_key(ctx.person.id), count_key(ctx.person.id)])
    return datetime.fromtimestamp(ctx.turn.message.written_at or ctx.turn.at, ctx.zone)


def resolve(ctx: Context, phrase: str, *, purpose: Purpose | None = None) -> Schedule:
    """Raises `Refusal` unless all of `phrase` is a future time."""
    try:
        return times.read(phrase, said_at(ctx), whole=True, purpose=purpose)
    except Unclear as unclear:
        raise Refusal(plain(str(unclear))) from None


def add(
    ctx: Context,
    schedule: Schedule,
    title: str,
    *,
    instruction: str = "",
    calls: Sequence[Invocation] = (),
    grants: Sequence[str] = (),
    quiet: bool = False,
) -> Task:
    """With `calls` or an `instruction`, it starts a turn when due; otherwise it reminds."""
    message = ctx.turn.message
    task = Task(
        person=ctx.person.id,
        sender=message.sender,
        chat=ctx.chat_for_later,
        group=message.group,
        route=message.route,
        title=title,
        schedule=schedule,
        due=schedule.first,
        created=ctx.now,
        instruction=instruction,
        calls=list(calls),
        grants=list(grants),
        quiet=quiet,
    )
    insert(ctx.step, task)
    listing.focus_on(ctx, KIND, task.id)
    return task


def insert(changes: ChatTransaction, task: Task) -> None:
    """Stage a new task and its timer. One whose `due` has passed is delivered late."""
    check_title(task.title)
    count = changes.read(Count, count_key(task.person)) or Count()
    if count.pending >= limits.TASKS_PER_PERSON:
        raise Refusal(f"Ya tienes {count.pending} tareas, que es el máximo. Elimina alguna con `/task del`.")
    changes.put(count_key(task.person), Count(pending=count.pending + 1))
    changes.assume_absent(task.key)
    task.timer = None
    move(changes, task, task.due)


def check_title(title: str) -> None:
    if len(title) > limits.TASK_TITLE_CHARS:
        raise Refusal(f"El detalle es demasiado largo: admito hasta {limits.TASK_TITLE_CHARS} caracteres.")


def move(changes: ChatTransaction, task: Task, due: float | None) -> None:
    """Store it as next due then, or with None, as paused."""
    if task.timer:
        changes.delete(task.timer)
    task.timer = None
    if due is not None:
        task.due = due
        task.timer = changes.arm(task.chat, TaskDue(person=task.person, task=task.id, due=due), due, lane=SIDE)
    changes.put(task.key, task)


def remove(changes: ChatTransaction, task: Task) -> None:
    count = changes.read(Count, count_key(task.person)) or Count()
    changes.put(count_key(task.person), Count(pending=max(count.pending - 1, 0)))
    changes.delete(task.key)
    if task.timer:
        changes.delete(task.timer)


def pending(ctx: Context) -> list[Task]:
    """The person's tasks, soonest first. In a group, only those that were set there."""
    tasks = ctx.step.query(Task, task_key(ctx.person.id, "-").partition)
    return sorted((task for task in tasks if is_visible(ctx, task)), key=lambda task: (task.due, task.created, task.id))


def is_visible(ctx: Context, task: Task) -> bool:
    return not ctx.turn.message.group or task.chat == ctx.chat.id


def when_in_words(schedule: Schedule, due: float, now: float) -> str:
    """With its zone, and its repetition if it has one."""
    today = schedule.local(now)
    repeats = repeat_in_words(schedule, today)
    return f"{moment_in_words(schedule.local(due), today)} ({plain(schedule.zone)})" + (
        f". Se repite {repeats}" if repeats else ""
    )


def receipt(ctx: Context, task: Task) -> str:
    """Written from what was stored."""
    verb = "programé" if task.acts else "te recuerdo"
    when = when_in_words(task.schedule, task.due, ctx.now)
    return f"Listo, {verb} «{plain(task.title)}»{' para' if task.acts else ''} {when}. Tarea {code(task.id)}."
