"""Starting a program that cannot open some paths, and is otherwise free: `[*command(paths), program, *arguments]`.

Landlock cannot deny, so the program is granted the hidden paths' siblings. It therefore cannot create, or later read, a
new entry directly in one of their parent folders. It cannot reach other processes' `/proc` or gain privileges either,
and it is told to end when the thread that started it does.
"""

import json
import os
import signal
import sys
from collections.abc import Sequence

from houdi_runner.sandbox import kernel, landlock
from houdi_runner.sandbox.reach import Mounts, Reach, with_other_mounts

_START = "import sys; sys.path.append(sys.argv[1]); import houdi_runner.sandbox.hiding as h; h.become(*sys.argv[2:])"


def command(hidden: Sequence[str], besides: Sequence[str] = ()) -> list[str]:
    """`besides` stay open though they are inside one of `hidden`. Use it only where `machine.unconfined` is None."""
    root = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
    return [sys.executable, "-I", "-S", "-c", _START, root, json.dumps([list(hidden), list(besides)])]


def become(paths: str, program: str, *arguments: str) -> None:
    hidden, besides = json.loads(paths)
    search = os.get_exec_path()  # Now, since it imports.
    reach = Reach(["/", *besides], map(os.path.realpath, hidden))
    with_other_mounts(reach, Mounts())
    kernel.drop_system_privileges()
    kernel.prctl(kernel.SET_PARENT_DEATH_SIGNAL, signal.SIGTERM)
    landlock.hide(landlock.version(), reach.grants())
    for path in [program] if "/" in program else [os.path.join(folder, program) for folder in search]:
        if os.path.isfile(path):
            os.execv(path, [program, *arguments])
    sys.exit(f"houdi: {program}: no se encontró el programa")
