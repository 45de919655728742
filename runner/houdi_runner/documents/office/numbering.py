"""The numbers of Word's lists and headings. A file keeps only their rules, and people ask for "la cláusula 5"."""

import re
from xml.etree.ElementTree import Element

from houdi_runner.documents.package import attribute

_ROMAN = (
    *((1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l")),
    *((40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")),
)


class Numbering:
    def __init__(self, *parts: Element) -> None:
        """`parts` are a document's numbering and its styles."""

        def by(name: str, key: str) -> dict[str, Element]:
            return {attribute(each, key): each for part in parts for each in part.findall(f"{{*}}{name}")}

        self._lists, self._rules = by("num", "numId"), by("abstractNum", "abstractNumId")
        self._styles = by("style", "styleId")
        self._counts: dict[str, dict[int, int]] = {}
        """By rule and level. Lists that share a rule count on from each other, unless one restarts it."""
        self._started: set[tuple[str, int]] = set()

    def label(self, paragraph: Element) -> str:
        """What stands before it. Paragraphs must be asked about in order, and once."""
        list_id, depth = self._inherited(paragraph, "numId"), int(self._inherited(paragraph, "ilvl") or 0)
        if list_id in ("", "0"):
            return ""
        rule = _value(self._lists.get(list_id), "abstractNumId")
        levels = {
            int(attribute(each, "ilvl") or 0): each for each in self._rules.get(rule, paragraph).findall("{*}lvl")
        }
        if _value(levels.get(depth), "numFmt") in ("", "bullet"):
            return "- "
        counts = {level: count for level, count in self._counts.get(rule, {}).items() if level <= depth}
        first = int(self._restart(list_id, depth) or 0)
        counts[depth] = first or (counts[depth] + 1 if depth in counts else int(_value(levels[depth], "start") or 0))
        self._counts[rule] = counts

        def number(mark: re.Match[str]) -> str:
            level = int(mark[1]) - 1
            count = counts.setdefault(level, int(_value(levels.get(level), "start") or 1))
            return _spelled(count, _value(levels.get(level), "numFmt"))

        return (re.sub(r"%(\d)", number, _value(levels[depth], "lvlText")[:100]) + " ").lstrip()

    def _restart(self, list_id: str, depth: int) -> str:
        if (list_id, depth) in self._started:
            return ""
        self._started.add((list_id, depth))
        overrides = self._lists[list_id].findall("{*}lvlOverride")
        return next((_value(each, "startOverride") for each in overrides if attribute(each, "ilvl") == str(depth)), "")

    def _inherited(self, paragraph: Element, name: str) -> str:
        """From the paragraph, its style, or the style that one is based on."""
        style = self._styles.get(_value(paragraph, "pPr/{*}pStyle"))
        holders = (paragraph, style, self._styles.get(_value(style, "basedOn")))
        return next(filter(None, (_value(holder, "pPr/{*}numPr/{*}" + name) for holder in holders)), "")


def _value(parent: Element | None, path: str) -> str:
    child = None if parent is None else parent.find("{*}" + path)
    return "" if child is None else attribute(child, "val")


def _spelled(count: int, form: str) -> str:
    text = "" if form == "none" else str(count)
    if form.endswith("Letter") and 0 < count < 100:
        text = chr(ord("a") + (count - 1) % 26) * ((count + 25) // 26)
    elif form.endswith("Roman") and 0 < count < 4_000:
        text = ""
        for worth, letters in _ROMAN:
            times, count = divmod(count, worth)
            text += letters * times
    return text.upper() if form.startswith("upper") else text
