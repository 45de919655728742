import io

import pytest
from PIL import Image

from houdi.models.pictures import for_a_model
from houdi_common.limits import documents as limits
from tests.support.chats import text_of
from tests.support.pictures import HEIC, needs_heic, saved


def seen(data):
    picture, media_type = for_a_model(data)
    image = Image.open(io.BytesIO(picture))
    assert media_type == image.get_format_mimetype()
    return image


@pytest.mark.parametrize("described", [{"mime_type": "image/heic"}, {"mime_type": "application/octet-stream"}])
@needs_heic
def test_an_iphone_photo_sent_as_a_file_is_seen_as_jpeg_and_saved_as_it_came(world, telegram, described):
    world.model.will("Un total.")
    document = {"file_id": telegram.keep(HEIC), "file_name": "IMG_0042.HEIC", **described}

    assert "Un total." in text_of(telegram.say(document=document, caption="¿qué ves?"))

    (picture,) = (Image.open(io.BytesIO(data)) for data in world.model.prompts[-1].images)
    assert (picture.format, picture.size) == ("JPEG", (256, 64))
    assert [path.read_bytes() for path in (world.workspace / "images").iterdir()] == [HEIC]


def test_a_large_photo_taken_sideways_is_made_small_and_upright():
    photo = Image.new("RGB", (9000, 900), "white")
    photo.paste("black", (0, 0, 900, 900))

    image = seen(saved(photo, "JPEG", orientation=6))

    assert (image.format, image.size, image.getexif().get(0x0112)) == ("JPEG", (200, 2000), None)
    assert image.getpixel((100, 50))[0] < 20 < 235 < image.getpixel((100, 1950))[0]


def test_a_small_picture_is_left_alone_and_a_transparent_one_is_put_on_white():
    small = saved(Image.new("RGB", (30, 20)))
    assert for_a_model(small) == (small, "image/png")
    assert seen(saved(Image.new("RGBA", (2500, 10)))).getpixel((5, 5)) == (255, 255, 255)
    assert seen(saved(Image.new("1", (30_000, 2)))).size == (2000, 1)


def test_what_cannot_be_decoded_is_no_picture(monkeypatch):
    monkeypatch.setattr(limits, "IMAGE_PIXELS", 10_000)
    assert for_a_model(saved(Image.new("1", (2500, 10)))) is None
    assert for_a_model(HEIC[:100]) is None
