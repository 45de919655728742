"""Every model call passes through here, and so through the budget. Answers fail over between providers."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import cast

from houdi.base.markdown import code
from houdi.base.metrics import meter
from houdi.base.services import Services
from houdi.base.transaction import Transaction
from houdi.models import answering, breaker, truncation
from houdi.models.attempts import Attempts
from houdi.models.audio import LEAST_BYTES_PER_SECOND, USUAL_BYTES_PER_SECOND, AudioSettings, upload_name
from houdi.models.budget import CAP, Spending
from houdi.models.connecting import adapter_of
from houdi.models.deadline import OnText
from houdi.models.errors import ModelError
from houdi.models.messages import Answer, Embedder, Request, Usage
from houdi.models.prices import price_keys
from houdi.models.providers import (
    NO_MODEL,
    OPENAI,
    PROVIDERS,
    ModelSettings,
    Provider,
    default_model,
    embedding_model,
    provider_of,
)
from houdi_common.limits import models as limits
from houdi_common.settings import Settings


@dataclass(frozen=True, kw_only=True)
class Served(Answer):
    model: str
    note: str
    """For the person, if it is not the model that was asked for, or it did not read the whole request."""
    spending: Spending | None


def model_for(settings: Settings, chosen: str | None) -> str:
    """The chat's own model, or the default."""
    if model := chosen or default_model(settings):
        return model
    raise ModelError("unset", NO_MODEL)


def configured_provider(settings: Settings, model: str) -> Provider:
    provider = provider_of(settings, model)
    if provider is None:
        advice = "Los nombres empiezan con `gpt-`, `claude-` o `gemini-`; para otros, configura `OPENAI_BASE_URL`."
        raise ModelError("model", f"No sé de qué proveedor es el modelo {code(model)}. {advice}")
    if not provider.is_configured(settings):
        raise ModelError(
            "unset", f"El modelo {code(model)} es de {provider.title}, y falta {code(provider.key_variable)}."
        )
    return provider


def complete(services: Services, request: Request) -> Served:
    """An answer with text or calls in it. Raises `ModelError`."""
    deadline = time.monotonic() + limits.ANSWER_SECONDS
    models = _candidates(services.settings, request.model)
    records = Transaction(services.store)
    records.fetch([CAP, *price_keys(request.model), *map(breaker.breaker_key, models)])
    failures: dict[Provider, ModelError] = {}
    queue, passed_over = list(models), set[Provider]()
    while queue and time.monotonic() < deadline:
        provider = queue.pop(0)
        state = breaker.admit(services, records, provider)
        if state == "open" and provider not in passed_over:
            # It goes last rather than nowhere: when nothing else answers, one attempt beats a certain failure.
            passed_over.add(provider)
            queue.append(provider)
            continue
        attempts = Attempts(
            services, records, provider, models[provider], request.purpose, deadline, request.is_stopped
        )
        try:
            answer = answering.answer(attempts, request, patient=state == "closed")
        except ModelError as error:
            if error.is_outage:
                breaker.failed(services, provider)
            is_providers = error.is_outage or error.cause in ("key", "credit")
            if error.cause in ("stopped", "overflow") or not (failures or passed_over or is_providers):
                raise
            failures[provider] = error
            if error.cause in ("budget", "refused"):
                break
            continue
        breaker.succeeded(services, records, provider)
        asked = next(iter(models))
        note = truncation.warning(services, provider, attempts.model, request, answer.usage)
        if provider is not asked:
            meter(services).count("model.failover")
            why = failures[asked].reason if asked in failures else f"{asked.title} viene fallando."
            note = f"{why} Sigo con {code(attempts.model)} ({provider.title}). {note}".strip()
        return Served(**vars(answer), model=attempts.model, note=note, spending=attempts.spending)
    raise _all_failed(list(failures.values()))


def transcribe(services: Services, audio: bytes, name: str) -> str:
    """What is said in `audio`, whose file was called `name`. Raises `ModelError`, also if nothing is."""
    if not OPENAI.is_configured(services.settings):
        raise ModelError("unset", "Para entender audios necesito `OPENAI_API_KEY`. Mientras tanto, escríbeme.")
    settings = services.settings(AudioSettings)
    name = upload_name(audio, name)
    from houdi.models import openai

    def call(_: OnText) -> tuple[str, Usage]:
        text, usage = openai.transcribe(services.shared(openai.client_for), settings, audio, name)
        return text, usage or Usage(audio_seconds=len(audio) / USUAL_BYTES_PER_SECOND)

    seconds = len(audio) / LEAST_BYTES_PER_SECOND + 1
    most = Usage(input_tokens=round(seconds * 20), output_tokens=round(seconds * 5), audio_seconds=seconds)
    deadline = time.monotonic() + limits.TRANSCRIPTION_SECONDS
    attempts = Attempts(services, Transaction(services.store), OPENAI, settings.openai_audio_model, "audio", deadline)
    if text := attempts.retrying(lambda: attempts.once(most, call)).strip():
        return text
    raise ModelError("empty", "No escuché ninguna palabra en ese audio. Prueba de nuevo, o escríbeme.")


def embed(services: Services, texts: Sequence[str]) -> list[list[float]]:
    """A vector for each text. It never fails over, since two models' vectors cannot be compared."""
    model = embedding_model(services.settings)
    provider = configured_provider(services.settings, model) if model else None
    if model is None or provider is None or not provider.embedding_model:
        raise ModelError("unset", "Para calcular embeddings necesito `OPENAI_API_KEY` o `GEMINI_API_KEY`.")
    embedder = cast(Embedder, adapter_of(services, provider))
    deadline = time.monotonic() + limits.EMBEDDING_SECONDS
    attempts = Attempts(services, Transaction(services.store), provider, model, "embedding", deadline)

    def call(batch: list[str], size: int, _: OnText) -> tuple[list[list[float]], Usage]:
        found, tokens = embedder.embed(model, batch)
        if len(found) != len(batch) or not all(found):
            raise ValueError("not one vector for each text")
        return found, Usage(input_tokens=tokens or size // 3 + 1)

    # An empty text is refused, and so is one of more tokens than this has bytes.
    starts = [text.encode()[: limits.EMBEDDING_BYTES].decode(errors="ignore").strip() or "-" for text in texts]
    vectors: list[list[float]] = []
    for first in range(0, len(starts), limits.EMBEDDING_BATCH):
        batch = starts[first : first + limits.EMBEDDING_BATCH]
        size = sum(len(text.encode()) for text in batch)
        vectors += attempts.retrying(partial(attempts.once, Usage(input_tokens=size), partial(call, batch, size)))
    return vectors


def _candidates(settings: Settings, model: str) -> dict[Provider, str]:
    """The model that was asked for, then each other configured provider's own."""
    models = {configured_provider(settings, model): model}
    if settings(ModelSettings).houdi_model_failover:
        models |= {p: p.default_model(settings) for p in PROVIDERS if p not in models and p.is_configured(settings)}
    return models


def _all_failed(errors: list[ModelError]) -> ModelError:
    if not errors:
        return ModelError("timeout", "Se agotó el tiempo antes de poder llamar al modelo. Prueba de nuevo.")
    return ModelError(errors[0].cause, "\n\n".join(map(str, errors)))
