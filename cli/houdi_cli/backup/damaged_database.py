"""A local database too damaged to be backed up, and so to be replaced in the usual way."""

import sqlite3
from contextlib import closing
from pathlib import Path

from houdi_cli.backup.saving import new_path
from houdi_cli.errors import Problem
from houdi_cli.home import home_of
from houdi_common.settings import InstallSettings, Settings

_DATABASE = "houdi.sqlite"


def set_aside(settings: Settings, *, replace: bool) -> Path | None:
    """The folder that it was moved to, with its blobs; None if it is sound. Nothing may be running."""
    home = home_of(settings)
    if settings(InstallSettings).houdi_stack or not _is_damaged(home / _DATABASE):
        return None
    if not replace:
        raise Problem(f"{home / _DATABASE} está dañado. No cambié nada. Con --replace lo aparto y uso el respaldo.")
    folder = new_path(settings, "datos-rotos", suffix="")
    folder.mkdir(mode=0o700, parents=True)
    # The database goes last, so that an interrupted move is taken up again.
    for path in (*home.glob("blobs"), *home.glob(f"{_DATABASE}-*"), home / _DATABASE):
        path.rename(folder / path.name)
    return folder


def _is_damaged(database: Path) -> bool:
    if not database.is_file():
        return False
    try:
        with closing(sqlite3.connect(database)) as connection:
            return bool(connection.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok")
    except sqlite3.OperationalError:
        return False  # Locked or unreadable, which opening it will report.
    except sqlite3.DatabaseError:
        return True
