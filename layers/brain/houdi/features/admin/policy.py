"""The rules that a chat runs under: its profile, safe mode, `/policy` and `/audit`."""

from datetime import datetime
from typing import Any

from pydantic import Field

from houdi.actions.action import Action, Arguments, Done, Prepared
from houdi.actions.context import Context
from houdi.actions.switch import Switch, hearing_mode
from houdi.base.markdown import code, plain
from houdi.base.settings import PolicySettings
from houdi.chats import audit
from houdi.chats.panic import panic_state
from houdi.chats.risk import Risk
from houdi.roster.people import Role
from houdi.spanish.hearing import matching
from houdi_common.limits import host as limits
from houdi_common.profiles import ANY_PROGRAM
from houdi_common.text import duration_in_words, shorten, size_in_words


def show_agent(ctx: Context, args: Arguments) -> Done:
    rows = (
        f"- {code(name)}{' (activo)' if name == ctx.profile_name else ''}: {plain(profile.description)}"
        for name, profile in ctx.host.profiles(ctx.services).items()
    )
    heading = f"Perfil de este chat: {code(ctx.profile_name)}. El equipo {code(ctx.host.name)} acepta:"
    return Done("\n".join([heading, *rows]) + "\n\nPara cambiarlo: `/agent set NOMBRE`.")


class Agent(Arguments):
    name: str = Field(max_length=40)


def set_agent(ctx: Context, args: Agent) -> Done:
    name = next((name for name in ctx.host.profiles(ctx.services) if name.lower() == args.name.lower()), args.name)
    profile = ctx.host.profile(ctx.services, name)
    ctx.chat.agent = name
    if profile.workspace_only:
        return Done(f"Este chat usa ahora el perfil {code(name)}, limitado al workspace.")
    if profile.looks:
        return Done(f"Este chat usa ahora el perfil {code(name)}. " + " ".join(_look_rules(ctx)))
    return Done(
        f"Este chat usa ahora el perfil {code(name)}: los comandos corren **sin confinar**, y cada plan pide "
        "aprobación. Cuando termines, vuelve con `/agent set operator`."
    )


def _look_rules(ctx: Context) -> list[str]:
    if ctx.host.blind:
        return [f"Aquí no puedo confinar, así que **cada script pide aprobación**: {plain(ctx.host.blind)}"]
    return [
        "Miro todo el equipo con bash, sin aprobación: el kernel me impide cambiar algo y abrir secretos.",
        "Este equipo no permite cambios (`HOUDI_SECURITY_PROFILE=observe`)."
        if ctx.host.observes
        else "Cada cambio pide una aprobación, y corre sin confinar.",
    ]


class Anything(Arguments):
    ignored: str = ""


def admin_mode(ctx: Context, args: Anything) -> Done:
    return Done("`/adminmode` ya no cambia nada. Usa `/agent set admin`, y `/agent set operator` para volver.")


def prepare_safe(ctx: Context, args: Switch) -> Prepared[Switch]:
    """Only switching it off loosens anything."""
    return Prepared(args, args.state, risk=None if args.state == "off" else Risk.CONTROL)


def safe(ctx: Context, args: Switch) -> Done:
    if args.state != "status":
        ctx.chat.safe_mode = args.state == "on"
    if ctx.chat.safe_mode:
        return Done(
            "Modo seguro activado: pido aprobación para cada comando y cada cambio, y no reinicio ni me actualizo."
        )
    return Done("Modo seguro desactivado: lo que solo lee corre directo, y lo delicado pide aprobación.")


def policy(ctx: Context, args: Arguments) -> Done:
    profile, ttl = ctx.profile, ctx.settings(PolicySettings).admin_approval_ttl_seconds
    confined = profile.workspace_only and not ctx.host.unconfined
    readers = profile.read_only_commands if confined and not ctx.chat.safe_mode else []
    others = [name for name in profile.programs if name not in readers]
    rows = [
        "El kernel confina los comandos al workspace, sin red." if confined else "Los comandos corren sin confinar.",
        f"Sin aprobación, en solo lectura: {code(' '.join(readers)) if readers else 'ningún comando'}.",
        "Con aprobación: "
        + (
            "cualquier programa"
            if ANY_PROGRAM in others
            else code(" ".join(others))
            if others
            else "ningún otro programa"
        )
        + "; y siempre escribir con un comando, borrar, enviar correo y reiniciar.",
        "Tras leer páginas, correos, documentos o salidas de comandos, el modelo la necesita para enviar datos, "
        "cambiar la memoria o programar tareas, y no valen los permisos permanentes (/allowed).",
        f"Una aprobación sirve una vez, solo la da quien pidió, y vence en {duration_in_words(ttl)}.",
        f"/undo deshace un cambio del workspace, de hasta {size_in_words(limits.UNDO_BYTES)}, por {limits.UNDO_HOURS} "
        f"horas; y uno de fuera que mostró su diff, por {limits.CHANGE_DAYS} días. Los ves con /changes.",
        f"Modo seguro: {'activado' if ctx.chat.safe_mode else 'desactivado'}. "
        f"Modo pánico: {'activado' if panic_state(ctx.step).on else 'desactivado'}.",
    ]
    if profile.looks:
        rows[:3] = [*_look_rules(ctx), "Siempre piden aprobación borrar, enviar correo y reiniciar."]
    heading = f"**Reglas de este chat** (perfil {code(profile.name)} en {code(ctx.host.name)})"
    return Done("\n- ".join([heading, *rows]))


class Count(Arguments):
    count: int = Field(15, ge=1, le=100)


def show_audit(ctx: Context, args: Count) -> Done:
    entries = audit.latest(ctx.services.store, args.count)
    if not entries:
        return Done("La auditoría está vacía.")
    return Done("\n- ".join(["**Auditoría**", *(_audited(ctx, entry) for entry in entries)]))


def _audited(ctx: Context, entry: audit.AuditEntry) -> str:
    when = datetime.fromtimestamp(entry.at, ctx.zone)
    arguments = "" if entry.arguments == "{}" else f" {code(shorten(entry.arguments, 200))}"
    result = f" ({plain(shorten(' '.join(entry.result.split()), 80))})" if entry.result else ""
    who = plain(f"{entry.person} por {entry.channel}, {entry.profile} en {entry.host}")
    return f"{when:%d/%m %H:%M:%S} **{audit.IN_WORDS[entry.what]}** {code(entry.action)}{arguments}{result} · {who}"


ACTIONS: list[Action[Any]] = [
    Action(
        name="agent.show",
        domain="system",
        summary="Muestra el perfil de este chat, y los que acepta el equipo",
        arguments=Arguments,
        risk=Risk.READ,
        run=show_agent,
        slash=["/agent"],
        examples=["¿qué perfil está activo?", "¿qué agente estás usando?", "¿con qué perfil estás corriendo?"],
        hear=matching(r"(?:con )?(?:que|cual) (?:perfil|agente) (?:esta activo|usas|estas (?:usando|corriendo))"),
    ),
    Action(
        name="agent.set",
        domain="system",
        summary="Cambia el perfil de este chat",
        arguments=Agent,
        risk=Risk.SETTING,
        run=set_agent,
        slash=["/agent set <nombre:name>"],
        examples=["cambia al agente admin", "pasate al perfil operator", "vuelve al perfil operator"],
        hear=matching(
            r"(?:(?:cambia|pasa)(?:te)? al|vuelve al|volve al|usa el) (?:perfil|agente) "
            r"(?P<name>(?:sys)?admin|operator)"
        ),
        role=Role.ADMIN,
    ),
    Action(
        name="agent.admin_mode",
        domain="system",
        summary="Reemplazado por /agent set",
        arguments=Anything,
        risk=Risk.READ,
        run=admin_mode,
        slash=["/adminmode", "/adminmode <on|off:ignored...>"],
        role=Role.ADMIN,
    ),
    Action(
        name="policy.safe",
        domain="system",
        summary="Pide aprobación para todo, y bloquea el reinicio y la actualización",
        arguments=Switch,
        risk=Risk.SETTING,
        run=safe,
        prepare=prepare_safe,
        slash=["/safe [on|off|status:state]"],
        examples=["activá el modo seguro", "desactiva el modo seguro", "prende el modo seguro"],
        counterexamples=["reinicia el celular en modo seguro"],
        hear=hearing_mode("seguro"),
        role=Role.ADMIN,
    ),
    Action(
        name="policy.show",
        domain="system",
        summary="Explica qué corre directo y qué pide aprobación",
        arguments=Arguments,
        risk=Risk.READ,
        run=policy,
        slash=["/policy"],
        examples=["¿qué permisos tienes?", "¿qué permisos tenés en este chat?"],
        hear=matching(r"que permisos (?:tienes|tenes|teni)(?: en este chat)?"),
    ),
    Action(
        name="policy.audit",
        domain="system",
        summary="Muestra las últimas decisiones y ejecuciones",
        arguments=Count,
        risk=Risk.READ,
        run=show_audit,
        slash=["/audit [cantidad:count]"],
        examples=["muéstrame la auditoría", "mostrame tu registro de auditoría"],
        hear=matching(r"(?:muestrame|mostrame|muestra|ver) (?:la|tu|(?:el|tu) registro de) auditoria"),
        role=Role.ADMIN,
        in_view=False,
    ),
]
