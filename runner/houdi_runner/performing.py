"""How a kind of work is declared, and what its function is given."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any, TypeVar

from houdi_common.jobs import Job, Work
from houdi_common.ports import Blobs
from houdi_common.profiles import Profile
from houdi_common.records import Record
from houdi_common.settings import Settings
from houdi_runner.changes.log import ChangeLog
from houdi_runner.changes.recording import Recorder
from houdi_runner.config import RunnerSettings
from houdi_runner.errors import Refused
from houdi_runner.plugins.servers import Servers
from houdi_runner.sandbox.client import Sandbox, Stop, View
from houdi_runner.workspace.folder import Workspace

W = TypeVar("W", bound=Work[Any])
R = TypeVar("R", bound=Record)


@dataclass(frozen=True)
class Machine:
    name: str
    settings: Settings
    blobs: Blobs
    workspace: Workspace
    changes: ChangeLog
    recorder: Recorder
    sandbox: Sandbox
    unconfined: str | None
    """Why commands cannot be held to the workspace here, if they cannot."""
    view: View
    blind: str | None
    """The same for looks."""

    def require_changes(self) -> None:
        if self.settings(RunnerSettings).only_observes:
            raise Refused("Este equipo solo deja mirar: su runner tiene HOUDI_SECURITY_PROFILE=observe.")

    servers: Servers


@dataclass(frozen=True)
class Task:
    machine: Machine
    job: Job
    profile: Profile
    """The host's own copy."""
    stop: Stop
    show: Callable[[str], None] = lambda text: None
    """Tells the brain what the job has printed so far."""


Performer = Callable[[Task, Any], Record]
_PERFORMERS: dict[str, tuple[type[Work[Any]], Performer]] = {}


def performs(kind: type[W]) -> Callable[[Callable[[Task, W], R]], Callable[[Task, W], R]]:
    """The function raises `Refused` or `Failed`, with the reason in Spanish."""

    def register(function: Callable[[Task, W], R]) -> Callable[[Task, W], R]:
        _PERFORMERS[kind.KIND] = (kind, function)
        return function

    return register


@cache
def performers() -> dict[str, tuple[type[Work[Any]], Performer]]:
    for module in pkgutil.iter_modules(import_module("houdi_runner.work").__path__, "houdi_runner.work."):
        import_module(module.name)
    return _PERFORMERS
