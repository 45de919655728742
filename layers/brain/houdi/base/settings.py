"""Settings of the conversation itself. Each feature declares its own beside its code."""

from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import AfterValidator, BeforeValidator, Field

from houdi_common.settings import Section


def known_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError("debe ser una zona IANA, como America/Santiago") from None
    return name


class TurnSettings(Section):
    """Conversación"""

    houdi_timezone: Annotated[str, AfterValidator(known_zone)] = Field(
        "UTC", description="Zona horaria de quien no eligió la suya. En local, por defecto, la del equipo."
    )
    houdi_country: Annotated[str, BeforeValidator(str.upper), Field(pattern="^[A-Z]{2}$")] | None = Field(
        None, description="País de búsquedas y noticias, como `AR`. Por defecto, el de la zona horaria de cada persona."
    )
    houdi_max_steps: int = Field(12, ge=1, le=100, description="Rondas de herramientas antes de tener que responder.")
    houdi_incoming_queue_max_per_chat: int = Field(30, ge=1, description="Mensajes en espera por chat.")
    houdi_incoming_queue_max_total: int = Field(400, ge=1, description="Mensajes en espera en total, aproximadamente.")
    proxy_model_context_file: Path | None = Field(
        None, description="Markdown que reemplaza las instrucciones del modelo."
    )


class PolicySettings(Section):
    """Permisos"""

    default_agent: str = Field("operator", description="Perfil con que empieza cada chat.")
    admin_approval_ttl_seconds: float = Field(300, gt=0, description="Vida de una aprobación pendiente.")
    houdi_job_ttl_seconds: float = Field(
        300, gt=0, le=86_400, description="Cuánto espera un trabajo a su runner antes de vencer sin ejecutarse."
    )
    houdi_job_notice_seconds: float = Field(
        15, gt=0, description="Duración a partir de la cual se avisa que un trabajo sigue en marcha."
    )


class FileSettings(Section):
    """Archivos"""

    houdi_file_max_file_bytes: int = Field(
        50_000_000, ge=1, description="Tamaño máximo de un archivo que entra o sale."
    )
