"""A whole answer in any of the four wire formats, cut into that format's server-sent events."""

import json

from tests.support.http import Response


def stream(prompt, body, *, broken=False):
    cut = {"openai-chat": _chat, "openai-responses": _responses, "anthropic": _anthropic, "gemini": _gemini}
    events = list(cut[prompt.dialect](prompt, body))
    lines = [(f"event: {e['type']}\n" if "type" in e else "") + f"data: {json.dumps(e)}\n\n" for e in events]
    lines += ["data: [DONE]\n\n"] if prompt.dialect == "openai-chat" else []
    return Response("".join(lines[: len(lines) // 2] if broken else lines), 200, {"Content-Type": "text/event-stream"})


def _pieces(text):
    return [text[start : start + 7] for start in range(0, len(text or ""), 7)]


def _chat(prompt, body):
    def chunk(delta, finish=None):
        return {"object": "chat.completion.chunk", "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}

    (choice,) = body["choices"]
    yield chunk({"role": "assistant", "content": ""})
    if choice["message"].get("reasoning_content") == "":
        yield chunk({"reasoning_content": ""})
    for detail in choice["message"].get("reasoning_details", []):
        for part in (*({"text": piece} for piece in _pieces(detail["text"])), {"signature": detail["signature"]}):
            yield chunk({"reasoning_details": [{"type": detail["type"], "index": detail["index"], **part}]})
    for name in ("reasoning_content", "content", "refusal"):
        yield from (chunk({name: piece}) for piece in _pieces(choice["message"].get(name)))
    for index, call in enumerate(choice["message"].get("tool_calls", [])):
        yield chunk({"tool_calls": [{**call, "index": index, "function": {**call["function"], "arguments": ""}}]})
        for piece in _pieces(call["function"]["arguments"]):
            yield chunk({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
    yield chunk({}, choice["finish_reason"])
    if prompt.body.get("stream_options", {}).get("include_usage"):
        yield {"object": "chat.completion.chunk", "choices": [], "usage": body["usage"]}


def _responses(prompt, body):
    yield {"type": "response.created", "response": {"id": body["id"], "status": "in_progress", "output": []}}
    for index, item in enumerate(body["output"]):
        for part in item.get("content", []):
            for piece in _pieces(part.get("text")):
                yield {"type": "response.output_text.delta", "output_index": index, "content_index": 0, "delta": piece}
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    yield {"type": "response.incomplete" if body["incomplete_details"] else "response.completed", "response": body}


def _anthropic(prompt, body):
    usage = {**body["usage"], "output_tokens": 1}
    yield {"type": "message_start", "message": {**body, "content": [], "stop_reason": None, "usage": usage}}
    for index, block in enumerate(body["content"]):
        if block["type"] == "tool_use":
            start = {**block, "input": {}}
            deltas = [{"type": "input_json_delta", "partial_json": p} for p in _pieces(json.dumps(block["input"]))]
        else:
            names = [name for name in block if name != "type"]
            start = {**block, **dict.fromkeys(names, "")}
            deltas = [{"type": f"{name}_delta", name: piece} for name in names for piece in _pieces(block[name])]
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    usage = {"output_tokens": body["usage"]["output_tokens"]}
    yield {"type": "message_delta", "delta": {"stop_reason": body["stop_reason"]}, "usage": usage}
    yield {"type": "message_stop"}


def _gemini(prompt, body):
    (candidate,) = body["candidates"]
    for part in candidate.get("content", {}).get("parts", []):
        for piece in [{"text": text} for text in _pieces(part["text"])] if "text" in part else [part]:
            yield {"candidates": [{"content": {"role": "model", "parts": [piece]}}]}
    last = {"content": {"role": "model", "parts": [{"text": ""}]}, "finishReason": candidate["finishReason"]}
    yield {"candidates": [last], "usageMetadata": body["usageMetadata"]}
