"""What every reader gives, and how it gives up."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from houdi_common.notation import PAGE_BREAK


class Unreadable(Exception):
    """Its text, in Spanish, follows the file's name with the cause and the way out."""


PROTECTED = "está protegido con contraseña. Ábrelo, guarda una copia sin contraseña y envíame esa."
CORRUPT = "está dañado o incompleto. Descárgalo de nuevo, o ábrelo y vuelve a guardarlo."
TOO_BIG = "es demasiado grande una vez abierto. Divídelo en partes, o exporta solo lo que necesitas."


@dataclass(frozen=True)
class Part:
    """Becomes a `Section`, which describes its fields."""

    text: str
    name: str = ""
    table: bool = False
    ocr: str = ""
    columns: str = ""


class Cell(NamedTuple):
    text: str
    """As it is shown."""
    value: float | datetime | None = None
    """What is behind that, where the file says."""


EMPTY = Cell("")


class Row(NamedTuple):
    number: int
    """From 1, as the person would look for it."""
    cells: list[Cell]
    hidden: bool = False


@dataclass
class Sheet:
    name: str
    rows: Iterable[Row]
    """They may come straight from the file, so they are read once, and before the next sheet."""
    hidden: bool = False
    hidden_columns: Collection[int] = ()
    notes: list[str] = field(default_factory=list)
    """Lines that go before the rows. Reading the rows may add to them."""
    asides: str = ""
    """Comments, text boxes and charts."""
    cells: int = 0
    """At least this many, where the file can tell before its rows are read."""
    written: str = ""
    """All its text, if the file is text already."""


Reading = tuple[str, Iterable[Part | Sheet]]
"""The unit, as `Document.unit` names it, and one part for each."""


def paginated(text: str) -> Reading:
    pages = text.strip("\n").removesuffix(PAGE_BREAK).split(PAGE_BREAK)
    return "page" if len(pages) > 1 else "", map(Part, pages)
