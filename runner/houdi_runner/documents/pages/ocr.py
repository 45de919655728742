"""Reading scans and photos, through the `tesseract` program."""

import io
import subprocess
import time
from collections.abc import Callable, Container, Iterator
from functools import partial
from itertools import groupby
from statistics import median
from typing import TYPE_CHECKING, NamedTuple

from houdi_common import images
from houdi_common.limits import documents as limits
from houdi_runner.documents import tesseract
from houdi_runner.documents.pages.layout import Layout
from houdi_runner.documents.pages.words import Word
from houdi_runner.documents.parts import Part, Reading, Unreadable

if TYPE_CHECKING:
    from PIL.Image import Image

LONGEST_SIDE = 3_500
"""Pixels: an A4 page at 300 to the inch."""
_SURE, _SURE_OF_A_FIGURE, _LEGIBLE = 50, 80, 65
"""Confidences, of 100: of a word, of one with digits, and of a page that is the right way up."""
_NOISE = 40
"""The confidence of a picture that has no text."""


class _Found(NamedTuple):
    line: tuple[str, ...]
    left: int
    top: int
    width: int
    height: int
    confidence: float
    text: str


class Ocr:
    """One reading's allowance of pages and time."""

    def __init__(self, pages: Container[int] | None = None) -> None:
        self.section = 1
        """The one that is being read, as `pages` counts them. In a mail, that is not its attachment's own page."""
        self._wanted, self._room = pages, limits.OCR_PAGES
        self._deadline = time.monotonic() + limits.OCR_SECONDS

    def read(self, picture: Callable[[], "Image"], layout: Layout) -> Part:
        if not (program := tesseract.installed()):
            return Part("", ocr="unavailable")
        is_wanted = self._wanted is None or self.section in self._wanted
        if not (is_wanted and self._room) or time.monotonic() > self._deadline:
            return Part("", ocr="pending")
        self._room -= 1
        if not (found := self._the_right_way_up(program, picture())):
            return Part("")
        return Part("[OCR]\n" + layout.text(list(_words(found)), [], in_reading_order=False), ocr="read")

    def _the_right_way_up(self, program: tesseract.Tesseract, picture: "Image") -> list[_Found]:
        from houdi_runner.documents.pages import cleaning

        page, best = cleaning.black_on_white(picture), list[_Found]()
        for turn in cleaning.likely_turns(page):
            found = _recognised(program, cleaning.straightened(page.rotate(turn, expand=True)))
            best = max(best, found, key=_confidence)
            if not found or _confidence(best) >= _LEGIBLE or time.monotonic() > self._deadline:
                break
        return best if _confidence(best) > _NOISE else []


def read_picture(data: bytes, ocr: Ocr) -> Reading:
    """A TIFF from a fax or a scanner may have many pages."""

    def frame(number: int) -> "Image":
        image.seek(number)
        return images.upright(image, LONGEST_SIDE)

    image, layout = images.opened(data), Layout()
    if image.format == "TIFF" and (count := getattr(image, "n_frames", 1)) > 1:
        return "page", (ocr.read(partial(frame, number), layout) for number in range(min(count, limits.PDF_PAGES)))
    if not (page := ocr.read(partial(frame, image.tell()), layout)).ocr:
        raise Unreadable("es una imagen en la que no encontré texto. Si quieres que la mire, envíamela como foto.")
    return "", [page]


def _recognised(program: tesseract.Tesseract, page: "Image") -> list[_Found]:
    """As one block of text: its own search for columns drops the lone amounts of a table."""
    page.save(picture := io.BytesIO(), "PPM")
    options = ["--tessdata-dir", str(program.data), "-l", "spa", "--psm", "6", "--dpi", "300"]
    done = subprocess.run(
        [program.program, "stdin", "stdout", *options, "-c", "tessedit_create_tsv=1", "-c", "tessedit_do_invert=0"],
        input=picture.getvalue(),
        capture_output=True,
        env={"OMP_THREAD_LIMIT": "1"},
        check=False,
    )
    if done.returncode:
        raise Unreadable(f"necesita OCR, y tesseract falló en este equipo (código {done.returncode}).")
    rows = (line.split("\t") for line in done.stdout.decode(errors="replace").splitlines()[1:])
    return [
        _Found(tuple(row[2:5]), int(row[6]), int(row[7]), int(row[8]), int(row[9]), float(row[10]), row[11].strip())
        for row in rows
        if len(row) == 12 and row[11].strip(" |_")
    ]


def _confidence(found: list[_Found]) -> float:
    """Specks are read as single letters, and with great confidence."""
    letters = sum(len(each.text) for each in found)
    return sum(each.confidence * len(each.text) for each in found if len(each.text) > 2) / (0.85 * letters or 1)


def _words(found: list[_Found]) -> Iterator[Word]:
    for _, group in groupby(found, lambda each: each.line):
        line = list(group)
        base, size = median(each.top + each.height for each in line), 1.4 * median(each.height for each in line)
        for each in line:
            least = _SURE_OF_A_FIGURE if any(map(str.isdecimal, each.text)) else _SURE
            yield Word(each.text + "(?)" * (each.confidence < least), each.left, each.left + each.width, base, size)
