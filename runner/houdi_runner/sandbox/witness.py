"""Taking note of what a confined plan is refused, since its script may hide the errors.

For files the witness only watches, and the kernel's rules decide. What it decides itself (signals, sockets, owners)
depends on nothing that the caller could change meanwhile.
"""

import errno
import os
import re
import stat
from collections.abc import Callable
from contextlib import suppress

from houdi_runner.sandbox import metadata, seccomp
from houdi_runner.sandbox.listener import Call
from houdi_runner.sandbox.reach import Reach, is_under

_MOST_NOTES = 20
_NO_REPLACE = 1
_Place = tuple[int | None, int | None]
"""Which arguments are a folder's descriptor and a path."""
# fmt: off
_OPENS: dict[str, tuple[_Place, int | None]] = {
    "open": ((None, 0), 1), "openat": ((0, 1), 2), "creat": ((None, 0), None),
}
_CREATES: dict[str, _Place] = {
    "mkdir": (None, 0), "mkdirat": (0, 1), "mknod": (None, 0), "mknodat": (0, 1),
    "symlink": (None, 1), "symlinkat": (1, 2), "link": (None, 1), "linkat": (2, 3),
}
_REMOVES: dict[str, _Place] = {"unlink": (None, 0), "unlinkat": (0, 1), "rmdir": (None, 0)}
_RENAMES: dict[str, tuple[_Place, _Place]] = {
    "rename": ((None, 0), (None, 1)), "renameat": ((0, 1), (2, 3)), "renameat2": ((0, 1), (2, 3)),
}
_ALTERS: dict[str, _Place] = {
    "chown": (None, 0), "lchown": (None, 0), "fchown": (0, None), "fchownat": (0, 1), "truncate": (None, 0),
    "setxattr": (None, 0), "lsetxattr": (None, 0), "fsetxattr": (0, None),
    "removexattr": (None, 0), "lremovexattr": (None, 0), "fremovexattr": (0, None), "ioctl": (0, None),
}
# fmt: on
_PROCESS_SECRETS = re.compile(r"/proc/(\d+)/(?:task/\d+/)?(?:environ|mem)")
_NAME_SERVICES = ("/var/run/nscd/", "/run/systemd/userdb/", "/run/systemd/resolve/", "/var/lib/sss/", "/dev/log")
"""The C library tries these by itself, and does without."""
_EVERY_PROGRAM_OPENS = ("/lib/", "/usr/lib/", "/usr/share/locale/", "/etc/ld.so.cache")
"""Most of what a look opens, and not worth the time of a note."""
_ALWAYS_LISTED = ("ps", "top", "pgrep", "pidof", "w")
"""They open every process's environment, needed or not."""

Touching = Callable[[str, str | None], bool]
"""Told of a path that is about to change, and of where it moves to, if it does. False stops the change."""


class Witness:
    def __init__(self, reach: Reach, writable: list[str], session: int, touching: Touching | None) -> None:
        self.notes: list[tuple[str, str]] = []
        """Each is a kind of `houdi_common.work.commands.Denial`, and what was refused."""
        self._reach, self._writable, self._session, self._touching = reach, writable, session, touching

    def note(self, kind: str, what: str) -> None:
        if (kind, what) not in self.notes and sum(kind == known for known, _ in self.notes) < _MOST_NOTES:
            self.notes.append((kind, what))

    def answer(self, call: Call) -> None:
        if call.name in seccomp.SUPERVISED:
            metadata.answer(call, lambda path: self._may_change(path) and self._announce(path))
        elif call.name in seccomp.SIGNALS:
            self._signal(call)
        elif call.name in _OPENS or call.name in seccomp.NAMING:
            allowed = True
            with suppress(OSError, OverflowError, ValueError):  # A bad argument: the kernel says how.
                allowed = self._opening(call) if call.name in _OPENS else self._naming(call)
            call.allow() if allowed else call.finish(errno.EACCES)
        else:
            error = errno.EACCES
            with suppress(OSError, OverflowError, ValueError):
                error = self._never(call)
            call.finish(error)

    def _opening(self, call: Call) -> bool:
        place, flags_at = _OPENS[call.name]
        flags = os.O_WRONLY | os.O_CREAT if flags_at is None else call.arguments[flags_at]
        name = call.path(*place)
        if not flags & (os.O_ACCMODE | os.O_CREAT):
            self._reading(call, name)
            return True
        path = os.path.realpath(name)
        if path in ("/dev/null", "/dev/tty") or "/fd/pipe:" in path:
            return True
        if not (flags & os.O_CREAT or os.path.lexists(path) or not os.access(os.path.dirname(path), os.X_OK)):
            return True
        if self._may_change(path):
            return self._announce(path)
        return not stat.S_ISFIFO(os.stat(path).st_mode)  # A read-only mount does not stop a write to one.

    def _reading(self, call: Call, name: str) -> None:
        if name.startswith(_EVERY_PROGRAM_OPENS):
            return
        if name.startswith("/proc/") and not name.startswith(f"/proc/{call.pid}/"):
            found = _PROCESS_SECRETS.fullmatch(name)
            if found and os.getsid(int(found[1])) != self._session and _program(call) not in _ALWAYS_LISTED:
                self.note("read", name)
            return
        try:
            handle = os.open(name, os.O_PATH)
        except PermissionError:
            self.note("read", os.path.realpath(name))
            return
        try:
            path = os.readlink(f"/proc/self/fd/{handle}")
            if path.startswith("/") and not path.startswith(("/proc/", "/dev/tty")):
                allowed = self._reach.allows(path) or (
                    stat.S_ISDIR(os.fstat(handle).st_mode) and self._reach.lists(path)
                )
                if not (allowed and (self._reach.reads_everyones or os.access(path, os.R_OK))):
                    self.note("read", path)
        finally:
            os.close(handle)

    def _naming(self, call: Call) -> bool:
        if call.name in _RENAMES:
            source, target = (_entry(call.path(*place)) for place in _RENAMES[call.name])
            would_fail = call.name == "renameat2" and call.arguments[4] & _NO_REPLACE and os.path.lexists(target)
            if would_fail or _is_absent(source) or not (self._may_change(source) and self._may_change(target)):
                return True
            return self._announce(source, target)
        creates = call.name in _CREATES
        path = _entry(call.path(*(_CREATES if creates else _REMOVES)[call.name]))
        changes_nothing = os.path.lexists(path) if creates else _is_absent(path)
        return changes_nothing or not self._may_change(path) or self._announce(path)

    def _never(self, call: Call) -> int:
        """The error for a call that is never made."""
        if call.name in _ALTERS:
            inside = self._may_change(os.path.realpath(call.path(*_ALTERS[call.name])))
            if inside and "chown" in call.name:
                return 0  # An owner never changes, but tar and cp -p, as root, fail unless told that it did.
            return errno.EOPNOTSUPP if inside else errno.EPERM
        if call.name == "connect":
            address = os.fsdecode(call.memory(1, 110)[2:].lstrip(b"\0").partition(b"\0")[0])
            if not address.startswith(_NAME_SERVICES):
                self.note("socket", address)
        elif call.name == "socket":
            self.note("network", _program(call))
        else:
            self.note("system", _program(call))
        return errno.EACCES

    def _signal(self, call: Call) -> None:
        """A plan is a session that nothing can leave or join, led by the worker."""
        target = call.number(0)
        try:
            own = target == 0 or (abs(target) != self._session and os.getsid(abs(target)) == self._session)
        except OSError:
            call.finish(errno.ESRCH)
            return
        if own and target != -1:
            call.allow()
        elif call.name == "kill" and call.number(1) == 0:
            call.finish()  # It only asks whether the process exists.
        else:
            self.note("signal", str(target))
            call.finish(errno.EPERM)

    def _may_change(self, path: str) -> bool:
        allowed = any(is_under(path, folder) for folder in self._writable)
        if not allowed:
            self.note("write", path)
        return allowed

    def _announce(self, path: str, destination: str | None = None) -> bool:
        return self._touching is None or self._touching(path, destination)


def _entry(name: str) -> str:
    """Where a name is, following every link but its last."""
    folder, last = os.path.split(name.rstrip("/") or "/")
    return os.path.normpath(os.path.join(os.path.realpath(folder), last))


def _is_absent(path: str) -> bool:
    try:
        os.lstat(path)
    except OSError as error:
        return error.errno != errno.EACCES
    return False


def _program(call: Call) -> str:
    with open(f"/proc/{call.pid}/comm", "rb") as file:
        return os.fsdecode(file.read().strip())
