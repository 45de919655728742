from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from houdi import app
from houdi.router.router import Router, Situation

NOW = datetime(2027, 3, 10, 14, 20, tzinfo=ZoneInfo("America/Santiago"))
URL = "https://example.com/a"


def heard(text):
    return [(call.action.name, call.args) for call in Router(app.catalog()).route(text, Situation(NOW)).calls]


@pytest.mark.parametrize(
    ("text", "action", "args"),
    [
        ("qué noticias hay de Chile", "web.news", {"topic": "Chile"}),
        ("¿qué pasó hoy con el dólar?", "web.news", {"topic": "dólar", "days": 1}),
        ("novedades de inteligencia artificial", "web.news", {"topic": "inteligencia artificial"}),
        ("noticias de las últimas 48 horas", "web.news", {"days": 2}),
        ("noticias de los últimos 3 días sobre litio", "web.news", {"topic": "litio", "days": 3}),
        (f"abre {URL} y dime cuánto cuesta", "web.open", {"target": URL, "question": "cuánto cuesta"}),
        (f"{URL} resumilo", "web.open", {"target": URL, "question": "resumilo"}),
        ("leé la página 3 de contrato.pdf", "documents.read", {"path": "contrato.pdf", "pages": "3"}),
        ("lee contrato.pdf y decime el plazo", "documents.ask", {"path": "contrato.pdf", "question": "el plazo"}),
        ("agregá a mis intereses astronomía", "interests.add", {"topic": "astronomía"}),
    ],
)
def test_everyday_requests(text, action, args):
    assert heard(text) == [(action, args)]


@pytest.mark.parametrize(
    ("text", "where"),
    [
        ("resumí brevemente contrato.pdf", {"path": "contrato.pdf"}),
        ("resumime las páginas 3 a 5 de contrato.pdf", {"path": "contrato.pdf", "pages": "3-5"}),
        ("resumime el pdf del contrato", {"path": "contrato"}),
        ("según contrato.pdf, cuánto es el alquiler", {"path": "contrato.pdf"}),
        ("cuál es el total en ventas.xlsx", {"path": "ventas.xlsx"}),
    ],
)
def test_a_question_about_a_document_names_just_the_file(text, where):
    assert heard(text) == [("documents.ask", {**where, "question": text})]


@pytest.mark.parametrize(
    "text",
    [
        "¿hay noticias de Juan?",
        "novedades del pedido",
        "qué pasa con nginx",
        "noticias de la semana pasada",
        "noticias del lunes",
        "cuántas líneas hay en contrato.pdf",
        "cuando termines guardalo en informe.pdf",
        "resumime el documento anterior",
        "resumime el pdf del correo",
        "lee contrato.pdf y decime el plazo y mandáselo a Ana",
    ],
)
def test_what_may_mean_something_else_is_left_to_the_model(text):
    assert heard(text) == []


def test_setiembre_is_a_month():
    def heard(month):
        (call,) = Router(app.catalog()).route(f"¿va a llover en Lima el 15 de {month}?", Situation(NOW)).calls
        return str(call.args).replace(month, "")

    assert heard("setiembre") == heard("septiembre") and "'Lima'" in heard("setiembre")
