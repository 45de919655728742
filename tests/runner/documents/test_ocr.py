"""These run the real tesseract, and fail without it."""

import pytest
from PIL import Image, ImageChops, ImageOps

from houdi_common.limits import documents as limits
from houdi_runner.documents.extract import extract
from tests.support.documents import at, pdf, picture, texts
from tests.support.pictures import HEIC, needs_heic, printed, saved

ROWS = [
    ["Fecha", "Concepto", "Debe", "Haber", "Saldo"],
    ["02/03", "Sueldo", "", "900,00", "1.000,00"],
    ["03/03", "Alquiler", "400,00", "", "600,00"],
]
STATEMENT = printed(ROWS)
NOTICE = printed([["Pagar antes del viernes"], ["Importe total 4500"]], (420, 160))


def cells(text):
    return [[cell.strip().removesuffix("(?)") for cell in line.split("|")] for line in text.splitlines()[1:]]


def test_a_tilted_photo_of_a_statement_in_shadow_keeps_its_columns():
    shadow = Image.linear_gradient("L").rotate(90).resize(STATEMENT.size).point(lambda level: 110 + level // 2)
    photo = ImageChops.multiply(STATEMENT.rotate(2.5, Image.Resampling.BICUBIC, fillcolor=255), shadow)
    (text,) = texts(saved(photo.rotate(90, expand=True), "JPEG", orientation=6), "jpg")
    assert text.startswith("[OCR]\n") and cells(text) == ROWS


@pytest.mark.parametrize("image", [NOTICE.rotate(90, expand=True), NOTICE.rotate(180), ImageOps.invert(NOTICE)])
def test_a_picture_is_read_sideways_upside_down_or_on_black(image):
    assert texts(saved(image), "png") == ["[OCR]\nPagar antes del viernes\nImporte total 4500"]


@needs_heic
def test_an_iphone_photo_is_read():
    assert texts(HEIC, "IMG_0042.HEIC") == ["[OCR]\nTotal 4500"]


def test_only_the_scanned_pages_that_are_asked_for_are_recognised(monkeypatch):
    monkeypatch.setattr(limits, "OCR_PAGES", 1)
    monkeypatch.setattr("houdi_runner.documents.pages.pdf.LONGEST_SIDE", 1_200)
    scan = picture(ImageOps.pad(NOTICE, (420, 594), color="white")) + at(400, 10, "Escaneado con CamScanner", 1)

    sections = extract(pdf("Portada", scan, scan, scan), "pdf", scans=[3, 4])["sections"]

    assert [section["ocr"] for section in sections] == ["", "pending", "read", "pending"]
    assert [bool(section["text"]) for section in sections] == [True, False, True, False]
    assert "Importe total 4500" in sections[2]["text"]


def test_a_scanners_own_ocr_is_marked_too():
    (text,) = texts(pdf(picture(NOTICE) + b"3 Tr " + at(40, 700, "Importe 4500")), "pdf")
    assert text == "[OCR]\nImporte 4500"


def test_without_tesseract_a_scan_says_what_to_install(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "apt install tesseract-ocr tesseract-ocr-spa" in extract(pdf(picture(NOTICE)), "pdf")["problem"]
    assert [s["ocr"] for s in extract(pdf("Portada", picture(NOTICE)), "pdf")["sections"]] == ["", "unavailable"]


def test_a_picture_with_no_text_or_too_many_pixels_is_refused(monkeypatch):
    assert "no encontré texto" in extract(saved(Image.new("RGB", (60, 60), "teal")), "png")["problem"]
    monkeypatch.setattr(limits, "IMAGE_PIXELS", 1_000)
    assert "megapíxeles" in extract(saved(NOTICE), "png")["problem"]
