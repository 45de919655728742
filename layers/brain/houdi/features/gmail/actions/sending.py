"""Sending, answering and forwarding. Each shows the whole message for one approval."""

from typing import Any

from pydantic import Field

from houdi.actions import listing
from houdi.actions.action import Action, Arguments, Done
from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.chats.events import Invocation
from houdi.chats.risk import Risk
from houdi.features.gmail import composing, recipients, sending
from houdi.features.gmail.actions.declaring import ON_THE_ACCOUNT
from houdi.features.gmail.composing import Answer, Forward, New, Outgoing
from houdi.features.gmail.conversation import CHOICE
from houdi.features.gmail.phrases import writing
from houdi.features.gmail.sending import Doubt

OPTIONS = "[cc=a@x.com] [bcc=b@x.com] [attach=archivo.pdf]"
_APPROVED = "La persona ve el mensaje completo y lo aprueba antes: no le pidas confirmación tú."


class Choice(Arguments):
    which: str = Field(max_length=300)


def send(ctx: Context, args: Outgoing) -> Done:
    if args.letter is None:
        return sending.ask_whom(ctx, args)
    return sending.send(ctx, args.letter, quotes=not isinstance(args, New))


def choose(ctx: Context, args: Choice) -> Done:
    doubt, shown = ctx.chat.slot(Doubt), listing.last(ctx)
    if not (doubt and shown and shown.kind == CHOICE):
        raise Refusal("No hay ningún correo esperando que elijas su destinatario.")
    if listing.pick(ctx, CHOICE, args.which):
        meant = doubt.candidates[int(args.which.removeprefix("#")) - 1]
    elif len(found := recipients.matching(doubt.candidates, args.which)) == 1:
        meant = found[0]
    else:
        raise Refusal(f"Responde con un número del 1 al {len(doubt.candidates)}.")
    chosen = {**doubt.request.args["chosen"], doubt.name: meant.model_dump()}
    ctx.turn.add_call(Invocation(action=doubt.request.action, args={**doubt.request.args, "chosen": chosen}), "command")
    ctx.chat.clear(Doubt)
    ctx.chat.clear(listing.Listing)
    return Done("")


ACTIONS: list[Action[Any]] = [
    Action(
        **ON_THE_ACCOUNT,
        name="gmail.send",
        summary="Envía un correo",
        description=f"Envía un correo nuevo. {_APPROVED}",
        arguments=New,
        risk=Risk.DANGER,
        guarded=True,
        prepare=lambda ctx, args: sending.intent(ctx, args, composing.new, "Enviar este correo:"),
        run=send,
        slash=[f'/gmail send <para:to> <"asunto":subject> <"texto":body> {OPTIONS}'],
        tool="gmail_send",
        hear=writing.send,
        examples=[
            "enviá un correo a ana@empresa.com asunto: Reunión cuerpo: Confirmo mañana 10am",
            "mandale un mail a Ana diciendo que llego tarde",
            "mándale un correo a Pedro que diga ya quedó el reporte",
            "envía un email a marta@ejemplo.es con asunto Factura y cuerpo Te la mando el lunes",
            "escríbele un correo a Luis avisándole que no voy",
            "mandá informe.pdf por mail a Ana",
            "envíale a Camila un correo diciendo gracias por todo",
            "escribile a juan@ejemplo.com que diga nos vemos allá",
            "quiero enviar un correo a Sofía",
            "mándame un correo con el texto comprar pan",
        ],
        counterexamples=[
            "¿cómo se manda un correo con copia oculta?",
            "ayer le mandé un mail a Ana",
            "no le mandes el correo a Ana",
            "recordame mandarle un mail a Ana mañana",
            "redactame un correo formal para pedir vacaciones",
            "mandale un whatsapp a Ana diciendo que llego tarde",
        ],
    ),
    Action(
        **ON_THE_ACCOUNT,
        name="gmail.reply",
        summary="Responde un correo",
        description=f"Responde un correo, en su hilo. {_APPROVED}",
        arguments=Answer,
        risk=Risk.DANGER,
        guarded=True,
        prepare=lambda ctx, args: sending.intent(ctx, args, composing.answer, "Enviar esta respuesta:"),
        run=send,
        slash=[f'/gmail reply <id|n:message> <"texto":body...> [all=true] {OPTIONS}'],
        tool="gmail_reply",
        hear=writing.reply,
        examples=[
            "respondé el correo 2 diciendo que sí",
            "contesta el último correo: recibido, gracias",
            "responde al mail 1 que mañana lo reviso",
            "respóndele al correo 3 diciendo que ya quedó",
            "responde a todos el correo 1 diciendo que confirmo",
            "contestale el último mail que no puedo ir",
            "contesta al primer correo diciendo que de acuerdo",
            "responder el correo 4: lo vemos el lunes",
        ],
        counterexamples=["respondeme en inglés", "¿qué le respondo a este correo?"],
    ),
    Action(
        **ON_THE_ACCOUNT,
        name="gmail.forward",
        summary="Reenvía un correo con sus adjuntos",
        description=f"Reenvía un correo con sus adjuntos. {_APPROVED}",
        arguments=Forward,
        risk=Risk.DANGER,
        guarded=True,
        prepare=lambda ctx, args: sending.intent(ctx, args, composing.forward, "Reenviar este correo:"),
        run=send,
        slash=[f'/gmail forward <id|n:message> <para:to> ["nota":body...] {OPTIONS}'],
        tool="gmail_forward",
        hear=writing.forward,
        examples=[
            "reenviá el correo 2 a Ana",
            "reenvía el último mail a pedro@ejemplo.cl",
            "reenvíale el correo 1 a Luis diciendo échale un ojo",
            "reenviale a Marta el último correo",
            "reenviar el primer correo a Ana y Luis",
            "reenvía el mail 3 a contabilidad@ejemplo.mx",
            "quiero reenviar el correo 4 a Sofía",
            "reenviale el último mail a Juan Pérez",
        ],
        counterexamples=["¿cómo se reenvía un correo?"],
    ),
    Action(
        **ON_THE_ACCOUNT,
        name="gmail.choose",
        summary="Elige entre destinatarios de igual nombre",
        arguments=Choice,
        risk=Risk.READ,
        run=choose,
        slash=["/gmail choose <n:which...>"],
        hear=writing.choice,
    ),
]
