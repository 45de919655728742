"""Putting together the parts of a Word or PowerPoint file."""

from houdi_common.notation import PAGE_BREAK
from houdi_runner.documents.office.numbering import Numbering
from houdi_runner.documents.office.styles import Styles
from houdi_runner.documents.office.text import NOTES, Walk
from houdi_runner.documents.package import Package, attribute, descendants
from houdi_runner.documents.parts import Part, Reading, paginated


def read_word(package: Package, main: str) -> Reading:
    rules = [package.xml(part) for part in package.parts(main, "numbering", "styles")]
    styles = Styles(*rules)
    notes = {
        (reference, attribute(note, "id")): " ".join(Walk(links, styles=styles).text(note).split())
        for kind, reference in NOTES.items()
        for part in package.parts(main, kind)
        for links in [package.links(part)]
        for note in package.xml(part)
    }
    root = package.xml(main)
    laid_out = bool(descendants(root, "lastRenderedPageBreak"))
    body = Walk(package.links(main), notes, Numbering(*rules), styles, laid_out).text(root)
    headers, footers = (_texts(package, package.parts(main, kind)) for kind in ("header", "footer"))
    return paginated(headers + body + _texts(package, package.parts(main, "diagramData", "chart")) + footers)


def read_slides(package: Package, main: str) -> Reading:
    related = package.related(main)
    order = [related[attribute(slide, "id")][1] for slide in descendants(package.xml(main), "sldId")]
    return "slide", (Part(_slide(package, name)) for name in order)


def _slide(package: Package, name: str) -> str:
    text = "[diapositiva oculta]\n" * (package.xml(name).get("show") in ("0", "false")) + drawn(package, name)
    shapes = (shape for part in package.parts(name, "notesSlide") for shape in descendants(package.xml(part), "sp"))
    spoken = (s for s in shapes if all(holder.get("type", "body") == "body" for holder in descendants(s, "ph")))
    notes = "".join(Walk().text(shape) for shape in spoken).strip()
    return text + comments(package, name) + (f"\nNotas del orador: {notes}" if notes else "")


def drawn(package: Package, name: str) -> str:
    """The text of a slide or a drawing, with its diagrams and charts."""
    return _texts(package, [name, *package.parts(name, "diagramData", "chart")])


def comments(package: Package, name: str) -> str:
    """Those of a slide or a sheet."""
    lines = []
    for part in package.parts(name, "comments"):
        root = package.xml(part)
        for comment in descendants(root, "cm") + descendants(root, "comment"):
            text = Walk().text(comment) or comment.findtext("{*}text", "")
            lines.append(" ".join([f"[comentario {comment.get('ref', '')}".strip() + "]", *text.split()]) + "\n")
    return "".join(lines)


def _texts(package: Package, names: list[str]) -> str:
    texts = (Walk(package.links(name)).text(package.xml(name)) for name in names)
    return "".join(dict.fromkeys(texts)).replace(PAGE_BREAK, "")
