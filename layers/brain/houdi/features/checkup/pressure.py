"""Memory and load."""

from collections.abc import Iterator

from houdi.base.markdown import code
from houdi.features.checkup.looking import Seen
from houdi.features.checkup.report import Level, Verdict, some
from houdi_common.text import size_in_words

_TIGHT, _EXHAUSTED = 90, 97
"""Percent of memory in use."""
_BUSY, _SWAMPED = 1, 3
"""The load of five minutes, for each core."""
_KILL_DAYS = 7

_HEAVIEST = """ps -eo comm= --sort=-{} 2>/dev/null | grep -vx ps | sed -n '1,3s/^/heaviest /p'\n"""
MEMORY = rf"""
must grep -E '^Mem(Total|Available):' /proc/meminfo
{_HEAVIEST.format("rss")}
grep '^oom_kill ' /proc/vmstat
if [ -n "$(elevated journalctl -q -k -n 1 2>/dev/null)" ]; then
  echo "journal read"
  elevated journalctl -q -o cat --since '{_KILL_DAYS} days ago' _TRANSPORT=kernel
else
  elevated dmesg
fi 2>/dev/null | sed -n -e '/^journal read$/p' -e 's/.*Killed process [0-9]* (\([^)]*\)).*/killed \1/p'
"""
LOAD = f"""
must sed 's/^/load /' /proc/loadavg
echo "cores $(getconf _NPROCESSORS_ONLN)"
{_HEAVIEST.format("pcpu")}
"""


def judge_memory(seen: Seen) -> Iterator[Verdict]:
    total, available = (int(seen.value(name).split()[0]) * 1024 for name in ("MemTotal:", "MemAvailable:"))
    percent = round(100 - 100 * available / total)
    level: Level = "failure" if percent >= _EXHAUSTED else "warning" if percent >= _TIGHT else "ok"
    text = f"{percent} % en uso; quedan {size_in_words(available)} de {size_in_words(total)}."
    killed, dated = seen.values("killed"), seen.values("journal")
    count = len(killed) if dated else max([len(killed), *map(int, seen.values("oom_kill"))])
    if count:
        when = f"en los últimos {_KILL_DAYS} días" if dated else "desde el arranque"
        names = f": {some([code(name) for name in dict.fromkeys(reversed(killed))])}" if killed else ""
        yield "warning", f"el kernel mató {count} proceso{'s' * (count > 1)} por falta de memoria (OOM) {when}{names}."
    elif dated or seen.values("oom_kill"):
        text += " Ningún proceso murió por falta de memoria."
    else:
        yield "unknown", "no puedo leer el log del kernel, para ver si mató procesos por falta de memoria."
    yield level, text + _heaviest(seen, level)


def judge_load(seen: Seen) -> Iterator[Verdict]:
    averages, cores = seen.value("load").split()[:3], int(seen.value("cores"))
    share = float(averages[1]) / cores
    level: Level = "failure" if share > _SWAMPED else "warning" if share > _BUSY else "ok"
    now, five, fifteen = (average.replace(".", ",") for average in averages)
    text = f"{now} ahora, {five} en 5 minutos y {fifteen} en 15, con {cores} núcleo{'s' * (cores > 1)}."
    yield level, text + _heaviest(seen, level)


def _heaviest(seen: Seen, level: Level) -> str:
    names = [code(name) for name in dict.fromkeys(seen.values("heaviest"))]
    return f" Lo que más usa: {some(names)}." if names and level != "ok" else ""
