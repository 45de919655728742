"""What is checked of a request before anyone is identified, and the headers of every answer."""

import re
from urllib.parse import parse_qsl, urlsplit

from fastapi import Request

from houdi.channels.bridge_types import BridgeSettings
from houdi.channels.public_address import public_address
from houdi_common.limits import console as limits
from houdi_common.settings import Settings
from houdi_common.text import size_in_words

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",  # With `no-referrer`, browsers send our own forms with `Origin: null`.
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Robots-Tag": "noindex",
    "Cache-Control": "no-store",
}
_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")
# The function cannot be told its API's address, since the API depends on it. Nobody can rebind such a name.
_API_GATEWAY = re.compile(r"[a-z0-9]+\.execute-api\.[a-z0-9-]+\.amazonaws\.com(?:\.cn)?")


class Problem(Exception):
    """Shown as a page: what happened, and in Markdown, what to do."""

    def __init__(self, status: int, title: str, advice: str) -> None:
        super().__init__(title)
        self.status, self.title, self.advice = status, title, advice


def not_found(advice: str = "Puede que ya no exista. Elige una sección del menú.") -> Problem:
    return Problem(404, "No encontré esa página", advice)


def check_source(settings: Settings, request: Request) -> None:
    """Refuses a name that is not ours, which is how DNS rebinding arrives, and a form sent by another site."""
    host, public = request.headers.get("host", "").lower(), urlsplit(public_address(settings).url.lower())
    ours = (*_LOOPBACK, _without_port(public.netloc), settings(BridgeSettings).houdi_local_api_host)
    if _without_port(host) not in ours and not _API_GATEWAY.fullmatch(host):
        raise Problem(403, "La consola no atiende en esta dirección", "Si es tuya, ponla en `HOUDI_PUBLIC_URL`.")
    origins = (None, f"http://{host}", f"https://{host}", f"{public.scheme}://{public.netloc}")
    if request.method == "POST" and request.headers.get("origin") not in origins:
        raise Problem(403, "Ese formulario venía de otro sitio", "No hice nada. Abre la consola y repítelo desde ahí.")


def is_encrypted(settings: Settings, request: Request) -> bool:
    """Behind a proxy that ends TLS, only the browser's own words tell."""
    addressed_as = (request.headers.get("origin", ""), f"{request.scope['scheme']}:")
    is_public = public_address(settings).url.lower() == f"https://{request.headers.get('host', '').lower()}"
    return is_public or any(address.startswith("https:") for address in addressed_as)


async def body_of(request: Request, limit: int) -> bytes:
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > limit:
            raise Problem(413, "Eso es demasiado grande", f"Admito hasta {size_in_words(limit)}. Vuelve y acórtalo.")
    return body


async def form_of(request: Request) -> dict[str, str]:
    """Empty unless a form was sent. It is kept for the error page, which gives back what was typed."""
    is_form = request.headers.get("content-type", "").startswith("application/x-www-form-urlencoded")
    body = await body_of(request, limits.FORM_BYTES) if is_form else b""
    fields = parse_qsl(body.decode(errors="replace"), keep_blank_values=True)
    form = request.state.form = {name: value.replace("\r\n", "\n") for name, value in fields}
    return form


def _without_port(host: str) -> str:
    return re.sub(r":\d+$", "", host)
