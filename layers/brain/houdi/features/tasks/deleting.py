"""Deleting tasks."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from houdi.actions.action import Action, Arguments, Done, Prepared
from houdi.actions.context import Context
from houdi.actions.forgetting import Forgetting, Mention
from houdi.base.errors import Refusal
from houdi.chats.events import Event
from houdi.chats.risk import Risk
from houdi.chats.step import Step
from houdi.features.tasks import choosing, tasks
from houdi.features.tasks.phrases.existing import hear_delete
from houdi.features.tasks.tasks import Task
from houdi.roster.people import Role
from houdi_common.text import fold

REFERENCE = "Su código, su número en la lista, «last», o palabras de su título. Vacío: la recién mencionada."
_PER_COMMIT = 35
"""Each takes two of a commit's items."""
_SHOWN = 10


class Deletion(Arguments):
    task: str = Field("", max_length=300, description=REFERENCE)
    all: bool = Field(False, description="Todas las que coincidan; sin `task`, todas.")
    ids: SkipJsonSchema[list[str]] = Field(default_factory=list)


class DeleteTasks(Event):
    KIND = "task.delete"

    person: str
    ids: list[str]


def prepare(ctx: Context, args: Deletion) -> Prepared[Deletion]:
    everything = fold(args.task) in ("all", "todas", "todos", "todo") or (args.all and not args.task)
    if everything:
        found = tasks.pending(ctx)
    elif args.all:
        found = choosing.several(ctx, args.task)
    elif re.fullmatch(r"[0-9]+(?:(?:[, ]|y )+[0-9]+)+", args.task):
        found = [choosing.one(ctx, number) for number in re.findall(r"[0-9]+", args.task)]
    else:
        found = [choosing.one(ctx, args.task)]
    if not found:
        raise Refusal("No tienes tareas pendientes.")
    found = list({task.id: task for task in found}.values())
    in_bulk = (everything or args.all) and len(found) > 1
    resolved = Deletion(ids=[task.id for task in found])
    return Prepared(resolved, f"Eliminar {_described(ctx, found)}", risk=Risk.DANGER if in_bulk else None)


def delete(ctx: Context, args: Deletion) -> Done:
    found = _read(ctx.step, ctx.person.id, args.ids)
    if not found:
        raise Refusal("Eso ya no estaba pendiente.")
    delete_some(ctx.step, DeleteTasks(person=ctx.person.id, ids=[task.id for task in found]))
    return Done(f"Eliminé {_described(ctx, found)}", audit=" ".join(args.ids[:_SHOWN]))


def delete_some(step: Step, event: DeleteTasks) -> None:
    for task in _read(step, event.person, event.ids[:_PER_COMMIT]):
        tasks.remove(step, task)
    if rest := event.ids[_PER_COMMIT:]:
        step.post(step.chat.id, DeleteTasks(person=event.person, ids=rest))


def mentions(ctx: Context, forgetting: Forgetting) -> Iterator[Mention]:
    for task in tasks.pending(ctx):
        if task.chat in forgetting.chats and forgetting.matches(f"{task.title} {task.instruction}"):
            delete_it = partial(delete_some, ctx.step, DeleteTasks(person=task.person, ids=[task.id]))
            yield Mention(f"Tarea {choosing.line(ctx, task)}", f"task:{task.id}", delete_it)


def _read(step: Step, person: str, ids: list[str]) -> list[Task]:
    keys = [tasks.task_key(person, id) for id in ids]
    step.fetch([*keys, tasks.count_key(person)])
    return [task for key in keys if (task := step.read(Task, key))]


def _described(ctx: Context, found: list[Task]) -> str:
    if len(found) == 1:
        return f"la tarea {choosing.line(ctx, found[0])}."
    rows = [choosing.line(ctx, task) for task in found[:_SHOWN]]
    more = [f"y {len(found) - _SHOWN} más"] if len(found) > _SHOWN else []
    return f"{len(found)} tareas:\n- " + "\n- ".join(rows + more)


ACTIONS: list[Action[Any]] = [
    Action(
        name="task.delete",
        domain="schedule",
        summary="Elimina un recordatorio o una tarea",
        arguments=Deletion,
        risk=Risk.CHANGE,
        prepare=prepare,
        run=delete,
        slash=["/task del <n|id|last:task...>", "/task delete <n|id|last:task...>"],
        role=Role.GUEST,
        tool="delete_task",
        guarded=True,
        hear=hear_delete,
        examples=[
            "elimina la tarea 2",
            "borrá el recordatorio del dentista",
            "cancela la alarma de las 7",
            "quítame el recordatorio de pagar la luz",
            "sacá la última tarea",
            "borra todos mis recordatorios",
            "elimina las tareas 1 y 3",
            "bórrame el recordatorio de la pastilla",
            "anula el recordatorio de mañana",
            "desactiva todas las alarmas",
            "quita el almuerzo con Luis de mi calendario",
        ],
        counterexamples=["elimina el archivo tareas.txt", "no borres la tarea 2", "ya borré el recordatorio"],
    )
]
