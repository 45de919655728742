"""From the letters of a PDF page to words: where each stands, and whether it is raised or struck."""

import ctypes
import math
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from pypdfium2 import PdfMatrix, raw

from houdi_common.notation import Mark, fraction, marked
from houdi_runner.documents.pages.layout import HYPHEN
from houdi_runner.documents.pages.words import Word

Strokes = list[tuple[float, float, float]]
_ANGLES_TRIED = 15
_STRAIGHT = 0.1
"""Radians that a word may lean, and still be in a line."""


class Letters:
    def __init__(self, page: Any) -> None:
        self._layer = page.get_textpage()
        self._raw, count = self._layer.raw, self._layer.count_chars()
        text = self._layer.get_text_range()
        if len(text) != count:  # Some were left out or joined, so its places would not be theirs.
            text = "".join(chr(min(raw.FPDFText_GetUnicode(self._raw, n), 0x10FFFF)) for n in range(count))
        self.text: str = text.replace("\x02", HYPHEN)
        starts = [word.start() for word in re.finditer(r"\S+", self.text)]
        angles = (raw.FPDFText_GetCharAngle(self._raw, n) for n in starts[:: len(starts) // _ANGLES_TRIED + 1])
        turns = Counter(round(angle / (math.pi / 2)) % 4 for angle in angles)
        self._angle = (turns.most_common(1)[0][0] if turns else 0) * math.pi / 2
        self.upright = PdfMatrix().rotate(self._angle, ccw=True, rad=True).scale(1, -1)
        """Turns the page so that most of its text runs from left to right, with heights that grow downwards."""
        self._point = (ctypes.c_double(), ctypes.c_double())

    def words(self, strokes: Strokes) -> tuple[list[Word], str]:
        """Those that run with the page, and the text of the others: a watermark, or a note up the margin."""
        lefts, tops, rights, bottoms = self._boxes()
        words: list[Word] = []
        askew, ended = [], -1
        for match in re.finditer(f"[^\\s{HYPHEN}]+{HYPHEN}?", self.text):
            start, end = match.span()
            lean = abs(raw.FPDFText_GetCharAngle(self._raw, start) - self._angle)
            if _STRAIGHT < lean < 2 * math.pi - _STRAIGHT and not self._is_slanted(start):
                askew.append(match[0])
                continue
            for first, last, base, struck in self._pieces(start, end, (lefts, tops, rights, bottoms), strokes):
                text = marked(self.text[first:last], Mark.STRUCK) if struck else self.text[first:last]
                size = max(bottoms[first] - tops[first], bottoms[last - 1] - tops[last - 1], 1)
                word = Word(text, min(lefts[first], lefts[last - 1]), max(rights[first], rights[last - 1]), base, size)
                if not (words and _attach(words[-1], word, strokes, touching=first == ended)):
                    words.append(word)
                ended = last
        return words, " ".join(askew)

    def within(self, area: tuple[float, float, float, float]) -> str:
        return str(self._layer.get_text_bounded(*area))

    def _is_slanted(self, letter: int) -> bool:
        """A false italic leans, and still runs with the page."""
        raw.FPDFText_GetMatrix(self._raw, letter, matrix := raw.FS_MATRIX())
        x, y = self.upright.on_point(matrix.a, matrix.b)
        return bool(abs(math.atan2(y, x)) < _STRAIGHT)

    def _boxes(self) -> list[list[float]]:
        boxes = (raw.FS_RECTF * len(self.text))()
        measure, layer = raw.FPDFText_GetLooseCharBox, self._raw
        for n, box in enumerate(boxes):
            measure(layer, n, box)
        flat: list[float] = memoryview(bytes(boxes)).cast("f").tolist()  # type: ignore[assignment]
        left, top, right, bottom = (flat[n::4] for n in range(4))
        # Each quarter turn brings the next side to the left.
        sides = [left, [-y for y in top], [-x for x in right], bottom]
        turns = round(self._angle / (math.pi / 2))
        left, top, right, bottom = sides[turns:] + sides[:turns]
        return [left, top, [-x for x in right], [-y for y in bottom]]

    def _base(self, letter: int) -> float:
        x, y = self._point
        raw.FPDFText_GetCharOrigin(self._raw, letter, x, y)
        return float(self.upright.b * x.value + self.upright.d * y.value)

    def _pieces(
        self, start: int, end: int, boxes: tuple[list[float], ...], strokes: Strokes
    ) -> Iterator[tuple[int, int, float, bool]]:
        """A word, cut where its letters change in height or in being struck, or jump across the page."""
        lefts, tops, rights, bottoms = boxes
        base, size, levels = self._base(start), bottoms[start] - tops[start], bottoms[start:end]
        through = _between(strokes, base - 0.45 * size, base - 0.12 * size) if strokes else []
        is_even = max(levels) - min(levels) < 0.1 * size and 0 < rights[end - 1] - lefts[start] < size * (end - start)
        if is_even and not through:
            yield start, end, base, False
            return

        jumps = 0

        def state(n: int) -> tuple[int, bool, int]:
            nonlocal jumps
            middle = (lefts[n] + rights[n]) / 2
            jumps += n > start and lefts[n] - rights[n - 1] > size
            return round(self._base(n) - base), any(left < middle < right for _, left, right in through), jumps

        for (_, struck, _), group in groupby(range(start, end), state):
            letters = list(group)
            yield letters[0], letters[-1] + 1, self._base(letters[0]), struck


def _between(strokes: Strokes, top: float, bottom: float) -> Strokes:
    return strokes[bisect_left(strokes, (top,)) : bisect_left(strokes, (bottom,))]


def _attach(before: Word, word: Word, strokes: Strokes, *, touching: bool) -> bool:
    """Makes `word` part of the one before, if it is its exponent, its index, its denominator or its rest."""
    rise, gap = (before.base - word.base) / before.size, (word.left - before.right) / before.size
    if -0.1 < rise < 0.1:
        if not (-0.5 < gap < 0.5 if touching else -0.1 < gap < 0.1 and word.text[0] in ").,;"):
            return False
        before.text += word.text
    elif -0.3 < gap < 0.2 and -0.4 < rise < 0.65 and (touching or word.size < 0.9 * before.size):
        before.text += marked(word.text, Mark.RAISED if rise > 0 else Mark.LOWERED)
    elif strokes and -1.6 < rise < 0 and _is_fraction(before, word, strokes):
        before.text = fraction(before.text, word.text)
        before.base = (before.base + word.base) / 2
    else:
        return False
    before.right = max(before.right, word.right)
    return True


def _is_fraction(above: Word, below: Word, strokes: Strokes) -> bool:
    """Short terms, centred on a bar of their own width."""
    left, right = min(above.left, below.left), max(above.right, below.right)
    is_centred = abs(above.left + above.right - below.left - below.right) < 0.3 * above.size
    if max(len(above.text), len(below.text)) > 3 or not is_centred:
        return False
    bars = _between(strokes, above.base, below.base)
    return any(abs(start - left) + abs(end - right) < 0.6 * above.size for _, start, end in bars)
