"""Countries: what people call them, and which one a person is in."""

import re
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

from houdi.base.settings import TurnSettings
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
    return settings(TurnSettings).houdi_country or by_zone().get(zone.key)


@cache
def by_zone() -> dict[str, str]:
    """Each zone's country, also under the zone's older names, such as America/Cordoba."""
    table, rules = (
        files("tzdata").joinpath(f"zoneinfo/{name}").read_text("utf-8") for name in ("zone.tab", "tzdata.zi")
    )
    current = {zone: country for country, zone in re.findall(r"(?m)^([A-Z]{2})\t\S+\t(\S+)", table)}
    return {old: current[zone] for zone, old in re.findall(r"(?m)^L (\S+) (\S+)", rules) if zone in current} | current
