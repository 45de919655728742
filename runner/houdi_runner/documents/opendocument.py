"""OpenDocument texts and presentations."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from houdi_common.notation import PAGE_BREAK, Mark, covered, formula, linked, marked, row
from houdi_runner.documents.package import Package, attribute, descendants, tag
from houdi_runner.documents.parts import Part, Reading, paginated

_SKIPPED = {"tracked-changes", "binary-data", "annotation-end", "note-citation", "page-number", "forms", "change-info"}
_SKIPPED |= {"creator", "date"}
_CHARACTERS = {"tab": "\t", "line-break": "\n", "s": " ", "soft-page-break": PAGE_BREAK}
_MOST_REPEATS = 1_000
"""A table may end with a million empty rows, written as one."""


class Styles:
    def __init__(self, *parts: Element) -> None:
        self._styles: dict[str, Element] = {}
        self._marks: dict[str, frozenset[Mark]] = {}
        for part in parts:
            self.add(part)

    def add(self, part: Element) -> None:
        self._styles |= {attribute(style, "name"): style for style in descendants(part, "style")}

    def value(self, name: str, of: str) -> str:
        """A property, from this style or the nearest of its ancestors that sets it."""
        for _ in range(10):
            if (style := self._styles.get(name)) is None:
                break
            if given := next(filter(None, (attribute(properties, of) for properties in style)), ""):
                return given
            name = attribute(style, "parent-style-name")
        return ""

    def marks(self, name: str, inherited: frozenset[Mark] = frozenset()) -> frozenset[Mark]:
        if name not in self._marks:
            position = self.value(name, "text-position").partition(" ")[0]
            found = {
                Mark.STRUCK: self.value(name, "text-line-through-style") not in ("", "none"),
                Mark.HIDDEN: self.value(name, "display") == "none",
                Mark.RAISED: re.fullmatch(r"super|[1-9][\d.]*%", position),
                Mark.LOWERED: re.fullmatch(r"sub|-[1-9][\d.]*%", position),
            }
            self._marks[name] = frozenset(mark for mark, applies in found.items() if applies)
        if inherited and self.value(name, "text-line-through-style") == "none":
            inherited -= {Mark.STRUCK}
        return self._marks[name] | inherited


class Walk:
    def __init__(self, styles: Styles, changes: list[Element] | None = None) -> None:
        self._styles = styles
        self._changes = {attribute(change, "id"): change for change in changes or ()}
        self._inserting: set[str] = set()

    def text(self, element: Element, marks: frozenset[Mark] = frozenset()) -> str:
        name = tag(element)
        if name in _SKIPPED or name.endswith("-source"):
            return ""
        if name == "math":
            return _formula(element).strip()
        if name == "table":
            return self._table(element)
        if name.startswith("change"):
            return self._change(name, attribute(element, "change-id"))
        marks = self._styles.marks(attribute(element, "style-name"), marks)
        inside = _CHARACTERS.get(name) or self._inside(element, marks)
        if name == "notes":
            return f"\nNotas del orador: {inside.strip()}\n" if inside.strip() else ""
        if name == "list-item":
            return f"- {inside.lstrip(' ')}"
        if name == "a":
            return linked(inside, attribute(element, "href"))
        if name in ("p", "h"):
            return f"{inside}\n{''.join(self._asides(element))}"
        return inside + "\n" if name in ("title", "desc") else inside

    def _inside(self, element: Element, marks: frozenset[Mark] = frozenset()) -> str:
        """Within a paragraph, a note leaves only its mark, so that the sentence stays whole."""
        pieces = [self._written(element.text, marks)]
        for child in element:
            if tag(child) == "note":
                pieces.append(_label(child))
            elif tag(child) != "annotation":
                pieces.append(self.text(child, marks))
            elif tag(element) in ("table-cell", "page"):
                pieces.append(self._aside(child))
            pieces.append(self._written(child.tail, marks))
        return "".join(pieces)

    def _written(self, text: str | None, marks: frozenset[Mark]) -> str:
        inserted = [Mark.INSERTED] * bool(self._inserting)
        return marked(re.sub(r"[ \t\r\n]+", " ", text), *marks, *inserted) if text else ""

    def _change(self, boundary: str, id_: str) -> str:
        """An insertion stands between two boundaries. What was deleted is kept apart, and leaves one in its place."""
        change = self._changes.pop(id_, Element("none"))
        if boundary == "change-end":
            self._inserting.discard(id_)
        elif change.find("{*}insertion") is not None:
            self._inserting.add(id_)
        return "".join(marked(self._inside(each).strip("\n"), Mark.DELETED) for each in change.findall("{*}deletion"))

    def _table(self, table: Element) -> str:
        lines, below = [], dict[int, tuple[str, int]]()
        for number, each in enumerate(_rows(table)):
            texts: list[str] = []
            for cell in each:
                text, until = below.get(len(texts), ("", 0))
                if tag(cell) == "table-cell":
                    text = self.text(cell) or attribute(cell, "value")
                    below[len(texts)] = (covered(text), number + int(attribute(cell, "number-rows-spanned") or 1))
                elif number >= until:
                    text = ""
                texts += [text] * min(int(attribute(cell, "number-columns-repeated") or 1), _MOST_REPEATS)
            lines.append(row(texts))
        return "".join(lines)

    def _asides(self, element: Element) -> Iterator[str]:
        for child in element:
            if tag(child) in ("note", "annotation"):
                yield self._aside(child)
            elif tag(child) in ("span", "a"):
                yield from self._asides(child)

    def _aside(self, element: Element) -> str:
        label = _label(element) if tag(element) == "note" else "[comentario]"
        return " ".join([label, *self._inside(element).split()]) + "\n"


def common_styles(package: Package) -> Element:
    return package.xml("styles.xml") if "styles.xml" in package.names else Element("none")


def read_text(package: Package) -> Reading:
    common, content = common_styles(package), _content(package)
    margins, styles = Walk(Styles(common)), Styles(common, content)
    header, footer = ("".join(dict.fromkeys(map(margins.text, descendants(common, n)))) for n in ("header", "footer"))
    # A break that the author asked for is a property of the next paragraph's style, and has no mark of its own.
    (body,), automatic = content.findall("{*}body"), Styles(content)
    for block in body.findall("{*}text/*")[1:]:
        breaks = automatic.value(attribute(block, "style-name"), "break-before") == "page"
        if breaks and block.find("{*}soft-page-break") is None:
            block.text = PAGE_BREAK + (block.text or "")
    return paginated(header + Walk(styles, descendants(body, "changed-region")).text(body) + footer)


def read_slides(package: Package) -> Reading:
    content = _content(package)
    styles = Styles(common_styles(package), content)

    def slide(page: Element) -> Part:
        hidden = styles.value(attribute(page, "style-name"), "visibility") == "hidden"
        return Part("[diapositiva oculta]\n" * hidden + Walk(styles).text(page))

    return "slide", map(slide, content.findall("{*}body/*/{*}page"))


def _content(package: Package) -> Element:
    """With the formulas, tables and charts that are embedded in it, each of which is a document of its own."""
    content, seen = package.xml("content.xml"), set()
    for embedded in descendants(content, "object"):
        name = attribute(embedded, "href").removeprefix("./").rstrip("/") + "/content.xml"
        if name in package.names and name not in seen:
            seen.add(name)
            embedded.extend((root := package.xml(name)).findall("{*}body") or [root])
    return content


def _rows(holder: Element) -> Iterator[Element]:
    for child in holder:
        if tag(child) == "table-row":
            yield from [child] * min(int(attribute(child, "number-rows-repeated") or 1), _MOST_REPEATS)
        else:
            yield from _rows(child)


def _label(note: Element) -> str:
    return f"[nota {note.findtext('{*}note-citation') or '*'}]"


def _formula(element: Element) -> str:
    return formula(tag(element), [_formula(child) for child in element] or [(element.text or "").strip()])
