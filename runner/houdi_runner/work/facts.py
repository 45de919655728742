"""Measuring the host."""

import math
import time
from contextlib import suppress

import psutil

from houdi_common.causes import cause_of
from houdi_common.text import well_formed
from houdi_common.work.facts import Disk, Facts, Load, Memory, Process, ReadFacts
from houdi_runner import vitals
from houdi_runner.errors import Failed
from houdi_runner.performing import Task, performs

_HEAVIEST, _CPU_SECONDS = 8, 2
_NAME_CHARS = 15
"""All that the kernel keeps of a process's name."""


@performs(ReadFacts)
def read_facts(task: Task, work: ReadFacts) -> Facts:
    facts = Facts()
    if "disks" in work.topics:
        try:
            path = task.machine.workspace.root / work.path
            facts.disks = [_disk(mount) for mount in (str(path), *vitals.other_disks(path))]
        except OSError as error:
            raise Failed(f"No pude medir el disco de «{work.path}»: {cause_of(error)}.") from None
    if "memory" in work.topics:
        ram, swap = psutil.virtual_memory(), psutil.swap_memory()
        facts.memory = Memory(total=ram.total, available=ram.available, swap=swap.total, swap_used=swap.used)
    if "cpu" in work.topics:
        facts.cpu = psutil.cpu_percent(_CPU_SECONDS)
    if "load" in work.topics:
        facts.load = Load(averages=psutil.getloadavg(), cores=psutil.cpu_count() or 1)
    if "uptime" in work.topics:
        facts.uptime = time.time() - psutil.boot_time()
    if "processes" in work.topics:
        found = _processes({name[:_NAME_CHARS] for name in work.names})
        by_cpu = sorted(found, key=lambda process: (process.cpu, process.memory))[-_HEAVIEST:]
        by_memory = sorted(found, key=lambda process: process.memory)[-_HEAVIEST:]
        facts.processes, facts.process_count = list({p.pid: p for p in by_cpu + by_memory}.values()), len(found)
    return facts


def _disk(path: str) -> Disk:
    usage = psutil.disk_usage(path)
    percent = math.ceil(100 * usage.used / max(usage.used + usage.free, 1))
    return Disk(mount=well_formed(path), total=usage.total, free=usage.free, percent=percent)


def _processes(names: set[str]) -> list[Process]:
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error), process.oneshot():
            if process.status() != psutil.STATUS_ZOMBIE and (not names or process.name()[:_NAME_CHARS] in names):
                cpu = 100 * sum(process.cpu_times()[:2]) / max(time.time() - process.create_time(), 1)
                name, memory = well_formed(process.name()), process.memory_info().rss
                found.append(Process(pid=process.pid, name=name, cpu=round(cpu, 1), memory=memory))
    return found
