"""What this host runs that is worth a watch. It opens no connection: a port that listens is taken to be well."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from houdi_common.watching.checks import Check, Reading
from houdi_runner.watching import listeners
from houdi_runner.watching.host import CannotAsk, Host

_PART_OF_THE_SYSTEM = re.compile(r"systemd-|dbus|getty|serial-getty|user@|containerd|polkit|snapd|houdi")
_WELL_KNOWN = re.compile(r"(?:nginx|apache2|httpd|caddy|haproxy|mysql|mariadb|postgresql@|redis|mongod|php|docker).*")
_NOT_A_DISK = re.compile(r"/(?:boot|snap|etc|run|var/lib/docker)(?:/|$)")
_FIRST_EPHEMERAL_PORT = 32_768
_ANYWHERE = ("0.0.0.0", "::")


def checks(host: Host) -> Iterator[Check]:
    mounts = {
        part.device: part.mountpoint for part in reversed(psutil.disk_partitions()) if "ro" not in part.opts.split(",")
    }
    for mount in sorted({"/", *(mount for mount in mounts.values() if not _NOT_A_DISK.match(mount))}):
        if host.seen(Path(mount)).is_dir():
            yield Check(subject="disk", target=mount, condition="above", value="90")
    yield Check(subject="memory", condition="above", value="95")
    yield from (Check(subject="unit", target=name, condition="fails") for name in _units(host))
    with suppress(CannotAsk):
        names = host.ask(host.engine, "ps", "--format", "{{.Names}}").split()
        yield from (Check(subject="container", target=name, condition="fails") for name in sorted(names))


def _units(host: Host) -> list[str]:
    """Those that serve a port, that the owner wrote, or that servers are made of."""
    try:
        rows = host.ask("systemctl", "list-units", "--type=service", "--state=running", "--plain", "--no-legend")
    except CannotAsk:
        return []
    serving = {listeners.unit_of(pid) for _, pid in listeners.listening().values() if pid}
    running = (row.split()[0].removesuffix(".service") for row in rows.splitlines() if row.strip())
    return [
        name
        for name in running
        if not _PART_OF_THE_SYSTEM.match(name)
        and (
            name in serving
            or _WELL_KNOWN.fullmatch(name)
            or Path(f"{host.root}/etc/systemd/system/{name}.service").is_file()
        )
    ]


def ports(host: Host) -> Iterator[tuple[Check, Reading]]:
    for port, (address, _) in sorted(listeners.listening().items()):
        served_by = listeners.served_by(host, port) if port < _FIRST_EPHEMERAL_PORT else []
        if served_by and not any(map(_PART_OF_THE_SYSTEM.match, served_by)):
            where = "127.0.0.1" if address in _ANYWHERE else address
            check = Check(
                subject="port", target=f"[{where}]:{port}" if ":" in where else f"{where}:{port}", condition="fails"
            )
            yield check, Reading(state="ok", detail="escucha", address=f"{where}:{port}", served_by=served_by)
