"""Choosing a reader by a file's content, since names lie. Only the one that is needed is imported."""

import re

from houdi_common import images
from houdi_common.decoding import declared_in_markup, decode
from houdi_common.html_text import text_of
from houdi_runner.documents import compressed, plain
from houdi_runner.documents.pages.ocr import Ocr, read_picture
from houdi_runner.documents.parts import CORRUPT, PROTECTED, Part, Reading, Unreadable
from houdi_runner.documents.sheets import delimited

_COMPOUND = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
"""The container of Office 97-2003, and of any later Office file with a password."""
_LEGACY = {
    "__properties_version1.0": ("Outlook", ".msg", ".eml"),
    "WordDocument": ("Word", ".doc", ".docx"),
    "PowerPoint Document": ("PowerPoint", ".ppt", ".pptx"),
}
_NEVER_TEXT = ("pdf", "docx", "pptx", "xlsx", "odt", "odp", "ods")
_HTML = re.compile(rb"(?is)(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|table)")
_EXPORT = re.compile(rb"(?is)(?:\xef\xbb\xbf)?\s*<.*?<td\b")
"""What many banks call a spreadsheet: any piece of a page that has a table."""
_MAIL = re.compile(rb"(?im)\A(?=[\w-]+: )(?:[^\r\n]+\r?\n)*?mime-version: ")
_ARCHIVE = "es un archivo comprimido con varios dentro, no un documento. Descomprímelo, y dime cuál leer."
_ROTATION = re.compile(r"(?:[.-]\d[\d_-]*|\.old)$")
_LOGS = ("syslog", "messages", "secure", "dmesg", "maillog", "debug")
_DEEPEST = 4
"""Files within files."""


def extension_of(name: str) -> str:
    """What `access.log.2.gz` or `syslog-20270301` was before it was rotated and compressed."""
    name = _ROTATION.sub("", re.sub(r"\.(?:gz|bz2|xz|zst)$", "", name.rpartition("/")[2].lower()))
    return "log" if name in _LOGS or name.endswith("_log") else name.rpartition(".")[2]


def read(data: bytes, name: str, ocr: Ocr, depth: int = 0) -> Reading:
    if not data:
        raise Unreadable("está vacío.")
    if depth > _DEEPEST:
        raise Unreadable("tiene demasiados archivos unos dentro de otros. Extrae el que necesitas.")
    if (inside := compressed.expanded(data)) is not None:
        return read(inside, name, ocr, depth + 1)
    start, extension = data[:100].lstrip(b"\xef\xbb\xbf \r\n"), extension_of(name)
    if start.startswith(b"%PDF-") or (extension == "pdf" and b"%PDF-" in data[:1024]):
        from houdi_runner.documents.pages import pdf

        return pdf.read(data, ocr)
    if data.startswith(b"PK\x03\x04"):
        return _zipped(data, ocr, depth)
    if data.startswith(_COMPOUND):
        return _compound(data)
    if start.startswith(b"{\\rtf"):
        from houdi_runner.documents import rtf

        return rtf.read(data[data.index(b"{") :])
    if images.format_of(data):
        return read_picture(data, ocr)
    if extension == "eml" or _MAIL.match(data[:20_000]):
        from houdi_runner.documents import mail

        return mail.read(data, lambda content, its_name: read(content, its_name, ocr, depth + 1))
    return _text(data, extension)


def _text(data: bytes, extension: str) -> Reading:
    if data[257:262] == b"ustar":
        raise Unreadable(_ARCHIVE)
    if extension in _NEVER_TEXT:
        raise Unreadable(CORRUPT)
    is_an_export = extension in ("xls", "csv") and _EXPORT.match(data[:100_000])
    if (
        is_an_export
        or extension in ("html", "htm", "xhtml")
        or (extension not in ("md", "xml") and _HTML.match(data[:2_000]))
    ):
        text = text_of(decode(data, declared_in_markup(data)).text, whole=True)
        return "", [delimited.from_html(text) if extension in ("xls", "csv") else Part(text)]
    return plain.read(data, extension)


def _zipped(data: bytes, ocr: Ocr, depth: int) -> Reading:
    from houdi_runner.documents import opendocument
    from houdi_runner.documents.office import reading as office
    from houdi_runner.documents.package import Package
    from houdi_runner.documents.sheets import binary, ods, xlsx

    package = Package(data)
    if b"encryption-data" in package.read("META-INF/manifest.xml"):
        raise Unreadable(PROTECTED)
    main, kind = next(iter(package.parts("", "officeDocument")), ""), package.read("mimetype")
    if main.startswith("word/"):
        return office.read_word(package, main)
    if main.startswith("ppt/"):
        return office.read_slides(package, main)
    if main.startswith("xl/"):
        return xlsx.read(package, main) if main.endswith(".xml") else binary.read_xlsb(data)
    if b"opendocument.spreadsheet" in kind:
        return ods.read(package)
    if b"opendocument.text" in kind:
        return opendocument.read_text(package)
    if b"opendocument.presentation" in kind or b"opendocument.graphics" in kind:
        return opendocument.read_slides(package)
    files = [name for name in package.names if not (name.endswith("/") or name.startswith("__MACOSX/"))]
    if len(files) != 1:
        raise Unreadable(_ARCHIVE)
    return read(package.read(files[0]), files[0], ocr, depth + 1)


def _compound(data: bytes) -> Reading:
    def has(stream: str) -> bool:
        return f"{stream}\0".encode("utf-16-le") in data

    if has("EncryptedPackage"):
        raise Unreadable(PROTECTED)
    for stream, (program, old, new) in _LEGACY.items():
        if has(stream):
            raise Unreadable(f"está en el formato antiguo de {program} ({old}). Conviértelo a {new} o a PDF.")
    if has("Workbook") or has("Book"):
        from houdi_runner.documents.sheets import binary

        return binary.read_xls(data)
    raise Unreadable("está en un formato antiguo de Office, o dañado. Conviértelo a .docx, .xlsx, .pptx o PDF.")
