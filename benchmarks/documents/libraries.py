"""Houdi's readers against the best library of a fitting licence for each format.

The libraries are no dependency, so add them for the run, from the repository's root:
uv run --no-project --with pdfplumber,mammoth,python-pptx,openpyxl,odfpy,markdownify
    python -m benchmarks.documents.libraries

Each small file has features that a careless reader loses. One counts as kept if the output has it in any notation.
"""

import re
import tempfile
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from benchmarks.documents import files
from benchmarks.documents.measuring import measure
from tests.support.documents import LINK, at, docx, opendocument, pdf, pptx, xlsx

OURS = """from houdi_runner.documents.extract import extract
for s in extract(open(sys.argv[1], 'rb').read(), sys.argv[1])['sections']: print(s['text'])"""
THEIRS = {
    "pdfplumber": """import pdfplumber
for page in pdfplumber.open(sys.argv[1]).pages:
    unruled = {'vertical_strategy': 'text', 'horizontal_strategy': 'text'}
    for row in page.extract_table(unruled) or (): print(*row, sep=' | ')
    print(page.extract_text(), page.hyperlinks); page.close()""",
    "mammoth": "import mammoth; print(mammoth.convert_to_html(open(sys.argv[1], 'rb')).value)",
    "openpyxl": """import openpyxl
for row in openpyxl.load_workbook(sys.argv[1], read_only=True, data_only=True).active.iter_rows():
    print(*(f'[tachado: {c.value}]' if c.font and c.font.strike else c.value for c in row), sep=' | ')""",
    "python-calamine": """from python_calamine import CalamineWorkbook
for row in CalamineWorkbook.from_path(sys.argv[1]).get_sheet_by_index(0).iter_rows(): print(*row, sep=' | ')""",
    "odfpy": """from odf import opendocument, table, teletype
for row in opendocument.load(sys.argv[1]).getElementsByType(table.TableRow):
    print(*map(teletype.extractText, row.childNodes), sep=' | ')""",
    "python-pptx": """import pptx
for slide in pptx.Presentation(sys.argv[1]).slides:
    for shape in slide.shapes:
        for paragraph in shape.text_frame.paragraphs:
            print(*(f'{r.text} {r.hyperlink.address}' for r in paragraph.runs))""",
    "markdownify": "from markdownify import markdownify; print(markdownify(open(sys.argv[1]).read(), sup_symbol='^'))",
}
STRUCK, RAISED, THIRD, HIDDEN = r"(tachado: |<s>|~~)30", r"10(³|\^3|<sup>3)", "1/3", "ocult|hidden"
MERGED = r"Norte(.|\n)*Norte|rowspan"


def a_pdf():
    rows = [("Fecha", "Debe", "Haber", "Saldo"), *[("1/2", "", "9,00", "9,00"), ("2/2", "4,00", "", "5,00")] * 2]
    cells = (at(40 + 90 * c, 700 - 18 * n, text) for n, row in enumerate(rows) for c, text in enumerate(row) if text)
    marks = at(40, 500, "30 10", font="M") + at(70, 504, "3", 6, "M") + b"40 503 12 .5 re f"
    link = f"<</Subtype/Link/Rect[38 698 70 710]/A<</S/URI/URI({LINK})>>>>"
    return pdf(b"".join(cells), marks, annotations=[link]), [r"\|  \| 9,00", STRUCK, RAISED, LINK]


def a_docx():
    def run(text, properties=""):
        return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"

    third = "<m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>3</m:t></m:r></m:den></m:f></m:oMath>"
    body = run("30", "<w:strike/>") + run(" 10") + run("3", '<w:vertAlign w:val="superscript"/>') + third
    body += f'<w:del><w:r><w:delText>antes</w:delText></w:r></w:del><w:hyperlink r:id="r4">{run("a")}</w:hyperlink>'
    return docx(f"<w:p>{body}{run('b', '<w:vanish/>')}</w:p>"), [STRUCK, RAISED, THIRD, "antes", LINK, HIDDEN]


def an_xlsx():
    rows = [
        ["Norte", (42, "00000"), (0.21, 9), b'<c s="1"><v>30</v></c>'],
        b'<row hidden="1"><c r="B2"><v>1</v></c></row>',
    ]
    merged = '<mergeCells><mergeCell ref="A1:A2"/></mergeCells>'
    return xlsx("H", rows, after=merged), ["00042", "21%", STRUCK, MERGED, HIDDEN]


def an_ods():
    cell = "<table:table-cell {}><text:p>{}</text:p></table:table-cell>".format
    first = cell('table:number-rows-spanned="2"', "Norte") + cell("", "21%") + cell('table:style-name="S"', 30)
    second = f'<table:table-row table:visibility="collapse"><table:covered-table-cell/>{cell("", 1)}</table:table-row>'
    style = '<style:style style:name="S"><style:text-properties style:text-line-through-style="solid"/></style:style>'
    body = f'<table:table table:name="H"><table:table-row>{first}</table:table-row>{second}</table:table>'
    return opendocument("spreadsheet", body, styles=style), ["21%", STRUCK, MERGED, HIDDEN]


def slide(paragraphs, shown=1):
    shape = f"<p:sp><p:nvSpPr><p:cNvPr/><p:nvPr/></p:nvSpPr><p:txBody>{paragraphs}</p:txBody></p:sp>"
    return f'<p:sld show="{shown}"><p:cSld><p:spTree>{shape}</p:spTree></p:cSld></p:sld>'.encode(), ""


def a_pptx():
    runs = (('strike="sngStrike"', 30), ("", " 10"), ('baseline="30000"', 3))
    text = "".join(f"<a:r><a:rPr {properties}/><a:t>{text}</a:t></a:r>" for properties, text in runs)
    return pptx(slide(f"<a:p>{text}</a:p>", 0)), [STRUCK, RAISED, HIDDEN]


def slides(count):
    return pptx(*[slide("".join(f"<a:p><a:r><a:t>{line}</a:t></a:r></a:p>" for line in files.lines(10)))] * count)


def an_html():
    html = f'<s>30</s> 10<sup>3</sup> <a href="{LINK}">a</a> <math><mfrac><mn>1</mn><mn>3</mn></mfrac></math>'
    html += "<p hidden>b</p><table><tr><td rowspan=2>Norte</td><td>1</td></tr><tr><td>2</td></tr></table>"
    return html.encode(), [STRUCK, RAISED, LINK, THIRD, HIDDEN, MERGED]


def page(count):
    return "".join(f"<p>{line}</p>" for line in files.lines(45 * count)).encode()


FORMATS = [
    ("pdf", a_pdf, files.statement, 30, ["pdfplumber"]),
    ("docx", a_docx, files.word, 300, ["mammoth"]),
    ("pptx", a_pptx, slides, 300, ["python-pptx"]),
    ("xlsx", an_xlsx, files.workbook, 20_000, ["openpyxl", "python-calamine"]),
    ("ods", an_ods, files.ods, 5_000, ["odfpy", "python-calamine"]),
    ("html", an_html, page, 300, ["markdownify"]),
]


def weight(name, shipped):
    """Megabytes that it and its dependencies would add to the runner's image."""
    if name.lower() in shipped:
        return 0
    shipped.add(name.lower())
    needed = (each.name for each in map(Requirement, metadata.requires(name) or ()) if not each.marker)
    own = sum(file.size or 0 for file in metadata.files(name)) / 1e6
    return own + sum(weight(each.replace("_", "-"), shipped) for each in needed)


def main():
    shipped = {line.partition("==")[0] for line in Path("locks/runner.txt").read_text().splitlines()}
    with tempfile.TemporaryDirectory() as folder:
        for extension, sample, build, size, libraries in FORMATS:
            small, large = Path(folder, f"small.{extension}"), Path(folder, f"large.{extension}")
            data, features = sample()
            small.write_bytes(data)
            large.write_bytes(build(size))
            for name, code in [("Houdi", OURS), *((name, THEIRS[name]) for name in libraries)]:
                output, cost = measure(code, small).output, measure(code, large)
                kept = sum(re.search(feature, output) is not None for feature in features)
                added = weight(name, shipped - {name}) if name in THEIRS else 0
                print(
                    f"{extension}, {size:,}: {name} keeps {kept} of {len(features)}, {cost.cpu:.1f} s of CPU, "
                    f"{cost.megabytes:.0f} MB, adds {added:.0f} MB",
                    flush=True,
                )


if __name__ == "__main__":
    main()
