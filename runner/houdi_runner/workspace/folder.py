"""Reaching files in the workspace by name, with no way out.

A name is first resolved, links and all, and refused if it leads outside. It is then opened one component at a time from
the workspace's own descriptor, following no link, so that swapping a folder for a link in between gains nothing.
"""

import errno
import os
import re
import secrets
import shutil
import stat
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from houdi_common.causes import cause_of
from houdi_common.text import shorten
from houdi_runner.errors import Failed, Refused

_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
_CAUSES = {
    errno.ENOENT: "no existe",
    errno.EEXIST: "ya existe",
    errno.EISDIR: "es una carpeta",
    errno.ENOTDIR: "pasa por algo que no es una carpeta",
    errno.ELOOP: "pasa por un enlace que no puedo seguir",
    errno.EACCES: "no me da permiso",
    errno.EPERM: "no me da permiso",
    errno.ENAMETOOLONG: "es un nombre demasiado largo",
    errno.ENOSPC: "no cabe: el disco está lleno",
    errno.EROFS: "está en un disco de solo lectura",
}


def shown(path: Path | str) -> str:
    """A name that is not UTF-8 is taken for Latin-1, as `locate` takes it back."""
    return re.sub("[\udc80-\udcff]", lambda byte: chr(ord(byte[0]) - 0xDC00), str(path))


@contextmanager
def explaining(path: Path | str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = _CAUSES.get(error.errno or 0, f"dio un error: {cause_of(error)}")
        raise Failed(f"«{shorten(shown(path), 200)}» {cause}.") from None


class Workspace:
    """Its methods take the relative paths that `locate` returns."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def locate(self, name: str, *, follow: bool = True) -> Path:
        """With `follow` off, a final link is itself what is named, as for moving or deleting it."""
        if "\0" in name or len(name) > 4096:
            raise Failed("Esa ruta no es válida.")
        given = Path(name)
        if given.parts[:1] == ("workspace",) and not os.path.lexists(self.root / "workspace"):
            given = Path(*given.parts[1:])
        path = self.root
        for part in given.parts:
            path /= self._spelling(path, part)
        keep_last = not follow and path.name != ".." and path != self.root
        real = Path(os.path.realpath(path.parent), path.name) if keep_last else Path(os.path.realpath(path))
        if given.parts[:1] == ("~",) or not real.is_relative_to(self.root):
            raise Refused(f"«{shorten(name, 200)}» queda fuera del workspace.")
        return real.relative_to(self.root)

    @contextmanager
    def folder(self, path: Path, *, create: bool = False) -> Iterator[int]:
        descriptor = os.open(self.root, _FOLDER)
        try:
            for part in path.parts:
                if create:
                    with suppress(FileExistsError):
                        os.mkdir(part, dir_fd=descriptor)
                inner = os.open(part, _FOLDER, dir_fd=descriptor)
                os.close(descriptor)
                descriptor = inner
            yield descriptor
        finally:
            os.close(descriptor)

    def status(self, path: Path) -> os.stat_result | None:
        with suppress(FileNotFoundError, NotADirectoryError), self.folder(path.parent) as parent:
            return os.stat(path.name or ".", dir_fd=parent, follow_symlinks=False)
        return None

    def children(self, path: Path) -> Iterator[tuple[Path, os.stat_result]]:
        with self.folder(path) as folder, os.scandir(folder) as entries:
            for entry in entries:
                with suppress(FileNotFoundError):
                    yield path / entry.name, entry.stat(follow_symlinks=False)

    def walk(self, path: Path) -> Iterator[tuple[Path, os.stat_result]]:
        """`path`, if it exists, and all that is under it, each folder before its content."""
        pending = [(path, status)] if (status := self.status(path)) else []
        while pending:
            path, status = pending.pop()
            yield path, status
            if stat.S_ISDIR(status.st_mode):
                pending += self.children(path)

    def open(self, path: Path) -> BinaryIO:
        with self.folder(path.parent) as parent:
            # Non-blocking, or a named pipe would hang the job.
            descriptor = os.open(path.name or ".", os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=parent)
        mode = os.fstat(descriptor).st_mode
        if not stat.S_ISREG(mode):
            os.close(descriptor)
            raise Failed(f"«{shown(path)}» {'es una carpeta' if stat.S_ISDIR(mode) else 'no es un archivo común'}.")
        return os.fdopen(descriptor, "rb")

    def write(self, path: Path, source: BinaryIO, *, replace: bool, mode: int | None = None) -> None:
        """A reader, or a crash, finds the old content or the new. A replaced file keeps its mode and owner."""
        draft = f".houdi-{secrets.token_hex(6)}"
        if (existing := self.status(path)) and mode is None:
            mode = existing.st_mode
        with self.folder(path.parent, create=True) as parent:
            descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666, dir_fd=parent)
            try:
                with os.fdopen(descriptor, "wb") as file:
                    shutil.copyfileobj(source, file)
                    file.flush()
                    if existing:
                        with suppress(PermissionError):
                            os.fchown(descriptor, existing.st_uid, existing.st_gid)
                    if mode is not None:
                        os.fchmod(descriptor, mode & 0o777)
                    os.fsync(descriptor)
                (os.replace if replace else os.link)(draft, path.name, src_dir_fd=parent, dst_dir_fd=parent)
            finally:
                with suppress(FileNotFoundError):
                    os.unlink(draft, dir_fd=parent)
            os.fsync(parent)

    def remove(self, path: Path) -> None:
        with self.folder(path.parent) as parent:
            if stat.S_ISDIR(os.stat(path.name, dir_fd=parent, follow_symlinks=False).st_mode):
                shutil.rmtree(path.name, dir_fd=parent)
            else:
                os.unlink(path.name, dir_fd=parent)

    def _spelling(self, folder: Path, name: str) -> str:
        """An accent can be one character or two. Use whichever form exists; for a new name, one."""
        composed = unicodedata.normalize("NFC", name)
        in_latin_1 = re.sub("[\x80-\xff]", lambda letter: chr(0xDC00 + ord(letter[0])), composed)
        forms = (name, composed, unicodedata.normalize("NFD", name), in_latin_1)
        return next((form for form in forms if os.path.lexists(folder / form)), composed)
