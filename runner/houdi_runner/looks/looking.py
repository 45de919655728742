"""Running bash on the machine: as a look, or free once it has been approved."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from houdi_common.work.commands import Cutoff, Denial
from houdi_runner import output
from houdi_runner.config import RunnerSettings, environment_of
from houdi_runner.errors import Failed, Refused
from houdi_runner.performing import Machine
from houdi_runner.sandbox.client import PATH, Confinement, Printing, Run, SandboxFailure, Script, Stop

SUDO_FOR_ROOT = (
    'sudo() { while [[ $1 = -[nEHS] || $1 = -- ]]; do shift; done; [[ $1 = -* ]] && set -- sudo "$@"; env -- "$@"; }'
)
"""A function that only runs its command. The real program is left for such options as `-u`."""
WITHOUT_SUDO = f"command -v sudo >/dev/null || [ $EUID != 0 ] || {SUDO_FOR_ROOT}; "
"""Models write `sudo` by habit, and root's machine may not have it."""


@dataclass(frozen=True)
class Seen:
    output: str
    """Masked."""
    exit_code: int | None
    """None if it was cut off."""
    cutoff: Cutoff | None
    denials: list[Denial]


def look(
    machine: Machine, script: str, *, timeout: float = 30, given: Sequence[str] = (), stop: Stop | None = None
) -> Seen:
    """`given` are the names and URLs beyond this host that its probes may reach. Raises `Failed` if it did not run."""
    run = run_looks(machine, [script], timeout=timeout, given=given, stop=stop)
    text = output.shown(machine.settings, run.outputs[0], masked=True)
    return Seen(text, run.codes[0] if run.codes else None, run.cutoff, run.denials)


def run_looks(
    machine: Machine,
    scripts: Sequence[str],
    *,
    timeout: float,
    given: Sequence[str] = (),
    local: bool = True,
    stop: Stop | None = None,
    printing: Printing | None = None,
) -> Run:
    if machine.blind:
        raise Refused(f"Aquí no puedo mirar sin aprobación: {machine.blind}")
    confinement = Confinement(view=replace(machine.view, given=given, local=local))
    return _run(machine, scripts, timeout, confinement, stop, printing)


def run_freely(
    machine: Machine,
    scripts: Sequence[str],
    *,
    timeout: float,
    stop: Stop | None = None,
    printing: Printing | None = None,
) -> Run:
    """Unconfined, until one fails. The caller has seen to the approval."""
    machine.require_changes()
    return _run(machine, [WITHOUT_SUDO + script for script in scripts], timeout, None, stop, printing)


def _run(
    machine: Machine,
    scripts: Sequence[str],
    timeout: float,
    confinement: Confinement | None,
    stop: Stop | None,
    printing: Printing | None,
) -> Run:
    on_host = machine.settings(RunnerSettings).houdi_enter_host
    environment = environment_of(machine.settings)
    # A probe's program is found on this path and run outside the look, so a look's is the system's own.
    search = PATH if confinement or on_host else f"{environment.get('PATH', PATH)}:{PATH}"
    try:
        return machine.sandbox.run(
            [Script(script) for script in scripts],
            cwd=Path("/") if on_host else machine.workspace.root,
            environment={**environment, **({"HOME": "/root"} if on_host else {}), "PATH": search},
            timeout=timeout,
            confinement=confinement,
            stop_on_failure=confinement is None,
            stop=stop,
            on_host=on_host,
            printing=printing,
        )
    except SandboxFailure as failure:
        raise Failed(f"No pude preparar la ejecución, así que no ejecuté nada: {failure}") from None
