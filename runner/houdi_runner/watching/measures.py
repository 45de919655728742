"""Checks that only measure: disk, memory, CPU, load and processes."""

import math
import os
import re
from contextlib import suppress
from pathlib import Path

import psutil

from houdi_common.causes import cause_of
from houdi_common.text import well_formed
from houdi_common.watching.checks import Check, Reading, unknown
from houdi_runner.watching.host import Host

_NAME_CHARS = 15
"""All that the kernel keeps of a process's name."""
_RUNS_AS = {"apache": "apache2 httpd", "postgresql": "postgres", "mysql": "mariadbd", "mongodb": "mongod"}
_INTERPRETER = re.compile(r"(?:python|pypy|node|nodejs|deno|bun|php|ruby|perl|java|dotnet|(?:ba|da|z)?sh)[\d.]*")
_CODE_FOLLOWS = ("-c", "-e", "--eval")
_TAKES_A_VALUE = ("-W", "-X", "-cp", "-classpath", "-r", "--require", "-d", "-o")


def disk(host: Host, check: Check, mount: str) -> Reading:
    """`mount` is the mount point that it was on before."""
    path, mounts = host.workspace / check.target, host.mounts()
    if mount and mount not in mounts:
        return Reading(state="failing", detail=f"{mount} ya no está montado")
    try:
        stats = os.statvfs(host.seen(path))
    except OSError as error:
        return unknown(f"no pude medir el disco de «{check.target or '.'}»: {cause_of(error)}")
    used = stats.f_blocks - stats.f_bfree
    space = math.ceil(100 * used / max(used + stats.f_bavail, 1))
    inodes = math.ceil(100 * (stats.f_files - stats.f_ffree) / stats.f_files) if stats.f_files else 0
    reading = check.compare(max(space, inodes) if check.condition == "above" else space)
    if inodes > space and (reading.state == "failing" or reading.borderline) and check.condition == "above":
        reading.detail = f"{inodes} % de los inodos en uso, y {space} % del espacio"
    reading.mark = mount or well_formed(max(filter(path.resolve().is_relative_to, mounts), key=len))
    return reading


def load(check: Check) -> Reading:
    if check.subject == "memory":
        ram = psutil.virtual_memory()
        return check.compare(round(100 - 100 * ram.available / ram.total))
    return check.compare(round(psutil.cpu_percent(1)) if check.subject == "cpu" else psutil.getloadavg()[0])


def process(check: Check, last_pid: str) -> Reading:
    """The one that was found last time is tried first, which spares reading them all."""
    name = check.target.lower()
    wanted = {name, f"{name}d", f"{name}-server", *_RUNS_AS.get(name, "").split()}
    for pid in [int(last_pid)] if last_pid.isdecimal() else []:
        if _is_one_of(pid, wanted):
            return Reading(state="ok", detail="está corriendo")
    if (found := next((pid for pid in psutil.pids() if _is_one_of(pid, wanted)), None)) is None:
        return Reading(state="failing", detail="no está corriendo")
    return Reading(state="ok", detail="está corriendo", mark=str(found))


def _is_one_of(pid: int, wanted: set[str]) -> bool:
    """People name the service: "Docker" runs as `dockerd`, "redis" as `redis-server`, and "bot" as `python bot.py`."""
    with suppress(psutil.Error):
        running = psutil.Process(pid)
        program, script = running.name().lower(), script_of(running).lower()
        as_script = {script, Path(script).name, Path(script).stem} if script else set()
        if program[:_NAME_CHARS] in {name[:_NAME_CHARS] for name in wanted} or wanted & as_script:
            return running.status() != psutil.STATUS_ZOMBIE
    return False


def script_of(running: psutil.Process) -> str:
    """What an interpreter is running: its script, jar or module. Empty for any other program."""
    program, *arguments = running.cmdline() or [""]
    if not _INTERPRETER.fullmatch(Path(program).name.lower()):
        return ""
    for before, argument in zip(["", *arguments], arguments, strict=False):
        if argument in _CODE_FOLLOWS or re.fullmatch(r"-[a-z]{1,3}c", argument):
            break
        if not argument.startswith("-") and argument != "run" and before not in _TAKES_A_VALUE:
            return well_formed(argument)
    return ""
