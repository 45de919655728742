"""Recording a change in the workspace: each path is copied just before it is first touched.

A confined plan announces every path through its supervisor, so its cost follows what it touches. Where nothing
announces them, whole folders are covered beforehand, and searched afterwards for what is new.
"""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

from houdi_common.causes import cause_of
from houdi_common.limits import host as limits
from houdi_common.text import size_in_words
from houdi_runner.changes.log import ChangeLog, Difference, Point
from houdi_runner.errors import Failed
from houdi_runner.workspace.folder import Workspace, shown

TOO_MUCH = f"supera los {size_in_words(limits.UNDO_BYTES)} o {limits.UNDO_FILES} archivos que puedo respaldar"
_STEPS, _FOLDERS = "steps", "folders"
"""Files beside the copies. Each gets a line before the path that it names is touched."""
_SPARE_BYTES = 100_000


def path_of(hexadecimal: str) -> Path:
    return Path(os.fsdecode(bytes.fromhex(hexadecimal)))


def fingerprint(status: os.stat_result | None) -> str | None:
    if status is None:
        return None
    if stat.S_ISDIR(status.st_mode):
        return str(status.st_mode)
    return f"{status.st_mode}:{status.st_size}:{status.st_mtime_ns}"


def _identity(status: os.stat_result | None) -> str:
    """`cp -p` can leave a fingerprint as it was. So does an undo, so that the one before it still applies."""
    changed = status.st_ctime_ns if status and not stat.S_ISDIR(status.st_mode) else 0
    return f"{fingerprint(status)}:{changed}"


def _hex(path: Path) -> str:
    return os.fsencode(path).hex()


class Recording:
    def __init__(self, workspace: Workspace, copies: Path | None) -> None:
        self._workspace, self._copies = workspace, copies
        self.failure = ""
        """Why it cannot be undone, once that is so."""
        self.has_begun = False
        """It may have changed something even if it fails, as a plan may and a single file operation cannot."""
        self.by_others: set[Path] = set()
        self._covered: set[Path] = set()
        self._above: set[Path] = set()
        self._folders: set[Path] = set()
        self._size = 0

    def cover(self, path: Path, *, with_contents: bool = False) -> bool:
        """Whether the change can still be undone."""
        with self._noting_failure(path):
            found = list(islice(self._workspace.walk(path), limits.UNDO_FILES + 1)) if with_contents else []
            self._check_room(status for one, status in found if one not in self._covered)
            missing = [parent for parent in reversed(path.parents) if not self._is_known(parent)]
            for one in (*(p for p in missing if not self._workspace.status(p)), path, *(one for one, _ in found)):
                with self._noting_failure(one):
                    self._save(one)
            if with_contents:
                self._folders.add(path)
                self._append(_FOLDERS, _hex(path))
        return not self.failure

    def move(self, source: Path, destination: Path) -> bool:
        ends = (source, destination)
        entangled = any(self._is_known(end) or not self._folders.isdisjoint(end.parents) for end in ends)
        status = self._workspace.status(source)
        if status is None or entangled or self._workspace.status(destination):
            return self.cover(source, with_contents=True) and self.cover(destination, with_contents=True)
        if not self._workspace.status(destination.parent):
            self.cover(destination.parent)
        with self._noting_failure(source):
            moved = Difference(path=_hex(source), moved_to=_hex(destination), identity=str(status.st_ino))
            self._append(_STEPS, moved.dumps())
        return not self.failure

    def _is_known(self, path: Path) -> bool:
        return path in self._covered or path in self._above

    def _save(self, path: Path) -> None:
        if self.failure or self._copies is None or path in self._covered or path == Path():
            return
        status = self._workspace.status(path)
        difference = Difference(path=_hex(path), identity=_identity(status))
        if status:
            self._check_room([status])
            difference.mode, difference.modified_ns = status.st_mode, status.st_mtime_ns
            difference.copy_name = str(len(self._covered))
            self._copy(path, status, self._copies / difference.copy_name)
        self._append(_STEPS, difference.dumps())
        self._covered.add(path)
        self._above.update(path.parents)

    def _copy(self, path: Path, status: os.stat_result, copy: Path) -> None:
        if stat.S_ISREG(status.st_mode):
            with self._workspace.open(path) as source, copy.open("wb") as target:
                shutil.copyfileobj(source, target)
            self._size += status.st_size
        elif stat.S_ISLNK(status.st_mode):
            with self._workspace.folder(path.parent) as parent:
                copy.write_bytes(os.readlink(os.fsencode(path.name), dir_fd=parent))

    def _check_room(self, statuses: Iterable[os.stat_result]) -> None:
        sizes = [status.st_size * stat.S_ISREG(status.st_mode) for status in statuses]
        if len(self._covered) + len(sizes) > limits.UNDO_FILES or self._size + sum(sizes) > limits.UNDO_BYTES:
            raise Failed(TOO_MUCH)

    def _append(self, name: str, line: str) -> None:
        if self._copies and not self.failure:
            with (self._copies / name).open("a", encoding="ascii") as file:
                file.write(f"{line}\n")

    @contextmanager
    def _noting_failure(self, path: Path) -> Iterator[None]:
        try:
            yield
        except (OSError, Failed) as error:
            cause = f"no pude copiar «{shown(path)}»: {cause_of(error)}" if isinstance(error, OSError) else str(error)
            self.failure = self.failure or cause


class Recorder:
    def __init__(self, workspace: Workspace, log: ChangeLog) -> None:
        self._workspace, self._log = workspace, log
        self._open: list[Recording] = []

    def foresee(self, paths: Sequence[Path]) -> str:
        """Why these, with their contents, could not be copied now. Empty if they could."""
        try:
            found = dict(islice((one for path in paths for one in self._workspace.walk(path)), limits.UNDO_FILES + 1))
        except OSError as error:
            return f"no puedo recorrer todo lo que nombra ({cause_of(error)})"
        files = {path: status.st_size for path, status in found.items() if stat.S_ISREG(status.st_mode)}
        if len(found) > limits.UNDO_FILES or sum(files.values()) > limits.UNDO_BYTES:
            return TOO_MUCH
        if shut := next((path for path in files if not os.access(self._workspace.root / path, os.R_OK)), None):
            return f"no tengo permiso para copiar «{shown(shut)}»"
        if shutil.disk_usage(self._log.folder).free < sum(files.values()) + _SPARE_BYTES:
            return "la copia no cabe: al disco de HOUDI_HOME no le queda espacio"
        return ""

    @contextmanager
    def recording(self, job: str, what: str, paths: Sequence[Path] = ()) -> Iterator[Recording]:
        point, copies, failure = Point(id=job, what=what, at=self._log.clock(), under_way=True), None, ""
        try:
            copies = Path(tempfile.mkdtemp(dir=self._log.folder))
            point.folder = copies.name
            self._log.put(point)
        except OSError as error:
            failure = f"no pude anotarlo en HOUDI_HOME: {cause_of(error)}"
        change = Recording(self._workspace, copies)
        change.failure = failure
        self._open.append(change)
        try:
            for path in paths:
                change.cover(path, with_contents=True)
            yield change
            change.has_begun = True
        finally:
            self._open.remove(change)
            if change.failure:
                self._give_up(point, change)
            else:
                self.close(point, change.by_others)

    def arrived(self, path: Path) -> None:
        """A file came in from a chat: no change that is under way made it."""
        for change in self._open:
            change.by_others |= {path, *path.parents}

    def close(self, point: Point, by_others: Iterable[Path] = ()) -> None:
        """Keep what it did touch. It works from what is on disk, so it also serves after a crash."""
        assert point.folder is not None
        copies = self._log.folder / point.folder
        with suppress(OSError):  # The change itself is made; a full disk must not report it as failed.
            point.differences = self._touched(copies, set(by_others))
            needed = {difference.copy_name for difference in point.differences}
            for copy in copies.iterdir():
                if copy.name in needed:
                    point.size += copy.stat().st_size
                elif copy.name not in (_STEPS, _FOLDERS):
                    copy.unlink()
            for other in self._open:
                other.by_others |= {path_of(difference.path) for difference in point.differences}
            point.under_way = False
            self._log.put(point) if point.differences else self._log.drop(point)

    def _give_up(self, point: Point, change: Recording) -> None:
        if point.folder:
            shutil.rmtree(self._log.folder / point.folder, ignore_errors=True)
        point.folder, point.under_way, point.why_not = None, False, change.failure
        with suppress(OSError):
            self._log.put(point) if change.has_begun else self._log.drop(point)

    def _touched(self, copies: Path, by_others: set[Path]) -> list[Difference]:
        steps = [Difference.loads(line) for line in _whole_lines(copies / _STEPS)]
        known, folders = {step.path for step in steps}, list(map(path_of, _whole_lines(copies / _FOLDERS)))
        found = (path for folder in folders for path, _ in self._workspace.walk(folder) if path != Path())
        new = dict.fromkeys(map(_hex, islice(found, 10 * limits.UNDO_FILES)))
        steps += [Difference(path=path) for path in new if path not in known]
        touched = []
        for step in steps:
            path = path_of(step.path)
            status = self._workspace.status(path)
            step.after = fingerprint(status)
            by_another = path in by_others and any(path != top and path.is_relative_to(top) for top in folders)
            if step.moved_to or not (step.identity == _identity(status) or by_another):
                touched.append(step)
        return touched


def _whole_lines(path: Path) -> list[str]:
    """A crash may have cut the last one short, before its path was touched."""
    return path.read_text(encoding="ascii").split("\n")[:-1] if path.exists() else []
