"""Actions as the model's tools.

A few are declared in full. Every other one is a line in the index of `use_tool`, which calls it by name. So the model
can do anything in its first request, and the tools, which head a provider's cached prefix, are the same in each one.
"""

import ast
import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

from houdi.actions.action import Action
from houdi.actions.catalog import Catalog, catalog_of
from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.chats.events import Invocation
from houdi.models.messages import Tool, ToolCall
from houdi_common.limits import core as limits
from houdi_common.ports import Json
from houdi_common.text import shorten

USE_TOOL = "use_tool"
_INDEXED_ARGUMENTS = 3
_CONTAINERS = {"array": list, "object": dict}


@cache
def tool_of(action: Action[Any]) -> Tool:
    return Tool(action.tool or action.name, action.description or action.summary, action.schema)


def offered(ctx: Context, action: Action[Any]) -> Tool:
    """Its tool, with the parameters that depend on which features there are."""
    tool = tool_of(action)
    if action.parameters is None:
        return tool
    properties = tool.parameters["properties"] | action.parameters(ctx)
    return replace(tool, parameters=tool.parameters | {"properties": properties})


def declared(ctx: Context, usable: Sequence[Action[Any]]) -> list[Tool]:
    """What a request declares, given all that the model may call."""
    always = sorted((action for action in usable if action.always_offered), key=lambda a: not a.offered_first)
    in_full = {action: offered(ctx, action) for action in always}
    for action in (action for action in usable if action.offered_if_room):
        if len(json.dumps([*map(vars, in_full.values()), vars(tool_of(action))])) <= limits.DECLARED_TOOLS_CHARS:
            in_full[action] = offered(ctx, action)
    index = _index(catalog_of(ctx.services), tuple(action for action in usable if action not in in_full))
    description = f"Llama por su nombre a cualquiera de estas herramientas. `more_tools` explica un dominio.\n{index}"
    properties = {"name": {"type": "string"}, "arguments": {"type": "object"}}
    by_name = Tool(USE_TOOL, description, {"properties": properties, "required": ["name"], "type": "object"})
    return [*in_full.values(), by_name]


def explained(tool: Tool) -> str:
    """All that its declaration says, as one line of text."""
    required = tool.parameters.get("required", [])
    arguments = (
        f"{name}{'' if name in required else '?'} ({_kind(schema)}) {schema.get('description', '')}".rstrip(". ")
        for name, schema in tool.parameters["properties"].items()
    )
    return f"{tool.name}: " + " · ".join([tool.description.rstrip("."), *arguments])


def invocation_of(call: ToolCall, allowed: Sequence[Action[Any]]) -> Invocation:
    """Raises `Refusal` with what the model should correct."""
    name, given = call.name, call.parsed
    if name == USE_TOOL and given is not None:
        # Some models put the arguments beside the name.
        name, given = str(given.pop("name", "")), _decoded(given.get("arguments", given) or {}, {"type": "object"})
    if not isinstance(given, dict):
        raise Refusal("Los argumentos no son un objeto JSON válido. Repite la llamada con el JSON corregido.")
    action = next((action for action in allowed if action.tool == name), None)
    if action is None:
        raise Refusal(f"La herramienta «{shorten(name, 60)}» no existe o no está disponible en este chat.")
    visible = tool_of(action).parameters["properties"]
    # The model may have guessed these, and without the one that it misnamed, the call could act on something else.
    if call.name == USE_TOOL and (unknown := given.keys() - visible.keys()):
        raise Refusal(f"No existe el argumento «{shorten(min(unknown), 60)}».\n{explained(tool_of(action))}")
    args = {key: _decoded(value, visible[key]) for key, value in given.items() if key in visible and value is not None}
    return Invocation(action=action.name, args=args)


@lru_cache(maxsize=16)
def _index(catalog: Catalog, actions: tuple[Action[Any], ...]) -> str:
    """A line for each domain. While it is too long, the longest line keeps only its tools' names."""
    tools: dict[str, list[Tool]] = {}
    for action in actions:
        tools.setdefault(action.domain, []).append(tool_of(action))
    lines = {domain: " ".join(map(_signature, own)) for domain, own in tools.items()}
    for domain in sorted(lines, key=lambda domain: -len(lines[domain])):
        if sum(map(len, lines.values())) > limits.TOOL_INDEX_CHARS:
            lines[domain] = " ".join(tool.name for tool in tools[domain])
    hints = {domain: f" ({hint})" if (hint := catalog.domains[domain].hint) else "" for domain in lines}
    return "\n".join(f"{domain}{hints[domain]}: {line}" for domain, line in lines.items())


def _signature(tool: Tool) -> str:
    required = tool.parameters.get("required", [])
    names = sorted(tool.parameters["properties"], key=lambda name: name not in required)
    shown = names[: max(_INDEXED_ARGUMENTS, len(required))]
    return f"{tool.name}({','.join(shown)}{',..' * (shown != names)})" if names else tool.name


def _kind(schema: Json) -> str:
    if "enum" in schema:
        return "|".join(map(str, schema["enum"]))
    if "items" in schema:
        return f"[{_kind(schema['items'])}]"
    return "{" + ",".join(schema["properties"]) + "}" if "properties" in schema else str(schema.get("type", "any"))


def _decoded(value: Any, schema: Json) -> Any:
    """`value`, with each array or object that the model sent as a string put right. Any other string is left alone."""
    container, items = _CONTAINERS.get(schema.get("type", "")), schema.get("items", {})
    if container and isinstance(value, str) and isinstance(meant := _literal(value), container):
        is_text = isinstance(meant, list) and items.get("type") == "string"
        value = value if is_text and not all(isinstance(item, str) for item in meant) else meant  # As `[ 1 ]` is.
    if container is list and isinstance(value, list | dict):
        return [_decoded(item, items) for item in (value if isinstance(value, list) else [value])]
    if container is dict and isinstance(value, dict):
        return {key: _decoded(item, schema.get("properties", {}).get(key, {})) for key, item in value.items()}
    return value


def _literal(text: str) -> Any:
    """What `text` spells in JSON or, as small models write it, in Python. None if it cannot be stored as JSON."""
    for read in (json.loads, ast.literal_eval):
        try:
            return json.loads(json.dumps(read(text.strip()), ensure_ascii=False, allow_nan=False).encode())
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return None
