"""The system calls that Python does not wrap."""

import ctypes
import os
import sys

_libc = ctypes.CDLL(None, use_errno=True)
_libc.syscall.argtypes = [ctypes.c_void_p] * 5  # A number, bytes or None: each fills a whole register.

SET_PARENT_DEATH_SIGNAL = 1
SET_CHILD_SUBREAPER = 36
_SET_NO_NEW_PRIVS = 38
_DROP_BOUNDING_CAPABILITY = 24
_CAPABILITY_VERSION = 0x20080522
_READ_ANY_FILE = 2
"""CAP_DAC_READ_SEARCH."""
_OVER_FILES_AND_PORTS = sum(1 << number for number in (0, 1, 3, 4, 6, 7, 10, 13))
"""CAP_CHOWN, DAC_OVERRIDE, FOWNER, FSETID, SETGID, SETUID, NET_BIND_SERVICE and NET_RAW."""
_NEW_USER_NAMESPACE = 0x10000000
_HOST_NAMESPACES = ("cgroup", "ipc", "uts", "net", "mnt")


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def syscall(number: int, *arguments: int | bytes | None) -> int:
    return _checked(_libc.syscall(number, *arguments, *(0,) * (4 - len(arguments))))


def prctl(option: int, value: int) -> int:
    return _checked(_libc.prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0))))


def join(namespace: int) -> None:
    """It closes the descriptor."""
    _checked(_libc.setns(namespace, 0))
    os.close(namespace)


def enter_host() -> None:
    """From a container that shares the host's processes, so that process 1 is the host's."""
    for namespace in [os.open(f"/proc/1/ns/{name}", os.O_RDONLY) for name in _HOST_NAMESPACES]:
        join(namespace)


def new_user_namespace() -> None:
    _checked(_libc.unshare(_NEW_USER_NAMESPACE))


def reads_everyones_files() -> bool:
    return sys.platform == "linux" and bool(_held() >> _READ_ANY_FILE & 1)


def _held() -> int:
    """The first 32 of its effective capabilities, as bits."""
    capabilities = (ctypes.c_uint32 * 6)()
    _checked(_libc.capget((ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0), capabilities))
    return int(capabilities[0])


def forbid_new_privileges() -> None:
    prctl(_SET_NO_NEW_PRIVS, 1)


def drop_privileges(*, keep_reading: bool = False) -> None:
    """For good: not even executing a setuid program, or being root, gives any back."""
    _keep_only(keep_reading << _READ_ANY_FILE)


def drop_system_privileges() -> None:
    """Root keeps its rights over files and ports. With the rest it reads any `/proc/PID/environ`, Landlock or not."""
    _keep_only(_held() & _OVER_FILES_AND_PORTS)


def _keep_only(kept: int) -> None:
    forbid_new_privileges()
    for capability in (number for number in range(64) if not kept >> number & 1):
        try:
            prctl(_DROP_BOUNDING_CAPABILITY, capability)
        except OSError:
            break  # Past the last one, or unprivileged already.
    _checked(_libc.capset((ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)(kept, kept, kept)))
