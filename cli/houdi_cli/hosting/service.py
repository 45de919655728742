"""systemd units, for `houdi up` or for the runner alone."""

import os
import pwd
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Literal

from houdi_cli import envfile
from houdi_cli.errors import Problem
from houdi_cli.home import ServerNote, all_sections, home_of
from houdi_cli.hosting import programs
from houdi_cli.hosting.credentials import runner_file, runner_settings
from houdi_cli.hosting.settings import ServiceSettings
from houdi_cli.progress import tell
from houdi_common.bundled import bundled
from houdi_common.files import write_atomically
from houdi_common.sections import variables_of
from houdi_common.settings import Settings
from houdi_runner.config import beat_file

SYSTEM_UNITS = Path("/etc/systemd/system")
_NAMES = {"up": "houdi.service", "runner": "houdi-runner.service"}
_START_SECONDS = 240
"""Ample for a small board. A crash is noticed at once."""


@dataclass(frozen=True)
class Unit:
    runs: str
    """`up` or `runner`."""
    scope: str
    """`user` or `system`."""

    @property
    def name(self) -> str:
        return _NAMES[self.runs]

    @property
    def path(self) -> Path:
        config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        return (SYSTEM_UNITS if self.scope == "system" else config / "systemd" / "user") / self.name

    @property
    def flags(self) -> list[str]:
        return ["--user"] if self.scope == "user" else []

    @property
    def logs_command(self) -> str:
        return " ".join(["journalctl", *self.flags, "-u", self.name])

    def as_owner(self, *command: str) -> str:
        return programs.run(*(["sudo"] if self.scope == "system" and os.geteuid() else []), *command)

    def systemctl(self, *arguments: str) -> None:
        self.as_owner("systemctl", *self.flags, *arguments)

    def answers_yes(self, question: Literal["is-active", "is-enabled"]) -> bool:
        try:
            programs.run("systemctl", *self.flags, question, self.name)
        except Problem:
            return False
        return True


def installed() -> list[Unit]:
    return [unit for runs in _NAMES for scope in ("user", "system") if (unit := Unit(runs, scope)).path.exists()]


def installed_units() -> list[Path]:
    return [unit.path for unit in installed()]


def what_to_run(settings: Settings) -> str:
    return "runner" if runner_file(settings).exists() or "HOUDI_STACK" in settings.variables else "up"


def render(settings: Settings, unit: Unit) -> str:
    folder, home = envfile.env_file(settings).parent, home_of(settings)
    if not f"{folder}{home}{sys.executable}".isprintable():
        raise Problem("systemd no admite rutas con saltos de línea ni caracteres de control.")
    return Template(bundled("infra/systemd/houdi.service.in").read_text()).substitute(
        settings(ServiceSettings).model_dump(),
        description="Houdi" if unit.runs == "up" else "Houdi runner",
        command=f"{_quoted(sys.executable)} -P -m houdi_cli {unit.runs}",
        folder=str(folder).replace("%", "%%"),
        environment=_home_variable(settings),
        user=f"User={pwd.getpwuid(os.geteuid()).pw_name}" if unit.scope == "system" else "",
        target="multi-user.target" if unit.scope == "system" else "default.target",
    )


def install(settings: Settings, unit: Unit) -> None:
    if os.geteuid() == 0 and os.environ.get("SUDO_USER", "root") != "root":
        raise Problem("Ejecútalo sin sudo, para que Houdi corra con tu usuario. Yo pido sudo cuando hace falta.")
    for other in installed():
        if other != unit and (other.runs == unit.runs or _home_variable(settings) in other.path.read_text()):
            raise Problem(f"Ya está instalado en {other.path}. Quítalo antes con «houdi service uninstall».")
    home_of(settings).mkdir(mode=0o700, parents=True, exist_ok=True)
    if unit.scope == "system":
        with tempfile.NamedTemporaryFile(buffering=0) as draft:  # uutils' `install` cannot read /dev/stdin.
            draft.write(render(settings, unit).encode())
            unit.as_owner("install", "-m", "644", draft.name, str(unit.path))
    else:
        write_atomically(unit.path, render(settings, unit).encode(), mode=0o644)
    _start(settings, unit)
    if unit.scope == "user":
        try:
            programs.run("loginctl", "enable-linger")
        except Problem:
            tell("Para que arranque sin que inicies sesión, ejecuta: sudo loginctl enable-linger $USER")
    unwritten = variables_of(all_sections()).keys() & os.environ.keys() - envfile.written_variables(settings).keys()
    if names := sorted(unwritten - {"HOUDI_HOME", *variables_of([ServiceSettings])}):
        tell(f"Atención: el servicio no ve las variables de esta terminal. Pon en .env: {', '.join(names)}.")
    if os.geteuid() == 0:
        tell("Atención: corre como root. Es más seguro instalarlo desde un usuario propio.")


def _start(settings: Settings, unit: Unit) -> None:
    """systemd answers as soon as the program is executed, so this waits for it to work."""
    earlier = ServerNote(home_of(settings)).read()
    try:
        unit.systemctl("daemon-reload")
        unit.systemctl("enable", unit.name)
        with suppress(Problem):  # One that used up its starts refuses another. One never started refuses this.
            unit.systemctl("reset-failed", unit.name)
        unit.systemctl("restart", unit.name)
    except Problem as problem:
        advice = f"Sin systemd, inícialo con «houdi {unit.runs}»."
        if unit.scope == "user":
            advice = f"Si entraste con su o sudo, usa --scope system. {advice}"
        raise Problem(f"Escribí {unit.path}, pero no pude activarlo. {problem}\n{advice}") from None
    started = time.time()
    tell("Esperando a que arranque…")
    while not is_ready(settings, unit, earlier, started):
        if not unit.answers_yes("is-active"):
            raise _not_working(settings, unit, "se detuvo al arrancar")
        if time.time() > started + _START_SECONDS:
            raise _not_working(settings, unit, f"no dio señales en {_START_SECONDS} segundos")
        time.sleep(1)


def is_ready(settings: Settings, unit: Unit, earlier: dict[str, str] | None, since: float) -> bool:
    """Whether a runner has reached its brain `since` then, or a server other than the `earlier` one answers."""
    import httpx

    if unit.runs == "runner":
        beat = beat_file(runner_settings(settings))
        return beat.exists() and beat.stat().st_mtime >= since
    note = ServerNote(home_of(settings)).read()
    if note is None or note == earlier:
        return False
    try:
        return httpx.get(f"{note['url']}/health", timeout=10, trust_env=False).is_success
    except httpx.HTTPError:
        return False


def _not_working(settings: Settings, unit: Unit, what: str) -> Problem:
    said = ""
    with suppress(Problem):
        said = unit.as_owner(*unit.logs_command.split(), "--lines=10", "--output=cat", "--no-pager")
    return Problem(
        f"Instalé {unit.name}, pero {what}. Su registro termina así:\n{runner_settings(settings).mask(said).strip()}\n"
        "Corrige la causa y repite «houdi service install»."
    )


def uninstall(unit: Unit) -> None:
    unit.systemctl("disable", "--now", unit.name)
    unit.as_owner("rm", "-f", str(unit.path))
    unit.systemctl("daemon-reload")


def _home_variable(settings: Settings) -> str:
    return _quoted(f"HOUDI_HOME={home_of(settings)}")


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'


def lingers() -> bool:
    """Whether this user's units run while they are logged out."""
    try:
        return "=yes" in programs.run("loginctl", "show-user", str(os.geteuid()), "--property=Linger")
    except Problem:
        return False
