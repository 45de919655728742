"""What a release offers to programs, as lists of strings that a later release may only add to."""

import json
import re

import click

from houdi_cli.group import houdi
from houdi_common.bundled import bundled
from houdi_functions.api import create_app

WITH_JSON = [
    ("agent", "--message", "/version"),
    ("agent", "--message", "/exec touch nota.txt"),
    ("agent", "--message", "/host chart"),
    ("intent", "recuérdame mañana a las 9 pagar la luz"),
    ("intent", "recuérdame pagar la luz"),
    ("intent", "cuéntame un chiste"),
    ("when", "cada lunes a las 9"),
    ("agent", "--message", "/remember mi perro se llama Tomás"),
    ("memory", "search", "perro"),
    ("doctor",),
]


def surface(services, actions, command):
    """`command` is a `tests.support.processes.Houdi`. Settings are read from their page, which a test keeps current."""
    paths = create_app(services).openapi()["paths"]
    return {
        "commands": list(_options(houdi, "houdi")),
        "settings": re.findall(r"(?m)^\| `([A-Z0-9_]+)`", bundled("docs/manual/ajustes.md").read_text()),
        "routes": [f"{method.upper()} {path}" for path, methods in paths.items() for method in methods],
        "slash": [f"{syntax} -> {action.name}" for action in actions for syntax in action.slash],
        "arguments": [f"{action.name} {field}" for action in actions for field in ("", *action.arguments.model_fields)],
        "json": sorted({field for words in WITH_JSON for field in _answer(command, words)}),
    }


def _options(command, path):
    yield path
    for parameter in command.params:
        yield from (f"{path} {name}" for name in (*parameter.opts, *parameter.secondary_opts))
        yield from (f"{path} {parameter.name}={choice}" for choice in getattr(parameter.type, "choices", ()))
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from _options(command.get_command(context, name), f"{path} {name}")


def _answer(command, words):
    done = command.run(*words, "--json", OPENAI_API_KEY="", OPENAI_BASE_URL="")
    assert done.stdout, (words, done.stderr)
    return _fields(json.loads(done.stdout), words[0])


def _fields(value, path):
    yield path
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _fields(inner, f"{path}.{name}")
    elif isinstance(value, list):
        for inner in value:
            yield from _fields(inner, f"{path}[]")
