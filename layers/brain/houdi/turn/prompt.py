"""Building a request. Whatever changes between messages goes with the newest one, so that providers cache the rest."""

from datetime import datetime
from pathlib import Path
from typing import Any

from houdi.actions import catalog
from houdi.actions.action import Action
from houdi.actions.context import Context
from houdi.actions.tools import tool_of
from houdi.base.services import Services
from houdi.base.settings import TurnSettings
from houdi.chats.panic import panic_state
from houdi.memory import briefing, history, keeping, summaries
from houdi.models import gateway
from houdi.models.messages import Request, UserMessage
from houdi.models.providers import ModelSettings
from houdi.policy import gate
from houdi.roster.host import host_names
from houdi.roster.people import Role
from houdi_common.settings import BadSetting, read_text

COMMAND_TOOL = "run_commands"
WEEKDAYS = ("lunes", "martes", "miércoles", "jueves", "viernes", "sábado", "domingo")
_ANSWER_NOW = "\n\n[Houdi: no quedan más pasos. Responde ahora con lo que averiguaste, y di qué quedó sin hacer.]"


def instructions(services: Services) -> str:
    replacement = services.settings(TurnSettings).proxy_model_context_file
    try:
        text = read_text(replacement.expanduser() if replacement else Path(__file__).with_name("system.md"))
    except BadSetting as error:
        raise BadSetting(f"El ajuste PROXY_MODEL_CONTEXT_FILE no es válido. {error}") from None
    if not text.strip():
        raise BadSetting(f"El ajuste PROXY_MODEL_CONTEXT_FILE no es válido: {replacement} está vacío.")
    return text.strip()


def usable_tools(ctx: Context) -> list[Action[Any]]:
    """All that the model may call in this turn, whether or not they have been described to it yet."""
    shell = ctx.chat.shell_mode or ctx.turn.shell
    actions = (action for action in catalog.load().values() if action.tool and (shell or action.domain != "shell"))
    return [action for action in actions if gate.objection(ctx, action) is None]


def build(ctx: Context) -> Request:
    turn, model = ctx.turn, gateway.model_for(ctx.settings, ctx.chat.model)
    shelf = history.shelf_of(ctx.chat.id, turn)
    ctx.step.fetch(briefing.keys(shelf))
    offered = [action for action in usable_tools(ctx) if action.always_offered or action.domain in turn.domains]
    offered.sort(key=lambda action: (action.tool != COMMAND_TOOL, not action.always_offered))
    summary = summaries.current(ctx.step, shelf, ctx.chat)
    earlier = history.recent(ctx.step, turn, after=summary.upto)
    turn.notes[keeping.WINDOW] = keeping.Window(turns=len(earlier), chars=sum(e.chars for e in earlier)).pack()
    turn.outside_in_history |= any(exchange.outside for exchange in earlier)
    if turn.preamble is None:
        recalled = briefing.recalled(ctx, shelf, in_view={exchange.turn for exchange in earlier})
        turn.preamble = "<contexto>\n" + "\n".join([*_situation(ctx), *recalled]) + "\n</contexto>"
    asked = history.asked(turn)
    newest = UserMessage(text=ctx.settings.mask(f"{turn.preamble}\n\n{asked.text}"), images=asked.images)
    messages = [*(message for exchange in earlier for message in exchange.messages), newest, *turn.transcript]
    if turn.must_answer:
        messages[-1] = messages[-1].model_copy(update={"text": messages[-1].text + _ANSWER_NOW})
    return Request(
        model=model,
        system="\n\n".join([ctx.services.shared(instructions), *briefing.standing(ctx, shelf, summary.text)]),
        messages=messages,
        tools=[tool_of(action.name) for action in offered],
        must_answer=turn.must_answer,
        max_output_tokens=ctx.settings(ModelSettings).openai_max_output_tokens,
    )


def _situation(ctx: Context) -> list[str]:
    moment = datetime.fromtimestamp(ctx.turn.at, ctx.zone)
    lines = [f"Ahora: {WEEKDAYS[moment.weekday()]} {moment:%Y-%m-%d %H:%M} ({ctx.zone.key})."]
    profile = ctx.host.profiles(ctx.services).get(ctx.profile_name)
    if profile and ctx.person.role >= Role.MEMBER and (ctx.chat.shell_mode or ctx.turn.shell):
        state = "" if ctx.host.is_online(ctx.settings, ctx.now) else " (desconectado)"
        reach = (
            "confinado al workspace, que es la carpeta actual, y sin red" if profile.workspace_only else "sin confinar"
        )
        lines.append(f"Equipo: {ctx.host.name}{state}. Perfil: {profile.name}, {reach}.")
        if len(known := host_names(ctx.settings, ctx.step)) > 1:
            lines.append(f"Equipos: {', '.join(known)}. Este pedido corre en: {', '.join(ctx.host_names)}.")
        lines.append("Programas: " + ("cualquiera." if "*" in profile.programs else " ".join(profile.programs)))
    if panic_state(ctx.step).on:
        lines.append("El modo pánico está activo: nada se ejecuta ni se cambia.")
    return lines
