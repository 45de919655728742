"""Reading a request as it was meant, when a slip or an abbreviation keeps every action from hearing it.

The words that it knows are those of the actions' examples, so a new action tolerates slips as soon as it is declared.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from houdi.router import ngrams
from houdi.router.courtesy import dictation_start
from houdi.spanish import spelling
from houdi.spanish.hearing import fold_in_place
from houdi.spanish.noise import QUOTATION
from houdi.spanish.words import LINKS, REAL_WORDS, TIME_WORDS

_SHORTEST = 4
"""A slip in a shorter word is too often another word."""
_COURTESIES = (
    "hola buenas buenos tardes noches disculpa puedes podes podrias quiero quisiera necesito gustaria siguiente"
)
_SHORTHAND = ngrams.SHORTHAND | {"cdo": "cuando", "cto": "cuanto", "dnd": "donde", "cm": "como", "ta": "esta"}
_SHORTHAND |= {"ha": "a", "sem": "semana", "tds": "todos", "prox": "proximo", "dl": "del"}
_LITTLE_WORDS = ("las", "los", "una", "mis", "hay", "que", "del")
_WORD = re.compile(rf"{QUOTATION}|(?<![^\s¿¡,])(?P<word>[a-z]+)(?![^\s?!,:.]|\.\S)")


class Mend(NamedTuple):
    start: int
    end: int
    word: str


class Vocabulary:
    def __init__(self, words: Iterable[str]) -> None:
        self._uses = Counter([*words, *_COURTESIES.split(), *sorted(TIME_WORDS)])
        self._meant = lru_cache(maxsize=2048)(self._word_for)
        self._by_length: dict[int, list[str]] = defaultdict(list)
        for word, _ in self._uses.most_common():
            self._by_length[len(word)].append(word)

    def mends(self, text: str) -> list[Mend]:
        """For the words that it does not know, outside what is named, quoted or dictated."""
        folded = fold_in_place(text)
        words = (found for found in _WORD.finditer(folded, 0, dictation_start(folded)) if found["word"])
        mends = [Mend(*found.span(), meant) for found in words if (meant := self._meant(found["word"]))]
        return [mend for mend in mends if not _is_a_name(text, mend)]

    def _word_for(self, typed: str) -> str | None:
        if typed in _SHORTHAND or typed in self._uses:
            return _SHORTHAND.get(typed)
        if REAL_WORDS.fullmatch(typed):
            return None
        heard = spelling.sound(typed)
        sized = [word for more in (0, 1, -1, -2) for word in self._by_length.get(len(typed) + more, ())]
        by_ear = [word for word in sized if spelling.sound(word) == heard and len(word) > 1]
        slips = [
            word
            for word in sized
            if typed[0] in word[:2]
            and (len(word) > _SHORTEST or (len(word) == _SHORTEST and sorted(word) == sorted(typed)))
            and spelling.is_likely_slip(typed, word)
        ]
        little = [word for word in _LITTLE_WORDS if typed[0] in word[:2] and spelling.within(1, typed, word)]
        return max(by_ear or slips or little, key=self._uses.__getitem__, default=None) or self._two_words(typed)

    def _two_words(self, typed: str) -> str | None:
        halves = [(typed[:at], typed[at:]) for at in range(2, len(typed) - 1) if len(typed) > _SHORTEST]
        return next((" ".join(pair) for pair in halves if all(half in self._uses for half in pair)), None)


def _is_a_name(text: str, mend: Mend) -> bool:
    """ "Colima" is no slip for "clima". Phones capitalise days and months too."""
    is_inside = text[: mend.start].rstrip()[-1:].isalpha()
    return is_inside and text[mend.start : mend.end].istitle() and mend.word not in TIME_WORDS


def rewrites(mends: Sequence[Mend], argument: str) -> bool:
    """Whether a guess ended up among the person's own words. The first may name a kind, and any may say a time."""
    guessed = {word for mend in mends for word in mend.word.split()} - TIME_WORDS - LINKS
    return not guessed.isdisjoint(argument.split()[1:])


def mended(text: str, mends: Sequence[Mend]) -> str:
    for start, end, word in reversed(mends):
        text = text[:start] + word + text[end:]
    return text
