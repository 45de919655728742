"""Small documents of each format, written from scratch."""

import io
import zipfile
import zlib
from xml.sax.saxutils import quoteattr

from houdi_runner.documents.extract import extract

_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_WORD = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    f'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math" xmlns:r="{_RELATIONS}"'
)
_SLIDES = (
    'xmlns:p="http://schemas.openxmlformats.org/presentationml/2006/main" '
    f'xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" xmlns:r="{_RELATIONS}"'
)
LINK = "https://example.com/pagar"
"""Where the relation `r4` of a `docx` leads, and `r1` of a sheet."""
_MANIFEST = 'xmlns:manifest="urn:oasis:names:tc:opendocument:xmlns:manifest:1.0"'
_TYPEWRITER = "<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding>>"
_SHEETS = f'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main" xmlns:r="{_RELATIONS}"'


def texts(data, name, **options):
    """Of each section, as the confined reader gives them."""
    document = extract(data, name, **options)
    assert "problem" not in document, document
    return [section["text"] for section in document["sections"]]


def zipped(parts):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def at(x, y, text, size=10, font="F"):
    """Text at its place in a page, for `pdf`. The font M is a typewriter's."""
    return f"BT /{font} {size} Tf {x} {y} Td <{text.encode('cp1252').hex()}> Tj ET\n".encode()


def picture(image):
    """A grey picture over a whole page, for `pdf`."""
    pixels = zlib.compress(image.convert("L").tobytes()).hex()
    head = f"/W {image.width} /H {image.height} /CS /G /BPC 8 /F [/AHx /Fl]"
    return f"q 595 0 0 842 0 0 cm BI {head} ID {pixels}> EI Q\n".encode()


def pdf(*pages, annotations=(), rotate=0):
    """Each page is its lines of text, or as bytes its drawing; None is a drawing with no text."""
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    marks = " ".join(f"{4 + 2 * len(pages) + n} 0 R" for n in range(len(annotations)))
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{f'/AcroForm<</Fields[{marks}]>>' * bool(marks)}>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    for n, text in enumerate(pages):
        if isinstance(text, str):
            lines = "".join(f"<{line.encode('cp1252').hex()}> Tj T* " for line in text.splitlines())
            text = f"BT /F 9 Tf 12 TL 30 800 Td {lines}ET".encode()
        stream = "0 0 200 200 re f" if text is None else text.decode()
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Annots[{marks}]/Rotate {rotate}"
            f"/Resources<</Font<</F 3 0 R/M{_TYPEWRITER}>>>>/Contents {5 + 2 * n} 0 R>>",
            f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        ]
    objects += annotations
    body, table = "%PDF-1.4\n", ""
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    trailer = f"trailer\n<</Size {size}/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF"
    return f"{body}xref\n0 {size}\n0000000000 65535 f \n{table}{trailer}".encode()


def _relations(*pairs):
    rows = (f'<Relationship Id="r{n}" Type="{_RELATIONS}/{k}" Target="{to}"/>' for n, (k, to) in enumerate(pairs, 1))
    namespace = "http://schemas.openxmlformats.org/package/2006/relationships"
    return f'<Relationships xmlns="{namespace}">{"".join(rows)}</Relationships>'


def _content_types(kinds):
    office = "application/vnd.openxmlformats-officedocument"
    rows = "".join(f'<Override PartName="/{name}" ContentType="{office}.{kind}+xml"/>' for name, kind in kinds.items())
    namespace = "http://schemas.openxmlformats.org/package/2006/content-types"
    return f'<Types xmlns="{namespace}"><Default Extension="xml" ContentType="application/xml"/>{rows}</Types>'


def paragraph(text, extra=""):
    return f"<w:p><w:r><w:t>{text}</w:t>{extra}</w:r></w:p>"


def docx(body, footnote="", prologue="", numbering="", styles=""):
    return zipped(
        {
            "_rels/.rels": _relations(("officeDocument", "word/document.xml")),
            "word/document.xml": f"{prologue}<w:document {_WORD}><w:body>{body}</w:body></w:document>",
            "word/_rels/document.xml.rels": _relations(
                *((k, f"{k}.xml") for k in ("footnotes", "numbering", "styles")), ("hyperlink", LINK)
            ),
            "word/numbering.xml": f"<w:numbering {_WORD}>{numbering}</w:numbering>",
            "word/styles.xml": f"<w:styles {_WORD}>{styles}</w:styles>",
            "word/footnotes.xml": f'<w:footnotes {_WORD}><w:footnote w:id="2">{paragraph(footnote)}</w:footnote>'
            "</w:footnotes>",
        }
    )


def pptx(*slides):
    """Pairs of a slide's text and its notes. Their files are numbered backwards, as after reordering them."""

    def slide(text):
        if isinstance(text, bytes):
            return text.decode().replace("<p:sld", f"<p:sld {_SLIDES}", 1)
        return f"<p:sld {_SLIDES}><p:sp><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:sp></p:sld>"

    numbers = range(len(slides), 0, -1)
    order = "".join(f'<p:sldId id="{255 + n}" r:id="r{n}"/>' for n in range(1, len(slides) + 1))
    parts = {
        "_rels/.rels": _relations(("officeDocument", "ppt/presentation.xml")),
        "ppt/presentation.xml": f"<p:presentation {_SLIDES}><p:sldIdLst>{order}</p:sldIdLst></p:presentation>",
        "ppt/_rels/presentation.xml.rels": _relations(*(("slide", f"slides/slide{n}.xml") for n in numbers)),
    }
    for n, (text, notes) in zip(numbers, slides, strict=True):
        parts[f"ppt/slides/slide{n}.xml"], parts[f"ppt/notesSlides/n{n}.xml"] = slide(text), slide(notes)
        parts[f"ppt/slides/_rels/slide{n}.xml.rels"] = _relations(("notesSlide", f"../notesSlides/n{n}.xml"))
    kinds = {f"ppt/slides/slide{n}.xml": "presentationml.slide" for n in numbers}
    parts["[Content_Types].xml"] = _content_types({"ppt/presentation.xml": "presentationml.presentation.main", **kinds})
    return zipped(parts)


def xlsx(name, rows, *, before="", after="", state="visible", book="", **beside):
    """A cell or a row given as bytes is its XML, and a pair is a number and its format.

    `before` and `after` go around the rows. `beside` are the sheet's other parts, by kind. Style 1 is struck.
    """
    formats = {}

    def cell(value):
        if isinstance(value, bytes):
            return value.decode()
        if isinstance(value, tuple):
            return f'<c s="{formats.setdefault(value[1], len(formats) + 2)}"><v>{value[0]}</v></c>'
        return f'<c t="inlineStr"><is><t>{value}</t></is></c>' if isinstance(value, str) else f"<c><v>{value}</v></c>"

    data = "".join(row.decode() if isinstance(row, bytes) else f"<row>{''.join(map(cell, row))}</row>" for row in rows)
    own = {code: 200 + n for code, n in formats.items() if isinstance(code, str)}
    codes = "".join(f'<numFmt numFmtId="{n}" formatCode={quoteattr(code)}/>' for code, n in own.items())
    styles = "".join(f'<xf numFmtId="{own.get(code, code)}"/>' for code in formats)
    return zipped(
        {
            "[Content_Types].xml": _content_types({"xl/workbook.xml": "spreadsheetml.sheet.main"}),
            "_rels/.rels": _relations(("officeDocument", "xl/workbook.xml")),
            "xl/workbook.xml": f'<workbook {_SHEETS}>{book}<sheets><sheet name="{name}" sheetId="1" state="{state}" '
            'r:id="r1"/></sheets></workbook>',
            "xl/_rels/workbook.xml.rels": _relations(("worksheet", "worksheets/sheet1.xml"), ("styles", "styles.xml")),
            "xl/styles.xml": f"<styleSheet {_SHEETS}><numFmts>{codes}</numFmts><fonts><font/><font><strike/></font>"
            f'</fonts><cellXfs><xf/><xf fontId="1"/>{styles}</cellXfs></styleSheet>',
            "xl/worksheets/sheet1.xml": f"<worksheet {_SHEETS}>{before}<sheetData>{data}</sheetData>{after}"
            "</worksheet>",
            "xl/worksheets/_rels/sheet1.xml.rels": _relations(
                ("hyperlink", LINK), *((kind, f"../{kind}1.xml") for kind in beside)
            ),
            **{f"xl/{kind}1.xml": content for kind, content in beside.items()},
        }
    )


def opendocument(kind, body, manifest="", styles=""):
    prefixes = ("office", "text", "table", "draw", "presentation", "style")
    names = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in prefixes)
    names += ' xmlns:xlink="http://www.w3.org/1999/xlink"'
    content = f"<office:automatic-styles>{styles}</office:automatic-styles>"
    entry = '<manifest:file-entry manifest:full-path="content.xml" manifest:media-type="text/xml"/>'
    content += f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
    return zipped(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "content.xml": f"<office:document-content {names}>{content}</office:document-content>",
            "META-INF/manifest.xml": f"<manifest {_MANIFEST}>{manifest}{entry}</manifest>",
        }
    )


def compound(stream):
    """The signature of an Office 97 container, and one stream's name."""
    return b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1".ljust(512, b"\0") + stream.encode("utf-16-le").ljust(512, b"\0")
