import io
from datetime import date

import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st

from houdi_runner.documents.extract import calculate
from houdi_runner.documents.sheets.shown import compiled
from tests.support.documents import LINK, opendocument, texts, xlsx

MARCH_2 = (date(2027, 3, 2) - date(1899, 12, 30)).days
EUROS = r'_-* #,##0.00\ [$€-C0A]_-;\-* #,##0.00\ [$€-C0A]_-;_-* "-"??\ [$€-C0A]_-;_-@_-'


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (42, "00000", "00042"),
        (0.21, 9, "21%"),
        (0.105, "0.0%", "10.5%"),
        (1500.5, '"$"#,##0.00', "$1,500.50"),
        (-1500.5, '"$"#,##0.00', "-$1,500.50"),
        (-1500.5, "#,##0.00_);[Red](#,##0.00)", "(1,500.50)"),
        (-1500.5, "#,##0.00;[Red]#,##0.00", "-1,500.50"),
        (-5, EUROS, "- 5.00 €"),
        (0, EUROS, "- €"),
        (3, r"[$S/-280A]\ #,##0.00", "S/ 3.00"),
        (2.675, "0.00", "2.68"),
        (2.5, "0", "3"),
        (0.5, "#.##", "0.5"),
        (1_234_567, '#,##0,"k"', "1,235k"),
        (20123456789, "00-00000000-0", "20-12345678-9"),
        (1145678900, "[<=9999999]###-####;(###) ###-####", "(114) 567-8900"),
        (12345.678, 11, "1.23E+04"),
        (2 + 1 / 3, 12, "2 1/3"),
        (0.5, "# ?/8", "4/8"),
        (3, 'General" kg"', "3 kg"),
        (7, ";;;", "[oculto: 7]"),
        (MARCH_2, 14, "02/03/2027"),
        (MARCH_2, '[$-C0A]dddd d "de" mmmm "de" yyyy;@', "martes 2 de marzo de 2027"),
        (MARCH_2 + 0.75, "yyyy-mm-dd hh:mm", "2027-03-02 18:00"),
        (MARCH_2, "m/d/yy", "[Hay fechas que se muestran con el mes primero: mes/día.]\n3/2/27"),
        (1500.5, 7, "$1,500.50"),
        (0.75, 18, "6:00 p. m."),
        (1.5, 46, "36:00:00"),
    ],
)
def test_a_number_is_read_as_its_cell_shows_it(value, code, shown):
    assert texts(xlsx("Hoja", [[(value, code)]]), "xlsx") == [shown]


def test_an_old_workbook_keeps_the_currency_of_a_built_in_format(monkeypatch):
    """Excel writes out the format 7 as its own country has it."""
    euros = '#,##0.00 "€"'
    book = xlwt.Workbook()
    book._Workbook__styles._num_formats[euros] = 7
    book.add_sheet("H").write(0, 0, 1500.5, xlwt.easyxf(num_format_str=euros))
    monkeypatch.setattr(xlwt.Style, "FIRST_USER_DEFINED_NUM_FORMAT_IDX", 7)
    book.save(file := io.BytesIO())
    assert texts(file.getvalue(), "xls") == ["1,500.50 €"]


def test_dates_of_a_workbook_that_counts_from_1904():
    assert texts(xlsx("H", [[(MARCH_2 - 1462, 14)]], book='<workbookPr date1904="1"/>'), "xlsx") == ["02/03/2027"]


def as_xlsx():
    rows = [
        ["Zona", "Código", "Costo", "Precio"],
        ["Norte", (42, "00000"), 1, (1500.5, '"$"#,##0.00')],
        b'<row hidden="1"><c r="B3"><v>43</v></c><c r="D3"><v>10</v></c></row>',
        ["Sur", 44, 2, b'<c s="1"><v>900</v></c>'],
    ]
    hidden, merged = (
        '<cols><col min="3" max="3" hidden="1"/></cols>',
        '<mergeCells><mergeCell ref="A2:A3"/></mergeCells>',
    )
    return xlsx("Precios", rows, before=hidden, after=merged, state="hidden")


def as_xls():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Precios")
    for column, title in enumerate(["Zona", "Código", "Costo", "Precio"]):
        sheet.write(0, column, title)
    sheet.write_merge(1, 2, 0, 0, "Norte")
    sheet.write(1, 1, 42, xlwt.easyxf(num_format_str="00000"))
    sheet.write(1, 3, 1500.5, xlwt.easyxf(num_format_str='"$"#,##0.00'))
    sheet.write(3, 3, 900, xlwt.easyxf("font: struck_out on"))
    for place in ((1, 2, 1), (2, 1, 43), (2, 3, 10), (3, 0, "Sur"), (3, 1, 44), (3, 2, 2)):
        sheet.write(*place)
    sheet.row(2).hidden = sheet.col(2).hidden = sheet.visibility = 1
    book.save(file := io.BytesIO())
    return file.getvalue()


def as_ods():
    def cell(text, value="", more=""):
        typed = f'office:value="{value}"' * bool(value)
        return f"<table:table-cell {typed} {more}><text:p>{text}</text:p></table:table-cell>"

    rows = [
        ("", "".join(map(cell, ["Zona", "Código", "Costo", "Precio"]))),
        (
            "",
            cell("Norte", more='table:number-rows-spanned="2"')
            + cell("00042", 42)
            + cell(1, 1)
            + cell("$1,500.50", 1500.5),
        ),
        ('table:visibility="filter"', "<table:covered-table-cell/>" + cell(43, 43) + cell("") + cell(10, 10)),
        ("", cell("Sur") + cell(44, 44) + cell(2, 2) + cell(900, 900, 'table:style-name="S"')),
    ]
    columns = '<table:table-column table:number-columns-repeated="2"/><table:table-column table:visibility="collapse"/>'
    table = columns + "".join(f"<table:table-row {about}>{cells}</table:table-row>" for about, cells in rows)
    styles = (
        '<style:style style:name="S"><style:text-properties style:text-line-through-style="solid"/></style:style>'
        '<style:style style:name="T"><style:table-properties table:display="false"/></style:style>'
    )
    body = f'<table:table table:name="Precios" table:style-name="T">{table}</table:table>'
    return opendocument("spreadsheet", body, styles=styles)


@pytest.mark.parametrize("saved", [as_xlsx, as_xls, as_ods])
def test_merged_hidden_and_struck_cells_read_and_add_up_alike_in_each_format(saved):
    assert texts(saved(), "planilla")[0].splitlines() == [
        "[hoja oculta]",
        "Zona | Código | [oculto: Costo] | Precio",
        "Norte | 00042 | [oculto: 1] | $1,500.50",
        "[fila oculta] Norte | 43 |  | 10",
        "Sur | 44 | [oculto: 2] | [tachado: 900]",
    ]
    result = calculate(saved(), "planilla", "SELECT zona, sum(precio) FROM datos GROUP BY zona")
    assert result["rows"][1:] == [["Norte", "1510.5"], ["Sur", ""]]
    assert "filas ocultas o filtradas: 1" in result["doubts"][0]
    assert "«[tachado: 900]», en la fila 4" in result["doubts"][-1]


def test_a_cell_keeps_its_link_and_what_is_struck_of_its_text():
    runs = "<r><rPr><strike/></rPr><t>30</t></r><r><t> 60</t></r>"
    cells = f'<row><c r="A1" t="inlineStr"><is><t>pagar</t></is></c><c t="inlineStr"><is>{runs}</is></c></row>'
    book = xlsx("H", [cells.encode()], after='<hyperlinks><hyperlink ref="A1" r:id="r1"/></hyperlinks>')
    assert texts(book, "xlsx") == [f"pagar ({LINK}) | [tachado: 30] 60"]


def test_every_row_of_a_sheet_that_is_read_in_many_chunks_counts():
    rows = [["n", "texto"], *([n, "relleno"] for n in range(4_998)), [4_998, "fin"], [4_999]]
    book = xlsx("H", rows, after='<mergeCells><mergeCell ref="B5000:B5001"/></mergeCells>')
    assert texts(book, "xlsx")[0].endswith("4999 | fin")
    assert calculate(book, "xlsx", "SELECT count(*), sum(n) FROM datos")["rows"][1] == ["5000", "12497500"]


PIECES = [
    "0",
    "#",
    "?",
    ",",
    ".",
    "%",
    ";",
    "/",
    " ",
    "-",
    "@",
    "E+",
    '"a"',
    "[Red]",
    "[>5]",
    "[h]",
    "d",
    "mm",
    "ss",
    "\\",
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=8), st.floats(allow_nan=False, allow_infinity=False).filter(bool))
def test_no_format_however_odd_loses_its_cell(pieces, value):
    assert compiled("".join(pieces))(value).text
