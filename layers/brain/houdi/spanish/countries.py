"""Countries: what people call them, and which one a person is in."""

from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

from houdi.features.web.settings import WebSettings
from houdi_common.settings import Settings
from houdi_common.text import fold

SPANISH_SPEAKING = {
    "AR": "Argentina",
    "BO": "Bolivia",
    "CL": "Chile",
    "CO": "Colombia",
    "CR": "Costa Rica",
    "CU": "Cuba",
    "DO": "República Dominicana",
    "EC": "Ecuador",
    "ES": "España",
    "GT": "Guatemala",
    "HN": "Honduras",
    "MX": "México",
    "NI": "Nicaragua",
    "PA": "Panamá",
    "PE": "Perú",
    "PR": "Puerto Rico",
    "PY": "Paraguay",
    "SV": "El Salvador",
    "US": "Estados Unidos",
    "UY": "Uruguay",
    "VE": "Venezuela",
}
_CODES = {fold(name): code for code, name in SPANISH_SPEAKING.items()} | dict.fromkeys(("eeuu", "ee uu", "usa"), "US")


def country_named(name: str) -> str | None:
    return _CODES.get(" ".join(fold(name).replace(".", " ").split()))


def country_of(settings: Settings, zone: ZoneInfo) -> str | None:
    """An ISO 3166 code. None for a zone of no country, such as UTC."""
    return settings(WebSettings).houdi_country or _countries_by_zone().get(zone.key)


@cache
def _countries_by_zone() -> dict[str, str]:
    table = files("tzdata").joinpath("zoneinfo/zone.tab").read_text(encoding="utf-8")
    rows = [line.split("\t") for line in table.splitlines() if not line.startswith("#")]
    # Argentina's zones are also known by their older names, without the country.
    return {name: row[0] for row in rows for name in (row[2], row[2].replace("/Argentina/", "/"))}
