import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from houdi_common.limits import documents as limits
from houdi_runner.documents.extract import extract
from tests.support.documents import compound, docx, opendocument, paragraph, pdf, pptx, texts, xlsx, zipped

TABLE = "Descripción;Año\nÑandú ¿sí?;2027"
WORD = docx(
    paragraph("Cláusula", '<w:footnoteReference w:id="2"/>')
    + "<w:p><w:del><w:r><w:delText>tachado</w:delText></w:r></w:del></w:p>"
    + paragraph("Fin", '<w:br w:type="page"/>')
    + f"<w:tbl><w:tr><w:tc>{paragraph('a')}</w:tc><w:tc><w:p/></w:tc><w:tc>{paragraph('c')}</w:tc></w:tr></w:tbl>",
    footnote="Según la ley",
)
CELLS = (
    '<table:table table:name="Gastos"><table:table-row><table:table-cell table:number-columns-repeated="2">'
    '<text:p>12 %</text:p></table:table-cell><table:table-cell table:number-columns-repeated="16000"/>'
    '</table:table-row><table:table-row table:number-rows-repeated="1000000"><table:table-cell/></table:table-row>'
    "</table:table>"
)
NOTE = "<text:note><text:note-citation>1</text:note-citation><text:note-body><text:p>Al pie</text:p></text:note-body>"
SLIDE = "<draw:page><text:p>Hola</text:p><presentation:notes><text:p>Saludar</text:p></presentation:notes></draw:page>"
SAMPLES = {
    "pdf": (pdf("Año uno", "¿Dos?"), ["Año uno", "¿Dos?"]),
    "docx": (WORD, ["Cláusula[nota 1]\n[nota 1] Según la ley\n[eliminado: tachado]\nFin", "a |  | c"]),
    "pptx": (pptx(("Uno", "Sonreír"), ("Dos", "")), ["Uno\n\nNotas del orador: Sonreír", "Dos"]),
    "xlsx": (xlsx("Ventas", [["Mes", "Total"], [3, 0.1 + 0.2]]), ["Mes | Total\n3 | 0.3"]),
    "odt": (
        opendocument("text", f"<text:p>A<text:s/>b{NOTE}</text:note>.</text:p>"),
        ["A b[nota 1].\n[nota 1] Al pie"],
    ),
    "odp": (opendocument("presentation", SLIDE), ["Hola\n\nNotas del orador: Saludar"]),
    "ods": (opendocument("spreadsheet", CELLS), ["12 % | 12 %"]),
    "rtf": (b"{\\rtf1\\ansi\\ansicpg1252 A\\'f1o \xf1{\\footnote Al pie}}", ["Año ñ\n[nota] Al pie"]),
    "html": (
        b"<meta charset=latin1><style>p{}</style><p>A\xf1o&nbsp;1<table><tr><td><p>a</p><td>b</table>",
        ["Año 1\na | b"],
    ),
}


@pytest.mark.parametrize("extension", SAMPLES)
def test_each_format_gives_its_text_with_tables_and_notes(extension):
    data, expected = SAMPLES[extension]
    assert texts(data, extension) == expected


def test_word_numbers_its_clauses_as_it_shows_them():
    def level(depth, form, text):
        return (
            f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{form}"/><w:lvlText w:val="{text}"/></w:lvl>'
        )

    def item(text, properties):
        return f"<w:p><w:pPr>{properties}</w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>"

    def listed(list_id, depth=0):
        return f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr>'

    rules = (
        f'<w:abstractNum w:abstractNumId="7">{level(0, "upperRoman", "Cláusula %1.")}'
        f"{level(1, 'lowerLetter', '%1.%2)')}{level(2, 'bullet', 'o')}</w:abstractNum>"
        '<w:num w:numId="1"><w:abstractNumId w:val="7"/></w:num><w:num w:numId="2"><w:abstractNumId w:val="7"/>'
        '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="9"/></w:lvlOverride></w:num>'
    )
    style = f'<w:style w:styleId="T"><w:pPr>{listed(1)}</w:pPr></w:style>'
    places = ['<w:pStyle w:val="T"/>', listed(1, 1), listed(1, 2), listed(1, 1), listed(1), listed(1, 1), listed(2)]
    body = "".join(item("x", place) for place in [*places, listed(2), listed(0)])

    (text,) = texts(docx(body, numbering=rules, styles=style), "docx")

    labels = ["Cláusula I.", "I.a)", "-", "I.b)", "Cláusula II.", "II.a)", "Cláusula IX.", "Cláusula X."]
    assert text.splitlines() == [*(f"{label} x" for label in labels), "x"]


def test_a_merged_cell_leaves_the_next_under_its_heading():
    wide = f'<w:tc><w:tcPr><w:gridSpan w:val="2"/></w:tcPr>{paragraph("Total")}</w:tc>'
    last = f"<w:tc>{paragraph('9')}</w:tc>"
    word = docx(
        f'<w:tbl><w:tr>{wide}{last}</w:tr><w:tr><w:trPr><w:gridBefore w:val="2"/></w:trPr>{last}</w:tr></w:tbl>'
    )
    assert texts(word, "docx") == ["Total |  | 9\n |  | 9"]
    assert texts(b"<![x[ ]]><table><tr><td colspan=2>Total<td>9</table>", "html") == ["Total | | 9"]


def test_a_sheet_comes_with_its_comments_text_boxes_and_charts():
    def points(*values):
        return "".join(f'<pt idx="{n}"><v>{value}</v></pt>' for n, value in enumerate(values))

    series = f"<ser><tx>{points(2027)}</tx><cat>{points('Norte', 'Sur')}</cat><val>{points(3, 4)}</val></ser>"
    book = xlsx(
        "Ventas",
        [["Mes"]],
        comments='<comments><comment ref="A1"><text><t>Revisar</t></text></comment></comments>',
        drawing=f"<wsDr><p><t>Cuadro</t></p>{series}</wsDr>",
    )
    assert texts(book, "xlsx") == ["Mes\n[comentario A1] Revisar\nCuadro\n[gráfico] 2027 | Norte: 3 | Sur: 4"]


@pytest.mark.parametrize(
    ("cell", "warned"),
    [("<c><f>A1*2</f><v/></c>", True), ("<c><f>A1*2</f><v>2</v></c>", False), ('<c t="str"><f>""</f><v/></c>', False)],
)
def test_formulas_that_were_never_calculated_are_not_passed_off_as_empty(cell, warned):
    assert ("sin valor guardado" in texts(xlsx("Hoja", [[1, cell.encode()]]), "xlsx")[0]) == warned


def test_a_pdf_form_gives_what_was_filled_in_and_its_comments():
    field = "<</Subtype/Widget/FT/Tx/T(nombre)/V(Ana N\\372\\361ez)/Rect[0 0 99 9]>>"
    form = pdf("Nombre:", annotations=[field, "<</Subtype/Text/Contents(Falta firmar)/Rect[0 0 9 9]>>"])
    assert texts(form, "pdf") == ["Nombre:\n[campo nombre] Ana Núñez\n[comentario] Falta firmar"]


def test_rtf_marks_tracked_deletions_and_keeps_comments_and_its_systems_accents():
    source = rb"{\rtf1\mac Un a\'96o{\b\deleted  y medio} en C:\\deleted{\*\annotation Ojo}}"
    assert texts(source, "rtf") == ["Un año [eliminado: y medio] en C:\\deleted\n[comentario] Ojo"]


def test_a_formula_is_written_on_one_line():
    power = "<msup><mi>x</mi><mn>2</mn></msup>"
    formula = (
        f"<math><mfrac><mrow>{power}<mo>+</mo><mn>1</mn></mrow><mn>3</mn></mfrac><annotation>a</annotation></math>"
    )
    assert texts(opendocument("text", f"<text:p>{formula}</text:p>"), "odt") == ["(x² + 1)/3"]


@pytest.mark.parametrize("real", ["pdf", "docx", "xlsx", "rtf"])
def test_content_counts_and_not_the_extension(real):
    assert texts(SAMPLES[real][0], "doc") == SAMPLES[real][1]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "cp850", "mac_roman"]
)
def test_text_reads_the_same_however_it_was_saved(encoding, ending):
    assert texts(f"sep=;\n{TABLE}\n".replace("\n", ending).encode(encoding), "csv") == [TABLE]


def test_what_programs_write_reads_as_people_would():
    assert texts(b"\x1b[32mlisto\x1b[0m", "log") == ["listo"]
    assert texts(b"cortado\0", "log") == texts(b"cor\0tado", "log") == ["cortado"]
    assert texts(rb'["a\u00f1o \ud83d\ude00", "\\u00f1 \u0022"]', "json") == [r'["año 😀", "\\u00f1 \u0022"]']


def test_other_western_languages_and_a_declared_alphabet():
    russian = '<?xml version="1.0" encoding="windows-1251"?><a>Договор вступает в силу</a>'
    assert texts(russian.encode("cp1251"), "xml") == [russian]
    assert texts("Ação não é coração".encode("cp1252"), "txt") == ["Ação não é coração"]


@pytest.mark.parametrize(
    ("data", "extension", "cause"),
    [
        (b"", "pdf", "está vacío"),
        (b" \n", "txt", "no tiene texto"),
        (pdf(None), "pdf", "no tiene texto"),
        (pdf("a")[:40], "pdf", "dañado"),
        (b"<html>Error 404</html>", "pdf", "dañado"),
        (WORD[:-30], "docx", "dañado"),
        (docx("<w:p>&a;</w:p>", prologue='<!DOCTYPE d [<!ENTITY a "b">]>'), "docx", "dañado"),
        (compound("EncryptedPackage"), "xlsx", "contraseña"),
        (opendocument("text", "", manifest="<encryption-data/>"), "odt", "contraseña"),
        (compound("WordDocument"), "doc", "Conviértelo a .docx"),
        (compound("PowerPoint Document"), "ppt", "Conviértelo a .pptx"),
        (zipped({"a.txt": "a", "b.txt": "b"}), "zip", "comprimido"),
        (b"\x89PNG\r\n", "png", "dañado"),
        (bytes(range(256)) * 4, "bin", "no es un documento"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_with_its_cause(data, extension, cause):
    assert cause in extract(data, extension)["problem"]


@pytest.mark.parametrize("limit", ["UNPACKED_BYTES", "XML_BYTES"])
def test_a_zip_bomb_is_refused_and_endless_text_is_cut(monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 100_000)
    monkeypatch.setattr(limits, "TEXT_BYTES", 1_000)
    assert "demasiado grande" in extract(docx(paragraph("a" * 200_000)), "docx")["problem"]
    document = extract("ñ\n".encode() * 5_000, "txt")
    assert document["cut"] and 0 < len(document["sections"][0]["text"].encode()) <= 1_000


@settings(max_examples=60)
@given(st.text("aeioulmnrs áéíóúñ", min_size=1).map(lambda text: f"la canción{text}."))
def test_any_spanish_text_survives_windows_encoding(text):
    assert texts(text.encode("cp1252"), "txt") == [text]
