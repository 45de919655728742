"""Excel workbooks, a row at a time. A formula gives the value that was last saved for it."""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import cache
from xml.etree.ElementTree import Element

from houdi_common.limits import documents as limits
from houdi_common.notation import Mark, linked
from houdi_runner.documents.office import reading as office
from houdi_runner.documents.office.styles import Styles
from houdi_runner.documents.office.text import Walk
from houdi_runner.documents.package import Package, attribute, descendants, parsed, tag
from houdi_runner.documents.parts import EMPTY, TOO_BIG, Cell, Reading, Row, Sheet, Unreadable
from houdi_runner.documents.sheets import grid, shown

_UNCALCULATED = Cell("[fórmula sin calcular]")
_RECALCULATE = "[Hay fórmulas sin valor guardado. Abre la planilla y vuelve a guardarla.]"
_MAY_BE_STRUCK = "[Un formato condicional puede mostrar celdas tachadas, y aquí no sé cuáles.]"
_ESCAPED = re.compile(r"_x([0-9A-Fa-f]{4})_")
_ROWS_START, _ROWS_END = re.compile(rb"sheetData\s*>"), re.compile(rb"</(?:\w+:)?sheetData")
_ON = ("1", "true")
_COLUMNS = 16_384


def read(package: Package, main: str) -> Reading:
    return "sheet", _Workbook(package, main).sheets()


class _Workbook:
    def __init__(self, package: Package, main: str) -> None:
        self._package, self._main, self._book = package, main, package.xml(main)
        self._walk = Walk()
        self._strings = [
            self._string(item)
            for part in package.parts(main, "sharedStrings")
            for item in package.stream(part, "sst")
            if tag(item) == "si"
        ]
        styles = next(map(package.xml, package.parts(main, "styles")), Element("none"))
        self._may_strike = styles.find("{*}dxfs//{*}strike") is not None
        own = {int(each.get("numFmtId", 0)): each.get("formatCode", "") for each in styles.findall("{*}numFmts/*")}
        codes, fonts = (
            shown.BUILT_IN | shown.MONEY | own,
            dict(enumerate(map(Styles().marks, styles.findall("{*}fonts/*")))),
        )
        self._styles = {
            str(n): (codes.get(int(style.get("numFmtId", 0)), ""), fonts.get(int(style.get("fontId", 0)), set()))
            for n, style in enumerate(styles.findall("{*}cellXfs/*"))
        }
        self._from_1904 = any(each.get("date1904") in _ON for each in self._book.findall("{*}workbookPr"))

    def sheets(self) -> Iterator[Sheet]:
        package, related = self._package, self._package.related(self._main)
        for entry in descendants(self._book, "sheet"):
            kind, part = related[attribute(entry, "id")]
            if kind != "worksheet":
                continue
            around, cells = self._around_the_cells(part)
            sheet = Sheet(entry.get("name", ""), (), hidden=entry.get("state", "visible") != "visible", cells=cells)
            sheet.hidden_columns = {
                column
                for each in around.findall("{*}cols/*")
                if each.get("hidden") in _ON
                for column in range(int(each.get("min", 1)) - 1, min(int(each.get("max", 0)), _COLUMNS))
            }
            drawings = (office.drawn(package, drawing) for drawing in package.parts(part, "drawing"))
            sheet.asides = office.comments(package, part) + "".join(drawings)
            if self._may_strike and around.find("{*}conditionalFormatting") is not None:
                sheet.notes.append(_MAY_BE_STRUCK)
            addresses = package.links(part)
            links = {e.get("ref", ""): addresses.get(attribute(e, "id"), "") for e in around.findall("{*}hyperlinks/*")}
            merges = [_merge(each.get("ref", "")) for each in around.findall("{*}mergeCells/*")]
            sheet.rows = grid.merged(self._rows(part, links, sheet.notes), merges)
            yield sheet

    def _around_the_cells(self, part: str) -> tuple[Element, int]:
        """A sheet without its rows, and roughly how many cells they have. What is merged or linked comes after them."""
        kept, cells, rows_from, is_past_them = bytearray(), 0, 0, False
        for chunk in self._package.chunks(part):
            kept += chunk
            cells += chunk.count(b"</c>")
            if not rows_from and (start := _ROWS_START.search(kept, max(len(kept) - len(chunk) - 50, 0))):
                rows_from = start.end()
            if rows_from and not is_past_them:
                is_past_them = bool(end := _ROWS_END.search(kept, rows_from))
                del kept[rows_from : end.start() if end else -50]
            if len(kept) > limits.XML_BYTES:
                raise Unreadable(TOO_BIG)
        return parsed(bytes(kept)), cells

    def _rows(self, part: str, links: dict[str, str], notes: list[str]) -> Iterator[Row]:
        @cache
        def style(index: str) -> tuple[shown.Format, set[Mark]]:
            code, marks = self._styles.get(index, ("", set()))
            notes.extend([grid.MONTH_FIRST] * shown.is_month_first(code))
            return shown.compiled(code, from_1904=self._from_1904), marks

        number = 0
        for element in self._package.stream(part, "worksheet", "sheetData"):
            if tag(element) != "row":
                continue
            number, column, cells = int(element.get("r") or number + 1), -1, list[Cell]()
            for each in element:
                place = each.get("r")
                column = _column(place.rstrip("0123456789")) if place else column + 1
                if not len(each):
                    continue
                formatted, marks = style(each.get("s", "0"))
                cell = self._cell(each, formatted)
                if cell is _UNCALCULATED and _RECALCULATE not in notes:
                    notes.append(_RECALCULATE)
                if place in links:
                    cell = Cell(linked(cell.text, links[place]), cell.value)
                if column > len(cells):
                    cells += [EMPTY] * (column - len(cells))
                cells.append(grid.with_marks(cell, marks) if marks else cell)
            yield Row(number, cells, element.get("hidden") in _ON)

    def _cell(self, cell: Element, formatted: shown.Format) -> Cell:
        kind, namespace = cell.get("t", "n"), cell.tag[:-1]
        if not (value := cell.findtext(namespace + "v")):
            if (inline := cell.find(namespace + "is")) is not None:
                return self._string(inline)
            return _UNCALCULATED if kind != "str" and cell.find(namespace + "f") is not None else EMPTY
        if kind == "n":
            return formatted(float(value))
        if kind == "s":
            return self._strings[int(value)]
        if kind == "d" and "-" in value:
            return Cell(value.removesuffix("T00:00:00"), datetime.fromisoformat(value).replace(tzinfo=None))
        return grid.truth(value in _ON) if kind == "b" else Cell(value)

    def _string(self, item: Element) -> Cell:
        text = item[0].text or "" if len(item) == 1 and not len(item[0]) else self._walk.text(item)
        return Cell(_ESCAPED.sub(lambda code: chr(int(code[1], 16)), text) if "_x" in text else text)


@cache
def _column(letters: str) -> int:
    """From 0."""
    number = 0
    for letter in letters.upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    if number > _COLUMNS:
        raise ValueError(letters)
    return number - 1


def _merge(reference: str) -> grid.Merge:
    corners = re.findall(r"([A-Za-z]+)\$?(\d+)", reference)
    return grid.Merge(int(corners[0][1]), int(corners[-1][1]), _column(corners[0][0]))
