"""Making one check, of whatever kind, under this host's own rules."""

import logging
import os
import socket
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from houdi_common.causes import cause_of
from houdi_common.commandline import Unsupported, parse_plan
from houdi_common.decoding import decode
from houdi_common.jobs import Job
from houdi_common.limits import watches as limits
from houdi_common.profiles import Profile
from houdi_common.text import well_formed
from houdi_common.watching.checks import (
    BEYOND_THE_WORKSPACE,
    LOOKING_PROFILE,
    ON_THE_NETWORK,
    Assignment,
    Check,
    Reading,
    Subject,
    unknown,
)
from houdi_runner.errors import Failed, Refused
from houdi_runner.performing import Machine, Task
from houdi_runner.sandbox.client import Stop
from houdi_runner.watching import commands, listeners, logs, measures, programs
from houdi_runner.work.commands import execute

log = logging.getLogger("houdi.runner")

Profiles = Mapping[str, Profile]


def require_access(profiles: Profiles, subject: Subject) -> None:
    if subject in BEYOND_THE_WORKSPACE and LOOKING_PROFILE not in profiles:
        raise Refused(
            "Este equipo no deja mirar fuera del workspace. Lo permite HOUDI_SECURITY_PROFILE=observe en su runner."
        )


def read(machine: Machine, profiles: Profiles, profile: str, check: Check, mark: str, now: float) -> Reading:
    """It never raises: what goes wrong is a check that could not be made."""
    try:
        require_access(profiles, check.subject)
        reading = (
            _run(machine, profiles, profile, check, mark) if check.command else _measure(machine, check, mark, now)
        )
    except (Failed, Unsupported, programs.CannotAsk) as error:
        reading = unknown(str(error).removesuffix("."))
    except OSError as error:
        reading = unknown(cause_of(error))
    except Exception:
        log.exception("a check of a %s hit a fault", check.subject)
        reading = unknown("el runner tuvo un error al revisarlo")
    reading.detail, reading.excerpt = (
        well_formed(_masked(machine, text)) for text in (reading.detail, reading.excerpt)
    )
    return reading


def explain(machine: Machine, profiles: Profiles, watch: Assignment, reading: Reading) -> str:
    """The evidence of a failure. Of a recovery, it only notes what now serves the port."""
    add_server(watch.check, reading)
    return ""


def add_server(check: Check, reading: Reading) -> None:
    """Behind NAT a public name is not one of this host's addresses, but then a valid certificate says it is here."""
    if reading.unreachable or not reading.address:
        return
    address, _, port = reading.address.rpartition(":")
    if listeners.is_local(address) or (int(port) in listeners.listening() and _is_served_here(check)):
        reading.served_by = listeners.served_by(int(port))


def _is_served_here(check: Check) -> bool:
    from houdi_common.watching import network

    return check.target.startswith("https:") and network.read(check, lambda *_: ["127.0.0.1"], 0).state == "ok"


def _masked(machine: Machine, text: str) -> str:
    return machine.settings.mask(text)


def _measure(machine: Machine, check: Check, mark: str, now: float) -> Reading:
    workspace = machine.workspace.root
    if check.subject in ON_THE_NETWORK:
        from houdi_common.watching import network

        return network.read(check, partial(_resolve, network.endpoint(check)[0]), now)
    match check.subject:
        case "disk":
            return measures.disk(check, workspace, mark)
        case "process":
            return measures.process(check, mark)
        case "unit":
            return programs.unit(check, mark, now)
        case "container":
            return programs.container(check, mark, now)
        case "log":
            return logs.read(check, workspace, partial(_opened, machine), mark, partial(_masked, machine))
    return measures.load(check)


def _resolve(given: str, host: str, port: int) -> Sequence[str]:
    """Only the name that the person gave: a redirect must not lead the runner about its network."""
    from houdi_common.watching.network import Barred

    if host.removeprefix("www.") != given.removeprefix("www."):
        raise Barred
    return list(dict.fromkeys(str(info[4][0]) for info in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)))


@contextmanager
def _opened(machine: Machine, path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _run(machine: Machine, profiles: Profiles, profile: str, check: Check, mark: str) -> Reading:
    """A command that hides its errors is also run showing them, since a refusal would pass for a reading."""
    if profile not in profiles:
        raise Refused(f"Este equipo ya no acepta el perfil «{profile[:40]}».")
    exit_code, output = _execute(machine, profiles[profile], check.command)
    unhidden = commands.with_errors_shown(check.command)
    errors = output if unhidden == check.command else _execute(machine, profiles[profile], unhidden)[1]
    if refusal := commands.refusal_in(check.command, errors):
        return unknown("no tengo permiso para leer eso", refusal)
    return commands.meaning(check, exit_code, machine.settings.mask(output), mark)


def _execute(machine: Machine, profile: Profile, command: str) -> tuple[int | None, str]:
    lines = parse_plan([command])
    profile.check(lines)
    if machine.unconfined or not (profile.workspace_only and profile.only_reads(lines)):
        raise Refused("Una vigilancia solo ejecuta comandos de solo lectura, y en un equipo que pueda confinarlos.")
    job = Job(id="watch", kind="watch", work={}, profile=profile.name, epoch=0, expires_at=0)
    run = execute(Task(machine, job, profile, Stop()), lines, timeout=limits.CHECK_SECONDS, read_only=True)
    return run.codes[0] if run.codes else None, decode(run.outputs[0]).text.replace("\r\n", "\n")
