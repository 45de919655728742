"""`/reboot`, and saying when the host is back."""

from collections.abc import Iterator
from typing import Any

from pydantic import Field

from houdi.actions.action import Action, Arguments, Done, Prepared
from houdi.actions.context import Context
from houdi.actions.finding import Finding, warning
from houdi.base.markdown import code, plain
from houdi.base.services import Services
from houdi.base.transaction import Transaction
from houdi.chats.events import Event, Notice, Reply
from houdi.chats.risk import Risk
from houdi.chats.step import Step
from houdi.chats.transaction import ChatTransaction
from houdi.roster.host import Host, host_names
from houdi.roster.people import Role
from houdi_common.jobs import Ended
from houdi_common.ports import Json, Key, Put
from houdi_common.records import Record
from houdi_common.settings import Section
from houdi_common.text import duration_in_words
from houdi_common.work.reboot import Reboot

_OVERDUE_SECONDS = 900
_FORGOTTEN_SECONDS = 86_400


class RebootSettings(Section):
    """Runner"""

    enable_reboot_command: bool = Field(False, description="Permite /reboot. Debe estar activo también en el runner.")


class Rebooting(Record):
    chat: str
    route: Json
    at: float


class RebootOverdue(Event):
    KIND = "reboot.overdue"

    host: str


def rebooting_key(host: str) -> Key:
    return Key(f"rebooting#{host}")


def unavailable(ctx: Context) -> str | None:
    if not ctx.settings(RebootSettings).enable_reboot_command:
        return "El reinicio está desactivado. Se habilita con `ENABLE_REBOOT_COMMAND=true`."
    profile = ctx.host.profiles(ctx.services).get(ctx.profile_name)
    return (
        None
        if profile and not profile.workspace_only
        else "Para reiniciar hace falta el perfil admin: `/agent set admin`."
    )


def prepare(ctx: Context, args: Arguments) -> Prepared[Arguments]:
    preview = (
        f"Reiniciar el equipo {code(ctx.host.name)}. Se corta todo lo que esté corriendo, y **no se puede deshacer**."
    )
    return Prepared(args, preview, summary=f"reiniciar {ctx.host.name}")


def reboot(ctx: Context, args: Arguments) -> Done:
    name, key = ctx.host.name, rebooting_key(ctx.host.name)
    if not ctx.call.jobs:
        # Stored before the job leaves, since the host may go down before it can report anything.
        note = Rebooting(chat=ctx.chat.id, route=ctx.turn.message.route, at=ctx.now)
        ctx.services.store.commit([Put(key, note.pack(), expires_at=ctx.now + _FORGOTTEN_SECONDS)])
    (result,) = ctx.on_hosts([name], Reboot(), quiet=True).values()
    if isinstance(result, Ended) and result.status not in ("unknown", "stopped"):
        ctx.step.delete(key)
        return Done(f"No reinicié {code(name)}. {plain(result.reason)}")
    if ctx.step.read(Rebooting, key) is None:
        return Done("")  # It is back already, and that has been said.
    ctx.step.arm(ctx.chat.id, RebootOverdue(host=name), ctx.now + _OVERDUE_SECONDS)
    return Done(f"Pedí el reinicio de {code(name)}. Te aviso cuando vuelva.")


def notice_return(changes: ChatTransaction, before: Host, after: Host) -> None:
    old, new = before.heartbeat, after.heartbeat
    if not (old and new) or old.started_at == new.started_at:
        return
    if note := changes.read(Rebooting, rebooting_key(after.name)):
        text = f"El equipo {code(after.name)} volvió, {duration_in_words(after.seen_at - note.at)} después del pedido."
        if new.booted_at < old.at:
            text += " Su runner arrancó de nuevo, pero el sistema no parece haberse reiniciado."
        changes.delete(rebooting_key(after.name))
        changes.post(note.chat, Notice(reply=Reply(text=text, route=note.route)))


def overdue(step: Step, event: RebootOverdue) -> None:
    note = step.read(Rebooting, rebooting_key(event.host))
    if note and step.now - note.at >= _OVERDUE_SECONDS:
        since = duration_in_words(step.now - note.at)
        step.say(
            Reply(text=f"Pasaron {since} y no vi volver a {code(event.host)} del reinicio. Revísalo.", route=note.route)
        )


def status(ctx: Context, args: Arguments) -> Done:
    rows = [unavailable(ctx) or "El reinicio está habilitado, y siempre pide aprobación."]
    if ctx.chat.safe_mode:
        rows.append("El modo seguro lo bloquea en este chat.")
    if note := ctx.step.read(Rebooting, rebooting_key(ctx.host.name)):
        rows.append(f"Pedí un reinicio hace {duration_in_words(ctx.now - note.at)}, y espero que el equipo vuelva.")
    elif beat := ctx.host.heartbeat:
        rows.append(f"{code(ctx.host.name)} arrancó hace {duration_in_words(ctx.now - beat.booted_at)}.")
    return Done("\n".join(rows))


def unfinished(services: Services) -> Iterator[Finding]:
    records = Transaction(services.store)
    for name in host_names(services.settings, records):
        if note := records.read(Rebooting, rebooting_key(name)):
            text = f"pedí el de {code(name)} hace {duration_in_words(services.clock() - note.at)}, y no volvió."
            yield warning("Reinicio", text, "Ejecuta `houdi doctor` en ese equipo.")


ACTIONS: list[Action[Any]] = [
    Action(
        name="host.reboot",
        domain="system",
        summary="Reinicia el equipo",
        arguments=Arguments,
        risk=Risk.DANGER,
        run=reboot,
        prepare=prepare,
        slash=["/reboot"],
        examples=["reinicia el equipo", "reiniciá el servidor", "reinicia la compu"],
        tool="reboot_host",
        role=Role.ADMIN,
        needs=unavailable,
        on_host=True,
        disruptive=True,
        working="Reiniciando",
    ),
    Action(
        name="host.reboot_status",
        domain="system",
        summary="Dice si puedo reiniciar el equipo",
        arguments=Arguments,
        risk=Risk.READ,
        run=status,
        slash=["/reboot status"],
        role=Role.ADMIN,
    ),
]
