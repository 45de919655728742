"""How an action reads its arguments from plain Spanish. The router decides whether to believe it."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import cache, cached_property, lru_cache

from houdi_common.ports import Json
from houdi_common.text import fold

# `re` keeps only 512 patterns, which all the actions together would keep pushing out.
_compiled = cache(lambda pattern: re.compile(pattern, re.DOTALL))


def fold_in_place(text: str) -> str:
    """Lower case and no accents (ñ is n), character for character, so that a span means the same in both."""
    if text.isascii():
        return text.lower()
    return "".join(map(_fold_letter, text))


@lru_cache(maxsize=1024)
def _fold_letter(letter: str) -> str:
    return letter.lower() if letter.isascii() else fold(letter)[:1] or letter


@dataclass(frozen=True)
class Utterance:
    """One request, as typed, less greetings, "por favor", "¿podés…?" and the punctuation around it."""

    text: str
    now: datetime
    """When it was said, in the person's zone."""
    listing: str | None = None
    """The kind of the last numbered list."""
    focus: str | None = None
    """The kind of the last object."""

    @cached_property
    def _composed(self) -> str:
        return unicodedata.normalize("NFC", self.text)

    @cached_property
    def folded(self) -> str:
        """Lower case and no accents (ñ is n), character for character."""
        return fold_in_place(self._composed)

    def match(self, pattern: str) -> dict[str, str] | None:
        """If `pattern` matches all of the folded text: its named groups that matched, spelled as they were typed."""
        found = _compiled(pattern).fullmatch(self.folded)
        if found is None:
            return None
        return {name: self._composed[slice(*found.span(name))] for name, value in found.groupdict().items() if value}


@dataclass(frozen=True)
class Missing:
    """All was understood but one argument. The router asks `question`, and the answer becomes `field`."""

    args: Json
    field: str
    question: str
    accepts: Callable[[Utterance], bool] | None = None
    """Whether the next message is an answer at all, rather than a change of subject."""
    continues: bool = False
    """The answer can be heard as the end of the request, which may then raise another question."""


Hear = Callable[[Utterance], Json | Missing | None]
"""Pure and quick. It answers None unless it accounts for the whole request: the model will take it instead."""


@dataclass(frozen=True)
class Matching:
    patterns: tuple[str, ...]

    def __call__(self, utterance: Utterance) -> Json | None:
        return next((args for args in map(utterance.match, self.patterns) if args is not None), None)


def matching(*patterns: str) -> Hear:
    """For an action whose arguments are just the named groups of the first pattern that matches."""
    return Matching(patterns)
