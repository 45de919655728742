"""Checking a URL, a port or a certificate. The runner and the brain differ only in which addresses they will try."""

import errno
import http.client
import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from html import unescape
from urllib.parse import quote, urljoin, urlsplit

from houdi_common import __version__
from houdi_common.causes import cause_of
from houdi_common.decoding import decode
from houdi_common.limits import watches as limits
from houdi_common.limits.web import REDIRECTS
from houdi_common.text import fold
from houdi_common.watching.checks import NO_SUCH_NAME, Check, Reading, unknown

_HEADERS = {"User-Agent": f"Mozilla/5.0 (compatible; Houdi/{__version__})", "Connection": "close"}
_ADDRESSES_TRIED = 3
_CAUSES = {
    errno.ECONNREFUSED: "rechaza la conexión",
    errno.ECONNRESET: "cortó la conexión",
    errno.EHOSTUNREACH: "no hay ruta hasta ese equipo",
    errno.ENETUNREACH: "no hay ruta hasta esa red",
}


class Barred(Exception):
    """This checker may not go there."""


Resolve = Callable[[str, int], Sequence[str]]
"""The addresses to try. Raises `OSError` if there are none, or `Barred`."""


@dataclass(frozen=True)
class _Answer:
    status: int
    location: str | None
    text: str


def endpoint(check: Check) -> tuple[str, int]:
    return _endpoint(check.target if check.subject == "http" else f"https://{check.target}")


def read(check: Check, resolve: Resolve, now: float) -> Reading:
    visit = _Visit(resolve, max(limits.NETWORK_SECONDS, (check.slow_seconds or 0) + 1))
    try:
        if check.subject == "http":
            reading = _page(check, visit)
        elif check.subject == "certificate":
            reading = _certificate(check, visit, now)
        else:
            with visit.connected(*endpoint(check)):
                reading = Reading(state="ok", detail="acepta conexiones")
    except Barred:
        reading = unknown("ese nombre apunta ahora a una dirección privada")
    except (OSError, http.client.HTTPException, ValueError) as error:
        state = "unknown" if check.subject == "certificate" else "failing"
        why = f"no respondió en {visit.seconds:g} s" if visit.elapsed >= visit.seconds else _cause(error)
        reading = Reading.model_validate({"state": state, "detail": why, "unreachable": not visit.has_connected})
    reading.address = visit.address
    return reading


class _Visit:
    """The connections of one check, which share one time limit."""

    def __init__(self, resolve: Resolve, seconds: float) -> None:
        self._resolve, self._started, self.seconds = resolve, time.monotonic(), seconds
        self.address, self.has_connected = "", False

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._started

    @contextmanager
    def connected(self, host: str, port: int) -> Iterator[socket.socket]:
        """A socket's timeout is for each read, so a timer cuts off a server that trickles."""
        with self._connect(host, port) as connection, connection.dup() as handle:
            self.has_connected = True
            connection.settimeout(self.seconds)
            timer = threading.Timer(self.seconds - self.elapsed, _hang_up, [handle])
            timer.start()
            try:
                yield connection
            finally:
                timer.cancel()
        if self.elapsed >= self.seconds:
            raise TimeoutError

    def _connect(self, host: str, port: int) -> socket.socket:
        addresses = sorted(self._resolve(host, port), key=lambda address: ":" in address)[:_ADDRESSES_TRIED]
        self.address = self.address or f"{addresses[0]}:{port}"
        failures = []
        for place, address in enumerate(addresses):
            share = max(self.seconds - self.elapsed, 0.01) / (len(addresses) - place)
            try:
                return socket.create_connection((address, port), share)
            except OSError as error:
                failures.append(error)
        raise failures[0]


def _hang_up(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


def _endpoint(url: str) -> tuple[str, int]:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("not a web address")
    return parts.hostname.encode("idna").decode(), parts.port or (443 if parts.scheme == "https" else 80)


def _page(check: Check, visit: _Visit) -> Reading:
    answer, seconds = _follow(check, visit), visit.elapsed
    said = f"responde {answer.status}"
    if answer.status != check.status if check.status else answer.status >= 400:
        return Reading(state="failing", detail=said + (f" en vez de {check.status}" if check.status else ""))
    if fold(check.value) not in fold(answer.text):
        return Reading(state="failing", detail=f"{said}, pero sin el texto «{check.value}»")
    took = f"{seconds:.1f} s".replace(".", ",") if seconds >= 1 else f"{seconds * 1000:.0f} ms"
    if check.slow_seconds and seconds > check.slow_seconds:
        return Reading(state="failing", detail=f"{said}, pero tarda {took}")
    close = bool(check.slow_seconds and seconds > check.slow_seconds * (1 - limits.HYSTERESIS_PERCENT / 100))
    return Reading(state="ok", detail=f"{said} en {took}", borderline=close)


def _follow(check: Check, visit: _Visit) -> _Answer:
    """A redirect that is the status asked for, or that leads where this checker may not go, is the answer."""
    url = check.target
    answer = _get(url, visit, with_text=bool(check.value))
    for _ in range(REDIRECTS + 1):
        if answer.location is None or answer.status == check.status:
            return answer
        url = urljoin(url, answer.location)
        try:
            answer = _get(url, visit, with_text=bool(check.value))
        except Barred:
            return answer
    raise OSError("redirige sin fin")


def _get(url: str, visit: _Visit, *, with_text: bool) -> _Answer:
    parts, (host, port) = urlsplit(url), _endpoint(url)
    path = quote((parts.path or "/") + (f"?{parts.query}" if parts.query else ""), safe="%/?&=:@!$'()*+,;[]")
    with visit.connected(host, port) as connection, closing(http.client.HTTPConnection(host, port)) as client:
        client.sock = connection
        if parts.scheme == "https":
            client.default_port, client.sock = 443, _tls(verify=True).wrap_socket(connection, server_hostname=host)
        client.request("GET", path, headers=_HEADERS)
        with client.getresponse() as response:
            body = response.read(limits.PAGE_BYTES) if with_text else b""
            location = response.getheader("location") if response.status in (301, 302, 303, 307, 308) else None
    return _Answer(response.status, location, _text_of(body))


def _text_of(body: bytes) -> str:
    """With its entities resolved, since people ask for the text that they see."""
    return unescape(decode(body).text) if body else ""


def _certificate(check: Check, visit: _Visit, now: float) -> Reading:
    from cryptography import x509

    host, port = endpoint(check)
    with visit.connected(host, port) as plain, _tls(verify=False).wrap_socket(plain, server_hostname=host) as secure:
        certificate = x509.load_der_x509_certificate(secure.getpeercert(binary_form=True) or b"")
    begins, ends = certificate.not_valid_before_utc.timestamp(), certificate.not_valid_after_utc.timestamp()
    left, days = ends - now, round(abs(ends - now) / 86_400)
    span = "menos de un día" if abs(left) < 86_400 else f"{days} día{'s' * (days > 1)}"
    return Reading(
        state="failing" if left < min(limits.CERTIFICATE_DAYS * 86_400, (ends - begins) / 4) else "ok",
        detail=f"vence en {span}" if left > 0 else f"venció hace {span}",
        mark=str(ends),
        expires_at=ends,
    )


@cache
def _tls(*, verify: bool) -> ssl.SSLContext:
    if verify:
        return ssl.create_default_context()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # An expired certificate must be read too.
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


def _cause(error: Exception) -> str:
    if isinstance(error, socket.gaierror):
        return NO_SUCH_NAME
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"su certificado no es válido ({error.verify_message})"
    if isinstance(error, ssl.SSLError):
        return "no habla TLS en ese puerto"
    if isinstance(error, http.client.RemoteDisconnected):
        return "cerró la conexión sin responder"
    if isinstance(error, TimeoutError):
        return "no respondió a tiempo"
    if isinstance(error, OSError):
        return _CAUSES.get(error.errno or 0) or cause_of(error)
    return "su respuesta no se entiende"
