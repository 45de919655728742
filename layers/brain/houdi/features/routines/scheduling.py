"""Scheduling a routine, and whether it speaks each time or only when it fails."""

from dataclasses import replace
from typing import Any

from pydantic import Field

from houdi.actions.action import Action, Arguments, Done, Prepared
from houdi.actions.context import Context
from houdi.actions.slash import unquote
from houdi.base.errors import Refusal
from houdi.base.markdown import plain
from houdi.chats.events import Invocation
from houdi.chats.risk import Risk
from houdi.features.routines.naming import NAME, Named, find, shown
from houdi.features.routines.routine import RUN_VERB, Routine, routines_of
from houdi.features.routines.running import RUN
from houdi.features.tasks import tasks
from houdi.spanish.hearing import Utterance
from houdi_common.ports import Json

_THEN = r"[,.;]? (?:y |pero )?"
_ONLY_IF_IT_FAILS = (
    r"(?:(?:(?:avisame|avisa|me avisas|notificame) )?(?:solo|solamente|unicamente)(?: avisame| me avisas)?|avisame)"
    r" (?:si|cuando) (?:algo )?(?:fall[ae]|sale mal|hay (?:un )?error(?:es)?)"
)


def tasks_of(ctx: Context, routine: Routine) -> list[tasks.Task]:
    every = ctx.step.query(tasks.Task, tasks.task_key(ctx.person.id, "-").partition)
    return [task for task in every if task.calls == [_call(routine, quiet=task.quiet)]]


def _call(routine: Routine, *, quiet: bool) -> Invocation:
    return Invocation(action=RUN.name, args={"name": routine.name} | ({"quiet": True} if quiet else {}))


class Scheduling(Named):
    when: str = Field(description="La frase de la persona, tal cual.")
    quiet: bool = Field(False, description="true si solo quiere saber de ella cuando falla.")


def prepare_schedule(ctx: Context, args: Scheduling) -> Prepared[Scheduling]:
    routine = find(ctx, args.name)
    if said := Utterance(args.when, tasks.said_at(ctx)).match(rf"(?P<when>.+?){_THEN}{_ONLY_IF_IT_FAILS}"):
        args = Scheduling(name=args.name, when=said["when"], quiet=True)
    tasks.resolve(ctx, args.when)
    return Prepared(args, f"Programar la rutina «{plain(routine.name)}» para {plain(args.when)}:\n\n{shown(routine)}")


def schedule(ctx: Context, args: Scheduling) -> Done:
    routine = find(ctx, args.name)
    when, call = tasks.resolve(ctx, args.when), _call(routine, quiet=args.quiet)
    task = tasks.add(ctx, when, f"Rutina {routine.name}", calls=[call], quiet=args.quiet)
    return Done(tasks.receipt(ctx, task) + " Solo te aviso si falla." * args.quiet, audit=task.id)


class Quieting(Arguments):
    name: str = Field("", max_length=60)
    quiet: bool = True


def set_quiet(ctx: Context, args: Quieting) -> Done:
    """With no name, it is the routine that was scheduled last."""
    saved = [find(ctx, unquote(args.name))] if args.name else ctx.step.query(Routine, routines_of(ctx.person.id))
    scheduled = [(task, routine) for routine in saved for task in tasks_of(ctx, routine)]
    if not scheduled:
        raise Refusal("Eso vale para una rutina programada, y no la encuentro. Se programa con `/routine schedule`.")
    routine = max(scheduled, key=lambda pair: pair[0].created)[1]
    for task in tasks_of(ctx, routine):
        task.quiet, task.calls = args.quiet, [_call(routine, quiet=args.quiet)]
        ctx.step.put(task.key, task)
    return Done(f"De la rutina «{plain(routine.name)}» te aviso {'solo si falla' if args.quiet else 'cada vez'}.")


def hear_quiet(utterance: Utterance) -> Json | None:
    named = utterance.match(rf"{_ONLY_IF_IT_FAILS} la rutina (?:de )?{NAME}")
    return named or (utterance.match(_ONLY_IF_IT_FAILS) if utterance.focus == tasks.KIND else None)


def hear_schedule(utterance: Utterance) -> Json | None:
    from houdi.spanish import times
    from houdi.spanish.parts import Unclear

    routine = rf"(?:{RUN_VERB}|programa|agenda) la rutina (?:de )?{NAME}"
    quiet = utterance.match(rf"(?P<order>.+?){_THEN}{_ONLY_IF_IT_FAILS}")
    order = replace(utterance, text=quiet["order"]) if quiet else utterance
    args = order.match(rf"{routine} (?:para )?(?P<when>.+)") or order.match(rf"(?P<when>.+?),? {routine}")
    try:
        if args and times.read(args["when"], utterance.now, whole=True):
            return args | {"quiet": True} if quiet else args
        return None
    except Unclear:
        return None


ACTIONS: list[Action[Any]] = [
    Action(
        name="routine.schedule",
        domain="schedule",
        summary="Programa una rutina",
        arguments=Scheduling,
        risk=Risk.CHANGE,
        run=schedule,
        prepare=prepare_schedule,
        slash=["/routine schedule <nombre:name> <cuándo:when...>"],
        examples=[
            "todos los días a las 3 ejecuta la rutina respaldo",
            "corré la rutina limpieza cada 2 horas",
            "ejecuta la rutina respaldo cada minuto",
            "ejecuta la rutina logs en 2 minutos",
            "corré la rutina respaldo todos los días a las 3 y avisame solo si falla",
        ],
        hear=hear_schedule,
        cue="rutina",
        tool="schedule_routine",
        guarded=True,
        schedules=True,
    ),
    Action(
        name="routine.quiet",
        domain="schedule",
        summary="Una rutina programada avisa solo si falla; loud lo deshace",
        arguments=Quieting,
        risk=Risk.SETTING,
        run=set_quiet,
        slash=["/routine quiet [nombre:name...]", "/routine loud [nombre:name...] {quiet=false}"],
        examples=["avisame solo si falla la rutina respaldo"],
        hear=hear_quiet,
        cue=_ONLY_IF_IT_FAILS,
    ),
]
