"""Running a plan of command lines."""

import posixpath
import re
from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from houdi_common.jobs import Work
from houdi_common.records import Record

Cutoff = Literal["time", "output", "processes", "memory", "scratch", "stopped"]


class Denial(Record):
    """Something that a confined plan was refused."""

    kind: Literal["read", "write", "signal", "system", "socket", "network", "probe", "root", "address", "local"]
    """`root` is a failure after `sudo`. `address` is one that nobody gave; `local`, the same on this very host."""
    what: str


def asked_for(denials: Sequence[Denial], commands: Sequence[str]) -> list[Denial]:
    """In the workspace's sandbox, programs are refused their own settings all the time, and do without."""
    words = re.findall(r"""(?:(?<![^\s"'=<])/|\.\./)[^\s"';|&<>*?\[]*""", " ".join(commands))
    climbs, roots = any(word.startswith("..") for word in words), [posixpath.normpath(word) for word in words]
    return [
        denial
        for denial in denials
        if denial.kind == "read" and (denial.what.startswith(tuple(roots)) or (climbs and "/etc/" not in denial.what))
    ]


class CommandOutput(Record):
    command: str
    exit_code: int | None
    """None if it was cut off."""
    output: str
    """Standard output and error as they came: whole, or the head and tail."""
    blob: str | None = None
    """The whole output, when `output` is not."""


class PlanResult(Record):
    commands: list[CommandOutput]
    """Those that started. Unless the plan only reads, a line that fails ends it."""
    cutoff: Cutoff | None = None
    seconds: float
    read_only: bool
    denials: list[Denial] = Field(default_factory=list)
    not_copied: str = ""
    """Why it cannot be undone."""
    taken_back: bool = False
    """It had to be undoable, so it was stopped, and what it had changed was put back."""
    news: str = ""

    @property
    def worked(self) -> bool:
        return self.cutoff is None and all(command.exit_code == 0 for command in self.commands)


class RunPlan(Work[PlanResult]):
    KIND = "plan"
    RESULT = PlanResult

    commands: list[str]
    """Command lines; or bash scripts, if the job's profile `looks`."""
    read_only: bool
    must_be_undoable: bool = False
    """Its preview promised so."""
    timeout: float | None = None
    """Seconds. The runner has a default, and a maximum, of its own."""
    given: list[str] = Field(default_factory=list)
    """The names and URLs that the person gave, which a look's probes may reach."""
    local: bool = True
    """They may also reach the host itself."""
    gathers: str = ""
    """Set if these are Houdi's own scripts, which only read and print for code: what they are for, in words."""

    def describe(self) -> str:
        return self.gathers or " ; ".join(self.commands)
