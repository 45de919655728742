"""Landlock: which files a process and all its descendants can open. It also keeps them out of other processes."""

import os
import stat
import struct
from collections.abc import Iterable
from contextlib import suppress

from houdi_runner.sandbox.kernel import syscall

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446

_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = 1, 2, 4, 8
_MAKE_DEVICE_OR_SOCKET = 64 | 512 | 2048
_TRUNCATE, _IOCTL = 1 << 14, 1 << 15
_READ = _READ_FILE | _READ_DIR
_FOR_FILES = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE
_RIGHTS_KNOWN = {1: 13, 2: 14, 3: 15, 4: 15}
SCOPES_SIGNALS = 6
"""The first version that keeps signals inside the sandbox."""

PROGRAMS = (
    *("/bin", "/sbin", "/lib", "/lib32", "/lib64"),
    *("/usr/bin", "/usr/sbin", "/usr/lib", "/usr/lib32", "/usr/lib64", "/usr/libexec"),
    *("/usr/local/bin", "/usr/local/sbin", "/usr/local/lib"),
)
# Of /etc, only what programs need in order to start and to name users and times.
SYSTEM_FACTS = (
    *("/usr/share", "/proc", "/sys/devices/system", "/sys/devices/virtual/thermal", "/sys/fs/cgroup"),
    *("/etc/ld.so.cache", "/etc/passwd", "/etc/group", "/etc/nsswitch.conf", "/etc/localtime", "/etc/magic"),
    *("/etc/os-release", "/run/utmp", "/dev/zero", "/dev/random", "/dev/urandom"),
)


def version() -> int:
    return syscall(_CREATE_RULESET, None, 0, 1)


def restrict(abi: int, *, programs: Iterable[str], readable: Iterable[str], writable: Iterable[str]) -> None:
    """To the system's programs and facts, and these."""
    facts = [os.path.realpath(path) for path in (*SYSTEM_FACTS, *readable)]
    _restrict(abi, {_READ | _EXECUTE: map(os.path.realpath, (*PROGRAMS, *programs)), _READ: facts}, writable)


def restrict_to(
    abi: int, usable: Iterable[str], *, listable: Iterable[str], writable: Iterable[str], network: bool = False
) -> None:
    """To these alone. What is `usable` can be read and run."""
    _restrict(abi, {_READ | _EXECUTE: usable, _READ_DIR: listable}, writable, network=network)


def hide(abi: int, open_paths: Iterable[str]) -> None:
    """Anything may be done under these, and elsewhere only listing."""
    handled = (1 << min(_RIGHTS_KNOWN.get(abi, 16), 15)) - 1 & ~_READ_DIR
    attributes = struct.pack("QQQ", handled, 0, 0)
    ruleset = syscall(_CREATE_RULESET, attributes, len(attributes), 0)
    for path in open_paths:
        _allow(ruleset, path, handled)
    syscall(_RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _restrict(abi: int, grants: dict[int, Iterable[str]], writable: Iterable[str], *, network: bool = False) -> None:
    handled = (1 << _RIGHTS_KNOWN.get(abi, 16)) - 1
    attributes = struct.pack("QQQ", handled, 3 if abi >= 4 and not network else 0, 3 if abi >= SCOPES_SIGNALS else 0)
    ruleset = syscall(_CREATE_RULESET, attributes, len(attributes), 0)
    writing = handled & ~(_EXECUTE | _MAKE_DEVICE_OR_SOCKET | _IOCTL)
    for rights, paths in {**grants, writing: (os.devnull, *writable)}.items():
        for path in paths:
            _allow(ruleset, path, rights)
    syscall(_RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _allow(ruleset: int, path: str, rights: int) -> None:
    try:
        target = os.open(path, os.O_PATH | os.O_NOFOLLOW)
    except OSError:
        return  # Not on this system.
    if not stat.S_ISDIR(os.fstat(target).st_mode):
        rights &= _FOR_FILES
    with suppress(OSError):  # Such as a mounted namespace, which takes no rule and so stays shut.
        syscall(_ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, target), 0)
    os.close(target)
