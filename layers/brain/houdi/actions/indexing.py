"""Writing the index that `index.py` reads. `scripts/references.py` does it, and a test checks that it is current."""

import json
import sys
from collections.abc import Sequence
from dataclasses import fields
from inspect import isclass, isfunction
from typing import Any

from houdi.actions.action import Action
from houdi.actions.feature import Feature, When
from houdi.spanish.hearing import Matching
from houdi_common.ports import Json

_PARTS = ("actions", "domains", "events", "on_turn_end")


def index_of(features: Sequence[Feature]) -> str:
    """JSON, with a line for each declaration."""
    text = json.dumps([_feature(feature) for feature in features], ensure_ascii=False, separators=(",", ":"))
    return text.replace('{"at":"houdi', '\n{"at":"houdi') + "\n"


def _feature(feature: Feature) -> Json:
    module = next(name for name, held in _declared_as("FEATURE") if held is feature)
    listeners = (each if isinstance(each, When) else When(each) for each in feature.on_turn_end)
    return {
        **_entry(feature, f"{module}:FEATURE", leaving=_PARTS),
        "actions": [_action(action, module) for action in feature.actions],
        "domains": [_entry(domain, f"{module}:FEATURE.domains/{domain.name}") for domain in feature.domains],
        "events": {event.KIND: [_named(event), _named(handler)] for event, handler in feature.events.items()},
        "on_turn_end": [{**vars(when), "run": _named(when.run)} for when in listeners],
    }


def _action(action: Action[Any], feature_module: str) -> Json:
    holders = (f"{name}:ACTIONS" for name, held in _declared_as("ACTIONS") if action in held)
    entry = _entry(action, f"{next(holders, f'{feature_module}:FEATURE.actions')}/{action.name}")
    entry["code"]["arguments"] = None  # A class must be the real one.
    if action.tool:
        entry["data"]["schema"] = action.schema
    return entry


def _declared_as(variable: str) -> list[tuple[str, Any]]:
    modules = sorted((name, vars(module)) for name, module in sys.modules.items() if name.startswith("houdi."))
    return [(name, held[variable]) for name, held in modules if variable in held]


def _entry(declaration: Any, at: str, leaving: Sequence[str] = ()) -> Json:
    """A field at its default is left out. Code with no address of its own is reached through the declaration."""
    data: Json = {}
    code: Json = {}
    for field in fields(declaration):
        value = getattr(declaration, field.name)
        if field.name in leaving or value == field.default:
            continue
        if isinstance(value, Matching):
            data[field.name] = value.patterns
        elif field.name == "claims":
            data[field.name] = list(map(vars, value))
        elif field.name == "names":
            data[field.name] = [(_named(names.spell_out), names.actions) for names in value]
        elif _is_data(value):
            data[field.name] = value
        elif isinstance(value, Sequence):
            addresses = [_address(each) for each in value]
            code[field.name] = addresses if all(addresses) else None
        else:
            code[field.name] = _address(value)
    return {"at": at, "data": data, "code": code}


def _is_data(value: object) -> bool:
    if isinstance(value, dict):
        return all(map(_is_data, value.items()))
    return all(map(_is_data, value)) if isinstance(value, list | tuple) else isinstance(value, str | int)


def _address(code: Any) -> str | None:
    if not (isfunction(code) or isclass(code)):
        return None
    module, name = code.__module__, code.__qualname__
    return f"{module}:{name}" if vars(sys.modules[module]).get(name) is code else None


def _named(code: Any) -> str:
    if address := _address(code):
        return address
    raise ValueError(f"{code!r} must be defined, with a name, at the top of a module")
