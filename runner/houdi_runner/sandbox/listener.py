"""The system calls that seccomp puts to the supervisor, and the answers that it can give."""

import ctypes
import fcntl
import os
import struct
from contextlib import suppress

from houdi_runner.sandbox import seccomp

_RECEIVE, _SEND, _ADD_DESCRIPTOR, _SET_FLAGS = 0xC0502100, 0xC0182101, 0x40182103, 0x40082104
_REQUEST = struct.Struct("QIIiIQ6Q")
_CONTINUE = 1
CURRENT_FOLDER = -100
_PATH_MAX = 4096


def answer_on_the_same_core(listener: int) -> None:
    """Linux 6.6 and later can, which makes each answer several times quicker."""
    with suppress(OSError):
        fcntl.ioctl(listener, _SET_FLAGS, 1)


class Call:
    """The caller waits until one of `allow`, `finish` and `give` is used. Raises `OSError` if it has been killed."""

    def __init__(self, listener: int) -> None:
        buffer = bytearray(_REQUEST.size)
        fcntl.ioctl(listener, _RECEIVE, buffer)
        self._listener = listener
        self._id, self.pid, _, number, _, _, *self.arguments = _REQUEST.unpack(buffer)
        self.name = seccomp.names()[number]
        self._texts: dict[int, str] = {}

    def number(self, place: int) -> int:
        return ctypes.c_int(self.arguments[place]).value

    def memory(self, place: int, size: int) -> bytes:
        """What an argument points at. The caller can change it afterwards, so no `allow` may depend on it."""
        memory = os.open(f"/proc/{self.pid}/mem", os.O_RDONLY)
        try:
            return os.pread(memory, size, self.arguments[place])
        finally:
            os.close(memory)

    def text(self, place: int) -> str:
        if self.arguments[place] and place not in self._texts:
            self._texts[place] = os.fsdecode(self.memory(place, _PATH_MAX).partition(b"\0")[0])
        return self._texts.get(place, "")

    def path(self, folder: int | None, place: int | None) -> str:
        """A name by which the supervisor reaches the same file. `folder` and `place` are among the arguments."""
        name = "" if place is None else self.text(place)
        own = f"/proc/{self.pid}"
        if name.startswith("/"):
            for prefix, meant in _OWN.items():
                if name.startswith(prefix):
                    return own + meant + name[len(prefix) :]
            return name
        at = CURRENT_FOLDER if folder is None else self.number(folder)
        start = f"{own}/cwd" if at == CURRENT_FOLDER else f"{own}/fd/{at}"
        return f"{start}/{name}" if name else start

    def allow(self) -> None:
        """The kernel's other rules still apply."""
        self._send(0, 0, _CONTINUE)

    def finish(self, error: int = 0) -> None:
        self._send(0, -error, 0)

    def give(self, descriptor: int) -> None:
        """As the result of an `open`."""
        request = bytearray(struct.pack("QIIII", self._id, 0, descriptor, 0, 0))
        self._send(fcntl.ioctl(self._listener, _ADD_DESCRIPTOR, request), 0, 0)

    def _send(self, value: int, error: int, flags: int) -> None:
        fcntl.ioctl(self._listener, _SEND, struct.pack("QqiI", self._id, value, error, flags))


_OWN = {"/proc/self/": "/", "/dev/fd/": "/fd/", "/dev/stdin": "/fd/0", "/dev/stdout": "/fd/1", "/dev/stderr": "/fd/2"}
