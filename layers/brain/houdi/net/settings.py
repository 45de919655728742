"""How long to wait for the web."""

from pydantic import Field

from houdi_common.settings import Section, Words


class NetSettings(Section):
    """Web y noticias"""

    web_fetch_timeout_ms: float = Field(20_000, gt=0, le=60_000, description="Espera total por una página o servicio.")
    web_allowed_private_hosts: Words = Field(
        (), description="Servidores de tu red que sí se pueden abrir, como `wiki.interna` o `10.0.0.5:8080`."
    )

    @property
    def seconds(self) -> float:
        return self.web_fetch_timeout_ms / 1000
