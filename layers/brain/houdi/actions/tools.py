"""Actions as the model's tools."""

from dataclasses import replace
from functools import cache
from typing import Any

from houdi.actions.action import Action
from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.chats.events import Invocation
from houdi.models.messages import Tool, ToolCall
from houdi_common.ports import Json
from houdi_common.text import shorten

_NOT_WORTH_TOKENS = ("title", "minLength", "maxLength", "exclusiveMinimum", "$defs")


@cache
def tool_of(action: Action[Any]) -> Tool:
    schema = action.arguments.model_json_schema()
    schema.pop("description", None)
    return Tool(
        action.tool or action.name, action.description or action.summary, _lean(schema, schema.get("$defs", {}))
    )


def offered(ctx: Context, action: Action[Any]) -> Tool:
    """Its tool, with the parameters that depend on which features there are."""
    tool = tool_of(action)
    if action.parameters is None:
        return tool
    properties = tool.parameters["properties"] | action.parameters(ctx)
    return replace(tool, parameters=tool.parameters | {"properties": properties})


def invocation_of(call: ToolCall, allowed: list[Action[Any]]) -> Invocation:
    """Raises `Refusal` with what the model should correct."""
    action = next((action for action in allowed if action.tool == call.name), None)
    if action is None:
        raise Refusal(f"La herramienta «{shorten(call.name, 60)}» no existe o no está disponible en este chat.")
    if call.parsed is None:
        raise Refusal("Los argumentos no son un objeto JSON válido. Repite la llamada con el JSON corregido.")
    visible = tool_of(action).parameters["properties"]
    return Invocation(action=action.name, args={k: v for k, v in call.parsed.items() if k in visible and v is not None})


def _lean(schema: Json, definitions: Json) -> Json:
    """The part of JSON Schema that every provider takes, without what tells the model nothing."""
    if "$ref" in schema:
        schema = {**definitions[schema["$ref"].rpartition("/")[2]], **{k: v for k, v in schema.items() if k != "$ref"}}
    choices = [choice for choice in schema.get("anyOf", []) if choice.get("type") != "null"]
    if len(choices) == 1:
        return _lean({**choices[0], **{k: v for k, v in schema.items() if k != "anyOf"}}, definitions)
    lean = {k: v for k, v in schema.items() if k not in _NOT_WORTH_TOKENS and (k != "default" or v)}
    if "const" in lean:
        lean["enum"] = [lean.pop("const")]
    if "items" in lean:
        lean["items"] = _lean(lean["items"], definitions)
    if "properties" in lean:
        lean["properties"] = {name: _lean(field, definitions) for name, field in lean["properties"].items()}
    return lean
