"""An action's arguments as the JSON Schema that a model is given."""

from pydantic import BaseModel

from houdi_common.ports import Json

_NOT_WORTH_TOKENS = ("title", "minLength", "maxLength", "exclusiveMinimum", "$defs")


def schema_of(arguments: type[BaseModel]) -> Json:
    schema = arguments.model_json_schema()
    schema.pop("description", None)
    return _lean(schema, schema.get("$defs", {}))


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
