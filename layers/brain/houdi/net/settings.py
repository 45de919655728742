"""How long to wait for the web."""

from pydantic import Field

from houdi_common.settings import Section


class NetSettings(Section):
    """Web y noticias"""

    web_fetch_timeout_ms: float = Field(20_000, gt=0, le=60_000, description="Espera total por una página o servicio.")

    @property
    def seconds(self) -> float:
        return self.web_fetch_timeout_ms / 1000
