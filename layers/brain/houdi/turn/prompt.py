"""Building a request. Whatever changes between messages goes with the newest one, so that providers cache the rest."""

import json
from datetime import datetime
from pathlib import Path

from houdi.actions import tools
from houdi.actions.catalog import catalog_of
from houdi.actions.context import Context
from houdi.base.services import Services
from houdi.base.settings import TurnSettings
from houdi.chats.panic import panic_state
from houdi.memory import briefing, history, keeping, summaries
from houdi.memory.history import Exchange
from houdi.models import gateway
from houdi.models.messages import ModelMessage, Request, UserMessage
from houdi.models.providers import ModelSettings
from houdi.policy import gate
from houdi.spanish.words import WEEKDAYS
from houdi.turn import fitting, guide, scene
from houdi_common.limits import core as limits
from houdi_common.settings import BadSetting, read_text

_FRAMING = 40
"""What a provider's format adds around each tool."""
_ANSWER_NOW = "\n\n[Houdi: no quedan más pasos. Responde ahora con lo que averiguaste, y di qué quedó sin hacer.]"


def instructions(services: Services) -> str:
    replacement = services.settings(TurnSettings).proxy_model_context_file
    if replacement is None:
        return Path(__file__).with_name("system.md").read_text(encoding="utf-8").strip()
    try:
        text = read_text(replacement.expanduser())
    except BadSetting as error:
        raise BadSetting(f"El ajuste PROXY_MODEL_CONTEXT_FILE no es válido. {error}") from None
    if not text.strip():
        raise BadSetting(f"El ajuste PROXY_MODEL_CONTEXT_FILE no es válido: {replacement} está vacío.")
    return text.strip()


def build(ctx: Context) -> Request:
    turn, model = ctx.turn, gateway.model_for(ctx.settings, ctx.chat.model)
    shelf = history.shelf_of(ctx.chat.id, turn)
    ctx.step.fetch(briefing.keys(shelf))
    summary = summaries.current(ctx.step, shelf, ctx.chat)
    earlier = history.recent(ctx.step, turn, after=summary.upto)
    turn.notes[keeping.WINDOW] = keeping.Window(turns=len(earlier), chars=sum(e.chars for e in earlier)).pack()
    turn.outside_in_history |= any(exchange.outside for exchange in earlier)
    usable = gate.usable_tools(ctx)
    declared = tools.declared(ctx, usable)
    in_full = {tool.name for tool in declared}
    indexed = [action for action in usable if action.tool not in in_full]
    lasting = (line for add in catalog_of(ctx.services).all(lambda feature: feature.instructions) for line in add(ctx))
    parts = [ctx.services.shared(instructions), *briefing.standing(ctx, shelf, summary.text), "\n".join(lasting)]
    system = "\n\n".join(filter(None, parts))
    if turn.preamble is None:
        recalled = briefing.recalled(ctx, shelf, in_view={exchange.turn for exchange in earlier})
        lines = [*_situation(ctx), *recalled, *scene.lines(ctx)]
        taken = len(json.dumps([system, *lines, turn.message.text, *map(vars, declared)])) + _FRAMING * len(declared)
        lines += guide.lines(ctx, indexed, limits.FIRST_REQUEST_CHARS - taken)
        turn.preamble = "<contexto>\n" + "\n".join(lines).replace("</contexto>", "") + "\n</contexto>"
    return Request(
        model=model,
        system=system,
        messages=_messages(ctx, earlier, fitting.room(ctx, model)),
        tools=declared,
        other_tools=[action.tool for action in indexed if action.tool],
        must_answer=turn.must_answer,
        max_output_tokens=ctx.settings(ModelSettings).openai_max_output_tokens,
    )


def _messages(ctx: Context, earlier: list[Exchange], room: int | None) -> list[ModelMessage]:
    """Where `room` is short, the history gives way first, and then what this turn has read."""
    turn = ctx.turn
    material, transcript = turn.material, turn.transcript
    if room is not None:
        room -= len(f"{turn.preamble}{turn.message.quoted}{turn.message.text}")
        earlier = fitting.latest(earlier, room - len(material) - history.chars_in(transcript))
        material, transcript = fitting.shortened(material, transcript, room)
    asked = history.asked(turn.model_copy(update={"material": material}))
    newest = UserMessage(text=ctx.settings.mask(f"{turn.preamble}\n\n{asked.text}"), images=asked.images)
    messages = [*(message for exchange in earlier for message in exchange.messages), newest, *transcript]
    if turn.must_answer:
        messages[-1] = messages[-1].model_copy(update={"text": messages[-1].text + _ANSWER_NOW})
    return messages


def _situation(ctx: Context) -> list[str]:
    moment = datetime.fromtimestamp(ctx.turn.at, ctx.zone)
    lines = [f"Ahora: {WEEKDAYS[moment.weekday()]} {moment:%Y-%m-%d %H:%M} ({ctx.zone.key})."]
    lines += [line for add in catalog_of(ctx.services).all(lambda feature: feature.prompt) for line in add(ctx)]
    if panic_state(ctx.step).on:
        lines.append("El modo pánico está activo: nada se ejecuta ni se cambia.")
    return lines
