"""What a check found, and how a list of findings is shown."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from houdi.base.markdown import plain
from houdi.base.services import Services

Level = Literal["ok", "warning", "failure"]
_MARKS: dict[Level, str] = {"failure": "✗", "warning": "⚠", "ok": "✓"}


@dataclass(frozen=True)
class Finding:
    """Its texts are Markdown."""

    level: Level
    topic: str
    text: str
    fix: str = ""

    @property
    def mark(self) -> str:
        return _MARKS[self.level]


def fine(topic: str, text: str) -> Finding:
    return Finding("ok", topic, text)


def warning(topic: str, text: str, fix: str) -> Finding:
    return Finding("warning", topic, text, fix)


def failure(topic: str, text: str, fix: str) -> Finding:
    return Finding("failure", topic, text, fix)


def report(findings: list[Finding]) -> str:
    """The worst first."""
    failures, warnings = (sum(found.level == level for found in findings) for level in ("failure", "warning"))
    counts = [
        f"{number} {noun}{'s' * (number > 1)}" for number, noun in ((failures, "falla"), (warnings, "aviso")) if number
    ]
    rows = [
        f"- {found.mark} **{plain(found.topic)}**: {found.text}" + (f" → {found.fix}" if found.fix else "")
        for level in _MARKS
        for found in findings
        if found.level == level
    ]
    return f"**Diagnóstico: {' y '.join(counts) or 'todo en orden'}**\n" + "\n".join(rows)


Check = Callable[[Services], Iterable[Finding]]
"""It only reads, and runs beside the others."""
