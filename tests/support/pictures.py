"""Pictures, drawn from scratch."""

import io
import sys
from pathlib import Path

import pytest
from PIL import Image, ImageDraw, ImageFont

HEIC = Path(__file__).with_name("total.heic").read_bytes()
"""«Total 4500» on 256 by 64 pixels. It is kept as a file because the only encoder is under the GPL."""
needs_heic = pytest.mark.skipif(sys.version_info >= (3, 15), reason="pi-heif has no wheel for this Python")


def printed(rows, size=(1100, 300), columns=(40, 200, 520, 720, 920)):
    """Rows of cells in black on white, in Pillow's own font, which has no accents."""
    image = Image.new("L", size, "white")
    for n, cells in enumerate(rows):
        for x, text in zip(columns, cells, strict=False):
            ImageDraw.Draw(image).text((x, 40 + 55 * n), text, font=ImageFont.load_default(28))
    return image


def saved(image, form="PNG", orientation=1, **options):
    """With `orientation`, as a camera that was held sideways notes it."""
    if orientation != 1:
        options["exif"] = exif = Image.Exif()
        exif[0x0112] = orientation
    image.save(buffer := io.BytesIO(), form, **options)
    return buffer.getvalue()
