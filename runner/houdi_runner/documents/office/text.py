"""The text of Word, PowerPoint and the drawings of Excel. Their XML names paragraphs and tables alike."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from houdi_common.notation import PAGE_BREAK, Mark, covered, linked, marked, row
from houdi_runner.documents.office.equations import equation
from houdi_runner.documents.office.numbering import Numbering
from houdi_runner.documents.office.styles import Styles, is_on
from houdi_runner.documents.package import attribute, tag

_SKIPPED = ("Fallback", "rPr", "pPr", "rt", "rPh")
"""A second copy of each text box, formatting, and phonetic guides."""
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_TRACKED = {"ins": Mark.INSERTED, "moveTo": Mark.INSERTED, "del": Mark.DELETED, "moveFrom": Mark.DELETED}
NOTES = {"footnotes": "footnoteReference", "endnotes": "endnoteReference", "comments": "commentReference"}
_LINK_FIELD = re.compile(r'\s*HYPERLINK\s+"?([^"\s]+)')
_SYMBOLS = {
    "Symbol": {"2D": "−", "A3": "≤", "B0": "°", "B1": "±", "B3": "≥", "B4": "×", "B9": "≠", "6D": "µ"},
    "Wingdings": {"6F": "☐", "A8": "☐", "FB": "✗", "FC": "✓", "FD": "☒", "FE": "☑"},
}
"""By font and code, those that change what a sentence says."""
_MOST_COLUMNS = 63
"""Of a table in Word."""


@dataclass
class Walk:
    links: dict[str, str] = field(default_factory=dict)
    notes: dict[tuple[str, str], str] = field(default_factory=dict)
    lists: Numbering = field(default_factory=Numbering)
    styles: Styles = field(default_factory=Styles)
    laid_out: bool = False
    """Word recorded where its pages ended, which is better than the explicit breaks."""
    _pending: list[str] = field(default_factory=list)
    _cited: int = 0
    _paragraph_style: str = ""
    _fields: list[str] = field(default_factory=list)
    """The instruction of each field that is open."""

    def text(self, element: Element) -> str:
        name = tag(element)
        if name in _SKIPPED:
            return ""
        if name in ("t", "delText"):
            return element.text or ""
        if name == "r":
            return self._run(element)
        if name == "p":
            return self._paragraph(element)
        if name == "tbl":
            return self._table(element)
        if name == "oMath":
            return equation(element)
        if name in _TRACKED:
            return marked(self._inside(element), _TRACKED[name])
        if name in ("hyperlink", "fldSimple"):
            address = self.links.get(attribute(element, "id")) or _address(attribute(element, "instr"))
            return linked(self._inside(element), address)
        return self._special(name, element) or _CHARACTERS.get(name) or self._inside(element)

    def _inside(self, element: Element) -> str:
        return "".join(map(self.text, element))

    def _special(self, name: str, element: Element) -> str:
        match name:
            case "lastRenderedPageBreak":
                return PAGE_BREAK
            case "br" if attribute(element, "type") == "page" and not self.laid_out:
                return PAGE_BREAK
            case "txbxContent":
                return "\n" + self._inside(element)
            case "ser":
                return _series(element)
            case "sym":
                return _SYMBOLS.get(attribute(element, "font"), {}).get(attribute(element, "char")[-2:].upper(), "□")
            case "instrText" if self._fields:
                self._fields[-1] += element.text or ""
            case "fldChar":
                return self._field(element)
        return self._cite(name, attribute(element, "id")) if name in NOTES.values() else ""

    def _field(self, boundary: Element) -> str:
        kind = attribute(boundary, "fldCharType")
        if kind == "end" and self._fields:
            address = _address(self._fields.pop())
            return f" ({address})" if address.startswith("http") else ""
        self._fields += [""] * (kind == "begin")
        if (box := boundary.find("{*}ffData/{*}checkBox")) is None:
            return ""
        states = box.findall("{*}checked") or box.findall("{*}default")
        return "☒" if any(map(is_on, states)) else "☐"

    def _run(self, run: Element) -> str:
        properties = next((child for child in run if child.tag.endswith("rPr")), None)
        text = marked(self._inside(run), *self.styles.marks(properties, self._paragraph_style))
        link = None if properties is None or not self.links else properties.find("{*}hlinkClick")
        return text if link is None else linked(text, self.links.get(attribute(link, "id"), ""))

    def _table(self, table: Element) -> str:
        above: dict[int, str] = {}
        lines = []
        for each in _within(table, "tr"):
            marks = [_TRACKED[tag(change)] for change in each.findall("{*}trPr/*") if tag(change) in _TRACKED]
            lines.append(row(marked(text, *marks) for text in self._cells(each, above)))
        return "".join(lines)

    def _cells(self, table_row: Element, above: dict[int, str]) -> list[str]:
        """A merged cell keeps all its places, so that those after it stay under their headings."""
        texts = [""] * _columns(table_row.find("{*}trPr/{*}gridBefore"))
        for cell in _within(table_row, "tc"):
            merge = cell.find("{*}tcPr/{*}vMerge")
            if cell.get("vMerge") in ("1", "true") or (merge is not None and attribute(merge, "val") != "restart"):
                texts.append(covered(above.get(len(texts), "")))
            else:
                texts.append(self._inside(cell))
                above[len(texts) - 1] = texts[-1]
            texts += [""] * (_columns(cell.find("{*}tcPr/{*}gridSpan")) - 1)
        return texts

    def _cite(self, kind: str, id_: str) -> str:
        is_note = kind != "commentReference"
        self._cited += is_note
        label = f"[nota {self._cited}]" if is_note else "[comentario]"
        self._pending.append(f"{label} {self.notes.get((kind, id_), '')}\n")
        return label if is_note else ""

    def _paragraph(self, element: Element) -> str:
        """A note follows its paragraph, so that a passage that is chosen brings its notes along."""
        style, outer = element.find("{*}pPr/{*}pStyle"), self._paragraph_style
        self._paragraph_style = "" if style is None else attribute(style, "val")
        inside, self._paragraph_style = self._inside(element), outer
        label, text = self.lists.label(element) if inside.strip() else "", inside.lstrip(PAGE_BREAK)
        notes, self._pending = "".join(self._pending), []
        return f"{inside.removesuffix(text)}{label}{text}\n{notes}"


def _within(parent: Element, name: str) -> Iterator[Element]:
    """Its rows or cells, which a content control may wrap."""
    for child in parent:
        if tag(child) == name:
            yield child
        elif tag(child) in ("sdt", "sdtContent", "customXml"):
            yield from _within(child, name)


def _address(instruction: str) -> str:
    return match[1] if (match := _LINK_FIELD.match(instruction)) else ""


def _columns(span: Element | None) -> int:
    return 0 if span is None else min(int(attribute(span, "val") or 0), _MOST_COLUMNS)


def _series(series: Element) -> str:
    """One series of a chart, from the values that were saved with it."""

    def points(*axes: str) -> dict[str, str]:
        found = (point for axis in axes for point in series.findall(f"{{*}}{axis}//{{*}}pt"))
        return {point.get("idx", ""): point.findtext("{*}v", "") for point in found}

    names = points("cat", "xVal")
    values = [f"{names[n]}: {value}" if n in names else value for n, value in points("val", "yVal").items()]
    return row([f"[gráfico] {series.findtext('{*}tx//{*}v', '')}", *values])
