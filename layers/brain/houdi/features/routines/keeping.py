"""Listing, showing and deleting the routines that a person has."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from houdi.actions.action import Action, Arguments, Done
from houdi.actions.context import Context
from houdi.actions.forgetting import Forgetting, Mention
from houdi.base.markdown import code, plain
from houdi.chats.risk import Risk
from houdi.features.routines.naming import NAME, Named, find, key_of, shown, where
from houdi.features.routines.routine import Routine, routines_of
from houdi.features.routines.scheduling import tasks_of
from houdi.features.tasks import tasks
from houdi.policy.standing import standing_key
from houdi.spanish.hearing import matching
from houdi_common.text import shorten


def list_routines(ctx: Context, args: Arguments) -> Done:
    if not (routines := ctx.step.query(Routine, routines_of(ctx.person.id))):
        return Done("No tienes rutinas. Cuando un plan funcione, dime «guarda esto como respaldo».")
    rows = (f"- **{plain(r.name)}**: {code(shorten(' ; '.join(r.commands), 100))} {where(r)}" for r in routines)
    return Done("\n".join(["**Rutinas**", *rows]))


def show(ctx: Context, args: Named) -> Done:
    routine = find(ctx, args.name)
    notes = [
        f"Programada: {tasks.when_in_words(task.schedule, task.due, ctx.now)}."
        if task.timer
        else f"Su programación está en pausa. Se retoma con `/task resume {task.id}`."
        for task in tasks_of(ctx, routine)
    ]
    return Done("\n\n".join([f"**{plain(routine.name)}**, {where(routine)}:", shown(routine), *notes]))


def delete(ctx: Context, args: Named) -> Done:
    routine = find(ctx, args.name)
    scheduled = tasks_of(ctx, routine)
    for task in scheduled:
        tasks.remove(ctx.step, task)
    ctx.step.delete(key_of(ctx, routine.name))
    ctx.step.delete(standing_key(ctx.person.id, routine.digest))
    return Done(f"Borré la rutina «{plain(routine.name)}»{' y su programación' if scheduled else ''}.")


def mentions(ctx: Context, forgetting: Forgetting) -> Iterator[Mention]:
    def delete_it(name: str) -> None:
        delete(ctx, Named(name=name))

    for routine in ctx.step.query(Routine, routines_of(forgetting.person)) if forgetting.person else ():
        if forgetting.is_in([routine.name, routine.commands]):
            yield Mention(
                f"Rutina «{plain(routine.name)}»", f"routine:{routine.name}", partial(delete_it, routine.name)
            )


ACTIONS: list[Action[Any]] = [
    Action(
        name="routine.list",
        domain="shell",
        summary="Lista tus rutinas",
        arguments=Arguments,
        risk=Risk.READ,
        run=list_routines,
        slash=["/routine list", "/routine"],
        examples=["lista mis rutinas", "¿qué rutinas tengo?", "mostrame las rutinas", "¿cuáles son mis rutinas?"],
        hear=matching(
            r"(?:lista|listame|mostrame|muestrame) (?:mis|las) rutinas|que rutinas (?:tengo|hay)",
            r"(?:cuales son )?mis rutinas",
        ),
        tool="list_routines",
    ),
    Action(
        name="routine.show",
        domain="shell",
        summary="Muestra los comandos de una rutina",
        arguments=Named,
        risk=Risk.READ,
        run=show,
        slash=["/routine show <nombre:name...>"],
        examples=["muéstrame la rutina respaldo", "¿qué hace la rutina limpieza?"],
        hear=matching(rf"(?:muestrame|mostrame|muestra|que hace|que tiene) (?:la|mi) rutina (?:de )?{NAME}"),
    ),
    Action(
        name="routine.delete",
        domain="shell",
        summary="Borra una rutina y su programación",
        arguments=Named,
        risk=Risk.CHANGE,
        run=delete,
        slash=["/routine del <nombre:name...>"],
        examples=["borra la rutina respaldo", "eliminá la rutina limpieza"],
        hear=matching(rf"(?:borra|elimina|quita) (?:la|mi) rutina (?:de )?{NAME}"),
    ),
]
