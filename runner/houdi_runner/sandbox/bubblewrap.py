"""Confining a look's files where the kernel has no Landlock.

bubblewrap builds a read-only view in which what is hidden is covered. The worker then joins that view, and goes on to
confine itself as it does anywhere else.
"""

import fcntl
import json
import os
import subprocess

from houdi_runner.sandbox import kernel
from houdi_runner.sandbox.reach import Reach, is_under

_OWNING_USER_NAMESPACE = 0xB701


def _covers(reach: Reach) -> list[str]:
    """Arguments that show what `reach` allows, and cover the rest."""
    arguments = []
    for path, allowed in sorted(reach.rules.items()):
        inherited = path != "/" and reach.allows(os.path.dirname(path))
        if allowed == inherited or not os.path.exists(path):
            continue
        if allowed:
            arguments += ["--ro-bind", path, path]
        elif path == "/dev":
            arguments += ["--dev", path]
        else:
            arguments += ["--tmpfs", path] if os.path.isdir(path) else ["--ro-bind", os.devnull, path]
    return arguments


def enter(program: str, reach: Reach, writable: list[str]) -> None:
    own = Reach([], ["/dev"])
    own.rules |= {path: allowed for path, allowed in reach.rules.items() if not _is_device(path)}
    view = _covers(own)
    made = [view[place + 1] for place, word in enumerate(view) if word in ("--tmpfs", "--dev")]
    if not own.allows("/"):
        view += [word for path in ("/bin", "/sbin", "/lib", "/lib64") for word in _same_link(path)]
        view += [] if "/dev" in made else ["--dev", "/dev"]
        made += ["/", "/dev"]
    view += [word for folder in writable for word in ("--bind", folder, folder)]
    view += [word for folder in made for word in ("--remount-ro", folder)]
    _join(program, view)


def _is_device(path: str) -> bool:
    return is_under(path, "/dev") and not is_under(path, "/dev/shm")


def _same_link(path: str) -> list[str]:
    return ["--symlink", os.readlink(path), path] if os.path.islink(path) else []


def _join(program: str, view: list[str]) -> None:
    facts, sink = os.pipe()
    pipe = subprocess.PIPE
    command = [program, "--info-fd", str(sink), *view, "/bin/cat"]
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, pass_fds=[sink], bufsize=0) as holder:
        os.close(sink)
        assert holder.stdin and holder.stdout and holder.stderr
        holder.stdin.write(b".")
        if not holder.stdout.read(1):
            raise OSError(holder.stderr.read().decode(errors="replace").strip())
        with open(facts, "rb") as file:
            mounts = os.open(f"/proc/{json.load(file)['child-pid']}/ns/mnt", os.O_RDONLY)
    if os.geteuid() == 0:
        _join_as_root(mounts)
    else:
        users = fcntl.ioctl(mounts, _OWNING_USER_NAMESPACE)
        kernel.join(users)
        kernel.join(mounts)


def _join_as_root(mounts: int) -> None:
    """A user namespace of its own keeps a look out of other processes' `/proc`. Every user in it is the real one."""
    worker, (waiting, ready) = os.getpid(), os.pipe()
    if (mapper := os.fork()) == 0:
        try:
            os.close(ready)
            os.read(waiting, 1)
            for name in ("uid_map", "gid_map"):
                with open(f"/proc/self/{name}", "rb") as own, open(f"/proc/{worker}/{name}", "wb") as theirs:
                    theirs.write(b"".join(b"%s %s %s\n" % (row[0], row[0], row[2]) for row in map(bytes.split, own)))
            os._exit(0)
        finally:
            os._exit(1)
    kernel.join(mounts)
    kernel.new_user_namespace()
    os.close(ready)
    os.close(waiting)
    if os.waitpid(mapper, 0)[1]:
        raise OSError("no pude crear un espacio de nombres de usuario")
