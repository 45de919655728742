"""HTTP for the channels' clients: one attempt, with every failure turned into what happens next."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import httpx

from houdi.base.logs import log
from houdi.base.services import Services
from houdi.chats.channel import SendError, SendLater, SendRefused, SendUnknown
from houdi.net import attempt
from houdi.net.attempt import json_of, mapping
from houdi_common.ports import Json, TooLarge

SEND_SECONDS = 20
FILE_SECONDS = 60
COURTESY_SECONDS = 2
_MUTED_SECONDS = 60


class Http:
    def __init__(self, services: Services, service: str) -> None:
        self._client = httpx.Client()
        self._clock, self._service = services.clock, service
        self._muted_until: dict[str, float] = {}

    def request(self, method: str, url: str, *, seconds: float = SEND_SECONDS, **content: Any) -> httpx.Response:
        """Raises `SendLater` for 429 and 5xx. Any other answer is the caller's to read."""
        with self._translating():
            response = self._client.request(method, url, timeout=attempt.timeout(seconds), **content)
        self._check(response)
        return response

    def download(self, url: str, limit: int, headers: dict[str, str] | None = None) -> tuple[bytes, str]:
        """The bytes and their media type. httpx drops `Authorization` when it is redirected to another host."""
        data, give_up = bytearray(), time.monotonic() + FILE_SECONDS
        options: Json = {"headers": headers, "timeout": attempt.timeout(SEND_SECONDS), "follow_redirects": True}
        with self._translating(), self._client.stream("GET", url, **options) as response:
            if not response.is_success:
                response.read()
                self._check(response)
                raise SendRefused(f"{self._service} respondió {response.status_code}")
            for chunk in response.iter_bytes():
                data += chunk
                if len(data) > limit:
                    raise TooLarge(f"over {limit} bytes")
                if time.monotonic() > give_up:
                    raise SendRefused("la descarga tardó demasiado")
        return bytes(data), response.headers.get("content-type", "")

    def courtesy(self, name: str, call: Callable[[], Any]) -> Any:
        """For what a reply can do without: None if it fails. One that is slow or throttled is dropped for a while."""
        if self._muted_until.get(name, 0) > self._clock():
            return None
        try:
            return call()
        except SendError as error:
            log.info("%s went without %s: %s", self._service, name, type(error).__name__)
            if not isinstance(error, SendRefused):
                self._muted_until[name] = self._clock() + (getattr(error, "retry_after", None) or _MUTED_SECONDS)
            return None

    def _check(self, response: httpx.Response) -> None:
        if response.status_code == 429 or response.is_server_error:
            told = mapping(json_of(response).get("parameters")).get("retry_after", response.headers.get("retry-after"))
            raise SendLater(f"{self._service} respondió {response.status_code}", _seconds(told))

    @contextmanager
    def _translating(self) -> Iterator[None]:
        try:
            with attempt.attempting():
                yield
        except attempt.BadAddress:
            raise SendRefused(f"{self._service} dio una dirección que no es válida") from None
        except attempt.NotSent:
            raise SendLater(f"no pude conectar con {self._service}") from None
        except attempt.Unknown:
            raise SendUnknown(f"{self._service} no respondió, y no sé si llegó") from None


def check_host(url: str, base: str, domains: tuple[str, ...]) -> str:
    """`url`, if our token may go there: to the configured API's host, or over TLS to the service's own domains."""
    parts = urlsplit(url)
    is_theirs = parts.scheme == "https" and f".{parts.hostname}".endswith(tuple(f".{domain}" for domain in domains))
    if not is_theirs and parts[:2] != urlsplit(base)[:2]:
        raise SendRefused("el archivo está fuera del servicio")
    return url


def _seconds(told: Any) -> float | None:
    try:
        return max(float(told), 1) if math.isfinite(float(told)) else None
    except (TypeError, ValueError):
        return None
