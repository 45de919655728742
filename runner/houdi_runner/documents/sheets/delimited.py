"""Tables that are text: CSV, whatever its separator, and the HTML that banks call a spreadsheet."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from houdi_runner.documents.parts import Cell, Row, Sheet, Unreadable

_SEPARATORS = "\t;|,"
"""The comma last: it loses a tie, since it may be a decimal one."""
_SAMPLE_ROWS = 200
_LINE = re.compile(r"[^\r\n]*(?:\r*\n|\r)|[^\r\n]+")


def from_csv(text: str) -> Sheet:
    declared = re.match(r'"?sep=(.)"?[\r\n]+', text)
    written = text[declared.end() :] if declared else text
    return Sheet("", _rows(written, declared[1] if declared else None, 1 if declared else 0), written=written)


def from_html(text: str) -> Sheet:
    """`text` is the page's, where each row of a table is a line with bars."""
    lines = (re.split(r"(?<!\\)\|", line) for line in text.split("\n"))
    rows = (Row(n, [Cell(cell.strip()) for cell in line]) for n, line in enumerate(lines, 1) if len(line) > 1)
    return Sheet("", rows, written=text)


def _rows(text: str, separator: str | None, skipped: int) -> Iterator[Row]:
    csv.field_size_limit(len(text) + 1)
    separator = separator or max(_SEPARATORS, key=lambda each: _agreement(text, each))
    reader = csv.reader(_lines(text), delimiter=separator, skipinitialspace=separator != "\t")
    number = 1
    for texts in reader:
        # A quote that is never closed swallows the rows below it, which would be missing from every sum.
        if reader.line_num > number and any(_holds_rows(each, separator, len(texts)) for each in texts):
            raise Unreadable(f"tiene unas comillas sin cerrar en la línea {number + skipped}. Ciérralas o quítalas.")
        yield Row(number + skipped, [Cell(each.strip()) for each in texts])
        number = reader.line_num + 1


def _lines(text: str) -> Iterator[str]:
    return (line[0].rstrip("\r\n") + "\n" for line in _LINE.finditer(text))


def _agreement(text: str, separator: str) -> tuple[bool, float]:
    """Whether most rows split into as many cells, and how many do. Free text has commas; it seldom has the others."""
    widths = Counter(
        map(len, filter(None, islice(csv.reader(_lines(text[:200_000]), delimiter=separator), _SAMPLE_ROWS)))
    )
    width, rows = max(((w, n) for w, n in widths.items() if w > 1), key=lambda pair: pair[1], default=(0, 0))
    if separator == "," and width == 2 and widths[1] and re.fullmatch(r"[^,\n]*\n[-+\d.,$€\s]*", text[:2_000]):
        return False, -1  # One column of amounts.
    return 2 * rows > widths.total() and separator != ",", rows


def _holds_rows(cell: str, separator: str, width: int) -> bool:
    inner = cell.split("\n")[1:]
    return (cell.endswith("\n") and separator in cell) or sum(
        line.count(separator) >= max(width - 1, 2) for line in inner
    ) > 1
