"""How likely each domain is: the shipped weights, what use has taught, and likeness to the declared examples."""

import math
from collections.abc import Sequence

from houdi.router import ngrams, weights
from houdi.router.routes import Likeness, Routes, fingerprints, overlap
from houdi.router.tuning import FITTED_ALPHA, Tuning, unpacked
from houdi.router.weights import LABELS

_UNRELATED = 0.45
"""Up to this cosine, likeness to an example says nothing."""
_IDENTICAL_SCORE = 9.0


def scores(tokens: list[str], likeness: Likeness, routes: Routes, tuning: Tuning) -> list[float]:
    """One for each of `routes.labels`, before `tuning.sharpness`. A domain newer than the weights has only likeness."""
    by_words, by_letters = (_total(group, tuning) for group in (ngrams.lexical(tokens), ngrams.letters(tokens)))
    nearest = dict.fromkeys(routes.labels, _UNRELATED)
    for name, cosine in likeness.example.items():
        domain = routes.actions[name].domain
        nearest[domain] = max(nearest[domain], cosine)
    for label, phrases in tuning.phrases.items():
        # Twice an example's weight: these were chosen because the weights get them wrong.
        nearest[label] = max(nearest[label], 2 * overlap(set(fingerprints(tokens)), phrases) - _UNRELATED)
    biases = weights.shipped().bias
    if tuning.corrections:
        biases = _added(biases, unpacked(tuning.corrections).bias)
    found = []
    fitted = dict(zip(LABELS, zip(biases, by_words, by_letters, strict=True), strict=True))
    for label in routes.labels:
        bias, word, letter = fitted.get(label, (0.0, 0.0, 0.0))
        alpha = tuning.domain_alphas.get(label, tuning.alpha)
        linear = word * alpha / FITTED_ALPHA + letter * (1 - alpha) / (1 - FITTED_ALPHA)
        found.append(bias + linear + _IDENTICAL_SCORE * (nearest[label] - _UNRELATED) / (1 - _UNRELATED))
    return found


def chances(labels: Sequence[str], found: list[float], sharpness: float) -> dict[str, float]:
    """Likeliest first."""
    top = max(found)
    raised = [math.exp((score - top) * sharpness) for score in found]
    total = sum(raised)
    return dict(sorted(((label, x / total) for label, x in zip(labels, raised, strict=True)), key=lambda p: -p[1]))


def _total(group: list[str], tuning: Tuning) -> list[float]:
    total = weights.shipped().total(group)
    if tuning.corrections:
        total = _added(total, unpacked(tuning.corrections).total(map(ngrams.fingerprint, group)))
    share = ngrams.weight(group)
    return [value * share for value in total]


def _added(some: list[float], others: list[float]) -> list[float]:
    return [a + b for a, b in zip(some, others, strict=True)]
