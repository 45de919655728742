import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from houdi import app
from houdi.base.transaction import Transaction
from houdi.models import gateway
from houdi.models.budget import USAGE
from houdi.models.messages import Request, Usage, UserMessage
from houdi.models.prices import DOLLAR, in_dollars, price_of
from houdi_common.ports import INBOX
from tests.support.http import Response
from tests.support.models import Fails, Says
from tests.support.waiting import eventually

QUESTION = "cuéntame algo interesante"


def using(prompt_tokens, completion_tokens):
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": completion_tokens}
    return Response({"choices": [{"message": {"content": "Hola."}, "finish_reason": "stop"}], "usage": usage})


def test_twenty_concurrent_chats_cannot_pass_the_cap(world):
    """Each call costs a dollar, and none is answered until every chat has either called or been refused."""
    world.configure(OPENAI_MAX_OUTPUT_TOKENS="1000")
    world.send("/usage price gpt-6-luna 0 1000")
    everyone_tried = threading.Event()
    world.model.otherwise = lambda prompt: everyone_tried.wait(120) and using(1, 1000)
    for chat in range(1, 21):
        world.post(QUESTION, chat=chat)
    leases = [world.ports.queue(INBOX).receive() for _ in range(20)]

    def invoke(lease):
        world.backend.deliver(app.build(world.services.settings, world.ports, world.clock), INBOX, lease)

    with ThreadPoolExecutor(20) as pool:
        invocations = [pool.submit(invoke, lease) for lease in leases]
        eventually(lambda: len(world.model.prompts) + sum(one.done() for one in invocations) == 20, 120)
        everyone_tried.set()

    heard = [world.heard(chat) for chat in range(1, 21)]
    assert [one.result() for one in invocations] == [None] * 20
    assert len(world.model.prompts) == sum("Hola." in one for one in heard) == 5
    assert sum("presupuesto diario" in one and one.status == "failed" for one in heard) == 15
    assert USAGE.of_today(world.services)["held"] == USAGE.of_today(world.services)["spent"] == 5 * DOLLAR


def test_a_day_of_spending_from_the_warning_to_the_cap_and_past_midnight(world):
    world.configure(OPENAI_MAX_OUTPUT_TOKENS="1000", HOUDI_DAILY_BUDGET_USD="10")
    world.send("/usage price gpt-6-luna 0 1000")
    world.model.otherwise = using(1, 1000)

    warnings = ["80 %" in world.send(QUESTION) for _ in range(10)]
    assert warnings == [False] * 7 + [True, False, False]
    assert "No queda presupuesto diario para llamar al modelo: van US$ 10,00 de US$ 10,00" in world.send(QUESTION)
    assert "sigo vivo" in world.send("/exec echo sigo vivo")

    world.send("/usage reset")
    assert "No hay llamadas" in world.send("/usage")
    assert "No queda presupuesto" in world.send(QUESTION)

    assert "US$ 11,50" in world.send("/budget US$ 11,5")
    assert "Hola." in world.send(QUESTION)
    assert "US$ 10,00." in world.send("/budget reset")

    world.wait(9 * 3600)  # 23:20 in Santiago, and already tomorrow in UTC.
    assert "No queda presupuesto" in world.send(QUESTION)
    world.wait(3600)
    assert world.send(QUESTION).replies == ["Hola."]
    usage = world.send("/usage")
    assert "- 11/03/2027: 1 llamada" in usage
    assert "- 10/03/2027: 1 llamada" in usage


def test_usage_shows_tokens_and_cost_and_survives_a_restart(world):
    world.model.will(Fails(400), "Uno.", "Dos.", "Tres.")
    world.send(QUESTION)
    world.send(QUESTION)
    world.send("/model set openai/gpt-6.2-sol")
    world.send(QUESTION)
    gateway.complete(world.services, Request("gpt-6-luna", "Resume.", [UserMessage(text="x")], 99, purpose="summary"))
    world.configure()

    usage = world.send("/usage")
    assert "3 llamadas · 3.000 tokens de entrada (1.200 en caché) y 150 de salida · US$ 0,00192" in usage
    assert "- `gpt-6-luna`: 2 llamadas · 2.000 tokens de entrada (800 en caché) y 100 de salida · US$ 0,000178" in usage
    assert "- resúmenes: 1 llamada" in usage
    assert "Reservado" not in world.send("/budget")
    for top in ("top1", "1", "TOP 1"):
        assert "gpt-6-luna" not in world.send(f"/usage {top}")


def test_an_unknown_price_is_shown_as_unknown_counts_against_the_cap_and_can_be_set(world):
    world.configure(OPENAI_MODEL="qwen3:8b")
    world.model.otherwise = "Hola."
    world.send(QUESTION)
    assert "50 de salida · costo desconocido" in world.send("/usage")
    assert "Gastado hoy: US$ 0,00375" in world.send("/budget")

    world.send("/budget 0")
    assert "`/usage price qwen3:8b 0 0`" in world.send(QUESTION)
    world.send("/usage price qwen3:8b 0 0")
    assert "Hola." in world.send(QUESTION)
    world.send("/usage price reset qwen3:8b")
    assert "No queda presupuesto" in world.send(QUESTION)


def test_an_amount_that_is_not_one_changes_nothing(world):
    for amount, words in (("-1", "al menos 0"), ("mucho", "un número"), ("nan", "un número"), ("1.000", "de miles")):
        assert words in world.send(f"/budget {amount}")
    assert "de US$ 5,00" in world.send("/budget")


def test_a_server_that_reports_no_usage_still_spends(model, services_with):
    services = services_with(**model.variables())
    model.will(using(0, 0))
    gateway.complete(services, Request("gpt-6-luna", "x" * 3000, [UserMessage(text="hola")], 99))
    assert 100_000 < USAGE.of_today(services)["spent"] < 120_000


@pytest.mark.parametrize(
    ("name", "usage", "dollars"),
    [
        ("gpt-6-luna", Usage(100_000, 50_000, 0, 10_000), 0.0105),
        ("claude-sonnet-5-5", Usage(100_000, 0, 100_000, 0), 0.25),
        ("claude-haiku-5-5", Usage(100_000), 0.01),
        ("claude-haiku-5-5", Usage(200_000), 0.1),
        ("gemini-3.5-flash-lite", Usage(0, 0, 0, 100_000), 0.25),
        ("text-embedding-3-small", Usage(100_000), 0.002),
    ],
)
def test_prices_come_from_the_catalogue_once_a_day(services_with, monkeypatch, name, usage, dollars):
    services = services_with(OPENAI_BASE_URL="http://localhost:4000/v1")
    price = price_of(services, Transaction(services.store), name)
    monkeypatch.delattr("genai_prices.calc_price")

    assert price.cost(usage) == round(dollars * DOLLAR)
    assert price_of(services, Transaction(services.store), name) == price


def test_small_amounts_keep_their_digits():
    amounts = (0, 89_000, 3_750_000, 250_000_000, 12_340_000_000)
    assert [in_dollars(a) for a in amounts] == ["US$ 0,00", "US$ 0,000089", "US$ 0,00375", "US$ 0,25", "US$ 12,34"]


def test_eco_lowers_one_chats_cap_and_gives_way_when_reasoning_uses_it_up(world):
    world.model.will("Breve.", "Normal.", Says(ending="cut"), "Con más espacio.", "Normal.")
    assert "activado en este chat: respuestas breves, con un tope de 1024" in world.send("/eco ON")
    world.send(QUESTION)
    world.send(QUESTION, chat=2)
    assert world.send(QUESTION).replies == ["Con más espacio."]
    world.configure(HOUDI_ECO_MODE_DEFAULT="true")
    assert "desactivado" in world.send("/eco off")
    world.send(QUESTION)

    prompts = world.model.prompts
    assert [prompt.body["max_completion_tokens"] for prompt in prompts] == [1024, 4096, 1024, 4096, 4096]
    assert ["Modo ECO" in prompt.system for prompt in prompts] == [True, False, True, True, False]
    assert "ECO activado" in world.send("/eco status", chat=3)
