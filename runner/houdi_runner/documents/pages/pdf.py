"""PDF, through PDFium."""

import ctypes
import re
from collections.abc import Callable, Iterator
from typing import Any

import pypdfium2
from pypdfium2 import raw

from houdi_common.limits import documents as limits
from houdi_common.notation import linked
from houdi_runner.documents.pages.drawing import Drawing, drawing_of
from houdi_runner.documents.pages.layout import Layout
from houdi_runner.documents.pages.letters import Letters
from houdi_runner.documents.pages.ocr import LONGEST_SIDE, Ocr
from houdi_runner.documents.parts import CORRUPT, PROTECTED, Part, Reading, Unreadable

_SCANNER_MARK = re.compile(
    r"(?i)\s*(?:(?:scanned|escaneado|digitalizado) (?:with|by|con|por|com) .{1,30}|camscanner)?\s*"
)
"""All the text that a phone's scanner leaves on a page."""
_NO_LETTER = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
"""What comes out of a font that does not say which letters it draws."""
_STAMP_CHARS = 300
"""A scan may carry this much real text: a digital signature, or a file number."""
_OUTLINES = 10
"""More shapes than a blank page has. They may be letters that were turned into curves."""
_PIXELS_A_POINT = 300 / 72
_UNREAD_PICTURE = "[Esta página tiene además una imagen, cuyo texto no leí.]"


def read(data: bytes, ocr: Ocr) -> Reading:
    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        locked = any(word in str(error).lower() for word in ("password", "security"))
        raise Unreadable(PROTECTED if locked else CORRUPT) from None
    if len(document) > limits.PDF_PAGES:
        raise Unreadable(f"tiene {len(document)} páginas, y leo hasta {limits.PDF_PAGES}. Divídelo en partes.")
    document.init_forms()
    return "page", _pages(document, ocr)


def _pages(document: Any, ocr: Ocr) -> Iterator[Part]:
    layout = Layout()
    for number in range(len(document)):
        try:
            page = document[number]
            part = _page(document, page, layout, ocr)
            page.close()
        except pypdfium2.PdfiumError:
            part = Part("[Esta página está dañada, y no pude leerla.]")
        yield part


def _page(document: Any, page: Any, layout: Layout, ocr: Ocr) -> Part:
    letters = Letters(page)
    drawing = drawing_of(page, letters.upright)
    asides = "".join(dict.fromkeys(_annotations(document, page, letters, drawing)))
    state = "read" if drawing.has_unseen_text else ""
    if _needs_ocr(letters.text, drawing):
        scale = min(_PIXELS_A_POINT, LONGEST_SIDE / max(*page.get_size(), 1))
        scan = ocr.read(lambda: page.render(scale, grayscale=True).to_pil(), layout)
        if scan.text or _SCANNER_MARK.fullmatch(letters.text):
            return Part(scan.text + asides, ocr=scan.ocr)
        state = scan.ocr
    words, askew = letters.words(sorted(drawing.strokes))
    lines = ["[OCR]" * drawing.has_unseen_text, layout.text(words, drawing.walls), askew]
    lines.append(_UNREAD_PICTURE * (0.25 < drawing.pictured < 0.9 and not state))
    return Part("\n".join(filter(None, lines)) + asides, ocr=state)


def _needs_ocr(text: str, drawing: Drawing) -> bool:
    if _SCANNER_MARK.fullmatch(text):
        return drawing.pictured > 0 or drawing.shapes > _OUTLINES
    is_stamped_scan = drawing.pictured > 0.6 and len(text) < _STAMP_CHARS and not drawing.has_unseen_text
    return is_stamped_scan or len(_NO_LETTER.findall(text)) > 10 + len(text) / 4


def _annotations(document: Any, page: Any, letters: Letters, drawing: Drawing) -> Iterator[str]:
    """What was filled in, linked or written over the page. What was struck out joins the drawing's strokes."""
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, number)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind == raw.FPDF_ANNOT_WIDGET and document.formenv:
            field = (document.formenv, annotation)
            value = _string(raw.FPDFAnnot_GetFormFieldValue, *field)
            if value.strip() not in ("", "Off"):
                yield f"\n[campo {_string(raw.FPDFAnnot_GetFormFieldName, *field)}] {value}"
        elif kind == raw.FPDF_ANNOT_LINK:
            yield _link(document, annotation, letters)
        elif kind != raw.FPDF_ANNOT_POPUP:
            comment = _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents").strip()
            yield f"\n[comentario] {comment}" if comment else ""
        for area in _areas(annotation) if kind == raw.FPDF_ANNOT_STRIKEOUT else ():
            left, top, right, bottom = letters.upright.on_rect(*area)
            drawing.strokes.append(((top + bottom) / 2, left, right))
        raw.FPDFPage_CloseAnnot(annotation)


def _areas(annotation: Any) -> Iterator[tuple[float, float, float, float]]:
    """One for each line that it covers."""
    count = raw.FPDFAnnot_CountAttachmentPoints(annotation)
    for n in range(count):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, n, corners := raw.FS_QUADPOINTSF())
        xs, ys = ([getattr(corners, f"{axis}{corner}") for corner in "1234"] for axis in "xy")
        yield min(xs), min(ys), max(xs), max(ys)
    if not count and raw.FPDFAnnot_GetRect(annotation, area := raw.FS_RECTF()):
        yield area.left, area.bottom, area.right, area.top


def _link(document: Any, annotation: Any, letters: Letters) -> str:
    action = raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(annotation))
    address = ctypes.create_string_buffer(size := raw.FPDFAction_GetURIPath(document, action, None, 0) or 1)
    raw.FPDFAction_GetURIPath(document, action, address, size)
    if not address.value:
        return ""
    label = " ".join(" ".join(map(letters.within, _areas(annotation))).split())
    text = linked(label, address.value.decode(errors="replace"))
    return f"\n[enlace] {text}" if text != label else ""


def _string(getter: Callable[..., int], *subject: Any) -> str:
    """PDFium is asked first for the size, in bytes of UTF-16."""
    buffer = ctypes.create_string_buffer(size := getter(*subject, None, 0))
    getter(*subject, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return buffer.raw.decode("utf-16-le", "replace").rstrip("\0")
