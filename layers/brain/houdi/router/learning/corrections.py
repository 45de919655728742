"""Fitting what is added to the shipped weights, so that they suit one installation's requests. Imports numpy."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from houdi.router import corpus, fitting, ngrams
from houdi.router.router import Router, words_of
from houdi.router.tuning import Tuning, packed
from houdi.router.weights import LABELS
from houdi_common.limits import router as limits

_WELL_COVERED, _SENTENCES_PER_LINE = 100, 4
_TRUST = 0.75
"""How much the shipped scores count beside what is learned."""
_MARGIN, _ANCHOR_MARGIN = 4.0, 2.0
"""The right label starts this far behind, so that requests which the shipped scores get right still teach."""
_RATE, _PRIOR = 0.3, 0.5
_UNIT = 0.075
"""Coarse, because most weights then round to a few values, and pack into half the space."""
_LEAST_BYTES_PER_FEATURE = 4


def corrected(serving: Router, taught: Sequence[tuple[str, str]], passes: int) -> Tuning:
    """Its tuning, with the corrections fitted anew to `taught`: texts and their true domains, oldest first."""
    totals = accumulate(len(text) for text, _ in reversed(taught))
    taught = taught[sum(total > limits.FITTED_CHARS for total in totals) :]
    current = serving.tuning
    router = serving.tuned(current.model_copy(update={"corrections": ""}))
    anchors = _anchors(router, Counter(label for _, label in taught))
    samples = [
        fitting.Sample(tokens, label, _handicapped(router.scores(text), label, margin))
        for cases, margin in ((taught, _MARGIN), (anchors, _ANCHOR_MARGIN))
        for text, label in cases
        if (tokens := words_of(text))
    ]
    fitted = fitting.fit(samples, passes, _RATE, ngrams.fingerprint, _PRIOR)
    kept = fitted.strongest(at_least=_UNIT / 2)[: limits.LEARNED_BYTES // _LEAST_BYTES_PER_FEATURE]
    while len(corrections := _packed(fitted, kept)) > limits.LEARNED_BYTES:
        kept = kept[: len(kept) * 9 // 10]
    return current.model_copy(update={"corrections": corrections, "sharpness": _TRUST})


def _anchors(router: Router, counts: Counter[str]) -> list[tuple[str, str]]:
    """The declared examples, and the shipped corpus where labels are few, keep what this traffic seldom mentions."""
    chance = random.Random(0)
    shipped = corpus.by_label(router.catalog)
    lines = [(line, label) for label in LABELS if counts[label] < _WELL_COVERED for line in shipped.get(label, ())]
    return [
        *((corpus.expand(line, chance), label) for line, label in lines * _SENTENCES_PER_LINE),
        *((text, a.domain) for a in router.routes.actions.values() if a.domain in LABELS for text in a.examples),
    ]


def _handicapped(scores: Sequence[float], right: str, margin: float) -> list[float]:
    return [score * _TRUST - margin * (label == right) for label, score in zip(LABELS, scores, strict=True)]


def _packed(fitted: fitting.Fitted, kept: Sequence[str]) -> str:
    # What was fitted is trust * shipped + learned, and what serves is sharpness * (shipped + corrections).
    learned = fitted.rounded(kept, _UNIT)
    return packed(replace(learned, unit=_UNIT / _TRUST, bias=[round(bias / _TRUST, 3) for bias in learned.bias]))
