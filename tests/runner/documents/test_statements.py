"""Bank statements of two pages, in layouts drawn from a seed."""

import random

from tests.support.documents import at, pdf, texts

TITLES = ("Fecha", "Concepto", "Débito", "Crédito", "Saldo")
CONCEPTS = ("Luz", "Pago  tarjeta 4432", "Transferencia a Juan Pérez 12", "Compra")


class Statement:
    def __init__(self, seed):
        self.chance = chance = random.Random(seed)
        width, self.size = chance.choice([62, 75, 95]), chance.choice([7, 8, 9])
        self.edges = [20, chance.choice([60, 80]), *(260 + n * width for n in range(4))]
        self.of_headings, self.of_amounts = chance.choice([0, 0.5, 1]), chance.choice([0, 0.5, 1, 1])
        self.step, self.sign = self.size * chance.choice([1.2, 1.6, 2.4, 3]), chance.choice(["", "", "$ ", "-"])
        self.columns, self.movements = chance.choice([4, 5, 5]), []
        self.data = pdf(self.page(1, has_header=True), self.page(2, has_header=chance.random() < 0.5))

    def cell(self, column, y, text, towards_the_right=0):
        room = self.edges[column + 1] - self.edges[column] - 6 - 0.6 * self.size * len(text)
        return at(round(self.edges[column] + towards_the_right * room, 2), round(y, 2), text, self.size, "M")

    def amount(self):
        cents = self.chance.randrange(1, 10 ** self.chance.choice([3, 5, 6]))
        return f"{cents / 100:,.2f}".translate(str.maketrans(",.", ".,"))

    def page(self, number, has_header):
        chance = self.chance
        drawn = [at(20, 820, "Banco Sur", 12), at(480, 820, f"Hoja {number}"), at(20, 800, "Cuenta: 123-4")]
        drawn += [at(300, 800, "Período: 03/2027"), at(280, 20, str(number))]
        y, credits = chance.choice([785, 760]), chance.choice([0, 0.5, 0.5, 1])
        for column, title in enumerate(TITLES[: self.columns] if has_header else ()):
            drawn.append(self.cell(column, y, title, self.of_headings if column > 1 or self.of_headings < 1 else 0))
        for day in range(1, chance.choice([2, 3, 7, 13])):
            y -= self.step
            column, amount = 2 + (chance.random() < credits), self.sign + self.amount()
            drawn += [self.cell(0, y, f"{day:02}/03"), self.cell(1, y, chance.choice(CONCEPTS))]
            drawn += [self.cell(column, y, amount, self.of_amounts)]
            drawn += [self.cell(4, y, self.amount(), self.of_amounts)] * (self.columns > 4)
            self.movements.append((TITLES[column], amount))
            if chance.random() < 0.2:
                y -= 1.2 * self.size
                drawn.append(self.cell(1, y, "CUIT 20-1234"))
        return b"".join(drawn)


def movements(text):
    header = []
    for line in text.splitlines():
        cells = [cell.strip() for cell in line.split("|")]
        if "Débito" in cells:
            header = cells
        elif line[2:5] == "/03":
            yield from (
                (title, cell) for title, cell in zip(header, cells, strict=False) if title in TITLES[2:4] and cell
            )


def test_a_debit_is_never_read_as_a_credit_without_a_warning():
    misread = {}
    for seed in range(200):
        statement = Statement(seed)
        text = "\n".join(texts(statement.data, "pdf"))
        if list(movements(text)) != statement.movements:
            misread[seed] = text
    assert {seed: text for seed, text in misread.items() if "no es seguro" not in text} == {}
    assert len(misread) <= 4
