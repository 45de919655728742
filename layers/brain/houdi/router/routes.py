"""The routes, read from the actions' declarations: a new action is routed as soon as it is declared."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import pairwise

from houdi.actions.catalog import Catalog
from houdi.router import ngrams
from houdi.router.respelling import Vocabulary
from houdi.router.weights import LABELS


@dataclass
class Likeness:
    """How much a text resembles each action's nearest example, and nearest counterexample: cosines, by action."""

    example: dict[str, float] = field(default_factory=dict)
    counterexample: dict[str, tuple[float, str]] = field(default_factory=dict)


def terms(tokens: list[str]) -> set[str]:
    short = ngrams.stems(tokens)
    return {*short, *map(" ".join, pairwise(short))}


def fingerprints(tokens: list[str]) -> list[str]:
    return sorted(map(ngrams.fingerprint, terms(tokens)))


def overlap(marks: set[str], others: Iterable[list[str]]) -> float:
    """The cosine between a text's fingerprints and the nearest of `others`."""
    return max((len(marks.intersection(o)) / math.sqrt(len(marks) * len(o)) for o in others if o and marks), default=0)


class Routes:
    def __init__(self, catalog: Catalog) -> None:
        self.actions = catalog.actions
        self.labels = list(dict.fromkeys([*LABELS, *catalog.domains]))
        self._sentences = [
            (action.name, text, positive)
            for action in self.actions.values()
            for positive, texts in ((True, action.examples), (False, action.counterexamples))
            for text in texts
        ]
        self._holders: dict[str, list[int]] = defaultdict(list)
        self._words = [ngrams.words(text) for _, text, _ in self._sentences]
        vectors = list(map(terms, self._words))
        for number, vector in enumerate(vectors):
            for term in vector:
                self._holders[term].append(number)
        self._rarest = math.log(len(vectors) + 2) ** 2
        self._rarity = {term: math.log((len(vectors) + 2) / len(held)) ** 2 for term, held in self._holders.items()}
        self._lengths = [math.sqrt(sum(map(self._rarity.__getitem__, vector))) for vector in vectors]

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(word for words in self._words for word in words)

    def likeness(self, tokens: list[str]) -> Likeness:
        shared: dict[int, float] = defaultdict(float)
        vector = sorted(terms(tokens))
        for term in vector:
            rarity = self._rarity.get(term, 0.0)
            for number in self._holders.get(term, ()):
                shared[number] += rarity
        length = math.sqrt(sum(self._rarity.get(term, self._rarest) for term in vector))
        found = Likeness()
        for number, product in shared.items():
            cosine = product / (length * self._lengths[number])
            name, text, positive = self._sentences[number]
            if positive:
                if cosine > found.example.get(name, 0.0):
                    found.example[name] = cosine
            elif cosine > found.counterexample.get(name, (0.0, ""))[0]:
                found.counterexample[name] = (cosine, text)
        return found


@lru_cache(maxsize=4)
def routes_of(catalog: Catalog) -> Routes:
    return Routes(catalog)
