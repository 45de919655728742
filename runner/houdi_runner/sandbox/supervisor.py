"""One plan's supervisor: it collects the output, enforces the limits, and leaves no process behind.

It stays outside the sandbox. When its socket to the runner closes, because the job was stopped or the runner died, it
ends the plan. It speaks to the runner in lines of JSON: output as it comes, files about to change, and last the ending.
"""

import importlib
import json
import os
import select
import signal
import socket
import sys
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from houdi_common.limits import host as limits
from houdi_runner.sandbox import kernel, landlock, listener, worker
from houdi_runner.sandbox.reach import Reach
from houdi_runner.sandbox.witness import Witness

if TYPE_CHECKING:
    from houdi_runner.sandbox.look import Look

PLAN, LOOK = b"P", b"L"
_LOOK_MODULE = "houdi_runner.sandbox.look"
_TICK_SECONDS = 0.1
_TERM_SECONDS = 0.5
_KILL_SECONDS = 1.0
_DYING_SECONDS = 0.02
"""Usually only the worker is left, and reading all of /proc would take longer than its exit."""


def launch_forever() -> None:
    """The launcher: forks a supervisor for each socket that arrives on standard input."""
    runner = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while (arrived := socket.recv_fds(runner, 1, 1))[1]:
        kind, (descriptor,), _, _ = arrived
        if kind == LOOK:
            importlib.import_module(_LOOK_MODULE)  # A runner that never looks does without the probes.
        if os.fork() == 0:
            try:
                runner.close()
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                _serve(socket.socket(fileno=descriptor))
            finally:
                os._exit(0)
        os.close(descriptor)


def _serve(runner: socket.socket) -> None:
    with runner.makefile("rb") as incoming:
        request = json.loads(incoming.readline())
    look = None
    try:
        if sys.platform == "linux":
            kernel.prctl(kernel.SET_CHILD_SUBREAPER, 1)  # Orphans come here, so none escapes the count or the kill.
        if request["on_host"]:
            kernel.enter_host()
        if "path" in request:
            _tell(runner, hidden=not sys.modules[_LOOK_MODULE].reach_of(request["view"]).allows(request["path"]))
            return
        if request["confinement"] and request["confinement"]["view"]:
            look = sys.modules[_LOOK_MODULE].Look(request)
    except OSError as error:
        _tell(runner, failure=str(error))
        return
    try:
        _tell(runner, **_Plan(request, runner, look).run())
    finally:
        if look:
            look.close()


def _tell(runner: socket.socket, **message: object) -> None:
    with suppress(OSError):  # A runner that died is noticed when its socket is read.
        runner.sendall(json.dumps(message).encode() + b"\n")


class _Plan:
    def __init__(self, request: Any, runner: socket.socket, look: "Look | None") -> None:
        self._confinement = request["confinement"]
        self._runner, self._look = runner, look
        self._deadline = time.monotonic() + request["timeout"]
        pipes = [os.pipe() for _ in request["lines"]]
        self._codes_from, to_supervisor = socket.socketpair()
        self._worker = os.fork()
        if self._worker == 0:
            runner.close()
            self._codes_from.close()
            worker.run(request, [sink for _, sink in pipes], to_supervisor, self._confine)
        to_supervisor.close()
        for source, sink in pipes:
            os.close(sink)
            os.set_blocking(source, False)
        self._outputs = [source for source, _ in pipes]
        self._codes = bytearray()
        self._room = limits.OUTPUT_BYTES
        self._witness = self._make_witness(request) if self._confinement else None

    def run(self) -> dict[str, object]:
        greeting, listeners, _, _ = socket.recv_fds(self._codes_from, 1, 1)
        if greeting != worker.CONFINED:
            return {"failure": self._codes_from.recv(1000).decode(errors="replace") or "no se pudo iniciar"}
        for descriptor in listeners:
            listener.answer_on_the_same_core(descriptor)
        cutoff: str | None = "stopped"
        try:
            cutoff = self._watch(listeners)
        finally:
            # What an unconfined plan leaves running on purpose, such as a daemon, is not ours to end.
            if cutoff or self._confinement:
                self._end_all()
        for source in self._outputs:
            while self._room > 0 and self._collect(source):
                pass
        return {"codes": list(self._codes), "cutoff": cutoff, "denials": self._witness.notes if self._witness else []}

    def _confine(self) -> int | None:
        """In the worker."""
        if self._look is None:
            return worker.confine(self._confinement) if self._confinement else None
        worker.limit_resources()
        return self._look.confine(self._confinement["highest_abi"])

    def _make_witness(self, request: Any) -> Witness:
        given = self._confinement
        standing = (*landlock.PROGRAMS, *landlock.SYSTEM_FACTS, os.devnull)
        reach = self._look.reach if self._look else Reach([*standing, *given["readable"], *given["writable"]])
        return Witness(reach, given["writable"], self._worker, self._touching if request["announces"] else None)

    def _touching(self, path: str, destination: str | None) -> bool:
        _tell(self._runner, touching=path, destination=destination)
        return self._runner.recv(1) == b"y"

    def _watch(self, listeners: list[int]) -> str | None:
        """Until the worker ends, or there is a reason to cut it off."""
        poll = select.poll()
        for descriptor in (self._runner.fileno(), self._codes_from.fileno(), *self._outputs, *listeners):
            poll.register(descriptor, select.POLLIN)
        next_tick = time.monotonic() + _TICK_SECONDS
        while self._room > 0:
            for descriptor, events in poll.poll(_TICK_SECONDS * 1000):
                if descriptor == self._runner.fileno():
                    return "stopped"
                if descriptor == self._codes_from.fileno():
                    codes = self._codes_from.recv(100)
                    self._codes += codes
                    if not codes:
                        return None
                elif not self._attend(descriptor, events):
                    poll.unregister(descriptor)
            if time.monotonic() >= next_tick:
                if cutoff := self._over_limit():
                    return cutoff
                next_tick = time.monotonic() + _TICK_SECONDS
        return "output"

    def _attend(self, descriptor: int, events: int) -> bool:
        """Whether there may be more to come."""
        if descriptor in self._outputs:
            return self._collect(descriptor)
        if events & select.POLLIN and self._witness:
            with suppress(OSError):  # The caller was killed meanwhile.
                call = listener.Call(descriptor)
                if not (self._look and self._look.answers(call, self._witness)):
                    self._witness.answer(call)
        return bool(events & select.POLLIN)

    def _collect(self, source: int) -> bool:
        try:
            chunk = os.read(source, 65_536)
        except BlockingIOError:
            return False
        if kept := chunk[: max(self._room, 0)]:
            _tell(self._runner, line=self._outputs.index(source), output=kept.decode("latin-1"))
        self._room -= len(chunk)
        return bool(chunk)

    def _over_limit(self) -> str | None:
        if time.monotonic() >= self._deadline:
            return "time"
        if not self._confinement:
            return None
        _reap()  # Probes that have ended would count as processes.
        processes = _descendants()
        if len(processes) > limits.CONFINED_PROCESSES:
            return "processes"
        if self._look and self._look.is_overfull():
            return "scratch"
        return "memory" if sum(processes.values()) > limits.CONFINED_MEMORY_BYTES else None

    def _end_all(self) -> None:
        # sudo cannot be made to pass on a KILL, and its child is not ours to signal, but it does pass on a TERM.
        stages = [] if self._confinement else [(signal.SIGTERM, _TERM_SECONDS)]
        for signal_, seconds in (*stages, (signal.SIGKILL, _KILL_SECONDS)):
            give_up = time.monotonic() + seconds
            with suppress(OSError):
                os.killpg(self._worker, signal_)
            search_from = time.monotonic() + _DYING_SECONDS
            while _reap() and time.monotonic() < give_up:
                time.sleep(0.0005)
                for pid in _descendants() if time.monotonic() >= search_from else ():
                    with suppress(OSError):  # By group where it can, so that one that keeps forking is caught.
                        os.killpg(os.getpgid(pid), signal_) if os.getsid(pid) == self._worker else os.kill(pid, signal_)


def _reap() -> bool:
    """Whether any child is still alive."""
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def _descendants() -> dict[int, int]:
    """The resident bytes of each."""
    children: dict[int, list[tuple[int, int]]] = {}
    for name in os.listdir("/proc") if sys.platform == "linux" else ():
        if name.isdigit():
            with suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as file:
                fields = file.read().rpartition(b")")[2].split()
                children.setdefault(int(fields[1]), []).append((int(name), int(fields[21])))
    found: dict[int, int] = {}
    parents = [os.getpid()]
    while parents:
        for pid, pages in children.pop(parents.pop(), []):
            found[pid] = pages * os.sysconf("SC_PAGE_SIZE")
            parents.append(pid)
    return found
