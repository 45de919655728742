"""Mending what real models write: reasoning that leaks into the text, calls written as text, and no end."""

import json
import re
import secrets
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from houdi.models.messages import Answer, AssistantMessage, Request, ToolCall
from houdi_common.limits import models as limits

_THINK = r"(?:think|thinking|thought|reasoning)"
_OPENS_REASONING = re.compile(rf"(?i)\s*(?:[<\[]{_THINK}[>\]]|<\|channel\|>analysis)")
_ENDS_REASONING = re.compile(rf"(?i)[<\[]/{_THINK}[>\]]|<\|channel\|>final<\|message\|>")
_CODE = re.compile(r"```.*?```|`[^`\n]+`", re.DOTALL)
_CALL_TAG = re.compile(r"<(?:tool|function)_calls?>|<function=|\[TOOL_CALLS\]|<\|(?:python_tag|tool_call)\|>")
_CALL_OBJECT = re.compile(
    r"(?m)(?:^|(?<=[:.]) )[ \t]*(?:```\w*\s*)?(?:\{\s*\"tool_calls\"\s*:\s*)?(?:\[\s*)?"
    r"\{\s*\"(?:name|tool|type|function|arguments|id)\""
)
_CALL_AS_CODE = re.compile(r"\s*(?:```\w*\s*)?\[?(?:print\()?(?:\w+\.)?(?P<name>\w+)\(\s*(?:\w+\s*=|\{)")
_END_TOKENS = re.compile(r"(?:\s*(?:<\|(?:im_end|eot_id|eom_id|end|return|endoftext)\|>|<end_of_turn>))+\s*$")
_XML_CALL = re.compile(r"<function=([\w-]+)>(.*?)</function>", re.DOTALL)
_XML_ARGUMENT = re.compile(r"<parameter=(\w+)>\n?(.*?)\n?</parameter>", re.DOTALL)
_BETWEEN_CALLS = re.compile(
    r"(?:[\s,;\[\]}]|```\w*|</?(?:tool|function)_calls?>|<\|\w+\|>|TOOL_CALLS|\{\s*\"tool_calls\"\s*:)*"
)


def mended(answer: Answer, request: Request) -> Answer:
    """If the text changes, the vendor's own copy is dropped, or the model would be shown its mistake as an example."""
    original, ending = answer.message, answer.ending
    text, calls = _without_end_tokens(_without_reasoning(original.text)), original.calls
    if len(text.encode(errors="replace")) > limits.ANSWER_BYTES:
        text, ending = text.encode(errors="replace")[: limits.ANSWER_BYTES].decode(errors="ignore"), "cut"
    if request.tools:
        text, written = _take_calls(text, {*(tool.name for tool in request.tools), *request.other_tools})
        calls = calls or written or []
        ending = "malformed" if written is None and not calls and ending == "complete" else ending
    is_too_large = original.native and len(original.native.model_dump_json()) > 2 * limits.ANSWER_BYTES
    if text == original.text and not is_too_large:
        return answer
    return replace(answer, message=AssistantMessage(text=text, calls=calls), ending=ending)


def draft(text: str) -> str:
    """What can be shown of an answer that is still being written."""
    text = _without_reasoning(text)
    call = _CALL_TAG.search(text) or _CALL_OBJECT.search(text)
    return text[: call.start()] if call else text


def _without_reasoning(text: str) -> str:
    """Its opening tag may be missing, since some servers put that in the prompt."""
    opened = _OPENS_REASONING.match(text)
    if end := _ENDS_REASONING.search(text if opened else _blanked(text)):
        return text[end.end() :].lstrip()
    return "" if opened else text


def _without_end_tokens(text: str) -> str:
    """A server with the wrong template passes on the tokens that should have stopped the model."""
    return text[:-100] + _END_TOKENS.sub("", text[-100:])


def _blanked(text: str) -> str:
    """A tag inside code is being talked about."""
    return _CODE.sub(lambda code: " " * len(code[0]), text)


def _take_calls(text: str, known: Collection[str]) -> tuple[str, list[ToolCall] | None]:
    """The text before the calls, and those: None if they cannot be read. JSON that names no tool is just text."""
    if tag := _CALL_TAG.search(_blanked(text)):
        written = text[tag.start() :]
        return text[: tag.start()].strip(), _xml_calls(written) or _json_calls(written)[0] or None
    if (code := _CALL_AS_CODE.match(text)) and code["name"] in known:
        return "", None
    if start := _CALL_OBJECT.search(text):
        written = text[start.start() :]
        calls, rest = _json_calls(written)
        if calls and not rest and all(call.name in known for call in calls):
            return text[: start.start()].strip(), calls
        name = re.search(r'"name"\s*:\s*"(\w+)"', written)
        if name and name[1] in known and not text[: start.start()].strip():
            return "", None
    return text, []


def _xml_calls(text: str) -> list[ToolCall]:
    return [
        _call(name, dict(arguments) if (arguments := _XML_ARGUMENT.findall(body)) else body.strip())
        for name, body in _XML_CALL.findall(text)
    ]


def _json_calls(text: str) -> tuple[list[ToolCall], str]:
    """As many as can be read from its start, and what is left."""
    calls: list[ToolCall] = []
    while text := _BETWEEN_CALLS.sub("", text, count=1):
        try:
            value, end = json.JSONDecoder(strict=False).raw_decode(text)
            function = value["function"] if isinstance(value.get("function"), dict) else value
            arguments = next(function[key] for key in ("arguments", "parameters", "input", "args") if key in function)
            calls.append(_call(str(function.get("name") or function["tool"]), arguments))
        except (ValueError, AttributeError, KeyError, StopIteration, RecursionError):
            break
        text = text[end:]
    return calls, text


def _call(name: str, arguments: Any) -> ToolCall:
    written = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return ToolCall(id=f"call_{secrets.token_hex(6)}", name=name, arguments=written)
