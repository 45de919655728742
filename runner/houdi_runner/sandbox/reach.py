"""Which files a confined plan may read: paths that are open and paths that are hidden, of which the longer wins."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

Place = tuple[str, str]
"""A file system's device, and a path inside it: the same under every mount, and in every container."""
_SHARED_HOMES = ("/", "/bin", "/sbin", "/usr/sbin", "/usr/bin", "/dev", "/proc", "/run", "/tmp", "/nonexistent")
_WILDCARD = re.compile(r"[*?[]")


def is_under(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")


def real(path: str) -> str:
    """As the kernel resolves it, which is several times quicker than `realpath`. Unchanged if it leads nowhere."""
    try:
        handle = os.open(path, os.O_PATH)
    except OSError:
        return os.path.normpath(path)
    try:
        return os.readlink(f"/proc/self/fd/{handle}")
    finally:
        os.close(handle)


class Reach:
    """Its paths are real ones. Where the same path is both, it is hidden."""

    def __init__(self, readable: Iterable[str], hidden: Iterable[str] = (), *, names_show: bool = False) -> None:
        self.readable = sorted(set(map(real, readable)))
        self.rules = {**dict.fromkeys(self.readable, True), **dict.fromkeys(hidden, False)}
        self.names_show = names_show
        """What is hidden can still be listed and measured."""
        self.reads_everyones = False
        """A file's owner and mode do not matter."""

    def allows(self, path: str) -> bool:
        while path not in self.rules:
            if path in ("/", ""):
                return False
            path = path.rpartition("/")[0] or "/"
        return self.rules[path]

    def lists(self, path: str) -> bool:
        return self.names_show and any(is_under(path, folder) for folder in self.readable)

    def grants(self) -> Iterator[str]:
        """The same as a list of what is open, for Landlock, which cannot deny: around a hidden path, its siblings.

        A rule holds an inode. So a link is never granted, and nor is another name of a hidden file.
        """
        hidden = [path for path, allowed in self.rules.items() if not allowed]
        divided = {parent for path in hidden for parent in _parents(path) if self.allows(parent)}
        inodes = {_inode(path) for path in hidden}
        yield from (path for path in self.readable if self.rules[path] and path not in divided)
        for folder in divided:
            with suppress(OSError), os.scandir(folder) as entries:
                device = os.stat(folder).st_dev
                for entry in entries:
                    decided = entry.path in divided or entry.path in self.rules
                    if not (decided or entry.is_symlink() or (device, entry.inode()) in inodes):
                        yield entry.path


def found(patterns: Iterable[str]) -> set[str]:
    """The real paths of what exists."""
    return {real(path) for pattern in patterns for path in _matches(pattern)}


def _matches(pattern: str) -> list[str]:
    """Most are about programs that a given host does not have."""
    fixed, *wild = _WILDCARD.split(pattern, maxsplit=1)
    if not wild:
        return [pattern] if os.path.lexists(pattern) else []
    return glob.glob(pattern, include_hidden=True) if os.path.isdir(os.path.dirname(fixed) or "/") else []


def dot_entries(more_homes: Iterable[str], *, besides: str) -> set[str]:
    """Of every home. One that is a link hides where it leads, unless that is a device or holds the home itself."""
    homes = {*more_homes, *glob.glob("/home/*"), *(fields[5] for fields in _table("/etc/passwd", ":") if fields[5:])}
    hidden = set()
    for home in {real(home) for home in homes if os.path.isdir(home)} - {*_SHARED_HOMES, besides}:
        try:
            with os.scandir(home) as entries:
                dotted = [entry for entry in entries if entry.name.startswith(".")]
        except OSError:
            hidden.add(home)  # Its names could still be guessed.
            continue
        for entry in dotted:
            path = os.path.realpath(entry.path) if entry.is_symlink() else entry.path
            if not (is_under(home, path) or is_under(path, "/dev")):
                hidden.add(path)
    return hidden


def swap_files() -> set[str]:
    return {_unescaped(fields[0]) for fields in _table("/proc/swaps", None) if fields[1:2] == ["file"]}


class Mounts:
    """A bind mount gives a file a second path, and a container a third."""

    def __init__(self) -> None:
        rows = _table("/proc/self/mountinfo", " ")
        self._at = {_unescaped(row[4]): (row[2], _unescaped(row[3])) for row in rows}
        self._of_device: dict[str, list[tuple[str, str]]] = {}
        for point, (device, root) in self._at.items():
            self._of_device.setdefault(device, []).append((point, root))

    def place_of(self, path: str) -> Place:
        point = next((point for point in (path, *_parents(path)) if point in self._at), "/")
        device, root = self._at.get(point, ("", "/"))
        return device, _moved(path, point, root)

    def paths_of(self, place: Place) -> Iterator[str]:
        """Each path at which it shows whole."""
        device, inner = place
        return (_moved(inner, root, point) for point, root in self._of_device.get(device, ()) if is_under(inner, root))

    def parts_of(self, place: Place) -> Iterator[tuple[str, str]]:
        """Each mount of something inside it, and the rest of that one's path."""
        device, inner = place
        for point, root in self._of_device.get(device, ()):
            if root != inner and is_under(root, inner):
                yield point, root[len(inner) :]


def with_other_mounts(reach: Reach, mounts: Mounts) -> None:
    """Hide what is hidden wherever else it is mounted."""
    others = set()
    for path in [path for path, allowed in reach.rules.items() if not allowed and not is_under(path, "/dev")]:
        place = mounts.place_of(path)
        others |= {*mounts.paths_of(place)}
        others |= {point for point, rest in mounts.parts_of(place) if not reach.allows(path + rest)}
    reach.rules |= {path: False for path in others if path not in reach.rules and os.path.lexists(path)}


def _moved(path: str, old: str, new: str) -> str:
    return (new.rstrip("/") + path[len(old.rstrip("/")) :]).rstrip("/") or "/"


def _parents(path: str) -> Iterator[str]:
    while path != "/":
        path = path.rpartition("/")[0] or "/"
        yield path


def _inode(path: str) -> tuple[int, int] | None:
    with suppress(OSError):
        status = os.lstat(path)
        return status.st_dev, status.st_ino
    return None


def _table(path: str, separator: str | None) -> list[list[str]]:
    with suppress(OSError), open(path, "rb") as file:
        return [os.fsdecode(line).split(separator) for line in file.read().splitlines()]
    return []


def _unescaped(field: str) -> str:
    return re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), field) if "\\" in field else field
