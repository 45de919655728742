"""The readable text of an HTML message or a saved page. All of it counts, so this is not article extraction."""

import re
from collections import Counter
from html.parser import HTMLParser

_UNSEEN = {"script", "style", "template", "svg"}
_VOID = {"br", "hr", "img", "meta", "link", "input", "col", "area", "base", "wbr", "source"}
_PARAGRAPHS = {"p", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "table", "ul", "ol", "hr", "pre"}
_LINES = {
    "div",
    "tr",
    "li",
    "dt",
    "dd",
    "section",
    "article",
    "header",
    "footer",
    "center",
    "title",
    "caption",
    "nav",
    "option",
}
_SIBLINGS = {"li": {"li"}, "td": {"td", "th"}, "th": {"td", "th"}, "tr": {"td", "th", "tr"}}
"""The open elements that a tag ends, when their own end was left out."""
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_LONGEST_LINK = 300
"""Longer ones are nearly always trackers, and would drown the text."""


class _Reader(HTMLParser):
    def __init__(self, whole: bool) -> None:
        super().__init__()
        self._whole = whole
        self._columns = 0
        """How many the open cell spans, when cells are told apart."""
        self.pieces: list[str] = []
        self._breaks = 0
        self._open: list[str] = []
        self._counts: Counter[str] = Counter()
        self._hidden_depth = 0
        """The depth of the hidden element that is open, if one is."""
        self._link, self._link_start = "", 0
        self._preformatted = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        ended = {*_SIBLINGS.get(tag, ()), *(["p"] if tag in _PARAGRAPHS | _LINES | _SIBLINGS.keys() else ())}
        while self._open and self._open[-1] in ended:
            self._close(self._open[-1])
        if tag not in _VOID:
            self._open.append(tag)
            self._counts[tag] += 1
        if self._hidden_depth:
            return
        out_of_sight = tag == "title" or "hidden" in given or _HIDDEN.search(given.get("style") or "")
        if tag not in _VOID and (tag in _UNSEEN or (out_of_sight and not self._whole)):
            self._hidden_depth = len(self._open)
        else:
            self._separate(tag)
            self._preformatted |= tag == "pre"
            if tag == "br":
                self._breaks += not self._columns
                self.handle_data(" ")
            elif tag == "li":
                self.handle_data("- " if self._whole else "• ")
            elif tag in ("td", "th"):
                self._open_cell(given.get("colspan") or "")
            elif tag == "a":
                self._link, self._link_start = (given.get("href") or "").strip(), len(self.pieces)

    def handle_endtag(self, tag: str) -> None:
        self._close(tag)
        if self._hidden_depth:
            return
        self._separate(tag)
        self._preformatted &= tag != "pre"
        if tag == "a" and self._link:
            label = "".join(self.pieces[self._link_start :]).strip()
            if label and label != self._link and self._link.startswith("http") and len(self._link) <= _LONGEST_LINK:
                self.pieces.append(f" ({self._link})")
            self._link = ""

    def handle_data(self, data: str) -> None:
        if self._hidden_depth or (self._breaks and data.isspace()):
            return
        # Spaces that matter are kept out of the tidying's reach as NUL.
        self.pieces.append(
            "\n" * self._breaks + (data.replace(" ", "\0") if self._preformatted else re.sub(r"\s+", " ", data))
        )
        self._breaks = 0

    def _open_cell(self, span: str) -> None:
        self.handle_data(" | " * self._columns or " ")
        self._columns = self._whole * (max(int(span), 1) if re.fullmatch("[0-9]{1,2}", span) else 1)

    def _close(self, tag: str) -> None:
        """With all that was left open inside it, or one careless preheader would hide the whole message."""
        remaining = max(self._counts[tag] - 1, 0)
        while self._counts[tag] > remaining:
            self._counts[self._open.pop()] -= 1
        if len(self._open) < self._hidden_depth:
            self._hidden_depth = 0

    def _separate(self, tag: str) -> None:
        if tag in ("tr", "table"):
            self._columns = 0
        breaks = 2 if tag in _PARAGRAPHS and not self._whole else int(tag in _PARAGRAPHS or tag in _LINES)
        if self._columns:
            self.handle_data(" " * breaks)
        else:
            self._breaks = max(self._breaks, breaks)


def text_of(html: str, *, whole: bool = False) -> str:
    """`whole` is for a document, where a table holds data rather than layout, and what is folded away counts too."""
    reader = _Reader(whole)
    # Word's `<![if …]>` sections, and malformed ones, make the standard parser raise.
    reader.feed(html.replace("<![", "<!-["))
    reader.close()
    lines = (" ".join(line.split()) for line in "".join(reader.pieces).split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip().replace("\0", " ")
