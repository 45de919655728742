"""How well, how fast and at what cost memory finds things, with no model.

    python benchmarks/recall.py                     the Spanish set
    python benchmarks/recall.py --locomo FILE       also JSON Lines of {"turns", "questions"}, one conversation a line
    python benchmarks/recall.py --turns 100000      also latency and reads with that many turns stored

Recall@5 is the share of a question's evidence among the first five results, averaged over questions.
"""

import argparse
import itertools
import json
import random
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from houdi import app
from houdi.base.transaction import Transaction
from houdi.memory import archive, importing
from houdi.memory.entries import Entry, Shelf
from houdi.memory.search import search
from houdi_common import local
from houdi_common.limits import memory as limits
from houdi_common.local.database import Database
from houdi_common.ports import Ports
from houdi_common.settings import Settings

SPANISH = Path(__file__).with_name("recall-es.txt")
NOW = datetime(2027, 3, 10, 12, tzinfo=UTC)
QUESTIONS, COLD_QUESTIONS = 200, 10


@contextmanager
def fresh_ports() -> Iterator[Ports]:
    with tempfile.TemporaryDirectory() as home:
        database = Database(Path(home))
        yield local.ports_on(database)
        database.close()


def spanish_conversation() -> dict[str, Any]:
    turns, questions, day = [], [], ""
    for line in SPANISH.read_text(encoding="utf-8").splitlines():
        if line.startswith("@"):
            day = line[1:]
        elif line.startswith("?"):
            questions.append({"question": line[2:], "evidence": [len(turns) - 1]})
        elif line and not line.startswith("#"):
            speaker, text = line.split(": ", 1)
            turns.append({"id": len(turns), "date": f"{day}T12:00:00", "speaker": speaker, "text": text})
    return {"turns": turns, "questions": questions}


def recalls(conversation: dict[str, Any], backend: str) -> list[float]:
    shelf = Shelf("person:owner", "cli:1")
    with fresh_ports() as ports:
        services = app.build(Settings({"HOUDI_MEMORY_BACKEND": backend}), ports)
        source = "\n".join(map(json.dumps, conversation["turns"]))
        archive.add_all(services, shelf, importing.parse(source, ZoneInfo("UTC"), NOW.timestamp()))
        shares = []
        for case in conversation["questions"]:
            found = {hit.entry.id for hit in search(services, shelf, case["question"], NOW, 5)}
            shares.append(len(found & set(case["evidence"])) / len(set(case["evidence"])))
        return shares


def report_quality(name: str, conversations: list[dict[str, Any]]) -> None:
    for backend in ("hybrid", "scan"):
        each = [recalls(conversation, backend) for conversation in conversations]
        every = list(itertools.chain(*each))
        parts = ", ".join(f"{statistics.mean(shares):.3f}" for shares in each)
        print(f"{name}, {backend}: recall@5 {statistics.mean(every):.3f} over {len(every)} questions ({parts})")


class Counting:
    """A port that counts its calls. On AWS, each is one request to DynamoDB or S3."""

    def __init__(self, port: object, name: str, calls: Counter[str]) -> None:
        self._port, self._name, self._calls = port, name, calls

    def __getattr__(self, method: str) -> Any:
        self._calls[self._name] += 1
        return getattr(self._port, method)


def report_scale(count: int) -> None:
    """Made-up words with Zipf's frequencies, so questions mix words found in half the turns with rare ones."""
    chance = random.Random(1)
    syllables = [consonant + vowel for consonant in "bcdfglmnprstv" for vowel in "aeiou"]
    vocabulary = ["".join(chance.choices(syllables, k=chance.randint(2, 4))) for _ in range(30_000)]
    frequencies = list(itertools.accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))

    def sentence(shortest: int, longest: int) -> str:
        return " ".join(chance.choices(vocabulary, cum_weights=frequencies, k=chance.randint(shortest, longest)))

    start, shelf = NOW.timestamp() - count * 600, Shelf("person:owner", "cli:1")
    entries = [Entry(n, start + n * 600, ("Persona", "Houdi")[n % 2], sentence(5, 30)) for n in range(count)]
    questions = [sentence(3, 8) + chance.choice(["", "", "", " ayer", " en marzo"]) for _ in range(QUESTIONS)]
    with fresh_ports() as ports:
        services, tail, began = app.build(Settings({}), ports), 2 * (limits.TAIL_ROWS - 1), time.process_time()
        archive.add_all(services, shelf, entries[:-tail])
        print(f"{count} turns: indexed in {time.process_time() - began:.1f} s of CPU")
        records = Transaction(services.store)
        for first in range(count - tail, count, 2):
            archive.append(records, shelf, entries[first : first + 2])
        records.commit()
        calls: Counter[str] = Counter()
        store: Any = Counting(ports.store, "store", calls)
        blobs: Any = Counting(ports.blobs, "blobs", calls)
        for state, asked in (("empty caches", questions[:COLD_QUESTIONS]), ("warm", questions)):
            spent, reads = [], []
            for question in asked:
                if state != "warm":
                    services = app.build(Settings({}), Ports(store, ports.queue, blobs))
                calls.clear()
                began = time.process_time()
                search(services, shelf, question, NOW, 5)
                spent.append((time.process_time() - began) * 1000)
                reads.append((calls["store"], calls["blobs"]))
            print(
                f"  {state}: median {statistics.median(spent):.0f} ms of CPU, "
                f"95th percentile {sorted(spent)[int(len(spent) * 0.95)]:.0f} ms; "
                f"at most {max(r[0] for r in reads)} store queries and {max(r[1] for r in reads)} blob reads"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--locomo", type=Path)
    parser.add_argument("--turns", type=int)
    given = parser.parse_args()
    report_quality("Spanish", [spanish_conversation()])
    if given.locomo:
        report_quality("LoCoMo", [json.loads(line) for line in given.locomo.read_bytes().splitlines()])
    if given.turns:
        report_scale(given.turns)


if __name__ == "__main__":
    main()
