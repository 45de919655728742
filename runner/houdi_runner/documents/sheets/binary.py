"""Excel's two binary formats: .xls through xlrd, and .xlsb through Calamine."""

import io
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from functools import cache
from typing import Any

from houdi_common.notation import Mark, linked
from houdi_runner.documents.parts import CORRUPT, PROTECTED, Cell, Reading, Row, Sheet, Unreadable
from houdi_runner.documents.sheets import grid, shown

_ONLY_VALUES = "[De un .xlsb leo los valores sin su formato: 21 % es 0.21, y no veo filas ocultas ni tachados.]"
_POSITIONS = {1: {Mark.RAISED}, 2: {Mark.LOWERED}}


def read_xls(data: bytes) -> Reading:
    import xlrd

    try:
        book = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    except xlrd.XLRDError as error:
        raise Unreadable(PROTECTED if "encrypted" in str(error) else CORRUPT) from None
    return "sheet", (_xls_sheet(book, sheet) for sheet in book.sheets())


def _xls_sheet(book: Any, source: Any) -> Sheet:
    import xlrd

    sheet = Sheet(source.name, (), hidden=bool(source.visibility))
    sheet.hidden_columns = {column for column, about in source.colinfo_map.items() if about.hidden}
    sheet.asides = "".join(
        f"[comentario {xlrd.cellname(*place)}] {note.text}\n" for place, note in source.cell_note_map.items()
    )

    def marks(font: int) -> set[Mark]:
        about = book.font_list[font]
        return _POSITIONS.get(about.escapement, set()) | ({Mark.STRUCK} if about.struck_out else set())

    @cache
    def style(index: int) -> tuple[shown.Format, int]:
        key = book.xf_list[index].format_key
        code = shown.BUILT_IN.get(key) or getattr(book.format_map.get(key), "format_str", "") or ""
        sheet.notes += [grid.MONTH_FIRST] * shown.is_month_first(code)
        return shown.compiled(code, from_1904=bool(book.datemode)), book.xf_list[index].font_index

    def cell(place: tuple[int, int], saved: Any) -> Cell:
        formatted, font = style(saved.xf_index)
        if saved.ctype == xlrd.XL_CELL_BOOLEAN:
            return grid.truth(saved.value)
        if saved.ctype == xlrd.XL_CELL_ERROR:
            return Cell(xlrd.error_text_from_code.get(saved.value, "#ERROR"))
        if not isinstance(saved.value, str):
            return grid.with_marks(formatted(float(saved.value)), marks(font))
        runs = [(0, font), *source.rich_text_runlist_map.get(place, ())]
        pieces = zip(runs, [*(start for start, _ in runs[1:]), None], strict=True)
        text = "".join(grid.with_marks(Cell(saved.value[start:end]), marks(own)).text for (start, own), end in pieces)
        link = source.hyperlink_map.get(place)
        return Cell(linked(text, link.url_or_path) if link and link.type == "url" else text)

    hidden = {number for number, about in source.rowinfo_map.items() if about.hidden}
    rows = (
        Row(n + 1, [cell((n, column), saved) for column, saved in enumerate(source.row(n))], n in hidden)
        for n in range(source.nrows)
    )
    sheet.rows = grid.merged(rows, [grid.Merge(top + 1, end, left) for top, end, left, _ in source.merged_cells])
    return sheet


def read_xlsb(data: bytes) -> Reading:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(data))

    def rows(name: str) -> Iterator[Row]:
        cells = book.get_sheet_by_name(name)
        for number, values in enumerate(cells.iter_rows() if cells.height else (), 1):
            yield Row(number, list(map(_unformatted, values)))

    return "sheet", (
        Sheet(each.name, rows(each.name), hidden=each.visible != SheetVisibleEnum.Visible, notes=[_ONLY_VALUES])
        for each in book.sheets_metadata
        if each.typ == SheetTypeEnum.WorkSheet
    )


def _unformatted(value: object) -> Cell:
    if isinstance(value, bool):
        return grid.truth(value)
    if isinstance(value, int | float):
        return Cell(shown.general(value), float(value))
    if isinstance(value, date):
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
        return Cell(str(moment).removesuffix(" 00:00:00"), moment)
    if isinstance(value, timedelta):
        return shown.compiled("[h]:mm:ss")(value / timedelta(days=1))
    return Cell(str(value))
