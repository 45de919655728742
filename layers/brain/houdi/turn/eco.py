"""ECO mode: shorter answers, for less money."""

from dataclasses import replace

from pydantic import Field

from houdi.chats.chat import Chat, Slot
from houdi.models.messages import Request
from houdi_common.settings import Section, Settings

_BE_BRIEF = "\n\nModo ECO: responde en dos o tres frases, sin preámbulos, salvo que te pidan detalle."


class EcoSettings(Section):
    """Modo ECO"""

    houdi_eco_mode_default: bool = Field(False, description="Modo ECO de los chats que no lo eligieron.")
    openai_eco_max_output_tokens: int = Field(
        1024, ge=16, le=20_000, description="Tope de cada respuesta en modo ECO. Incluye el razonamiento."
    )


class Eco(Slot):
    NAME = "eco"

    on: bool


def is_eco(settings: Settings, chat: Chat) -> bool:
    chosen = chat.slot(Eco)
    return chosen.on if chosen else settings(EcoSettings).houdi_eco_mode_default


def for_chat(settings: Settings, chat: Chat, request: Request) -> Request:
    if not is_eco(settings, chat):
        return request
    tokens = settings(EcoSettings).openai_eco_max_output_tokens
    return replace(request, system=request.system + _BE_BRIEF, eco_tokens=tokens)
