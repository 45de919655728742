"""Profiles and workspace files. A file that is already here is never overwritten."""

import filecmp
import re
import secrets
import shutil
from pathlib import Path

from houdi.memory import files
from houdi_cli.home import home_of
from houdi_cli.original.install import Install
from houdi_cli.original.ledger import Ledger
from houdi_cli.original.memory import DAY_FILE
from houdi_common.bundled import bundled
from houdi_common.causes import cause_of
from houdi_common.files import write_atomically
from houdi_common.profiles import Profile, load_profile, load_profiles
from houdi_common.settings import BadSetting, InstallSettings
from houdi_runner.config import workspace_of

_READ_ELSEWHERE = re.compile(rf"state/houdi-state\.sqlite.*|memory/(chats/chat-[^/]+/)?{DAY_FILE.pattern}")
_NO_LONGER_USED = {
    r"state/agent-policy\.json": "aquí los permisos son otros; míralos con /policy.",
    r"state/intent-.*\.json|houdi-intent-router-dataset\.jsonl": "el router es otro, y aprende de nuevo con el uso.",
    r"memory/chats/chat-[^/]+/CONTINUITY\.md": "es un resumen, y se vuelve a generar.",
    r"houdi-audit\.log": "la auditoría empieza de cero; conserva ese archivo si la necesitas.",
    r"\.env": "las claves no se copian solas; copia ese archivo a HOUDI_HOME y ejecuta «houdi onboard».",
}


def bring_profiles(install: Install, ledger: Ledger) -> None:
    settings, source = ledger.services.settings, install.root / "agents"
    folder = (settings(InstallSettings).houdi_agents_dir or home_of(settings) / "agents").expanduser()
    if not (theirs := _sound_profiles(source, ledger)):
        return
    here = load_profiles(folder) if any(folder.glob("[!.]*.json")) else {}
    # The folder replaces the bundled one, so it must hold those too.
    for name, profile in ({} if here else load_profiles(bundled("agents"))).items():
        theirs.setdefault(name, profile)
    theirs = {name: profile for name, profile in theirs.items() if not profile.looks}  # It is there with any folder.
    for name, profile in theirs.items():
        path = folder / f"{re.sub(r'[^a-z0-9_-]', '_', name.lower())}.json"
        if here.get(name) == profile:
            ledger.repeated += 1
        elif name in here or path.exists():
            ledger.skip(f"perfil {name}", "ya tienes uno con ese nombre.")
        else:
            write_atomically(path, profile.model_dump_json(by_alias=True, indent=2).encode(), mode=0o644)
            ledger.brought["perfiles"] += 1
            ledger.notes.append(
                f"Rigen tus perfiles, en {folder}. Si borras esa carpeta, uso los míos, con más comandos."
            )


def _sound_profiles(folder: Path, ledger: Ledger) -> dict[str, Profile]:
    profiles: dict[str, Profile] = {}
    for path in sorted(folder.glob("[!.]*.json")):
        try:
            profile = load_profile(path)
        except BadSetting as error:
            ledger.skip(f"agents/{path.name}", str(error))
            continue
        if profiles.setdefault(profile.name, profile) != profile:
            ledger.skip(f"agents/{path.name}", f"otro archivo ya define el perfil {profile.name}.")
    return profiles


def bring_workspace(install: Install, ledger: Ledger) -> None:
    workspace = workspace_of(ledger.services.settings)
    for path in sorted(install.root.iterdir()):
        if why := _why_unused(path.name):
            ledger.skip(path.name, why)
    if workspace == install.workspace:
        ledger.notes.append(f"Sigo usando el mismo workspace, {workspace}.")
        return
    for path in sorted(install.workspace.rglob("*")):
        name = path.relative_to(install.workspace).as_posix()
        if name in files.NAMES or _READ_ELSEWHERE.fullmatch(name):
            continue
        try:
            if why := _why_unused(name) or _copy(path, workspace, name, ledger):
                ledger.skip(f"workspace/{name}", why)
        except OSError as error:
            ledger.skip(f"workspace/{name}", f"no pude copiarlo ({cause_of(error)}).")


def _why_unused(name: str) -> str | None:
    return next((why for pattern, why in _NO_LONGER_USED.items() if re.fullmatch(pattern, name)), None)


def _copy(path: Path, workspace: Path, name: str, ledger: Ledger) -> str | None:
    """Why it was not copied, if it was not."""
    copy = workspace / name
    if path.is_symlink() or not (path.is_dir() or path.is_file()) or not copy.resolve().is_relative_to(workspace):
        return "es un enlace o un archivo especial."
    if path.is_dir():
        if name.partition("/")[0] not in ("memory", "state"):
            copy.mkdir(parents=True, exist_ok=True)
    elif not copy.exists():
        copy.parent.mkdir(parents=True, exist_ok=True)
        draft = copy.with_name(f".{secrets.token_hex(6)}.part")
        try:
            shutil.copy2(path, draft)
            draft.chmod(path.stat().st_mode & 0o777 | 0o600)
            draft.rename(copy)
        finally:
            draft.unlink(missing_ok=True)
        ledger.brought["archivos del workspace"] += 1
    elif filecmp.cmp(path, copy, shallow=False):
        ledger.repeated += 1
    else:
        return "ya existe aquí, con otro contenido."
    return None
