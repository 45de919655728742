"""Fit the router's shipped weights to its corpus and to the actions' examples: `python scripts/train_router.py`.

Run it after changing a corpus or houdi/router/ngrams.py. A new action needs no run.
"""

import random
import re
from dataclasses import replace

import numpy as np

from houdi import app
from houdi.router import corpus, fitting, ngrams, weights
from houdi.router.fitting import Sample
from houdi.router.weights import CHAT, Weights

CORPUS = corpus.by_label(app.catalog())
LABELS = list(CORPUS)
EPOCHS, RATE = 4, 0.7
SENTENCES_PER_CHOICE = 5
MOST_PER_LINE = 70
FAINTEST = 0.06
"""Features whose largest weight is smaller are left out."""
CHAT_BIAS = 0.8
"""Text in which nothing is recognised is conversation."""
MISSPELLINGS = [
    ("v", "b"),
    ("b", "v"),
    ("ll", "y"),
    ("c(?=[ei])", "s"),
    ("z", "s"),
    ("h", ""),
    ("qu", "k"),
    ("rr", "r"),
]


def mistyped(tokens: list[str], chance: random.Random) -> list[str]:
    at = chance.randrange(len(tokens))
    word = tokens[at]
    if len(word) < 5 or word[0] == "_":
        return tokens
    cut = chance.randrange(1, len(word) - 1)
    slips = [word[:cut] + word[cut + 1 :], word[:cut] + word[cut + 1] + word[cut] + word[cut + 2 :]]
    by_ear = [re.sub(old, new, word, count=1) for old, new in MISSPELLINGS if re.search(old, word)]
    return [*tokens[:at], chance.choice(slips + by_ear), *tokens[at + 1 :]]


def samples_by_line() -> list[list[Sample]]:
    chance, lines = random.Random(0), []
    for label, own in CORPUS.items():
        for line in own:
            count = min(3 + SENTENCES_PER_CHOICE * (line.count("|") + 3 * line.count("<")) // 2, MOST_PER_LINE)
            texts = [corpus.expand(line, chance) for _ in range(count)]
            spoken = [corpus.expand(f"<abre> {t} <cierra>", chance) if chance.random() < 0.2 else t for t in texts]
            tokens = [found for found in map(ngrams.words, spoken) if found]
            lines.append([Sample(mistyped(t, chance) if chance.random() < 0.15 else t, label) for t in tokens])
    for action in app.catalog().actions.values():
        lines += [
            [Sample(ngrams.words(text), action.domain)] * 2 for text in action.examples if action.domain in CORPUS
        ]
    return lines


def fitted(samples: list[Sample], sharpness: float) -> Weights:
    model = fitting.fit(samples, EPOCHS, RATE, known=LABELS)
    rounded = model.rounded(model.strongest(FAINTEST), unit=float(np.abs(model.values).max()) / 127)
    bias = [CHAT_BIAS * (label == CHAT) for label in LABELS]
    return replace(rounded, unit=rounded.unit * sharpness, bias=bias, corpus=corpus.digest(app.catalog()))


def scores(model: Weights, sample: Sample) -> list[float]:
    groups = (ngrams.lexical(sample.tokens), ngrams.letters(sample.tokens))
    return list(sum(np.array(model.total(group)) * ngrams.weight(group) for group in groups) + np.array(model.bias))


def main() -> None:
    lines = samples_by_line()
    # Whole lines are held out: two sentences of one line are too alike to calibrate on.
    trial = fitted([sample for number, line in enumerate(lines) if number % 6 for sample in line], 1.0)
    held = [sample for line in lines[::6] for sample in line[:6]]
    held_scores = [scores(trial, sample) for sample in held]
    sharpness = fitting.best_sharpness(held_scores, [sample.label for sample in held], LABELS)
    right = np.mean([LABELS[np.argmax(row)] == sample.label for row, sample in zip(held_scores, held, strict=True)])
    samples = [sample for line in lines for sample in line]
    final = fitted(samples, sharpness)
    weights.FILE.write_bytes(final.dumps(LABELS))
    print(f"{len(lines)} lines, {len(samples)} sentences, {len(final.rows)} features")
    print(f"held-out lines: {right:.1%} right; sharpness {sharpness}")


if __name__ == "__main__":
    main()
