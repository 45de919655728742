"""The SQLite file behind the local store and queues."""

import fcntl
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from houdi_common.local.doorbell import Doorbell
from houdi_common.ports import Unavailable
from houdi_common.records import NewerFormat

# Statements that take the file from one format to the next. `PRAGMA user_version` counts those applied.
_MIGRATIONS = (
    (
        "CREATE TABLE items (part TEXT NOT NULL, sort TEXT NOT NULL, data TEXT NOT NULL, version TEXT NOT NULL,"
        " expires_at REAL, PRIMARY KEY (part, sort))",
        "CREATE INDEX items_expiry ON items (expires_at) WHERE expires_at IS NOT NULL",
        "CREATE TABLE messages (id INTEGER PRIMARY KEY AUTOINCREMENT, queue TEXT NOT NULL, grp TEXT,"
        " body TEXT NOT NULL, visible_at REAL NOT NULL, receipt TEXT, receives INTEGER NOT NULL DEFAULT 0)",
        "CREATE INDEX messages_order ON messages (queue, grp, id)",
    ),
)
_TOLERATED_FREE_PAGES = 1_000
"""4 MB. Past that and past half the file, the file is rewritten, which keeps every other process waiting."""


class Database:
    """One connection for the whole process. Statements take microseconds, so threads queue for it in turn."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self._lock = threading.RLock()
        path = home / "houdi.sqlite"
        try:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)
            self._connection = sqlite3.connect(path, timeout=15, isolation_level=None, check_same_thread=False)
            self._prepare()
        except (OSError, sqlite3.Error) as error:
            raise Unavailable(f"{path}: {error}") from error
        self.doorbell = Doorbell(home / "doorbells")

    def _prepare(self) -> None:
        # Switching to WAL ignores the busy timeout, so processes that start together take turns.
        with (self.home / "open.lock").open("ab") as turn:
            fcntl.flock(turn, fcntl.LOCK_EX)
            self._connection.execute("PRAGMA journal_mode = WAL")
        self._connection.execute("PRAGMA secure_delete = ON")
        with self.writing() as connection:
            (applied,) = connection.execute("PRAGMA user_version").fetchone()
            if applied > len(_MIGRATIONS):
                raise NewerFormat(f"the database is in format {applied}")
            for number, statements in enumerate(_MIGRATIONS[applied:], applied + 1):
                for statement in statements:
                    connection.execute(statement)
                connection.execute(f"PRAGMA user_version = {number}")

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                yield self._connection
            except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
                raise  # Ours, not the disk's.
            except sqlite3.DatabaseError as error:
                raise Unavailable(f"SQLite: {error}") from error

    @contextmanager
    def writing(self, *, synced: bool = True) -> Iterator[sqlite3.Connection]:
        """A transaction. An unsynced one survives a crash, and a power cut too once any later one is synced."""
        with self.reading() as connection:
            connection.execute(f"PRAGMA synchronous = {'FULL' if synced else 'NORMAL'}")
            connection.execute("BEGIN IMMEDIATE")
            try:
                yield connection
                connection.execute("COMMIT")
            finally:
                if connection.in_transaction:
                    connection.execute("ROLLBACK")

    def tidy(self, now: float) -> None:
        """Delete what has expired, as DynamoDB does, give back free room, and leave no deleted text in the log."""
        with self.writing() as connection:
            connection.execute("DELETE FROM items WHERE expires_at <= ?", (now,))
        with self.reading() as connection:
            free, pages = connection.execute("SELECT * FROM pragma_freelist_count, pragma_page_count").fetchone()
            if free > max(_TOLERATED_FREE_PAGES, pages / 2):
                with suppress(sqlite3.OperationalError):  # No room for the copy: the free pages are still reused.
                    connection.execute("VACUUM")
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self.doorbell.close()
        with self._lock:
            self._connection.close()
