"""Finding the program that reads scans, and its Spanish data."""

import os
import shutil
from pathlib import Path
from typing import NamedTuple

_DATA_FOLDERS = ("share/tessdata", "share/tesseract/tessdata", "share/tesseract-ocr/*/tessdata")
"""From its prefix, as Homebrew and Arch, Fedora, and Debian have them."""


class Tesseract(NamedTuple):
    program: Path
    data: Path


def installed() -> Tesseract | None:
    """It only looks at files, so each heartbeat can ask."""
    if not (program := shutil.which("tesseract")):
        return None
    prefix, given = Path(program).parent.resolve().parent, os.environ.get("TESSDATA_PREFIX")
    folders = [Path(given)] if given else [folder for pattern in _DATA_FOLDERS for folder in prefix.glob(pattern)]
    data = next((folder for folder in folders if (folder / "spa.traineddata").is_file()), None)
    return Tesseract(Path(program).resolve(), data.resolve()) if data else None
