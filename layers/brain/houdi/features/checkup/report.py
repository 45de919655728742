"""A check-up: what it found, how that is told, and where each host's last one is kept."""

from collections.abc import Sequence
from typing import Literal

from houdi.base.transaction import Transaction
from houdi.roster.host import HOSTS
from houdi_common.ports import Key
from houdi_common.records import Record
from houdi_common.text import list_in_words

Level = Literal["failure", "warning", "unknown", "ok"]
"""The worst first. A check that could not be made is `unknown`, never `ok`."""
_MARKS: dict[Level, str] = {"failure": "✗", "warning": "⚠", "unknown": "?", "ok": "✓"}
_KEPT_DAYS = 90
_NAMED = 8
"""Of a list inside a sentence."""

Verdict = tuple[Level, str]
"""Its text is Markdown."""


class Finding(Record):
    level: Level
    topic: str
    text: str
    """Markdown."""

    @property
    def mark(self) -> str:
        return _MARKS[self.level]


class Checkup(Record):
    at: float
    findings: list[Finding]
    """The worst first."""

    @property
    def headline(self) -> str:
        nouns: dict[Level, tuple[str, str]] = {
            "failure": ("falla", "fallas"),
            "warning": ("aviso", "avisos"),
            "unknown": ("punto sin revisar", "puntos sin revisar"),
        }
        counts = {level: sum(found.level == level for found in self.findings) for level in nouns}
        parts = [f"{count} {nouns[level][count > 1]}" for level, count in counts.items() if count]
        return list_in_words(parts) if parts else "todo en orden"

    @property
    def text(self) -> str:
        rows = (
            f"- {found.mark} **{found.topic}**: {'no pude revisarlo: ' * (found.level == 'unknown')}{found.text}"
            for found in self.findings
        )
        return f"**Revisión del equipo: {self.headline}**\n" + "\n".join(rows)


def worst_first(findings: Sequence[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda found: list(_MARKS).index(found.level))


def some(names: Sequence[str]) -> str:
    rest = len(names) - _NAMED
    return list_in_words([*names[:_NAMED], f"{rest} más"] if rest > 1 else names)


def last_checkup(records: Transaction, host: str) -> Checkup | None:
    return records.read(Checkup, _key(host))


def keep(records: Transaction, host: str, checkup: Checkup) -> None:
    records.put(_key(host), checkup, expires_at=checkup.at + _KEPT_DAYS * 86_400)


def _key(host: str) -> Key:
    return Key(f"{HOSTS}#{host}", "checkup")
