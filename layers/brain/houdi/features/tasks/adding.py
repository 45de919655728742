"""Setting a reminder, an alarm or a scheduled instruction."""

from contextlib import suppress
from typing import Any

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from houdi.actions.action import Action, Arguments, Done, Prepared
from houdi.actions.catalog import catalog_of
from houdi.actions.context import Context
from houdi.actions.slash import unquote
from houdi.base.errors import Refusal
from houdi.base.markdown import plain
from houdi.chats.risk import Risk
from houdi.features.tasks import tasks
from houdi.features.tasks.phrases import new
from houdi.policy import gate
from houdi.roster.people import Role
from houdi.spanish import times
from houdi.spanish.finding import find
from houdi.spanish.hours import Purpose
from houdi.spanish.parts import Unclear
from houdi.spanish.rule import Schedule

WHEN = (
    "Cuándo, en español y con las palabras de la persona, sin calcular fechas: «en 20 minutos», «mañana a las 5 de la "
    "tarde», «el 3 de mayo», «todos los lunes a las 8», «cada 30 minutos hasta el viernes»."
)


class NewTask(Arguments):
    when: str = Field(description=WHEN)
    title: str = Field("", description="Qué recordar, o qué debe hacer Houdi, sin la fecha.")
    execute: bool | None = Field(
        None,
        description="true si a esa hora Houdi debe hacer algo (consultar, ejecutar, informar); "
        "false si solo debe avisarle a la persona.",
    )
    purpose: SkipJsonSchema[Purpose | None] = None
    day: SkipJsonSchema[str] = ""
    """What had been said of the time, when `when` answers a question about the rest."""
    answer: SkipJsonSchema[str] = ""
    """The title as it was said to "¿qué te recuerdo?", perhaps with a "que tengo que" before it."""
    schedule: SkipJsonSchema[Schedule | None] = None


def prepare(ctx: Context, args: NewTask) -> Prepared[NewTask]:
    when, title = args.when, unquote(args.title.strip()) or new.as_title(args.answer)
    with suppress(Unclear):
        if not title and (found := find(when)):
            when, title = found.phrase, new.as_title(found.rest)
        if args.day and (found := find(when)) and not (found.parts.has_date or found.parts.offset):
            when = f"{args.day}, {when}"
    schedule = tasks.resolve(ctx, when, purpose=args.purpose or times.purpose_of(title))
    if not title:
        raise Refusal("Me falta qué recordarte. Por ejemplo: `/task add mañana a las 10 | pagar la luz`.")
    tasks.check_title(title)
    execute = new.is_instruction(title) if args.execute is None else args.execute
    execute &= ctx.person.role >= Role.MEMBER  # A guest has reminders only.
    if execute:
        check_instruction(ctx, title)
    preview = f"{'Programar' if execute else 'Recordar'} «{plain(title)}»: "
    resolved = NewTask(when=when, title=title, execute=execute, schedule=schedule)
    return Prepared(resolved, preview + tasks.when_in_words(schedule, schedule.first, ctx.now) + ".")


def check_instruction(ctx: Context, text: str) -> None:
    """A command that could never run is refused now, and not when it is due."""
    if command := catalog_of(ctx.services).parse_command(text):
        action = catalog_of(ctx.services).actions[command.action]
        if action.schedules:
            raise Refusal("Una tarea programada no puede programar otras.")
        if objection := gate.objection(ctx, action):
            raise Refusal(objection)


def add(ctx: Context, args: NewTask) -> Done:
    assert args.schedule is not None
    may_be_an_order = args.execute or (ctx.call.asked_by == "command" and ctx.person.role >= Role.MEMBER)
    others = catalog_of(ctx.services).all(lambda feature: feature.schedules) if may_be_an_order else []
    if any(takes_over(ctx, args.title, args.when) for takes_over in others):
        return Done("")
    task = tasks.add(ctx, args.schedule, args.title, instruction=args.title if args.execute else "")
    return Done(tasks.receipt(ctx, task), audit=task.id)


ACTIONS: list[Action[Any]] = [
    Action(
        name="task.add",
        domain="schedule",
        summary="Crea un recordatorio o programa una instrucción",
        description="Crea un recordatorio o una alarma, o programa una instrucción para más tarde, una vez o repetida. "
        "Sin esta herramienta no queda nada programado. Si la persona no dijo cuándo, pregúntaselo.",
        arguments=NewTask,
        risk=Risk.CHANGE,
        prepare=prepare,
        run=add,
        slash=["/task add <cuándo:when...> | [detalle:title...]"],
        role=Role.GUEST,
        tool="add_task",
        guarded=True,
        schedules=True,
        hear=new.hear,
        working="Agendando",
        examples=[
            "recordame mañana a las 10 pagar expensas",
            "programa una tarea para el viernes 15:30 llamar a Juan",
            "crea un recordatorio en 2 horas para tomar agua",
            "haceme acordar el lunes de llevar el auto al taller",
            "avisame en media horita que saque la ropa",
            "acuérdame a un cuarto para las 8 de tomar el remedio",
            "recuérdame en 10 minutos más apagar el horno",
            "ponme una alarma mañana a las 6 y media",
            "despiértame al cuarto para las 7",
            "despertame mañana tempranito",
            "recuérdame cada quincena pagar la tarjeta",
            "recuérdame todos los lunes a las 8 sacar la basura",
            "el 5 de cada mes recordame pagar el alquiler",
            "agéndame para pasado mañana a las 4 la cita con el dentista",
            "pon un temporizador de 15 minutos",
            "no me dejes olvidar comprar pan esta tarde",
            "apúntame para el jueves a las 6 recoger el paquete",
            "recordame llamar a mamá",
            "acuérdate que el jueves vence el seguro",
            "añade natación a mi calendario el sábado a las 10",
            "todos los días a las 8 dime cuánto disco queda",
            "cada 30 minutos revisa si el servidor responde",
            "en 10 minutos ejecuta uptime",
            "en media hora decime cuánta memoria queda libre",
            "cada mañana dime el clima",
            "todos los lunes a las 9 mándame las noticias",
        ],
        counterexamples=[
            "recordá que mi perro se llama Tango",
            "recuérdame qué te dije ayer",
            "no me recuerdes nada mañana",
            "ayer me recordaste pagar la luz",
            "¿cómo se crea un recordatorio?",
            "mi jefe me dijo que ponga una alarma a las 7",
            "avísame si llueve",
            "dime el clima de mañana a las 8",
            "todos los días a las 8 salgo a correr",
        ],
    )
]
