"""Units and containers, asked about with fixed arguments and a name that has been checked."""

import json
import os
import re
import shlex
from typing import Any

from pydantic import Field

from houdi_common.records import Record
from houdi_common.watching.checks import PROGRAM_NAME, Check, Reading
from houdi_runner.watching.host import CannotAsk, Host

_LOOP_RESTARTS, _LOOP_SECONDS, _STABLE_SECONDS = 3, 600, 60
"""So many restarts within so long are a loop, until there has been none for a while."""
_UNIT_PROPERTIES = "LoadState,ActiveState,SubState,Result,Type,NRestarts"


class Restarts(Record):
    count: int
    at: list[float] = Field(default_factory=list)


def checked(name: str) -> str:
    if not re.fullmatch(PROGRAM_NAME, name):
        raise CannotAsk("ese no es el nombre de un servicio ni de un contenedor")
    return name


def unit_properties(host: Host, name: str) -> dict[str, str]:
    """`is-active` would say `inactive` of a misspelt one."""
    try:
        shown = host.ask("systemctl", "show", f"--property={_UNIT_PROPERTIES}", checked(name))
    except CannotAsk as error:
        raise CannotAsk("este equipo no usa systemd" if "not been booted" in str(error) else str(error)) from None
    properties = dict(line.split("=", 1) for line in shown.splitlines() if "=" in line)
    if properties.get("LoadState", "not-found") == "not-found" and properties.get("ActiveState") != "active":
        raise CannotAsk(f"systemd no conoce el servicio «{name}»")
    return properties


def unit(host: Host, check: Check, mark: str, now: float) -> Reading:
    found = unit_properties(host, check.target)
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


def inspected(host: Host, name: str) -> Any:
    try:
        return json.loads(host.ask(host.engine, "inspect", "--type", "container", checked(name)))[0]
    except CannotAsk as error:
        missing = "no such" in str(error).lower() and "no such file" not in str(error).lower()
        raise CannotAsk(f"no hay un contenedor «{name}»" if missing else str(error)) from None


def container(host: Host, check: Check, mark: str, now: float) -> Reading:
    try:
        found = inspected(host, check.target)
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


def restart_command(host: Host, check: Check) -> str:
    """After five starts in ten seconds, systemd refuses another until the unit's failures are reset."""
    name, sudo = shlex.quote(check.target), "" if os.geteuid() == 0 else "sudo -n "
    if check.subject == "unit":
        return f"{sudo}systemctl reset-failed {name}; {sudo}systemctl restart {name}"
    return f"{host.engine} restart {name}" if check.subject == "container" else ""
