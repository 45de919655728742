"""Which task a person means: by number, id, description or time, or the one just spoken of."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from houdi.actions import listing
from houdi.actions.catalog import catalog_of
from houdi.actions.choosing import MOST_CHOICES, Ambiguous, Choice
from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.base.markdown import code, plain
from houdi.chats.events import Status
from houdi.features.tasks import tasks
from houdi.features.tasks.tasks import Task
from houdi.spanish import days, holidays, hours
from houdi.spanish.finding import find
from houdi.spanish.parts import Parts, Unclear
from houdi.spanish.saying import moment_in_words
from houdi_common.text import fold, shorten

_ID = re.compile(rf"[2-9][A-Z2-9]{{{tasks.ID_LENGTH - 2}}}[A-Z]")
_LAST = ("last", "ultima", "ultimo", "la ultima", "el ultimo")
_EMPTY_WORDS = frozenset(
    re.findall(
        r"\w+",
        "el la los las de del a al para pa pal que mi mis un una y en con por sobre lo tarea recordatorio aviso evento",
    )
)
_KINDS = {"alarma": ("alarma", "despertar"), "temporizador": ("temporizador", "timer")}
"""What the titles of each kind start with. "Cambiar el temporizador del riego" is no timer."""


def one(ctx: Context, reference: str, *, delivered: bool = False, rest: str = "") -> Task:
    """With `delivered`, one that has just fired will do; it is returned without a timer.

    `rest` is what follows the task in the current action's command, for the buttons that ask which was meant.
    """
    found = several(ctx, reference, delivered=delivered)
    if len(found) > 1:
        verb = catalog_of(ctx.services).actions[ctx.call.action].slash[0].split()[:2]
        choices = [
            Choice(t.id, " ".join([*verb, t.id, rest]).strip(), " ".join([t.id, *t.title.split()]), line(ctx, t))
            for t in found[:MOST_CHOICES]
        ]
        shown = listing.Listing(kind=tasks.KIND, items=[c.code for c in choices], person=ctx.person.id, at=ctx.now)
        raise Ambiguous(ctx, f"Hay {len(found)} tareas que coinciden.", choices, [shown])
    return found[0]


def several(ctx: Context, reference: str, *, delivered: bool = False) -> list[Task]:
    """All that fit, and at least one."""
    reference = reference.strip()
    id = _id_of(ctx, reference)
    if id is not None:
        task = ctx.step.read(Task, tasks.task_key(ctx.person.id, id)) or (fired(ctx, id) if delivered else None)
        if task is None or not tasks.is_visible(ctx, task):
            raise Refusal(f"No tienes pendiente la tarea {code(id)}. Las que quedan están en `/task list`.")
        return [task]
    pending = tasks.pending(ctx)
    if not pending:
        raise Refusal("No tienes tareas pendientes.")
    if re.fullmatch(r"#?[0-9]{1,9}", reference):
        number = int(reference.removeprefix("#"))
        if not 1 <= number <= len(pending):
            raise Refusal(f"No hay una tarea {number}: tienes {len(pending)}. Las ves con `/task list`.")
        return [pending[number - 1]]
    if fold(reference) in _LAST:
        return [max(pending, key=lambda task: task.created)]
    if reference == tasks.NEXT:
        return [next((task for task in pending if task.timer), pending[0])]
    if found := described(pending, reference, tasks.said_at(ctx)):
        return found
    raise Refusal(f"No encontré una tarea como «{plain(shorten(reference, 80))}». Las ves con `/task list`.")


def fired(ctx: Context, id: str) -> Task | None:
    task = ctx.step.read(Task, tasks.delivered_key(ctx.person.id, id))
    return task.model_copy(update={"timer": None}) if task and tasks.is_visible(ctx, task) else None


def described(pending: list[Task], description: str, now: datetime) -> list[Task]:
    """Those whose title has every word of it; failing that, those due when it says, and with the other words."""
    if exact := [task for task in pending if fold(task.title) == fold(description)]:
        return exact
    if by_title := _titled(pending, description):
        return by_title
    with suppress(Unclear, ValueError, OverflowError):
        if found := find(description):
            weekend = re.search("finde|fin de semana", fold(found.phrase))
            times = [found.parts, *([replace(found.parts, weekday=6)] if weekend else [])]
            return [task for task in _titled(pending, found.rest) if any(_is_due(task, at, now) for at in times)]
    return []


def line(ctx: Context, task: Task) -> str:
    when = moment_in_words(task.schedule.local(task.due), task.schedule.local(ctx.now))
    return f"{code(task.id)} {plain(shorten(' '.join(task.title.split()), 120))}: {when}"


def clear_focus(ctx: Context, status: Status) -> None:
    """Once the talk has moved on, "mejor a las 6" is no longer about the last task."""
    turn, focus = ctx.turn, listing.focus(ctx)
    if focus is None or focus.kind != tasks.KIND or focus.at > turn.at or turn.message.origin == "schedule":
        return
    if turn.rounds and not any(name.startswith("task.") for name, _, _ in turn.outcomes):
        ctx.chat.clear(listing.Focus)


def _id_of(ctx: Context, reference: str) -> str | None:
    if not reference:
        focus = listing.focus(ctx)
        return focus.item if focus and focus.kind == tasks.KIND else None
    if _ID.fullmatch(reference.upper()):
        return reference.upper()
    return listing.pick(ctx, tasks.KIND, reference)


def _titled(pending: list[Task], description: str) -> list[Task]:
    wanted = [word for word in re.findall(r"\w+", fold(description)) if word not in _EMPTY_WORDS]

    def has(title: list[str], word: str) -> bool:
        if word == wanted[0] and (kind := _KINDS.get(re.sub("e?s$", "", word))):
            return bool(title) and title[0] in kind
        stem = re.sub(r"(?<=[a-z]{3})(?:[aeo]s?|[aei]r|s)$", "", word)
        return any(
            other == word or (len(word) > 3 and other.startswith(stem) and len(other) <= len(stem) + 3)
            for other in title
        )

    titles = ((task, re.findall(r"\w+", fold(task.title))) for task in pending)
    return [task for task, title in titles if all(has(title, word) for word in wanted)]


def _is_due(task: Task, parts: Parts, now: datetime) -> bool:
    if parts.until and parts.unit == "day" and not parts.has_time:
        # A period, such as "del 15 al 17" or "todo el mes".
        first = days.candidates(parts, now.date())[0]
        since = datetime.combine(first, datetime.min.time(), now.tzinfo).timestamp()
        at = task.due if task.due >= since else task.schedule.after(since - 1)
        last = days.candidates(parts.until, first)[0]
        return at is not None and datetime.fromtimestamp(at, now.tzinfo).date() <= last
    if not (parts.has_date or parts.clocks) or parts.past or parts.repeats:
        return False
    due = datetime.fromtimestamp(task.due, now.tzinfo)
    if parts.weeks_ahead is not None and parts.weekday is None:
        return (due.toordinal() - 1) // 7 - (now.toordinal() - 1) // 7 == parts.weeks_ahead
    if parts.months_ahead is not None and parts.day is None:
        return (due.year - now.year) * 12 + due.month - now.month == parts.months_ahead
    if parts.month is not None and parts.day is None and not parts.nth:
        return due.month == parts.month and parts.year in (None, due.year)
    if parts.has_date:
        day = days.candidates(holidays.dated(parts, str(now.tzinfo)), now.date())[0]
        start = datetime.combine(day, datetime.min.time(), now.tzinfo).timestamp()
        that_day = task.due if task.due >= start else task.schedule.after(start - 1)
        if that_day is None or (due := datetime.fromtimestamp(that_day, now.tzinfo)).date() != day:
            return False
    if parts.part and not parts.clocks:
        return due.hour in hours.WHOLE_PARTS[parts.part]
    readings = [at % hours.DAY for clock in parts.clocks or () for at in hours.readings(clock, parts)]
    return not readings or due.hour * hours.HOUR + due.minute * 60 in readings
