"""Which providers there are, which are configured, and which one serves a model."""

import re
from dataclasses import dataclass
from typing import Annotated, Literal, cast

from pydantic import BeforeValidator, Field

from houdi_common.limits.models import ANSWER_SECONDS
from houdi_common.settings import Address, Section, Settings, Token

_LOWER = BeforeValidator(str.lower)


class ModelSettings(Section):
    """Modelos"""

    ai_provider: Annotated[Literal["auto", "openai", "anthropic", "gemini"], _LOWER] = Field(
        "auto", description="Con `auto`, el primero configurado entre OpenAI, Claude y Gemini."
    )
    openai_api_key: Token | None = Field(None, description="Clave de OpenAI.")
    openai_model: str = Field("gpt-6-luna", description="Modelo de OpenAI, o del servidor compatible.")
    openai_base_url: Address | None = Field(None, description="Servidor compatible con OpenAI, como Ollama.")
    openai_api_style: Annotated[Literal["responses", "chat"], _LOWER] | None = Field(
        None, description="Por defecto, `chat` con `OPENAI_BASE_URL` y `responses` sin ella."
    )
    anthropic_api_key: Token | None = Field(None, description="Clave de Anthropic.")
    anthropic_model: str = Field("claude-sonnet-5-5", description="Modelo de Anthropic.")
    anthropic_base_url: Address | None = Field(None, description="Dirección de la API de Anthropic.")
    anthropic_workspace_id: Token | None = Field(
        None, description="Workspace de Anthropic (`wrkspc_…`), si la clave sirve para varios."
    )
    anthropic_effort: Annotated[Literal["low", "medium", "high", "xhigh", "max"], _LOWER] | None = Field(
        None, description="Cuánto razona Claude. Con `low` o `medium` gasta menos del tope de cada respuesta."
    )
    gemini_api_key: Token | None = Field(None, description="Clave de Gemini.")
    gemini_model: str = Field("gemini-3.5-flash-lite", description="Modelo de Gemini.")
    google_gemini_base_url: Address | None = Field(None, description="Dirección de la API de Gemini.")
    openai_max_output_tokens: int = Field(
        4096, ge=16, le=20_000, description="Tope de cada respuesta, con cualquier proveedor. Incluye el razonamiento."
    )
    houdi_model_timeout_seconds: float = Field(
        120, gt=0, le=ANSWER_SECONDS, description="Espera máxima por una respuesta del modelo."
    )
    houdi_transient_retry_attempts: int = Field(3, ge=1, le=10, description="Intentos ante un error pasajero.")
    houdi_transient_retry_base_ms: float = Field(
        400, ge=0, description="Primera espera entre intentos; luego se duplica."
    )
    houdi_handler_circuit_breaker_failures: int = Field(
        3, ge=1, description="Llamadas fallidas seguidas tras las que un proveedor se deja en pausa."
    )
    houdi_handler_circuit_breaker_open_ms: float = Field(60_000, ge=0, description="Cuánto dura esa pausa.")
    houdi_model_failover: bool = Field(True, description="Si un proveedor falla, seguir con otro que esté configurado.")
    houdi_embedding_model: str | None = Field(
        None, description="Modelo de embeddings. Por defecto, `text-embedding-3-small` o `gemini-embedding-001`."
    )


@dataclass(frozen=True)
class Provider:
    name: str
    title: str
    prefix: str
    """Matches the start of its models' names."""
    url_variable: str
    suggested: tuple[str, ...]
    """Cheapest first."""
    embedding_model: str = ""

    @property
    def key_variable(self) -> str:
        return f"{self.name.upper()}_API_KEY"

    def is_configured(self, settings: Settings) -> bool:
        # A server of one's own usually asks for no key.
        own_server = self is OPENAI and self.url_variable in settings.variables
        return own_server or self.key_variable in settings.variables

    def default_model(self, settings: Settings) -> str:
        return cast(str, getattr(settings(ModelSettings), f"{self.name}_model"))


OPENAI = Provider(
    "openai",
    "OpenAI",
    r"gpt-|o\d|chatgpt-|whisper-|text-embedding-",
    "OPENAI_BASE_URL",
    ("gpt-6-luna", "gpt-6.1-terra", "gpt-6.2-sol"),
    "text-embedding-3-small",
)
ANTHROPIC = Provider("anthropic", "Claude", "claude-", "ANTHROPIC_BASE_URL", ("claude-haiku-5-5", "claude-sonnet-5-5"))
GEMINI = Provider(
    "gemini",
    "Gemini",
    "gemini-",
    "GOOGLE_GEMINI_BASE_URL",
    ("gemini-3.5-flash-lite", "gemini-3.8-flash", "gemini-4-hydrogen"),
    "gemini-embedding-001",
)
PROVIDERS = (OPENAI, ANTHROPIC, GEMINI)

OPENAIS_OWN = re.compile(r"gpt-\d|o\d")
"""The models that only OpenAI serves."""
OLLAMA_ADVICE = "Si usas Ollama, inícialo con `OLLAMA_CONTEXT_LENGTH=32768`: si no, olvida sin avisar."
NO_MODEL = (
    "Para conversar necesito un modelo, y `houdi onboard` lo configura paso a paso. A mano: pon `OPENAI_API_KEY`, "
    "`ANTHROPIC_API_KEY` o `GEMINI_API_KEY` en `.env`.\n"
    "Para uno local, como Ollama: `OPENAI_BASE_URL=http://localhost:11434/v1` y su nombre en `OPENAI_MODEL`. "
    + OLLAMA_ADVICE
)


def default_model(settings: Settings) -> str | None:
    chosen = settings(ModelSettings).ai_provider
    candidates = (p for p in PROVIDERS if p.name == chosen or (chosen == "auto" and p.is_configured(settings)))
    return next((provider.default_model(settings) for provider in candidates), None)


def embedding_model(settings: Settings) -> str | None:
    usual = (p.embedding_model for p in PROVIDERS if p.embedding_model and p.is_configured(settings))
    return settings(ModelSettings).houdi_embedding_model or next(usual, None)


def provider_of(settings: Settings, model: str) -> Provider | None:
    """The one whose configured model this is; else by prefix; else the compatible server, if there is one."""
    candidates = (
        *(p for p in PROVIDERS if p.is_configured(settings) and p.default_model(settings) == model),
        *(p for p in PROVIDERS if re.match(p.prefix, model.lower())),
        *([OPENAI] if settings(ModelSettings).openai_base_url else []),
    )
    return candidates[0] if candidates else None
