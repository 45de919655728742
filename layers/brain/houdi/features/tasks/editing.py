"""Changing a task: its time or title, and whether it is paused."""

from typing import Any

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from houdi.actions import listing
from houdi.actions.action import Action, Arguments, Done, Prepared
from houdi.actions.context import Context
from houdi.actions.slash import unquote
from houdi.base.errors import Refusal
from houdi.base.markdown import plain
from houdi.chats.risk import Risk
from houdi.features.tasks import choosing, tasks
from houdi.features.tasks.adding import WHEN, check_instruction
from houdi.features.tasks.deleting import REFERENCE
from houdi.features.tasks.phrases.existing import hear_edit, hear_pause, naming
from houdi.features.tasks.tasks import Task
from houdi.roster.people import Role
from houdi.spanish.changing import changed
from houdi.spanish.parts import Unclear
from houdi.spanish.rule import Schedule


class Chosen(Arguments):
    task: str = Field("", max_length=300, description=REFERENCE)


class Edit(Chosen):
    when: str = Field("", description=f"{WHEN} Lo que no se menciona, el día o la hora, se conserva.")
    title: str = Field("", description="El nuevo detalle, si cambia.")
    schedule: SkipJsonSchema[Schedule | None] = None


def rescheduled(ctx: Context, schedule: Schedule, due: float, phrase: str) -> Schedule:
    try:
        return changed(schedule, due, phrase, tasks.said_at(ctx))
    except Unclear as unclear:
        raise Refusal(plain(str(unclear))) from None


def choose(ctx: Context, args: Chosen) -> Prepared[Chosen]:
    task = choosing.one(ctx, args.task, delivered=True)
    return Prepared(args.model_copy(update={"task": task.id}), f"Tarea {choosing.line(ctx, task)}.")


def prepare(ctx: Context, args: Edit) -> Prepared[Edit]:
    task = choosing.one(ctx, args.task, delivered=bool(args.when), rest=f"| {args.when} | {args.title}")
    title = unquote(args.title.strip())
    if not (args.when or title):
        raise Refusal("Dime qué cambio: `/task edit 1 | mañana a las 11`, o `/task edit 1 | | nuevo detalle`.")
    if title and task.calls:
        raise Refusal("De esa tarea solo puedo cambiar la fecha. Para que haga otra cosa, elimínala y crea una nueva.")
    tasks.check_title(title)
    if title and task.instruction:
        check_instruction(ctx, title)
    schedule = rescheduled(ctx, task.schedule, task.due, args.when) if args.when else None
    when = tasks.when_in_words(schedule or task.schedule, schedule.first if schedule else task.due, ctx.now)
    preview = f"Cambiar la tarea {choosing.line(ctx, task)}.\n\nQuedaría «{plain(title or task.title)}»: {when}."
    return Prepared(Edit(task=task.id, title=title, schedule=schedule), preview)


def edit(ctx: Context, args: Edit) -> Done:
    task = choosing.one(ctx, args.task, delivered=args.schedule is not None)
    if args.title:
        task.title = args.title
        if task.instruction:
            task.instruction, task.grants = args.title, []
    if args.schedule:
        return set_again(ctx, task, args.schedule)
    ctx.step.put(task.key, task)
    listing.focus_on(ctx, tasks.KIND, task.id)
    paused = f"Ahora se llama «{plain(task.title)}». Sigue en pausa."
    return Done(tasks.receipt(ctx, task) if task.timer else paused, audit=task.id)


def set_again(ctx: Context, task: Task, schedule: Schedule) -> Done:
    """Whether it is pending, paused or already delivered."""
    task.schedule, task.due, task.failures = schedule, schedule.first, 0
    if ctx.step.read(Task, task.key):
        tasks.move(ctx.step, task, task.due)
    else:
        tasks.insert(ctx.step, task)
    ctx.step.delete(tasks.delivered_key(task.person, task.id))
    listing.focus_on(ctx, tasks.KIND, task.id)
    return Done(tasks.receipt(ctx, task), audit=task.id)


def pause(ctx: Context, args: Chosen) -> Done:
    task = choosing.one(ctx, args.task)
    tasks.move(ctx.step, task, None)
    return Done(f"Pausé «{plain(task.title)}». Para reanudarla: `/task resume {task.id}`.", audit=task.id)


def resume(ctx: Context, args: Chosen) -> Done:
    task = choosing.one(ctx, args.task)
    due = task.schedule.after(ctx.now)
    if due is None:
        raise Refusal(f"Su fecha ya pasó. Dale otra: `/task edit {task.id} | mañana a las 9`.")
    task.failures = 0
    tasks.move(ctx.step, task, due)
    return Done(tasks.receipt(ctx, task), audit=task.id)


ACTIONS: list[Action[Any]] = [
    Action(
        name="task.edit",
        domain="schedule",
        summary="Cambia la fecha o el detalle de una tarea",
        arguments=Edit,
        risk=Risk.CHANGE,
        prepare=prepare,
        run=edit,
        slash=["/task edit <n|id:task...> | [nuevo cuándo:when...] | [nuevo detalle:title...]"],
        role=Role.GUEST,
        tool="edit_task",
        guarded=True,
        schedules=True,
        hear=hear_edit,
        examples=[
            "edita la tarea 1 para pasado mañana 09:00",
            "mejor pasalo a las 11",
            "mejor a las 6 y media",
            "cámbialo para el viernes",
            "pasá el recordatorio del dentista al jueves",
            "mueve la tarea 2 a mañana a las 5",
            "cambia la alarma de las 7 a las 8",
            "corre el recordatorio de la reunión para las 4",
            "pospón la tarea 3 una hora",
            "adelanta la alarma 15 minutos",
            "renombra la tarea 1 a pagar el gas",
        ],
        counterexamples=["edita el archivo notas.txt", "mejor no", "la reunión se pasó a las 11"],
    ),
    Action(
        name="task.pause",
        domain="schedule",
        summary="Pausa una tarea",
        arguments=Chosen,
        risk=Risk.SETTING,
        prepare=choose,
        run=pause,
        slash=["/task pause <n|id:task...>"],
        role=Role.GUEST,
        tool="pause_task",
        guarded=True,
        hear=hear_pause,
        examples=[
            "pausa la tarea 2",
            "pausá el recordatorio del gimnasio",
            "suspende la alarma de las 7",
            "suspendé la tarea del disco",
            "pausar la tarea 1",
            "pausa el recordatorio de la pastilla",
            "pausa mi alarma",
            "apaga la alarma de las 6",
            "suspende el último recordatorio",
        ],
        counterexamples=["pausa la música", "se suspendió la reunión"],
    ),
    Action(
        name="task.resume",
        domain="schedule",
        summary="Reanuda una tarea en pausa",
        arguments=Chosen,
        risk=Risk.CHANGE,
        prepare=choose,
        run=resume,
        slash=["/task resume <n|id:task...>"],
        role=Role.GUEST,
        tool="resume_task",
        guarded=True,
        schedules=True,
        hear=naming("reanudar?|reactivar?|retomar?|despausar?"),
        examples=[
            "reanuda la tarea 2",
            "reanudá el recordatorio del gimnasio",
            "reactiva la alarma de las 7",
            "retomá la tarea del disco",
            "reanudar la tarea 1",
            "reactiva el recordatorio de la pastilla",
            "despausa mi alarma",
            "retoma el último recordatorio",
        ],
        counterexamples=["reanuda la descarga", "mañana retomo las clases"],
    ),
]
