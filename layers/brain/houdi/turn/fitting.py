"""Fitting a conversation into a model whose context it has overflowed. Its size is found by halving."""

from collections.abc import Sequence

from houdi.actions.context import Context
from houdi.base.markdown import code
from houdi.chats.chat import Slot
from houdi.memory.history import Exchange, chars_in
from houdi.models import gateway
from houdi.models.errors import ModelError
from houdi.models.messages import ModelMessage, Request, ToolResult
from houdi_common.limits import models as limits
from houdi_common.text import head_and_tail

_SHORTEST_RESULT = 500


class Room(Slot):
    """The most characters of messages to send. A turn tries it in its notes, and the chat keeps one that worked."""

    NAME = "model-room"

    model: str
    chars: int
    at: float


def room(ctx: Context, model: str) -> int | None:
    known = Room.unpack(ctx.turn.notes[Room.NAME]) if Room.NAME in ctx.turn.notes else ctx.chat.slot(Room)
    if known and known.model == model and ctx.now - known.at < limits.OVERFLOW_MEMORY_HOURS * 3600:
        return known.chars
    return None


def latest(exchanges: Sequence[Exchange], chars: int) -> list[Exchange]:
    """As many whole turns as fit."""
    kept = list(exchanges)
    while kept and sum(exchange.chars for exchange in kept) > chars:
        del kept[0]
    return kept


def shortened(material: str, transcript: list[ModelMessage], chars: int) -> tuple[str, list[ModelMessage]]:
    """What this turn has read, each part cut to an equal share if they do not all fit."""
    if len(material) + chars_in(transcript) <= chars:
        return material, transcript
    parts = bool(material) + sum(isinstance(message, ToolResult) for message in transcript)
    share = max(chars // max(parts, 1), _SHORTEST_RESULT)

    def cut(message: ModelMessage) -> ModelMessage:
        is_result = isinstance(message, ToolResult)
        return message.model_copy(update={"text": head_and_tail(message.text, share)}) if is_result else message

    return head_and_tail(material, share), [*map(cut, transcript)]


def halve(ctx: Context, refused: Request) -> None:
    model = gateway.model_for(ctx.settings, ctx.chat.model)
    ctx.turn.notes[Room.NAME] = Room(model=model, chars=chars_in(refused.messages) // 2, at=ctx.now).pack()


def check_smaller(refused: Request, following: Request) -> None:
    if chars_in(following.messages) >= chars_in(refused.messages):
        raise ModelError(
            "overflow",
            f"Tu mensaje no cabe en el contexto de {code(refused.model)}, ni siquiera sin la conversación anterior. "
            "Envíalo por partes, o elige un modelo más grande con `/model set`. Si el servidor es tuyo, amplía su "
            "contexto o baja `OPENAI_MAX_OUTPUT_TOKENS`.",
        )


def worked(ctx: Context) -> None:
    if tried := ctx.turn.notes.get(Room.NAME):
        ctx.chat.keep(Room.unpack(tried))
