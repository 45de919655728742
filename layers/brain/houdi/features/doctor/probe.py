"""One harmless request that shows whether a service accepts a credential."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from houdi.actions.finding import Finding, failure, warning
from houdi.net import attempt
from houdi.net.attempt import json_of
from houdi_common.ports import Json

SECONDS = 8
UNREACHABLE = "no responde."


@dataclass(frozen=True)
class Probed:
    status: int
    """0 if there was no answer."""
    body: Json = field(default_factory=dict)
    headers: Mapping[str, str] = field(default_factory=dict)


def probe(method: str, url: str, **content: Any) -> Probed:
    import httpx

    try:
        with httpx.Client() as client:
            response = attempt.request(client, method, url, SECONDS, **content)
    except attempt.Failed:
        return Probed(0)
    return Probed(response.status_code, json_of(response), response.headers)


def unverified(topic: str, status: int) -> Finding:
    """For an answer that says nothing about the credential."""
    if status == 0:
        return failure(topic, UNREACHABLE, "Revisa la conexión, y su dirección si la cambiaste.")
    return warning(topic, f"respondió {status}, y no pude comprobar la clave.", "Repite la prueba en un rato.")
