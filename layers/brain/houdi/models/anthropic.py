"""Anthropic's Messages API."""

import base64
import json
from typing import Any

import anthropic
import httpx2

from houdi.base.ids import digest
from houdi.base.services import Services
from houdi.models.deadline import HTTP_HOOKS
from houdi.models.errors import WORKSPACE_HEADER, from_status, interrupted, said_by, unreachable, unreadable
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
    turn_starts,
)
from houdi.models.providers import ANTHROPIC, ModelSettings
from houdi.models.streams import join_messages, whole
from houdi_common.ports import Json

_CACHE = {"cache_control": {"type": "ephemeral"}}
_CUT = ("max_tokens", "model_context_window_exceeded")


class Messages:
    name = "anthropic"

    def __init__(self, services: Services) -> None:
        chosen = services.settings(ModelSettings)
        self._effort = chosen.anthropic_effort
        workspace = chosen.anthropic_workspace_id
        self._client = anthropic.Anthropic(
            default_headers={WORKSPACE_HEADER: workspace} if workspace else None,
            api_key=chosen.anthropic_api_key,
            base_url=chosen.anthropic_base_url or "https://api.anthropic.com",
            timeout=anthropic.Timeout(chosen.houdi_model_timeout_seconds, connect=5),
            max_retries=0,
            http_client=anthropic.DefaultHttpxClient(event_hooks=HTTP_HOOKS),
        )

    def complete(self, request: Request) -> Answer:
        tools = [{"name": t.name, "description": t.description, "input_schema": t.parameters} for t in request.tools]
        messages, prefix = _conversation(request, digest(request.model, request.system, tools))
        options: Json = {"system": [{"type": "text", "text": request.system, **_CACHE}], "messages": messages}
        if tools:
            options["tools"] = tools
            if request.must_answer:
                options["tool_choice"] = {"type": "none"}
        if self._effort:
            options["output_config"] = {"effort": self._effort}
        if request.on_text:
            options["stream"] = True
        try:
            # As plain JSON, which spares a cold start building the SDK's typed answers.
            response = self._client.post(
                "/v1/messages",
                body={"model": request.model, "max_tokens": request.max_output_tokens, **options},
                cast_to=object,
                stream=request.on_text is not None,
                stream_cls=anthropic.Stream[object],
            )
            return self._answer(whole(response, join_messages, request.on_text), request.model, prefix)
        except anthropic.APIStatusError as error:
            if error.status_code == 200:  # An error event in a stream.
                raise interrupted(ANTHROPIC) from error
            detail = said_by(error.body)
            raise from_status(ANTHROPIC, request.model, error.status_code, detail, error.response.headers) from error
        except anthropic.APIConnectionError as error:
            raise unreachable(ANTHROPIC, timed_out=isinstance(error, anthropic.APITimeoutError)) from error
        except anthropic.AnthropicError as error:
            raise unreadable(ANTHROPIC) from error
        except httpx2.TransportError as error:
            raise interrupted(ANTHROPIC) from error

    def _answer(self, response: Any, model: str, prefix: str) -> Answer:
        stop = response.get("stop_reason")
        # An empty text block is refused on replay.
        blocks = [b for b in response["content"] if b["type"] != "text" or b["text"].strip()]
        message = AssistantMessage(
            text="".join(block["text"] for block in blocks if block["type"] == "text"),
            calls=[_finish_call(block) for block in blocks if block["type"] == "tool_use"],
            native=Native(adapter=self.name, model=model, parts=blocks, prefix=prefix),
        )
        counts = response.get("usage") or {}
        read, written = (
            counted(counts.get("cache_read_input_tokens")),
            counted(counts.get("cache_creation_input_tokens")),
        )
        entered = counted(counts.get("input_tokens")) + read + written
        usage = Usage(entered, read, written, counted(counts.get("output_tokens")))
        if stop == "schema_enforcement_failed":
            return Answer(message, usage, "malformed")
        return Answer(message, usage, "refused" if stop == "refusal" else "cut" if stop in _CUT else "complete")


connect = Messages


def _finish_call(block: Json) -> ToolCall:
    """A streamed block is also given the `input` with which it is replayed."""
    written = block.pop("partial_json", "") or json.dumps(block.get("input") or {}, ensure_ascii=False)
    call = ToolCall(id=str(block.get("id") or ""), name=block["name"], arguments=written)
    block["input"] = call.parsed or {}
    return call


def _conversation(request: Request, prefix: str) -> tuple[list[Json], str]:
    """The messages, and a digest of all that precedes the next answer.

    Only a prefix that ended at a breakpoint is cached. The newest message is stored without its context, so besides
    the end, for the next round, there is one where the history ends, and one where it ended in the turn before.
    """
    messages: list[Json] = []
    breakpoints = {len(request.messages) - 1, *(start - 1 for start in turn_starts(request.messages)[-2:])}
    for place, message in enumerate(request.messages):
        if isinstance(message, AssistantMessage):
            role, blocks = "assistant", _assistant_blocks(message, prefix)
        else:
            role, blocks = "user", _user_blocks(message, request)
        if messages and messages[-1]["role"] == role:
            messages[-1]["content"] += blocks
        else:
            messages.append({"role": role, "content": list(blocks)})
        prefix = digest(prefix, blocks)
        if place in breakpoints and "thinking" not in blocks[-1]["type"]:
            messages[-1]["content"][-1] = {**blocks[-1], **_CACHE}
    return messages, prefix


def _assistant_blocks(message: AssistantMessage, prefix: str) -> list[Json]:
    """Thinking is bound to the model and to everything before it. If any of that changed, it is left out."""
    if message.native and message.native.prefix == prefix and all(c.parsed is not None for c in message.calls):
        return message.native.parts
    said: list[Json] = [{"type": "text", "text": message.text}] if message.text.strip() else []
    return said + [{"type": "tool_use", "id": c.id, "name": c.name, "input": c.parsed or {}} for c in message.calls]


def _user_blocks(message: UserMessage | ToolResult, request: Request) -> list[Json]:
    if isinstance(message, ToolResult):
        return [
            {"type": "tool_result", "tool_use_id": message.call, "content": message.text, "is_error": message.failed}
        ]
    blocks: list[Json] = []
    for image in message.images:
        data = base64.b64encode(request.images[image.blob]).decode()
        blocks.append({"type": "image", "source": {"type": "base64", "media_type": image.media_type, "data": data}})
    return blocks + ([{"type": "text", "text": message.text}] if message.text.strip() else [])
