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
        self._give_headings(header, [x for x, top, bottom in walls if top <= base <= bottom], self._side(lines))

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

    def _side(self, lines: list[Line]) -> int:
        """Where the rest of an amount's column lies: -1 if amounts are set to the right, 1 if to the left, or 0."""
        amounts = [phrase for line in lines for phrase in line if phrase.is_amount]
        votes = 0
        for column in (column for column in self.columns if column.of_amounts):
            own = [phrase for phrase in amounts if column.left <= phrase.left < column.right]
            slack = 0.3 * own[0].words[0].size if own else 0
            votes += sum((p.left - column.left < slack) - (column.right - p.right < slack) for p in own)
        return (votes > 0) - (votes < 0)

    def _pairs(self, header: int, walls: list[float], side: int) -> list[tuple[Column, Column]]:
        """Each column that has no heading, with the lone heading beside it. Texts start at their column's left."""
        pairs: list[tuple[Column, Column]] = []
        for place, column in enumerate(self.columns):
            for step in () if header in column.lines else (side,) if column.of_amounts else (1, -1):
                other = self.columns[place + step] if 0 <= place + step < len(self.columns) else column
                is_parted = any(min(other.right, column.right) < x < max(other.left, column.left) for x in walls)
                is_taken = any(other is heading for _, heading in pairs)
                if max(other.lines) == header and not (is_parted or is_taken or other is column):
                    pairs.append((column, other))
                    break
        return pairs

    def _give_headings(self, header: int, walls: list[float], side: int) -> None:
        """A heading on one side of a wide column, and amounts on the other, do not even touch."""
        ways = [self._pairs(header, walls, each) for each in ((-1, 1) if side <= 0 else (1, -1))]
        self.doubtful |= not side and len(ways[0]) == len(ways[1]) and ways[0] != ways[1]
        for column, heading in max(ways, key=len):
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
