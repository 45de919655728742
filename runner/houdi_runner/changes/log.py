"""The log of changes. Each is written here before it touches anything, and stays for as long as it can be undone."""

import shutil
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from pydantic import Field

from houdi_common.files import write_atomically
from houdi_common.limits import host as limits
from houdi_common.ports import Clock
from houdi_common.records import NewerFormat, Record
from houdi_common.work.changes import Outcome


class Difference(Record):
    """One path of the workspace, as it was."""

    path: str
    """As hexadecimal bytes, since a file's name need not be text."""
    mode: int | None = None
    """None if it did not exist."""
    modified_ns: int = 0
    copy_name: str = ""
    identity: str = ""
    """Differs once the path has been touched. For a rename, the inode."""
    moved_to: str = ""
    """It was only renamed, which takes no copy."""
    after: str | None = None
    """A fingerprint of how the change left it. If that has changed since, it is not ours to undo."""


class Beyond(Record):
    """What the runner knows of a change outside the workspace. The keeper's folder, on the host, has the copies."""

    store: str
    """That folder. Empty if there is nothing to keep in it."""
    paths: list[str]
    as_root: bool
    guarded: bool
    """A unit of the host's holds its deadline, and is the one that reverts it."""
    rollback: list[str]
    check: list[str]
    diff: str
    created: list[str] = Field(default_factory=list)
    """Those of `paths` that did not exist."""
    has_commands: bool = True
    boot: str = ""
    deadline: float = 0
    """Seconds since that boot."""
    rolling_back: bool = False
    """The runner has begun its rollback, and never begins it again."""
    last_job: str = ""
    """The one that last came to settle or undo it."""
    outcome: Outcome | None = None
    """None while it is being made, or undone."""


class Point(Record):
    id: str = ""
    """That of its job."""
    what: str
    at: float
    folder: str | None = None
    """Where the workspace's copies are, if it has any."""
    differences: list[Difference] = Field(default_factory=list)
    size: int = 0
    under_way: bool = False
    passed_over: bool = False
    """An undo left some of its paths alone. Its copies stay, for one that asks for it by name."""
    why_not: str = ""
    """Why it cannot be undone, if it has neither copies nor `beyond`."""
    beyond: Beyond | None = None

    @property
    def name(self) -> str:
        """Format 1 first had no ids."""
        return self.id or self.folder or ""

    @property
    def is_unsettled(self) -> bool:
        outcome = self.beyond and self.beyond.outcome
        return self.under_way or (
            self.beyond is not None and (not outcome or outcome.state in ("unconfirmed", "stuck"))
        )

    @property
    def is_in_effect(self) -> bool:
        outcome = self.beyond and self.beyond.outcome
        return self.beyond is None or not outcome or outcome.state in ("kept", "failed", "unconfirmed", "stuck")

    @property
    def has_way_back(self) -> bool:
        return bool(self.beyond.paths or self.beyond.rollback) if self.beyond else self.folder is not None


class _Points(Record):
    points: list[Point]


class ChangeLog:
    def __init__(self, folder: Path, clock: Clock) -> None:
        self.folder, self.clock = folder, clock
        self._index = folder / "changes.json"
        self._lock = threading.RLock()
        self.deciding = threading.RLock()
        """Held to keep, revert or undo a change, which is one choice whichever thread comes to make it."""
        self._was_damaged = False
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.may_await_confirmation = True
        """False saves reading the log to look for a deadline."""

    def points(self) -> list[Point]:
        """The oldest first."""
        with self._lock:
            try:
                return _Points.loads(self._index.read_bytes()).points
            except FileNotFoundError:
                return []
            except (ValueError, NewerFormat):
                self._index.replace(self._index.with_suffix(".damaged"))
                self._was_damaged = True
                return []

    def find(self, name: str) -> Point | None:
        return next((point for point in self.points() if point.name == name), None)

    def undoable(self) -> list[Point]:
        """What is in effect and recent enough, whether or not it has a way back."""
        points = self.points()
        expired = self._expired(points)
        return [point for point in points if point.is_in_effect and not any(point is old for old in expired)]

    def news(self) -> str:
        """Said once."""
        damaged, self._was_damaged = self._was_damaged, False
        return "El registro de cambios estaba dañado y lo aparté: lo anterior ya no se puede deshacer." * damaged

    def put(self, point: Point) -> None:
        def with_it(points: list[Point]) -> list[Point]:
            if any(other.name == point.name for other in points):
                return [point if other.name == point.name else other for other in points]
            # Of several in a row that have no way back, the last says all there is to say.
            is_opaque = [not (one.has_way_back or one.is_unsettled) for one in (*points[-1:], point)]
            return [*(points[:-1] if is_opaque == [True, True] else points), point]

        self._update(with_it)
        self.may_await_confirmation |= point.beyond is not None

    def drop(self, point: Point) -> None:
        self._update(lambda points: [other for other in points if other.name != point.name])

    def forget_old(self, discard: Callable[[Beyond], None]) -> None:
        """`discard` deletes the copies that a change keeps on the host."""
        for point in self._expired(self.points()):
            if point.beyond:
                discard(point.beyond)
            self.drop(point)
        with self._lock:
            known = {point.folder for point in self.points()}
            for path in self.folder.iterdir():  # Their record was damaged.
                is_old = path.stat().st_mtime < self.clock() - 2 * limits.UNDO_HOURS * 3600
                if path.is_dir() and path.name not in known and is_old:
                    shutil.rmtree(path, ignore_errors=True)

    def _update(self, change: Callable[[list[Point]], list[Point]]) -> None:
        with self._lock:
            stored = self.points()
            points = change(stored)
            expired = [point.name for point in self._expired(points) if point.beyond is None]
            kept = [point for point in points if point.name not in expired]
            write_atomically(self._index, _Points(points=kept).dumps().encode())
            for folder in {point.folder for point in stored} - {point.folder for point in kept}:
                with suppress(OSError):
                    shutil.rmtree(self.folder / (folder or "-"))

    def _expired(self, points: list[Point]) -> list[Point]:
        expired, now = [], self.clock()
        in_workspace = beyond = size = 0
        for point in reversed([point for point in points if not point.is_unsettled]):
            if point.beyond:
                beyond += 1
                too_much = beyond > limits.KEPT_CHANGES or now - point.at > limits.CHANGE_DAYS * 86_400
            else:
                in_workspace, size = in_workspace + point.has_way_back, size + point.size
                too_many = in_workspace > limits.UNDO_CHANGES or (in_workspace > 1 and size > limits.UNDO_BYTES)
                too_much = too_many or now - point.at > limits.UNDO_HOURS * 3600
            expired += [point] * too_much
        return expired
