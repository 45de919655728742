"""The output of `df`, `free`, `uptime` and `ps`, in Spanish. Output that cannot be read gives None."""

import re
from typing import Literal

from houdi.base.markdown import code
from houdi_common.text import duration_in_words, size_in_words

Order = Literal["cpu", "memory"]

_DISK = re.compile(r"(?m)^(.+?) +(\d+) +(\d+) +(\d+) +(\d+)% +(/.*)$")
_NOT_A_DISK = re.compile(r"/(?:dev|proc|sys|run|snap|etc|System|var/lib/docker)(?:/|$)")
_LOAD = re.compile(r"averages?: +(\d+[.,]\d+),? +(\d+[.,]\d+),? +(\d+[.,]\d+)")
_UP = re.compile(r"\bup +(?:(\d+) days?,? *)?(?:(\d+):(\d+)|(\d+) min|(\d+) hr)?")
_PROCESS = re.compile(r"(?m)^ *(\d+) +(\d+[.,]\d+) +(\d+) +(.+)$")
_NEARLY_FULL = 90
_OTHER_DISKS, _PROCESSES = 6, 8


def disks(workspace: str, everything: str) -> str | None:
    """From `df -Pk .` and `df -Pk`."""
    own = _DISK.search(workspace)
    if own is None:
        return None

    def room(disk: re.Match[str]) -> str:
        full = " **Está casi lleno.**" if int(disk[5]) >= _NEARLY_FULL else ""
        return f"**{_kib(disk[4])}** libres de {_kib(disk[2])} ({disk[5]} % en uso).{full}"

    others = {
        disk[1]: disk
        for disk in reversed(list(_DISK.finditer(everything)))
        if disk[1] != own[1] and (disk[6] == "/" or "/" in disk[1]) and not _NOT_A_DISK.match(disk[6])
    }
    rows = [f"- {code(disk[6])}: {room(disk)}" for disk in sorted(others.values(), key=lambda disk: disk[6])]
    more = "\n\nOtros discos:\n" + "\n".join(rows[:_OTHER_DISKS]) if rows else ""
    return f"En el disco del workspace quedan {room(own)}{more}"


def memory(free: str) -> str | None:
    """From `free -k`, in any language: the first row of numbers is the RAM, and the second the swap."""
    rows = [numbers for line in free.splitlines() if len(numbers := re.findall(r"\b\d+\b", line)) >= 3]
    if not rows or len(rows[0]) != 6 or not int(rows[0][0]):
        return None
    total, available = int(rows[0][0]), int(rows[0][5])
    text = f"Memoria RAM: **{_kib(available)}** disponibles de {_kib(total)} ({1 - available / total:.0%} en uso)."
    if len(rows) > 1 and int(rows[1][0]):
        text += f" Swap: {_kib(rows[1][1])} en uso de {_kib(rows[1][0])}."
    return text.replace("%", " %")


def load(uptime: str, online: str) -> str | None:
    """From `uptime`, and the kernel's list of processors, such as `0-3,6`."""
    found = _LOAD.search(uptime)
    if found is None:
        return None
    now, five, fifteen = (value.replace(".", ",") for value in found.groups())
    text = f"Carga de la CPU: **{now}** en el último minuto, {five} en 5 minutos y {fifteen} en 15."
    if not re.fullmatch(r"\d[\d,-]*", online.strip()):
        return text
    cores = sum(int(last or first) - int(first) + 1 for first, last in re.findall(r"(\d+)(?:-(\d+))?", online))
    share = float(now.replace(",", ".")) / cores
    verdict = (
        "va holgado" if share < 0.7 else "está ocupado" if share <= 1 else "tiene más trabajo del que alcanza a hacer"
    )
    return f"{text} Con {cores} núcleo{'s' * (cores > 1)}, el equipo {verdict}."


def time_up(uptime: str) -> str | None:
    found = _UP.search(uptime)
    if found is None or not any(found.groups()):
        return None
    days, hours, minutes, only_minutes, only_hours = (int(value or 0) for value in found.groups())
    seconds = ((days * 24 + hours + only_hours) * 60 + minutes + only_minutes) * 60
    return f"El equipo lleva **{duration_in_words(seconds) if seconds else 'menos de un minuto'}** encendido."


def processes(ps: str, order: Order) -> str | None:
    """From `ps` with the columns pid, pcpu, rss and comm."""
    found = [row for row in _PROCESS.findall(ps) if row[3].strip() != "ps"]
    if not found:
        return None
    found.sort(key=lambda row: (float(row[1].replace(",", ".")) if order == "cpu" else 0, int(row[2])), reverse=True)
    rows = (
        f"- {code(name.strip())} (PID {pid}): {cpu.replace('.', ',')} % de CPU, {_kib(rss)}"
        for pid, cpu, rss, name in found[:_PROCESSES]
    )
    count = "" if "omitidos" in ps else f"Hay {len(found)} procesos. "
    return f"{count}Los que más {'CPU' if order == 'cpu' else 'memoria'} usan:\n" + "\n".join(rows)


def in_brief(text: str) -> str:
    """One of the answers above as a table's cell: its first sentence, or its first process."""
    first = next(
        (line[2:] for line in text.splitlines() if "(PID " in line), text.partition("\n")[0].partition(". ")[0]
    )
    return re.sub(r"[*`]|^En el disco del workspace quedan |^El equipo lleva |^Memoria RAM: |\.$", "", first)


def _kib(amount: str | int) -> str:
    return size_in_words(int(amount) * 1024)
