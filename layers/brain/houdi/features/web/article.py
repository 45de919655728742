"""A fetched page, reduced to what a person would read."""

import unicodedata
from dataclasses import dataclass
from typing import Any

from houdi.base.errors import Refusal
from houdi.features.web.fetch import Fetched
from houdi.features.web.results import one_line, site_of
from houdi_common.decoding import declared_in_markup, decode
from houdi_common.work.documents import Document, Section

_MOST_ELEMENTS = 30_000
"""Finding the article takes many passes over the tree; of a larger page, all the text is taken."""
_SHORT = 250
"""With less text than this trafilatura gives up: it keeps the menus, and breaks sentences at each link."""
_FURNITURE = "//nav | (//aside | //header | //footer)[not(ancestor::article or ancestor::main or .//h1 or .//main)]"
_INLINE = ("a", "b", "strong", "i", "em", "u", "span", "code", "small", "sub", "sup", "time", "abbr", "mark", "font")


@dataclass(frozen=True)
class Article:
    title: str
    document: Document


def article_of(page: Fetched) -> Article:
    is_html = "html" in page.media_type or (not page.media_type and page.body.lstrip().startswith(b"<"))
    source = decode(page.body, page.charset or (declared_in_markup(page.body) if is_html else None)).text
    title, text = _reduced(source) if is_html else ("", source)
    text = "\n".join(unicodedata.normalize("NFC", text).replace("\xa0", " ").replace("\0", "").splitlines()).strip()
    if not text:
        raise Refusal("Esa página no tiene texto que pueda leer. Quizá necesita JavaScript o iniciar sesión.")
    return Article(one_line(title, 200) or site_of(page.url), Document(sections=[Section(text=text)], cut=page.cut))


def _reduced(source: str) -> tuple[str, str]:
    import trafilatura

    tree = trafilatura.load_html(source if "<html" in source[:300].lower() else f"<html><body>{source}</body></html>")
    if tree is None:
        return "", ""
    title = tree.findtext(".//title") or ""
    if source.count("<") >= 2 * _MOST_ELEMENTS:
        return title, trafilatura.html2txt(tree)
    for furniture in tree.xpath(_FURNITURE):
        furniture.drop_tree()
    text = trafilatura.extract(tree, include_comments=False) or ""
    if len(text) >= _SHORT:
        return title, text
    marked = next((found for found in map(tree.xpath, ("//article", "//main")) if len(found) == 1), None)
    lines = _lines(marked[0] if marked else tree)
    return title, lines if lines and (marked or len(lines) < _SHORT or not text) else text


def _lines(root: Any) -> str:
    for unseen in root.xpath(".//head | .//script | .//style | .//template | .//noscript | .//svg"):
        unseen.drop_tree()
    for element in list(root.iterdescendants(*_INLINE, "td", "th")):
        if element.tag in ("td", "th") and element.getnext() is not None:
            element.tail = " | "
        element.drop_tag()
    return "\n".join(filter(None, (" ".join(piece.split()) for piece in root.itertext())))
