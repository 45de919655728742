"""Writing as plain text what a person sees in a document: struck and raised text, links, fractions and table rows.

Every reader uses these, so a model learns one notation whatever the format.
"""

import re
from collections.abc import Iterable
from enum import Enum

PAGE_BREAK = "\f"
_LONGEST_LINK = 300
"""Longer ones are nearly always trackers, and would drown the text."""
_AMOUNT = re.compile(r"[-−+(]?(?:[A-Z]{0,3}[$€£]|[A-Z]{3} |S/\.?)? ?[-−]?\d[\d.,' ]*(?:[$€£%]|[A-Z]{2,3})?[-)]?")


class Mark(Enum):
    """From the innermost to the outermost."""

    RAISED = "^"
    LOWERED = "_"
    STRUCK = "tachado"
    INSERTED = "insertado"
    DELETED = "eliminado"
    HIDDEN = "oculto"


# Unicode keeps these code points for a program's own use. They stand for a mark's two ends until it is `spelled`.
_ENDS = {mark: (chr(0xFDD0 + 2 * n), chr(0xFDD1 + 2 * n)) for n, mark in enumerate(Mark)}
_APART = "\ufddf"
"""Becomes a space where two terms would otherwise run together."""
_ANY_END = re.compile("[\ufdd0-\ufddf]")
_LINE = re.compile(r"\S(?:[^\n\f]*\S)?")
_READS_THE_SAME = re.compile(r"\[.*|[ºª°®™©*†]+|er|[dmrtv][oa]s?|[oa]s|st|nd|rd|th")
"""On the line as above it: a note's label, a sign, or the end of an ordinal."""
_SMALL = {
    Mark.RAISED: str.maketrans("0123456789+-−()oa", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁽⁾ºª"),
    Mark.LOWERED: str.maketrans("0123456789+-−()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₍₎"),
}


def ends(marks: Iterable[Mark]) -> tuple[str, str]:
    """What opens these marks, and what closes them."""
    given = set(marks)
    pairs = [pair for mark, pair in _ENDS.items() if mark in given]
    return "".join(start for start, _ in reversed(pairs)), "".join(end for _, end in pairs)


def marked(text: str, *marks: Mark) -> str:
    """Each line on its own, so that a passage cut from the middle still says so."""
    if not marks:
        return text
    start, end = ends(marks)
    return _LINE.sub(lambda line: start + line[0] + end, text)


def spelled(text: str) -> str:
    """With its marks in words. Neighbours with the same mark become one, since editors split runs anywhere."""
    if not _ANY_END.search(text):
        return text
    for mark, (start, end) in reversed(_ENDS.items()):
        text = re.sub(f"{end}({'' if mark in _SMALL else ' *'}){start}", r"\1", text)
    for mark, (start, end) in _ENDS.items():
        pieces = re.split(f"{start}([^{start}{end}]*){end}", text)
        pieces[1::2] = [_spell(mark, inside) for inside in pieces[1::2]]
        text = "".join(pieces)
    return _ANY_END.sub("", re.sub(rf"(?<=[\w)]){_APART}+(?=[\w(√])", " ", text))


def _spell(mark: Mark, text: str) -> str:
    if not (inside := text.strip()):
        return text
    if mark not in _SMALL:
        return text.replace(inside, f"[{mark.value}: {inside}]", 1)
    if all(ord(character) in _SMALL[mark] for character in inside):
        return text.translate(_SMALL[mark])
    return text if _READS_THE_SAME.fullmatch(inside) else text.replace(inside, mark.value + grouped(inside), 1)


def grouped(term: str) -> str:
    """In brackets, unless it is one number or one name."""
    term = term.strip().strip(_APART)
    return term if re.fullmatch(r"\d+(?:[.,]\d+)?|[^\W\d]+|\([^()]*\)|", term) else f"({term})"


def fraction(above: str, below: str) -> str:
    """Set apart, so that two and a third does not read as twenty-one thirds."""
    return f"{_APART}{grouped(above)}/{grouped(below)}{_APART}"


def formula(element: str, terms: list[str]) -> str:
    """One element of MathML on a line, given the text of its children."""
    first, second, third = (*terms, "", "", "")[:3]
    match element:
        case "mfrac":
            return fraction(first, second)
        case "msup":
            return grouped(first) + marked(second, Mark.RAISED)
        case "msub" | "munder":
            return first + marked(second, Mark.LOWERED)
        case "msubsup" | "munderover":
            return first + marked(second, Mark.LOWERED) + marked(third, Mark.RAISED)
        case "msqrt":
            return f"√({''.join(terms).strip()})"
        case "mroot":
            return f"{_APART}{marked(second, Mark.RAISED)}√({first.strip()})"
        case "mtable" | "mtr":
            return f"[{'; '.join(terms)}]"
        case "mo":
            return f" {first.strip()} "
    return "" if element.startswith("annotation") else "".join(terms)


def linked(label: str, address: str) -> str:
    shown, words = address.strip().removeprefix("mailto:"), label.strip()
    is_worth_showing = address.strip().lower().startswith(("http", "mailto:")) and len(address) <= _LONGEST_LINK
    if not (words and is_worth_showing) or shown.rstrip("/") in words:
        return label
    return label.replace(words, f"{words} ({shown})", 1)


def is_amount(text: str) -> bool:
    return _AMOUNT.fullmatch(text) is not None


def covered(text: str) -> str:
    """A merged cell, in a row below its first. A number says so, or it would be counted twice."""
    return f"[celda combinada: {text.strip()}]" if is_amount(text.strip()) else text.replace(PAGE_BREAK, "")


def row(cells: Iterable[str]) -> str:
    """One line of a table. Empty cells keep their place, except at its end."""
    texts = list(cells)
    breaks = PAGE_BREAK * (PAGE_BREAK in "".join(texts))
    texts = [" ".join(text.split()).replace("|", "\\|") for text in texts]
    while texts and not texts[-1]:
        texts.pop()
    return breaks + (" | ".join(texts) + "\n" if texts else "")
