"""From the rows of a sheet to typed columns: finding the header, leaving totals out, and saying what was assumed."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain, islice

from houdi_common.notation import spelled
from houdi_common.text import fold, shorten
from houdi_runner.documents.parts import Cell, Row, Sheet, Unreadable
from houdi_runner.documents.sheets import values
from houdi_runner.documents.sheets.shown import general

Value = float | datetime | str | None
NUMBER, DATE, TEXT = "número", "fecha", "texto"
_TOP_ROWS = 60
"""Among which the header is looked for."""
_TOTAL = re.compile(r"(?i)\W*(?:(?:sub|gran )?-? ?total(?:es)?|sumas?)\b.{0,40}")
_NOTHING = {"", "-", "—", "–", "$ -", "$-", "- €", "n/a", "na", "s/d", "null"}
"""What stands for an empty cell among numbers or dates."""
_GARBLED = re.compile("[A-Za-z][^\\x00-\\x7f\\xa0à-öø-ÿ’´–—][a-z]|[A-Z][^\\x00-\\x7f\\xa0À-ÖØ-Þà-ÿ’´–—°ºª·][A-Z]")
"""A word with an accent from the wrong code page, which no filter would match."""
_OF_DATES = re.compile(r"(?:^|_)(?:fecha|date|dia|vencimiento)(?:_|$)")
_TRIED = 300
"""Cells, spread over a column, that decide its kind."""


@dataclass
class Column:
    name: str
    values: list[Value] = field(default_factory=list)
    kind: str = TEXT
    doubts: list[str] = field(default_factory=list)
    """For whoever uses this column."""


@dataclass
class Table:
    name: str
    columns: list[Column]
    numbers: list[int]
    """Each row's, in the file."""
    hidden: list[bool]
    doubts: list[str]


def name_for(title: str, taken: set[str], otherwise: str) -> str:
    """One that needs no quotes in SQL, and is not yet `taken`."""
    stem = "_".join(re.findall("[a-z0-9]+", fold(title)))[:50] or otherwise
    name = stem = f"n{stem}" if stem[0].isdecimal() else stem
    for copy in range(2, len(taken) + 3):
        if name not in taken:
            break
        name = f"{stem}_{copy}"
    taken.add(name)
    return name


def table_of(sheet: Sheet, rows: Iterable[Row], name: str, decimal: str = "") -> Table:
    """`decimal` is the mark to assume where the file does not show which it uses."""
    filled = (row for row in rows if any(cell.text for cell in row.cells))
    top = list(islice(filled, _TOP_ROWS))
    start, header = _header(top)
    taken: set[str] = set()
    table = Table(name, [], [], [], [])
    titles, totals = [cell.text for cell in header], []
    for row in chain(top[start:], filled):
        cells = row.cells
        if titles and cells[0].text == titles[0] and [cell.text for cell in cells] == titles:
            continue
        if _is_total(cells, titles):
            totals.append(row.number)
            continue
        if sheet.written and titles and any(cell.text for cell in cells[len(titles) :]):
            raise Unreadable(
                f"tiene en la línea {row.number} más celdas que su encabezado. Si hay comas decimales o separadores "
                "dentro de un texto, pon esas celdas entre comillas."
            )
        for place in range(len(table.columns), max(len(cells), len(titles))):
            title = name_for("".join(titles[place : place + 1]), taken, f"columna_{place + 1}")
            table.columns.append(Column(title, [None] * len(table.numbers)))
        for column, (text, value) in zip(table.columns, cells, strict=False):
            column.values.append(text or None if value is None else value)
        for column in table.columns[len(cells) :]:
            column.values.append(None)
        table.numbers.append(row.number)
        table.hidden.append(row.hidden)
    table.columns = [c for n, c in enumerate(table.columns) if any(titles[n : n + 1]) or any(c.values)]
    table.doubts = list(_doubts(sheet, table, totals))
    _give_kinds(table, decimal)
    return table


def _doubts(sheet: Sheet, table: Table, totals: list[int]) -> Iterator[str]:
    if totals:
        rows = shorten(", ".join(map(str, totals)), 60)
        yield f"Dejé fuera {'las filas' if len(totals) > 1 else 'la fila'} {rows}, por ser de totales."
    if count := sum(table.hidden):
        yield f"Cuentan también las filas ocultas o filtradas: {count}."
    if sheet.hidden:
        yield f"La hoja «{sheet.name}» está oculta."


def _header(top: list[Row]) -> tuple[int, list[Cell]]:
    """Where the data starts, and the row before it: the first to name most columns. Titles above it are narrower."""
    used = Counter(place for row in top for place, cell in enumerate(row.cells) if cell.text)
    widest = max((sum(bool(cell.text) for cell in row.cells) for row in top), default=0)
    usual = {place for place, rows in used.items() if 2 * rows > len(top)}
    wide = [n for n, row in enumerate(top) if _names_most(row, usual, widest)]
    for n in wide:
        if any(map(_is_data, top[n].cells)):
            continue
        # Of two rows of headings the lower one names the columns, and the upper one groups them.
        below = top[n + 1].cells if n + 2 < len(top) else []
        is_upper = sum(bool(c.text) for c in below) > sum(bool(c.text) for c in top[n].cells)
        if is_upper and not any(map(_is_data, below)) and any(map(_is_data, top[n + 2].cells)):
            continue
        return (n + 1, top[n].cells) if sum(other < n for other in wide) <= 3 else (wide[0], [])
    return (wide[0] if wide else 0), []


def _names_most(row: Row, usual: set[int], widest: int) -> bool:
    places = {place for place, cell in enumerate(row.cells) if cell.text}
    return len(places) > 0.6 * widest or (len(places) > 2 and usual <= places)


def _is_data(cell: Cell) -> bool:
    is_year = re.fullmatch(r"(?:19|20)\d\d", cell.text) is not None
    is_month = isinstance(cell.value, datetime) and len(re.findall(r"\w+", cell.text)) < 3
    return not (is_year or is_month) and (cell.value is not None or _kind(cell.text) != TEXT)


def _is_total(cells: list[Cell], titles: list[str]) -> bool:
    """A label and amounts alone. A purchase at «Total» has a date, or some other text, as well."""
    label = next(cell for cell in cells if cell.text)
    if label.value is not None or not _TOTAL.fullmatch(label.text):
        return False
    others = [cell for cell in cells if cell.text and cell is not label]
    is_bare = len(label.text.split()) == 1 or re.search(r"(?i)general|gran |del? |:|\d", label.text)
    has_gaps = len(others) + 1 < sum(map(bool, titles))
    return bool(is_bare or has_gaps) and all(_kind(cell.value or cell.text) == NUMBER for cell in others)


def _kind(value: Value) -> str:
    if isinstance(value, str):
        text = " ".join(value.split())
        return NUMBER if values.number(text) else DATE if values.day(text) else TEXT
    return DATE if isinstance(value, datetime) else NUMBER


def _says_nothing(value: Value) -> bool:
    return value is None or (isinstance(value, str) and (value.lower() in _NOTHING or value.startswith("[celda comb")))


def _give_kinds(table: Table, decimal: str) -> None:
    for column in table.columns:
        filled = [value for value in column.values if value is not None]
        tried = [value for value in filled[:: len(filled) // _TRIED + 1] if not _says_nothing(value)]
        kind, count = next(iter(Counter(map(_kind, tried)).most_common(1)), (TEXT, 0))
        has_codes = any(isinstance(value, str) and re.fullmatch(r"0\d+", value) for value in tried)
        column.kind = kind if 2 * count >= len(tried) and not has_codes else TEXT
        if column.kind == NUMBER and _OF_DATES.search(column.name) and all(map(values.numbered_day, tried)):
            column.kind, column.values = DATE, [values.numbered_day(value) or value for value in column.values]
    written = {c.name: _readings(c) for c in table.columns if c.kind != TEXT}
    in_the_file = {kind: Counter[int]() for kind in (NUMBER, DATE)}
    for column in table.columns:
        if column.kind != TEXT:
            in_the_file[column.kind] += _evidence(written[column.name])
    taken = {column.name for column in table.columns}
    for column in list(table.columns):
        if column.kind == TEXT:
            column.values = [None if value is None else as_text(value) for value in column.values]
            if garbled := next((t for t in dict.fromkeys(column.values) if t and _GARBLED.search(str(t))), None):
                example = shorten(str(garbled), 40)
                column.doubts.append(f"Puede que haya leído mal las tildes («{example}»). Guárdalo como CSV UTF-8.")
            continue
        given = Counter({",.".index(decimal): 1}) if decimal and column.kind == NUMBER else Counter()
        way = _way(column, written[column.name], given or in_the_file[column.kind])
        left = _convert(column, written.pop(column.name), way, table.numbers)
        if any(left):
            table.columns.append(Column(name_for(f"{column.name}_texto", taken, ""), left))


_Readings = dict[str, values.Number | values.Day | None]
"""Of each text in a column, its value in the Spanish way (0) and in the English way (1)."""


def _readings(column: Column) -> _Readings:
    read = values.number if column.kind == NUMBER else values.day
    return {text: read(" ".join(text.split())) for text in dict.fromkeys(column.values) if isinstance(text, str)}


def _evidence(readings: _Readings) -> Counter[int]:
    """How many texts can be read in only one way, by way."""
    return Counter(int(each[0] is None) for each in readings.values() if each and (each[0] is None or each[1] is None))


def _way(column: Column, readings: _Readings, elsewhere: Counter[int]) -> int:
    own = _evidence(readings)
    doubtful = next((t for t, each in readings.items() if each and None not in each[:2] and each[0] != each[1]), "")
    evidence = own or elsewhere
    # With nothing to go by, three digits after a mark are thousands, and the day comes first.
    way = evidence.most_common(1)[0][0] if evidence else int(column.kind == NUMBER and "," in doubtful)
    if doubtful and column.kind == NUMBER and len(evidence) != 1:
        meant, other = general(readings[doubtful][way]), ".,"[way]  # type: ignore[index,arg-type]
        column.doubts.append(
            f"En «{column.name}», leí «{doubtful}» como {meant.replace('.', ',')}. "
            f"Si el separador decimal es el otro, agrega decimal={'punto' if other == '.' else 'coma'}."
        )
    elif doubtful and column.kind == DATE and (way or len(evidence) != 1):
        column.doubts.append(f"En «{column.name}», leí «{doubtful}» con el {('día', 'mes')[way]} primero.")
    currencies = {each.currency for each in readings.values() if isinstance(each, values.Number)} - {""}
    if len(currencies) > 1:
        column.doubts.append(f"«{column.name}» mezcla monedas, y no las convertí: {', '.join(sorted(currencies))}.")
    return way


def _convert(column: Column, readings: _Readings, way: int, numbers: list[int]) -> list[Value]:
    """Returns what could not be converted, row by row."""
    wanted = float if column.kind == NUMBER else datetime
    left: list[Value] = [None] * len(numbers)
    for n, value in enumerate(column.values):
        if isinstance(value, str) and (both := readings[value]):
            column.values[n] = both[1 - way] if both[way] is None else both[way]
        elif value is not None and not isinstance(value, wanted):
            column.values[n], left[n] = None, None if _says_nothing(value) else as_text(value)
    if bad := [n for n, value in enumerate(left) if value]:
        example = f"«{shorten(str(left[bad[0]]), 40)}», en la fila {numbers[bad[0]]}"
        what = "un número" if column.kind == NUMBER else "una fecha"
        others = f" Con esa, son {len(bad)} celdas." if len(bad) > 1 else ""
        column.doubts.append(f"En «{column.name}» no cuenta {example}: no es {what}.{others}")
    return left


def as_text(value: float | datetime | str) -> str:
    if isinstance(value, str):
        return " ".join(unicodedata.normalize("NFC", spelled(value)).split())
    return general(value) if isinstance(value, float) else value.isoformat(" ", "seconds").removesuffix(" 00:00:00")


def described(table: Table) -> str:
    """For whoever will write a query: each column with its kind, and its range or its commonest values."""
    lines = []
    for column in table.columns:
        filled = [value for value in column.values if value is not None]
        if column.kind == TEXT or not filled:
            common = Counter(filled).most_common(13)
            about = ", ".join(f"«{shorten(str(value), 30)}»" for value, _ in common[:12]) + "…" * (len(common) > 12)
        else:
            about = f"de {as_text(min(filled))} a {as_text(max(filled))}"
        lines.append(f"- {column.name} ({column.kind}): {about or 'vacía'}")
    return shorten("\n".join(lines), 3_000)
