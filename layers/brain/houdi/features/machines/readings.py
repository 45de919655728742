"""A host's facts, in Spanish. Each gives None if the runner did not measure it."""

import re
from typing import Literal

from houdi.base.markdown import code
from houdi_common.text import duration_in_words, size_in_words
from houdi_common.work.facts import Disk, Facts

_NEARLY_FULL, _PROCESSES = 90, 8


def disks(facts: Facts) -> str | None:
    def room(disk: Disk) -> str:
        full = " **Está casi lleno.**" if disk.percent >= _NEARLY_FULL else ""
        return f"**{size_in_words(disk.free)}** libres de {size_in_words(disk.total)} ({disk.percent} % en uso).{full}"

    if not facts.disks:
        return None
    own, *others = facts.disks
    more = "\n\nOtros discos:" + "".join(f"\n- {code(disk.mount)}: {room(disk)}" for disk in others) if others else ""
    return f"En el disco del workspace quedan {room(own)}{more}"


def memory(facts: Facts) -> str | None:
    if (ram := facts.memory) is None:
        return None
    swap = f" Swap: {size_in_words(ram.swap_used)} en uso de {size_in_words(ram.swap)}." if ram.swap else ""
    available, total = size_in_words(ram.available), size_in_words(ram.total)
    return f"Memoria RAM: **{available}** disponibles de {total} ({ram.percent} % en uso).{swap}"


def load(facts: Facts) -> str | None:
    if facts.load is None:
        return None
    now, five, fifteen = (f"{value:.2f}".replace(".", ",") for value in facts.load.averages)
    cores, share = facts.load.cores, facts.load.averages[0] / facts.load.cores
    verdict = (
        "va holgado" if share < 0.7 else "está ocupado" if share <= 1 else "tiene más trabajo del que alcanza a hacer"
    )
    return (
        f"Carga de la CPU: **{now}** en el último minuto, {five} en 5 minutos y {fifteen} en 15. "
        f"Con {cores} núcleo{'s' * (cores > 1)}, el equipo {verdict}."
    )


def time_up(facts: Facts) -> str | None:
    if facts.uptime is None:
        return None
    seconds = facts.uptime // 60 * 60
    return f"El equipo lleva **{duration_in_words(seconds) if seconds else 'menos de un minuto'}** encendido."


def processes(order: Literal["CPU", "memoria"], facts: Facts) -> str | None:
    if not facts.processes:
        return None
    heaviest = sorted(facts.processes, key=lambda each: (each.cpu * (order == "CPU"), each.memory), reverse=True)
    rows = (
        f"- {code(each.name)} (PID {each.pid}): "
        f"{str(each.cpu).replace('.', ',')} % de CPU, {size_in_words(each.memory)}"
        for each in heaviest[:_PROCESSES]
    )
    return f"Hay {facts.process_count} procesos. Los que más {order} usan:\n" + "\n".join(rows)


def overview(facts: Facts) -> str:
    return "\n\n".join(filter(None, (say(facts) for say in (time_up, load, memory, disks))))


def in_brief(text: str) -> str:
    """One of the answers above as a table's cell: its first sentence, or its first process."""
    first = next(
        (line[2:] for line in text.splitlines() if "(PID " in line), text.partition("\n")[0].partition(". ")[0]
    )
    return re.sub(r"[*`]|^En el disco del workspace quedan |^El equipo lleva |^Memoria RAM: |\.$", "", first)
