"""Days that people call by name. Some depend on the country, which is taken from the person's zone."""

from dataclasses import dataclass, field, replace

from houdi.spanish import countries
from houdi.spanish.parts import Parts, Span, Unclear


@dataclass(frozen=True)
class Holiday:
    names: str
    """Canonical words, with `|` between names."""
    usually: Parts | None
    needs_day_of: bool = False
    """Its name is an ordinary word unless "día de" comes first."""
    by_country: dict[str, Parts] = field(default_factory=dict)


def _on(day: int, month: int) -> Parts:
    return Parts(day=day, month=month)


def _sunday(nth: int, month: int) -> Parts:
    return Parts(nth=nth, weekday=6, month=month)


def _day_of(names: str, usually: Parts | None, **by_country: Parts) -> Holiday:
    return Holiday(names, usually, True, by_country)


_THANKSGIVING = Parts(nth=4, weekday=3, month=11)
HOLIDAYS = (
    Holiday("navidad", _on(25, 12)),
    Holiday("nochebuena|noche buena", _on(24, 12)),
    Holiday("nochevieja|noche vieja", _on(31, 12)),
    Holiday("Uyear nuevo", _on(1, 1)),
    Holiday("reyes magos|reyes", _on(6, 1)),
    Holiday("san valentin", _on(14, 2)),
    Holiday("halloween|noche de brujas", _on(31, 10)),
    Holiday("W6 de pascua|W6 de resurreccion|pascua", Parts(from_easter=0)),
    Holiday("W0 de pascua", Parts(from_easter=1)),
    Holiday("W6 de ramos", Parts(from_easter=-7)),
    Holiday("W2 de ceniza", Parts(from_easter=-46)),
    Holiday("W3 santo", Parts(from_easter=-3)),
    Holiday("W4 santo", Parts(from_easter=-2)),
    Holiday("W5 santo|W5 de gloria", Parts(from_easter=-1)),
    Holiday("accion de gracias", _THANKSGIVING),
    Holiday("black friday|W4 negro", replace(_THANKSGIVING, shift=Span(days=1))),
    Holiday("fiestas patrias", None, by_country={"CL": _on(18, 9), "MX": _on(16, 9), "PE": _on(28, 7)}),
    _day_of("independencia", None, AR=_on(9, 7), CL=_on(18, 9), MX=_on(16, 9), CO=_on(20, 7), PE=_on(28, 7)),
    _day_of("madre|mama", _sunday(2, 5), AR=_sunday(3, 10), MX=_on(10, 5), ES=_sunday(1, 5)),
    _day_of("padre|papa", _sunday(3, 6), ES=_on(19, 3)),
    _day_of("nino|ninez", None, AR=_sunday(3, 8), CL=_sunday(2, 8), MX=_on(30, 4)),
    _day_of("maestro|profesor", None, AR=_on(11, 9), CL=_on(16, 10), MX=_on(15, 5), CO=_on(15, 5), PE=_on(6, 7)),
    _day_of("amigo", None, AR=_on(20, 7)),
    _day_of("enamorados|amor y la amistad|amor y de la amistad", _on(14, 2)),
    _day_of("trabajadores|trabajador|trabajo", _on(1, 5)),
    _day_of("mujeres|mujer", _on(8, 3)),
    _day_of("candelaria", _on(2, 2)),
    _day_of("virgen de guadalupe|guadalupe", _on(12, 12)),
    _day_of("grito", None, MX=_on(15, 9)),
    _day_of("primavera", None, AR=_on(21, 9), CL=_on(21, 9), MX=_on(21, 3)),
    _day_of("san patricio", _on(17, 3)),
    _day_of("san jose", _on(19, 3)),
    _day_of("tierra", _on(22, 4)),
    _day_of("libro|san jorge|sant jordi", _on(23, 4)),
    _day_of("san juan", _on(24, 6)),
    _day_of("hispanidad|raza", _on(12, 10)),
    _day_of("todos los santos", _on(1, 11)),
    _day_of("muertos|difuntos", _on(2, 11)),
    _day_of("santos inocentes|inocentes", _on(28, 12)),
)


def dated(parts: Parts, zone: str) -> Parts:
    """With its holiday, if it names one, replaced by the rule for its date."""
    holiday = next((holiday for holiday in HOLIDAYS if holiday.names == parts.holiday), None)
    if holiday is None:
        return parts
    country = countries.by_zone().get(zone, "")
    day = holiday.by_country.get(country, holiday.usually)
    both = replace(parts, holiday=None).plus(day) if day else None
    if both is None:
        raise Unclear("not understood", "No sé en qué fecha cae ese día donde estás. Dime el día y el mes.")
    return both
