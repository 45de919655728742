"""What the runner's container is given, in each of its two modes. The compose files in `infra/` say the same."""

import os
from typing import Any

from docker.types import LogConfig, Mount

from houdi_cli.hosting.engine import Traits
from houdi_common.bundled import bundled
from houdi_common.profiles import profiles_folder
from houdi_common.settings import InstallSettings, Settings
from houdi_runner.config import declared_variables, state_of, workspace_of

IMAGE_USER = 1000
_PASSED = ("AWS_", "HTTPS_PROXY", "NO_PROXY")
_SET_HERE = {"HOUDI_HOME", "HOUDI_WORKSPACE_DIR", "HOUDI_AGENTS_DIR", "HOUDI_ENTER_HOST"}


def isolated(settings: Settings, traits: Traits, *, sees_processes: bool) -> dict[str, Any]:
    """Of the home, only the runners' own state is mounted: `.env` stays out of reach."""
    mounts = [
        Mount("/workspace", str(workspace_of(settings)), type="bind"),
        Mount("/state/runners", str(state_of(settings).parent), type="bind"),
    ]
    if own := _own_profiles(settings):
        mounts.append(Mount("/state/agents", own, type="bind", read_only=True))
    return _in_both(settings, traits) | {
        "user": "0:0" if traits.rootless else "{}:{}".format(*owner()),
        "cap_drop": ["ALL"],
        # SELinux would refuse the mounts unless they were relabelled, and they are the person's own folders.
        "security_opt": ["no-new-privileges", "label=disable"],
        "pid_mode": "host" if sees_processes else None,
        "mounts": mounts,
    }


def entering_the_host(settings: Settings, traits: Traits) -> dict[str, Any]:
    """Root on the host. Each folder keeps its path, so that it is the same before and after a job enters."""
    folders = {
        "HOUDI_HOME": str(settings(InstallSettings).home.resolve()),
        "HOUDI_WORKSPACE_DIR": str(workspace_of(settings)),
    }
    if own := _own_profiles(settings):
        folders["HOUDI_AGENTS_DIR"] = own
    return _in_both(settings, traits, **folders, HOUDI_ENTER_HOST="true") | {
        "user": "0:0",
        "privileged": True,
        "pid_mode": "host",
        "network_mode": "host",
        "mounts": [Mount(folder, folder, type="bind") for folder in folders.values()],
    }


def owner() -> tuple[int, int]:
    """The person's own user, so that the workspace's files are theirs; but never root."""
    return (os.getuid(), os.getgid()) if os.getuid() else (IMAGE_USER, IMAGE_USER)


def _in_both(settings: Settings, traits: Traits, **more: str) -> dict[str, Any]:
    declared = declared_variables() - _SET_HERE
    variables = {
        name: value for name, value in settings.variables.items() if name in declared or name.startswith(_PASSED)
    }
    return {
        "read_only": True,
        "userns_mode": "host" if traits.remapped else None,
        # Podman's unit for the boot starts only what says `always`.
        "restart_policy": {"Name": "always" if traits.podman else "unless-stopped"},
        "tmpfs": {"/tmp": "size=512m,mode=1777"},
        "log_config": LogConfig(type="json-file", config={"max-size": "10m"}),
        "environment": {**variables, "TZ": settings.variables.get("HOUDI_TIMEZONE", "UTC"), **more},
    }


def _own_profiles(settings: Settings) -> str | None:
    folder = profiles_folder(settings(InstallSettings))
    return None if folder == bundled("agents") else str(folder.resolve())
