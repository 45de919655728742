"""Answering a task that has fired: done, later, or run it now."""

from typing import Any

from pydantic import Field

from houdi.actions.action import Action, Done, Handover, Prepared
from houdi.actions.context import Context
from houdi.actions.forgetting import Forgetting
from houdi.base.errors import Refusal
from houdi.base.markdown import plain
from houdi.chats.risk import Risk
from houdi.features.tasks import choosing, firing, tasks
from houdi.features.tasks.editing import Chosen, choose, rescheduled, set_again
from houdi.features.tasks.phrases.existing import hear_done, hear_snooze
from houdi.features.tasks.tasks import Task
from houdi.roster.people import Role
from houdi.spanish.rule import Schedule
from houdi_common.limits.core import TRANSACTION_ITEMS
from houdi_common.ports import Delete


class Snooze(Chosen):
    when: str = Field("en 10 minutos", max_length=300)


def done(ctx: Context, args: Chosen) -> Done:
    task = choosing.one(ctx, args.task, delivered=True)
    is_pending = ctx.step.read(Task, task.key) is not None
    ctx.step.delete(tasks.delivered_key(task.person, task.id))
    text = f"{'Omitida' if task.acts else 'Hecho'}: «{plain(task.title)}»."
    if is_pending and task.schedule.repeat is None:
        tasks.remove(ctx.step, task)
    elif is_pending and task.timer:
        text += f" La próxima es {tasks.when_in_words(task.schedule, task.due, ctx.now)}."
    return Done(text, audit=task.id)


def prepare_snooze(ctx: Context, args: Snooze) -> Prepared[Snooze]:
    task = choosing.one(ctx, args.task, delivered=True, rest=args.when)
    return Prepared(Snooze(task=task.id, when=args.when), f"Posponer «{plain(task.title)}»: {plain(args.when)}.")


def snooze(ctx: Context, args: Snooze) -> Done:
    task, fired = choosing.one(ctx, args.task, delivered=True), choosing.fired(ctx, args.task)
    when = f"{args.when} minutos" if args.when.isdecimal() else args.when
    if fired is None and task.schedule.repeat and when.startswith("en "):
        raise Refusal("Ese aviso ya fue pospuesto o marcado como hecho.")
    due = (fired or task).due
    once = Schedule(first=due, zone=task.schedule.zone)
    try:
        schedule = rescheduled(ctx, once, due, when)
    except Refusal:
        if not when[:1].isdecimal():
            raise
        schedule = rescheduled(ctx, once, due, f"{when} más tarde")
    if fired is None and task.schedule.repeat:
        tasks.move(ctx.step, task, schedule.first)
        return Done(tasks.receipt(ctx, task), audit=task.id)
    if fired and task.schedule.repeat:
        ctx.step.delete(tasks.delivered_key(task.person, task.id))
        task = fired.model_copy(update={"id": tasks.new_id(), "created": ctx.now})
    return set_again(ctx, task, schedule)


def run(ctx: Context, args: Chosen) -> Handover:
    task = choosing.one(ctx, args.task, delivered=True)
    if not task.acts:
        raise Refusal("Esa tarea es un recordatorio: no hay nada que ejecutar.")
    if choosing.fired(ctx, task.id) is None:
        raise Refusal("Esa tarea no tiene una ejecución atrasada: ya se ejecutó, se omitió o aún no es su hora.")
    ctx.step.delete(tasks.delivered_key(task.person, task.id))
    here = ctx.turn.message
    return Handover(firing.message_of(task).model_copy(update={"route": here.route, "group": here.group}))


def forget_delivered(ctx: Context, forgetting: Forgetting) -> None:
    """Pending tasks stay: they are requests, not memories."""
    store = ctx.services.store
    copies = (
        (item.key, Task.unpack(item.data)) for item in store.query(tasks.delivered_key(ctx.person.id, "-").partition)
    )
    doomed = [Delete(key) for key, task in copies if task.chat in forgetting.chats and forgetting.matches(task.title)]
    for start in range(0, len(doomed), TRANSACTION_ITEMS):
        store.commit(doomed[start : start + TRANSACTION_ITEMS])


ACTIONS: list[Action[Any]] = [
    Action(
        name="task.done",
        domain="schedule",
        summary="Marca un recordatorio como hecho",
        arguments=Chosen,
        risk=Risk.SETTING,
        prepare=choose,
        run=done,
        slash=["/task done [n|id:task...]"],
        role=Role.GUEST,
        hear=hear_done,
        examples=[
            "marca la tarea 2 como hecha",
            "marcá como hecha la tarea 1",
            "ya hice la tarea 3",
            "completa la tarea del banco",
            "ya lo hice",
            "listo, ya lo hice",
            "márcalo como hecho",
            "marca el recordatorio de la luz como listo",
        ],
        counterexamples=["todavía no hice la tarea 2", "marca el correo como leído"],
    ),
    Action(
        name="task.snooze",
        domain="schedule",
        summary="Pospone un recordatorio que ya sonó",
        arguments=Snooze,
        risk=Risk.SETTING,
        prepare=prepare_snooze,
        run=snooze,
        slash=["/task snooze [n|id:task] [cuándo:when...]"],
        role=Role.GUEST,
        schedules=True,
        hear=hear_snooze,
        examples=[
            "posponelo 10 minutos",
            "posponlo media hora",
            "postérgalo para mañana",
            "aplázalo una hora",
            "recordámelo de nuevo en 20 minutos",
            "recuérdamelo otra vez a las 6",
            "avísame de nuevo en 5 minutos",
            "posponer",
        ],
        counterexamples=["pospusieron el partido", "no lo pospongas"],
    ),
    Action(
        name="task.run",
        domain="schedule",
        summary="Ejecuta una instrucción programada que quedó atrasada",
        arguments=Chosen,
        risk=Risk.SETTING,
        prepare=choose,
        run=run,
        slash=["/task run <id:task>"],
        schedules=True,
    ),
]
