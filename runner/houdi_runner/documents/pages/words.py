"""Words at their places on a page, and the lines and cells that they form. Heights grow downwards."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from houdi_common.notation import is_amount

_CELL_GAP = 0.7
"""Of a word's height. A space is about a quarter of it, or a half in a typewriter's font."""
_JOINS_WHAT_FOLLOWS = re.compile(r"[-•·▪●○◦■–*\uf000-\uf0ff]|\(?\w{1,3}\)|\d{1,2}\.|-?(?:[A-Z]{0,3}\$|S/\.?)")
"""A bullet, an item's number, or a currency set apart from its amount."""
YEAR = re.compile(r"(?:19|20)\d\d")
_DATE = re.compile(r"\d{1,4}[-/]\w{1,3}(?:[-/]\d{1,4})?")
_WITH_CENTS = re.compile(r"-?\d[\d.,]*[.,]\d\d-?")


@dataclass(slots=True)
class Word:
    text: str
    left: float
    right: float
    base: float
    size: float
    order: int = 0
    """In which the file wrote it, which for prose is the order of reading."""


class Wall(NamedTuple):
    """A vertical ruling."""

    x: float
    top: float
    bottom: float


@dataclass(slots=True)
class Phrase:
    """Words of one line with only spaces between them: in a table, a cell."""

    words: list[Word]
    left: float
    right: float
    is_amount: bool

    @classmethod
    def of(cls, words: list[Word]) -> "Phrase":
        text = " ".join(word.text for word in words).replace("(?)", "") if len(words) < 5 else ""
        return cls(
            words, words[0].left, max(word.right for word in words), is_amount(text) and not YEAR.fullmatch(text)
        )

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)


Line = list[Phrase]


def lines_of(words: list[Word], walls: list[Wall]) -> list[Line]:
    """From top to bottom."""
    rows: list[list[Word]] = []
    for word in sorted(words, key=lambda word: word.base):
        if rows and word.base - rows[-1][0].base < 0.35 * min(word.size, rows[-1][0].size):
            rows[-1].append(word)
        else:
            rows.append([word])
    return [_phrases(row, [x for x, top, bottom in walls if top <= row[0].base - 1 <= bottom]) for row in rows]


def _phrases(row: list[Word], walls: list[float]) -> Line:
    # First as they were written, so that a text that runs over its neighbour is not shuffled with it.
    runs: list[list[Word]] = []
    for word in sorted(row, key=lambda word: word.order):
        if runs and _follows(runs[-1][-1], word, walls):
            runs[-1].append(word)
        else:
            runs.append([word])
    joined: list[list[Word]] = []
    for run in sorted(runs, key=lambda run: run[0].left):
        if joined and (_follows(joined[-1][-1], run[0], walls) or _introduces(joined[-1], run, len(joined), walls)):
            joined[-1] += run
        else:
            joined.append(run)
    if len(joined) > 1 and len(joined[0]) > 1 and _DATE.fullmatch(joined[0][0].text):
        joined[:1] = joined[0][:1], joined[0][1:]  # Set to the right of its column, a date touches the next.
    return [Phrase.of(words) for words in joined]


def _follows(before: Word, word: Word, walls: list[float]) -> bool:
    if not -0.3 * word.size < word.left - before.right < _CELL_GAP * max(word.size, before.size):
        return False
    if word.text[-1].isdecimal() and _WITH_CENTS.fullmatch(word.text) and _WITH_CENTS.fullmatch(before.text):
        return False
    return not (walls and _parted(before, word, walls))


def _introduces(before: list[Word], run: list[Word], place: int, walls: list[float]) -> bool:
    mark = before[0].text
    if len(before) > 1 or not _JOINS_WHAT_FOLLOWS.fullmatch(mark) or _parted(before[0], run[0], walls):
        return False
    if "$" in mark or "/" in mark:
        return is_amount(run[0].text)
    return place == 1 and run[0].left - before[0].right < 3 * run[0].size and not is_amount(run[0].text)


def _parted(before: Word, word: Word, walls: list[float]) -> bool:
    return any(before.right - 0.5 <= x <= word.left + 0.5 for x in walls)
