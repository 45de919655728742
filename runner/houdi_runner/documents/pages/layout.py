"""From the words of a page to its text: prose in the order it was written, and tables row by row."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

from houdi_common.notation import spelled
from houdi_runner.documents.pages.columns import Grid
from houdi_runner.documents.pages.words import YEAR, Line, Phrase, Wall, Word, lines_of

HYPHEN = "\ufffe"
"""Ends a word that goes on in the next line."""
_CONTINUED = "[sigue la tabla anterior]"
_DOUBTFUL = "[En esta tabla no es seguro a qué columna pertenece cada importe: compruébalo en el original.]"
_ROW_GAP = 3.2
"""In heights of a line, the most between two rows of one table."""
_WRAPPED_LINES = 6
_PROSE_WORDS = 5
_REMEMBERED_TABLES, _REMEMBERED_ROWS = 6, 15


@dataclass
class _Table:
    lines: list[Line]
    """Its header, and then some rows."""
    page: int


class Layout:
    """One for each document: a table goes on in the next page, often with no header and a column left empty."""

    def __init__(self) -> None:
        self._earlier: list[_Table] = []
        self._page = 0

    def text(self, words: list[Word], walls: list[Wall], *, in_reading_order: bool = True) -> str:
        """Without `in_reading_order`, the words come straight across the page, as OCR gives them."""
        self._page += 1
        for order, word in enumerate(words):
            word.order = order
        pieces: list[tuple[int, Word | str]] = []
        in_tables: set[int] = set()
        for block in _tables(lines_of(words, walls), walls, in_reading_order):
            orders = [word.order for word in _words(block)]
            in_tables.update(orders)
            pieces.append((min(orders), self._table(block, walls)))
        pieces += [(word.order, word) for word in words if word.order not in in_tables]
        return _joined([piece for _, piece in sorted(pieces, key=lambda piece: piece[0])])

    def _table(self, block: list[Line], walls: list[Wall]) -> str:
        header = _header(block)
        first = next((n for n, line in enumerate(block) if _has_amounts(line)), 0)
        is_headed = header is not None and _names_every_column(block[header], block[first:])
        earlier, context = (None, []) if is_headed else self._continued(block[first:])
        notes = []
        if earlier:  # What stands above its first amount is the top of the page.
            notes, block, header = [_row([phrase.text for phrase in line]) for line in block[:first]], block[first:], 0
        grid = Grid(context + block, header or 0, [] if context else walls)
        rows = [grid.cells(line) for line in block]
        if earlier:
            notes += [_CONTINUED, _row(grid.cells(context[0]))]
            earlier.page = self._page
        elif not is_headed and any(table.page < self._page for table in self._earlier) and _takes_turns(grid):
            grid.doubtful = True
        if header is not None and not earlier:
            self._earlier = [_Table(block[header : header + _REMEMBERED_ROWS], self._page), *self._earlier]
            del self._earlier[_REMEMBERED_TABLES:]
        return "\n".join([*notes, *[_DOUBTFUL] * grid.doubtful, *map(_row, rows)])

    def _continued(self, block: list[Line]) -> tuple[_Table | None, list[Line]]:
        """The table that these rows belong to, and its first lines, moved to where this page has its margin."""
        for table in (table for table in self._earlier if self._page - table.page < 2):
            if 2 * max(map(len, block)) < median(map(len, table.lines)):
                continue
            for shift in (0, min(line[0].left for line in block) - min(line[0].left for line in table.lines[1:])):
                context = [[_moved(phrase, shift) for phrase in line] for line in table.lines]
                sample = [phrase for line in block[:_REMEMBERED_ROWS] if len(line) > 1 for phrase in line]
                fitting = sum(_lines_up(phrase, context) or _is_under(phrase, context[0]) for phrase in sample)
                starts_alike = any(_lines_up(line[0], context) for line in block[:_REMEMBERED_ROWS])
                if fitting >= 0.6 * len(sample) and starts_alike and any(phrase.is_amount for phrase in sample):
                    return table, context
        return None, []


def _tables(lines: list[Line], walls: list[Wall], in_reading_order: bool) -> Iterator[list[Line]]:
    for block in _blocks(lines):
        gutter = _gutter(block, walls, in_reading_order)
        if gutter is None:
            yield from (table for table in _split_at_headers(block) if _is_table(table, walls))
            continue
        left, right = ([[p for p in line if (p.left < gutter) == side] for line in block] for side in (True, False))
        words = [*_words(left), *_words(right)]
        if not in_reading_order:
            for word, order in zip(words, sorted(word.order for word in words), strict=True):
                word.order = order
        for side in (left, right):
            yield from _tables(list(filter(None, side)), walls, in_reading_order)


def _blocks(lines: list[Line]) -> Iterator[list[Line]]:
    """Runs of lines that have several phrases, with the lines of wrapped text among them and just after."""
    block: list[Line] = []
    singles = 0
    for line in lines:
        if block and not _goes_on(block, line, singles):
            yield _trimmed(block)
            block = []
        singles = 0 if len(line) > 1 else singles + 1
        if block or len(line) > 1:
            block.append(line)
    if block:
        yield _trimmed(block)


def _goes_on(block: list[Line], line: Line, singles: int) -> bool:
    last, word = block[-1 - singles], line[0].words[0]
    if word.base - block[-1][0].words[0].base > _ROW_GAP * word.size:
        return False
    is_narrow = line[0].right - line[0].left < 0.7 * (last[-1].right - last[0].left)
    return len(line) > 1 or (singles < _WRAPPED_LINES and (is_narrow or last[0].left + word.size < line[0].left))


def _trimmed(block: list[Line]) -> list[Line]:
    """After the last row, only what is plainly the rest of one of its cells."""
    end = max(n for n, line in enumerate(block) if len(line) > 1) + 1
    rows = block[:end][-_REMEMBERED_ROWS:]
    while end < len(block) and len(rows) > 1:
        (phrase,), above = block[end], block[end - 1][0].words[0]
        is_close = phrase.is_amount or phrase.words[0].base - above.base < 1.3 * above.size
        if not (is_close and phrase.left > rows[-1][0].right and _lines_up(phrase, rows)):
            break
        end += 1
    return block[:end]


def _gutter(block: list[Line], walls: list[Wall], in_reading_order: bool) -> float | None:
    """Where two columns of prose part, if that is what these lines are."""
    rows = [line for line in block if len(line) > 1]
    long = [(n, phrase) for line in rows for n, phrase in enumerate(line) if len(phrase.words) >= _PROSE_WORDS]
    if len(long) < len(rows) / 2 or 3 * sum(map(_has_amounts, rows)) > 2 * len(rows):
        return None
    later = [phrase.left for n, phrase in long if n]
    gutter = median(later) - 20 if later else max(phrase.right for _, phrase in long) - 1
    # A table is written a row at a time, and prose a column at a time.
    steps = [line[-1].words[0].order - line[0].words[-1].order for line in rows]
    if in_reading_order:
        is_prose = median(map(abs, steps)) > 40 or (len(rows) > 2 and _is_written_after(rows, gutter))
    else:
        is_prose = len(long) > 1.5 * len(rows) and len(rows) > 3
    parts_them = any(line[0].left < gutter <= line[-1].left for line in rows)
    return gutter if is_prose and parts_them and not _is_ruled(rows[0], walls) else None


def _is_written_after(rows: list[Line], gutter: float) -> bool:
    left, right = ([p.words[0].order for line in rows for p in line if (p.left < gutter) == s] for s in (True, False))
    return bool(left and right) and max(left) < min(right)


def _split_at_headers(block: list[Line]) -> Iterator[list[Line]]:
    """An account's particulars, or another table, may stand right above a table."""
    start = 0
    for n in range(1, len(block) - 1):
        line, below = block[n], block[n + 1]
        if len(line) < 3 or _has_digits(line):
            continue
        heads_amounts = len(line) >= len(below) and _has_amounts(below)
        if heads_amounts or _share_lined_up(line, block[start:n][-5:]) < 0.5 < _share_lined_up(line, [below]):
            top = n
            while top > start and _may_head(block[top - 1], block[top]):
                top -= 1
            if any(len(each) > 1 for each in block[start:top]):
                yield _trimmed(block[start:top])
                start = top
    yield block[start:]


def _may_head(above: Line, line: Line) -> bool:
    is_tight = line[0].words[0].base - above[0].words[0].base < 1.3 * line[0].words[0].size
    return len(above) > (1 if is_tight else 2) and not _has_digits(above)


def _is_table(block: list[Line], walls: list[Wall]) -> bool:
    """Justified prose has wide spaces too, but they do not line up."""
    rows = [line for line in block if len(line) > 1][: 2 * _REMEMBERED_ROWS]
    if 3 * sum(map(_has_amounts, rows)) >= len(rows):
        return True
    gaps = [max((after.left - phrase.right) / after.words[0].size for phrase, after in pairwise(line)) for line in rows]
    if len(rows) == 1:
        return gaps[0] > 3 or _is_ruled(rows[0], walls)
    if median(gaps) < 2:
        starts = Counter(round(phrase.left / 2) for line in rows for phrase in line[1:])
        return max(starts.values()) > max(0.7 * len(rows), 2) or _is_ruled(rows[0], walls)
    lined_up = [_lines_up(p, [other for other in rows if other is not line]) for line in rows for p in line[1:]]
    return 2 * sum(lined_up) >= len(lined_up) or _is_ruled(rows[0], walls)


def _is_ruled(line: Line, walls: list[Wall]) -> bool:
    base = line[0].words[0].base
    return len({round(x / 4) for x, top, bottom in walls if top <= base <= bottom}) > 2


def _header(block: list[Line]) -> int | None:
    """The first line of names, above any amount, that is about as wide as the widest."""
    first_amount = next((n for n, line in enumerate(block) if _has_amounts(line)), 1)
    names = [n for n in range(first_amount) if sum(_has_digits([phrase]) for phrase in block[n]) * 3 < len(block[n])]
    widest = max((len(block[n]) for n in names), default=0)
    header = next((n for n in names if len(block[n]) > 0.8 * widest), None)
    return header if header is not None and len(block[header]) > 1 and header + 1 < len(block) else None


def _names_every_column(header: Line, rows: list[Line]) -> bool:
    """The first column may go without a name."""
    has_corner = header[0].left > rows[0][0].right
    return len(header) + has_corner >= median([len(line) for line in rows if len(line) > 1] or [0])


def _takes_turns(grid: Grid) -> bool:
    """Whether some column of amounts is often empty, as debits and credits are."""
    counts = [len(column.lines) for column in grid.columns if column.of_amounts]
    return len(counts) > 1 and min(counts) < 0.8 * max(counts)


def _lines_up(phrase: Phrase, lines: list[Line]) -> bool:
    slack = 0.3 * phrase.words[0].size
    return any(
        abs(other.left - phrase.left) < slack
        or abs(other.right - phrase.right) < slack
        or abs(other.left + other.right - phrase.left - phrase.right) < slack
        for line in lines
        for other in line
    )


def _is_under(phrase: Phrase, header: Line) -> bool:
    """One heading, and no other."""
    return sum(heading.left < phrase.right and phrase.left < heading.right for heading in header) == 1


def _share_lined_up(line: Line, others: list[Line]) -> float:
    return sum(_lines_up(phrase, others) for phrase in line) / len(line)


def _moved(phrase: Phrase, shift: float) -> Phrase:
    words = [replace(word, left=word.left + shift, right=word.right + shift) for word in phrase.words]
    return Phrase.of(words)


def _has_amounts(line: Line) -> bool:
    return any(phrase.is_amount for phrase in line)


def _has_digits(line: Line) -> bool:
    return any(character.isdecimal() for phrase in line for character in YEAR.sub("", phrase.text))


def _words(lines: list[Line]) -> list[Word]:
    return [word for line in lines for phrase in line for word in phrase.words]


def _row(cells: list[str]) -> str:
    """With all its cells, even those at its end."""
    return " | ".join(spelled(cell).replace("|", "\\|") for cell in cells).replace(HYPHEN, "-")


def _joined(pieces: list[Word | str]) -> str:
    texts, before = [], None
    for piece in pieces:
        if isinstance(piece, str):
            texts.append(f"\n{piece}")
        else:
            same_line = before is not None and abs(piece.base - before.base) < 0.5 * max(piece.size, before.size)
            is_split = before is not None and before.text.endswith(HYPHEN)
            texts.append(("" if is_split else " " if same_line else "\n") + piece.text)
        before = None if isinstance(piece, str) else piece
    return "".join(texts).replace(HYPHEN, "").strip("\n")
