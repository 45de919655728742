"""What a new watch is asked with, by command, in plain words or by the model."""

import re
from typing import Self
from urllib.parse import urlsplit

from pydantic import Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from houdi.actions.action import Arguments
from houdi.features.watches.check import Check
from houdi_common.limits import watches as limits
from houdi_common.watching.checks import PERCENTAGES, PROGRAM_NAME, Condition, Subject

_MEASURED = (*PERCENTAGES, "load")
_ONLY: dict[Subject, Condition] = {"file": "changes", "log": "contains"}


class NewWatch(Arguments):
    subject: Subject = Field("command", description="unit es un servicio de systemd; heartbeat, un cron que avisa.")
    target: str = Field(
        "",
        max_length=1_000,
        description="URL, host:puerto, nombre, punto de montaje, ruta o comando de solo lectura.",
    )
    condition: Condition = Field(
        "fails", description="disk, memory, cpu (en %) y load: above o below. command: cualquiera. Los demás: omítela."
    )
    value: str = Field("", max_length=200, description="El umbral; o el texto que debe tener http, o que busca log.")
    every_seconds: int | None = Field(None, ge=1, le=366 * 86_400)
    phrase: SkipJsonSchema[str] = Field("", max_length=2_000)
    status: int | None = Field(None, ge=100, le=599, description="http: el estado esperado.")
    slow_seconds: float | None = Field(None, gt=0, le=limits.SLOWEST_SECONDS, description="http: cuánto es lento.")
    when: str = Field("", max_length=200, description="heartbeat con horario, tal cual: «de lunes a viernes a las 3».")
    from_inside: SkipJsonSchema[bool] = False
    symptom: SkipJsonSchema[str] = ""
    """As in «si no responde». Being an argument, its «no» is not taken to negate the request."""
    or_process: SkipJsonSchema[bool] = False
    """People say «el servicio» of anything that runs. Where it is no unit, it is watched as a process."""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.phrase:
            return self
        if self.subject not in (*_MEASURED, "command"):
            self.condition = _ONLY.get(self.subject, "fails")
        if self.condition not in ("above", "below") if self.subject in _MEASURED else not self.target:
            raise ValueError("esa condición no corresponde a lo que se vigila, o falta qué vigilar")
        if self.condition in ("above", "below"):
            self.value = _threshold(self.value, is_percentage=self.subject in PERCENTAGES)
        if self.condition == "contains" and not self.value.strip():
            raise ValueError("falta el texto que debo buscar")
        self.target = _target(self.subject, self.target)
        return self

    @property
    def check(self) -> Check:
        return Check(**self.model_dump(include=set(Check.model_fields)))


def _threshold(typed: str, *, is_percentage: bool) -> str:
    value = typed.replace(",", ".").strip(" %")
    if not value.replace(".", "", 1).isdecimal() or (is_percentage and float(value) > 100):
        raise ValueError("el umbral debe ser un número, y un porcentaje no pasa de 100")
    return value


def _target(subject: Subject, typed: str) -> str:
    if subject in ("unit", "container") and not re.fullmatch(PROGRAM_NAME, typed):
        raise ValueError("ese no es el nombre de un servicio ni de un contenedor")
    if subject == "heartbeat" and len(typed) > 60:
        raise ValueError("el nombre de un latido tiene hasta 60 caracteres")
    if subject not in ("http", "port", "certificate"):
        return typed
    address = f"localhost:{typed.lstrip(':')}" if re.fullmatch(r":?\d+", typed) else typed
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        raise ValueError("esa dirección está mal escrita, o su puerto no está entre 1 y 65535") from None
    if not re.fullmatch(r"[\w.:-]+", host) or port == 0 or parts.scheme not in ("", "http", "https"):
        raise ValueError("eso no es una dirección; por ejemplo, https://mi-tienda.cl o localhost:5432")
    if parts.username is not None:
        raise ValueError("no vigilo direcciones que llevan usuario o contraseña, que saldrían en cada alerta")
    if subject == "port" and not port:
        raise ValueError("falta el puerto; por ejemplo, localhost:5432")
    if subject != "http":
        return parts.netloc
    is_plain = port not in (None, 443, 8443) or (port is None and re.fullmatch(r"localhost|[\d.]+", host))
    return address if parts.scheme else f"{'http' if is_plain else 'https'}://{address}"
