"""What all spreadsheets share: merged cells, and a sheet as text."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from houdi_common.limits import documents as limits
from houdi_common.notation import Mark, covered, marked, row
from houdi_runner.documents.parts import EMPTY, Cell, Row, Sheet

MONTH_FIRST = "[Hay fechas que se muestran con el mes primero: mes/día.]"


class Merge(NamedTuple):
    top: int
    bottom: int
    column: int
    """Its first, from 0."""


def truth(value: object) -> Cell:
    return Cell("VERDADERO" if value else "FALSO")


def with_marks(cell: Cell, marks: Iterable[Mark]) -> Cell:
    """What is struck has no value to add up."""
    return Cell(marked(cell.text, *marks), None if Mark.STRUCK in marks else cell.value)


def merged(rows: Iterable[Row], merges: list[Merge]) -> Iterator[Row]:
    """Each row that a merged cell covers gets its text. `merges` is used up, and may grow as the rows are read."""
    merges.sort(reverse=True)
    below: dict[int, tuple[Cell, int]] = {}
    for each in rows:
        cells = each.cells
        for column, (cell, bottom) in list(below.items()):
            if each.number > bottom:
                del below[column]
            elif cells:
                cells += [EMPTY] * (column + 1 - len(cells))
                cells[column] = cell
        while merges and merges[-1].top <= each.number:
            top, bottom, column = merges.pop()
            if top == each.number < bottom and column < len(cells):
                text, value = cells[column]
                below[column] = (Cell(covered(text), None if isinstance(value, float) else value), bottom)
        yield each


def text_of(sheet: Sheet, rows: Iterable[Row]) -> str:
    lines, size = [], 0
    for each in rows:
        texts = [cell.text for cell in each.cells]
        if sheet.hidden_columns:
            texts = [marked(text, Mark.HIDDEN) if n in sheet.hidden_columns else text for n, text in enumerate(texts)]
        line = row(texts)
        lines.append(f"[fila oculta] {line}" if each.hidden and line else line)
        if (size := size + len(line)) > limits.TEXT_BYTES:
            break
    notes = ["[hoja oculta]"] * sheet.hidden + list(dict.fromkeys(sheet.notes))
    return "".join(f"{note}\n" for note in notes) + "".join(lines) + sheet.asides
