"""What a watch checks, what a check finds, and how both travel between the brain and a runner."""

import shlex
from typing import Literal

from pydantic import Field

from houdi_common.limits import watches as limits
from houdi_common.records import Record

Subject = Literal[
    "disk",
    "memory",
    "cpu",
    "load",
    "process",
    "file",
    "command",
    "http",
    "port",
    "certificate",
    "unit",
    "container",
    "log",
    "heartbeat",
]
Condition = Literal["above", "below", "fails", "contains", "changes"]
State = Literal["ok", "failing", "unknown"]
"""`unknown` is a check that could not be made, which is never taken for either of the others."""

PERCENTAGES = ("disk", "memory", "cpu")
ON_THE_NETWORK = ("http", "port", "certificate")
BEYOND_THE_WORKSPACE = (*ON_THE_NETWORK, "unit", "container", "log")
"""These need an administrator, and a runner that accepts looks."""
PROGRAM_NAME = r"[A-Za-z0-9][A-Za-z0-9_.@:-]{0,200}"
"""A unit's or a container's. It can never pass for an option, a pattern or a path."""
NO_SUCH_NAME = "no encuentro ese nombre en el DNS"
OBSERVATIONS_PER_REPORT = 25


class Check(Record):
    subject: Subject
    target: str = ""
    """A mount point, a name, a path, a command line, a URL or `host:port`."""
    condition: Condition
    value: str = ""
    """A threshold, or a text."""
    status: int | None = None
    """The one that a URL must answer with. By default, any below 400."""
    slow_seconds: float | None = None

    @property
    def command(self) -> str:
        """Empty if it is made with none."""
        return {"file": f"ls -ldL --full-time -- {shlex.quote(self.target)}", "command": self.target}.get(
            self.subject, ""
        )

    @property
    def is_event(self) -> bool:
        """It finds things that happen, which have no recovery, rather than a state."""
        return self.condition == "changes" or self.subject == "log"

    def compare(self, number: float) -> "Reading":
        threshold, unit = float(self.value), " %" if self.subject in PERCENTAGES else ""
        excess = number - threshold if self.condition == "above" else threshold - number
        return Reading(
            state="failing" if excess > 0 else "ok",
            detail=f"{round(number, 2):.15g}".replace(".", ",") + unit,
            borderline=-threshold * limits.HYSTERESIS_PERCENT / 100 < excess <= 0,
        )


class Reading(Record):
    state: State
    detail: str = ""
    """Plain Spanish."""
    excerpt: str = ""
    """What was read, as it came."""
    mark: str = ""
    """What the next check starts from, such as a digest or a place in a log."""
    borderline: bool = False
    """It is on the good side of its threshold, but only just."""
    unreachable: bool = False
    """No connection was made, so whatever else is at that address is down too."""
    address: str = ""
    """The `ip:port` that was tried."""
    served_by: list[str] = Field(default_factory=list)
    """The names of the unit, container and program behind a local port."""
    expires_at: float | None = None
    """A certificate's."""


def unknown(why: str, excerpt: str = "") -> Reading:
    return Reading(state="unknown", detail=why, excerpt=excerpt)


class Assignment(Record):
    """A watch, as whoever checks it needs it."""

    person: str
    id: str
    revision: float
    """When it changes, `state` and `mark` replace what the checker remembered."""
    check: Check
    every_seconds: int
    profile: str
    state: State = "ok"
    mark: str = ""
    related: list[str] = Field(default_factory=list)
    """Watches that share one of these are checked as soon as one of them fails."""
    served_by: list[str] = Field(default_factory=list)
    with_evidence: bool = False

    @property
    def name(self) -> str:
        return f"{self.person}#{self.id}"


class WatchList(Record):
    """All that one runner checks. The brain leaves it in a blob, and nudges the runner."""

    digest: str = ""
    epoch: int = 0
    panic: bool = False
    watches: list[Assignment] = Field(default_factory=list)


def watch_list_blob(runner: str) -> str:
    return f"control/{runner}/watches"


class Observation(Record):
    """A watch's news: its state changed, or what it waits for happened."""

    person: str
    watch: str
    at: float
    reading: Reading
    evidence: str = ""
