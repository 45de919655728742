"""`chmod` and `touch`, on behalf of a confined program.

Landlock does not cover a file's mode or times, and seccomp cannot see paths. So those calls are put to the supervisor,
which opens the file itself, checks where it really is, and makes the change on that same open file. The program never
gets to make the call, so there is nothing to swap between the check and the use.
"""

import errno
import os
from collections.abc import Callable

from houdi_runner.sandbox import seccomp
from houdi_runner.sandbox.kernel import syscall
from houdi_runner.sandbox.listener import CURRENT_FOLDER, Call

_NO_FOLLOW = 0x100
_PLACES = {"chmod": (None, 0, 1), "fchmod": (0, None, 1), "fchmodat": (0, 1, 2), "utimensat": (0, 1, 2)}
"""Which arguments are the folder, the path and the new value."""


def answer(call: Call, may_change: Callable[[str], bool]) -> None:
    try:
        _perform(call, may_change)
    except (OSError, OverflowError) as error:
        call.finish(getattr(error, "errno", None) or errno.EACCES)
    else:
        call.finish()


def _perform(call: Call, may_change: Callable[[str], bool]) -> None:
    folder, path, value = _PLACES[call.name]
    on_the_link = call.name == "utimensat" and call.arguments[1] and call.arguments[3] & _NO_FOLLOW
    target = os.open(call.path(folder, path), os.O_PATH | (os.O_NOFOLLOW if on_the_link else 0))
    try:
        handle = f"/proc/self/fd/{target}"
        if not may_change(os.readlink(handle)):
            raise PermissionError(errno.EACCES, "not writable from here")
        if call.name == "utimensat":
            times = call.memory(value, 32).ljust(32, b"\0") if call.arguments[value] else None
            syscall(seccomp.numbers(seccomp.SUPERVISED)[call.name], CURRENT_FOLDER, handle.encode(), times, 0)
        else:
            os.chmod(handle, call.arguments[value] & 0o777)  # Never setuid.
    finally:
        os.close(target)
