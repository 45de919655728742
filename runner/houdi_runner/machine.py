"""Setting up what every job on this machine shares."""

from pathlib import Path

from houdi_common.causes import cause_of
from houdi_common.ports import Blobs, Clock
from houdi_common.profiles import profiles_folder
from houdi_common.settings import BadSetting, InstallSettings, Settings
from houdi_runner.changes.log import ChangeLog
from houdi_runner.changes.recording import Recorder
from houdi_runner.config import state_of, workspace_of
from houdi_runner.looks.sight import choose_view
from houdi_runner.performing import Machine
from houdi_runner.plugins.servers import Servers
from houdi_runner.sandbox import landlock
from houdi_runner.sandbox.client import Sandbox
from houdi_runner.workspace.folder import Workspace


def open_machine(settings: Settings, blobs: Blobs, clock: Clock) -> Machine:
    check_layout(settings)
    workspace, sandbox = Workspace(workspace_of(settings)), Sandbox()
    changes = ChangeLog(state_of(settings) / "undo", clock)
    recorder = Recorder(workspace, changes)
    name = settings(InstallSettings).houdi_runner_name
    unconfined = sandbox.why_unconfined()
    view, blind = choose_view(settings, sandbox, unconfined)
    return Machine(
        name, settings, blobs, workspace, changes, recorder, sandbox, unconfined, view, blind, Servers(settings)
    )


def check_layout(settings: Settings) -> None:
    """Confinement is worth nothing if Houdi's own state, keys, rules or code lie where commands can reach."""
    install, workspace = settings(InstallSettings), workspace_of(settings)
    secrets = [install.home.resolve(), *(path.resolve() for path in [Path(".env")] if path.exists())]
    for own in (*secrets, profiles_folder(install).resolve(), Path(__file__).resolve()):
        if own.is_relative_to(workspace):
            raise BadSetting(f"El workspace ({workspace}) no puede contener {own}. Cambia HOUDI_WORKSPACE_DIR.")
    for folder in (*landlock.PROGRAMS, *landlock.SYSTEM_FACTS):
        for own in secrets:
            if own.is_relative_to(folder):
                raise BadSetting(f"{own} no puede estar dentro de {folder}, que los comandos confinados pueden leer.")
    try:
        workspace.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadSetting(f"No puedo usar {workspace} como HOUDI_WORKSPACE_DIR: {cause_of(error)}.") from None
