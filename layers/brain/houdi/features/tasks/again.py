"""A second reminder for the same thing: «avísame también media hora antes»."""

from contextlib import suppress
from typing import Any

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from houdi.actions.action import Action, Done, Prepared
from houdi.actions.context import Context
from houdi.base.markdown import plain
from houdi.chats.risk import Risk
from houdi.features.tasks import choosing, tasks
from houdi.features.tasks.editing import Chosen, rescheduled
from houdi.roster.people import Role
from houdi.spanish import times
from houdi.spanish.hearing import Utterance
from houdi.spanish.parts import Unclear
from houdi.spanish.rule import Schedule
from houdi_common.ports import Json

_ALSO = r"(?:tambien|ademas)"
_REMIND = r"(?:avisa|recuerda|recorda|acuerda)me(?:lo)?|(?:pon|pone)(?:me)? otr[oa](?: aviso| recordatorio| alarma)?"


class Also(Chosen):
    when: str = Field(description="Respecto de esa tarea, con las palabras de la persona: «media hora antes».")
    schedule: SkipJsonSchema[Schedule | None] = None


def hear(utterance: Utterance) -> Json | None:
    said = utterance.match(rf"(?:y )?(?:{_ALSO} )?(?:{_REMIND})(?: {_ALSO})? (?P<when>.{{1,40}}? antes)(?: {_ALSO})?")
    with suppress(Unclear):
        if said and utterance.focus == tasks.KIND and times.parts_of(said["when"], whole=True).given == {"shift"}:
            return {"when": said["when"]}
    return None


def prepare(ctx: Context, args: Also) -> Prepared[Also]:
    task = choosing.one(ctx, args.task, rest=f"| {args.when}")
    schedule = rescheduled(ctx, task.schedule, task.due, args.when)
    when = tasks.when_in_words(schedule, schedule.first, ctx.now)
    resolved = Also(task=task.id, when=args.when, schedule=schedule)
    return Prepared(resolved, f"Recordar también «{plain(task.title)}»: {when}.")


def add(ctx: Context, args: Also) -> Done:
    assert args.schedule is not None
    second = tasks.add(ctx, args.schedule, choosing.one(ctx, args.task).title)
    return Done(tasks.receipt(ctx, second), audit=second.id)


ACTIONS: list[Action[Any]] = [
    Action(
        name="task.also",
        domain="schedule",
        summary="Agrega otro aviso de una tarea, sin moverla",
        arguments=Also,
        risk=Risk.CHANGE,
        prepare=prepare,
        run=add,
        slash=["/task also <n|id:task...> | <cuándo:when...>"],
        role=Role.GUEST,
        tool="remind_also",
        guarded=True,
        schedules=True,
        hear=hear,
        working="Agendando",
    )
]
