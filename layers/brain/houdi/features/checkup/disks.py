"""Disks: how full they are, and what fills one."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass

from houdi.base.markdown import code
from houdi.features.checkup.looking import CannotTell, Seen
from houdi.features.checkup.report import Level, Verdict, some
from houdi_common.text import size_in_words

_NEARLY_FULL, _FULL = 85, 95
"""Percent, of space or of inodes."""
_ADDING_SECONDS = 12
"""A large disk takes longer to add up. What was finished by then is shown."""
_LARGEST, _DEPTH = 10, 6
_WORTH_NAMING = 1_000_000
"""Bytes."""

_MOUNTS = r"""
mounts() {  # Without images, which are always full, and files that a container has mounted one by one.
  df -PTl "$1" 2>/dev/null | while read -r _ type _ used free percent mount; do
    case $type in squashfs | erofs | iso9660 | devtmpfs | efivarfs | fuse.snapfuse) continue ;; esac
    [[ $type = overlay && $mount != / ]] && continue
    [[ $percent =~ ^[0-9]+%$ && -d $mount ]] && ((used > 0)) && echo "$type $free ${percent%\%} $mount"
  done
}
"""
SCRIPT = _MOUNTS + "mounts -k | sed 's/^/space /'; mounts -i | sed 's/^/inodes /'"


@dataclass(frozen=True)
class _Disk:
    mount: str
    free: int
    percent: int
    in_memory: bool

    @property
    def level(self) -> Level:
        return "failure" if self.percent >= _FULL else "warning" if self.percent >= _NEARLY_FULL else "ok"


def _disks(seen: Seen, label: str) -> list[_Disk]:
    found = (
        _Disk(mount, int(free), int(percent), kind == "tmpfs") for kind, free, percent, mount in seen.rows(label, 4)
    )
    return sorted(found, key=lambda disk: -disk.percent)


def judge(seen: Seen) -> Iterator[Verdict]:
    def room(disk: _Disk) -> str:
        return f"{code(disk.mount)} al {disk.percent} % (quedan {size_in_words(disk.free * 1024)})"

    if not (disks := _disks(seen, "space")):
        raise CannotTell("df no mostró ningún disco")
    short_of_inodes = [disk for disk in _disks(seen, "inodes") if disk.level != "ok"]
    for disk in disks:
        if disk.level != "ok":
            yield disk.level, f"{room(disk)}. Mira qué lo ocupa con {code(f'/checkup disk {disk.mount}')}."
    for disk in short_of_inodes:
        yield disk.level, f"{code(disk.mount)} usa el {disk.percent} % de sus inodos: tiene demasiados archivos."
    troubled = {disk.mount for disk in short_of_inodes}
    if fine := [disk for disk in disks if disk.level == "ok" and not disk.in_memory and disk.mount not in troubled]:
        yield "ok", f"{some([room(disk) for disk in fine])}, con inodos de sobra."


def usage_script(path: str) -> str:
    """With no path, the fullest disk if one is nearly full, and otherwise the system's."""
    return rf"""{_MOUNTS}
top={shlex.quote(path)}
[ -n "$top" ] || top=$(mounts -k | sort -rnk3 | awk '$3 >= {_NEARLY_FULL} {{ print; exit }}' | cut -d' ' -f4-)
top=$(realpath -e -- "${{top:-/}}" 2>/dev/null) || cannot "esa ruta no existe, o no puedo verla"
echo "top $top"
df -Pk -- "$top" | awk 'NR == 2 {{ print "disk", $3, $4, $5 + 0 }}'
timeout --foreground {_ADDING_SECONDS} du -xak -d {_DEPTH} -- "$top" 2>/dev/null |
  awk '$1 > 0' | sort -rn | sed -n '1,300s/^/size /p'
echo "du ${{PIPESTATUS[0]}}"
has lsof && elevated lsof -nP +L1 -Fpcisn 2>/dev/null | awk '
  /^p/ {{ pid = substr($0, 2) }} /^c/ {{ name = substr($0, 2); gsub(/ /, "_", name) }}
  /^s/ {{ size = substr($0, 2) }} /^i/ {{ inode = $0 }}
  /^n/ {{ if (size + 0 >= {_WORTH_NAMING} && !/^n\/(memfd:|dev\/|SYSV)/ && !told[inode $0]++)
    print "deleted", size, pid, name, substr($0, 2); size = 0 }}' | sort -rnk2 | head -n 20 |
  while read -r row; do  # Without those whose folder is known to be on another disk.
    folder=/${{row#*/}}; [ "$(stat -c %d -- "$top" "${{folder%/*}}/" 2>/dev/null | uniq | wc -l)" = 1 ] && echo "$row"
  done | head -n 5
"""


def usage(seen: Seen) -> str:
    top, (used, free, percent) = seen.value("top"), map(int, seen.value("disk").split())
    sizes = {path: int(size) * 1024 for size, path in seen.rows("size", 2) if size.isdecimal()}
    room = f"{size_in_words(used * 1024)} en uso y {size_in_words(free * 1024)} libres"
    parts = [f"El disco de {code(top)} está al **{percent} %**: {room}."]
    if largest := _largest(sizes, top):
        rows = (f"\n- {size_in_words(sizes[path])}: {code(path)}" for path in largest)
        parts.append(f"Lo que más ocupa en {code(top)}:{''.join(rows)}")
    if deleted := seen.rows("deleted", 4):
        rows = (
            f"\n- {size_in_words(int(size))}: {code(path.removesuffix(' (deleted)'))}, por {code(name)} (PID {pid})"
            for size, pid, name, path in deleted
        )
        parts.append(f"Borrados pero aún abiertos, que ocupan hasta que su proceso los suelte:{''.join(rows)}")
    if (ending := seen.value("du")) == "124":
        parts.append(f"Solo alcancé a sumar una parte en {_ADDING_SECONDS} s. Prueba con `/checkup disk RUTA`.")
    elif ending != "0":
        parts.append("Hay carpetas que no pude leer, y no están sumadas.")
    return "\n\n".join(parts)


def _largest(sizes: dict[str, int], top: str) -> list[str]:
    """None inside another. A folder gives way to its contents when one of them explains a third of it."""

    def inside(folder: str) -> list[str]:
        within = [path for path in sizes if path != folder and path.startswith(folder.rstrip("/") + "/")]
        return [path for path in within if path.rpartition("/")[0] not in within]

    def spelled_out(path: str) -> list[str]:
        parts = inside(path)
        if any(sizes[part] > sizes[path] / 3 for part in parts):
            return [leaf for part in parts for leaf in spelled_out(part)]
        return [path]

    leaves = [leaf for path in inside(top) for leaf in spelled_out(path)]
    return sorted(leaves, key=lambda path: -sizes[path])[:_LARGEST]
