"""Fetching a page. Every hop is resolved and checked, and the connection goes to the address that was checked."""

import re
import time
from dataclasses import dataclass
from typing import TYPE_CHECKING

from houdi.base.errors import Refusal
from houdi.base.markdown import code
from houdi.features.web.results import site_of
from houdi.features.web.settings import WebSettings
from houdi.net import attempt, guard, transfer
from houdi_common.limits import web as limits
from houdi_common.text import size_in_words

if TYPE_CHECKING:
    import httpx

_DOCUMENT_TYPE = re.compile(r"pdf|officedocument|opendocument|msword|ms-excel|ms-powerpoint|rtf|octet-stream|download")
_TEXT_TYPE = re.compile(r"^$|^text/|json|xml|yaml")
_ADDRESSES_TRIED = 3
_CAUSES = {
    **dict.fromkeys((401, 402, 403), "pide iniciar sesión, o no admite lectores automáticos"),
    **dict.fromkeys((404, 410), "dice que esa página no existe"),
    429: "está limitando las visitas; prueba en unos minutos",
}


@dataclass(frozen=True)
class Fetched:
    url: str
    """After redirects."""
    media_type: str
    charset: str | None
    body: bytes
    cut: bool

    @property
    def is_document(self) -> bool:
        return bool(_DOCUMENT_TYPE.search(self.media_type)) or self.body.startswith(b"%PDF-")


@dataclass(frozen=True)
class Fetcher:
    settings: WebSettings
    document_bytes: int
    resolve: guard.Resolver = guard.system_resolver
    transport: "httpx.BaseTransport | None" = None

    def fetch(self, address: str) -> Fetched:
        url, site = guard.parse(address), code(site_of(address))
        deadline = time.monotonic() + self.settings.seconds
        try:
            with attempt.attempting():
                return transfer.started(lambda: self._follow(url, deadline)).result(self.settings.seconds)
        except attempt.TimedOut:
            raise Refusal(f"{site} no respondió a tiempo. Prueba de nuevo en un rato.") from None
        except transfer.Undecodable:
            raise Refusal(f"{site} envió la página comprimida de una forma que no puedo abrir.") from None
        except attempt.Failed as error:
            cause = ": su certificado no es válido" if isinstance(error, attempt.BadCertificate) else ""
            raise Refusal(f"No pude conectarme con {site}{cause}.") from None

    def _follow(self, url: "httpx.URL", deadline: float) -> Fetched:
        import httpx

        for _ in range(limits.REDIRECTS + 1):
            # A bare transport uses no proxy and keeps no cookies; and being new, no other host's connection.
            with self.transport or httpx.HTTPTransport(verify=transfer.certificates()) as transport:
                response = self._open(transport, url, deadline)
                try:
                    if not response.has_redirect_location:
                        return self._read(url, response, deadline)
                    url = guard.parse(str(url.join(response.headers["location"])))
                finally:
                    response.close()
        raise Refusal(f"Esa dirección redirige más de {limits.REDIRECTS} veces, así que no la seguí.")

    def _open(self, transport: "httpx.BaseTransport", url: "httpx.URL", deadline: float) -> "httpx.Response":
        import httpx

        def send(address: str) -> httpx.Response:
            if (left := deadline - time.monotonic()) <= 0:
                raise TimeoutError
            timeout = attempt.timeout(left)
            request = httpx.Request(
                "GET",
                url.copy_with(host=address),
                headers={**transfer.HEADERS, "Accept": "text/html, */*;q=0.8", "Host": url.netloc.decode("ascii")},
                extensions={"sni_hostname": url.raw_host.decode("ascii"), "timeout": timeout.as_dict()},
            )
            with attempt.attempting():
                return transport.handle_request(request)

        found = guard.addresses(url, self.resolve, self.settings.web_allowed_private_hosts)
        *first, last = sorted(found, key=lambda address: ":" in address)[:_ADDRESSES_TRIED]
        for address in first:
            try:
                return send(address)
            except attempt.NotSent:
                continue
        return send(last)

    def _read(self, url: "httpx.URL", response: "httpx.Response", deadline: float) -> Fetched:
        status, media_type = response.status_code, response.headers.get("content-type", "").partition(";")[0].lower()
        if not response.is_success:
            cause = _CAUSES.get(status, "está fallando; prueba en un rato" if status >= 500 else "no entregó la página")
            raise Refusal(f"{code(url.host)} {cause} (error {status}).")
        document = bool(_DOCUMENT_TYPE.search(media_type))
        if not (document or _TEXT_TYPE.search(media_type)):
            raise Refusal(f"Esa dirección no es una página ni un documento: es {code(media_type[:60])}.")
        limit = self.document_bytes if document else self.settings.web_fetch_max_bytes
        declared = response.headers.get("content-length", "")
        too_big = document and declared.isdecimal() and int(declared[:15]) > limit
        body = b"" if too_big else transfer.read_body(response, limit, deadline)
        fetched = Fetched(str(url), media_type, response.charset_encoding, body[:limit], too_big or len(body) > limit)
        if fetched.cut and fetched.is_document:
            raise Refusal(f"Ese documento es demasiado grande: el límite es {size_in_words(limit)}.")
        return fetched
