"""What the supervisor sets up for one look: what it may read, its scratch folder, and the stand-ins on its `PATH`."""

import errno
import fnmatch
import os
import shutil
from contextlib import suppress
from typing import Any

from houdi_common.limits import host as limits
from houdi_runner.sandbox import bubblewrap, kernel, landlock, reach, seccomp
from houdi_runner.sandbox.listener import Call
from houdi_runner.sandbox.probes import catalog, running
from houdi_runner.sandbox.probes.options import Caller, Denied
from houdi_runner.sandbox.witness import Witness

_SPOKEN = "/dev/null/houdi/"
"""No file can be under it. Opening one is how a stand-in speaks to the supervisor."""
_ROOM_NEEDED = 16_000_000


def _script(name: str) -> str:
    with open(os.path.join(os.path.dirname(__file__), name), encoding="utf-8") as file:
        return file.read()


_STAND_IN, _SUDO = _script("stand-in.sh"), _script("sudo.sh")


def reach_of(view: Any, *also: str) -> reach.Reach:
    """Built for each look, since its rules are about the files that exist now."""
    mounts = reach.Mounts()
    workspace = next(mounts.paths_of(view["workspace_place"]), "") if view["workspace_place"] else view["workspace"]
    hidden = reach.found(view["hidden"]) | reach.dot_entries(view["homes"], besides=workspace) | reach.swap_files()
    hidden |= {path for place in view["hidden_places"] for path in mounts.paths_of(place)}
    readable = [*landlock.PROGRAMS, *landlock.SYSTEM_FACTS, os.devnull, *filter(None, [workspace, *also])]
    # A database's own user could make one of these a link to anything.
    spared = [path for pattern in view["spared"] for path in reach.found([pattern]) if fnmatch.fnmatch(path, pattern)]
    readable += [*view["readable"], *(spared if "/" in view["readable"] else ())]
    whole = reach.Reach(readable, hidden, names_show=not view["bubblewrap"])
    reach.with_other_mounts(whole, mounts)
    whole.reads_everyones = kernel.reads_everyones_files()
    view["workspace"] = workspace
    return whole


class Look:
    def __init__(self, request: Any) -> None:
        self._view = view = request["confinement"]["view"]
        self._environment = dict(request["environment"])
        self._room = _make_room(view["rooms"])
        try:
            self.scratch, stand_ins = f"{self._room}/tmp", f"{self._room}/bin"
            self.reach = reach_of(view, self._room)
            self._programs = catalog.installed(self._environment["PATH"])
            self._furnish(stand_ins)
        except BaseException:
            self.close()
            raise
        self._endings: dict[int, int] = {}
        request["cwd"] = view["workspace"] or "/"
        request["confinement"]["writable"] = [self.scratch]
        request["environment"] |= {
            "PATH": f"{stand_ins}:{self._environment['PATH']}",
            **dict.fromkeys(("TMPDIR", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"), self.scratch),
            "GIT_CONFIG_GLOBAL": f"{self._room}/gitconfig",
            "GIT_OPTIONAL_LOCKS": "0",
            "PYTHONDONTWRITEBYTECODE": "1",
            "PYTHONNOUSERSITE": "1",
        }

    def confine(self, highest_abi: int) -> int | None:
        """In the worker. Returns the descriptor on which its calls are put to the supervisor."""
        if self._view["bubblewrap"]:
            bubblewrap.enter(self._view["bubblewrap"], self.reach, [self.scratch])
            os.chdir(self._view["workspace"] or "/")
        kernel.drop_privileges(keep_reading=self.reach.reads_everyones)
        if not self._view["bubblewrap"]:
            abi = min(landlock.version(), highest_abi)
            landlock.restrict_to(abi, self.reach.grants(), listable=self.reach.readable, writable=[self.scratch])
        lists_everything = self.reach.reads_everyones and self.reach.lists("/")
        return seccomp.install(seccomp.Filter(witnessed=True, lists_everything=lists_everything))

    def answers(self, call: Call, witness: Witness) -> bool:
        """Whether `call` came from a stand-in."""
        try:
            spoken = call.text(1) if call.name == "openat" else call.text(0) if call.name == "open" else ""
        except (OSError, OverflowError):
            return False
        if not spoken.startswith(_SPOKEN):
            return False
        word = spoken.removeprefix(_SPOKEN)
        if word in ("probe", "probe-as-root"):
            self._probe(call, witness, as_root=word != "probe")
        elif word == "ending" and call.pid in self._endings:
            _give(call, self._endings.pop(call.pid))
        else:
            if word == "needed-root":
                witness.note("root", "sudo")
            call.finish(errno.ENOENT)
        return True

    def is_overfull(self) -> bool:
        used = 0
        for folder, _, names in os.walk(self.scratch):
            for name in (".", *names):
                with suppress(OSError):
                    used += max(os.lstat(f"{folder}/{name}").st_blocks * 512, 4096)
        return used > limits.SCRATCH_BYTES

    def close(self) -> None:
        for folder, names, _ in os.walk(self._room):
            for name in names:
                if not os.path.islink(path := f"{folder}/{name}"):
                    os.chmod(path, 0o700)
        shutil.rmtree(self._room, ignore_errors=True)

    def _furnish(self, stand_ins: str) -> None:
        bash = shutil.which("bash", path=self._environment["PATH"])
        if bash is None:
            raise OSError("bash no está instalado en este equipo")
        os.mkdir(self.scratch)
        os.mkdir(stand_ins)
        files = {
            f"{self._room}/stand-in": f"#!{bash} -p\n{_STAND_IN}",
            f"{stand_ins}/sudo": f"#!{bash} -p\n{_SUDO}",
            f"{self._room}/gitconfig": "[safe]\n\tdirectory = *\n",
        }
        for name in catalog.ONLY_FOR.keys() & self._programs.keys():
            otherwise = f'[[ $1 = {catalog.ONLY_FOR[name]} ]] || exec "{self._programs[name]}" "$@"'
            files[f"{stand_ins}/{name}"] = f"#!{bash} -p\n{otherwise}\n{_STAND_IN}"
        for path, text in files.items():
            with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o700)) as file:
                file.write(text.encode())
        for name in self._programs.keys() - catalog.ONLY_FOR.keys():
            os.link(f"{self._room}/stand-in", f"{stand_ins}/{name}")

    def _probe(self, call: Call, witness: Witness, *, as_root: bool) -> None:
        process = f"/proc/{call.pid}"
        with open(f"{process}/cmdline", "rb") as file:
            words = [os.fsdecode(word) for word in file.read(limits.PLAN_CHARS).split(b"\0")[2:-1]] or [""]
        name = os.path.basename(words[0])
        caller = Caller(
            folder=os.readlink(f"{process}/cwd"),
            reach=self.reach,
            writable=(self.scratch, self._view["workspace"] or self.scratch),
            given=self._view["given"],
            local=self._view["local"],
        )
        (output, output_sink), (ending, ending_sink) = os.pipe(), os.pipe()
        try:
            if name not in self._programs:
                raise Denied("no es una sonda")
            command = catalog.PROBES[name](words[1:], caller)
        except Denied as denied:
            witness.note(denied.kind, " ".join([name, *words[1:]])[:200] if denied.kind == "probe" else denied.what)
            os.write(ending_sink, f"126\nhoudi: {name}: {str(denied)[:1000]}.\n".encode(errors="replace"))
        else:
            running.start(
                running.Run(self._programs[name], command, self._environment, self.reach, as_root),
                output_sink,
                ending_sink,
                one_stream=_destination(process, 1) == _destination(process, 2),
            )
        os.close(output_sink)
        os.close(ending_sink)
        self._endings[call.pid] = ending
        _give(call, output)


def _give(call: Call, descriptor: int) -> None:
    try:
        call.give(descriptor)
    finally:
        os.close(descriptor)


def _destination(process: str, stream: int) -> str:
    with suppress(OSError):
        return os.readlink(f"{process}/fd/{stream}")
    return str(stream)


def _make_room(candidates: list[str]) -> str:
    """In the first that has space and can hold programs. A full disk is one of the things that people look into."""
    for folder in candidates:
        with suppress(OSError):
            disk = os.statvfs(folder)
            if disk.f_bavail * disk.f_frsize >= _ROOM_NEEDED and not disk.f_flag & os.ST_NOEXEC:
                room = os.path.join(os.path.realpath(folder), f"houdi-look-{os.urandom(6).hex()}")
                os.mkdir(room, 0o700)
                return room
    raise OSError(f"no hay una carpeta temporal con espacio y permiso de ejecución ({', '.join(candidates)})")
