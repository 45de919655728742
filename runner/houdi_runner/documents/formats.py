"""Choosing a reader by a file's content, since names lie. Only the one that is needed is imported."""

import re

from houdi_common.decoding import SPREADSHEET_PAGES, declared_in_markup, decode
from houdi_common.html_text import text_of
from houdi_runner.documents.parts import CORRUPT, PROTECTED, Part, Reading, Unreadable, paginated

_COMPOUND = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
"""The container of Office 97-2003, and of any later Office file with a password."""
_LEGACY = {"WordDocument": ("Word", ".doc", ".docx"), "PowerPoint Document": ("PowerPoint", ".ppt", ".pptx")}
_NEVER_TEXT = ("pdf", "docx", "pptx", "xlsx", "odt", "odp", "ods")
_IMAGES = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"II*\0", b"MM\0*")
_UNKNOWN = "no es un documento que sepa leer. Leo PDF, Word, Excel, PowerPoint, OpenDocument, RTF, HTML y texto."
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[mK]")
_ESCAPED = re.compile(r"\\\\|\\u(?!00[0-9])([0-9a-fA-F]{4})")
_HTML = re.compile(rb"(?is)(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|table)")


def read(data: bytes, extension: str) -> Reading:
    if not data:
        raise Unreadable("está vacío.")
    start = data[:100].lstrip(b"\xef\xbb\xbf \r\n")
    if start.startswith(b"%PDF-") or (extension == "pdf" and b"%PDF-" in data[:1024]):
        from houdi_runner.documents import pdf

        return pdf.read(data)
    if data.startswith(b"PK\x03\x04"):
        return _zipped(data)
    if data.startswith(_COMPOUND):
        return _compound(data)
    if start.startswith(b"{\\rtf"):
        from houdi_runner.documents import rtf

        return rtf.read(data[data.index(b"{") :])
    if data.startswith(_IMAGES):
        raise Unreadable("es una imagen, no un documento. Envíamela como foto y la miro.")
    if extension in _NEVER_TEXT:
        raise Unreadable(CORRUPT)
    if extension in ("html", "htm", "xhtml") or (extension not in ("md", "xml") and _HTML.match(data[:2_000])):
        return "", [Part(text_of(decode(data, declared_in_markup(data)).text, whole=True))]
    return _plain(data, extension)


def _plain(data: bytes, extension: str) -> Reading:
    text = decode(data, declared_in_markup(data[:200]), SPREADSHEET_PAGES).text
    text = _COLOUR_CODE.sub("", text)
    sample = text[:8_000].rstrip("\0\x1a")
    if len(re.findall(r"[\x00-\x06\x0e-\x19\x1c-\x1e]", sample)) > 2 + len(sample) / 50:
        raise Unreadable(_UNKNOWN)
    if extension in ("csv", "tsv"):
        return "", [Part(re.sub(r"\Asep=.[\r\n]+", "", text), table=True)]
    if extension in ("json", "jsonl"):
        # Many programs write "año" as "a\u00f1o", in which nobody would find it.
        text = _ESCAPED.sub(lambda match: chr(int(match[1], 16)) if match[1] else match[0], text)
    return paginated(text)


def _zipped(data: bytes) -> Reading:
    from houdi_runner.documents import office, opendocument, sheets
    from houdi_runner.documents.package import Package

    package = Package(data)
    if b"encryption-data" in package.read("META-INF/manifest.xml"):
        raise Unreadable(PROTECTED)
    main, kind = next(iter(package.parts("", "officeDocument")), ""), package.read("mimetype")
    if main.startswith("word/"):
        return office.read_word(package, main)
    if main.startswith("ppt/"):
        return office.read_slides(package, main)
    if main.startswith("xl/"):
        return sheets.read(data, sheets.asides(package, main))
    if b"opendocument.spreadsheet" in kind:
        return opendocument.read_sheets(package)
    if b"opendocument.text" in kind:
        return opendocument.read_text(package)
    if b"opendocument.presentation" in kind or b"opendocument.graphics" in kind:
        return opendocument.read_slides(package)
    raise Unreadable("es un archivo comprimido, no un documento que sepa leer. Descomprímelo, o expórtalo a PDF.")


def _compound(data: bytes) -> Reading:
    def has(stream: str) -> bool:
        return f"{stream}\0".encode("utf-16-le") in data

    if has("EncryptedPackage"):
        raise Unreadable(PROTECTED)
    for stream, (program, old, new) in _LEGACY.items():
        if has(stream):
            raise Unreadable(f"está en el formato antiguo de {program} ({old}). Conviértelo a {new} o a PDF.")
    if has("Workbook") or has("Book"):
        from houdi_runner.documents import sheets

        return sheets.read(data)
    raise Unreadable("está en un formato antiguo de Office, o dañado. Conviértelo a .docx, .xlsx, .pptx o PDF.")
