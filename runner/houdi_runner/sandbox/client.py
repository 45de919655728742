"""The runner's side of the sandbox."""

import errno
import json
import os
import re
import select
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import houdi_common
import houdi_runner
from houdi_common.commandline import CommandLine, parse
from houdi_common.text import well_formed
from houdi_common.work.commands import Cutoff, Denial
from houdi_runner.sandbox import landlock, seccomp
from houdi_runner.sandbox.reach import Place
from houdi_runner.sandbox.supervisor import LOOK, PLAN
from houdi_runner.sandbox.witness import Touching

PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
_LAUNCH = "import sys; sys.path += sys.argv[1:]; from houdi_runner.sandbox import supervisor as s; s.launch_forever()"
_QUIET_SECONDS = 0.5

Printing = Callable[[bytes], None]
"""Given output as it comes, and nothing at intervals while none does."""


class SandboxFailure(Exception):
    """The plan did not start."""


class SupervisorLost(Exception):
    """The plan may have started, and nobody saw how it ended."""


@dataclass(frozen=True)
class Script:
    """For bash, in place of a command line."""

    script: str


@dataclass(frozen=True)
class View:
    """The machine as a look sees it."""

    readable: Sequence[str]
    hidden: Sequence[str]
    spared: Sequence[str]
    """Open, though inside something hidden. These two are globs."""
    homes: Sequence[str]
    """Besides those that the system lists."""
    rooms: Sequence[str]
    """Where its scratch folder may be, the best first."""
    workspace: str = ""
    workspace_place: Place | None = None
    hidden_places: Sequence[Place] = ()
    """These two stand for paths, when a look enters the host from a container."""
    bubblewrap: str = ""
    """The program, if it takes Landlock's place."""
    given: Sequence[str] = ()
    local: bool = True
    """These two are what its probes may reach, as in `probes.options.Caller`."""


@dataclass(frozen=True)
class Confinement:
    """What can be reached beyond the system's programs. Paths are real ones, with no links in them."""

    readable: Sequence[str] = ()
    writable: Sequence[str] = ()
    programs: Sequence[str] = ()
    may_write: bool = False
    """Modes and times can be changed, inside `writable`."""
    witnessed: bool = False
    """What it is refused is noted, and its changes can be announced."""
    view: View | None = None
    """It is a look, and this takes the place of all the above."""
    highest_abi: int = 99
    """Lower it to behave as an older kernel would."""


@dataclass(frozen=True)
class Run:
    outputs: list[bytes]
    """One for each line that started."""
    codes: list[int]
    """One for each line that ended."""
    cutoff: Cutoff | None
    seconds: float
    denials: list[Denial] = field(default_factory=list)

    @property
    def printed(self) -> str:
        """Its beginning, for an error message."""
        return b" ".join(self.outputs)[:300].decode(errors="replace").strip()


@dataclass
class Stop:
    """Ends a job from another thread, whether or not its plan has started."""

    reason: str = ""
    _supervisors: list[socket.socket] = field(default_factory=list)

    def request(self, reason: str) -> None:
        self.reason = self.reason or reason
        for supervisor in self._supervisors:
            with suppress(OSError):
                supervisor.shutdown(socket.SHUT_WR)

    def watch(self, supervisor: socket.socket) -> None:
        self._supervisors.append(supervisor)
        if self.reason:
            self.request(self.reason)


class Sandbox:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._start()

    def run(
        self,
        lines: Sequence[CommandLine | Script],
        *,
        cwd: Path,
        environment: Mapping[str, str],
        timeout: float,
        confinement: Confinement | None,
        stop_on_failure: bool = False,
        stop: Stop | None = None,
        on_host: bool = False,
        printing: Printing | None = None,
        touching: Touching | None = None,
    ) -> Run:
        """With `on_host`, it first leaves the runner's container for the host's namespaces."""
        request: dict[str, object] = {
            "lines": lines,
            "cwd": str(cwd),
            "environment": dict(environment),
            "timeout": timeout,
            "confinement": confinement,
            "stop_on_failure": stop_on_failure,
            "on_host": on_host,
            "announces": touching is not None,
        }
        started, outputs = time.monotonic(), [bytearray() for _ in lines]
        try:
            with self._supervisor(LOOK if confinement and confinement.view else PLAN) as supervisor:
                _ask(supervisor, request)
                if stop:
                    stop.watch(supervisor)
                ending = _follow(supervisor, outputs, printing, touching)
        except (OSError, ValueError) as error:
            raise SupervisorLost from error
        if "failure" in ending:
            raise SandboxFailure(well_formed(ending["failure"]))
        codes = ending["codes"]
        ended_by_itself = len(codes) == len(lines) or (stop_on_failure and codes and codes[-1])
        begun = len(codes) if ended_by_itself else len(codes) + 1
        denials = [Denial(kind=kind, what=well_formed(what)[:200]) for kind, what in ending["denials"]]
        return Run(list(map(bytes, outputs[:begun])), codes, ending["cutoff"], time.monotonic() - started, denials)

    def is_hidden(self, view: View, path: str, *, on_host: bool) -> bool:
        """Whether no look may read this real path, which need not exist."""
        with self._supervisor(LOOK) as supervisor:
            _ask(supervisor, {"view": view, "path": path, "on_host": on_host})
            return bool(_follow(supervisor, [bytearray()], None, None).get("hidden", True))

    @staticmethod
    def has_seccomp() -> bool:
        return sys.platform == "linux" and os.uname().machine in seccomp.MACHINES and sys.maxsize > 2**32

    def why_unconfined(self) -> str | None:
        """In Spanish; None if confinement works. It is tried, rather than deduced from versions."""
        if sys.platform != "linux":
            return "el confinamiento necesita Linux; en este sistema, usa el runner dentro de Docker."
        if not self.has_seccomp():
            return (
                f"no tengo un filtro seccomp para {os.uname().machine}; hace falta un sistema x86-64 o ARM de 64 bits."
            )
        try:
            landlock.version()
        except OSError as error:
            return why_no_landlock(error.errno, os.uname().release)
        probe = [parse("true"), parse("ls /")]
        try:
            run = self.run(
                probe, cwd=Path("/"), environment={"PATH": PATH}, timeout=10, confinement=Confinement(may_write=True)
            )
        except (SandboxFailure, SupervisorLost) as failure:
            return f"el kernel rechazó el confinamiento ({failure})."
        worked = run.codes[:1] == [0] and run.codes[1:] != [0]
        return None if worked else f"la prueba de confinamiento falló (códigos {run.codes}: {run.printed})."

    def close(self) -> None:
        self._to_launcher.close()
        self._launcher.wait()

    def _start(self) -> None:
        self._to_launcher, theirs = socket.socketpair()
        roots = [str(Path(package.__path__[0]).parent) for package in (houdi_common, houdi_runner)]
        with theirs:
            self._launcher = subprocess.Popen(
                [sys.executable, "-I", "-S", "-X", "utf8", "-c", _LAUNCH, *roots],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env={name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ},
                start_new_session=True,  # It must outlive a kill of the runner's group, to clean up after it.
            )

    def _supervisor(self, kind: bytes) -> socket.socket:
        ours, theirs = socket.socketpair()
        with self._lock, theirs:
            if self._launcher.poll() is not None:
                self._to_launcher.close()
                self._start()
            socket.send_fds(self._to_launcher, [kind], [theirs.fileno()])
        return ours


def why_no_landlock(error: int | None, release: str) -> str:
    if error == errno.EOPNOTSUPP:
        return "Landlock está desactivado; agrégalo al parámetro lsm= del kernel."
    if tuple(map(int, re.findall(r"\d+", release)[:2])) < (5, 13):
        return "el kernel no ofrece Landlock; hace falta Linux 5.13 o posterior."
    return "este kernel se compiló sin Landlock, como el de Raspberry Pi OS, o el contenedor no permite usarlo."


def _ask(supervisor: socket.socket, request: Mapping[str, object]) -> None:
    supervisor.sendall(json.dumps(request, default=vars).encode() + b"\n")


def _follow(
    supervisor: socket.socket, outputs: list[bytearray], printing: Printing | None, touching: Touching | None
) -> Any:
    """Until the plan's ending, which it returns."""
    for message in _messages(supervisor):
        if "touching" in message:
            allowed = touching is not None and touching(message["touching"], message["destination"])
            with suppress(BrokenPipeError):  # The job has been stopped.
                supervisor.sendall(b"y" if allowed else b"n")
        elif "output" in message or not message:
            chunk = message.get("output", "").encode("latin-1")
            outputs[message.get("line", 0)] += chunk
            if printing:
                printing(chunk)
        else:
            return message
    raise SupervisorLost


def _messages(supervisor: socket.socket) -> Iterator[Any]:
    """With an empty one whenever it has been quiet for a while."""
    unread, poll = b"", select.poll()
    poll.register(supervisor, select.POLLIN)
    while True:
        if not poll.poll(_QUIET_SECONDS * 1000):
            yield {}
        elif received := supervisor.recv(1 << 18):
            *whole, unread = (unread + received).split(b"\n")
            yield from map(json.loads, whole)
        else:
            return
