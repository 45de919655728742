"""The host's own programs, paths and mounts, also from a container that may enter it."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import psutil

from houdi_common.decoding import decode
from houdi_common.limits import watches as limits
from houdi_common.text import shorten
from houdi_runner.config import RunnerSettings
from houdi_runner.performing import Machine
from houdi_runner.sandbox.client import PATH

_ENTER = ("nsenter", "--target=1", "--mount", "--")


class CannotAsk(Exception):
    """Its text, in Spanish, says why."""


@dataclass(frozen=True)
class Host:
    root: str
    """Where its files are seen. Empty unless the runner is in a container."""
    search: str
    workspace: Path

    @classmethod
    def of(cls, machine: Machine) -> Self:
        if machine.settings(RunnerSettings).houdi_enter_host:
            return cls("/proc/1/root", PATH, machine.workspace.root)
        return cls("", f"{machine.settings.variables.get('PATH', PATH)}:{PATH}", machine.workspace.root)

    def seen(self, path: Path) -> Path:
        return Path(f"{self.root}{path}")

    def mounts(self) -> set[str]:
        if not self.root:
            return {"/", *(part.mountpoint for part in psutil.disk_partitions(all=True))}
        rows = Path("/proc/1/mounts").read_text(errors="replace").splitlines()
        return {row.split()[1].replace("\\040", " ") for row in rows}

    def find(self, program: str) -> str | None:
        paths = (f"{folder}/{program}" for folder in self.search.split(":") if folder.startswith("/"))
        return next((path for path in paths if os.path.lexists(self.root + path)), None)

    @property
    def engine(self) -> str:
        return "podman" if self.find("podman") and not self.find("docker") else "docker"

    def ask(self, program: str, *arguments: str, with_errors: bool = False) -> str:
        """For fixed arguments and names that have been checked, since it runs unconfined."""
        if (path := self.find(program)) is None:
            raise CannotAsk(f"este equipo no tiene {program}")
        environment = {name: os.environ[name] for name in ("HOME", "XDG_RUNTIME_DIR") if name in os.environ}
        try:
            done = subprocess.run(
                [*(_ENTER if self.root else ()), path, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT if with_errors else subprocess.PIPE,
                env={**environment, "PATH": PATH, "LANG": "C.UTF-8"},
                timeout=limits.CHECK_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise CannotAsk(f"{program} no respondió a tiempo") from None
        if done.returncode:
            said = " ".join(decode(done.stderr or done.stdout).text.split())
            raise CannotAsk(f"{program} falló: {shorten(said, 200) or f'código {done.returncode}'}")
        return decode(done.stdout).text if done.stdout else ""
