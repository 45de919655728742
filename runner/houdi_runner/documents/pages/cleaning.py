"""Making a photo of a page look like a scan of it."""

from itertools import pairwise

from PIL import Image, ImageChops, ImageFilter, ImageOps, ImageStat

_SMALL = 1_200
"""Pixels on its longer side, under which a picture's letters are too small to be recognised."""
_PROFILE_SIDE = 700
_MOST_TILT = 8
"""Degrees."""


def black_on_white(picture: Image.Image) -> Image.Image:
    """Without shadows, and also if it is a screenshot with a dark theme."""
    page = picture.convert("L")
    if max(page.size) < _SMALL:
        page = ImageOps.scale(page, 2)
    statistics = ImageStat.Stat(page)
    if statistics.median[0] < min(statistics.mean[0], 90):
        page = ImageOps.invert(page)
    paper = page.reduce(16).filter(ImageFilter.MaxFilter(3)).resize(page.size, Image.Resampling.BILINEAR)
    return ImageOps.autocontrast(ImageChops.subtract(page, paper, offset=255))


def likely_turns(page: Image.Image) -> list[int]:
    """In degrees. Lines of text make stripes, which tell upright from sideways but not from upside down."""
    ink = _ink(page)
    across, along = _stripes(ink, _tilt(ink)), _stripes(side := ink.rotate(90, expand=True), _tilt(side))
    return [0, 180, 90, 270] if 2 * across >= along else [90, 270, 0, 180]


def straightened(page: Image.Image) -> Image.Image:
    """Level, so that a row is one line, and without the rulings that would be read as letters."""
    if tilt := _tilt(_ink(page)):
        page = page.rotate(tilt, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    ink, reach = page.point(lambda level: 255 * (level < 170)), max(max(page.size) // 50, 60)
    for along, wider in (((reach, 0), (reach, 2)), ((0, reach), (2, reach))):
        middles = ink.filter(ImageFilter.BoxBlur(along)).point(lambda level: 255 * (level > 250))
        if middles.getbbox():
            page = ImageChops.lighter(
                page, middles.filter(ImageFilter.BoxBlur(wider)).point(lambda level: 255 * (level > 0))
            )
    return ImageOps.expand(page, 20, 255)


def _ink(page: Image.Image) -> Image.Image:
    return ImageOps.invert(page.reduce(max(page.size) // _PROFILE_SIDE + 1))


def _tilt(ink: Image.Image) -> float:
    roughly = max(sorted(range(-_MOST_TILT, _MOST_TILT + 1), key=abs), key=lambda angle: _stripes(ink, angle))
    return max((roughly + step / 5 for step in (0, 1, -1, 2, -2, 3, -3)), key=lambda angle: _stripes(ink, angle))


def _stripes(ink: Image.Image, angle: float) -> float:
    """How sharply the ink changes from one row of pixels to the next."""
    turned = ink.rotate(angle).convert("F")
    rows = memoryview(turned.resize((1, turned.height), Image.Resampling.BOX).tobytes()).cast("f")
    return sum((a - b) ** 2 for a, b in pairwise(rows)) * turned.width
