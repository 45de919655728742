"""Putting a streamed answer back together as the JSON that the same request gives whole, so one reader serves both."""

import json
from collections.abc import Callable, Iterable
from typing import Any

from houdi.models.deadline import OnText
from houdi.models.errors import interrupted
from houdi.models.providers import ANTHROPIC, OPENAI
from houdi_common.ports import Json

Joiner = Callable[[Iterable[Json], OnText], Json]
_ANTHROPIC_TEXTS = {"text_delta": "text", "thinking_delta": "thinking", "signature_delta": "signature"}


def whole(response: Any, join: Joiner, on_text: OnText | None) -> Any:
    """`response` is what the `openai` or `anthropic` SDK returned. A server may ignore the request to stream."""
    if on_text is None:
        return json.loads(response) if isinstance(response, str) else response  # It may be mislabelled as text.
    with response:
        if "text/event-stream" not in response.response.headers.get("content-type", ""):
            return json.loads(response.response.read())
        return join(response, on_text)


def join_responses(events: Iterable[Json], on_text: OnText) -> Json:
    text, last = "", None
    for event in events:
        if event["type"] == "response.output_text.delta":
            text += event["delta"]
            on_text(text)
        elif event["type"] in ("response.completed", "response.incomplete", "response.failed"):
            last = dict(event["response"])
    if last is None:
        raise interrupted(OPENAI)
    return last


def spoken(content: Any) -> str:
    """The text of a chat message. Some servers send it in parts."""
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if part.get("type") == "text")
    return str(content or "")


def join_chat(chunks: Iterable[Json], on_text: OnText) -> Json:
    message: Json = {}
    calls: list[Json] = []
    usage = finish = None
    for chunk in chunks:
        usage = chunk.get("usage") or usage
        choice = (chunk.get("choices") or [{}])[0]
        finish = choice.get("finish_reason") or finish
        delta = choice.get("delta") or {}
        for name in ("content", "refusal", "reasoning_content", "reasoning"):
            if delta.get(name):
                message[name] = message[name] + delta[name] if message.get(name) else delta[name]
        if delta.get("reasoning_content") == "":
            message.setdefault("reasoning_content", "")
        for piece in delta.get("reasoning_details") or []:
            _extend_reasoning(message.setdefault("reasoning_details", []), piece)
        for piece in delta.get("tool_calls") or []:
            _extend_calls(calls, piece)
        if delta.get("content"):
            on_text(spoken(message["content"]))
    if finish is None:
        raise interrupted(OPENAI)
    return {"choices": [{"message": {**message, "tool_calls": calls}, "finish_reason": finish}], "usage": usage}


def _extend_reasoning(details: list[Json], piece: Json) -> None:
    """A signature covers its block's whole text, which comes in pieces. An encrypted block comes whole."""
    block = next((d for d in details if all(d.get(name) == piece.get(name) for name in ("type", "index"))), None)
    if block is None or piece.get("data"):
        details.append(dict(piece))
        return
    for name, value in piece.items():
        if value:
            block[name] = (block.get(name) or "") + value if name in ("text", "summary") else value


def _extend_calls(calls: list[Json], piece: Json) -> None:
    """Some servers give every call the same index, or none, so a new id also starts a new call."""
    call = next((call for call in reversed(calls) if call.get("index") == piece.get("index")), None)
    if call is None or (piece.get("id") and piece["id"] != call.get("id")):
        call = {**piece, "function": {"name": "", "arguments": ""}}
        calls.append(call)
    function = piece.get("function") or {}
    arguments = function.get("arguments") or ""
    call["function"]["name"] = function.get("name") or call["function"]["name"]
    call["function"]["arguments"] += arguments if isinstance(arguments, str) else json.dumps(arguments)
    if piece.get("extra_content"):
        call["extra_content"] = piece["extra_content"]


def join_messages(events: Iterable[Json], on_text: OnText) -> Json:
    """A call's arguments are left as they were written, in `partial_json`."""
    blocks: dict[int, Json] = {}
    usage: Json = {}
    stop, text = None, ""
    for event in events:
        delta = event.get("delta") or {}
        if event["type"] == "message_start":
            usage = event["message"].get("usage") or {}
        elif event["type"] == "content_block_start":
            blocks[event["index"]] = event["content_block"]
        elif event["type"] == "content_block_delta":
            block, name = blocks[event["index"]], _ANTHROPIC_TEXTS.get(delta["type"], "partial_json")
            if name in delta:
                block[name] = (block.get(name) or "") + delta[name]
            if name == "text":
                text += delta["text"]
                on_text(text)
        elif event["type"] == "message_delta":
            stop = delta.get("stop_reason")
            usage |= {name: count for name, count in (event.get("usage") or {}).items() if count}
    if stop is None:
        raise interrupted(ANTHROPIC)
    return {"content": list(blocks.values()), "stop_reason": stop, "usage": usage}
