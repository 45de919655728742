"""Which addresses a page may be fetched from: public ones, and the private hosts that the owner listed."""

import ipaddress
import socket
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from houdi.base.errors import Refusal
from houdi.base.markdown import code
from houdi_common.limits import web as limits
from houdi_common.text import shorten

if TYPE_CHECKING:
    import httpx

Resolver = Callable[[str, int], Sequence[str]]
"""A host's addresses. Raises `OSError` if it has none."""

_GLOBAL_V6 = ipaddress.ip_network("2000::/3")
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_PROTOCOL_ASSIGNMENTS = ipaddress.ip_network("192.0.0.0/24")
_PRIVATE_DOMAINS = (".localhost", ".localdomain", ".local", ".internal", ".lan", ".home.arpa")


def system_resolver(host: str, port: int) -> list[str]:
    return [str(info[4][0]) for info in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]


def parse(address: str) -> "httpx.URL":
    import httpx

    if len(address) > limits.URL_CHARS:
        raise Refusal(f"Esa dirección es demasiado larga: admito hasta {limits.URL_CHARS} caracteres.")
    try:
        url = httpx.URL(address)
        usable = url.scheme in ("http", "https") and url.host and b"%" not in url.raw_host and (url.port or 0) < 65_536
    except (httpx.InvalidURL, ValueError):
        usable = False
    if not usable:
        raise Refusal(f"{code(shorten(address, 80))} no es una dirección web. Solo abro `http://` y `https://`.")
    if url.userinfo:
        raise Refusal("No abro direcciones que llevan usuario o contraseña.")
    return url


def addresses(url: "httpx.URL", resolve: Resolver, allowed: Sequence[str]) -> list[str]:
    """Where to connect. One private address among a host's refuses them all."""
    host, port = _endpoint(url)
    try:
        found = [str(ipaddress.ip_address(host))]
    except ValueError:
        try:
            found = list(dict.fromkeys(resolve(host, port)))
        except (OSError, ValueError):
            found = []
    if not found:
        raise Refusal(f"No encuentro el sitio {code(host)}. Revisa la dirección.")
    if not admits(host, port, found, allowed):
        raise _private(host)
    return found


def check_unresolved(url: "httpx.URL", allowed: Sequence[str]) -> None:
    """Refuses what is plainly private. It asks no resolver: before approval, a lookup would already send data out."""
    host, port = _endpoint(url)
    address = "127.0.0.1" if f".{host}".removesuffix(".").endswith(_PRIVATE_DOMAINS) else host
    with suppress(OSError):
        address = socket.inet_ntoa(socket.inet_aton(address))  # Such as `127.1`.
    with suppress(ValueError):  # Any other name.
        if not admits(host, port, [address], allowed):
            raise _private(host)


def _endpoint(url: "httpx.URL") -> tuple[str, int]:
    return url.raw_host.decode("ascii"), url.port or (443 if url.scheme == "https" else 80)


def _private(host: str) -> Refusal:
    advice = "Si es un servidor tuyo, agrégalo a `WEB_ALLOWED_PRIVATE_HOSTS`."
    return Refusal(f"No abro {code(host)}: es una dirección privada o local. {advice}")


def admits(host: str, port: int, found: Sequence[str], allowed: Sequence[str]) -> bool:
    listed = {host, f"{host}:{port}", f"[{host}]:{port}"} & {name.lower() for name in allowed}
    return bool(listed) or all(map(is_public, found))


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv4Address):
        return ip.is_global and not ip.is_multicast and ip not in _PROTOCOL_ASSIGNMENTS
    # An IPv6 address can stand for an IPv4 one, which is then what counts.
    inner = ip.ipv4_mapped or ip.sixtofour or (ipaddress.IPv4Address(ip.packed[-4:]) if ip in _NAT64 else None)
    return is_public(str(inner)) if inner else ip in _GLOBAL_V6 and ip.is_global
