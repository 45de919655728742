"""The runner's settings. It is given no others: it holds no chat, model or Gmail key."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from houdi_common.profiles import SYSADMIN, Profile, load_profiles, profiles_folder
from houdi_common.sections import variables_of
from houdi_common.settings import BadSetting, InstallSettings, Section, Settings, Words

INHERITED = ("PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_ALL", "TZ", "XDG_RUNTIME_DIR")
"""All that an unconfined command inherits from the runner's environment."""
QUIET = {"TERM": "dumb", "NO_COLOR": "1", "PAGER": "cat", "COLUMNS": "200", "LANG": "C.UTF-8"}
_NEEDED = ("AWS_", "SSL_CERT_", "PYTHON", "LD_LIBRARY_PATH", "TMPDIR", "HTTPS_PROXY", "NO_PROXY")
SERVER_PID = "HOUDI_SERVER_PID"
"""Set by `houdi up` for its own runner, which then restarts the whole of it."""


def _paths(value: object) -> object:
    if not isinstance(value, str):
        return value
    paths = [Path(part.strip().strip("\"'")).expanduser() for part in value.split(",") if part.strip()]
    if relative := [path for path in paths if not path.is_absolute()]:
        raise ValueError(f"debe tener rutas absolutas, separadas por comas, y «{relative[0]}» no lo es")
    return list(map(str, paths))


Paths = Annotated[tuple[str, ...], BeforeValidator(_paths)]


class RunnerSettings(Section):
    """Runner"""

    houdi_workspace_dir: Path | None = Field(
        None, description="El workspace. Por defecto, `workspace` en `HOUDI_HOME`."
    )
    houdi_security_profile: Literal["moderated", "safe", "observe", "full-control"] = Field(
        "moderated",
        description="`moderated` (o `safe`) acepta solo `operator`; `observe`, además, mirar con `sysadmin`, sin "
        "cambiar nada; `full-control`, todo, y es el predeterminado cuando todo corre en un equipo.",
    )
    houdi_runner_profiles: Words = Field((), description="Perfiles que acepta, si quieres listarlos uno por uno.")
    houdi_read_paths: Paths = Field(("/",), description="Lo que `sysadmin` puede mirar, separado por comas.")
    houdi_hidden_paths: Paths = Field(
        (), description="Lo que no puede, además de los secretos del sistema. Entre dos rutas, gana la más larga."
    )
    houdi_enter_host: bool = Field(
        False, description="En un contenedor: `sysadmin` y `admin` actúan sobre el equipo real, como root."
    )
    houdi_check_seconds: float = Field(20, gt=0, description="Cuánto se reintenta la comprobación de un cambio.")
    houdi_confirm_seconds: float = Field(
        300, ge=1, description="Plazo para confirmar un cambio delicado, tras el cual se revierte."
    )
    houdi_read_timeout_seconds: float = Field(
        60, gt=0, description="Límite de un plan de solo lectura que no pide otro."
    )
    houdi_command_timeout_seconds: float = Field(7200, gt=0, description="Límite de cualquier plan.")
    houdi_mcp_start_seconds: float = Field(
        60, gt=0, description="Espera a que un servidor MCP inicie y liste sus herramientas."
    )
    houdi_mcp_call_seconds: float = Field(120, gt=0, description="Límite de una llamada a una herramienta MCP.")
    houdi_mcp_idle_seconds: float = Field(900, gt=0, description="Tiempo sin uso tras el que se detiene su servidor.")
    enable_reboot_command: bool = Field(False, description="Permite /reboot. Debe estar activo también en el runner.")
    reboot_command: str = Field("sudo -n /usr/bin/systemctl reboot", description="Lo que ejecuta /reboot.")

    @property
    def only_observes(self) -> bool:
        return self.houdi_security_profile == "observe"


def environment_of(settings: Settings) -> dict[str, str]:
    """For a command that is not held to the workspace."""
    return {**QUIET, **{name: value for name, value in settings.variables.items() if name in INHERITED}}


def workspace_of(settings: Settings) -> Path:
    chosen = settings(RunnerSettings).houdi_workspace_dir
    return (chosen.expanduser() if chosen else settings(InstallSettings).home / "workspace").resolve()


def state_of(settings: Settings) -> Path:
    install = settings(InstallSettings)
    return install.home / "runners" / install.houdi_runner_name


def accepted_profiles(settings: Settings) -> dict[str, Profile]:
    runner, folder = settings(RunnerSettings), profiles_folder(settings(InstallSettings))
    profiles = load_profiles(folder)
    ceilings = {"full-control": list(profiles), "observe": ["operator", SYSADMIN]}
    names = runner.houdi_runner_profiles or ceilings.get(runner.houdi_security_profile, ["operator"])
    if missing := [name for name in names if name not in profiles]:
        raise BadSetting(f"El runner debe aceptar el perfil «{missing[0]}», pero no está en {folder}.")
    return {name: profiles[name] for name in names}


def beat_file(settings: Settings) -> Path:
    """Touched whenever a heartbeat has been sent, so the host can tell that its runner reaches the brain."""
    return state_of(settings) / "beat"


def declared_variables() -> set[str]:
    return set(variables_of([InstallSettings, RunnerSettings]))


def runner_variables(settings: Settings) -> dict[str, str]:
    """The part of `settings` that a runner's process may be started with."""
    own = {*declared_variables(), *INHERITED, SERVER_PID}
    return {name: value for name, value in settings.variables.items() if name in own or name.startswith(_NEEDED)}
