"""The readable text of an HTML message or a saved page. All of it counts, so this is not article extraction."""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser

from houdi_common.notation import Mark, covered, formula, linked, marked, row, spelled

_UNSEEN = {"script", "style", "template", "svg"}
_VOID = {"br", "hr", "img", "meta", "link", "input", "col", "area", "base", "wbr", "source"}
_PARAGRAPHS = {"p", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "table", "ul", "ol", "hr", "pre"}
_LINES = {"div", "tr", "li", "dt", "dd", "section", "article", "header", "footer", "center", "title", "caption"}
_LINES |= {"nav", "option"}
_SIBLINGS = {"li": ("li",), "td": ("td", "th"), "th": ("td", "th"), "tr": ("tr",)}
"""The open elements that a tag ends, when their own end was left out."""
_MARKING_TAGS = {
    **dict.fromkeys(("s", "strike", "del"), Mark.STRUCK),
    "ins": Mark.INSERTED,
    "sup": Mark.RAISED,
    "sub": Mark.LOWERED,
}
_MARKING_STYLES = {
    Mark.STRUCK: re.compile(r"(?i)text-decoration[\w -]*:[^;]{0,60}line-through"),
    Mark.RAISED: re.compile(r"(?i)vertical-align\s*:\s*super"),
    Mark.LOWERED: re.compile(r"(?i)vertical-align\s*:\s*sub"),
}
_HIDDEN = re.compile(r"(?i)display\s*:\s*none|visibility\s*:\s*hidden")
_SELECTOR = re.compile(r"(?<![\w.#:-])\w*([.#][\w-]+)(?:[\s>]+(\w+))?\s*(?:,|$)")
_DEEPEST = 200
"""Past this, elements that were never closed become siblings."""
_NEW_LINE, _NEW_PARAGRAPH, _KEPT_SPACE = "\x01", "\x02", "\0"
_BREAKS = re.compile("[\x01\x02\n][\x01\x02\n ]*")
_BLANK = " \n\x01\x02"


@dataclass
class _Element:
    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    marks: frozenset[Mark] = frozenset()
    unseen: bool = False
    preformatted: bool = False
    in_formula: bool = False
    pieces: list[str] = field(default_factory=list)
    cells: list["_Element"] = field(default_factory=list)
    """A row's."""
    items: int = 0
    """A list's, so far."""
    has_table: bool = False
    """A row that holds another table only lays out the page."""
    below: dict[int, tuple[str, int]] = field(default_factory=dict)
    """A table's: by column, the text of a cell that reaches further down, and through how many more rows."""
    columns: int = 0
    """A table's: the width of its last row of data."""

    def span(self, name: str) -> int:
        given = self.attributes.get(name, "").strip()
        return max(int(given), 1) if re.fullmatch("[0-9]{1,3}", given) else 1


class _Reader(HTMLParser):
    def __init__(self, whole: bool) -> None:
        super().__init__()
        self._whole = whole
        self._open = [_Element("")]
        self._styled: dict[str, set[Mark]] = {}
        """By `.class` or `#id`, what the page's style sheets do to it."""
        self._styled_within: dict[str, dict[str, set[Mark]]] = {}
        """The same for a tag inside one of those, as in `.cancelled td`: by the tag first."""

    def text(self) -> str:
        self.close()
        self._close_from(1)
        return "".join(self._open[0].pieces)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _SIBLINGS and (depth := self._nearest(_SIBLINGS[tag], within=("table", "ul", "ol"))):
            self._close_from(depth)
        if self._open[-1].tag == "p" and (tag in _PARAGRAPHS or tag in _LINES):
            self._close_from(len(self._open) - 1)
        if tag in _VOID:
            self._add("\n" if tag == "br" else self._separator(tag))
            return
        self._close_from(_DEEPEST)
        parent, given = self._open[-1], {name: value or "" for name, value in attrs}
        hidden = "hidden" in given or _HIDDEN.search(given.get("style", "")) is not None
        unseen = parent.unseen or tag in _UNSEEN or ((hidden or tag == "title") and not self._whole)
        marks = parent.marks | self._marks(tag, given) | ({Mark.HIDDEN} if hidden else set())
        if tag == "table" and not unseen:
            self._open[self._nearest(("tr",))].has_table = True
        self._open.append(
            _Element(tag, given, marks, unseen, parent.preformatted or tag == "pre", parent.in_formula or tag == "math")
        )

    def handle_endtag(self, tag: str) -> None:
        """With all that was left open inside it, or one careless preheader would hide the whole message."""
        if depth := self._nearest((tag,)):
            self._close_from(depth)

    def handle_data(self, data: str) -> None:
        element = self._open[-1]
        if element.tag == "style":
            self._learn(data)
        elif not (element.in_formula and data.isspace()):
            text = data.replace(" ", _KEPT_SPACE) if element.preformatted else re.sub(r"\s+", " ", data)
            self._add(marked(text, *element.marks))

    def _add(self, text: str) -> None:
        if not self._open[-1].unseen:
            self._open[-1].pieces.append(text)

    def _learn(self, style_sheet: str) -> None:
        for rule in style_sheet.split("}"):
            selectors, _, declarations = rule.rpartition("{")
            if marks := {mark for mark, style in _MARKING_STYLES.items() if style.search(declarations)}:
                for name, tag in _SELECTOR.findall(selectors[-2_000:]):
                    styled = self._styled_within.setdefault(tag.lower(), {}) if tag else self._styled
                    styled.setdefault(name, set()).update(marks)

    def _marks(self, tag: str, given: dict[str, str]) -> set[Mark]:
        marks = {mark for mark, style in _MARKING_STYLES.items() if "style" in given and style.search(given["style"])}
        if self._styled:
            marks.update(*(self._styled.get(name, ()) for name in _selectors_of(given)))
        if within := self._styled_within.get(tag):
            marks.update(*(within.get(name, ()) for outer in self._open for name in _selectors_of(outer.attributes)))
        return marks | ({_MARKING_TAGS[tag]} if tag in _MARKING_TAGS else set())

    def _nearest(self, tags: tuple[str, ...], within: tuple[str, ...] = ()) -> int:
        """The depth of the innermost open element of these, or 0."""
        for depth in range(len(self._open) - 1, 0, -1):
            if (tag := self._open[depth].tag) in tags or tag in within:
                return depth * (tag in tags)
        return 0

    def _close_from(self, depth: int) -> None:
        while len(self._open) > depth:
            element = self._open.pop()
            if element.unseen:
                continue
            if element.tag in ("td", "th") and (in_row := self._nearest(("tr",), within=("table",))):
                self._open[in_row].cells.append(element)
            else:
                self._add(self._separator(element.tag) + self._inside(element) + self._separator(element.tag))

    def _inside(self, element: _Element) -> str:
        text = formula(element.tag, element.pieces) if element.in_formula else "".join(element.pieces)
        if element.tag == "tr":
            return text + self._row(element, self._open[self._nearest(("table",))])
        if element.tag == "li":
            return self._bullet(self._open[self._nearest(("ol", "ul"))]) + text.lstrip(_BLANK)
        if element.tag == "a":
            return linked(label := text.rstrip(_BLANK), element.attributes.get("href", "")) + text[len(label) :]
        return text

    def _bullet(self, holder: _Element) -> str:
        holder.items += 1
        if holder.tag == "ol":
            return f"{holder.span('start') + holder.items - 1}. "
        return "- " if self._whole else "• "

    def _row(self, element: _Element, table: _Element) -> str:
        texts = ["".join(cell.pieces) for cell in element.cells]
        cells = _placed(element.cells, [_BREAKS.sub(" ", text).strip() for text in texts], table.below)
        if self._whole:
            is_data = len(cells) > 1
        else:  # Most tables in mail only lay it out.
            one_line_each = not any(_BREAKS.search(text.strip(_BLANK)) for text in texts)
            is_data = len(cells) > 2 and (len(cells) == table.columns or (one_line_each and sum(map(bool, cells)) > 1))
        if element.has_table or not is_data:
            return " ".join(texts)
        table.columns = len(cells)
        return row(cells).removesuffix("\n")

    def _separator(self, tag: str) -> str:
        if tag in _PARAGRAPHS:
            return _NEW_LINE if self._whole else _NEW_PARAGRAPH
        return _NEW_LINE if tag in _LINES else " " if tag in ("td", "th") else ""


def _selectors_of(attributes: dict[str, str]) -> list[str]:
    return [f"#{attributes.get('id')}", *(f".{name}" for name in attributes.get("class", "").split())]


def _placed(cells: list[_Element], texts: list[str], below: dict[int, tuple[str, int]]) -> list[str]:
    """A row's texts in their columns, around the cells that come down from the rows above."""
    places = {column: text for column, (text, _) in below.items()}
    for column, (text, rows) in list(below.items()):
        below[column] = (text, rows - 1)
        if rows == 1:
            del below[column]
    column = 0
    for cell, text in zip(cells, texts, strict=True):
        while column in places:
            column += 1
        for shown in [text, *[""] * (cell.span("colspan") - 1)]:
            places[column] = shown
            if cell.span("rowspan") > 1:
                below[column] = (covered(shown), cell.span("rowspan") - 1)
            column += 1
    return [places.get(column, "") for column in range(max(places, default=-1) + 1)]


def _line_ends(breaks: re.Match[str]) -> str:
    count = 0
    for character in breaks[0].replace(" ", ""):
        count = count + 1 if character == "\n" else max(count, 1 + (character == _NEW_PARAGRAPH))
    return "\n" * min(count, 2)


def text_of(html: str, *, whole: bool = False) -> str:
    """`whole` is for a document, where a table holds data rather than layout, and what is folded away counts too."""
    reader = _Reader(whole)
    # Word's `<![if …]>` sections, and malformed ones, make the standard parser raise.
    reader.feed(html.replace("<![", "<!-["))
    lines = _BREAKS.sub(_line_ends, spelled(reader.text())).split("\n")
    return "\n".join(" ".join(line.split()) for line in lines).strip().replace(_KEPT_SPACE, " ")


def fuller(plain: str, from_html: str) -> str:
    """Of a message's two versions, the plain one, unless it lacks what a person would see in the other."""
    written, seen = (set(re.findall(r"\w+", re.sub(r"https?://\S+", "", text.lower()))) for text in (plain, from_html))
    missing = seen - written
    loses_a_figure = any(word.isdecimal() for word in missing) or f"[{Mark.STRUCK.value}:" in from_html
    # A mail that is one large picture has next to no text but its plain version.
    loses_words = len(missing) > len(seen) / 10 and (len(seen) > 3 or len(written) < 15)
    return from_html if loses_a_figure or loses_words else plain
