"""Which place a name means to this person, and the town that they live in."""

import re
from collections.abc import Iterator

from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.base.markdown import plain
from houdi.base.services import Services
from houdi.features.weather import open_meteo
from houdi.features.weather.open_meteo import Place
from houdi.memory import files
from houdi.memory.access import shelf_in
from houdi.memory.archive import Snapshot
from houdi.roster.preferences import preference_key
from houdi.spanish.countries import country_named
from houdi_common.ports import Key
from houdi_common.text import fold

_NICKNAMES = {
    **dict.fromkeys(("caba", "capital federal", "bs as", "bsas", "baires"), "Buenos Aires, Argentina"),
    **dict.fromkeys(("cdmx", "df", "el df", "la cdmx", "mexico df", "la ciudad de mexico"), "Ciudad de México, México"),
    **dict.fromkeys(("stgo", "santiago de chile"), "Santiago, Chile"),
    "mardel": "Mar del Plata, Argentina",
    "valpo": "Valparaíso, Chile",
    "vina": "Viña del Mar, Chile",
    "gdl": "Guadalajara, México",
    "mty": "Monterrey, México",
    "bcn": "Barcelona, España",
}
_OBSCURE = 20
"""A namesake with this many times fewer people is not what anyone means, even in their own country."""
_NOTES_SEARCHED = 100
_LIVES_IN = re.compile(
    r"(?i)\W*(?:(?:yo |ahora )?vivo en|ubicaci[oó]n:|ciudad:) (?P<town>\w[\w ,]{1,50}?)"
    r"\s*(?:[.;|]| (?:y|con|desde|hace) |$)"
)


def town_key(person: str) -> Key:
    return preference_key(person, "town")


def town_in_memory(ctx: Context) -> str | None:
    """From a note such as "vivo en Talca". It is not copied, so forgetting the note forgets the town."""
    if not ctx.turn.message.use_memory:
        return None
    shelf = shelf_in(ctx)
    entries = [*Snapshot(ctx.services, shelf.notes).newest(_NOTES_SEARCHED), *files.facts(ctx.step, shelf.owner)]
    found = (_LIVES_IN.match(entry.text) for entry in entries if not entry.outside)
    return next((match["town"] for match in found if match), None)


def locate(services: Services, typed: str, home: str | None) -> tuple[Place, Place | None]:
    """The place, and a namesake that could have been meant. `home` is the person's country."""
    for name, regions in _readings(_NICKNAMES.get(" ".join(fold(typed).replace(".", " ").split()), typed)):
        country = next(filter(None, map(country_named, regions)), None)
        candidates = [p for p in open_meteo.places(services, name, country) if all(_lies_in(p, r) for r in regions)]
        if candidates:
            return _likeliest(candidates, name, home)
    raise Refusal(f"No encontré «{plain(typed)}». Prueba con la ciudad y su país: `/weather Córdoba, Argentina`.")


def _readings(typed: str) -> Iterator[tuple[str, list[str]]]:
    """As a name and what it lies in: "Córdoba, España", or "Córdoba España" if no place is called that."""
    name, *regions = [part.strip(" .¿?") for part in re.split(r"[,()/]| en | - ", typed) if part.strip(" .¿?")] or [
        typed
    ]
    yield name, regions
    words = name.split()
    for last in (1, 2) if not regions else ():
        if len(words) > last:
            yield " ".join(words[:-last]).removesuffix(" de"), [" ".join(words[-last:])]


def _lies_in(place: Place, region: str) -> bool:
    wanted = re.sub(r"^(provincia|estado|region) de ", "", fold(region))
    if (country_named(region) or region.upper()) == place.country_code or wanted == "capital":
        return True
    return any(f" {wanted} " in f" {fold(name)} " for name in (place.country, place.admin1))


def _likeliest(candidates: list[Place], name: str, home: str | None) -> tuple[Place, Place | None]:
    # Names match by prefix and in other languages, so an exact one counts for more, but not for everything.
    def weight(place: Place) -> float:
        return (place.population + 1) * (1 if fold(place.name) == fold(name) else 0.2)

    ranked = sorted(candidates, key=weight, reverse=True)
    known = [place for place in ranked if weight(place) * _OBSCURE >= weight(ranked[0])]
    chosen = next((place for place in known if place.country_code == home), known[0])
    namesakes = (place for place in known if place.name == chosen.name and place.title != chosen.title)
    return chosen, next(namesakes, None)
