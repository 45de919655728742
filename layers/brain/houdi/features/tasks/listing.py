"""Listing a person's tasks."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from pydantic import Field

from houdi.actions import listing
from houdi.actions.action import Action, Arguments, Done
from houdi.actions.context import Context
from houdi.base.markdown import code, plain
from houdi.chats.risk import Risk
from houdi.features.tasks import choosing, tasks
from houdi.features.tasks.phrases.asking import hear_list
from houdi.features.tasks.tasks import Task
from houdi.roster.people import Role
from houdi.spanish.saying import moment_in_words, repeat_in_words
from houdi_common.limits import schedule as limits
from houdi_common.text import shorten

_TITLE_CHARS = 120
_ALL_TITLES_CHARS = 40_000
"""So that the longest list still fits in one stored reply."""


class Which(Arguments):
    all: bool = Field(False, description="Todas, y no solo las más próximas.")
    about: str = Field("", max_length=300, description="Solo las de ese día («mañana») o con esas palabras.")


def show(ctx: Context, args: Which) -> Done:
    found, now = tasks.pending(ctx), tasks.said_at(ctx)
    here = " en este grupo" if ctx.turn.message.group else ""
    if not found:
        return Done(f"No tienes tareas pendientes{here}. Prueba con «recuérdame mañana a las 10 pagar la luz».")
    if args.about and not (found := choosing.described(found, args.about, now)):
        return Done(f"Ninguna de tus tareas{here} coincide con «{plain(args.about)}». Las ves todas con `/task list`.")
    shown = found if args.all else found[: limits.TASKS_LISTED]
    # Kept whole, unlike other listings: ids are short, and every number shown must work.
    ctx.chat.keep(listing.Listing(kind=tasks.KIND, items=[task.id for task in shown], person=ctx.person.id, at=ctx.now))
    if len(shown) == 1:
        listing.focus_on(ctx, tasks.KIND, shown[0].id)
    elif (focus := listing.focus(ctx)) and focus.kind == tasks.KIND:
        ctx.chat.clear(listing.Focus)
    width = min(_TITLE_CHARS, _ALL_TITLES_CHARS // len(shown))
    rows = "\n".join(f"{number}. {_row(ctx, task, str(now.tzinfo), width)}" for number, task in enumerate(shown, 1))
    more = f"\n\nHay {len(found) - len(shown)} más: `/task list all`." if len(shown) < len(found) else ""
    return Done(f"Tus tareas{here} ({plain(str(now.tzinfo))}):\n\n{rows}{more}")


def _row(ctx: Context, task: Task, zone: str, width: int) -> str:
    schedule, now = task.schedule, task.schedule.local(ctx.now)
    when = moment_in_words(schedule.local(task.due), now) if task.timer else "en pausa"
    notes = [when + ("" if schedule.zone == zone else f" ({plain(schedule.zone)})"), repeat_in_words(schedule, now)]
    title = plain(shorten(" ".join(task.title.split()), width))
    return f"{'Ejecutar: ' if task.acts else ''}{title} — {'; '.join(filter(None, notes))} · {code(task.id)}"


def briefing(ctx: Context) -> Iterator[str]:
    today = datetime.fromtimestamp(ctx.now, ctx.zone).date()
    due = [(datetime.fromtimestamp(task.due, ctx.zone), task) for task in tasks.pending(ctx) if task.timer]
    rows = [
        f"- {at:%H:%M}: {plain(shorten(task.title, _TITLE_CHARS))}"
        for at, task in due
        if at.date() == today and not task.quiet
    ]
    more = [f"- Y {len(rows) - limits.TASKS_LISTED} más."] if len(rows) > limits.TASKS_LISTED else []
    yield "\n".join(["**Para hoy**", *rows[: limits.TASKS_LISTED], *more]) if rows else "**Para hoy:** nada pendiente."


ACTIONS: list[Action[Any]] = [
    Action(
        name="task.list",
        domain="schedule",
        summary="Lista tus recordatorios y tareas",
        arguments=Which,
        risk=Risk.READ,
        run=show,
        slash=["/task list", "/task", "/task list all {all=true}", "/task list <texto:about...>"],
        role=Role.GUEST,
        tool="list_tasks",
        hear=hear_list,
        examples=[
            "lista mis tareas",
            "mostrame mis recordatorios",
            "¿qué recordatorios tengo?",
            "¿qué alarmas tengo puestas?",
            "muéstrame todas mis tareas pendientes",
            "¿qué tengo agendado para mañana?",
            "¿cuáles son mis pendientes?",
            "¿tengo algún recordatorio para el viernes?",
            "enséñame los recordatorios de esta semana",
            "¿cuál es mi próxima alarma?",
            "muéstrame mis temporizadores",
            "¿qué eventos hay en mi calendario el lunes?",
            "¿tengo alguna reunión mañana?",
        ],
        counterexamples=["lista mis archivos", "¿qué tareas están corriendo?", "tengo muchas tareas del colegio"],
    )
]
