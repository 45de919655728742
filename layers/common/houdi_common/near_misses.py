"""Telling a mistyped name, of a setting or of a profile's key, from one that is merely unknown."""

import re
from collections.abc import Iterable

_LETTERS_PER_SLIP = 4
_MOST_SLIPS = 2


def misspelt(name: str, known: Iterable[str]) -> str | None:
    """The known name that differs from `name` only in case, separators, the order of its words or a slip or two."""
    from rapidfuzz.distance import OSA

    def slips(real: str) -> int:
        typed, right = _words(name), _words(real)
        return 0 if sorted(typed) == sorted(right) else OSA.distance("".join(typed), "".join(right))

    close = (real for real in known if slips(real) <= min(len(real) // _LETTERS_PER_SLIP, _MOST_SLIPS))
    return min(close, key=slips, default=None)


def one_word_off(name: str, known: Iterable[str]) -> str | None:
    """The only known name that `name` becomes by gaining or losing a word."""
    typed = set(_words(name))
    close = [real for real in known if len(typed ^ set(_words(real))) == 1]
    return close[0] if len(close) == 1 else None


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
