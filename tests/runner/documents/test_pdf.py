import pytest

from houdi_common.limits import documents as limits
from houdi_runner.documents.extract import extract
from tests.support.documents import LINK, at, pdf, texts

HEADER = ["Fecha", "Concepto", "Débito", "Crédito", "Saldo"]
ROWS = [
    ["02/03", "Sueldo", "", "900,00", "1.000,00"],
    ["03/03", "Alquiler del mes", "400,00", "", "600,00"],
    ["05/03", "Transferencia", "", "150,00", "750,00"],
    ["06/03", "Transferencia", "5,00", "", "745,00"],
]
LEFTS = (40, 100, 270, 370, 470)
PROSE = "Las partes acuerdan cumplir este contrato"


def left(row, y, shift=0):
    return [at(x + shift, y, text) for x, text in zip(LEFTS, row, strict=True) if text]


def right(row, y, shift=0):
    """Amounts end at the far side of their column, where they do not even touch its heading."""
    starts = [x + 90 - 6 * len(text) if "," in text else x for x, text in zip(LEFTS, row, strict=True)]
    return [at(x + shift, y, text, font="M") for x, text in zip(starts, row, strict=True) if text]


def page(rows, align=left, top=700, step=18, **options):
    return b"".join(cell for n, row in enumerate(rows) for cell in align(row, top - step * n, **options))


def cells(text):
    return [[cell.strip() for cell in line.split("|")] for line in text.splitlines() if line.count("|") > 2]


BY_COLUMNS = b"".join(at(x, 700 - 18 * n, r[c]) for c, x in enumerate(LEFTS) for n, r in enumerate([HEADER, *ROWS]))
PARTICULARS = at(40, 736, "Titular: Ana") + at(335, 736, "Cuenta 12") + at(40, 718, "Saldo") + at(340, 718, "100,00")
STATEMENTS = {
    "on the left": pdf(page([HEADER, *ROWS])),
    "on the right": pdf(page([HEADER, *ROWS], right)),
    "written by columns": pdf(BY_COLUMNS),
    "under its particulars": pdf(PARTICULARS + page([HEADER, *ROWS], right)),
    "sideways": pdf(b"0 1 -1 0 800 0 cm " + page([HEADER, *ROWS], right), rotate=90),
    "upside down": pdf(b"-1 0 0 -1 595 842 cm " + page([HEADER, *ROWS])),
    "under a watermark": pdf(page([HEADER, *ROWS]) + b"q .8 .6 -.6 .8 200 600 cm " + at(0, 0, "COPIA", 60) + b"Q"),
    "typed with spaces": pdf(
        b"".join(
            at(40, 700 - 12 * n, "{:7}{:18}{:>8} {:>7} {:>8}".format(*row), font="M")
            for n, row in enumerate([HEADER, *ROWS])
        )
    ),
}


@pytest.mark.parametrize("how", STATEMENTS)
def test_each_amount_of_a_statement_stays_under_its_heading(how):
    (text,) = texts(STATEMENTS[how], "pdf")
    assert cells(text) == [HEADER, *ROWS] and "no es seguro" not in text


@pytest.mark.parametrize("align", [left, right])
@pytest.mark.parametrize("shift", [0, 25])
def test_a_page_with_no_header_and_only_credits_follows_the_page_before(align, shift):
    first, second = texts(pdf(page([HEADER, *ROWS], align), page(ROWS[::2], align, shift=shift)), "pdf")
    assert cells(second) == [HEADER, *ROWS[::2]] and "sigue la tabla" in second and "sigue" not in first


def test_the_top_of_a_page_is_not_taken_for_the_header_of_the_rows_under_it():
    top = at(40, 720, "Banco Sur") + at(480, 720, "Extracto")
    second = texts(pdf(page([HEADER, *ROWS]), top + page(ROWS[::2])), "pdf")[1]
    assert second.startswith("Banco Sur | Extracto\n") and cells(second) == [HEADER, *ROWS[::2]]


def test_headings_on_the_right_of_amounts_on_the_left():
    header = b"".join(at(x + 55 * (x > 200), 718, text) for x, text in zip(LEFTS, HEADER, strict=True))
    assert cells(texts(pdf(header + page(ROWS)), "pdf")[0]) == [HEADER, *ROWS]


def test_a_column_that_is_empty_throughout_keeps_its_place():
    assert cells(texts(pdf(page([HEADER, *ROWS[::2]], right)), "pdf")[0]) == [HEADER, *ROWS[::2]]


def test_wrapped_and_overlong_descriptions_do_not_move_an_amount():
    rows = [
        HEADER,
        ROWS[1],
        ["", "de marzo", "", "", ""],
        ["04/03", "Transferencia de un nombre larguísimo", *ROWS[2][2:]],
    ]
    assert cells(texts(pdf(page(rows, step=12)), "pdf")[0]) == rows


def test_an_amount_centred_beside_a_wide_wrapped_text_keeps_its_column():
    wrapped = at(100, 685, "m" * 44, font="M") + at(470, 679, "9,00") + at(100, 673, "de marzo")
    header = at(40, 700, "Día") + at(100, 700, "Concepto") + at(400, 700, "Debe") + at(470, 700, "Haber")
    last = at(40, 655, "06/03", font="M") + at(73, 655, "Compra grande", font="M") + at(400, 655, "5,00")
    rows = cells(texts(pdf(header + wrapped + last), "pdf")[0])
    assert rows[2] == ["", "", "", "9,00"] and rows[-1] == ["06/03", "Compra grande", "5,00", ""]


def test_rulings_part_cells_that_all_but_touch():
    walls = b"".join(b"%d 660 m %d 712 l S " % (x, x) for x in (38, 59, 150))
    rows = b"".join(
        at(40, y, number) + at(61, y, name) for y, number, name in ((700, "120", "uva"), (682, "350", "té"))
    )
    assert texts(pdf(b".2 w " + walls + rows), "pdf") == ["120 | uva\n350 | té"]


def test_amounts_that_no_heading_accounts_for_are_called_doubtful():
    moved = b"".join(
        at(x, 700 - 18 * n, r[c]) for n, r in enumerate(ROWS) for c, x in enumerate((20, 200, 330, 430, 540))
    )
    assert "no es seguro" in texts(pdf(page([HEADER, *ROWS]), moved), "pdf")[1]


def test_two_columns_of_prose_and_a_list_are_no_table():
    lines = [(x, 700 - 12 * n, f"{PROSE} {x}-{n}") for x in (40, 320) for n in range(8)]
    items = at(40, 500, "•") + at(60, 500, "pan") + at(40, 488, "•") + at(60, 488, "leche")
    (text,) = texts(pdf(b"".join(at(*line) for line in lines) + items), "pdf")
    assert text.splitlines() == [*(line[2] for line in lines), "• pan", "• leche"]


def test_raised_struck_and_stacked_text_is_written_as_such():
    power = at(40, 700, "10", font="M") + at(52, 704, "3", 6, "M") + at(62, 700, "litros", font="M")
    struck = at(40, 650, "plazo 30 60", font="M") + b"76 653 12 .5 re f "
    third = at(40, 600, "un", font="M") + at(60, 604, "1", 7, "M") + at(60, 596, "3", 7, "M") + b"60 602 4.2 .4 re f "
    underlined = at(40, 550, "total", font="M") + b"40 548 30 .5 re f "
    assert texts(pdf(power + struck + third + underlined), "pdf") == [
        "10³ litros\nplazo [tachado: 30] 60\nun 1/3\ntotal"
    ]


def test_what_a_reviewer_struck_and_where_a_link_leads():
    marks = [
        "<</Subtype/StrikeOut/Rect[40 698 58 708]/QuadPoints[40 708 58 708 40 698 58 698]>>",
        f"<</Subtype/Link/Rect[87 697 120 710]/A<</S/URI/URI({LINK})>>>>",
    ]
    (text,) = texts(pdf(at(40, 700, "900 700 pagar", font="M"), annotations=marks), "pdf")
    assert text == f"[tachado: 900] 700 pagar\n[enlace] pagar ({LINK})"


def test_too_many_pages_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "PDF_PAGES", 2)
    assert "tiene 3 páginas, y leo hasta 2" in extract(pdf("a", "b", "c"), "pdf")["problem"]
