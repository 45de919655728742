"""Steering the conversation: ask the model, start over, stop."""

from collections import defaultdict
from typing import Any

from houdi.actions.action import Action, Arguments, Consult, Done
from houdi.actions.context import Context
from houdi.actions.listing import Focus, Listing
from houdi.chats.chat import EVERYONE
from houdi.chats.events import MAIN
from houdi.chats.in_view import InView
from houdi.chats.orders import Order
from houdi.chats.risk import Risk
from houdi.roster.people import Role
from houdi.spanish.hearing import matching
from houdi.turn import advance


class Question(Arguments):
    question: str


def ask(ctx: Context, args: Question) -> Consult:
    return Consult(question=args.question)


def new(ctx: Context, args: Arguments) -> Done:
    ctx.chat.history_start = ctx.chat.sequence
    ctx.chat.clear(Listing)
    ctx.chat.clear(Focus)
    ctx.chat.clear(InView)
    return Done("Empezamos de cero: lo que hablamos hasta aquí ya no entra en la conversación.")


def stop(ctx: Context, args: Arguments) -> Done:
    """A turn that is with the model cannot be reached from here: it finds the mark when it tries to commit."""
    step, everyone = ctx.step, ctx.person.role >= Role.ADMIN
    queued = [d.order for d in step.inbox if d.lane == MAIN and d.order < step.delivery.order]
    ctx.chat.stopped[EVERYONE if everyone else ctx.person.id] = step.delivery.order - 1
    waits = [wait for wait in ctx.chat.waits if everyone or wait.person == ctx.person.id]
    jobs = defaultdict(list)
    advance.withdraw(step, waits, "fue cancelada con /stop")
    for paused in filter(None, (advance.reopen(step, wait.turn) for wait in waits if wait.on == "job")):
        for slot in paused.call.running_jobs:
            jobs[slot.runner].append(slot.id)
    for runner, ids in jobs.items():
        step.order(Order(runner=runner, kill=ids))
    if jobs:
        return Done("Pedí detener lo que estaba corriendo; te aviso cuando el equipo lo confirme.")
    return Done("Detenido." if waits or queued else "No había nada en curso.")


ACTIONS: list[Action[Any]] = [
    Action(
        name="chat.ask",
        domain="system",
        summary="Le pregunta directamente al modelo",
        arguments=Question,
        risk=Risk.READ,
        run=ask,
        slash=["/ask <pregunta:question...>"],
        role=Role.GUEST,
        private=True,
    ),
    Action(
        name="chat.new",
        domain="system",
        summary="Empieza una conversación nueva",
        arguments=Arguments,
        risk=Risk.CONTROL,
        run=new,
        slash=["/new"],
        in_view=False,
        examples=[
            "empecemos de cero",
            "nueva conversación",
            "arranquemos de nuevo",
            "borrón y cuenta nueva",
            "partamos de cero",
            "reinicia la conversación",
            "empieza un chat nuevo",
            "comencemos una nueva plática",
        ],
        counterexamples=[
            "empecemos de cero con el informe",
            "reinicia el agente",
            "borra la conversación de tu memoria",
        ],
        hear=matching(
            r"(?:empecemos|arranquemos|partamos|comencemos|empezar) (?:de cero|desde cero|de nuevo)",
            r"(?:(?:empecemos|arranquemos|comencemos|empieza|empeza|inicia|abre|abri) )?(?:una? )?"
            r"(?:nuev[oa] (?:conversacion|chat|charla|platica)|(?:conversacion|chat|charla|platica) nuev[oa])",
            r"(?:reinicia|resetea) (?:la conversacion|el chat|el contexto|la charla)|borron y cuenta nueva",
        ),
        role=Role.GUEST,
    ),
    Action(
        name="turn.stop",
        domain="system",
        summary="Detiene lo que esté haciendo en este chat",
        arguments=Arguments,
        risk=Risk.CONTROL,
        run=stop,
        slash=["/stop"],
        role=Role.GUEST,
    ),
]
