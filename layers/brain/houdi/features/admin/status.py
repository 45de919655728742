"""`/status`: how this chat and its host stand."""

from typing import Any

from houdi.actions.action import Action, Arguments, Done
from houdi.actions.context import Context
from houdi.base.markdown import code, plain
from houdi.chats.panic import panic_state
from houdi.chats.risk import Risk
from houdi.features.admin.model import model_in_words
from houdi.policy import approvals
from houdi.spanish.hearing import matching
from houdi_common import __version__
from houdi_common.text import duration_in_words


def status(ctx: Context, args: Arguments) -> Done:
    def switch(on: bool) -> str:
        return "activado" if on else "desactivado"

    running = sum(wait.on == "job" for wait in ctx.chat.waits)
    rows = [
        f"Modelo: {model_in_words(ctx)}",
        f"Equipo: {code(ctx.host.name)}, {_presence(ctx)}",
        f"Perfil: {code(ctx.profile_name)}, {_reach(ctx)}",
        f"Modo shell: {switch(ctx.chat.shell_mode)} · Modo seguro: {switch(ctx.chat.safe_mode)}",
        f"Aprobaciones pendientes: {len(approvals.pending(ctx.step))} · Trabajos en curso: {running}",
    ]
    if panic_state(ctx.step).on:
        rows.insert(0, "**Modo pánico activo**: no ejecuto ni cambio nada hasta `/panic off`")
    return Done(f"**Houdi {__version__}**\n" + "\n".join(f"- {row}" for row in rows))


def _presence(ctx: Context) -> str:
    host = ctx.host
    if host.heartbeat is None:
        return "desconectado: su runner todavía no dio señales"
    if not host.is_online(ctx.settings, ctx.now):
        return f"desconectado (última señal hace {duration_in_words(ctx.now - host.seen_at)})"
    behind = host.heartbeat.version != __version__
    return "conectado" + (f" (su runner tiene la versión {plain(host.heartbeat.version)})" if behind else "")


def _reach(ctx: Context) -> str:
    profile = ctx.host.profiles(ctx.services).get(ctx.profile_name)
    if profile is None:
        return "que este equipo no acepta; elige otro con /agent"
    if profile.looks and not ctx.host.blind:
        return "mira todo el equipo; " + ("no puede cambiarlo" if ctx.host.observes else "cada cambio pide aprobación")
    if not profile.workspace_only:
        return "sin confinar; cada plan pide aprobación"
    if ctx.host.unconfined:
        return f"**sin confinar**, así que cada comando pide aprobación: {plain(ctx.host.unconfined)}"
    return "confinado al workspace"


ACTIONS: list[Action[Any]] = [
    Action(
        name="status.show",
        domain="system",
        summary="Muestra el modelo, el equipo y los modos de este chat",
        arguments=Arguments,
        risk=Risk.READ,
        run=status,
        slash=["/status"],
        examples=[
            "¿cuál es tu estado?",
            "estado del bot",
            "¿estás conectado al equipo?",
            "decime tu estado",
            "status",
            "muéstrame el estado del agente",
            "¿sigues en línea?",
            "¿está conectado el runner?",
        ],
        counterexamples=["¿cómo estás?", "decime el estado de gmail", "¿cuál es el estado de mi pedido?"],
        hear=matching(
            r"(?:(?:cual es|dime|decime|dame|muestra|muestrame|mostrame|ver|checa) )?"
            r"(?:tu (?:estado|status)|(?:el )?(?:estado|status)(?: del bot| del agente| de houdi| del runner)?)",
            r"(?:estas|estai|sigues|seguis) (?:conectado|en linea|online|operativo)(?: al (?:equipo|servidor))?",
            r"(?:esta|sigue) (?:conectado|en linea|online) el runner",
        ),
        tool="houdi_status",
    )
]
