"""How the machine is doing, for heartbeats."""

import re
from contextlib import suppress
from pathlib import Path

import psutil

from houdi_common.jobs import Vitals
from houdi_common.text import well_formed

_NOT_A_DISK = re.compile(r"/(?:dev|proc|sys|run|snap|etc|System|var/lib/docker)(?:/|$)")
_OTHER_DISKS = 12


def booted_at() -> float:
    return psutil.boot_time()


def other_disks(path: Path) -> list[str]:
    """One mount point of each local disk, but for the one that holds `path`."""
    mounts = {path.stat().st_dev: ""}
    for part in sorted(psutil.disk_partitions(all=True), key=lambda part: part.mountpoint):
        is_storage = part.mountpoint == "/" or part.device.startswith("/dev/")
        if is_storage and not _NOT_A_DISK.match(part.mountpoint):
            with suppress(OSError):
                mounts.setdefault(Path(part.mountpoint).stat().st_dev, part.mountpoint)
    return list(mounts.values())[1 : 1 + _OTHER_DISKS]


def measure(workspace: Path) -> Vitals | None:
    """CPU is the average since this thread last asked."""
    try:
        disk = psutil.disk_usage(str(workspace)).percent
        others = {well_formed(mount): psutil.disk_usage(mount).percent for mount in other_disks(workspace)}
    except OSError:
        return None
    return Vitals(cpu=psutil.cpu_percent(), memory=psutil.virtual_memory().percent, disk=disk, other_disks=others)
