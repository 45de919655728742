"""Replay labelled requests through the router's learning: `python benchmarks/router_learning.py LABELLED.jsonl`.

A third of the file is held out. The rest arrives in random order, each with its true domain as the outcome, and every
250 messages the code behind `/intentfit` runs, and keeps or refuses its version as it would in use.
"""

import argparse
import random
import resource
import statistics
import time
from dataclasses import dataclass
from pathlib import Path
from string import ascii_lowercase

from router import REGIONAL, SITUATION, cpu_ms, labelled

from houdi import app
from houdi.router.learning import improving
from houdi.router.router import Router, words_of
from houdi.router.tuning import Tuning, unpacked
from houdi.router.weights import LABELS
from houdi_common.limits import router as limits

STEP, MESSAGES = 250, 2000
PASSES, MOST_PASSES = 7, 20


@dataclass(frozen=True)
class Score:
    requests: int
    errors: int
    alone: int
    """Requests acted on with no model."""
    wrong_alone: int

    @property
    def accuracy(self) -> float:
        return 1 - self.errors / self.requests

    @property
    def precision(self) -> float:
        return 1 - self.wrong_alone / max(self.alone, 1)


def score(tuning: Tuning, held: list[improving.Case]) -> Score:
    router = Router(app.catalog(), tuning)
    results = [(router.route(text, SITUATION), domain) for text, domain in held]
    alone = [decision.domain != domain for decision, domain in results if decision.calls]
    return Score(len(held), sum(decision.domain != domain for decision, domain in results), len(alone), sum(alone))


def replay(rows: list[improving.Case], seed: int, noise: float) -> tuple[list[Score], Tuning]:
    chance = random.Random(seed)
    rows = chance.sample(rows, len(rows))
    held, stream = rows[: len(rows) // 3], rows[len(rows) // 3 :][:MESSAGES]
    stream = [(text, chance.choice(rows)[1] if chance.random() < noise else domain) for text, domain in stream]
    tuning, curve = Tuning(), []
    print(f"order {seed}: {len(held)} held out\n  seen  right  errors  wrong alone  version")
    for seen in range(0, len(stream) + 1, STEP):
        started = time.process_time()
        kept = improving.fit(Router(app.catalog(), tuning), stream[:seen], PASSES).tuning if seen else None
        note = f"{'kept' if kept else 'refused'}, {time.process_time() - started:.1f} CPU s" if seen else "shipped"
        tuning = kept or tuning
        now = score(tuning, held) if kept or not curve else curve[-1]
        curve.append(now)
        print(f"  {seen:4}  {now.accuracy:.1%}  {now.errors:6}  {now.wrong_alone:4} of {now.alone:3}  {note}")
    print(f"  errors fell by {fall(curve[0], curve[-1]):.0%}; {len(tuning.dumps())} bytes")
    return curve, tuning


def fall(before: Score, after: Score) -> float:
    return 1 - after.errors / before.errors if before.errors else 0.0


def summarise(title: str, pairs: list[tuple[Score, Score]]) -> None:
    falls = [fall(*pair) for pair in pairs]
    print(f"{title}, over {len(pairs)} orders")
    for when, scores in zip(("before", "after"), zip(*pairs, strict=True), strict=True):
        wrong, alone = sum(one.wrong_alone for one in scores), sum(one.alone for one in scores)
        accuracy = statistics.mean(one.accuracy for one in scores)
        print(f"  {when:6}  {accuracy:.1%} right; {wrong} wrong of {alone} acted on alone")
    print(
        f"  errors fell by {statistics.mean(falls):.1%}, from {min(falls):.0%} to {max(falls):.0%};"
        f" by a third in {sum(share >= 1 / 3 for share in falls)}"
    )
    print(f"  precision when acting alone fell in {sum(after.precision < before.precision for before, after in pairs)}")


def costs(tuning: Tuning, rows: list[improving.Case]) -> None:
    stored, started = tuning.dumps(), time.process_time()
    unpacked.cache_clear()
    router = Router(app.catalog(), Tuning.loads(stored))
    router.scores("hola")
    load = (time.process_time() - started) * 1000
    route = statistics.median(cpu_ms(router, text) for text, _ in rows[:MESSAGES])
    print(f"the last version: {load:.0f} CPU ms to load, and a median {route:.2f} to route")
    chance, most = random.Random(0), limits.RECORDS_READ
    for size in (limits.FITTED_CHARS // most, limits.RECORDED_CHARS):
        texts = ("".join(chance.choices(ascii_lowercase + "  ", k=size)) for _ in range(most))
        started = time.process_time()
        improving.fit(Router(app.catalog(), Tuning()), [(text, chance.choice(LABELS)) for text in texts], MOST_PASSES)
        took, peak = time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        print(f"the longest fit to {most} random texts of {size} letters: {took:.0f} CPU s; peak so far {peak} MB")


def plot(curves: list[list[float]]) -> str:
    low = int(min(map(min, curves)) * 100) - 1

    def at(seen: float, percent: float) -> tuple[float, float]:
        return round(60 + 540 * seen / MESSAGES, 1), round(280 - 240 * (percent - low) / (100 - low), 1)

    parts = ['<rect width="640" height="330" fill="white"/>']
    parts.append('<text x="60" y="22" font-weight="bold">Domain right on held-out requests (one line per order)</text>')
    for percent in range(100, low - 1, -max((100 - low) // 8, 1)):
        y = at(0, percent)[1]
        parts.append(
            f'<path d="M60 {y}H600" stroke="#ddd"/><text x="52" y="{y + 4}" text-anchor="end">{percent}%</text>'
        )
    parts += [
        f'<text x="{at(n, low)[0]}" y="298" text-anchor="middle">{n}</text>' for n in range(0, MESSAGES + 1, STEP)
    ]
    parts.append('<text x="330" y="320" text-anchor="middle">Messages seen</text>')
    for curve in curves:
        points = " ".join("{},{}".format(*at(place * STEP, share * 100)) for place, share in enumerate(curve))
        parts.append(f'<polyline points="{points}" fill="none" stroke="#1f6feb" stroke-width="2" opacity="0.7"/>')
    frame = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 330" font-family="sans-serif" font-size="12">'
    return "\n".join([frame, *parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--orders", type=int, default=3, help="how many random orders to replay")
    parser.add_argument("--noise", type=float, default=0, help="the share of outcomes taken from some other request")
    parser.add_argument("--plot", type=Path, metavar="FILE.svg")
    options = parser.parse_args()
    # Requests with the same words count once, so that none is on both sides.
    rows = list({tuple(words_of(text)): (text, domain) for text, domain in labelled(options.file)}.values())
    replays = [replay(rows, seed, options.noise) for seed in range(options.orders)]
    summarise("held out", [(curve[0], curve[-1]) for curve, _ in replays])
    # The stream may say nothing of some domains and dialects, which learning must not make the router forget.
    regional = labelled(REGIONAL)
    before = score(Tuning(), regional)
    summarise(REGIONAL.name, [(before, score(tuning, regional)) for _, tuning in replays])
    costs(replays[-1][1], rows)
    if options.plot:
        curves = [[one.accuracy for one in curve] for curve, _ in replays]
        options.plot.write_text(plot(curves), encoding="utf-8")


if __name__ == "__main__":
    main()
