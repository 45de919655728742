"""Fitting a linear model of domains: the shipped one, and the corrections that use teaches. Imports numpy."""

from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from houdi.router import ngrams
from houdi.router.weights import LABELS, Weights

Matrix = NDArray[np.float64]

_DROPPED = 0.3
"""The share of a sample's features hidden at each step, so that no single word has to carry it."""


@dataclass(frozen=True)
class Sample:
    tokens: list[str]
    label: str
    start: Sequence[float] = (0.0,)
    """The scores that the fitted ones are added to."""


@dataclass(frozen=True)
class Fitted:
    rows: dict[str, int]
    values: Matrix
    bias: list[float]

    def strongest(self, at_least: float) -> list[str]:
        """The features whose largest weight reaches `at_least`, from the largest down."""
        strength = dict(zip(self.rows, np.abs(self.values).max(axis=1).tolist(), strict=True))
        return sorted((name for name in strength if strength[name] >= at_least), key=lambda name: -strength[name])

    def rounded(self, kept: Sequence[str], unit: float) -> Weights:
        names = sorted(kept)
        steps = np.rint(self.values[[self.rows[name] for name in names]] / unit).clip(-127, 127).astype(np.int8)
        return Weights({name: row for row, name in enumerate(names)}, array("b", steps.tobytes()), unit, self.bias)


def fit(
    samples: Sequence[Sample],
    epochs: int,
    rate: float,
    name: Callable[[str], str] = str,
    prior: float = 0.0,
    known: Sequence[str] = LABELS,
) -> Fitted:
    """Softmax regression by AdaGrad. The same samples always give the same result.

    `prior` is the amount of a feature that every sample has, which learns how common each label is.
    """
    rows: dict[str, int] = {}
    encoded = []
    for sample in samples:
        groups = (ngrams.lexical(sample.tokens), ngrams.letters(sample.tokens))
        places = [rows.setdefault(name(feature), len(rows)) for group in groups for feature in group]
        amounts = [share for group in groups for share in [ngrams.weight(group)] * len(group)]
        if prior:
            places, amounts = [*places, -1], [*amounts, prior]
        encoded.append((np.array(places), np.array(amounts), np.array(sample.start), known.index(sample.label)))
    values, squares = np.zeros((len(rows) + 1, len(known))), np.full((len(rows) + 1, 1), 0.05)
    chance = np.random.default_rng(0)
    for _ in range(epochs):
        for number in chance.permutation(len(encoded)):
            all_places, all_amounts, start, label = encoded[number]
            kept = chance.random(len(all_places)) >= _DROPPED
            at, amount = all_places[kept], all_amounts[kept] / (1 - _DROPPED)
            error = softmax(start + amount @ values[at])
            error[label] -= 1
            squares[at, 0] += amount**2 * (error @ error)
            values[at] -= rate * np.outer(amount, error) / np.sqrt(squares[at])
    return Fitted(rows, values[:-1], (values[-1] * prior).tolist())


def softmax(scores: Matrix) -> Matrix:
    raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(raised / raised.sum(axis=-1, keepdims=True))


def log_loss(
    scores: Sequence[Sequence[float]], labels: Sequence[str], sharpness: float = 1.0, known: Sequence[str] = LABELS
) -> float:
    chances = softmax(np.array(scores) * sharpness)[np.arange(len(labels)), [known.index(label) for label in labels]]
    return float(np.log(1 / chances.clip(min=1e-9)).mean())


def best_sharpness(scores: Sequence[Sequence[float]], labels: Sequence[str], known: Sequence[str] = LABELS) -> float:
    """What to multiply scores by, so that a confidence of 0.9 is right nine times in ten."""
    return min((step / 20 for step in range(6, 51)), key=lambda sharpness: log_loss(scores, labels, sharpness, known))
