"""A seccomp filter for what Landlock leaves open: sockets, other processes, and the metadata of files."""

import ctypes
import errno
import os
import struct
from functools import cache
from typing import NamedTuple

from houdi_runner.sandbox.kernel import syscall

# The audit code of each machine that we know, and its column in the table below.
MACHINES = {"x86_64": (0xC000003E, 0), "aarch64": (0xC00000B7, 1)}
_NEWEST_REVIEWED = 452
"""Later calls answer "not implemented", so a new kernel cannot open a hole. Libraries fall back on older ones."""

_Numbers = dict[str, tuple[int, int]]
"""A call's number on each machine, or -1 where it does not exist."""
# fmt: off
_FORBIDDEN: _Numbers = {
    "socket": (41, 198), "connect": (42, 203), "bind": (49, 200),
    "ptrace": (101, 117), "process_vm_readv": (310, 270), "process_vm_writev": (311, 271), "pidfd_getfd": (438, 438),
    "process_madvise": (440, 440), "migrate_pages": (256, 238), "move_pages": (279, 239), "kcmp": (312, 272),
    "setpriority": (141, 140), "ioprio_set": (251, 30), "sched_setparam": (142, 118),
    "sched_setscheduler": (144, 119), "sched_setaffinity": (203, 122), "sched_setattr": (314, 274),
    "setsid": (112, 157), "setpgid": (109, 154),  # So that none can slip away from the supervisor.
    "unshare": (272, 97), "setns": (308, 268), "bpf": (321, 280), "perf_event_open": (298, 241),
    "userfaultfd": (323, 282), "syslog": (103, 116), "add_key": (248, 217), "request_key": (249, 218),
    "keyctl": (250, 219), "inotify_add_watch": (254, 27), "fanotify_init": (300, 262), "truncate": (76, 45),
    "shmget": (29, 194), "shmat": (30, 196), "shmctl": (31, 195), "semget": (64, 190), "semop": (65, 193),
    "semctl": (66, 191), "semtimedop": (220, 192), "msgget": (68, 186), "msgsnd": (69, 189), "msgrcv": (70, 188),
    "msgctl": (71, 187), "mq_open": (240, 180), "mq_unlink": (241, 181), "open_by_handle_at": (304, 265),
}
_ABSENT: _Numbers = {
    "io_uring_setup": (425, 425), "clone3": (435, 435), "openat2": (437, 437), "memfd_create": (319, 279),
    "memfd_secret": (447, 447), "fchmodat2": (452, 452), "utime": (132, -1), "utimes": (235, -1),
    "futimesat": (261, -1), "pidfd_send_signal": (424, 424),
}
_NOT_SUPPORTED: _Numbers = {
    "setxattr": (188, 5), "lsetxattr": (189, 6), "fsetxattr": (190, 7), "getxattr": (191, 8), "lgetxattr": (192, 9),
    "removexattr": (197, 14), "lremovexattr": (198, 15), "fremovexattr": (199, 16), "fallocate": (285, 47),
}
# An owner never changes. These report success because tar and cp -p, as root, fail otherwise.
_IGNORED: _Numbers = {"chown": (92, -1), "fchown": (93, 55), "lchown": (94, -1), "fchownat": (260, 54)}
SIGNALS: _Numbers = {
    "kill": (62, 129), "tkill": (200, 130), "tgkill": (234, 131), "rt_sigqueueinfo": (129, 138),
    "rt_tgsigqueueinfo": (297, 240),
}
# The next two matter only to a witness: Landlock decides the first, and the second need capabilities.
NAMING: _Numbers = {
    "mkdir": (83, -1), "mkdirat": (258, 34), "mknod": (133, -1), "mknodat": (259, 33), "symlink": (88, -1),
    "symlinkat": (266, 36), "link": (86, -1), "linkat": (265, 37), "unlink": (87, -1), "unlinkat": (263, 35),
    "rmdir": (84, -1), "rename": (82, -1), "renameat": (264, 38), "renameat2": (316, 276),
}
_PRIVILEGED: _Numbers = {
    "mount": (165, 40), "umount2": (166, 39), "fsopen": (430, 430), "swapon": (167, 224), "swapoff": (168, 225),
    "reboot": (169, 142), "sethostname": (170, 161), "settimeofday": (164, 170), "clock_settime": (227, 112),
    "init_module": (175, 105), "finit_module": (313, 273), "delete_module": (176, 106),
}
SUPERVISED: _Numbers = {"chmod": (90, -1), "fchmod": (91, 52), "fchmodat": (268, 53), "utimensat": (280, 88)}
_BY_ARGUMENT: _Numbers = {
    "open": (2, -1), "openat": (257, 56), "clone": (56, 220), "socketpair": (53, 199), "prlimit64": (302, 261),
    "ioctl": (16, 29), "fcntl": (72, 25), "seccomp": (317, 277), "creat": (85, -1),
}
# fmt: on

_LOAD, _AND, _IF_EQUAL, _IF_ABOVE, _RETURN = 0x20, 0x54, 0x15, 0x25, 0x06
_ALLOW, _ASK_SUPERVISOR, _FAIL_WITH, _KILL = 0x7FFF0000, 0x7FC00000, 0x00050000, 0x80000000
_ALL = 0xFFFFFFFF
_NEW_USER_NAMESPACE = 0x10000000
_Instruction = tuple[int, int, int, int]
_NETWORKS = (2, 10, 16, 17)
"""IPv4, IPv6, netlink and raw packets."""
_SET_FILE_FLAGS, _GET_FILE_FLAGS = 0x40086602, 0x80086601
_NEW_LISTENER = 8
_Rule = tuple[str, int, int, int, int]
"""For this call, if this argument under this mask has this value, give this verdict. The first that fits counts."""
_DENIED = _FAIL_WITH | errno.EACCES


class Filter(NamedTuple):
    may_write: bool = False
    """Changes of mode and time are put to the supervisor."""
    scoped_signals: bool = False
    """Landlock keeps signals inside."""
    witnessed: bool = False
    """Whatever may be refused is put to the supervisor, which also keeps signals inside."""
    lists_everything: bool = False
    """No folder can be refused, so opening one needs no witness."""


def numbers(table: _Numbers) -> dict[str, int]:
    column = MACHINES[os.uname().machine][1]
    return {name: both[column] for name, both in table.items() if both[column] >= 0}


@cache
def _known() -> dict[str, int]:
    tables = (_FORBIDDEN, _ABSENT, _NOT_SUPPORTED, _IGNORED, SIGNALS, NAMING, _PRIVILEGED, SUPERVISED, _BY_ARGUMENT)
    return {name: number for table in tables for name, number in numbers(table).items()}


@cache
def names() -> dict[int, str]:
    return {number: name for name, number in _known().items()}


def install(wanted: Filter) -> int | None:
    """Returns the descriptor on which calls are put to the supervisor, if any are."""
    program = compiled(wanted)
    buffer = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(buffer))
    listens = wanted.may_write or wanted.witnessed
    listener = syscall(_known()["seccomp"], 1, _NEW_LISTENER if listens else 0, header)
    return listener if listens else None


def compiled(wanted: Filter) -> bytes:
    program: list[_Instruction] = [
        (_LOAD, 0, 0, 4),
        (_IF_EQUAL, 1, 0, MACHINES[os.uname().machine][0]),
        (_RETURN, 0, 0, _KILL),  # A 32-bit call, whose numbers mean other things.
        (_LOAD, 0, 0, 0),
        (_IF_ABOVE, 0, 1, _NEWEST_REVIEWED),
        (_RETURN, 0, 0, _FAIL_WITH | errno.ENOSYS),
    ]
    known = _known()
    for call, place, mask, value, verdict in _argument_rules(wanted):
        if call in known:
            program += [
                (_IF_EQUAL, 0, 5, known[call]),
                (_LOAD, 0, 0, 16 + 8 * place),
                (_AND, 0, 0, mask),
                (_IF_EQUAL, 0, 1, value),
                (_RETURN, 0, 0, verdict),
                (_LOAD, 0, 0, 0),
            ]
    for call, verdict in _verdicts(wanted).items():
        if call in known:
            program += [(_IF_EQUAL, 0, 1, known[call]), (_RETURN, 0, 0, verdict)]
    return b"".join(struct.pack("HBBI", *instruction) for instruction in (*program, (_RETURN, 0, 0, _ALLOW)))


def _verdicts(wanted: Filter) -> dict[str, int]:
    """For the calls that no argument rule has decided."""
    verdicts = {
        **dict.fromkeys((*_FORBIDDEN, "prlimit64", *(() if wanted.scoped_signals else SIGNALS)), _DENIED),
        **dict.fromkeys(_ABSENT, _FAIL_WITH | errno.ENOSYS),
        **dict.fromkeys(_NOT_SUPPORTED, _FAIL_WITH | errno.EOPNOTSUPP),
        **dict.fromkeys(_IGNORED, _FAIL_WITH),
        **dict.fromkeys(SUPERVISED, _ASK_SUPERVISOR if wanted.may_write else _DENIED),
        "ioctl": _FAIL_WITH | errno.ENOTTY,
    }
    if wanted.witnessed:
        attributes = [call for call in _NOT_SUPPORTED if "setxattr" in call or "removexattr" in call]
        others = ("open", "openat", "creat", "truncate", "socket", "connect")
        asked = (*SIGNALS, *NAMING, *_PRIVILEGED, *_IGNORED, *SUPERVISED, *attributes, *others)
        # With `setpgid`, `timeout` can signal its command without ending the plan.
        verdicts |= dict.fromkeys(asked, _ASK_SUPERVISOR) | dict.fromkeys(("setpgid", "getxattr", "lgetxattr"), _ALLOW)
    return verdicts


def _argument_rules(wanted: Filter) -> list[_Rule]:
    opens = (("open", 1), ("openat", 2))
    truncating = os.O_ACCMODE | os.O_TRUNC  # Before its version 3, Landlock lets a read-only open truncate.
    rules: list[_Rule] = [
        *((call, place, truncating, os.O_TRUNC | mode, _DENIED) for call, place in opens for mode in (0, 3)),
        ("clone", 0, _NEW_USER_NAMESPACE, _NEW_USER_NAMESPACE, _DENIED),
        ("socketpair", 1, 0xE, 2, _DENIED),  # A datagram socket can send to any address without connecting.
        ("prlimit64", 0, _ALL, 0, _ALLOW),  # Its own limits.
        ("ioctl", 1, 0xFF00, 0x5400, _ALLOW),  # "Is this a terminal?" and the like. There is none to reach.
        ("ioctl", 1, _ALL, _GET_FILE_FLAGS, _ALLOW),
        *(("fcntl", 1, _ALL, command, _DENIED) for command in (8, 15, 1024, 1026)),  # Signal owners, leases, watches.
        (
            "seccomp",
            1,
            _NEW_LISTENER,
            _NEW_LISTENER,
            _DENIED,
        ),  # It could answer in the supervisor's place.
    ]
    if wanted.witnessed:
        folder = os.O_DIRECTORY | os.O_ACCMODE
        rules += [
            *((call, place, os.O_PATH, os.O_PATH, _ALLOW) for call, place in opens),
            *((call, place, folder, os.O_DIRECTORY, _ALLOW) for call, place in opens if wanted.lists_everything),
            ("ioctl", 1, _ALL, _SET_FILE_FLAGS, _ASK_SUPERVISOR),
            # A local stream socket is useless until it connects, and the witness can then say to what.
            *(("socket", 0, _ALL, family, _ASK_SUPERVISOR) for family in _NETWORKS),
            *(("socket", 0, 1 << bit, 1 << bit, _DENIED) for bit in range(1, 8)),
            ("socket", 1, 0xF, 1, _ALLOW),
            ("socket", 0, 0, 0, _DENIED),
        ]
    return rules
