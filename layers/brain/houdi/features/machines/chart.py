"""Vitals as a picture for a phone: three panels, large type. Imported only when a chart is asked for."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from PIL import Image, ImageDraw, ImageFont

_WIDTH, _HEADER, _PANEL, _FOOTER = 1080, 110, 350, 60
_LEFT, _RIGHT, _TITLE, _GAP = 110, 40, 75, 25
_SCALE = 2  # Drawn larger and reduced, which smooths the lines.
_INK, _FAINT, _GRID = "#1b1f24", "#59636e", "#dde2e7"
_COLOURS = (("#0b62c4", "#d6e6f8"), ("#7a3fc0", "#e8dcf6"), ("#b85c00", "#f8e5d0"))


@dataclass(frozen=True)
class Panel:
    name: str
    caption: str
    values: Sequence[float | None]
    """Percentages, evenly spaced. None leaves a gap."""


class _Canvas:
    def __init__(self, height: int) -> None:
        self.image = Image.new("RGB", (_WIDTH * _SCALE, height * _SCALE), "white")
        self._draw = ImageDraw.Draw(self.image)

    def text(self, x: float, y: float, text: str, size: int, colour: str, anchor: str) -> None:
        font = ImageFont.load_default(size * _SCALE)
        self._draw.text((x * _SCALE, y * _SCALE), text, colour, font, anchor, stroke_width=1)

    def line(self, points: Sequence[tuple[float, float]], colour: str, width: int) -> None:
        self._draw.line([(x * _SCALE, y * _SCALE) for x, y in points], colour, width * _SCALE, "curve")

    def area(self, points: Sequence[tuple[float, float]], colour: str) -> None:
        self._draw.polygon([(x * _SCALE, y * _SCALE) for x, y in points], colour)


def draw(title: str, panels: Sequence[Panel], ticks: Sequence[tuple[float, str]]) -> bytes:
    """A PNG. Each tick is a fraction of the width and its label. The built-in font has no accents."""
    height = _HEADER + _PANEL * len(panels) + _FOOTER
    canvas, span = _Canvas(height), _WIDTH - _LEFT - _RIGHT
    canvas.text(30, 60, title, 48, _INK, "lm")
    for number, (panel, (colour, fill)) in enumerate(zip(panels, _COLOURS, strict=True)):
        top, bottom = _HEADER + number * _PANEL + _TITLE, _HEADER + (number + 1) * _PANEL - _GAP
        canvas.text(30, top - 45, panel.name, 44, colour, "lm")
        canvas.text(_WIDTH - _RIGHT, top - 45, panel.caption, 36, _FAINT, "rm")
        runs = _runs(panel.values, top, bottom)
        for run in runs:
            canvas.area([(run[0][0], bottom), *run, (run[-1][0], bottom)], fill)
        for level in (0, 50, 100):
            y = bottom - (bottom - top) * level / 100
            canvas.line([(_LEFT, y), (_LEFT + span, y)], _GRID, 2)
            canvas.text(_LEFT - 14, y, str(level), 32, _FAINT, "rm")
        for fraction, _ in ticks:
            canvas.line([(_LEFT + span * fraction, top), (_LEFT + span * fraction, bottom)], _GRID, 1)
        for run in runs:
            canvas.line(run, colour, 5)
    for fraction, label in ticks:
        canvas.text(min(_LEFT + span * fraction, _WIDTH - 55), height - _FOOTER + 10, label, 32, _FAINT, "mm")
    png = io.BytesIO()
    canvas.image.reduce(_SCALE).save(png, "PNG")
    return png.getvalue()


def _runs(values: Sequence[float | None], top: float, bottom: float) -> list[list[tuple[float, float]]]:
    """The unbroken stretches. Each reaches the edges of its own time, so that a single reading is visible too."""
    step, runs = (_WIDTH - _LEFT - _RIGHT) / len(values), []
    for missing, stretch in groupby(enumerate(values), lambda pair: pair[1] is None):
        if not missing:
            run = [(_LEFT + step * (n + 0.5), bottom - (bottom - top) * (value or 0) / 100) for n, value in stretch]
            runs.append([(run[0][0] - step / 2, run[0][1]), *run, (run[-1][0] + step / 2, run[-1][1])])
    return runs
