"""Where a probe may send a packet: this host, and what the person named.

No name is looked up to decide it, since the lookup itself would carry that name out.
"""

import ipaddress
import re
from contextlib import suppress

from houdi_runner.sandbox.probes.options import Caller, Denied

HOST = r"[A-Za-z0-9_][A-Za-z0-9_.-]*|\[[0-9A-Fa-f:.]+\]"
_URL = re.compile(rf"(?:(?P<scheme>https?)://)?(?P<host>{HOST})(?::(?P<port>\d{{1,5}}))?(?P<rest>[/?#][^\s\\]*)?")


def split_url(url: str) -> re.Match[str]:
    if not (found := _URL.fullmatch(url)):
        raise Denied(f"sin aprobación solo se admiten direcciones http y https sencillas, y no «{url}»")
    return found


def is_own(host: str) -> bool:
    host = host.lower().strip("[]")
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        listed = _in_hosts_file(host)
        return host == "localhost" or (bool(listed) and all(map(is_own, listed)))
    return address.is_loopback or address.is_unspecified or address in _own_addresses()


def _own_addresses() -> list[ipaddress.IPv4Address | ipaddress.IPv6Address]:
    fourth = re.findall(r"([\d.]+)\n(?: +/\d+ .*\n)*? +/32 host LOCAL", _text("/proc/net/fib_trie"))
    sixth = [int(line[:32], 16) for line in _text("/proc/net/if_inet6").splitlines()]
    return [*map(ipaddress.IPv4Address, fourth), *map(ipaddress.IPv6Address, sixth)]


def check_host(host: str, caller: Caller) -> None:
    named = {found["host"].lower().strip("[]") for text in caller.given if (found := _URL.fullmatch(text))}
    if host.lower().strip("[]").removesuffix(".") not in named:
        _check_own(host, host, caller)


def check_url(url: str, caller: Caller) -> None:
    """A path or a query could carry data, so elsewhere it must be the very one given. A name gives its front page."""
    wanted = split_url(url)
    own = is_own(wanted["host"])
    for given in filter(None, map(_URL.fullmatch, caller.given)):
        same_host = given["host"].lower() == wanted["host"].lower()
        same_port = given["port"] == wanted["port"] or not (own or wanted["port"])
        if same_host and same_port and (wanted["rest"] or "/") in ("/", given["rest"]):
            return
    _check_own(wanted["host"], url, caller)


def _check_own(host: str, what: str, caller: Caller) -> None:
    if not is_own(host):
        raise Denied(f"«{what}» no es de este equipo, ni una dirección tal como la dio la persona", "address", what)
    if not caller.local:
        raise Denied(f"tras leer contenido externo, consultar «{what}» necesita aprobación", "local", what)


def _in_hosts_file(name: str) -> list[str]:
    rows = [line.partition("#")[0].lower().split() for line in _text("/etc/hosts").splitlines()]
    return [row[0] for row in rows if name in row[1:] and row[0] != name]


def _text(path: str) -> str:
    with suppress(OSError), open(path, "rb") as file:
        return file.read().decode(errors="replace")
    return ""
