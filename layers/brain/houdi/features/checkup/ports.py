"""What listens on the host's ports."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from houdi.base.markdown import code
from houdi.features.checkup.looking import Seen
from houdi.features.checkup.report import Verdict, some

_SHOWN = 40
_PRIVATE = {
    2375: "Docker",
    3306: "MySQL",
    5432: "PostgreSQL",
    6379: "Redis",
    9200: "Elasticsearch",
    11211: "memcached",
    27017: "MongoDB",
}
"""Ports that are seldom meant to be reached from outside."""
_EVERYWHERE = ("*", "0.0.0.0", "[::]")

SCRIPT = r"""
has ss || cannot "falta el programa ss, del paquete iproute2"
sockets=$(must elevated ss -Hlntup)
echo "$sockets"
for pid in $(grep -o 'pid=[0-9]*' <<<"$sockets" | cut -d= -f2 | sort -u); do
  sed -n "s|.*/system\.slice/\(.*/\)\?\([^/]*\)\.service\$|unit $pid \2|p" "/proc/$pid/cgroup" 2>/dev/null
done
[[ $sockets = *docker-proxy* ]] && elevated docker ps --format 'container {{.Names}} {{.Ports}}' 2>/dev/null
"""


@dataclass(frozen=True, order=True)
class _Listener:
    port: int
    protocol: str
    program: str
    """Empty if the runner may not know it."""
    pid: int
    addresses: tuple[str, ...]

    @property
    def is_local(self) -> bool:
        return all(re.match(r"127\.|\[::1\]|\[::ffff:127\.", address) for address in self.addresses)

    @property
    def is_open(self) -> bool:
        return any(address in _EVERYWHERE for address in self.addresses)

    @property
    def label(self) -> str:
        return f"{self.port}{'/udp' * (self.protocol == 'udp')}"


def _listeners(seen: Seen) -> list[_Listener]:
    found: dict[tuple[int, str, str], list[tuple[int, str]]] = {}
    for protocol in ("tcp", "udp"):
        for _, _, _, local, rest in seen.rows(protocol, 5):
            address, _, port = local.rpartition(":")
            owners = [(int(pid), name) for name, pid in re.findall(r'\("(.*?)",pid=(\d+)', rest)]
            # systemd also holds the sockets that it opened for a service.
            pid, program = min(owners, key=lambda owner: (owner[0] == 1, owner), default=(0, ""))
            found.setdefault((int(port), protocol, program), []).append((pid, address))
    return sorted(
        _Listener(*key, min(places)[0], tuple(dict.fromkeys(address for _, address in places)))
        for key, places in found.items()
    )


def judge(seen: Seen) -> Iterator[Verdict]:
    listeners = [each for each in _listeners(seen) if each.protocol == "tcp"]
    for each in listeners:
        if each.is_open and each.port in _PRIVATE:
            where = f"el {each.port} ({_PRIVATE[each.port]}) escucha en todas las interfaces"
            yield "warning", f"{where}. Comprueba que un firewall lo proteja."

    def named(local: bool) -> list[str]:
        chosen = (each for each in listeners if each.is_local == local)
        return [each.label + (f" ({code(each.program)})" if each.program else "") for each in chosen]

    groups = (("hacia la red", named(local=False)), ("solo en este equipo", named(local=True)))
    yield "ok", ("; ".join(f"{where}, {some(ports)}" for where, ports in groups if ports) or "nada escucha") + "."


def listing(seen: Seen, port: int | None) -> str:
    listeners = [each for each in _listeners(seen) if port in (None, each.port)]
    if not listeners:
        return f"Nada escucha en el puerto {port}." if port else "No hay puertos en escucha."
    if port and len(listeners) == 1:
        return f"El puerto {listeners[0].label} lo usa {_owner(seen, listeners[0])}."
    rows = [f"- {each.label}: {_owner(seen, each)}" for each in listeners[:_SHOWN]]
    more = [f"- y {len(listeners) - _SHOWN} más"] * (len(listeners) > _SHOWN)
    return "\n".join([f"En el puerto {port} escuchan:" if port else "Puertos en escucha:", *rows, *more])


def _owner(seen: Seen, listener: _Listener) -> str:
    where = "en todas las interfaces" if listener.is_open else f"en {some([code(at) for at in listener.addresses])}"
    if not listener.program:
        return f"un proceso que el usuario del runner no puede ver, {where}"
    containers = (name for name, ports in seen.rows("container", 2) if f":{listener.port}->" in ports)
    if listener.program == "docker-proxy" and (container := next(containers, None)):
        return f"el contenedor {code(container)}, {where}"
    unit = next((f", servicio {code(name)}" for pid, name in seen.rows("unit", 2) if pid == str(listener.pid)), "")
    return f"{code(listener.program)} (PID {listener.pid}{unit}), {where}"
