"""OpenDocument spreadsheets, a row at a time. They keep each cell as it was shown, beside its value."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import groupby
from xml.etree.ElementTree import Element

from houdi_runner.documents.opendocument import Styles, Walk, common_styles
from houdi_runner.documents.package import Package, attribute, tag
from houdi_runner.documents.parts import EMPTY, Cell, Reading, Row, Sheet
from houdi_runner.documents.sheets import grid

_HOLDERS = {"document-content", "body", "spreadsheet", "table", "table-header-rows", "table-rows", "table-row-group"}
_HOLDERS |= {"table-header-columns", "table-columns", "table-column-group"}
_TABLE, _OFFICE = (f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "office"))
_COLUMNS, _ROWS = 16_384, 1_048_576


def read(package: Package) -> Reading:
    return "sheet", _sheets(package)


def _sheets(package: Package) -> Iterator[Sheet]:
    styles, table = Styles(common_styles(package)), None

    def table_of(element: Element) -> Element | None:
        nonlocal table
        if element.tag == f"{_TABLE}table":
            table = element
        elif table is None and tag(element) == "automatic-styles":
            styles.add(element)
        return table

    for current, elements in groupby(package.stream("content.xml", *_HOLDERS), table_of):
        if current is not None:
            hidden = styles.value(attribute(current, "style-name"), "display") == "false"
            yield _Table(Sheet(attribute(current, "name"), (), hidden), styles, elements).sheet


class _Table:
    def __init__(self, sheet: Sheet, styles: Styles, elements: Iterable[Element]) -> None:
        self.sheet, self._styles, self._walk = sheet, styles, Walk(styles)
        self._merges: list[grid.Merge] = []
        self._column_styles: list[str] = []
        self._hidden_columns: set[int] = set()
        sheet.rows, sheet.hidden_columns = grid.merged(self._rows(elements), self._merges), self._hidden_columns

    def _rows(self, elements: Iterable[Element]) -> Iterator[Row]:
        number = 1
        for element in elements:
            name, hidden = tag(element), element.get(f"{_TABLE}visibility", "visible") != "visible"
            if name == "table-column":
                first, count = len(self._column_styles), int(element.get(f"{_TABLE}number-columns-repeated", 1))
                self._column_styles += [attribute(element, "default-cell-style-name")] * min(count, _COLUMNS - first)
                self._hidden_columns.update(range(first, len(self._column_styles)) if hidden else ())
            elif name == "table-row":
                cells, count = self._cells(element, number), int(element.get(f"{_TABLE}number-rows-repeated", 1))
                # A sheet ends with a million empty rows, written as one.
                yield from (Row(number + n, cells.copy(), hidden) for n in range(min(count, _ROWS) if cells else 0))
                number += count
            elif name == "shapes":
                self.sheet.asides += self._walk.text(element)

    def _cells(self, row: Element, number: int) -> list[Cell]:
        cells, column = list[Cell](), 0
        for each in row:
            count = int(each.get(f"{_TABLE}number-columns-repeated", 1))
            if each.tag == f"{_TABLE}table-cell" and (cell := self._cell(each, column)).text:
                cells += [EMPTY] * (min(column, _COLUMNS) - len(cells)) + [cell] * min(count, _COLUMNS - column)
                if rows := each.get(f"{_TABLE}number-rows-spanned"):
                    self._merges.append(grid.Merge(number, number + int(rows) - 1, column))
            column += count
        return cells

    def _cell(self, cell: Element, column: int) -> Cell:
        number, day = cell.get(f"{_OFFICE}value"), cell.get(f"{_OFFICE}date-value")
        if len(cell) == 1 and not len(cell[0]):
            text = cell[0].text or ""
        else:
            text = "".join(self._walk.text(child) for child in cell if tag(child) != "annotation").strip()
            comments = (self._walk.text(child).strip() for child in cell if tag(child) == "annotation")
            self.sheet.asides += "".join(f"[comentario en «{text}»] {comment}\n" for comment in comments)
        value = float(number) if number else datetime.fromisoformat(day).replace(tzinfo=None) if day else None
        style = cell.get(f"{_TABLE}style-name") or "".join(self._column_styles[column : column + 1])
        found, marks = Cell(text or number or day or "", value), self._styles.marks(style)
        return grid.with_marks(found, marks) if marks else found
