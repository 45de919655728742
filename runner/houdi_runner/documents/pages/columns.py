"""Finding the columns of a table that has only positions, and putting each cell in its own."""

from dataclasses import dataclass, field
from itertools import pairwise

from houdi_runner.documents.pages.words import Line, Phrase, Wall


@dataclass
class Column:
    left: float
    right: float
    of_amounts: bool
    lines: set[int] = field(default_factory=set)
    """Those that have a cell in it."""

    def overlap(self, left: float, right: float) -> float:
        return min(self.right, right) - max(self.left, left)

    def absorb(self, other: "Column") -> None:
        self.left, self.right = min(self.left, other.left), max(self.right, other.right)
        self.of_amounts, self.lines = self.of_amounts or other.of_amounts, self.lines | other.lines


class Grid:
    def __init__(self, lines: list[Line], header: int, walls: list[Wall]) -> None:
        """`header` is the line that names the columns, or the first."""
        self.columns: list[Column] = []
        self.doubtful = False
        """Some amount may not be under its own heading."""
        self._header, self._rows = lines[header], len(lines)
        spanning = self._gather(lines)
        self._join_split_texts(spanning)
        base = self._header[0].words[0].base
        self._give_headings(header, [x for x, top, bottom in walls if top <= base <= bottom])

    def cells(self, line: Line) -> list[str]:
        cells: list[list[Phrase]] = [[] for _ in self.columns]
        for phrase in line:
            for place, piece in self._placed(phrase, is_heading=line is self._header):
                cells[place].append(piece)
        self.doubtful |= any(sum(piece.is_amount for piece in cell) > 1 for cell in cells if len(cell) > 1)
        return [" ".join(piece.text for piece in cell) for cell in cells]

    def _gather(self, lines: list[Line]) -> list[Phrase]:
        """Amounts first, and the narrow before the wide, so that no title or long text can join two columns."""
        phrases = [(n, phrase) for n, line in enumerate(lines) for phrase in line if len(line) > 1 or phrase.is_amount]
        spanning = []
        for n, phrase in sorted(phrases, key=lambda each: (not each[1].is_amount, each[1].right - each[1].left)):
            own = Column(phrase.left, phrase.right, phrase.is_amount, {n})
            touched = [column for column in self.columns if column.left < own.right and own.left < column.right]
            if not touched:
                self.columns.append(own)
            elif len(touched) == 1:
                column = touched[0]
                column.left, column.right = min(column.left, own.left), max(column.right, own.right)
                column.lines.add(n)
            else:
                spanning.append(phrase)
                for column in touched if phrase in self._header else ():
                    column.lines.add(n)
        self.columns.sort(key=lambda column: column.left)
        return spanning

    def _join_split_texts(self, spanning: list[Phrase]) -> None:
        """A wide space in a few descriptions makes a column that the other descriptions run across."""
        for first, second in reversed(list(pairwise(self.columns))):
            across = sum(phrase.left < first.right and second.left < phrase.right for phrase in spanning)
            amounts, both = first.of_amounts + second.of_amounts, len(first.lines & second.lines)
            if across > both and (not amounts or (amounts == 1 and not both)):
                first.absorb(second)
                self.columns.remove(second)

    def _give_headings(self, header: int, walls: list[float]) -> None:
        """A heading on the left of a wide column, and amounts on its right, do not even touch."""
        for column in [column for column in self.columns if header not in column.lines]:
            place = self.columns.index(column)
            free = [
                other
                for other in (*self.columns[max(place - 1, 0) : place], *self.columns[place + 1 : place + 2])
                if header in other.lines
                and max(other.lines) == header
                and not any(min(other.right, column.right) < x < max(other.left, column.left) for x in walls)
            ]
            if free:
                heading = free[0] if column.of_amounts else free[-1]
                column.absorb(heading)
                self.columns.remove(heading)
        headed = [header in column.lines for column in self.columns if column.of_amounts and len(column.lines) > 1]
        is_a_header = not any(phrase.is_amount for phrase in self._header) and len(self._header) > 2
        self.doubtful |= is_a_header and any(headed) and not all(headed[headed.index(True) :])

    def _placed(self, phrase: Phrase, *, is_heading: bool) -> list[tuple[int, Phrase]]:
        touched = [n for n, each in enumerate(self.columns) if each.left < phrase.right and phrase.left < each.right]
        if len(touched) < 2 or phrase.is_amount:
            self.doubtful |= len(touched) > 1 and all(self.columns[n].of_amounts for n in touched)
            return [(touched[0] if len(touched) == 1 else self._nearest(phrase.left, phrase.right), phrase)]
        pieces = [(touched[0], phrase.words[:1])]
        for word in phrase.words[1:]:
            place = self._nearest(word.left, word.right)
            column, slack = self.columns[place], 0.2 * word.size
            ends_it = abs(word.right - column.right) < slack and word.text[-1].isdecimal()
            starts_it = abs(word.left - column.left) < slack and 3 * len(column.lines) > self._rows + 3
            if place > pieces[-1][0] and (is_heading or ends_it or starts_it):
                pieces.append((place, []))
            pieces[-1][1].append(word)
        return [(place, Phrase.of(words)) for place, words in pieces]

    def _nearest(self, left: float, right: float) -> int:
        return max(range(len(self.columns)), key=lambda n: self.columns[n].overlap(left, right))
