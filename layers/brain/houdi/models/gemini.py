"""Gemini's generateContent API."""

import base64
import json
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import httpx
import httpx2
from google import genai
from google.genai import errors, types

from houdi.base.services import Services
from houdi.models.deadline import HTTP_HOOKS, OnText
from houdi.models.errors import ModelError, from_status, interrupted, said_by, unreachable, unreadable
from houdi.models.messages import (
    Answer,
    AssistantMessage,
    Native,
    Request,
    ToolCall,
    ToolResult,
    Usage,
    UserMessage,
    counted,
)
from houdi.models.providers import GEMINI, ModelSettings
from houdi.net.attempt import mapping

_UNSIGNED = base64.urlsafe_b64decode("skip_thought_signature_validator")
"""Stands in for the signature of another model's call. The SDK encodes it again, so the API sees these words."""
_REFUSALS = ("SAFETY", "RECITATION", "PROHIBITED_CONTENT", "BLOCKLIST", "SPII", "IMAGE_SAFETY")
_VERSION = "v1beta"
"""The SDK's default, `v1`, lacks aliases and previews, and has refused tools."""


class GenerateContent:
    name = "gemini"

    def __init__(self, services: Services) -> None:
        chosen = services.settings(ModelSettings)
        options = types.HttpOptions(
            base_url=chosen.google_gemini_base_url,
            api_version=_VERSION,
            timeout=int(chosen.houdi_model_timeout_seconds * 1000),
            client_args={"event_hooks": HTTP_HOOKS},
        )
        self._client = genai.Client(api_key=chosen.gemini_api_key, vertexai=False, http_options=options)

    def complete(self, request: Request) -> Answer:
        models, model, config = self._client.models, request.model, _config(request)
        with _translated_errors(model):
            if request.on_text:
                chunks = models.generate_content_stream(model=model, contents=[*_contents(request)], config=config)
                return self._answer(_joined(chunks, request.on_text), model)
            return self._answer(
                models.generate_content(model=model, contents=[*_contents(request)], config=config), model
            )

    def embed(self, model: str, texts: list[str]) -> tuple[list[list[float]], int]:
        contents = [types.Content(parts=[types.Part(text=text)]) for text in texts]
        with _translated_errors(model):
            response = self._client.models.embed_content(model=model, contents=[*contents])
        return [embedding.values or [] for embedding in response.embeddings or []], 0

    def _answer(self, response: types.GenerateContentResponse, model: str) -> Answer:
        if not (response.candidates or response.usage_metadata or response.prompt_feedback):
            raise unreadable(GEMINI)
        candidate = response.candidates[0] if response.candidates else types.Candidate()
        parts = (candidate.content.parts if candidate.content else None) or []
        message = AssistantMessage(
            text="".join(part.text for part in parts if part.text and not part.thought),
            calls=[
                ToolCall(
                    id=call.id or f"call_{secrets.token_hex(6)}",
                    name=call.name or "",
                    arguments=json.dumps(call.args or {}),
                )
                for call in (part.function_call for part in parts)
                if call
            ],
            native=Native(
                adapter=self.name, model=model, parts=[p.model_dump(mode="json", exclude_none=True) for p in parts]
            ),
        )
        counts = response.usage_metadata or types.GenerateContentResponseUsageMetadata()
        usage = Usage(
            input_tokens=counted(counts.prompt_token_count),
            cached_tokens=counted(counts.cached_content_token_count),
            output_tokens=counted(counts.candidates_token_count) + counted(counts.thoughts_token_count),
        )
        if candidate.finish_reason in _REFUSALS or (response.prompt_feedback and response.prompt_feedback.block_reason):
            return Answer(message, usage, "refused")
        if candidate.finish_reason == types.FinishReason.MALFORMED_FUNCTION_CALL:
            return Answer(message, usage, "malformed")
        return Answer(message, usage, "cut" if candidate.finish_reason == types.FinishReason.MAX_TOKENS else "complete")


connect = GenerateContent


@contextmanager
def _translated_errors(model: str) -> Iterator[None]:
    try:
        yield
    except errors.APIError as error:
        raise _refusal(error, model) from error
    except (httpx.TransportError, httpx2.TransportError) as error:
        raise unreachable(GEMINI, timed_out=isinstance(error, httpx.ReadTimeout | httpx2.ReadTimeout)) from error


def _refusal(error: errors.APIError, model: str) -> ModelError:
    """A 429 names the quota that ran out, and the wait, in its body."""
    said, headers = [said_by(error.details)], dict(getattr(error.response, "headers", {}))
    for detail in map(mapping, mapping(mapping(error.details).get("error")).get("details") or []):
        said += [str(mapping(violation).get("quotaId", "")) for violation in detail.get("violations") or []]
        if delay := detail.get("retryDelay"):
            headers["retry-after"] = str(delay).removesuffix("s")
    return from_status(GEMINI, model, error.code, " ".join(said), headers)


def _joined(chunks: Iterable[types.GenerateContentResponse], on_text: OnText) -> types.GenerateContentResponse:
    """Pieces of plain text are joined. Any other part, a signed one above all, is kept as it came."""
    response, finish = types.GenerateContentResponse(), None
    parts: list[types.Part] = []
    text = ""
    for chunk in chunks:
        response.usage_metadata = chunk.usage_metadata or response.usage_metadata
        response.prompt_feedback = chunk.prompt_feedback or response.prompt_feedback
        candidate = chunk.candidates[0] if chunk.candidates else types.Candidate()
        finish = candidate.finish_reason or finish
        for part in (candidate.content.parts if candidate.content else None) or []:
            if _is_plain(part) and parts and _is_plain(parts[-1]):
                parts[-1] = types.Part(text=f"{parts[-1].text}{part.text}")
            elif part.text or not _is_plain(part):
                parts.append(part)
            if part.text and not part.thought:
                text += part.text
                on_text(text)
    if finish is None and not (response.prompt_feedback and response.prompt_feedback.block_reason):
        raise interrupted(GEMINI)
    response.candidates = [types.Candidate(content=types.Content(parts=parts), finish_reason=finish)]
    return response


def _is_plain(part: types.Part) -> bool:
    return part.model_dump(exclude_none=True).keys() == {"text"}


def _config(request: Request) -> types.GenerateContentConfig:
    config = types.GenerateContentConfig(
        system_instruction=request.system,
        max_output_tokens=request.max_output_tokens,
        automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
    )
    if request.tools:
        declarations = [
            types.FunctionDeclaration(name=t.name, description=t.description, parameters_json_schema=t.parameters)
            for t in request.tools
        ]
        config.tools = [types.Tool(function_declarations=declarations)]
        if request.must_answer:
            none = types.FunctionCallingConfig(mode=types.FunctionCallingConfigMode.NONE)
            config.tool_config = types.ToolConfig(function_calling_config=none)
    return config


def _contents(request: Request) -> list[types.Content]:
    turns: list[tuple[str, list[types.Part]]] = []
    issued: set[str | None] = set()
    for message in request.messages:
        if isinstance(message, AssistantMessage):
            role, parts = "model", _model_parts(message, request.model)
            issued = {part.function_call.id for part in parts if part.function_call}
        elif isinstance(message, UserMessage):
            images = [
                types.Part.from_bytes(data=request.images[i.blob], mime_type=i.media_type) for i in message.images
            ]
            role, parts = "user", images + ([types.Part(text=message.text)] if message.text.strip() else [])
        else:
            role, parts = "user", [_response_part(message, issued)]
        if turns and turns[-1][0] == role:
            turns[-1][1].extend(parts)  # The results of parallel calls go in one turn.
        else:
            turns.append((role, parts))
    return [types.Content(role=role, parts=parts) for role, parts in turns]


def _model_parts(message: AssistantMessage, model: str) -> list[types.Part]:
    if message.native and message.native.model == model:
        return [types.Part.model_validate_json(json.dumps(part)) for part in message.native.parts]
    return ([types.Part(text=message.text)] if message.text.strip() else []) + [
        types.Part(
            function_call=types.FunctionCall(name=call.name, args=call.parsed or {}),
            thought_signature=None if place else _UNSIGNED,
        )
        for place, call in enumerate(message.calls)
    ]


def _response_part(result: ToolResult, issued: set[str | None]) -> types.Part:
    response = {"error" if result.failed else "output": result.text}
    id_ = result.call if result.call in issued else None
    return types.Part(function_response=types.FunctionResponse(id=id_, name=result.name, response=response))
