"""Getting a usable answer out of one model."""

import json
from dataclasses import replace

from houdi.base.services import Services
from houdi.models import mending
from houdi.models.attempts import Attempts
from houdi.models.connecting import adapter_of
from houdi.models.deadline import OnText
from houdi.models.errors import ModelError, malformed
from houdi.models.messages import (
    Adapter,
    Answer,
    AssistantMessage,
    ModelMessage,
    Request,
    Usage,
    UserMessage,
    turn_starts,
)
from houdi.models.repair import repair

_MAYBE_AN_IMAGE = ("image", "request")
UNSEEN_IMAGE = "[Houdi: aquí había una imagen que no puedes ver. No supongas qué muestra.]"
_IMAGE_TOKENS = 16_000
_FRAMING_TOKENS = 1_000
"""What a provider adds by itself, such as its instructions for tools."""
_BYTES_PER_TOKEN = 3
"""Only for servers that report no usage."""


def answer(attempts: Attempts, request: Request, *, patient: bool) -> Answer:
    adapter = adapter_of(attempts.services, attempts.provider)
    request = _ready_for(adapter, attempts.services, replace(request, model=attempts.model))
    pictured = [place for place, message in enumerate(request.messages) if _has_images(message)]
    newest = turn_starts(request.messages)[-1:]
    try:
        return _answer(attempts, adapter, request, patient)
    except ModelError as error:
        if not pictured or error.cause not in _MAYBE_AN_IMAGE:
            raise
    # Servers word it in many ways, so the test is whether the request works without them: the older ones first.
    if len(pictured) > 1 and pictured[-1:] == newest:
        try:
            return _answer(attempts, adapter, _without_images(request, pictured[:-1]), patient)
        except ModelError as error:
            if error.cause not in _MAYBE_AN_IMAGE:
                raise
    result = _answer(attempts, adapter, _without_images(request, pictured), patient)
    return replace(result, saw_images=pictured[-1:] != newest)


def _has_images(message: ModelMessage) -> bool:
    return isinstance(message, UserMessage) and bool(message.images)


def _without_images(request: Request, places: list[int]) -> Request:
    messages = [
        UserMessage(text=f"{UNSEEN_IMAGE}\n{message.text}") if place in places else message
        for place, message in enumerate(request.messages)
    ]
    return replace(request, messages=messages)


def _answer(attempts: Attempts, adapter: Adapter, request: Request, patient: bool) -> Answer:
    def up_to(tokens: int) -> Answer:
        capped = replace(request, max_output_tokens=tokens)
        return attempts.retrying(lambda: _usable(_streamed_if_able(attempts, adapter, capped)), patient=patient)

    if request.eco_tokens and request.eco_tokens < request.max_output_tokens:
        try:
            return up_to(request.eco_tokens)
        except ModelError as error:
            if error.cause != "cut":
                raise
    return up_to(request.max_output_tokens)


def _unable_to_stream(services: Services) -> set[str]:
    return set()


def _streamed_if_able(attempts: Attempts, adapter: Adapter, request: Request) -> Answer:
    unable = attempts.services.shared(_unable_to_stream)
    whole = replace(request, on_text=None)
    if request.on_text is None or request.model in unable:
        return _call(attempts, adapter, whole)
    try:
        return _call(attempts, adapter, request)
    except ModelError as error:
        # A server that cannot stream says so in many ways, so the test is whether the same request works whole.
        if error.cause not in ("request", "model", "garbled"):
            raise
        refused = error.cause != "garbled"
    result = _call(attempts, adapter, whole)
    if refused:
        unable.add(request.model)
    return result


def _call(attempts: Attempts, adapter: Adapter, request: Request) -> Answer:
    size = _bytes_of(request)
    images = _IMAGE_TOKENS * sum(len(m.images) for m in request.messages if isinstance(m, UserMessage))

    def call(write: OnText) -> tuple[Answer, Usage]:
        on_text = (lambda text: write(mending.draft(text))) if request.on_text else None
        result = mending.mended(adapter.complete(replace(request, on_text=on_text)), request)
        if result.usage.input_tokens or result.usage.output_tokens:
            return result, result.usage
        written = min(_bytes_in(result.message) // _BYTES_PER_TOKEN + 1, request.max_output_tokens)
        return result, Usage(input_tokens=size // _BYTES_PER_TOKEN + images, output_tokens=written)

    # No token is shorter than a byte.
    most = Usage(input_tokens=size + images + _FRAMING_TOKENS, output_tokens=request.max_output_tokens)
    return attempts.once(most, call, request.on_text)


def _bytes_of(request: Request) -> int:
    tools = json.dumps([vars(tool) for tool in request.tools], ensure_ascii=False)
    return len(request.system.encode()) + len(tools.encode()) + sum(map(_bytes_in, request.messages))


def _bytes_in(message: ModelMessage) -> int:
    return len(message.model_dump_json(exclude_defaults=True).encode())


def _usable(result: Answer) -> Answer:
    message: AssistantMessage = result.message
    if result.ending == "refused":
        raise ModelError("refused", "El modelo se negó a responder eso. Prueba a pedirlo de otra forma.")
    if result.ending == "malformed":
        raise malformed()
    if result.ending == "cut" and (message.calls or not message.text.strip()):
        advice = "Pide algo más breve, o sube `OPENAI_MAX_OUTPUT_TOKENS`."
        raise ModelError("cut", f"El modelo agotó su límite de salida antes de responder. {advice}")
    if not message.calls and not message.text.strip():
        raise ModelError("empty", "El modelo devolvió una respuesta vacía. Prueba de nuevo.")
    return result


def _ready_for(adapter: Adapter, services: Services, request: Request) -> Request:
    images: dict[str, bytes] = {}

    def with_images(message: ModelMessage) -> ModelMessage:
        if not isinstance(message, UserMessage) or not message.images:
            return message
        images.update({image.blob: data for image in message.images if (data := services.blobs.get(image.blob))})
        kept = [image for image in message.images if image.blob in images]
        note = "" if len(kept) == len(message.images) else "\n(una imagen ya no está disponible)"
        return UserMessage(text=message.text + note, images=kept)

    messages = repair([with_images(message) for message in request.messages], adapter.name)
    return replace(request, messages=messages, images=images)
