"""Mail for later. It is approved whole when it is scheduled, and its task carries a grant for that very message."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from houdi.actions.action import Action, Arguments, Done, Prepared
from houdi.actions.catalog import catalog_of
from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.chats.events import Event, Invocation
from houdi.chats.risk import Risk
from houdi.chats.step import Step
from houdi.features.gmail import composing, sending
from houdi.features.gmail.actions.declaring import ON_THE_ACCOUNT
from houdi.features.gmail.actions.sending import OPTIONS
from houdi.features.gmail.composing import New
from houdi.features.gmail.letter import Letter, content_of
from houdi.features.gmail.phrases import writing
from houdi.features.tasks import tasks
from houdi.policy import gate
from houdi.router.verbs import is_infinitive
from houdi.spanish.hearing import Utterance
from houdi.spanish.rule import Schedule
from houdi_common.ports import Json
from houdi_common.text import shorten

_KEEPER = "system:gmail"
_CHECK_SECONDS = 7 * 86_400


class Later(New):
    when: str = Field(max_length=200, description="Cuándo, con las palabras de la persona: «mañana a las 9».")
    schedule: SkipJsonSchema[Schedule | None] = None


class Approved(Arguments):
    letter: Json
    """A packed `Letter`. The grant is bound to it as stored, so it outlives changes to that class."""


class AttachmentsKept(Event):
    """Time to see whether a task still needs its attachments."""

    KIND = "gmail.attachments-kept"

    person: str
    task: str
    blobs: list[str]
    ended: bool = False
    """The task was already gone at the last check, so its last send is long over."""


def prepare(ctx: Context, args: Later) -> Prepared[Later]:
    args.schedule = schedule = tasks.resolve(ctx, args.when)
    when = tasks.when_in_words(schedule, schedule.first, ctx.now)
    intent = sending.intent(
        ctx, args, composing.new, f"Programar este correo para {when}. Saldrá sin volver a preguntar:"
    )
    return replace(intent, summary=f"Programar para {when}. {intent.summary}")


def schedule(ctx: Context, args: Later) -> Done:
    letter, blobs = args.letter, ctx.services.blobs
    if letter is None or args.schedule is None:
        return sending.ask_whom(ctx, args)
    for number, attachment in enumerate(letter.attachments):
        # The snapshot is temporary, and the task may be months away.
        data, attachment.blob = content_of(blobs, attachment), f"gmail/{ctx.turn.id}-{ctx.call.number}/{number}"
        blobs.put(attachment.blob, data)
    call = Invocation(action=SEND_APPROVED.name, args={"letter": letter.pack()})
    grant = gate.propose(ctx, SEND_APPROVED, call.args).digest
    task = tasks.add(ctx, args.schedule, shorten(letter.summary, 200), calls=[call], grants=[grant])
    if kept := [attachment.blob for attachment in letter.attachments]:
        ctx.step.arm(_KEEPER, AttachmentsKept(person=task.person, task=task.id, blobs=kept), ctx.now + _CHECK_SECONDS)
    return Done(tasks.receipt(ctx, task), audit=task.id)


def instead_of(ctx: Context, order: str, when: str) -> bool:
    """A task that only sends a dictated message is scheduled here, or it would wait for approval when it is due."""
    command = catalog_of(ctx.services).parse_command(order)
    dictated = command.args if command and command.action == "gmail.send" else None
    if not (command or is_infinitive(order)):
        heard = writing.send(Utterance(order, datetime.fromtimestamp(ctx.now, ctx.zone)))
        dictated = heard if isinstance(heard, dict) else None
    if dictated is None:
        return False
    if ctx.call.asked_by == "model":
        raise Refusal("No lo programé: un correo ya redactado se programa con gmail_schedule.")
    ctx.turn.add_call(Invocation(action="gmail.schedule", args={**dictated, "when": when}), ctx.call.asked_by)
    return True


def release(step: Step, event: AttachmentsKept) -> None:
    keys = (tasks.task_key(event.person, event.task), tasks.delivered_key(event.person, event.task))
    alive = any(step.read(tasks.Task, key) for key in keys)
    if alive or not event.ended:
        step.arm(_KEEPER, event.model_copy(update={"ended": not alive}), step.now + _CHECK_SECONDS)
        return
    for blob in event.blobs:
        step.services.blobs.delete(blob)


def prepare_approved(ctx: Context, args: Approved) -> Prepared[Approved]:
    letter = Letter.unpack(args.letter)
    return Prepared(args, f"Enviar este correo programado:\n\n{letter.preview}", summary=letter.summary)


SEND_APPROVED = Action(
    **ON_THE_ACCOUNT,
    name="gmail.send-scheduled",
    summary="Envía un correo programado",
    arguments=Approved,
    risk=Risk.DANGER,
    guarded=True,
    prepare=prepare_approved,
    run=lambda ctx, args: sending.send(ctx, Letter.unpack(args.letter)),
)

ACTIONS: list[Action[Any]] = [
    SEND_APPROVED,
    Action(
        **ON_THE_ACCOUNT,
        name="gmail.schedule",
        summary="Programa un correo",
        description="Programa un correo ya redactado, una vez o repetido. La persona lo aprueba ahora y sale solo.",
        arguments=Later,
        risk=Risk.DANGER,
        guarded=True,
        schedules=True,
        prepare=prepare,
        run=schedule,
        slash=[f'/gmail schedule <"cuándo":when> <para:to> <"asunto":subject> <"texto":body> {OPTIONS}'],
        tool="gmail_schedule",
        hear=writing.scheduled,
        examples=[
            "mañana a las 9 mandale un mail a Ana diciendo feliz cumple",
            "envía un correo a pedro@ejemplo.cl el lunes a las 8 asunto: Informe cuerpo: Va el informe",
            "programa un correo a Luis para el viernes a las 10 que diga ya quedó",
            "mañana a las 8 mandame un mail que diga llamar al banco",
            "el jueves a las 7 envíame un correo diciendo pagar la tarjeta",
            "hoy a las 18 mándame un email con el texto ir al súper",
            "en 2 horas mándame un correo con el texto sacar la ropa",
            "todos los lunes a las 9 envía un email a Marta diciendo toca reunión",
            "mandale mañana a las 8 un mail a Juan avisándole que no voy",
            "envíame un correo pasado mañana a las 7 que diga renovar el pasaporte",
            "programá un mail para Sofía el 3 de abril a las 12 con el mensaje felicidades",
            "recordame por mail mañana a las 9 pagar la luz",
            "el lunes a las 8 avísale a Ana por correo que no voy",
        ],
        counterexamples=["mañana le mando un mail a Ana", "recordame mañana mandarle un mail a Ana"],
    ),
]
