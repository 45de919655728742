"""Slash syntax. One string says how a command is typed, how it is parsed and how `/help` shows it.

/workspace mv <origen:source> <destino:destination>     words, then values: `<label:field>`, quoted if need be
/files [límite:limit]                                    optional
/task add <cuándo:when...> | <detalle:title...>          `...` takes the text as typed, up to `|` or the end
/gmail list [consulta:query...] [limit=10]               an option, anywhere after the words; `10` is an example
/safe on {state=on}                                      a fixed value, which is not shown
"""

import re
from dataclasses import dataclass
from functools import cache

from houdi_common.text import fold

COMMAND = re.compile(r"/([^\W\d]\w*)(?:@\w+)?(?:\s+|$)")
_ELEMENT = re.compile(r"\{(\w+)=([^}]*)\}|\[(\w+)=[^\]]*\]|([<\[])([^>\]]+)[>\]]|(\S+)")
_QUOTED = r'"((?:[^"\\]|\\.)*)"|[“”„]([^“”]*)[“”]|«([^»]*)»|\'([^\']*)\'|‘([^’]*)’'
_VALUE = re.compile(rf"(?:{_QUOTED})(?=\s|\||$)|(\S+)", re.DOTALL)
_VALUE_OR_OPTION = re.compile(rf"(?:(\w+)=)?(?:{_VALUE.pattern})", re.DOTALL)
_BAR = "|"


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    required: bool
    rest: bool


@dataclass(frozen=True)
class Syntax:
    shown: str
    words: tuple[str, ...]
    """The command without its slash, then its subcommands."""
    fields: tuple[Field | str, ...]
    """In order, with `|` where it separates them."""
    options: frozenset[str]
    fixed: tuple[tuple[str, str], ...]

    def after_words(self, command: str, text: str) -> str | None:
        """What follows this syntax's words in `text`, or None if they are not there."""
        if command != self.words[0]:
            return None
        for word in self.words[1:]:
            first, text = [*text.split(maxsplit=1), "", ""][:2]
            if fold(first) != fold(word):
                return None
        return text

    def parse(self, text: str) -> dict[str, str] | None:
        """The arguments in what follows the words, or None if it does not fit."""
        values, text = self._take_options(text)
        for place, field in enumerate(self.fields):
            text = text.lstrip()
            if isinstance(field, str):
                text = text.removeprefix(_BAR)
                continue
            value, text = _take(field, text, up_to_bar=_BAR in self.fields[place:])
            if value is not None:
                values[field.name] = value
            elif field.required:
                return None
        return None if text.strip() else {**values, **dict(self.fixed)}

    def label(self, name: str) -> str:
        return next((f.label for f in self.fields if isinstance(f, Field) and f.name == name), name)

    def _take_options(self, text: str) -> tuple[dict[str, str], str]:
        values: dict[str, str] = {}

        def take(match: re.Match[str]) -> str:
            if (name := (match[1] or "").lower()) not in self.options:
                return match[0]
            values[name] = unquote(match[0][len(name) + 1 :])
            return ""

        return values, _VALUE_OR_OPTION.sub(take, text) if self.options else text


def unquote(text: str) -> str:
    """`text` without the quotes around it, if it is one quoted value. Phones type curly ones."""
    match = re.fullmatch(_QUOTED, text, re.DOTALL)
    if match is None:
        return text
    return re.sub(r'\\(["\\])', r"\1", match[1]) if match[1] is not None else match[match.lastindex or 0]


def _take(field: Field, text: str, *, up_to_bar: bool) -> tuple[str | None, str]:
    end = text.index(_BAR) if up_to_bar and _BAR in text else len(text)
    if field.rest:
        return text[:end].rstrip() or None, text[end:]
    match = _VALUE.match(text, 0, end)
    return (unquote(match[0]), text[match.end() :]) if match else (None, text)


@cache
def syntax(source: str) -> Syntax:
    words: list[str] = []
    fields: list[Field | str] = []
    options: set[str] = set()
    fixed: list[tuple[str, str]] = []
    for name, value, option, bracket, inside, word in _ELEMENT.findall(source):
        if name:
            fixed.append((name, value))
        elif option:
            options.add(option)
        elif bracket:
            label, _, field = inside.removesuffix("...").partition(":")
            fields.append(Field(field or label, label, required=bracket == "<", rest=inside.endswith("...")))
        elif word == _BAR:
            fields.append(word)
        else:
            words.append(word.removeprefix("/"))
    shown = re.sub(r"\s*\{[^}]*\}|(?::\w+)?(?:\.\.\.)?(?=[>\]])", "", source)
    return Syntax(shown, tuple(words), tuple(fields), frozenset(options), tuple(fixed))
