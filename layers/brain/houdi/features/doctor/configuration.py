"""Settings that are wrong, risky or ignored."""

from collections.abc import Collection, Iterator
from ipaddress import ip_address
from urllib.parse import urlsplit

from houdi.actions.finding import Finding, failure, fine, warning
from houdi.base.markdown import code, plain
from houdi.base.services import Services
from houdi.base.settings import PolicySettings
from houdi.channels.bridge_types import BridgeSettings
from houdi.models.providers import ModelSettings
from houdi_common.sections import complaints, unknown
from houdi_common.settings import InstallSettings, Section, Settings

_SHORTEST_TOKEN = 16
_LOWEST_USEFUL_CAP = 1024


def wrong(settings: Settings, sections: list[type[Section]]) -> list[Finding]:
    return [failure("Ajustes", plain(line), "Corrígelo en `.env`.") for line in complaints(settings, sections)]


def ignored(settings: Settings, sections: list[type[Section]], written: Collection[str] = ()) -> Iterator[Finding]:
    names = unknown(settings, sections, written)
    if not names:
        yield fine("Ajustes", "son válidos, y uso todos.")
    if typos := [f"{code(name)} (¿querías {code(meant)}?)" for name, meant in names.items() if meant]:
        yield warning("Ajustes ignorados", ", ".join(typos) + ".", "Así no tienen efecto: corrige su nombre.")
    if others := [code(name) for name, meant in names.items() if not meant]:
        yield warning("Ajustes ignorados", ", ".join(others) + ".", "No tienen efecto; puedes quitarlos.")


def risky(services: Services) -> Iterator[Finding]:
    settings, topic = services.settings, "Ajuste riesgoso"
    bridge = settings(BridgeSettings)
    exposed = bridge.houdi_local_api_host not in ("127.0.0.1", "localhost", "::1")
    if exposed and bridge.houdi_local_api_enabled and not settings(InstallSettings).houdi_stack:
        text = f"con `HOUDI_LOCAL_API_HOST`, el puente escucha en {code(bridge.houdi_local_api_host)} sin cifrar."
        yield warning(topic, text, "Usa 127.0.0.1, detrás de un proxy con TLS si hace falta.")
    if bridge.houdi_local_api_token and len(bridge.houdi_local_api_token) < _SHORTEST_TOKEN:
        yield warning(topic, "`HOUDI_LOCAL_API_TOKEN` es fácil de adivinar.", "Quítalo, y genero uno largo.")
    if settings(PolicySettings).default_agent == "admin":
        yield warning(topic, "con `DEFAULT_AGENT=admin`, cada chat empieza sin confinar.", "Déjalo en `operator`.")
    if (cap := settings(ModelSettings).openai_max_output_tokens) < _LOWEST_USEFUL_CAP:
        text = f"con `OPENAI_MAX_OUTPUT_TOKENS={cap}`, un modelo que razona puede quedarse sin responder."
        yield warning(topic, text, "Quita esa línea de `.env`.")
    for name, value in sorted(settings.variables.items()):
        if name.endswith(("_BASE_URL", "_BRIDGE_URL")) and value.startswith("http://") and not _is_nearby(value):
            yield warning(topic, f"{code(name)} envía claves y mensajes sin cifrar.", "Usa una dirección https.")


def _is_nearby(url: str) -> bool:
    host = ""
    try:
        host = urlsplit(url).hostname or ""
        return not ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith((".local", ".internal"))
