"""Pictures, drawn from scratch."""

import io
from pathlib import Path

from PIL import Image

HEIC = Path(__file__).with_name("total.heic").read_bytes()
"""«Total 4500» on 256 by 64 pixels. It is kept as a file because the only encoder is under the GPL."""


def saved(image, form="PNG", orientation=1, **options):
    """With `orientation`, as a camera that was held sideways notes it."""
    if orientation != 1:
        options["exif"] = exif = Image.Exif()
        exif[0x0112] = orientation
    image.save(buffer := io.BytesIO(), form, **options)
    return buffer.getvalue()
