"""Choosing what of a long text the model reads: what answers the question, or else a sample of the whole."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from houdi.base.errors import Refusal
from houdi.spanish import indexing
from houdi_common.limits import documents as limits
from houdi_common.text import fold, shorten
from houdi_common.work.documents import Document

UNITS = {"page": ("página", "páginas"), "slide": ("diapositiva", "diapositivas"), "sheet": ("hoja", "hojas")}
_PASSAGE_CHARS = 1_200
_LABEL_CHARS = 30
_HEADER_CHARS = 300
_ABOUT_THE_WHOLE = re.compile(
    r"resum\w*|anali[zs]\w*|sinte[st]i\w*|explic\w*|trata|habla|dice|contiene|contenido|lee\w*|leer|abr[ei]\w*"
    r"|revis\w*|documento"
    r"|archivo|texto|pagina|workspace|puntos?|lineas?|parrafos?|frases?|palabras|ideas?|principal(?:es)?|importantes?"
    r"|claves?"
    r"|breve\w*|corto|general|haz\w*|hace\w*|dame|dime|decime|favor|p[ou]e?des|pocas|dos|tres|cinco|\d|10|summar\w*|pdf"
)
_SPAN = re.compile(r"(\d{1,6})(?: ?[-–] ?(\d{1,6})?)?")
_PAGES = re.compile(
    r"\b(?:paginas?|pags?\.?|diapositivas?|slides?) (\d{1,5})(?: ?(?:-|–|a la|al?|hasta la|y) ?(\d{1,5}))?\b"
)


@dataclass(frozen=True)
class Passage:
    section: int
    """From 1."""
    text: str
    header: str = ""
    """The column names, for rows that are far from them."""


@dataclass(frozen=True)
class Selection:
    text: str
    """With a label to cite before each page."""
    unread: str
    """Plain Spanish for the person, unless all was read."""


def units(document: Document) -> tuple[str, str]:
    return UNITS.get(document.unit, ("parte", "partes"))


def label(document: Document, number: int) -> str:
    name = document.sections[number - 1].name if document.unit else ""
    return f"[{units(document)[0]} {number}{f': {name}' if name else ''}]"


def span(document: Document, pages: str) -> range:
    """The sections that `3` or `3-5` names; with nothing, all."""
    total, match = len(document.sections), _SPAN.fullmatch(pages.strip())
    if not pages.strip():
        return range(1, total + 1)
    if match is None:
        raise Refusal("Indica las páginas así: `pages=3`, `pages=3-5` o `pages=3-`.")
    first = int(match[1])
    last = int(match[2]) if match[2] else first if match[0].isdecimal() else total
    if not 1 <= first <= min(last, total):
        raise Refusal(f"No existe ese rango: el documento tiene {total} {units(document)[total > 1]}.")
    return range(first, min(last, total) + 1)


def select(document: Document, question: str, budget: int, pages: str = "") -> Selection:
    wanted = span(document, pages)
    passages = [passage for passage in _passages(document) if passage.section in wanted]
    if not document.unit and _size(passages) > budget:
        passages = [Passage(number, passage.text, passage.header) for number, passage in enumerate(passages, 1)]
    chosen, searched = set(range(len(passages))), False
    if _size(passages) > budget:
        found = (
            _relevant(passages, question)
            if not document.unit
            else _named(passages, question) or _relevant(passages, question)
        )
        chosen, searched = _fitting(passages, found, budget), bool(found)
    notes = [_left_out(document, passages, chosen, searched=searched), *gaps(document, pages)]
    return Selection(_rendered(document, passages, chosen), " ".join(filter(None, notes)))


def asked_for(pages: str, question: str = "") -> list[int]:
    """The first and last page that the option or the question names, before the document's length is known."""
    if match := _SPAN.fullmatch(pages.strip()):
        return [int(match[1]), int(match[2] or (match[1] if match[0].isdecimal() else 10**6))]
    numbers = [int(number) for pair in _PAGES.findall(fold(question)) for number in pair if number]
    return [min(numbers), max(numbers)] if numbers else []


def gaps(document: Document, pages: str = "") -> list[str]:
    """What could not be extracted, or not with certainty."""
    wanted, plural = [(n, document.sections[n - 1]) for n in span(document, pages)], units(document)[1]
    blank = [n for n, section in wanted if not (section.text or section.ocr)]
    read, pending, unavailable = ([n for n, s in wanted if s.ocr == o] for o in ("read", "pending", "unavailable"))
    notes = []
    if blank and document.unit == "page":
        notes.append(f"Páginas sin texto, en blanco o con solo imágenes: {_ranges(blank)}.")
    if read:
        where = f" ({units(document)[len(read) > 1]} {_ranges(read)})" if len(document.sections) > 1 else ""
        notes.append(f"Leído con OCR{where}: puede tener errores, así que verifica las cifras en el original.")
    if pending:
        following = f"pages={pending[0]}-{min(pending[0] + limits.OCR_PAGES - 1, pending[-1])}"
        notes.append(f"Me faltan {plural} escaneadas: {_ranges(pending)}. Pide las siguientes con {following}.")
    if unavailable:
        notes.append(f"No leí las {plural} escaneadas ({_ranges(unavailable)}): falta tesseract. Mira /doctor.")
    if document.cut:
        where = f" Llegué hasta la {units(document)[0]} {len(document.sections)}." if document.unit else ""
        notes.append(f"Es tan largo que no extraje el final.{where}")
    return notes


def _passages(document: Document) -> Iterator[Passage]:
    for number, section in enumerate(document.sections, 1):
        text, start = section.text, 0
        header = _header(text) if section.table else ""
        while start < len(text):
            end = start + _PASSAGE_CHARS
            if end < len(text):
                cuts = (text.rfind(mark, start + _PASSAGE_CHARS // 2, end) for mark in ("\n", ". ", " "))
                end = next((cut + 1 for cut in cuts if cut > 0), end)
            yield Passage(number, text[start:end], header if start else "")
            start = end


def _header(table: str) -> str:
    """The first row that is as wide as the table, so that a title above it is passed over."""
    rows = table[:_PASSAGE_CHARS].split("\n")[:8]
    widths = [sum(bool(cell.strip()) for cell in re.split(r"[|,;\t]", row)) for row in rows]
    return shorten(
        next(row for row, width in zip(rows, widths, strict=True) if 2 * width > max(widths) - 1), _HEADER_CHARS
    )


def _size(passages: Iterable[Passage]) -> int:
    return sum(len(passage.text) + len(passage.header) + _LABEL_CHARS for passage in passages)


def _named(passages: list[Passage], question: str) -> list[int]:
    spans = [range(int(first), int(last or first) + 1) for first, last in _PAGES.findall(fold(question))]
    return [n for n, passage in enumerate(passages) if any(passage.section in pages for pages in spans)]


def _relevant(passages: list[Passage], question: str) -> list[int]:
    """By BM25 over stems, the best first. Empty when the question is about the whole, or nothing matches."""
    asked = indexing.meaningful(indexing.split(question))
    if all(_ABOUT_THE_WHOLE.fullmatch(word) for word in asked):
        return []
    asked = [word for word in asked if word.isdecimal() or not _ABOUT_THE_WHOLE.fullmatch(word)]
    language = indexing.language_of(indexing.split(" ".join(p.text for p in passages[:: len(passages) // 20 + 1])))
    stems = [indexing.stem(word, language) for word in asked]
    pairs = set(itertools.pairwise(stems))
    # Stemming is slow, and a word that starts differently seldom shares a stem.
    starts = {word[:2] for word in (*asked, *stems)}
    counts: list[Counter[object]] = []
    for passage in passages:
        terms = [indexing.stem(w, language) if w[:2] in starts else "" for w in indexing.split(passage.text)]
        counts.append(
            Counter([*(t for t in terms if t in stems), *(p for p in itertools.pairwise(terms) if p in pairs)])
        )
    spread = Counter(term for count in counts for term in count)
    weights = {term: math.log(1 + (len(passages) - n + 0.5) / (n + 0.5)) for term, n in spread.items()}
    scores = [sum(weights[term] * times / (times + 1.2) for term, times in count.items()) for count in counts]
    return sorted((n for n, score in enumerate(scores) if score), key=lambda n: -scores[n])


def _fitting(passages: list[Passage], found: list[int], budget: int) -> set[int]:
    """The best matches with what surrounds them, the opening, the other matches, and then evenly from the rest."""
    last, places = len(passages) - 1, max(budget * len(passages) // _size(passages) - 1, 1)
    around = [n + step for n in found[:2] for step in (1, -1)]
    sample = [round(last * place / places) for place in range(places + 1)]
    chosen: set[int] = set()
    for n in dict.fromkeys([*found[:4], *around, 0, *found, last, *sample]):
        if 0 <= n <= last and ((cost := _size([passages[n]])) <= budget or not chosen):
            chosen.add(n)
            budget -= cost
    return chosen


def _rendered(document: Document, passages: list[Passage], chosen: set[int]) -> str:
    pieces = []
    labelled = bool(document.unit) or len(chosen) < len(passages)
    for n in sorted(chosen):
        passage, follows = passages[n], n - 1 in chosen
        if n and not follows:
            pieces.append("\n[…]\n")
        if labelled and not (follows and passages[n - 1].section == passage.section):
            pieces.append(f"\n\n{label(document, passage.section)}\n")
        pieces.append((f"{passage.header}\n" if passage.header and not follows else "") + passage.text)
    return "".join(pieces).strip() + ("" if len(passages) - 1 in chosen else "\n[…]")


def _left_out(document: Document, passages: list[Passage], chosen: set[int], *, searched: bool) -> str:
    if len(chosen) == len(passages):
        return ""
    share = max(100 * sum(len(passages[n].text) for n in chosen) // sum(len(p.text) for p in passages), 1)
    how = "lo más relacionado con la pregunta" if searched else "una muestra de principio a fin"
    read = sorted({passages[n].section for n in chosen})
    where = f" ({units(document)[len(read) > 1]} {_ranges(read)}, de {len(document.sections)})"
    return f"Es largo, así que leí solo un {share} % del texto: {how}{where if document.unit else ''}. No leí el resto."


def _ranges(numbers: list[int]) -> str:
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][-1] == number - 1:
            runs[-1][1:] = [number]
        else:
            runs.append([number])
    return shorten(", ".join("-".join(map(str, run)) for run in runs), 200)
