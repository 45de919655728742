"""The sentences that the shipped weights are fitted to: one file per domain, in its feature, all of it model-labelled.

In a line, `{a|b|}` is a choice, and `<name>` is a choice among that entry of `phrases.txt`.
`must_not_act.txt` is not fitted to: it holds plain sentences that no version of the router may act on.
"""

import hashlib
import random
import re
from functools import cache
from pathlib import Path

from houdi.actions.catalog import Catalog
from houdi.router.weights import CHAT

_CHOICE = re.compile(r"\{([^{}]*)\}|<(\w+)>")


def lines(name: str) -> list[str]:
    return _read(Path(__file__).with_name(f"{name}.txt"))


def by_label(catalog: Catalog) -> dict[str, list[str]]:
    own = {name: _read(domain.corpus) for name, domain in catalog.domains.items() if domain.corpus}
    return own | {CHAT: lines(CHAT)}


def _read(path: Path) -> list[str]:
    return [line for line in path.read_text(encoding="utf-8").splitlines() if line and not line.startswith("#")]


@cache
def _phrases() -> dict[str, str]:
    return dict(line.split(" = ", 1) for line in lines("phrases"))


def expand(line: str, chance: random.Random) -> str:
    """One of the sentences that `line` stands for."""
    found = 1
    while found:
        line, found = _CHOICE.subn(
            lambda choice: chance.choice((_phrases()[choice[2]] if choice[2] else choice[1]).split("|")), line
        )
    return " ".join(line.split())


def digest(catalog: Catalog) -> str:
    return hashlib.sha256(repr([*by_label(catalog).values(), lines("phrases")]).encode()).hexdigest()[:16]
