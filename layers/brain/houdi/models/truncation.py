"""Noticing that a server dropped part of a request to fit its context, as Ollama does without a word."""

import re

from houdi.base.markdown import code
from houdi.base.services import Services
from houdi.models.messages import Request, Usage
from houdi.models.providers import OLLAMA_ADVICE, OPENAI, OPENAIS_OWN, Provider

_SMALL_CONTEXTS = (2048, 4096)
"""Ollama's defaults, in tokens. One message that is too long is cut to fill the context exactly."""
_CHARS_PER_TOKEN = 4
"""Tells a full context from a request that happens to be of that size."""


def warning(services: Services, provider: Provider, model: str, request: Request, usage: Usage) -> str:
    """What to tell the person, once for each model while the process lives. Empty if all was read."""
    warned = services.shared(_warned)
    if provider is not OPENAI or OPENAIS_OWN.match(model) or model in warned or not _was_cut(request, usage):
        return ""
    warned.add(model)
    return (
        f"El servidor de {code(model)} leyó solo una parte de la conversación ({usage.input_tokens} tokens), "
        f"así que la respuesta puede ignorar lo que pediste. Amplía su contexto. {OLLAMA_ADVICE}"
    )


def _warned(services: Services) -> set[str]:
    return set()


def _was_cut(request: Request, usage: Usage) -> bool:
    """A word is at least a token. The instructions are never dropped, so a count below theirs means something else."""
    instructions = _words(request.system)
    sent = instructions + sum(_words(message.text) for message in request.messages)
    is_long = len(request.system) + sum(len(m.text) for m in request.messages) > _CHARS_PER_TOKEN * usage.input_tokens
    is_full = is_long and any(0 <= context - usage.input_tokens <= 1 for context in _SMALL_CONTEXTS)
    return is_full or (sent > min(_SMALL_CONTEXTS) and instructions <= usage.input_tokens < sent)


def _words(text: str) -> int:
    return len(re.findall(r"[^\W_]+", text))
