"""What `houdi mcp add` was given, as entries of `mcp.json`: a command, an address, or a README's configuration."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from re import Match
from typing import Any

import click

from houdi_cli.errors import Problem
from houdi_common.decoding import decode
from houdi_common.limits import plugins as limits
from houdi_common.ports import Json
from houdi_common.settings import BadSetting
from houdi_common.text import size_in_words
from houdi_runner.plugins import config

_USAGE = """Se usa así:
  houdi mcp add NOMBRE -- COMANDO [ARGUMENTOS]
  houdi mcp add NOMBRE URL
  houdi mcp add ARCHIVO.json      (o sin nada, y pegas la configuración de su README)"""
_PASTED = "Lo que pegaste"


def given(words: Sequence[str], existing: Json) -> Json:
    """By name. One that is there already, named alone, is itself."""
    name, *rest = words or ["-"]
    if not rest:
        if name in existing:
            return {name: existing[name]}
        if (entries := _written_in(name)) is None or _is_one_entry(entries):
            raise Problem(f"Me falta el nombre del servidor, o su comando o dirección. {_USAGE}")
    elif len(rest) == 1 and rest[0].startswith(("http://", "https://")):
        entries = {name: {"url": rest[0]}}
    elif len(rest) == 1 and (written := _written_in(rest[0])) is not None:
        if len(written) != 1 and not _is_one_entry(written):
            raise Problem("Esa configuración no tiene un solo servidor. Agrégala sin darle un nombre.")
        entries = {name: written if _is_one_entry(written) else next(iter(written.values()))}
    else:
        entries = {name: {"command": rest[0], "args": rest[1:]}}
    if not entries:
        raise Problem(f"Esa configuración no tiene ningún servidor. {_USAGE}")
    return entries


def pairs(written: Sequence[str], separator: str, option: str) -> dict[str, str]:
    split = [each.partition(separator) for each in written]
    if not all(name.strip() and found for name, found, _ in split):
        raise Problem(f"{option} se escribe NOMBRE{separator}valor.")
    return {name.strip(): value.strip() for name, _, value in split}


def for_the_runner(entry: Json) -> Json:
    """With what only this terminal knows: the values of its blanks, its `PATH`, and where relative paths start."""
    own = entry["env"] if isinstance(entry.get("env"), dict) else {}
    known = {"userHome": str(Path.home()), "workspaceFolder": str(Path.cwd()), **os.environ}

    def value_of(blank: Match[str]) -> str:
        if blank[1] not in known and blank[2] is None and sys.stdin.isatty():
            known[blank[1]] = click.prompt(f"Valor de {blank[1]}", hide_input=True, err=True).strip()
        return known.get(blank[1], blank[0] if blank[2] is None else blank[2])

    def filled(value: Any, keep: Json) -> Any:
        if isinstance(value, str):
            return config.VARIABLE.sub(lambda blank: blank[0] if blank[1] in keep else value_of(blank), value)
        if isinstance(value, dict):
            return {name: filled(each, keep) for name, each in value.items()}
        return [filled(each, keep) for each in value] if isinstance(value, list) else value

    # An argument that names the server's own variable is for the server to fill, and keeps a key out of `ps`.
    entry = {field: filled(value, own if field == "args" else {}) for field, value in entry.items()}
    if "command" not in entry:
        return entry
    words = [entry["command"], *(entry["args"] if isinstance(entry.get("args"), list) else [])]
    here = {"cwd": str(Path.cwd())} if any(map(_is_relative_path, words)) else {}
    return entry | {
        field: value for field, value in (here | {"path": os.environ.get("PATH", "")}).items() if field not in entry
    }


def _is_relative_path(word: object) -> bool:
    with suppress(OSError, ValueError):
        return isinstance(word, str) and bool({".", "/"} & set(word)) and word[0] != "/" and Path(word).exists()
    return False


def _is_one_entry(written: Json) -> bool:
    return any(isinstance(written.get(field), str) for field in ("command", "url", "serverUrl", "httpUrl"))


def _written_in(word: str) -> Json | None:
    """The entries in standard input, in `word` itself or in the file that it names; None if it is none of those."""
    if word == "-":
        document = _pasted()
    elif word.lstrip().startswith(("{", '"')):
        document = config.parse(word, _PASTED)
    elif Path(word).is_file() and (".json" in word.lower() or not os.access(word, os.X_OK)):
        document = config.read_document(Path(word))
    else:
        return None
    return dict(document[config.SECTION])


def _pasted() -> Json:
    if not sys.stdin.isatty():
        if len(data := sys.stdin.buffer.read(limits.CONFIG_BYTES + 1)) > limits.CONFIG_BYTES:
            raise Problem(f"La configuración pesa más de {size_in_words(limits.CONFIG_BYTES)}, que es el límite.")
        return config.parse(decode(data).text, _PASTED)
    click.echo("Pega la configuración de su README. Si no sigo solo, termina con Ctrl-D.", err=True)
    text = ""
    for line in sys.stdin:
        text += line
        with suppress(BadSetting):
            if (document := config.parse(text, _PASTED))[config.SECTION]:
                return document
    return config.parse(text, _PASTED)
