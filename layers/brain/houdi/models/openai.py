"""OpenAI's Responses API, and Chat Completions for servers that are compatible with it."""

import base64
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx2
import openai

from houdi.base.services import Services
from houdi.models.audio import AudioSettings
from houdi.models.deadline import HTTP_HOOKS
from houdi.models.errors import ModelError, from_status, interrupted, said_by, unreachable, unreadable
from houdi.models.messages import (
    Adapter,
    Answer,
    AssistantMessage,
    Image,
    ModelMessage,
    Native,
    Request,
    Tool,
    ToolCall,
    ToolResult,
    Usage,
    UserMessage,
    counted,
)
from houdi.models.providers import OPENAI, OPENAIS_OWN, ModelSettings
from houdi.models.streams import Joiner, join_chat, join_responses, spoken, whole
from houdi_common.ports import Json

_TOOLS_NEED_NO_REASONING = re.compile(r"gpt-(5\.[6-9]|[6-9])")
_CACHES_AT_BREAKPOINTS = re.compile(r"gpt-(5\.[6-9]|[6-9])")
_REASONING_FIELDS = ("reasoning_content", "reasoning", "reasoning_details")
_WANTS_REASONING_BACK = re.compile(r"deepseek-(?!r1)|kimi-")


def client_for(services: Services) -> openai.OpenAI:
    chosen = services.settings(ModelSettings)
    return openai.OpenAI(
        api_key=chosen.openai_api_key or "none",
        base_url=chosen.openai_base_url or "https://api.openai.com/v1",
        timeout=openai.Timeout(chosen.houdi_model_timeout_seconds, connect=5),
        max_retries=0,
        http_client=openai.DefaultHttpxClient(event_hooks=HTTP_HOOKS),
    )


def connect(services: Services) -> Adapter:
    chosen = services.settings(ModelSettings)
    style = chosen.openai_api_style or ("chat" if chosen.openai_base_url else "responses")
    return (Responses if style == "responses" else ChatCompletions)(services.shared(client_for))


@contextmanager
def translated_errors(model: str) -> Iterator[None]:
    try:
        yield
    except openai.APIStatusError as error:
        raise from_status(OPENAI, model, error.status_code, said_by(error.body), error.response.headers) from error
    except openai.APIConnectionError as error:
        raise unreachable(OPENAI, timed_out=isinstance(error, openai.APITimeoutError)) from error
    except (openai.APIError, httpx2.TransportError) as error:
        raise interrupted(OPENAI) from error
    except openai.OpenAIError as error:
        raise unreadable(OPENAI) from error


def transcribe(client: openai.OpenAI, settings: AudioSettings, audio: bytes, name: str) -> tuple[str, Usage | None]:
    model = settings.openai_audio_model
    languages = [language for language in map(str.lower, settings.openai_audio_language) if language != "auto"]
    options: Json = {}
    if languages:
        options = {"languages": languages} if model.startswith("gpt-transcribe") else {"language": languages[0]}
    with translated_errors(model):
        heard = client.audio.transcriptions.create(model=model, file=(name, audio), response_format="json", **options)
    body: Any = heard.to_dict(mode="json", warnings=False)
    counts = body.get("usage") or {}
    usage = Usage(
        counted(counts.get("input_tokens")), 0, 0, counted(counts.get("output_tokens")), counted(counts.get("seconds"))
    )
    return body["text"].strip(), usage if usage != Usage() else None


class _Client:
    def __init__(self, client: openai.OpenAI) -> None:
        self._client = client

    def _post(self, path: str, body: Json, join: Joiner, request: Request) -> Any:
        """As plain JSON: importing and building the SDK's typed answers would add half again to a cold start."""
        streams = request.on_text is not None
        response = self._client.post(
            path,
            body={"model": request.model, **body},
            options={"security": {"bearer_auth": True}},  # Never an admin key from the environment.
            cast_to=object,
            stream=streams,
            stream_cls=openai.Stream[object],
        )
        return whole(response, join, request.on_text)

    def embed(self, model: str, texts: list[str]) -> tuple[list[list[float]], int]:
        with translated_errors(model):
            response = self._client.embeddings.create(model=model, input=texts, encoding_format="float")
        vectors = [row.embedding for row in sorted(response.data, key=lambda row: row.index)]
        return vectors, counted(response.usage.prompt_tokens) if response.usage else 0


class Responses(_Client):
    """Stateless: nothing is stored at OpenAI, and encrypted reasoning is replayed instead."""

    name = "openai-responses"

    def complete(self, request: Request) -> Answer:
        items = [item for message in request.messages for item in self._items(message, request)]
        options: Json = {"input": _with_breakpoints(items) if _CACHES_AT_BREAKPOINTS.match(request.model) else items}
        if request.tools:
            options["tools"] = [{"type": "function", **_function(tool), "strict": False} for tool in request.tools]
            options["tool_choice"] = "none" if request.must_answer else "auto"
        if request.on_text:
            options["stream"] = True
        options |= {
            "instructions": request.system,
            "max_output_tokens": request.max_output_tokens,
            "store": False,
            "include": ["reasoning.encrypted_content"],
        }
        with translated_errors(request.model):
            return self._answer(self._post("/responses", options, join_responses, request), request.model)

    def _items(self, message: ModelMessage, request: Request) -> list[Json]:
        if isinstance(message, ToolResult):
            return [{"type": "function_call_output", "call_id": message.call, "output": message.text}]
        if isinstance(message, UserMessage):
            images = [{"type": "input_image", "image_url": _url(i, request), "detail": "auto"} for i in message.images]
            text = [{"type": "input_text", "text": message.text}]
            return [{"role": "user", "content": images + text if images else message.text}]
        if message.native and message.native.model == request.model:
            return [
                {**part, "arguments": _valid(part["arguments"])} if "arguments" in part else part
                for part in message.native.parts
            ]
        said: list[Json] = [{"role": "assistant", "content": message.text}] if message.text.strip() else []
        return said + [
            {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": _valid(call.arguments)}
            for call in message.calls
        ]

    def _answer(self, response: Any, model: str) -> Answer:
        if response.get("error"):
            raise ModelError("down", "OpenAI no pudo generar la respuesta. Prueba de nuevo.")
        output = response["output"] or []
        content = [part for item in output if item["type"] == "message" for part in item.get("content") or []]
        message = AssistantMessage(
            text="".join(part["text"] for part in content if part["type"] == "output_text"),
            calls=[
                ToolCall(id=item.get("call_id") or "", name=item["name"], arguments=item.get("arguments") or "")
                for item in output
                if item["type"] == "function_call"
            ],
            native=Native(adapter=self.name, model=model, parts=output),
        )
        usage = _usage(response.get("usage") or {}, "input_tokens", "output_tokens")
        reason = (response.get("incomplete_details") or {}).get("reason")
        if reason == "content_filter" or any(part["type"] == "refusal" for part in content):
            return Answer(message, usage, "refused")
        return Answer(message, usage, "cut" if reason or response.get("status") == "incomplete" else "complete")


def _with_breakpoints(items: list[Json]) -> list[Json]:
    """The implicit one is on the newest message, whose context is not stored, so no later turn starts the same way.

    So the last user or tool block of each of the two turns before has one: to read, and to write for the next turn.
    """
    starts = [place for place, item in enumerate(items) if item.get("role") == "user"]
    fields = dict.fromkeys(starts, "content")
    fields |= {place: "output" for place, item in enumerate(items[: starts[-1]]) if "output" in item}
    for place, field in fields.items():
        if isinstance(items[place][field], str):
            items[place][field] = [{"type": "input_text", "text": items[place][field]}]
    for start in starts[1:][-2:]:
        last = max(place for place in fields if place < start)
        items[last][fields[last]][-1]["prompt_cache_breakpoint"] = {"mode": "explicit"}
    return items


class ChatCompletions(_Client):
    name = "openai-chat"

    def complete(self, request: Request) -> Answer:
        # OpenAI's own models refuse `max_tokens`, and several compatible servers ignore its successor.
        cap = "max_completion_tokens" if OPENAIS_OWN.match(request.model) else "max_tokens"
        messages = [
            {"role": "system", "content": request.system},
            *(self._message(m, request) for m in request.messages),
        ]
        _fill_in_reasoning(messages, request.model)
        options: Json = {"messages": messages, cap: request.max_output_tokens}
        if request.tools:
            options["tools"] = [{"type": "function", "function": _function(tool)} for tool in request.tools]
            if request.must_answer:
                options["tool_choice"] = "none"
            if _TOOLS_NEED_NO_REASONING.match(request.model):
                options["reasoning_effort"] = "none"
        if request.on_text:
            options |= {"stream": True, "stream_options": {"include_usage": True}}
        with translated_errors(request.model):
            return self._answer(self._post("/chat/completions", options, join_chat, request), request.model)

    def _message(self, message: ModelMessage, request: Request) -> Json:
        if isinstance(message, ToolResult):
            return {"role": "tool", "tool_call_id": message.call, "content": message.text}
        if isinstance(message, UserMessage):
            images: list[Json] = [{"type": "image_url", "image_url": {"url": _url(i, request)}} for i in message.images]
            return {
                "role": "user",
                "content": [*images, {"type": "text", "text": message.text}] if images else message.text,
            }
        same_model = message.native and message.native.model == request.model
        reasoning, *extras = message.native.parts if message.native and same_model else [{}] * (len(message.calls) + 1)
        calls = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": _valid(call.arguments)},
                **extra,
            }
            for call, extra in zip(message.calls, extras, strict=True)
        ]
        return {
            "role": "assistant",
            "content": message.text or None,
            **reasoning,
            **({"tool_calls": calls} if calls else {}),
        }

    def _answer(self, completion: Any, model: str) -> Answer:
        if (error := completion.get("error")) and not completion.get("choices"):
            # Some gateways answer 200, and put the status of the provider behind them here.
            status = counted(error.get("code")) if isinstance(error, dict) else 0
            raise from_status(OPENAI, model, status or 400, said_by(error), {})
        choice = (completion["choices"] or [{}])[0]
        said = choice.get("message") or {}
        calls = said.get("tool_calls") or []
        reasoning = {name: said[name] for name in _REASONING_FIELDS if said.get(name) is not None}
        extras = [{"extra_content": call["extra_content"]} if call.get("extra_content") else {} for call in calls]
        message = AssistantMessage(
            text=spoken(said.get("content")),
            calls=[_chat_call(call) for call in calls],
            native=Native(adapter=self.name, model=model, parts=[reasoning, *extras]),
        )
        usage = _usage(completion.get("usage") or {}, "prompt_tokens", "completion_tokens")
        if said.get("refusal") or choice.get("finish_reason") == "content_filter":
            return Answer(message, usage, "refused")
        return Answer(message, usage, "cut" if choice.get("finish_reason") == "length" else "complete")


def _fill_in_reasoning(messages: list[Json], model: str) -> None:
    """A server that gives `reasoning_content` may demand it in every answer, even empty. Others refuse the field."""
    if _WANTS_REASONING_BACK.match(model) or any("reasoning_content" in message for message in messages):
        for message in messages:
            if message["role"] == "assistant":
                message.setdefault("reasoning_content", "")


def _chat_call(call: Any) -> ToolCall:
    arguments = call["function"].get("arguments") or ""
    written = arguments if isinstance(arguments, str) else json.dumps(arguments)  # Some servers send an object.
    return ToolCall(id=str(call.get("id") or ""), name=call["function"]["name"], arguments=written)


def _valid(arguments: str) -> str:
    """Compatible servers parse the arguments in a history, and would refuse it for ever over a malformed one."""
    return arguments if arguments and ToolCall(id="", name="", arguments=arguments).parsed is not None else "{}"


def _function(tool: Tool) -> Json:
    return {"name": tool.name, "description": tool.description, "parameters": tool.parameters}


def _url(image: Image, request: Request) -> str:
    return f"data:{image.media_type};base64,{base64.b64encode(request.images[image.blob]).decode()}"


def _usage(usage: Any, input_name: str, output_name: str) -> Usage:
    details = usage.get(f"{input_name}_details") or {}
    return Usage(
        input_tokens=counted(usage.get(input_name)),
        cached_tokens=counted(details.get("cached_tokens")),
        cache_write_tokens=counted(details.get("cache_write_tokens")),
        output_tokens=counted(usage.get(output_name)),
    )
