"""The settings of the installed service."""

from typing import Literal

from pydantic import Field

from houdi_common.settings import Section


class ServiceSettings(Section):
    """Servicio de systemd"""

    restart_policy: Literal["on-failure", "on-abnormal", "always", "no"] = Field(
        "on-failure", description="Cuándo lo relanza systemd. Lo lee `houdi service install`."
    )
    restart_sec: int = Field(5, ge=0, description="Segundos de espera antes de relanzarlo.")
    start_limit_interval: int = Field(60, ge=1, description="Ventana, en segundos, en que se cuentan los arranques.")
    start_limit_burst: int = Field(5, ge=1, description="Arranques en esa ventana tras los que systemd se rinde.")
