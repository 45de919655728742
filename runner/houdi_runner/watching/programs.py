"""Units and containers, asked about with fixed arguments and a name that has been checked."""

import json
import os
import re
import shlex
import shutil
import subprocess
from typing import Any

from pydantic import Field

from houdi_common.decoding import decode
from houdi_common.limits import watches as limits
from houdi_common.records import Record
from houdi_common.text import shorten
from houdi_common.watching.checks import PROGRAM_NAME, Check, Reading
from houdi_runner.sandbox.client import PATH

_LOOP_RESTARTS, _LOOP_SECONDS, _STABLE_SECONDS = 3, 600, 60
"""So many restarts within so long are a loop, until there has been none for a while."""
_UNIT_PROPERTIES = "LoadState,ActiveState,SubState,Result,Type,NRestarts"


class CannotAsk(Exception):
    """Its text, in Spanish, says why."""


class Restarts(Record):
    count: int
    at: list[float] = Field(default_factory=list)


def find(program: str) -> str | None:
    return shutil.which(program, path=f"{os.environ.get('PATH', '')}:{PATH}".lstrip(":"))


def engine() -> str:
    return "podman" if find("podman") and not find("docker") else "docker"


def ask(program: str, *arguments: str, with_errors: bool = False) -> str:
    if (path := find(program)) is None:
        raise CannotAsk(f"este equipo no tiene {program}")
    environment = {name: os.environ[name] for name in ("HOME", "XDG_RUNTIME_DIR") if name in os.environ}
    try:
        done = subprocess.run(
            [path, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT if with_errors else subprocess.PIPE,
            env={**environment, "PATH": PATH, "LANG": "C.UTF-8"},
            timeout=limits.CHECK_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise CannotAsk(f"{program} no respondió a tiempo") from None
    if done.returncode:
        said = " ".join(decode(done.stderr or done.stdout).text.split())
        raise CannotAsk(f"{program} falló: {shorten(said, 200) or f'código {done.returncode}'}")
    return decode(done.stdout).text


def checked(name: str) -> str:
    if not re.fullmatch(PROGRAM_NAME, name):
        raise CannotAsk("ese no es el nombre de un servicio ni de un contenedor")
    return name


def unit_properties(name: str) -> dict[str, str]:
    """`is-active` would say `inactive` of a misspelt one."""
    shown = ask("systemctl", "show", f"--property={_UNIT_PROPERTIES}", checked(name))
    properties = dict(line.split("=", 1) for line in shown.splitlines() if "=" in line)
    if properties.get("LoadState", "not-found") == "not-found" and properties.get("ActiveState") != "active":
        raise CannotAsk(f"systemd no conoce el servicio «{name}»")
    return properties


def unit(check: Check, mark: str, now: float) -> Reading:
    found = unit_properties(check.target)
    state, sub, result = (found.get(name, "") for name in ("ActiveState", "SubState", "Result"))
    problem = None
    if found.get("Type") == "oneshot" and state != "failed":
        return Reading(state="ok", detail="su última ejecución no falló")
    if sub == "auto-restart":
        problem = "systemd lo está reiniciando"
    elif state not in ("active", "reloading", "refreshing"):
        problem = {"failed": f"falló ({result})", "activating": "no termina de arrancar"}.get(state, "está detenido")
    restarts = found.get("NRestarts", "")
    return _unless_looping(problem, "está activo", int(restarts) if restarts.isdecimal() else 0, mark, now)


def inspected(name: str) -> Any:
    try:
        return json.loads(ask(engine(), "inspect", "--type", "container", checked(name)))[0]
    except CannotAsk as error:
        missing = "no such" in str(error).lower() and "no such file" not in str(error).lower()
        raise CannotAsk(f"no hay un contenedor «{name}»" if missing else str(error)) from None


def container(check: Check, mark: str, now: float) -> Reading:
    try:
        found = inspected(check.target)
    except CannotAsk as error:
        if mark and str(error).startswith("no hay"):
            return Reading(state="failing", detail="ya no existe")
        raise
    state, problem = found["State"], None
    if state["Status"] == "restarting":
        problem = "se está reiniciando"
    elif state["Status"] != "running":
        how = "se quedó sin memoria" if state.get("OOMKilled") else f"código {state.get('ExitCode')}"
        problem = "está en pausa" if state["Status"] == "paused" else f"está detenido ({how})"
    elif (state.get("Health") or {}).get("Status") == "unhealthy":
        problem = "corre, pero no está sano (unhealthy)"
    return _unless_looping(problem, "está corriendo", found.get("RestartCount", 0), mark, now)


def _unless_looping(problem: str | None, well: str, count: int, mark: str, now: float) -> Reading:
    """A crash loop often reads as running, so the count of restarts is compared."""
    before = Restarts.loads(mark) if mark else Restarts(count=count)
    earlier = [at for at in before.at if count >= before.count and 0 <= now - at < _LOOP_SECONDS]
    recent = [*earlier, *[now] * min(count - before.count, _LOOP_RESTARTS)][-_LOOP_RESTARTS:]
    if len(recent) == _LOOP_RESTARTS and now - recent[-1] < _STABLE_SECONDS:
        problem = f"se reinicia en bucle: ya van {count} veces"
    mark = Restarts(count=count, at=recent).dumps()
    return Reading(state="failing" if problem else "ok", detail=problem or well, mark=mark)


def restart_command(check: Check) -> str:
    """After five starts in ten seconds, systemd refuses another until the unit's failures are reset."""
    name, sudo = shlex.quote(check.target), "" if os.geteuid() == 0 else "sudo -n "
    if check.subject == "unit":
        return f"{sudo}systemctl reset-failed {name}; {sudo}systemctl restart {name}"
    return f"{engine()} restart {name}" if check.subject == "container" else ""
