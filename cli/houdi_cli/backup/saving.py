"""`houdi backup`: an install's items, blobs, workspace and own profiles, without its secrets."""

import json
import os
import stat
import tempfile
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import IO, Any

from houdi.actions.catalog import catalog_of
from houdi.base.services import Services
from houdi_cli.backup import configuration
from houdi_cli.backup.archive import Writer, writing
from houdi_cli.backup.selection import selected
from houdi_cli.home import home_of
from houdi_common.bundled import bundled
from houdi_common.causes import cause_of
from houdi_common.ports import TEMPORARY
from houdi_common.profiles import profiles_folder
from houdi_common.settings import SECRET_NAME, InstallSettings, Settings
from houdi_common.text import well_formed
from houdi_runner.config import workspace_of

ITEMS = "items.jsonl"
_CHUNK = 1 << 20


@dataclass
class Saved:
    items: int = 0
    files: int = 0
    left_out: list[str] = field(default_factory=list)


def new_path(settings: Settings, stem: str, folder: Path | None = None, suffix: str = ".zip") -> Path:
    folder, now = folder or home_of(settings) / "backups", f"{datetime.now().astimezone():%Y%m%d-%H%M%S}"
    paths = (folder / f"{stem}-{now}{f'-{number}' if number > 1 else ''}{suffix}" for number in range(1, 1000))
    return next(path for path in paths if not path.exists())


def selected_blobs(services: Services) -> list[str]:
    return [name for name in services.blobs.names("") if not name.startswith((TEMPORARY, "control/"))]


def save(services: Services, path: Path, *, workspace: bool = True) -> Saved:
    settings, saved = services.settings, Saved()
    with writing(path, "houdi-backup") as archive:
        with tempfile.TemporaryFile(dir=path.parent) as lines:
            for row in filter(None, (selected(catalog_of(services), item) for item in services.store.export())):
                lines.write(json.dumps({**row.pack(), "data": _masked(settings, row.data)}).encode() + b"\n")
                saved.items += 1
            lines.seek(0)
            archive.add(ITEMS, lines)
        for name in selected_blobs(services):
            if (data := services.blobs.get(name)) is not None:
                for secret in _secrets(settings):
                    data = data.replace(secret, b"*" * len(secret))
                archive.add(f"blobs/{name}", data)
        if (profiles := profiles_folder(settings(InstallSettings))) != bundled("agents"):
            for profile in sorted(profiles.glob("[!.]*.json")):
                archive.add(f"agents/{profile.name}", profile.read_bytes())
        if workspace and workspace_of(settings).is_dir():
            _add_workspace(archive, settings, saved, destination=path.parent.resolve())
        configuration.add_to(archive, settings)
    return saved


def _masked(settings: Settings, value: Any) -> Any:
    """Someone may have pasted a key into a chat."""
    if isinstance(value, dict):
        return {name: _masked(settings, inner) for name, inner in value.items()}
    if isinstance(value, list):
        return [_masked(settings, inner) for inner in value]
    return settings.mask(value) if isinstance(value, str) and len(value) >= 8 else value


def _secrets(settings: Settings) -> list[bytes]:
    values = (value for name, value in settings.variables.items() if SECRET_NAME.search(name))
    return [os.fsencode(value) for value in values if settings.mask(value) != value]


def _add_workspace(archive: Writer, settings: Settings, saved: Saved, destination: Path) -> None:
    root, secrets = workspace_of(settings), _secrets(settings)

    def unreadable(error: OSError) -> None:
        saved.left_out.append(f"{Path(error.filename).relative_to(root)}: no pude leerlo ({cause_of(error)})")

    for folder, folders, files in os.walk(root, onerror=unreadable):
        for path in sorted(Path(folder, name) for name in (*folders, *files)):
            name = path.relative_to(root).as_posix()
            if path.suffix == ".part" and path.parent == destination:
                continue  # The archive that is being written.
            try:
                if reason := _add_entry(archive, path, f"workspace/{name}", secrets):
                    saved.left_out.append(f"{name}: {reason}")
                saved.files += f"workspace/{name}" in archive.members
            except (FileNotFoundError, PermissionError) as error:
                unreadable(error)


def _add_entry(archive: Writer, path: Path, name: str, secrets: list[bytes]) -> str | None:
    """Why it was left out, if it was."""
    mode = path.lstat().st_mode
    if well_formed(name) != name:
        return "su nombre no está en UTF-8"
    if stat.S_ISDIR(mode):
        archive.folders.append(name)
        return None
    if not stat.S_ISREG(mode):
        return "es un enlace o un archivo especial"
    with open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NOFOLLOW)) as file:
        if path.name == ".env" or _holds(file, secrets):
            return "contiene claves"
        file.seek(0)
        archive.add(name, file, mode & 0o777)
    return None


def _holds(file: IO[bytes], secrets: list[bytes]) -> bool:
    tail, overlap = b"", max(map(len, secrets), default=0)
    while secrets and (chunk := file.read(_CHUNK)):
        window = tail + chunk
        if any(secret in window for secret in secrets):
            return True
        tail = window[-overlap:]
    return False
