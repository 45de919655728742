"""Why a model gave no usable answer, in words that say what to do about it."""

import re
from collections.abc import Mapping
from typing import Literal

from houdi.base.errors import Refusal
from houdi.base.markdown import code, plain
from houdi.models.providers import Provider
from houdi.net.attempt import mapping
from houdi_common.text import duration_in_words, shorten

Cause = Literal[
    "key",
    "model",
    "credit",
    "rate",
    "down",
    "garbled",
    "timeout",
    "request",
    "empty",
    "refused",
    "cut",
    "malformed",
    "unset",
    "budget",
    "overflow",
    "image",
    "stopped",
]

_OVERFLOW = re.compile(
    r"context[ _](?:length|size|window|limit)|maximum (?:model|prompt|input) length|too many (?:input )?tokens"
    r"|(?:prompt|input|request|messages?) (?:is |was |are )?too (?:long|large)|input token count.{0,40}exceeds"
    r"|reduce the length|exceed(?:s|ed).{0,30}token limit|max_new_tokens. must be <="
)
_NO_IMAGES = re.compile(
    r"(?:image|vision|multimodal).{0,60}(?:not|n't|un|only )\s?support|support.{0,30}(?:image|vision|multimodal)"
    r"|not a multimodal"
)
_ANOTHER_MODEL = "Corrige su nombre en `.env`, o elige otro con `/model set`."
_SAY_NOTHING = ("", "error", "invalid_request_error")
WORKSPACE_HEADER = "anthropic-workspace-id"
"""The header that Anthropic asks for, in a 400 that also says "API key", when a key serves several workspaces."""
WORKSPACE_ADVICE = "Pon su id (`wrkspc_…`, en Settings → Workspaces de la consola) en `ANTHROPIC_WORKSPACE_ID`."


class ModelError(Refusal):
    def __init__(self, cause: Cause, text: str, *, retry_after: float | None = None) -> None:
        super().__init__(text)
        self.cause = cause
        self.retry_after = retry_after

    @property
    def passing(self) -> bool:
        """The same request may work in a moment."""
        return self.cause in ("rate", "down", "garbled")

    @property
    def is_outage(self) -> bool:
        """It counts towards opening the provider's breaker."""
        return self.passing or self.cause == "timeout"

    @property
    def reason(self) -> str:
        """The first sentence, without the advice."""
        return str(self).partition(". ")[0] + "."


def said_by(body: object) -> str:
    """The explanation in an error's body, in any of the shapes that servers give it."""
    if isinstance(body, list):
        return " ".join(map(said_by, body))
    if not isinstance(body, dict):
        return str(body or "")
    explanation = said_by(body.get("error") or body.get("message") or body.get("detail"))
    behind = mapping(body.get("metadata")).get("raw")  # A gateway's, from the provider that it called.
    words = (explanation, behind, body.get("code"), body.get("type"))
    return " ".join(dict.fromkeys(word for word in words if isinstance(word, str) and word not in _SAY_NOTHING))


def from_status(provider: Provider, model: str, status: int, detail: str, headers: Mapping[str, str]) -> ModelError:
    who, said = provider.title, detail.lower()
    if WORKSPACE_HEADER in said:
        return ModelError("key", f"{who} necesita saber en qué workspace usar la clave. {WORKSPACE_ADVICE}")
    if status == 401 or (status == 400 and re.search(r"api[ _]key", said)):
        return ModelError("key", f"{who} rechazó la clave (error {status}). Revisa {code(provider.key_variable)}.")
    if status == 402 or "insufficient_quota" in said or "credit balance" in said:
        return ModelError("credit", f"La cuenta de {who} no tiene saldo o agotó su cuota. Revisa su facturación.")
    if status == 403:
        advice = f"Revisa la clave {code(provider.key_variable)} y sus permisos."
        return ModelError("key", f"{who} negó el acceso a {code(model)} (error 403). {advice}")
    if status != 429 and (unfit := _unfit(model, status, said)):
        return unfit
    if status == 404 or re.search(r"model_not_found|model\b.{0,80}\b(not found|does not exist)", said):
        # A wrong address gives a 404 too, which says nothing about models.
        where = "" if "model" in said else f" Si configuraste {code(provider.url_variable)}, revísala también."
        return ModelError("model", f"{who} no conoce el modelo {code(model)}. {_ANOTHER_MODEL}{where}")
    if status == 400 and "reasoning_effort" in said:
        advice = "Pon `OPENAI_API_STYLE=responses` en `.env`, o elige otro con `/model set`."
        return ModelError("model", f"El modelo {code(model)} no usa herramientas por Chat Completions. {advice}")
    if "tool_use_failed" in said:
        return malformed()
    if status == 429:
        return _limited(who, model, said, headers.get("retry-after", ""))
    if (status >= 500 and status != 501) or status in (408, 409):
        return ModelError("down", f"{who} tiene problemas (error {status}). Prueba de nuevo en unos minutos.")
    why = f": {plain(shorten(detail, 300))}" if detail.strip() else "."
    advice = "Si se repite, empieza de cero con /new."
    return ModelError("request", f"{who} rechazó la solicitud (error {status}){why}\n\n{advice}")


def _unfit(model: str, status: int, said: str) -> ModelError | None:
    """The request has something that this model cannot take."""
    advice = "Elige otro con `/model set`, o en `.env`."
    if "does not support tools" in said:
        return ModelError("model", f"El modelo {code(model)} no sabe usar herramientas, y las necesito. {advice}")
    if _NO_IMAGES.search(said.replace(model.lower(), "")):
        return ModelError("image", f"El modelo {code(model)} no acepta imágenes. {advice}")
    if status == 413 or _OVERFLOW.search(said):
        return ModelError("overflow", f"La conversación no cabe en el contexto de {code(model)}.")
    return None


def _limited(who: str, model: str, said: str, told: str) -> ModelError:
    if re.search(r"per[ -]?day", said):
        advice = "Espera a que se renueve, amplía tu plan o elige otro modelo con `/model set`."
        return ModelError("credit", f"Se agotó la cuota diaria de {code(model)} en {who}. {advice}")
    wait = float(told) if re.fullmatch(r"\d{1,6}(\.\d+)?", told) else None
    when = duration_in_words(wait) if wait and wait > 60 else "un minuto"
    text = f"{who} está limitando las solicitudes (error 429). Prueba de nuevo en {when}."
    return ModelError("rate", text, retry_after=wait)


def stopped() -> ModelError:
    return ModelError("stopped", "Cancelado.")


def malformed() -> ModelError:
    return ModelError("malformed", "El modelo pidió una acción con argumentos mal formados. Prueba de nuevo.")


def unreachable(provider: Provider, *, timed_out: bool) -> ModelError:
    if timed_out:
        return ModelError("timeout", f"{provider.title} tardó demasiado en responder. Prueba de nuevo.")
    where = f"Revisa la conexión y, si la configuraste, {code(provider.url_variable)}."
    return ModelError("down", f"No pude conectar con {provider.title}. {where}")


def interrupted(provider: Provider) -> ModelError:
    """For a stream that ends early, or in an error."""
    return ModelError("garbled", f"{provider.title} interrumpió su respuesta. Prueba de nuevo.")


def unreadable(provider: Provider) -> ModelError:
    where = f"Si configuraste {code(provider.url_variable)}, revisa que apunte a su API."
    return ModelError("garbled", f"No entendí la respuesta de {provider.title}. {where}")
