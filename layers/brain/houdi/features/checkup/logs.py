"""Logs: the last day's errors, and the last lines of whatever has a name."""

import re
import shlex
from collections.abc import Iterator

from houdi.base.markdown import block, code
from houdi.features.checkup.containers import CHOOSING
from houdi.features.checkup.looking import CannotTell, Seen
from houdi.features.checkup.report import Verdict
from houdi_common.text import shorten

SYSTEM = "sistema"
"""In a name's place, the whole journal."""
_ERRORS, _SOURCES = 500, 3
_LINES, _LINE_CHARS, _FILES = 15, 300, 4
_ALSO_KNOWN_AS = {
    "apache": "apache2 httpd",
    "mysql": "mariadb",
    "mariadb": "mysql",
    "postgres": "postgresql",
    "redis": "redis-server",
    "ssh": "sshd",
    "sshd": "ssh",
    "cron": "crond",
}
_SHUT = "cerrado"
_HEADING = "houdi-log:"

ERRORS = rf"""
has journalctl || cannot "este equipo no tiene el journal de systemd"
[ -n "$(elevated journalctl -q --system -n 1 2>/dev/null)" ] ||
  cannot "no hay un journal del sistema que el usuario del runner pueda leer"
must elevated journalctl -q -p err --since '24 hours ago' -n {_ERRORS} --no-hostname -o short-unix | cut -c1-300
"""


def judge_errors(seen: Seen) -> Iterator[Verdict]:
    by_source: dict[str, list[str]] = {}
    for source, message in re.findall(r"(?m)^\d+\.\d+ ([^\[:\n]+)(?:\[\d+\])?: (.*)", seen.text):
        by_source.setdefault(source, []).append(message)
    if not (count := sum(map(len, by_source.values()))):
        yield "ok", "ninguno en el journal en 24 horas."
        return
    loudest = sorted(by_source.items(), key=lambda item: -len(item[1]))[:_SOURCES]
    each = (f"{len(said)} de {code(source)}, el último {code(shorten(said[-1], 120))}" for source, said in loudest)
    yield "warning", f"{count}{' o más' * (count == _ERRORS)} en el journal en 24 horas: {'; '.join(each)}."


def tail_script(name: str) -> str:
    names = dict.fromkeys([name, name.lower(), *_ALSO_KNOWN_AS.get(name.lower(), "").split()])
    return rf"""{CHOOSING}
tell() {{ [ -n "$2" ] && printf '{_HEADING} %s\n%s\n' "$1" "$(cut -c1-{_LINE_CHARS} <<<"$2")"; }}
journal() {{ elevated journalctl -q -n {_LINES} --no-hostname "$@" 2>/dev/null; }}
file() {{
  [ -f "$1" ] || return
  if lines=$(tail -n {_LINES} -- "$1" 2>/dev/null); then tell "archivo $1" "$lines"; else tell "{_SHUT} $1" -; fi
}}
for name in {shlex.join(names)}; do
  case $name in
  /*) [ -f "$name" ] || cannot "no hay un archivo en esa ruta"; file "$name"; break ;;
  {SYSTEM}) tell "journal $name" "$(journal)" || file /var/log/syslog || file /var/log/messages; break ;;
  kernel) tell "journal $name" "$(journal -k)" || tell "journal $name" "$(elevated dmesg | tail -n {_LINES})"; break ;;
  esac
  found=
  {{ tell "servicio $name" "$(journal -u "$name")" || tell "programa $name" "$(journal -t "$name")"; }} && found=1
  for engine in docker podman; do
    choose $engine || continue
    listed=$("${{ask[@]}}" ps -a --format '{{{{.Names}}}}' 2>/dev/null)
    # Compose calls a service's container PROJECT-SERVICE-1.
    for container in $(grep -Ex -m2 "(.+[-_])?$name([-_][0-9]+)?" <<<"$listed"); do
      tell "contenedor $container" "$("${{ask[@]}}" logs --tail {_LINES} "$container" 2>&1)" && found=1
    done
  done
  while read -r path; do
    file "$path" && found=1
  done < <(find "/var/log/$name" "/var/log/$name.log" -maxdepth 1 -type f -size +0 \( -name '*log' -o -name "$name" \) \
    2>/dev/null | awk '{{ print !/error/, $0 }}' | sort | cut -d' ' -f2- | head -n {_FILES})
  [ -n "$found" ] && break
done
"""


def tail(seen: Seen, name: str) -> str:
    _, *found = re.split(rf"(?m)^{_HEADING} (\w+) (.*)\n", seen.text)
    if not found:
        raise CannotTell(f"no encontré un servicio, contenedor o archivo «{name}» con líneas que yo pueda leer")
    return "\n\n".join(
        f"No pude leer {code(source)}: está oculto, o el usuario del runner no tiene permiso."
        if kind == _SHUT
        else f"Últimas líneas del {kind} {'del ' * (kind == 'journal')}{code(source)}:\n\n{block(lines)}"
        for kind, source, lines in zip(found[::3], found[1::3], found[2::3], strict=True)
    )
