"""`/outbox`: replies that have not left yet, or could not. An admin sees those of every chat."""

from dataclasses import dataclass
from typing import Any

from houdi.actions.action import Action, Arguments, Done
from houdi.actions.context import Context
from houdi.base.markdown import code, plain
from houdi.channels.whatsapp.window import held_replies
from houdi.chats.chat import OUTBOX_ROWS, partition
from houdi.chats.events import Event
from houdi.chats.outbox import TROUBLED_CHATS, Outgoing, dead_replies
from houdi.chats.risk import Risk
from houdi.chats.step import Step
from houdi.roster.people import Role

_CHATS = 25
_RECOVERED_AT_ONCE = 20


class Retry(Event):
    KIND = "outbox.retry"

    dead_too: bool


@dataclass(frozen=True)
class Backlog:
    chat: str
    waiting: list[Outgoing]
    dead: list[Outgoing]
    held: int


def retry(step: Step, event: Retry) -> None:
    if step.unsent and (first := step.unsent[0]).leased_at is None:
        first.not_before = 0
        step.put(first.key, first)
    rows = step.items(dead_replies(step.chat.id), limit=_RECOVERED_AT_ONCE) if event.dead_too else []
    for row in rows:
        step.delete(row.key)
        step.send_again(Outgoing.unpack(row.data))


def _backlogs(ctx: Context) -> list[Backlog]:
    step, sees_all = ctx.step, ctx.person.role >= Role.ADMIN and not ctx.turn.message.group
    others = [row.key.sort for row in step.items(TROUBLED_CHATS, limit=_CHATS)] if sees_all else []
    backlogs = (
        Backlog(
            chat,
            step.query(Outgoing, partition(chat), prefix=OUTBOX_ROWS),
            step.query(Outgoing, dead_replies(chat)),
            len(step.items(held_replies(chat))),
        )
        for chat in dict.fromkeys([ctx.chat.id, *others])
    )
    return [backlog for backlog in backlogs if backlog.waiting or backlog.dead or backlog.held]


def status(ctx: Context, args: Arguments) -> Done:
    lines = []
    for backlog in _backlogs(ctx):
        where = "Este chat" if backlog.chat == ctx.chat.id else code(backlog.chat)
        held = f", en espera de que escriba: {backlog.held}" if backlog.held else ""
        errors = [outgoing.error for outgoing in (*backlog.dead, *backlog.waiting) if outgoing.error]
        why = f" Último error: {plain(errors[-1])}." if errors else ""
        lines.append(f"- {where}. Pendientes: {len(backlog.waiting)}, fallidas: {len(backlog.dead)}{held}.{why}")
    if not lines:
        return Done("No hay respuestas pendientes ni fallidas.")
    advice = "`/outbox flush` envía ya las pendientes, y `/outbox recover` reintenta también las fallidas."
    return Done("**Respuestas sin entregar**\n" + "\n".join(lines) + f"\n\n{advice}")


def flush(ctx: Context, args: Arguments) -> Done:
    return _retry_all(ctx, Retry(dead_too=False), "No hay respuestas pendientes.")


def recover(ctx: Context, args: Arguments) -> Done:
    return _retry_all(ctx, Retry(dead_too=True), "No hay respuestas pendientes ni fallidas.")


def _retry_all(ctx: Context, event: Retry, if_none: str) -> Done:
    total = left = 0
    for backlog in _backlogs(ctx):
        dead = len(backlog.dead) if event.dead_too else 0
        if backlog.waiting or dead:
            ctx.step.post(backlog.chat, event)
        total += len(backlog.waiting) + min(dead, _RECOVERED_AT_ONCE)
        left += max(dead - _RECOVERED_AT_ONCE, 0)
    more = f" Quedan {left}: repite el comando para seguir." if left else ""
    return Done(f"Reintento ahora {total} {'respuesta' if total == 1 else 'respuestas'}.{more}" if total else if_none)


ACTIONS: list[Action[Any]] = [
    Action(
        name="outbox.status",
        domain="system",
        summary="Muestra las respuestas que no pude entregar",
        arguments=Arguments,
        risk=Risk.READ,
        run=status,
        slash=["/outbox status", "/outbox"],
    ),
    Action(
        name="outbox.flush",
        domain="system",
        summary="Envía ya las respuestas que esperan un reintento",
        arguments=Arguments,
        risk=Risk.CONTROL,
        run=flush,
        slash=["/outbox flush"],
    ),
    Action(
        name="outbox.recover",
        domain="system",
        summary="Reintenta las respuestas fallidas",
        arguments=Arguments,
        risk=Risk.CONTROL,
        run=recover,
        slash=["/outbox recover"],
    ),
]
