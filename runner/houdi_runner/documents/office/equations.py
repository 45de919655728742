"""Office's equations, on one line."""

from xml.etree.ElementTree import Element

from houdi_common.notation import Mark, formula, fraction, grouped, marked
from houdi_runner.documents.office.styles import Styles
from houdi_runner.documents.package import attribute, tag

_AS_IN_MATHML = {
    "sSup": ("msup", "e", "sup"),
    "sSub": ("msub", "e", "sub"),
    "sSubSup": ("msubsup", "e", "sub", "sup"),
    "limLow": ("msub", "e", "lim"),
    "limUpp": ("msup", "e", "lim"),
    "rad": ("mroot", "e", "deg"),
}
_TRACKED = {"ins": Mark.INSERTED, "del": Mark.DELETED}


def equation(element: Element) -> str:
    name = tag(element)
    if name in ("t", "delText"):
        return element.text or ""
    terms = [(tag(child), equation(child)) for child in element if not tag(child).endswith("Pr")]
    named, texts = dict(terms), [text for _, text in terms]
    if name in _AS_IN_MATHML:
        kind, *order = _AS_IN_MATHML[name]
        return formula(kind, [named.get(each, "") for each in order])
    if name == "r":
        return marked("".join(texts), *set().union(*map(Styles().marks, element.findall("{*}rPr"))))
    if name in _TRACKED:
        return marked("".join(texts), _TRACKED[name])
    return _structure(element, named, texts)


def _structure(element: Element, named: dict[str, str], texts: list[str]) -> str:
    def setting(name: str, default: str) -> str:
        given = element.find(f"{{*}}{tag(element)}Pr/{{*}}{name}")
        return default if given is None else attribute(given, "val")

    limits = marked(named.get("sub", ""), Mark.LOWERED) + marked(named.get("sup", ""), Mark.RAISED)
    match tag(element):
        case "f" if setting("type", "") == "noBar":
            return " sobre ".join(texts)
        case "f":
            return fraction(named.get("num", ""), named.get("den", ""))
        case "d":
            return setting("begChr", "(") + setting("sepChr", "|").join(map(str.strip, texts)) + setting("endChr", ")")
        case "nary":
            return f"{setting('chr', '∫')}{limits} {grouped(named.get('e', ''))}"
        case "sPre":
            return limits + named.get("e", "")
        case "func":
            return f"{named.get('fName', '')} {grouped(named.get('e', ''))}"
        case "acc" | "bar":
            return grouped(named.get("e", "")) + setting("chr", "\u0302" if tag(element) == "acc" else "\u0305")
        case "m" | "mr" | "eqArr":
            return formula("mtable", texts)
    return "".join(texts)
