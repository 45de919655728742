"""`/selfrestart` and `/selfupdate`, and saying how it went once the host is back."""

from typing import Any

from pydantic.json_schema import SkipJsonSchema

from houdi.actions.action import Action, Arguments, Done, Prepared
from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.base.markdown import code, plain
from houdi.chats.events import Event, Notice, Reply
from houdi.chats.risk import Risk
from houdi.chats.step import Step
from houdi.chats.transaction import ChatTransaction
from houdi.roster.host import Host, host_key
from houdi.roster.people import Role
from houdi.spanish.hearing import matching
from houdi_common.ports import Json, Key
from houdi_common.records import Record
from houdi_common.settings import InstallSettings
from houdi_common.text import duration_in_words
from houdi_common.work.upkeep import Available, CheckUpdate, Restart, Update

_OVERDUE_SECONDS = 300
_FORGOTTEN_SECONDS = 86_400
_DEPLOY_DUE = "Esta versión también cambia el cerebro, que corre en AWS: ejecuta `houdi deploy` para ponerlo al día."


class UpdateArguments(Arguments):
    commit: SkipJsonSchema[str] = ""
    deploy_due: SkipJsonSchema[bool] = False


class Awaited(Record):
    """A runner that was told to restart, and who is waiting to hear of it."""

    chat: str
    route: Json
    news: str
    """What to say when it is back."""
    at: float
    started_at: float
    """When the process that must be replaced started."""


class RestartOverdue(Event):
    KIND = "restart.overdue"

    host: str


def awaited_key(host: str) -> Key:
    return Key(f"restarting#{host}")


def _started_at(host: Host) -> float:
    return host.heartbeat.started_at if host.heartbeat else 0


def _require_online(ctx: Context) -> None:
    if not ctx.host.is_online(ctx.settings, ctx.now):
        raise Refusal(f"El equipo {code(ctx.host.name)} está desconectado. Revísalo allí con `houdi doctor`.")


def _await_return(ctx: Context, meanwhile: str, news: str) -> Done:
    host, asked_at = ctx.host, ctx.turn.at
    ctx.step.require_unchanged(host_key(host.name))
    beat = host.heartbeat
    if beat and host.seen_at - (beat.at - beat.started_at) > asked_at:
        return Done(news)  # The new process's heartbeat overtook the old one's report.
    note = Awaited(chat=ctx.chat.id, route=ctx.turn.message.route, news=news, at=ctx.now, started_at=_started_at(host))
    ctx.step.put(awaited_key(host.name), note, expires_at=ctx.now + _FORGOTTEN_SECONDS)
    ctx.step.arm(ctx.chat.id, RestartOverdue(host=host.name), ctx.now + _OVERDUE_SECONDS)
    return Done(f"{meanwhile} Se reinicia apenas no tenga trabajos en curso, y te aviso cuando vuelva.")


def notice_return(changes: ChatTransaction, before: Host, after: Host) -> None:
    if _started_at(before) == _started_at(after):
        return
    note = changes.read(Awaited, awaited_key(after.name))
    if note and note.started_at != _started_at(after):
        changes.delete(awaited_key(after.name))
        changes.post(note.chat, Notice(reply=Reply(text=note.news, route=note.route)))


def overdue(step: Step, event: RestartOverdue) -> None:
    note = step.read(Awaited, awaited_key(event.host))
    if note and step.now - note.at >= _OVERDUE_SECONDS:
        text = (
            f"Pasaron {duration_in_words(step.now - note.at)} y Houdi no volvió a arrancar en {code(event.host)}. "
            "Puede estar esperando a un trabajo (`/task running`); si no, ejecuta allí `houdi doctor`."
        )
        step.say(Reply(text=text, route=note.route))


def prepare_restart(ctx: Context, args: Arguments) -> Prepared[Arguments]:
    _require_online(ctx)
    preview = f"Reiniciar Houdi en {code(ctx.host.name)}. El equipo sigue encendido, y no se corta ningún trabajo."
    return Prepared(args, preview, summary=f"reiniciar Houdi en {ctx.host.name}")


def restart(ctx: Context, args: Arguments) -> Done:
    name = code(ctx.host.name)
    ctx.on_host(Restart())
    return _await_return(ctx, f"Pedí el reinicio de Houdi en {name}.", f"Houdi se reinició en {name} y ya está listo.")


def _look(ctx: Context) -> Available:
    if not ctx.call.jobs:
        _require_online(ctx)
    return ctx.on_host(CheckUpdate())


def _deploy_due(ctx: Context, found: Available) -> bool:
    return found.changes_brain and bool(ctx.settings(InstallSettings).houdi_stack)


def _news(ctx: Context, found: Available) -> str:
    count = "1 cambio" if found.count == 1 else f"{found.count} cambios"
    rows = [f"- {plain(subject)}" for subject in found.subjects]
    rows += [f"- y {found.count - len(rows)} más"] if found.count > len(rows) else []
    title = f"{code(found.current[:7])} → {code(found.latest[:7])}, con {count}:\n" + "\n".join(rows)
    return title + (f"\n\n{_DEPLOY_DUE}" if _deploy_due(ctx, found) else "")


def _up_to_date(ctx: Context, found: Available) -> str:
    return f"Houdi ya está al día en {code(ctx.host.name)} ({code(found.current[:7])})."


def check(ctx: Context, args: Arguments) -> Done:
    found = _look(ctx)
    if not found.count:
        return Done(_up_to_date(ctx, found))
    text = f"Hay una actualización para {code(ctx.host.name)}: {_news(ctx, found)}\n\nSe aplica con `/selfupdate`."
    return Done(text, content="output")


def prepare_update(ctx: Context, args: UpdateArguments) -> Prepared[UpdateArguments]:
    found = _look(ctx)
    if not found.count:
        raise Refusal(_up_to_date(ctx, found))
    preview = (
        f"Actualizar y reiniciar Houdi en {code(ctx.host.name)}: {_news(ctx, found)}\n\n"
        "Si la versión nueva no pasa las pruebas, vuelvo a la actual."
    )
    resolved = UpdateArguments(commit=found.latest, deploy_due=_deploy_due(ctx, found))
    return Prepared(resolved, preview, summary=f"actualizar Houdi en {ctx.host.name} a {found.latest[:7]}")


def update(ctx: Context, args: UpdateArguments) -> Done:
    name, version = code(ctx.host.name), code(args.commit[:7])
    ctx.on_host(Update(commit=args.commit), announce=f"Actualizando Houdi en {name}…")
    news = f"Houdi ya corre la versión {version} en {name}." + (f"\n\n{_DEPLOY_DUE}" if args.deploy_due else "")
    return _await_return(ctx, f"La versión {version} quedó instalada en {name} y pasó las pruebas.", news)


_ITSELF = r"(?:a )?(?:houdi|el bot|el agente|el asistente|tu servicio)"

ACTIONS: list[Action[Any]] = [
    Action(
        name="self.restart",
        domain="system",
        summary="Reinicia a Houdi en el equipo",
        arguments=Arguments,
        risk=Risk.DANGER,
        run=restart,
        prepare=prepare_restart,
        slash=["/selfrestart"],
        examples=[
            "reiníciate",
            "reiniciate",
            "reinicia el bot",
            "reiniciá el agente",
            "reinicia a Houdi",
            "reinicia tu servicio",
            "reiniciar el asistente",
            "reiniciá el bot",
        ],
        counterexamples=["reinicia nginx", "reinicia el router", "no te reinicies", "reinicia la conversación"],
        hear=matching("reiniciate", rf"reiniciar? {_ITSELF}"),
        tool="restart_houdi",
        role=Role.ADMIN,
        on_host=True,
        disruptive=True,
        working="Reiniciando",
    ),
    Action(
        name="self.update",
        domain="system",
        summary="Actualiza a Houdi en el equipo, y vuelve atrás si falla",
        arguments=UpdateArguments,
        risk=Risk.DANGER,
        run=update,
        prepare=prepare_update,
        slash=["/selfupdate"],
        examples=[
            "actualízate",
            "actualizate a la ultima version del repo",
            "actualizate a la última versión",
            "actualiza el bot",
            "actualizá el agente",
            "actualiza a Houdi",
            "actualiza Houdi a la última versión",
            "actualizar el asistente",
            "actualizá el bot a la versión nueva",
        ],
        counterexamples=["actualiza los paquetes del sistema", "actualiza el informe", "no te actualices"],
        hear=matching(
            rf"(?:actualizate|actualizar? {_ITSELF})"
            r"(?: a la (?:ultima version|version nueva)(?: del repo(?:sitorio)?)?)?"
        ),
        tool="update_houdi",
        role=Role.ADMIN,
        on_host=True,
        disruptive=True,
        working="Actualizando",
    ),
    Action(
        name="self.check_update",
        domain="system",
        summary="Dice si hay una versión nueva de Houdi",
        arguments=Arguments,
        risk=Risk.READ,
        run=check,
        slash=["/selfupdate check"],
        examples=[
            "¿hay una versión nueva de Houdi?",
            "¿hay actualizaciones del bot?",
            "busca actualizaciones de Houdi",
            "buscá actualizaciones del agente",
            "¿hay alguna actualización de Houdi?",
            "fijate si hay una versión nueva del bot",
            "checa si hay actualizaciones del bot",
            "revisa si hay actualizaciones de Houdi",
        ],
        counterexamples=["¿hay actualizaciones del sistema?", "¿hay una versión nueva de Python?"],
        hear=matching(
            r"(?:(?:(?:fijate|checa|revisa) si )?hay|busca) (?:una |alguna )?"
            r"(?:version nueva|nueva version|actualizacion|actualizaciones) (?:de houdi|del bot|del agente)"
        ),
        tool="check_houdi_update",
        role=Role.ADMIN,
        on_host=True,
        working="Buscando actualizaciones",
    ),
]
