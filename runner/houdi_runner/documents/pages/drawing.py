"""What a PDF page draws besides letters: rulings, lines through text, and pictures."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from pypdfium2 import PdfMatrix, raw

from houdi_runner.documents.pages.words import Wall

_THIN = 2.5
"""Points."""
_MOST_OBJECTS = 30_000
"""Looked at in one page. A map has millions."""


@dataclass
class Drawing:
    walls: list[Wall] = field(default_factory=list)
    strokes: list[tuple[float, float, float]] = field(default_factory=list)
    """Horizontal ones, as height, left and right; from top to bottom."""
    pictured: float = 0
    """The share of the page that pictures cover."""
    shapes: int = 0
    has_unseen_text: bool = False
    """As a scanner's own OCR leaves it."""


def drawing_of(page: Any, upright: PdfMatrix) -> Drawing:
    drawing, (width, height) = Drawing(), page.get_size()
    edges = [ctypes.c_float() for _ in range(4)]
    objects = (raw.FPDFPage_GetObject(page.raw, n) for n in range(raw.FPDFPage_CountObjects(page.raw)))
    for _, (kind, each, matrix) in zip(range(_MOST_OBJECTS), _leaves(objects, upright), strict=False):
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            if drawing.pictured and not drawing.has_unseen_text:
                drawing.has_unseen_text = raw.FPDFTextObj_GetTextRenderMode(each) == raw.FPDF_TEXTRENDERMODE_INVISIBLE
        elif raw.FPDFPageObj_GetBounds(each, *edges):
            left, top, right, bottom = matrix.on_rect(*(edge.value for edge in edges))
            drawing.shapes += 1
            if kind == raw.FPDF_PAGEOBJ_IMAGE:
                drawing.pictured += (right - left) * (bottom - top) / (width * height or 1)
            elif bottom - top < _THIN < right - left:
                drawing.strokes.append(((top + bottom) / 2, left, right))
            elif right - left < _THIN < bottom - top:
                drawing.walls.append(Wall((left + right) / 2, top, bottom))
            elif kind == raw.FPDF_PAGEOBJ_PATH and raw.FPDFPath_CountSegments(each) in (4, 5):
                drawing.walls += [Wall(left + 0.5, top, bottom), Wall(right - 0.5, top, bottom)]
    drawing.strokes.sort()
    return drawing


def _leaves(objects: Iterator[Any], matrix: PdfMatrix) -> Iterator[tuple[int, Any, PdfMatrix]]:
    for each in objects:
        if (kind := raw.FPDFPageObj_GetType(each)) != raw.FPDF_PAGEOBJ_FORM:
            yield kind, each, matrix
        elif raw.FPDFPageObj_GetMatrix(each, own := raw.FS_MATRIX()):
            inside = (raw.FPDFFormObj_GetObject(each, n) for n in range(raw.FPDFFormObj_CountObjects(each)))
            yield from _leaves(inside, PdfMatrix.from_raw(own).multiply(matrix))
