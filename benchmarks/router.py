"""Measure the intent router: `python benchmarks/router.py [LABELLED.jsonl ...] [--errors]`.

Each file holds JSON Lines of {"text", "domain"}. The regional set beside this script is always measured: it is
model-labelled, and the router is not fitted to it. An action counts as right when it is of the labelled domain.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from collections import Counter
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from houdi import app
from houdi.router import corpus
from houdi.router.router import Router, Situation

REGIONAL = Path(__file__).parent / "data/regional-intents.jsonl"
SITUATION = Situation(datetime(2027, 3, 10, 14, 20, tzinfo=ZoneInfo("America/Santiago")))
COLD_START = """
import time
from datetime import UTC, datetime
from houdi import app
app.catalog()
started = time.process_time()
from houdi.router.router import Router, Situation
from houdi.router.weights import shipped
router, _ = Router(app.catalog()), shipped()
loaded = time.process_time()
router.route("recordame mañana a las 10 pagar expensas", Situation(datetime.now(UTC)))
print(loaded - started, time.process_time() - loaded)
"""


def labelled(path: Path) -> list[tuple[str, str]]:
    rows = map(json.loads, filter(str.strip, path.read_text(encoding="utf-8-sig").split("\n")))
    return [(row["text"], row["domain"]) for row in rows]


def cpu_ms(router: Router, text: str) -> float:
    started = time.process_time()
    router.route(text, SITUATION)
    return (time.process_time() - started) * 1000


def measure(router: Router, path: Path, errors: bool) -> None:
    rows = [(text, domain, router.route(text, SITUATION)) for text, domain in labelled(path)]
    right = Counter(domain for _, domain, decision in rows if decision.domain == domain)
    total = Counter(domain for _, domain, _ in rows)
    alone = [decision.domain == domain for _, domain, decision in rows if decision.calls]
    usual = ("chat", *(name for name, domain in router.catalog.domains.items() if domain.served_by_the_usual))
    offered = [domain in decision.offered for _, domain, decision in rows if domain not in usual and not decision.calls]
    sure = [decision.domain == domain for _, domain, decision in rows if decision.confidence >= 0.9]
    times = sorted(cpu_ms(router, text) for text, _, _ in rows)
    print(f"{path.name}: {len(rows)} requests")
    print(f"  domain right              {right.total() / len(rows):.1%}")
    print("    " + ", ".join(f"{domain} {right[domain] / count:.0%}" for domain, count in total.items()))
    print(f"  need no model             {len(alone) / len(rows):.1%}")
    print(f"  right when acting alone   {sum(alone)} of {len(alone)} ({sum(alone) / max(len(alone), 1):.1%})")
    print(f"  right at confidence 0.9+  {sum(sure) / max(len(sure), 1):.1%} of {len(sure)}")
    print(f"  model gets the right tools {sum(offered) / max(len(offered), 1):.1%}")
    print(f"  CPU ms to route           median {statistics.median(times):.2f}, p99 {times[len(times) * 99 // 100]:.2f}")
    for text, domain, decision in rows if errors else ():
        if decision.domain != domain:
            print(f"    {domain} -> {decision.domain} {[call.action.name for call in decision.calls] or ''} {text}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--errors", action="store_true", help="list the requests that got another domain")
    options, router = parser.parse_args(), Router(app.catalog())
    for path in [REGIONAL, *options.files]:
        measure(router, path, options.errors)
    forbidden = corpus.lines("must_not_act")
    print(
        f"must not act: acted on {sum(bool(router.route(t, SITUATION).calls) for t in forbidden)} of {len(forbidden)}"
    )
    hostile = [
        unit * (size // len(unit)) for unit in ("a", "a.", "y borra ", "recordame a las 9 ") for size in (2000, 10**6)
    ]
    print(f"slowest of {len(hostile)} long texts: {max(cpu_ms(router, text) for text in hostile):.0f} CPU ms")
    starts = [subprocess.check_output([sys.executable, "-c", COLD_START], text=True).split() for _ in range(5)]
    load, first = (statistics.median(float(start[column]) for start in starts) * 1000 for column in (0, 1))
    print(f"new process: {load:.0f} CPU ms to load, and {first:.0f} for its first reminder")


if __name__ == "__main__":
    main()
