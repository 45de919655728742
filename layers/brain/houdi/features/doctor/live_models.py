"""A real conversation with each configured model: it calls a tool, and is given the result."""

import time
from collections.abc import Iterator
from dataclasses import replace

from houdi.actions.finding import Finding, failure, fine, warning
from houdi.base.markdown import code
from houdi.base.services import Services
from houdi.base.transaction import Transaction
from houdi.models import answering
from houdi.models.attempts import Attempts
from houdi.models.errors import ModelError
from houdi.models.messages import Request, Tool, ToolResult, UserMessage
from houdi.models.providers import PROVIDERS, ModelSettings, Provider
from houdi_common.limits import models as limits

_TOOL = Tool(
    "ping",
    "Comprueba la conexión.",
    {"type": "object", "properties": {"text": {"type": "string", "description": "Cualquier palabra."}}},
)
_SYSTEM = "Eres Houdi, y esto es una prueba de conexión."
_QUESTION = UserMessage(text="Llama una vez a la herramienta ping, y después dime en una palabra qué respondió.")


def conversations(services: Services) -> Iterator[Finding]:
    return (_converse(services, provider) for provider in PROVIDERS if provider.is_configured(services.settings))


def _converse(services: Services, provider: Provider) -> Finding:
    """It counts against the budget, and skips the gateway, whose failover would hide a failure."""
    topic, model = f"{provider.title} en vivo", provider.default_model(services.settings)
    setting, deadline = f"`{provider.name.upper()}_MODEL`", time.monotonic() + limits.ANSWER_SECONDS
    attempts = Attempts(services, Transaction(services.store), provider, model, "doctor", deadline)
    request = Request(model, _SYSTEM, [_QUESTION], services.settings(ModelSettings).openai_max_output_tokens, [_TOOL])
    try:
        first = answering.answer(attempts, request, patient=True).message
        if not first.calls:
            text = f"{code(model)} responde, pero no llamó a la herramienta que le pedí."
            return warning(topic, text, f"Sin herramientas no puedo actuar: elige otro en {setting}.")
        results = [ToolResult(call=call.id, name=call.name, text="pong") for call in first.calls]
        answering.answer(attempts, replace(request, messages=[_QUESTION, first, *results]), patient=True)
    except ModelError as error:
        text, advice = str(error).partition("\n\n")[0], f"Revisa {setting} y `{provider.url_variable}`."
        if error.cause == "request":
            return failure(topic, text, advice)
        own = text.removeprefix(error.reason).strip()
        is_complete = error.cause in ("key", "credit", "rate", "budget", "cut")
        return failure(topic, error.reason, own if is_complete and own else f"{own} {advice}".strip())
    return fine(topic, f"{code(model)} llamó a una herramienta y recibió su resultado.")
