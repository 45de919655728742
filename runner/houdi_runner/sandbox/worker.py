"""The little of a shell that is needed: wiring pipes, lists, redirections and globs. It runs confined itself."""

import glob
import os
import resource
import shutil
import signal
import socket
import warnings  # noqa: F401  `os.execvpe` imports it when first used, and by then it cannot be read.
from collections.abc import Callable
from itertools import islice
from typing import Any, NoReturn

from houdi_common.limits import host as limits
from houdi_runner.sandbox import kernel, landlock, seccomp

_OPEN_MODES = {
    "<": os.O_RDONLY,
    ">": os.O_WRONLY | os.O_CREAT | os.O_TRUNC,
    ">>": os.O_WRONLY | os.O_CREAT | os.O_APPEND,
}
_STANDARD_STREAMS = {"/dev/stdin": 0, "/dev/stdout": 1, "/dev/stderr": 2}
_IGNORED_BY_PYTHON = (signal.SIGPIPE, signal.SIGXFSZ)
CONFINED, FAILED = b"C", b"F"
_SCRIPT = "HOUDI_SCRIPT"
"""A script travels in the environment. On the command line, its own `pgrep -f` would find it."""


def run(request: Any, outputs: list[int], supervisor: socket.socket, confine: Callable[[], int | None]) -> NoReturn:
    """Line N writes to `outputs[N]`, and its exit code goes to the supervisor as one byte."""
    try:
        try:
            os.setsid()
            os.umask(0o022)  # Not the service's own: a daemon must be able to read the config that a plan writes.
            os.chdir(request["cwd"])
            listener = confine()
        except OSError as error:
            supervisor.sendall(FAILED + str(error).encode(errors="replace"))
            raise
        socket.send_fds(supervisor, [CONFINED], [] if listener is None else [listener])
        if listener is not None:
            os.close(listener)
        for line, output in zip(request["lines"], outputs, strict=True):
            code = (_run_script if "script" in line else _run_line)(line, output, request["environment"])
            supervisor.sendall(bytes([code]))
            if code and request["stop_on_failure"]:
                break
    finally:
        os._exit(0)


def limit_resources() -> None:
    with open("/proc/loadavg", "rb") as load:
        tasks_now = int(load.read().split()[3].partition(b"/")[2])
    for limit, value in (
        (resource.RLIMIT_DATA, limits.CONFINED_MEMORY_BYTES),
        (resource.RLIMIT_FSIZE, limits.CONFINED_FILE_BYTES),
        (resource.RLIMIT_CORE, 0),
        # It counts all of the user's tasks, so it is only a backstop for the supervisor's own count.
        (resource.RLIMIT_NPROC, tasks_now + 4 * limits.CONFINED_PROCESSES),
    ):
        hard = resource.getrlimit(limit)[1]
        lowered = value if hard == resource.RLIM_INFINITY else min(value, hard)
        resource.setrlimit(limit, (lowered, lowered))


def confine(confinement: Any) -> int | None:
    limit_resources()
    kernel.drop_privileges()
    abi = min(landlock.version(), confinement["highest_abi"])
    landlock.restrict(
        abi, programs=confinement["programs"], readable=confinement["readable"], writable=confinement["writable"]
    )
    scoped = abi >= landlock.SCOPES_SIGNALS
    return seccomp.install(seccomp.Filter(confinement["may_write"], scoped, confinement["witnessed"]))


def _run_script(line: Any, output: int, environment: dict[str, str]) -> int:
    streams = [(os.POSIX_SPAWN_DUP2, output, stream) for stream in (1, 2)]
    try:
        bash = os.posix_spawn(
            shutil.which("bash", path=environment["PATH"]) or "/bin/bash",
            ["bash", "-c", f'eval "${_SCRIPT}"'],
            {**environment, _SCRIPT: line["script"]},
            file_actions=[(os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0), *streams],
            setpgroup=0,  # So that its `kill 0` spares the worker.
            setsigdef=_IGNORED_BY_PYTHON,
        )
    except OSError as error:
        _complain(output, error)
        return 127
    return _code_of(bash)


def _run_line(line: Any, output: int, environment: dict[str, str]) -> int:
    code = 0
    for pipeline in line["pipelines"]:
        if pipeline["after"] == ";" or (pipeline["after"] == "&&") == (code == 0):
            try:
                code = _run_pipeline(pipeline["programs"], output, environment)
            except OSError as error:
                _complain(output, error)
                return 1  # After a failed `cd`, the rest of the line would run in the wrong place.
    return code


def _run_pipeline(programs: list[Any], output: int, environment: dict[str, str]) -> int:
    if programs[0]["words"][0]["text"] == "cd":
        os.chdir([*_expand(programs[0]["words"][1:], environment), environment["HOME"]][0])
        return 0
    children, source = [], os.open(os.devnull, os.O_RDONLY)
    for place, program in enumerate(programs, 1):
        following, sink = os.pipe() if place < len(programs) else (-1, os.dup(output))
        if (child := os.fork()) == 0:
            _become(program, (source, sink, output), environment)
        children.append(child)
        os.close(source)
        os.close(sink)
        source = following
    codes = [_code_of(child) for child in children]
    # A program that is missing fails its pipeline wherever it stands.
    return 127 if 127 in codes else codes[-1]


def _code_of(child: int) -> int:
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return 128 - code if code < 0 else code


def _become(program: Any, streams: tuple[int, int, int], environment: dict[str, str]) -> NoReturn:
    code = 1
    try:
        for ignored in _IGNORED_BY_PYTHON:
            signal.signal(ignored, signal.SIG_DFL)
        for stream, descriptor in enumerate(streams):
            os.dup2(descriptor, stream)
        for redirection in program["redirections"]:
            os.dup2(_open(redirection, environment), redirection["stream"])
        name = program["words"][0]["text"]
        arguments = [name, *_expand(program["words"][1:], environment)]
        try:
            os.execvpe(name, arguments, environment)
        except FileNotFoundError:
            code = 127
            raise OSError(0, "no se encontró el programa; no está instalado en este equipo", name) from None
    except OSError as error:
        _complain(streams[2], error)
    finally:
        os._exit(code)


def _open(redirection: Any, environment: dict[str, str]) -> int:
    if redirection["mode"] == ">&":
        return int(redirection["target"]["text"])
    path, *others = _expand([redirection["target"]], environment)
    if others:
        raise OSError(0, "la redirección coincide con varios archivos", redirection["target"]["text"])
    return (
        _STANDARD_STREAMS[path] if path in _STANDARD_STREAMS else os.open(path, _OPEN_MODES[redirection["mode"]], 0o666)
    )


def _expand(words: list[Any], environment: dict[str, str]) -> list[str]:
    expanded = []
    for word in words:
        text, pattern = word["text"], word["pattern"]
        if word["from_home"]:
            home = environment["HOME"]
            text, pattern = home + text[1:], pattern and glob.escape(home) + pattern[1:]
        matches = sorted(islice(glob.iglob(pattern), limits.GLOB_MATCHES + 1)) if pattern else []
        if len(matches) > limits.GLOB_MATCHES:
            raise OSError(0, f"coincide con más de {limits.GLOB_MATCHES} nombres; usa find", text)
        # A file named like an option stays a file.
        expanded += [f"./{match}" if match.startswith("-") else match for match in matches] or [text]
    return expanded


def _complain(output: int, error: OSError) -> None:
    os.write(output, os.fsencode(f"houdi: {error.filename or 'error'}: {error.strerror}\n"))
