"""Calling a search, news or weather service. Its address is the owner's setting, so it is not guarded."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from houdi.base.errors import Refusal
from houdi.base.services import Services
from houdi.net import attempt, transfer
from houdi.net.settings import NetSettings
from houdi_common.limits import web as limits

if TYPE_CHECKING:
    import httpx

T = TypeVar("T")


class ServiceFailed(Refusal):
    """It names the service and the cause."""


@dataclass(frozen=True)
class Service:
    name: str
    causes: Mapping[int, str] = field(default_factory=dict)
    """What its own status codes mean, to follow its name."""

    def ask(self, services: Services, method: str, url: str, read: Callable[[bytes], T], **request: Any) -> T:
        """`read` raises `ValueError` for an answer that it cannot use. `request` is as for httpx."""
        seconds = services.settings(NetSettings).seconds
        deadline, client = time.monotonic() + seconds, services.shared(_client)

        def exchange() -> tuple[int, bytes]:
            with attempt.attempting(), client.stream(method, url, timeout=seconds, **request) as response:
                return response.status_code, transfer.read_body(response, limits.SERVICE_BYTES, deadline)

        def with_one_retry() -> tuple[int, bytes]:
            try:
                status, body = exchange()
            except attempt.TimedOut:
                raise
            except attempt.Failed:
                return exchange()
            return exchange() if status >= 500 else (status, body)

        try:
            status, body = transfer.started(with_one_retry).result(seconds)
            if status != 200:
                raise ServiceFailed(f"{self.name} {self._cause(status)}")
            if len(body) > limits.SERVICE_BYTES:
                raise ValueError("too long")
            return read(body)
        except (TimeoutError, attempt.TimedOut):
            raise ServiceFailed(f"{self.name} no respondió a tiempo. Prueba de nuevo en un rato.") from None
        except attempt.Failed:
            raise ServiceFailed(f"No pude conectarme con {self.name}. Prueba de nuevo en un rato.") from None
        except (ValueError, transfer.Undecodable):
            raise ServiceFailed(f"{self.name} dio una respuesta que no entiendo. Prueba más tarde.") from None

    def _cause(self, status: int) -> str:
        if status in self.causes:
            return self.causes[status]
        if status == 429:
            return "está limitando las consultas (429). Prueba de nuevo en unos minutos."
        if status >= 500:
            return f"está fallando (error {status}). Prueba de nuevo en un rato."
        return f"rechazó la consulta (error {status})."


def _client(services: Services) -> "httpx.Client":
    import httpx

    return httpx.Client(headers=transfer.HEADERS, verify=transfer.certificates())
