"""Parsing a probe's arguments against a list of what is allowed."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from houdi_runner.sandbox.reach import Reach


class Denied(Exception):
    """Its text, in Spanish, says what is not allowed. `kind` is that of a `Denial`, and `what` its subject."""

    def __init__(self, reason: str, kind: str = "probe", what: str = "") -> None:
        super().__init__(reason)
        self.kind, self.what = kind, what


@dataclass(frozen=True)
class Caller:
    folder: str
    reach: Reach
    writable: Sequence[str]
    """Folders whose content a model may have written."""
    given: Sequence[str]
    """Names and URLs, exactly as the person gave them."""
    local: bool
    """Whether this host's own addresses may be reached though nobody gave them."""


Ask = Callable[[list[str]], str]
"""Runs the same program with other arguments, and returns what it printed."""


@dataclass
class Command:
    """What is really run."""

    arguments: list[str]
    folder: str = "/"
    follows: bool = False
    """It would not end by itself."""
    under_file_rules: bool = False
    """It works under the look's own rules for files, and so it is held to them."""
    masked: bool = False
    """It prints environments. They are masked before the script can take them apart."""
    unformatted: list[str] | None = None
    """Arguments that print the same secrets beside their names, which a `--format` may have left out."""
    settle: Callable[[Ask], list[str]] | None = None
    """Gives the arguments, where they depend on an answer."""


Probe = Callable[[list[str], Caller], Command]


@dataclass
class Parsed:
    options: list[tuple[str, str | None]] = field(default_factory=list)
    operands: list[str] = field(default_factory=list)

    def has(self, *names: str) -> bool:
        return any(name in names for name, _ in self.options)

    def values(self, *names: str) -> list[str]:
        return [value for name, value in self.options if name in names and value is not None]

    def without(self, *names: str) -> "Parsed":
        return Parsed([option for option in self.options if option[0] not in names], self.operands)

    @property
    def option_words(self) -> list[str]:
        return [word for option in self.options for word in option if word is not None]

    @property
    def words(self) -> list[str]:
        return [*self.option_words, *self.operands]


def parse(words: Sequence[str], flags: str = "", valued: str = "", operand: str = "") -> Parsed:
    """Options are named in full, and short ones may cluster. Each operand must match the pattern `operand`."""
    bare, taking, parsed, left = flags.split(), valued.split(), Parsed(), list(words)
    while left:
        word = left.pop(0)
        name, equals, value = word.partition("=") if word.startswith("--") else (word, "", "")
        if not word.startswith("-"):
            parsed.operands.append(matching(word, operand))
        elif name in taking and (equals or left):
            parsed.options.append((name, value if equals else left.pop(0)))
        elif word in bare:
            parsed.options.append((word, None))
        elif len(word) > 2 and word[1] != "-" and word[:2] in taking:
            parsed.options.append((word[:2], word[2:]))
        elif len(word) > 2 and "-" not in word[1:3] and word[:2] in bare:
            left[:0] = [word[:2], f"-{word[2:]}"]
        else:
            raise Denied(f"sin aprobación no se admite la opción «{name}»")
    return parsed


def matching(word: str, pattern: str) -> str:
    if not (pattern and re.fullmatch(pattern, word)):
        raise Denied(f"sin aprobación no se admite «{word}»")
    return word


def simple(flags: str = "", valued: str = "", *, verbs: str = "", operand: str = "", needs: str = "") -> Probe:
    """For a program with no trap beyond its options.

    The first operand, if there is one, must be among `verbs`. One of `needs` must be there, where the program would do
    something else without it.
    """

    def probe(words: list[str], caller: Caller) -> Command:
        parsed = parse(words, flags, valued, ".+")
        for place, word in enumerate(parsed.operands):
            matching(word, "|".join(verbs.split()) if verbs and place == 0 else operand)
        if needs and not (parsed.has(*needs.split()) or {*parsed.operands[:1]} & {*needs.split()}):
            raise Denied(f"sin aprobación solo se admite con {', '.join(needs.split())}")
        return Command(parsed.words)

    return probe
