"""Running a probe's real program, outside the look and with nothing of the look's: no environment, input or folder."""

import os
import signal
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from houdi_common.limits import host as limits
from houdi_runner import masking
from houdi_runner.sandbox import kernel, landlock
from houdi_runner.sandbox.probes.options import Command, Denied
from houdi_runner.sandbox.reach import Reach

_NO_PAGERS = {"PAGER": "cat", "SYSTEMD_PAGER": "", "SYSTEMD_COLORS": "0", "SYSTEMD_URLIFY": "0"}
_ERRORS_KEPT = 60_000
_TIMED_OUT = 124
_SHORTEST_SECRET = 4


@dataclass(frozen=True)
class Run:
    program: str
    command: Command
    environment: dict[str, str]
    reach: Reach
    as_root: bool


def start(run: Run, output: int, ending: int, *, one_stream: bool) -> None:
    """In a process of its own, so that the supervisor goes on answering."""
    if os.fork():
        return
    try:
        output, ending = os.dup2(output, 1), os.dup2(ending, 2)
        os.closerange(3, 4096)
        try:
            code, errors = _run(run, one_stream=one_stream)
        except (OSError, Denied) as error:
            code, errors = 126, f"houdi: {os.path.basename(run.program)}: {error}.\n".encode(errors="replace")
        os.close(output)
        os.write(ending, b"%d\n%s" % (128 - code if code < 0 else code, errors[-_ERRORS_KEPT:]))
    finally:
        os._exit(0)


def _run(run: Run, *, one_stream: bool) -> tuple[int, bytes]:
    command = run.command
    execute = partial(_execute, run, _sudo(run))
    if command.under_file_rules:
        _hold_to(run.reach)

    def ask(arguments: list[str]) -> str:
        return os.fsdecode(execute(arguments, subprocess.PIPE, subprocess.DEVNULL)[1])

    arguments = command.settle(ask) if command.settle else command.arguments
    errors_to = subprocess.STDOUT if one_stream else subprocess.PIPE
    code, printed, errors = execute(arguments, subprocess.PIPE if command.masked else 1, errors_to)
    if command.masked:
        text = masking.mask(os.fsdecode(printed))
        secrets = masking.secrets_in(ask(command.unformatted)) if command.unformatted else set()
        for secret in sorted((s for s in secrets if len(s) >= _SHORTEST_SECRET), key=len, reverse=True):
            text = text.replace(secret, limits.MASK)
        with open(1, "wb", closefd=False) as output:
            output.write(os.fsencode(text))
    return code, errors


def _execute(run: Run, prefix: list[str], arguments: list[str], output: int, errors: int) -> tuple[int, bytes, bytes]:
    seconds = limits.FOLLOW_SECONDS if run.command.follows else limits.PROBE_SECONDS
    with subprocess.Popen(
        [*prefix, run.program, *arguments],
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=errors,
        cwd=run.command.folder,
        env=run.environment | _NO_PAGERS,
    ) as process:
        try:
            printed, complaints = process.communicate(timeout=seconds)
        except subprocess.TimeoutExpired:
            process.send_signal(signal.SIGTERM if prefix else signal.SIGKILL)  # sudo passes on only the first.
            printed, complaints = process.communicate()
            notice = f"houdi: lo corté a los {seconds} segundos.\n".encode()
            return 0 if run.command.follows else _TIMED_OUT, printed or b"", (complaints or b"") + notice
    return process.returncode, printed or b"", complaints or b""


def _sudo(run: Run) -> list[str]:
    """Only where it was asked for, would add something, and needs no password."""
    if run.as_root and os.geteuid() != 0 and not run.command.under_file_rules:
        with suppress(OSError):
            allowed = subprocess.run(["sudo", "-n", "-l", run.program], capture_output=True, env=run.environment)
            return ["sudo", "-n"] if allowed.returncode == 0 else []
    return []


def _hold_to(reach: Reach) -> None:
    kernel.drop_privileges()
    with suppress(OSError):  # With no Landlock, the list of options stands alone.
        landlock.restrict_to(landlock.version(), reach.grants(), listable=(), writable=(), network=True)
