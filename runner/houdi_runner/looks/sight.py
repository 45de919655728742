"""What this runner can see of its machine, and how it confines a look there."""

import glob
import os
import pwd
import re
import shutil
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from houdi_common.jobs import Gap, Sight
from houdi_common.settings import Settings
from houdi_runner.config import RunnerSettings, state_of, workspace_of
from houdi_runner.looks import hidden
from houdi_runner.sandbox import kernel
from houdi_runner.sandbox.client import PATH, Confinement, Sandbox, SandboxFailure, Script, SupervisorLost, View
from houdi_runner.sandbox.reach import Mounts

_PACKAGE_MANAGERS = ("apt", "dnf", "yum", "zypper", "pacman", "apk")
_NOTABLE = ("docker", "podman", "nginx", "apache2", "httpd", "caddy", "ufw", "nft", "firewall-cmd")


def view_of(settings: Settings) -> View:
    runner, workspace, own = settings(RunnerSettings), str(workspace_of(settings)), hidden.houdis_own(settings)
    view = View(
        readable=runner.houdi_read_paths,
        hidden=[*hidden.SYSTEM, *hidden.chosen(settings), *map(glob.escape, own)],
        spared=hidden.SPARED,
        homes=[settings.variables.get("HOME", "/root")],
        rooms=["/tmp", "/dev/shm", "/run"],
    )
    if runner.houdi_enter_host:  # There, the container's folders may have other paths.
        mounts = Mounts()
        return replace(view, workspace_place=mounts.place_of(workspace), hidden_places=list(map(mounts.place_of, own)))
    return replace(view, workspace=workspace, rooms=[tempfile.gettempdir(), *view.rooms, str(state_of(settings))])


def choose_view(settings: Settings, sandbox: Sandbox, unconfined: str | None) -> tuple[View, str | None]:
    """And why looks cannot be confined here, if they cannot."""
    view, on_host = view_of(settings), settings(RunnerSettings).houdi_enter_host
    if unconfined is None:
        return view, _failure(sandbox, view, on_host=True) if on_host else None
    if not sandbox.has_seccomp():
        return view, unconfined
    program = shutil.which("bwrap", path=":".join(f"{_root(settings)}{folder}" for folder in PATH.split(":")))
    if program is None:
        return view, f"{unconfined} Para mirar sin aprobación basta instalar bubblewrap: sudo apt install bubblewrap."
    view = replace(view, bubblewrap=program.removeprefix(_root(settings)))
    failure = _failure(sandbox, view, on_host=on_host)
    return view, failure and f"{unconfined} Con bubblewrap tampoco: {failure}"


def _failure(sandbox: Sandbox, view: View, *, on_host: bool) -> str | None:
    trial = Script("! (: >>/proc/self/comm) 2>/dev/null")
    try:
        run = sandbox.run(
            [trial],
            cwd=Path("/"),
            environment={"PATH": PATH},
            timeout=20,
            confinement=Confinement(view=view),
            on_host=on_host,
        )
    except (SandboxFailure, SupervisorLost) as failure:
        return f"no pude {'entrar al equipo desde el contenedor' if on_host else 'iniciarlo'} ({failure})."
    return None if run.codes == [0] else f"la prueba de confinamiento falló ({run.printed})."


def describe(settings: Settings, blind: str | None) -> Sight:
    runner, root = settings(RunnerSettings), _root(settings)

    def present(names: tuple[str, ...]) -> list[str]:
        return [name for name in names if any(os.path.lexists(f"{root}{at}/{name}") for at in PATH.split(":"))]

    gaps = [] if kernel.reads_everyones_files() and os.geteuid() == 0 else _gaps()
    contained = not root and (Path("/.dockerenv").exists() or Path("/run/.containerenv").exists())
    facts = [
        _system(root) + (", dentro de un contenedor" if contained else ""),
        "systemd" if Path(f"{root}/run/systemd/system").is_dir() else "sin systemd",
        *present(_PACKAGE_MANAGERS)[:1],
        *present(_NOTABLE),
        "eres root" if os.geteuid() == 0 else f"eres {user_name()}: lo privilegiado lleva sudo -n",
        f"lees {', '.join(runner.houdi_read_paths)}" + "".join(f", no {gap.what}" for gap in gaps),
    ]
    return Sight(blind=blind, observes=runner.only_observes, facts="; ".join(facts)[:400], gaps=gaps)


def user_name() -> str:
    with suppress(KeyError):
        return pwd.getpwuid(os.geteuid()).pw_name
    return str(os.geteuid())


def _root(settings: Settings) -> str:
    return "/proc/1/root" if settings(RunnerSettings).houdi_enter_host else ""


def _system(root: str) -> str:
    with suppress(OSError):
        text = Path(f"{root}/etc/os-release").read_text(encoding="utf-8", errors="replace")
        if found := re.search(r'(?m)^PRETTY_NAME="?([^"\n]{1,60})', text):
            return found[1]
    return os.uname().sysname


def _gaps() -> list[Gap]:
    """Each with the group that would close it."""
    wanted = [
        ("los logs de otros usuarios", "adm", ("var/log/*", "var/log/nginx/*"), os.R_OK),
        (
            "el journal del sistema",
            "systemd-journal",
            ("var/log/journal/*/system.journal", "run/log/journal/*/*"),
            os.R_OK,
        ),
        ("Docker", "docker", ("run/docker.sock",), os.W_OK),
    ]
    gaps = []
    for what, group, patterns, mode in wanted:
        paths = (path for pattern in patterns for path in Path("/").glob(pattern))
        if any(_group_of(path) == group and not os.access(path, mode, effective_ids=True) for path in paths):
            gaps.append(Gap(what=what, cure=f"sudo usermod -aG {group} {user_name()}"))
    return gaps


def _group_of(path: Path) -> str | None:
    with suppress(OSError, KeyError):
        return path.group()
    return None
