"""Answering SQL about the tables of a file, in a database that lives in memory and can only be read."""

import re
import sqlite3
import time
from collections.abc import Iterable, Iterator
from datetime import datetime
from decimal import Decimal
from functools import lru_cache
from typing import Any

from houdi_common.limits import documents as limits
from houdi_common.text import fold, shorten
from houdi_runner.documents.parts import Row, Sheet, Unreadable
from houdi_runner.documents.sheets import tables
from houdi_runner.documents.sheets.tables import Table

FIRST_TABLE = "datos"
_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
_CELL_CHARS, _ANSWER_CHARS = 200, 10_000
_folded = lru_cache(maxsize=200_000)(lambda text: text.lower() if text.isascii() else fold(text))


class _Sum:
    """Exact to the cent, however many rows. SQLite's own adds binary fractions, and takes any text for a number."""

    def __init__(self) -> None:
        self._total, self._count = Decimal(), 0

    def step(self, value: float | str | None, sign: int = 1) -> None:
        if isinstance(value, str):
            raise TypeError
        if value is not None:
            self._total += Decimal(repr(sign * value))
            self._count += sign

    def inverse(self, value: float | str | None) -> None:
        self.step(value, -1)

    def value(self) -> float | None:
        return float(self._total) if self._count else None

    finalize = value


class _Average(_Sum):
    def value(self) -> float | None:
        return float(self._total / self._count) if self._count else None

    finalize = value


def table_name(sheet: Sheet, taken: set[str]) -> str:
    return tables.name_for(sheet.name if taken else "", taken, FIRST_TABLE)


def answer(sheets: Iterable[Sheet], sql: str, decimal: str) -> dict[str, Any]:
    """A `QueryResult`. With no `sql`, or with one that fails, it has the schema."""
    database, loaded, taken, room = _database(), list[Table](), set[str](), [limits.TABLE_CELLS]
    schemas = []
    for sheet in sheets:
        table = tables.table_of(sheet, _counted(sheet, room), "", decimal)
        if table.numbers:
            table.name = table_name(sheet, taken)
            schemas.append(schema(sheet, table, rows_in_words(table)))
            _load(database, table)
            loaded.append(table)
    if not loaded:
        raise Unreadable("no tiene una tabla con filas. Puedo calcular sobre un CSV o una planilla.")
    described = shorten("\n\n".join(schemas), _ANSWER_CHARS)
    if not sql.strip():
        return {"tables": described, "doubts": _doubts(loaded, None)}
    try:
        return _run(database, loaded, sql)
    except (sqlite3.Error, sqlite3.Warning, ValueError) as error:
        return {"tables": described, "error": _explained(error)}


def rows_in_words(table: Table) -> str:
    return f"{len(table.numbers)} fila{'s' * (len(table.numbers) != 1)}"


def schema(sheet: Sheet, table: Table, extent: str) -> str:
    source = f"hoja «{sheet.name}», " if sheet.name else ""
    return f"Tabla {table.name} ({source}{extent}):\n{tables.described(table)}"


def _counted(sheet: Sheet, room: list[int]) -> Iterator[Row]:
    widest, is_too_large = 0, sheet.cells > room[0]
    for row in sheet.rows:
        widest = max(widest, len(row.cells))
        room[0] -= widest
        if is_too_large or room[0] < 0 or widest > 1_000:
            millions = f"{limits.TABLE_CELLS / 1e6:g}"
            raise Unreadable(f"pasa de {millions} millones de celdas o de mil columnas. Divídelo, o quita columnas.")
        yield row


def _database() -> sqlite3.Connection:
    database = sqlite3.connect(":memory:")
    database.execute("PRAGMA temp_store = MEMORY")
    database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 10_000_000)
    database.create_collation("plain", lambda a, b: (_folded(a) > _folded(b)) - (_folded(a) < _folded(b)))
    database.create_function("like", 2, _like, deterministic=True)
    for name, function in (("sum", _Sum), ("total", _Sum), ("avg", _Average)):
        database.create_window_function(name, 1, function)
    return database


def _like(pattern: object, text: object) -> bool | None:
    """Without regard to accents. An empty cell is empty text, so that NOT LIKE keeps its row."""
    shown = tables.as_text(text) if isinstance(text, float) else str("" if text is None else text)
    return None if pattern is None else _matcher(str(pattern)).fullmatch(_folded(shown)) is not None


@lru_cache
def _matcher(pattern: str) -> re.Pattern[str]:
    first, *rest = (re.escape(piece).replace("_", ".") for piece in fold(pattern).split("%"))
    middle = "".join(f"(?>.*?{piece})" for piece in rest[:-1])
    return re.compile(first + middle + (f".*{rest[-1]}" if rest else ""), re.DOTALL)


def _load(database: sqlite3.Connection, table: Table) -> None:
    kinds = {tables.NUMBER: "REAL", tables.DATE: "TEXT", tables.TEXT: "TEXT COLLATE plain"}
    columns = [f'"{column.name}" {kinds[column.kind]}' for column in table.columns]
    database.execute(f'CREATE TABLE "{table.name}" ({", ".join(columns)}, _fila INTEGER, _oculta INTEGER)')
    cells = [
        (tables.as_text(v) if isinstance(v, datetime) else v for v in c.values) if c.kind == tables.DATE else c.values
        for c in table.columns
    ]
    rows = zip(*cells, table.numbers, table.hidden, strict=True)
    database.executemany(f'INSERT INTO "{table.name}" VALUES ({", ".join("?" * (len(columns) + 2))})', rows)
    for column in table.columns:
        column.values = []


def _run(database: sqlite3.Connection, loaded: list[Table], sql: str) -> dict[str, Any]:
    used: set[tuple[str | None, str | None]] = set()
    deadline = time.monotonic() + limits.QUERY_SECONDS

    def authorise(action: int, table: str | None, column: str | None, *_: str | None) -> int:
        used.add((table, column))
        return sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY

    database.set_authorizer(authorise)
    database.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
    cursor = database.execute(sql)
    rows, room = [[shorten(column[0], _CELL_CHARS) for column in cursor.description or ()]], _ANSWER_CHARS
    for found in cursor:
        rows.append(["" if value is None else shorten(_shown(value), _CELL_CHARS) for value in found])
        room -= sum(len(text) + 3 for text in rows[-1])
        if len(rows) > limits.QUERY_ROWS + 1 or room < 0:
            return {"rows": rows[:-1], "cut": True, "doubts": _doubts(loaded, used)}
    return {"rows": rows, "doubts": _doubts(loaded, used)}


def _shown(value: object) -> str:
    return tables.as_text(value) if isinstance(value, float) else str(value)


def _doubts(loaded: list[Table], used: set[tuple[str | None, str | None]] | None) -> list[str]:
    """Those about the tables and columns that were `used`, or else about all."""
    found = []
    for table in loaded:
        if used is None or any(name == table.name for name, _ in used):
            found += table.doubts
            found += [d for c in table.columns if used is None or (table.name, c.name) in used for d in c.doubts]
    return found[:10]


def _explained(error: Exception) -> str:
    causes = {
        "no such column: ": "no hay una columna ",
        "no such table: ": "no hay una tabla ",
        "no such function: ": "SQLite no tiene la función ",
    }
    reasons = {
        "not authorized": "solo se puede leer, con SELECT",
        "authorization denied": "solo se puede leer, con SELECT",
        "interrupted": f"tardó más de {limits.QUERY_SECONDS} s",
        "user-defined aggregate": "solo se pueden sumar y promediar columnas de números",
        "one statement": "va una sola consulta por vez",
    }
    text = shorten(str(error), 200)
    for english, spanish in causes.items():
        if text.startswith(english):
            return f"{spanish}«{text.removeprefix(english)}»"
    return next((spanish for english, spanish in reasons.items() if english in text), f"SQLite no la entiende ({text})")
