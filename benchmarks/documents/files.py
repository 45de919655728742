"""Large files, generated from a seed."""

import gzip
import random
from datetime import date, timedelta

from tests.support.documents import at, docx, opendocument, paragraph, pdf, xlsx

WORDS = "el contrato las partes servicio plazo pago proveedor cliente obligación entrega acuerdo de la en que por con"
SHOPS = ("Súper Sol", "Farmacia Central", "Panadería López", "Estación Norte", "Librería", "Ferretería Sur")
TITLES = ("Fecha", "Comercio", "Detalle", "Comprobante", "Importe", "IVA")
MARCH = "SELECT sum(importe) FROM datos WHERE comercio LIKE '%super%' AND strftime('%m', fecha) = '03'"


def lines(count):
    chance, words = random.Random(1), WORDS.split()
    return [" ".join(chance.choices(words, k=14)) + "." for _ in range(count)]


def prose(pages):
    written = lines(45 * pages)
    return pdf(*("\n".join(written[n : n + 45]) for n in range(0, len(written), 45)))


def word(pages):
    return docx("".join(map(paragraph, lines(45 * pages))))


def expenses(count):
    """Each as its day, shop, detail, receipt and cents."""
    chance = random.Random(1)
    for n in range(count):
        day = date(2027, 1, 1) + timedelta(365 * n // count)
        yield day, chance.choice(SHOPS), f"Compra {chance.randrange(5_000)}", n, chance.randrange(100, 9_000_000)


def spent_in_march(count):
    return sum(cents for day, shop, *_, cents in expenses(count) if day.month == 3 and shop == SHOPS[0]) / 100


def spanish(cents):
    return f"{cents / 100:,.2f}".translate(str.maketrans(",.", ".,"))


def statement(pages):
    """Fifty rows a page, each a debit or a credit, and a header on the first page only."""
    places, drawn = (40, 100, 300, 390, 480), [[] for _ in range(pages)]
    drawn[0] = [
        at(x, 805, text, 9) for x, text in zip(places, ("Fecha", "Concepto", "Debe", "Haber", "Saldo"), strict=True)
    ]
    for day, shop, detail, n, cents in expenses(50 * pages):
        amounts = (spanish(cents), "") if n % 3 else ("", spanish(cents))
        cells = zip(places, (f"{day:%d/%m}", f"{shop} {detail}", *amounts, spanish(3 * cents)), strict=True)
        drawn[n // 50] += [at(x, 790 - 15 * (n % 50), text, 9) for x, text in cells if text]
    return pdf(*map(b"".join, drawn))


def csv(count):
    rows = (f"{d:%d/%m/%Y};{shop};{detail};{n};{spanish(cents)};21%" for d, shop, detail, n, cents in expenses(count))
    return "\r\n".join([";".join(TITLES), *rows]).encode("cp1252")


def workbook(count):
    def row(day, shop, detail, n, cents):
        serial = (day - date(1899, 12, 30)).days
        return [(serial, 14), shop, detail, (n, "00000000"), (cents / 100, '"$"#,##0.00'), (0.21, 9)]

    return xlsx("Gastos", [TITLES, *(row(*each) for each in expenses(count))])


def ods(count):
    def cell(text, value=""):
        return f"<table:table-cell {value}><text:p>{text}</text:p></table:table-cell>"

    def row(day, shop, detail, n, cents):
        numbers = ((f"{n:08}", n), (f"$ {spanish(cents)}", cents / 100), ("21 %", 0.21))
        first = cell(f"{day:%d/%m/%Y}", f'office:date-value="{day}"') + cell(shop) + cell(detail)
        return first + "".join(cell(text, f'office:value="{value}"') for text, value in numbers)

    rows = ["".join(map(cell, TITLES)), *(row(*each) for each in expenses(count))]
    body = "".join(f"<table:table-row>{cells}</table:table-row>" for cells in rows)
    return opendocument("spreadsheet", f'<table:table table:name="Gastos">{body}</table:table>')


def log(count):
    return gzip.compress(
        "".join(f"{d} {shop}[{n}]: {detail}\n" for d, shop, detail, n, _ in expenses(count)).encode(), 1
    )
