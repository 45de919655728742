import pytest

from tests.support.models import calls

EXPENSES = "Fecha;Comercio;Importe\n" + "".join(
    f"{n % 28 + 1:02}/{n % 12 + 1:02}/2027;{('Súper Sol', 'Farmacia')[n % 5 == 0]};1.000,10\n" for n in range(3_000)
)
MARCH = "SELECT sum(importe) AS total FROM datos WHERE comercio LIKE '%super%' AND fecha LIKE '2027-03%'"


@pytest.mark.both_backends
def test_a_sum_is_worked_out_over_the_whole_file_and_its_query_is_shown(world):
    (world.workspace / "gastos.csv").write_text(EXPENSES + "Total;;3.000.300,00\n", "cp1252")
    world.model.will(calls("query_table", sql=MARCH), "Gastaste $ 200.020.")

    heard = world.send("/askfile gastos.csv ¿cuánto gasté en el súper en marzo?")

    excerpt, result = (prompt.last for prompt in world.model.prompts)
    assert "- importe (número)" in excerpt and "«Súper Sol»" in excerpt and "usa query_table" in excerpt
    assert "total\n200020\n" in result
    assert f"Calculé sobre `gastos.csv`: `{MARCH}`" in heard and "Dejé fuera la fila 3002" in heard


def test_queryfile_needs_no_model(world):
    (world.workspace / "Gastos de marzo.csv").write_text("a;b\nx;1.250\ny;2")

    assert "- b (número): de 2 a 1250" in world.send("/queryfile gastos")
    assert "```\nb\n1.25\n```" in world.send(
        "/queryfile Gastos de marzo.csv SELECT b FROM datos WHERE a = ‘X’ decimal=punto"
    )
    assert "Ninguna fila" in world.send("/queryfile gastos SELECT sum(b) FROM datos WHERE a = 'z'")
    assert "No pude hacer esa consulta: solo se puede leer" in world.send("/queryfile gastos DROP TABLE datos")
    assert "fuera del workspace" in world.send("/queryfile ../gastos.csv")
