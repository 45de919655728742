"""What `houdi mcp serve` needs beyond the usual commands. Neither of these can be made to run anything."""

from typing import Any

from pydantic import Field

from houdi.actions.action import Action, Arguments, Done
from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.base.markdown import plain
from houdi.chats.chat import Slot
from houdi.chats.events import Reply, Status
from houdi.chats.risk import Risk
from houdi.features.tasks import tasks
from houdi.policy import assistants
from houdi.roster.people import Role, home_chat
from houdi_common.limits import plugins as limits
from houdi_common.text import visible


class Notified(Slot):
    NAME = "notified"

    times: list[float] = Field(default_factory=list)


class Note(Arguments):
    text: str = Field(max_length=limits.NOTE_CHARS)


def notify(ctx: Context, args: Note) -> Done:
    recent = [at for at in (ctx.chat.slot(Notified) or Notified()).times if ctx.now - at < 60]
    if len(recent) >= limits.NOTES_PER_MINUTE:
        raise Refusal(f"No lo envié: van {len(recent)} mensajes en el último minuto, que es el máximo.")
    ctx.chat.keep(Notified(times=[*recent, ctx.now]))
    heading = "Mensaje de otro asistente" if assistants.is_asking(ctx) else "Aviso"
    text = plain(visible(args.text.replace("\r\n", "\n"), keep="\n\t"))
    assistants.tell_owner(ctx, Reply(text=f"**{heading}**\n\n{text}"))
    return Done("Se lo envié al dueño.")


class Reminder(Arguments):
    when: str
    title: str


def remind(ctx: Context, args: Reminder) -> Done:
    if assistants.is_asking(ctx):
        ctx.turn.message.later_in = home_chat(ctx.settings)
    task = tasks.add(ctx, tasks.resolve(ctx, args.when), args.title)
    return Done(tasks.receipt(ctx, task), audit=task.id)


def report_approved(ctx: Context, status: Status) -> None:
    """The owner sees how what they approved came out."""
    if assistants.is_asking(ctx):
        for reply in ctx.step.replies:
            assistants.tell_owner(ctx, reply)


ACTIONS: list[Action[Any]] = [
    Action(
        name="owner.notify",
        domain="system",
        summary="Envía un mensaje al chat del dueño",
        arguments=Note,
        risk=Risk.READ,
        run=notify,
        slash=["/notify <texto:text...>"],
        role=Role.ADMIN,
    ),
    Action(
        name="task.remind",
        domain="schedule",
        summary="Crea un recordatorio que solo avisa, aunque su texto parezca una orden",
        arguments=Reminder,
        risk=Risk.CHANGE,
        run=remind,
        slash=["/task remind <cuándo:when...> | <detalle:title...>"],
        role=Role.GUEST,
        schedules=True,
    ),
]
