"""The confined process: one file in, and out as JSON a `Document`, a `QueryResult` or `{"problem": ...}`."""

import gc
import json
import re
import resource
import sys
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

from houdi_common.images import TooManyPixels
from houdi_common.limits import documents as limits
from houdi_common.notation import spelled
from houdi_common.text import well_formed
from houdi_runner.documents import formats
from houdi_runner.documents.pages.ocr import Ocr
from houdi_runner.documents.parts import CORRUPT, TOO_BIG, Part, Row, Sheet, Unreadable
from houdi_runner.documents.sheets import grid, query, tables

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff\ufffe\uffff]")
_SPACE = re.compile("[\xa0\u2000-\u200a\u202f\u205f\u3000]")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_DESCRIBED_ROWS = 2_000
_NO_TEXT = "no tiene texto: está vacío, o solo tiene imágenes. Si son imágenes, envíamelas como fotos."
_NO_OCR = (
    "está escaneado o es una foto, y para leerlo este equipo necesita tesseract con su español. "
    "En Debian o Ubuntu: sudo apt install tesseract-ocr tesseract-ocr-spa"
)


def main(path: str, request: str) -> None:
    """`request` is a file of JSON: the arguments of `extract`, or with `sql` those of `calculate`."""
    with suppress(OSError, ValueError):  # It holds even where the kernel cannot confine.
        resource.setrlimit(resource.RLIMIT_DATA, (limits.READER_MEMORY_BYTES, limits.READER_MEMORY_BYTES))
    gc.set_threshold(100_000)  # Readers make millions of small objects, and next to no cycles.
    arguments = json.loads(Path(request).read_bytes())
    answer = (calculate if "sql" in arguments else extract)(Path(path).read_bytes(), **arguments)
    sys.stdout.buffer.write(_json(answer))


def extract(data: bytes, name: str, scans: Sequence[int] = ()) -> dict[str, Any]:
    """`scans` are the first and last page to recognise, where they have no text."""
    ocr = Ocr(range(scans[0], scans[1] + 1) if scans else None)
    return _or_its_problem(lambda: _document(*formats.read(data, name, ocr), ocr))


def calculate(data: bytes, name: str, sql: str, decimal: str = "") -> dict[str, Any]:
    def answer() -> dict[str, Any]:
        as_a_table = "tabla.csv" if formats.extension_of(name) in ("txt", "dat", "html", "htm") else name
        _, parts = formats.read(data, as_a_table, Ocr(pages=()))
        return query.answer((part for part in parts if isinstance(part, Sheet)), sql, decimal)

    return _or_its_problem(answer)


def _or_its_problem(task: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    try:
        return task()
    except Unreadable as problem:
        return {"problem": str(problem)}
    except TooManyPixels:
        return {"problem": f"es una imagen de más de {limits.IMAGE_PIXELS // 10**6} megapíxeles. Redúcela o recórtala."}
    except MemoryError:
        return {"problem": TOO_BIG}
    except ImportError as error:
        if error.name == "pi_heif":
            return {"problem": "es una foto HEIC, y su lector no existe para este Python. Envíala como JPEG."}
        return {"problem": f"necesita {error.name}, que no carga en este equipo. Reinstala Houdi ahí."}
    except Exception:  # Each parser has its own errors for what it cannot make sense of.
        return {"problem": CORRUPT}


def _document(unit: str, parts: Iterable[Part | Sheet], ocr: Ocr) -> dict[str, Any]:
    sections, room, tables_named = [], limits.TEXT_BYTES, set[str]()
    for each in parts:
        part = _as_text(each, tables_named) if isinstance(each, Sheet) else each
        section = vars(part) | {"text": _tidy(part.text[: 2 * limits.TEXT_BYTES]), "name": _tidy(part.name)[:100]}
        size = len(_json(section))
        if size > room:  # At the end of a line, since half of an amount is another amount.
            text = section["text"][: len(section["text"]) * room // size]
            section["text"] = text.rpartition("\n")[0] or text
        sections.append(section)
        ocr.section += 1
        if (room := room - size) < 0:
            break
    if not any(section["text"] or section["ocr"] == "pending" for section in sections):
        raise Unreadable(_NO_OCR if any(section["ocr"] for section in sections) else _NO_TEXT)
    return {"unit": unit, "sections": sections, "cut": room < 0}


def _as_text(sheet: Sheet, tables_named: set[str]) -> Part:
    rows, schema = iter(sheet.rows), ""
    first: list[Row] = []
    # A CSV that cannot be queried can still be read, and a query says what is wrong with it.
    with suppress(*[Unreadable] * bool(sheet.written)):
        first += islice(rows, _DESCRIBED_ROWS)
        if (table := tables.table_of(sheet, (row for row in first if len(row.cells) < 1_000), "")).numbers:
            table.name = query.table_name(sheet, tables_named)
            extent = query.rows_in_words(table) if len(first) < _DESCRIBED_ROWS else "según sus primeras filas"
            schema = query.schema(sheet, table, extent)
    return Part(sheet.written or grid.text_of(sheet, chain(first, rows)), sheet.name, table=True, columns=schema)


def _tidy(text: str) -> str:
    text = _LIGATURE.sub(lambda ligature: unicodedata.normalize("NFKC", ligature[0]), spelled(well_formed(text)))
    text = _SPACE.sub(" ", _INVISIBLE.sub("", "\n".join(text.replace("\r\r\n", "\n").splitlines())))
    lines = "\n".join(line.rstrip() for line in unicodedata.normalize("NFC", text).split("\n"))
    return re.sub(r"\n{3,}", "\n\n", lines).strip("\n")


def _json(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode(errors="replace")
