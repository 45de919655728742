"""What listens on this host's ports, and under which names a person would watch it."""

import os
import re
from contextlib import suppress
from pathlib import Path

import psutil

from houdi_common.text import well_formed
from houdi_runner.watching import measures
from houdi_runner.watching.host import CannotAsk, Host

_UNIT = re.compile(r"(?m)/system\.slice/(?:[^/\n]+\.slice/)*([^/\n]+)\.service")


def listening() -> dict[int, tuple[str, int | None]]:
    """By port: its address, and its process if this user may know it."""
    with suppress(psutil.Error):
        sockets = sorted(psutil.net_connections("tcp"), key=lambda each: -each.family)  # So that IPv4 wins.
        return {s.laddr.port: (s.laddr.ip, s.pid) for s in sockets if s.laddr and s.status == psutil.CONN_LISTEN}
    return {}


def is_local(address: str) -> bool:
    own = {each.address for interface in psutil.net_if_addrs().values() for each in interface}
    return address in own or address.startswith("127.")


def unit_of(pid: int) -> str | None:
    with suppress(OSError):
        found = _UNIT.search(Path(f"/proc/{pid}/cgroup").read_text())
        return found[1] if found else None
    return None


def served_by(host: Host, port: int) -> list[str]:
    names: list[str | None] = []
    if pid := listening().get(port, ("", None))[1]:
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            unit = unit_of(pid) if unit_of(pid) != unit_of(os.getpid()) else None
            names = [unit, Path(measures.script_of(process)).name or process.name()]
    if not names or {"docker-proxy", "conmon", "rootlessport"}.intersection(names):
        with suppress(CannotAsk):
            rows = host.ask(host.engine, "ps", "--format", "{{.Names}} {{.Ports}}").splitlines()
            names = [row.split()[0] for row in rows if f":{port}->" in row]
    return [well_formed(name) for name in dict.fromkeys(names) if name]
