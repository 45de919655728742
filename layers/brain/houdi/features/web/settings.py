"""The settings of the web and of news."""

from pydantic import Field

from houdi.actions.context import Context
from houdi.net.settings import NetSettings
from houdi_common.settings import Address, Token


class WebSettings(NetSettings):
    """Web y noticias"""

    enable_web_browse: bool = Field(True, description="Permite buscar, leer noticias y abrir páginas.")
    web_search_max_results: int = Field(5, ge=1, le=20, description="Resultados de cada búsqueda.")
    web_fetch_max_bytes: int = Field(2_000_000, ge=1_000, description="Lo que se baja de una página, descomprimido.")
    web_content_max_chars: int = Field(15_000, ge=500, le=50_000, description="Texto de la web que lee el modelo.")
    tavily_api_key: Token | None = Field(None, description="Clave de Tavily, para buscar con él.")
    tavily_base_url: Address = Field("https://api.tavily.com", description="Dirección de la API de Tavily.")
    brave_api_key: Token | None = Field(None, description="Clave de Brave Search, para buscar con él.")
    brave_base_url: Address = Field("https://api.search.brave.com", description="Dirección de la API de Brave.")
    searxng_base_url: Address | None = Field(None, description="Tu SearXNG, con el formato JSON activado.")
    duckduckgo_base_url: Address = Field(
        "https://html.duckduckgo.com", description="Dirección de DuckDuckGo, que se usa si no hay otro buscador."
    )
    google_news_base_url: Address = Field("https://news.google.com", description="Dirección de Google Noticias.")


def browsing_is_off(ctx: Context) -> str | None:
    if ctx.settings(WebSettings).enable_web_browse:
        return None
    return "La navegación web está desactivada. Se activa con `ENABLE_WEB_BROWSE=true`."
