"""Calling `keeper.sh` on the host, as root where a change needs that."""

import os
import shlex
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from houdi_runner import output
from houdi_runner.config import RunnerSettings
from houdi_runner.looks.looking import run_freely
from houdi_runner.performing import Machine

STALE, DECIDED = 3, 4
"""Its exit codes for a file that has changed, and for a change that is no longer open."""
GUARD_STATES = ("copied", "open", "restored", "rolling", "reverted", "failed", "kept")
_SECONDS = 120


@cache
def source() -> str:
    return Path(__file__).with_name("keeper.sh").read_text(encoding="utf-8")


@dataclass(frozen=True)
class Answer:
    code: int | None
    raw: bytes
    text: str
    """Masked."""


def seen_from_host(machine: Machine, path: Path) -> str:
    return f"/proc/{os.getpid()}/root{path}" if machine.settings(RunnerSettings).houdi_enter_host else str(path)


def on_host(machine: Machine, path: str) -> Path:
    """The other way round."""
    return Path(f"/proc/1/root{path}" if machine.settings(RunnerSettings).houdi_enter_host else path)


def has_systemd(machine: Machine) -> bool:
    return on_host(machine, "/run/systemd/system").is_dir()


def run(machine: Machine, script: str, *, as_root: bool) -> Answer:
    """No stop interrupts it: each of these is short, and half of one is worse than all of it."""
    if as_root and os.geteuid() != 0:
        script = f"sudo -n bash -c {shlex.quote(script)}"
    ran = run_freely(machine, [script], timeout=_SECONDS)
    raw = ran.outputs[0]
    return Answer(ran.codes[0] if ran.codes else None, raw, output.shown(machine.settings, raw[-4000:], masked=True))


def can_be_root(machine: Machine) -> bool:
    return os.geteuid() == 0 or run(machine, "true", as_root=True).code == 0


@dataclass(frozen=True)
class Keeper:
    machine: Machine
    folder: str
    as_root: bool

    def __call__(self, operation: str, *arguments: str) -> Answer:
        script = f"set -- {shlex.join([operation, self.folder, *arguments])}\n{source()}"
        return run(self.machine, script, as_root=self.as_root)

    @property
    def state(self) -> str | None:
        """Known without root, which the change may have taken away."""
        folder = on_host(self.machine, self.folder)
        return next((state for state in GUARD_STATES if (folder / f"state.{state}").exists()), None)

    @property
    def rollback_output(self) -> str:
        log = on_host(self.machine, self.folder) / "rollback.log"
        return output.shown(self.machine.settings, log.read_bytes()[-30_000:] if log.exists() else b"", masked=True)
