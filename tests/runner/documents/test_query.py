import gzip
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from houdi_common.limits import documents as limits
from houdi_runner.documents.extract import calculate
from tests.support.documents import pdf, xlsx

MARCH = "SELECT sum(importe) FROM datos WHERE comercio LIKE '%super%' AND strftime('%Y-%m', fecha) = '2027-03'"
CLEAN = (
    "Fecha;Comercio;Importe\n02/03/2027;Súper Sol;1.234,50\n03/02/2027;Súper Sol;999,00\n"
    "15/03/2027;SUPERMERCADO;0,10\n20/03/2027;Total;70,00\n31/03/2027;Super, el otro;-34,40\n"
)
ENGLISH = (
    'Fecha,Comercio,Importe\n3/2/2027,Súper Sol,"$1,234.50"\n2/3/2027,Súper Sol,$999.00\n'
    '3/15/2027,SUPERMERCADO,$0.10\n3/31/2027,"Super, el otro",($34.40)\n'
)
SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(";", "\t"),
    "bars": CLEAN.replace(";", " | "),
    "quoted commas": "".join('"' + line.replace(";", '","') + '"\n' for line in CLEAN.splitlines()),
    "declared": f"sep=;\r\n{CLEAN}",
    "titles and blank rows": "Banco Sur;;\nCuenta;123;\n\n" + CLEAN.replace("\n", "\n;;\n"),
    "totals": f"{CLEAN};Total general;2.269,20\nTOTAL;;2.269,20\n",
    "header again": CLEAN.replace("15/03", "Fecha;Comercio;Importe\n15/03"),
    "margins": "".join(f";{line};;\r\n" for line in CLEAN.splitlines()),
    "currency": CLEAN.replace(";1.234,50", ";$\xa01 234,50").replace("-34,40", "34,40-").replace("0,10", "0,10 $"),
    "other dates": CLEAN.replace("02/03/2027", "2-mar-27").replace("15/03/2027", "15 de marzo de 2027 18:30"),
    "iso": CLEAN.replace("02/03/2027", "2027-03-02T10:00:00Z").replace("31/03/2027", "31.03.27 11:59 p. m."),
    "numbered days": re.sub(r"(\d\d)/(\d\d)/2027", r"2027\2\1", CLEAN).replace("20270302", "46448"),
    "english": ENGLISH,
}


def asked(text, sql, **options):
    return calculate(text.encode(), "gastos.csv", sql, **options)


@pytest.mark.parametrize("how", SAVED)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_the_sum_is_the_same_however_the_table_was_saved(how, encoding):
    saved = SAVED[how].replace("el otro", "la panadería de José").encode(encoding)
    assert calculate(saved, "gastos.csv", MARCH)["rows"][1] == ["1200.2"]


def test_accents_that_came_out_wrong_are_not_passed_over():
    assert asked(CLEAN.replace("ú", "u\u0301"), MARCH) == asked(CLEAN, MARCH)
    assert "mal las tildes («JOS… P…REZ»)" in asked("cliente;importe\nJOS… P…REZ;5\n", "")["doubts"][0]
    assert "mal las tildes («S·per Sol»)" in asked(CLEAN.replace("ú", "·"), MARCH)["doubts"][0]


def test_a_workbook_a_compressed_csv_and_a_banks_html_give_that_sum_too():
    rows = [line.split(";") for line in CLEAN.splitlines()]
    html = "<meta charset=utf-8><table>" + "".join("<tr><td>" + "<td>".join(row) for row in rows)
    rows[1] = [(46448, 14), "Súper Sol", (1234.5, "0")]
    files = {"a.xlsx": xlsx("H", rows), "a.csv.gz": gzip.compress(CLEAN.encode()), "a.xls": html.encode()}
    assert [calculate(data, name, MARCH)["rows"][1] for name, data in files.items()] == [["1200.2"]] * 3


@settings(max_examples=25)
@given(st.lists(st.integers(-(10**11), 10**11), min_size=1, max_size=50))
def test_a_sum_is_exact_to_the_cent(cents):
    written = (f"x;{amount / 100:,.2f}".translate(str.maketrans(",.", ".,")) for amount in cents)
    (total,) = asked("a;b\n" + "\n".join(written), "SELECT sum(b) FROM datos")["rows"][1]
    assert round(float(total) * 100) == sum(cents) and len(total.partition(".")[2]) <= 2


def test_totals_are_left_out_and_said_but_a_shop_called_total_is_not():
    result = asked(SAVED["totals"], "SELECT sum(importe) FROM datos")
    assert result["rows"][1] == ["2269.2"] and result["doubts"] == ["Dejé fuera las filas 7, 8, por ser de totales."]


def test_a_mark_that_could_be_either_is_said_and_can_be_given():
    table, total = "a;b\nx;1.250\ny;300", "SELECT sum(b) FROM datos"
    assumed, given_ = asked(table, total), asked(table, total, decimal=".")
    assert assumed["rows"][1] == ["1550"] and "leí «1.250» como 1250" in assumed["doubts"][0]
    assert given_ == {"rows": [["sum(b)"], ["301.25"]], "doubts": []}
    assert asked("a;b;c\nx;1.250;0.5", total) == {"rows": [["sum(b)"], ["1.25"]], "doubts": []}


def test_what_is_no_number_or_another_currency_is_said_only_to_a_query_that_uses_it():
    table = "a;b\nx;$ 10\ny;a confirmar\nz;USD 5\nw;-"
    assert asked(table, "SELECT count(a) FROM datos")["doubts"] == []
    currencies, text = asked(table, "SELECT sum(b) FROM datos")["doubts"]
    assert "$, USD" in currencies and "«a confirmar», en la fila 3" in text
    assert asked(table, "SELECT a FROM datos WHERE b_texto = 'A CONFIRMAR'")["rows"][1:] == [["y"]]


def test_with_no_query_the_columns_are_described_and_codes_stay_text():
    described = asked("Código postal;Año;Año\n01425;2027;x\n1000;2026;x", "")["tables"]
    assert described.splitlines() == [
        "Tabla datos (2 filas):",
        "- codigo_postal (texto): «01425», «1000»",
        "- ano (número): de 2026 a 2027",
        "- ano_2 (texto): «x»",
    ]


@pytest.mark.parametrize(
    ("table", "total"),
    [("x;10\ny;5", "15"), ("importe\n10,5\n3\n1,25", "14.75"), ("a,b\nuno; dos,1\ntres,2\nx,3", "6")],
)
def test_a_table_with_no_header_or_one_column_loses_no_row(table, total):
    column = {"x": "columna_2", "i": "importe", "a": "b"}[table[0]]
    assert asked(table, f"SELECT sum({column}) FROM datos")["rows"][1] == [total]


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("DELETE FROM datos", "solo se puede leer"),
        ("ATTACH ':memory:' AS otra", "solo se puede leer"),
        ("PRAGMA temp_store = FILE", "solo se puede leer"),
        ("SELECT 1; DROP TABLE datos", "una sola consulta"),
        ("SELECT sum(monto) FROM datos", "no hay una columna «monto»"),
        ('SELECT sum("monto") FROM datos', "columna"),
        ("SELECT sum(comercio) FROM datos", "columnas de números"),
        ("WITH RECURSIVE n AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT count(*) FROM n", "tardó más de"),
    ],
)
def test_a_query_that_writes_is_wrong_or_never_ends_gets_its_cause_and_the_columns(monkeypatch, sql, cause):
    monkeypatch.setattr(limits, "QUERY_SECONDS", 0.05)
    result = asked(CLEAN, sql)
    assert cause in result["error"] and "importe (número)" in result["tables"]


def test_a_long_answer_says_that_it_is_cut(monkeypatch):
    monkeypatch.setattr(limits, "QUERY_ROWS", 2)
    result = asked(CLEAN, "SELECT _fila FROM datos")
    assert result["rows"] == [["_fila"], ["2"], ["3"]] and result["cut"]


@pytest.mark.parametrize(
    ("data", "name", "cause"),
    [
        (b"a,b\nx,1\ny,2,50\nz,3", "csv", "en la línea 3 más celdas"),
        (b'a;b\nx;1\n"y;2\nz;3\nw;4\n', "csv", "comillas sin cerrar en la línea 3"),
        (b"a;b\n" + b"x;1\n" * 60, "csv", "celdas"),
        (pdf("Total 5"), "pdf", "no tiene una tabla"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_table_that_would_give_a_wrong_sum_is_refused(monkeypatch, data, name, cause):
    monkeypatch.setattr(limits, "TABLE_CELLS", 100)
    assert cause in calculate(data, name, "SELECT sum(b) FROM datos")["problem"]
