"""Checking a call's arguments against its tool's schema."""

import json
from contextlib import suppress
from itertools import islice

from jsonschema import Draft202012Validator, ValidationError
from jsonschema.validators import validator_for
from referencing import Registry

from houdi_common.ports import Json
from houdi_common.text import shorten

_SHOWN = 5
_TYPES = {
    "string": "un texto",
    "integer": "un número entero",
    "number": "un número",
    "boolean": "true o false",
    "array": "una lista",
    "object": "un objeto",
}
_RULES = {
    "enum": "debe ser uno de {}",
    "const": "debe ser {}",
    "minimum": "debe ser al menos {}",
    "maximum": "debe ser como máximo {}",
    "exclusiveMinimum": "debe ser mayor que {}",
    "exclusiveMaximum": "debe ser menor que {}",
    "minLength": "necesita al menos {} caracteres",
    "maxLength": "admite hasta {} caracteres",
    "minItems": "necesita al menos {} elementos",
    "maxItems": "admite hasta {} elementos",
    "pattern": "debe tener la forma {}",
}


def problems(schema: Json, arguments: Json) -> list[str]:
    """In Spanish. From where a schema cannot be applied (a remote `$ref` is never fetched), the server is the judge."""
    found: list[str] = []
    with suppress(Exception):
        # Servers written with Zod list as required what has a default, and do not require it.
        fields = schema.get("properties", {}).items()
        optional = {name for name, field in fields if isinstance(field, dict) and "default" in field}
        schema = schema | {"required": [name for name in schema.get("required", []) if name not in optional]}
        validator = validator_for(schema, default=Draft202012Validator)(schema, registry=Registry())
        for error in islice(validator.iter_errors(arguments), _SHOWN):
            found.append(shorten(_explained(error), 300))
    return list(dict.fromkeys(found))


def _explained(error: ValidationError) -> str:
    path, rule, value = [str(part) for part in error.absolute_path], str(error.validator), error.validator_value

    def named(names: list[str]) -> str:
        return ", ".join(f"«{'.'.join([*path, name])}»" for name in names)

    subject = f"«{'.'.join(path)}»" if path else "el conjunto"
    if isinstance(error.instance, dict) and rule == "required" and isinstance(value, list):
        return f"falta {named([name for name in value if name not in error.instance])}"
    if isinstance(error.instance, dict) and rule == "additionalProperties" and isinstance(error.schema, dict):
        return f"sobra {named([name for name in error.instance if name not in error.schema.get('properties', {})])}"
    if rule == "type":
        kinds = value if isinstance(value, list) else [value]
        return f"{subject} debe ser {' o '.join(_TYPES.get(str(kind), str(kind)) for kind in kinds)}"
    return f"{subject} {_RULES.get(rule, 'no tiene la forma que pide la herramienta').format(_json(value))}"


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
