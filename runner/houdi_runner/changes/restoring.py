"""Putting the workspace back as it was before a recorded change, wherever nothing else has changed it since."""

import os
import stat
from itertools import groupby
from pathlib import Path

from houdi_common.work.workspace import Undone
from houdi_runner.changes.log import Difference, Point
from houdi_runner.changes.recording import fingerprint, path_of
from houdi_runner.workspace.folder import Workspace, shown

_NAMES_REPORTED = 50


def restore(workspace: Workspace, point: Point, copies: Path) -> Undone:
    kept: set[Path] = set()
    for are_moves, run in groupby(reversed(point.differences), key=lambda difference: bool(difference.moved_to)):
        if are_moves:
            kept |= {path_of(move.moved_to) for move in run if not _move_back(workspace, move)}
        else:
            kept |= _put_all_back(workspace, {path_of(difference.path): difference for difference in run}, copies)
    done = {path_of(d.path): d for d in point.differences if path_of(d.moved_to or d.path) not in kept}
    restored = {path for path, difference in done.items() if difference.mode is not None or difference.moved_to}

    def names(paths: set[Path]) -> list[str]:
        return [shown(path) for path in sorted(paths)[:_NAMES_REPORTED]]

    return Undone(
        id=point.id, what=point.what, restored=names(restored), removed=names(set(done) - restored), kept=names(kept)
    )


def _move_back(workspace: Workspace, move: Difference) -> bool:
    source, destination = path_of(move.path), path_of(move.moved_to)
    there, here = workspace.status(destination), workspace.status(source)
    if here or not there:
        return bool(here and not there and str(here.st_ino) == move.identity)  # The rename itself had failed.
    with workspace.folder(destination.parent) as origin, workspace.folder(source.parent, create=True) as target:
        os.rename(destination.name, source.name, src_dir_fd=origin, dst_dir_fd=target)
    return True


def _put_all_back(workspace: Workspace, differences: dict[Path, Difference], copies: Path) -> set[Path]:
    """Returns what it left alone."""
    ours = sorted(path for path, was in differences.items() if fingerprint(workspace.status(path)) == was.after)
    kept = set(differences) - set(ours)
    for path in reversed(ours):
        try:
            _clear(workspace, path, differences[path].mode)
        except OSError:
            kept.add(path)
    for path in ours:
        was = differences[path]
        if was.mode is not None and path not in kept:
            try:
                _put_back(workspace, path, was.mode, was.modified_ns, copies / was.copy_name)
            except (NotADirectoryError, FileExistsError):
                kept.add(path)
    return kept


def _clear(workspace: Workspace, path: Path, mode: int | None) -> None:
    """Remove what stands in the way. A folder goes only if it is empty."""
    now = workspace.status(path)
    same_kind = now and mode and stat.S_IFMT(now.st_mode) == stat.S_IFMT(mode)
    if now and (not same_kind or stat.S_ISLNK(now.st_mode)):
        with workspace.folder(path.parent) as parent:
            (os.rmdir if stat.S_ISDIR(now.st_mode) else os.unlink)(path.name, dir_fd=parent)


def _put_back(workspace: Workspace, path: Path, mode: int, modified_ns: int, copy: Path) -> None:
    if stat.S_ISDIR(mode):
        with workspace.folder(path, create=True) as folder:
            os.fchmod(folder, stat.S_IMODE(mode))
        return
    if stat.S_ISREG(mode):
        with copy.open("rb") as source:
            workspace.write(path, source, replace=True, mode=mode)
    with workspace.folder(path.parent, create=True) as parent:
        if stat.S_ISLNK(mode):
            os.symlink(copy.read_bytes(), os.fsencode(path.name), dir_fd=parent)
        if stat.S_ISLNK(mode) or stat.S_ISREG(mode):
            os.utime(path.name, ns=(modified_ns, modified_ns), dir_fd=parent, follow_symlinks=False)
