"""Making a picture fit for any model."""

import io

from houdi_common import images
from houdi_common.limits import documents as limits

_ACCEPTED = ("JPEG", "PNG", "GIF", "WEBP")
_ORIENTATION = 0x0112


def for_a_model(data: bytes) -> tuple[bytes, str] | None:
    """Its bytes and media type: the same if it is small and upright, or else a JPEG. None if it is no picture."""
    if not (name := images.format_of(data)):
        return None
    try:
        image = images.opened(data)
        is_small = max(image.size) <= limits.MODEL_IMAGE_SIDE and len(data) <= limits.MODEL_IMAGE_BYTES
        is_still = not getattr(image, "is_animated", False)
        if name in _ACCEPTED and is_small and is_still and image.getexif().get(_ORIENTATION, 1) == 1:
            return data, f"image/{name.lower()}"
        images.upright(image, limits.MODEL_IMAGE_SIDE).save(jpeg := io.BytesIO(), "JPEG", quality=85)
    except Exception:  # Each decoder has its own errors for a damaged file.
        return None
    return jpeg.getvalue(), "image/jpeg"
