"""Making one check, of whatever kind, under this host's own rules."""

import logging
import os
import shlex
import socket
import stat
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from houdi_common.causes import cause_of
from houdi_common.commandline import Unsupported, parse_plan
from houdi_common.jobs import Job
from houdi_common.limits import watches as limits
from houdi_common.profiles import SYSADMIN, Profile
from houdi_common.text import head_and_tail, well_formed
from houdi_common.watching.checks import (
    BEYOND_THE_WORKSPACE,
    ON_THE_NETWORK,
    Assignment,
    Check,
    Reading,
    Subject,
    unknown,
)
from houdi_common.work.commands import asked_for
from houdi_runner import masking, output
from houdi_runner.errors import Failed, Refused
from houdi_runner.looks.looking import look, run_looks
from houdi_runner.performing import Machine, Task
from houdi_runner.sandbox.client import Run, Stop, SupervisorLost
from houdi_runner.watching import commands, evidence, listeners, logs, measures, programs
from houdi_runner.watching.host import CannotAsk, Host
from houdi_runner.work.commands import execute

log = logging.getLogger("houdi.runner")

Profiles = Mapping[str, Profile]
_open_to_looks: set[tuple[int, str, str]] = set()


def require_access(profiles: Profiles, subject: Subject) -> None:
    if subject in BEYOND_THE_WORKSPACE and SYSADMIN not in profiles:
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
    except (Failed, Unsupported, CannotAsk) as error:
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
    host = Host.of(machine)
    if SYSADMIN not in profiles or not watch.with_evidence:
        return ""
    try:
        add_server(host, watch.check, reading)
        script = evidence.script(host, watch, reading) if reading.state == "failing" else ""
        if not script:
            return ""
        seen = look(machine, script, timeout=limits.EVIDENCE_SECONDS)
    except (Failed, OSError, SupervisorLost) as error:
        log.warning("an alert leaves with no evidence: %s", type(error).__name__)
        return ""
    cut = "\n(No alcancé a reunir toda la evidencia.)" if seen.cutoff else ""
    return well_formed(head_and_tail(f"{seen.output}{cut}".strip(), limits.EVIDENCE_CHARS))


def add_server(host: Host, check: Check, reading: Reading) -> None:
    """Behind NAT a public name is not one of this host's addresses, but then a valid certificate says it is here."""
    if reading.unreachable or not reading.address:
        return
    address, _, port = reading.address.rpartition(":")
    if listeners.is_local(address) or (int(port) in listeners.listening() and _is_served_here(check)):
        reading.served_by = listeners.served_by(host, int(port))


def _is_served_here(check: Check) -> bool:
    from houdi_common.watching import network

    return check.target.startswith("https:") and network.read(check, lambda *_: ["127.0.0.1"], 0).state == "ok"


def _masked(machine: Machine, text: str) -> str:
    return masking.mask(machine.settings.mask(text))


def _measure(machine: Machine, check: Check, mark: str, now: float) -> Reading:
    host = Host.of(machine)
    if check.subject in ON_THE_NETWORK:
        from houdi_common.watching import network

        return network.read(check, partial(_resolve, network.endpoint(check)[0]), now)
    match check.subject:
        case "disk":
            return measures.disk(host, check, mark)
        case "process":
            return measures.process(check, mark)
        case "unit":
            return programs.unit(host, check, mark, now)
        case "container":
            return programs.container(host, check, mark, now)
        case "log":
            return logs.read(host, check, partial(_opened, machine), mark, partial(_masked, machine))
    return measures.load(check)


def _resolve(given: str, host: str, port: int) -> Sequence[str]:
    """Only the name that the person gave: a redirect must not lead the runner about its network."""
    from houdi_common.watching.network import Barred

    if host.removeprefix("www.") != given.removeprefix("www."):
        raise Barred
    return list(dict.fromkeys(str(info[4][0]) for info in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)))


@contextmanager
def _opened(machine: Machine, path: Path) -> Iterator[int]:
    """Only a file that a look may read. A look is asked once for each, so its rules are the only ones."""
    if not stat.S_ISREG(path.stat().st_mode):
        raise CannotAsk(f"«{path.name}» no es un archivo común")
    with path.open("rb") as file:
        facts = os.fstat(file.fileno())
        identity = f"{facts.st_dev}:{facts.st_ino}"
        if (key := (id(machine), os.path.realpath(path), identity)) not in _open_to_looks:
            name = shlex.quote(str(path).removeprefix(Host.of(machine).root))
            if look(machine, f": <{name} && stat -Lc %d:%i -- {name}").output.strip() != identity:
                raise CannotAsk(f"no puedo leer «{path.name}»: está oculto, o fuera de HOUDI_READ_PATHS")
            _open_to_looks.add(key)
        yield file.fileno()


def _run(machine: Machine, profiles: Profiles, name: str, check: Check, mark: str) -> Reading:
    """What a command was refused is known from the kernel, since its own output may hide it."""
    if (profile := profiles.get(name)) is None:
        raise Refused(f"Este equipo ya no acepta el perfil «{name[:40]}».")
    if profile.looks:
        run = run_looks(machine, [check.command], timeout=limits.CHECK_SECONDS, given=check.command.split())
    else:
        run = _run_confined(machine, profile, check.command)
    if denied := run.denials if profile.looks else asked_for(run.denials, [check.command]):
        return unknown(f"no tengo permiso para {'leer' if denied[0].kind == 'read' else 'hacer'} eso", denied[0].what)
    text = output.shown(machine.settings, run.outputs[0], masked=profile.looks)
    return commands.meaning(check, run.codes[0] if run.codes else None, text, mark)


def _run_confined(machine: Machine, profile: Profile, command: str) -> Run:
    lines = parse_plan([command])
    profile.check(lines)
    if machine.unconfined or not (profile.workspace_only and profile.only_reads(lines)):
        raise Refused("Una vigilancia solo ejecuta comandos de solo lectura, y en un equipo que pueda confinarlos.")
    job = Job(id="watch", kind="watch", work={}, profile=profile.name, epoch=0, expires_at=0)
    return execute(Task(machine, job, profile, Stop()), lines, timeout=limits.CHECK_SECONDS, read_only=True)
