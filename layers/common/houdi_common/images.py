"""Opening a picture as a person sees it."""

import io
import re
from typing import TYPE_CHECKING

from houdi_common.limits import documents as limits

if TYPE_CHECKING:
    from PIL.Image import Image

_SIGNATURES = {
    rb"\xff\xd8\xff": "JPEG",
    rb"\x89PNG": "PNG",
    rb"GIF8[79]a": "GIF",
    rb"RIFF....WEBP": "WEBP",
    rb"II\*\0|MM\0\*": "TIFF",
    rb"BM....\0\0\0\0": "BMP",
    rb"....ftypavi[fs]": "AVIF",
    rb"....ftyp(?:hei[cxms]|hev[cxms]|m[is]f1)": "HEIF",
}


class TooManyPixels(Exception):
    """Decoding it would take more memory than a picture may."""


def format_of(data: bytes) -> str:
    """Pillow's name for it, or nothing. No other of Pillow's decoders is ever given someone's file."""
    return next((name for signature, name in _SIGNATURES.items() if re.match(signature, data, re.DOTALL)), "")


def opened(data: bytes) -> "Image":
    """Not yet decoded. Raises `TooManyPixels`, or whatever its decoder raises for a damaged file."""
    from PIL import Image

    if (name := format_of(data)) == "HEIF":
        import pi_heif

        pi_heif.register_heif_opener()
    try:
        return Image.open(io.BytesIO(data), formats=[name])
    except Image.DecompressionBombError:
        raise TooManyPixels from None


def upright(image: "Image", longest: int) -> "Image":
    """In RGB over white, turned as its camera was held, and with no side over `longest`."""
    from PIL import Image, ImageOps

    scale = min(longest / max(image.size), 1)
    size = (max(round(image.width * scale), 1), max(round(image.height * scale), 1))
    image.draft("RGB", size)  # A JPEG then decodes at a fraction of its size.
    if image.width * image.height > limits.IMAGE_PIXELS:
        raise TooManyPixels
    if image.mode.startswith("I;16"):
        image = image.convert("I").point(lambda level: level / 256)
    wanted = "RGBA" if image.has_transparency_data else "RGB"
    image = (image if image.mode == wanted else image.convert(wanted)).resize(size, reducing_gap=2)
    ImageOps.exif_transpose(image, in_place=True)
    if wanted == "RGB":
        return image
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
