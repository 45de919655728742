import re
import threading

import pytest
from markdown_it import MarkdownIt

from houdi.features.web import results
from tests.support.http import Response
from tests.support.web import BRAVE_KEY, TAVILY_KEY, page

HOUR = 3600


def use(world, web, engine):
    choices = {
        "tavily": {"TAVILY_API_KEY": TAVILY_KEY},
        "brave": {"BRAVE_API_KEY": BRAVE_KEY},
        "searxng": {"SEARXNG_BASE_URL": f"{web.url}/searxng"},
    }
    world.configure(**choices.get(engine, {}))


def numbers(heard):
    return [int(number) for number in re.findall(r"\[Resultado (\d+)\]", heard.text)]


@pytest.mark.parametrize("engine", ["tavily", "brave", "searxng", "duckduckgo"])
def test_every_engine_gives_numbered_pages_of_results_and_explains_its_failures(world, web, engine):
    use(world, web, engine)

    first = world.send("/web precio dolar oficial argentina hoy")

    assert f"1. [Resultado 1]({web.url}/r1)" in first and "Extracto 1" in first and "Anuncio" not in first
    assert numbers(first) == [1, 2, 3, 4, 5]
    assert numbers(world.send("/webmore")) == [6, 7, 8, 9, 10]
    assert numbers(world.send("más resultados")) == [11, 12]
    assert world.send("/webmore").text == "No hay más resultados."
    web.hits = []
    assert "No encontré resultados para «zzz»" in world.send("/web zzz")
    for status, cause, attempts in [(429, "limitando|automáticas", 1), (502, "error 502", 2)]:
        web.broken[engine], web.requests = Response("", status), []
        assert re.search(f"(?i){engine}.*({cause})", world.send("/web algo").text)
        assert len(web.requests) == attempts


def test_a_refused_key_is_named_and_the_next_engine_stands_in_but_never_an_unchosen_one(world, web):
    world.configure(TAVILY_API_KEY="una-clave-vieja")
    assert "Tavily rechazó la clave. Revisa `TAVILY_API_KEY`." in world.send("/web algo")
    use(world, web, "brave")
    assert numbers(world.send("/web algo")) == [1, 2, 3, 4, 5]
    assert web.asked("duckduckgo") == []


def test_plain_requests_search_with_no_model(world, web):
    use(world, web, "tavily")
    for request, query in {
        "busca en internet cambios de Node.js v24": "cambios de Node.js v24",
        "busca precio bitcoin hoy": "precio bitcoin hoy",
        "quiero links sobre ollama en docker": "ollama en docker",
        '/web "año & más" #1': '"año & más" #1',
    }.items():
        assert numbers(world.send(request)) == [1, 2, 3, 4, 5]
        assert web.requests[-1].json["query"] == query
    assert "hasta 400 caracteres" in world.send("/web " + "a" * 401)


def test_a_service_that_hangs_is_given_up_on(world, web):
    release = threading.Event()
    web.broken["duckduckgo"] = lambda: release.wait(30) and Response("")
    world.configure(WEB_FETCH_TIMEOUT_MS="200")
    try:
        assert "DuckDuckGo no respondió a tiempo" in world.send("/web algo")
        assert "Modelo" in world.send("/model")
    finally:
        release.set()


def test_browsing_can_be_turned_off(world, web):
    world.configure(ENABLE_WEB_BROWSE="false")
    for command in ("/web a", "/webask a", f"/webopen {web.url}", "/news", "/suggest now"):
        assert "ENABLE_WEB_BROWSE" in world.send(command)
    assert web.requests == []


def test_news_is_recent_newest_first_and_completed_by_the_search_engine(world, web):
    web.stories = [
        ("Ayer", "https://a.example/1", world.now - 20 * HOUR),
        ("Vieja", "https://a.example/2", world.now - 400 * HOUR),
        ("Recién", "https://a.example/3", world.now - HOUR),
        ("RECIEN", "https://b.example/3", world.now - 2 * HOUR),
    ]

    heard = world.send("dime noticias interesantes del mundo cripto")

    assert re.findall(r"\d\. \[(\w+)", heard.text) == ["Recién", "Ayer", "Resultado", "Resultado", "Resultado"]
    assert "El Diario · hace 1 h" in heard
    assert web.asked("google_news")[0].query == {"q": "cripto when:7d", "hl": "es-419", "gl": "CL", "ceid": "CL:es-419"}


def test_news_follows_the_country_and_the_period_that_were_asked_for(world, web):
    web.stories = [(f"Nota {n}", f"https://a.example/{n}", world.now - n * HOUR) for n in range(1, 9)]
    for request, edition, query in [
        ("contame últimas noticias de política argentina", "CL", "política argentina when:7d"),
        ("noticias de España", "ES", None),
        ("noticias de Uruguay de hoy", "US", "Uruguay when:1d"),
        ("/news litio days=2 country=ar", "AR", "litio when:2d"),
    ]:
        assert "Nota 5" in world.send(request)
        assert (web.requests[-1].query["gl"], web.requests[-1].query.get("q")) == (edition, query)
    assert "1. [Nota 6]" in world.send("/webmore")


def test_when_google_news_fails_the_search_engine_gives_the_news(world, web):
    use(world, web, "tavily")
    web.broken["google_news"] = Response("<html>captcha</html>")
    assert numbers(world.send("/news litio")) == [1, 2, 3, 4, 5]
    assert web.requests[-1].json["topic"] == "news"
    web.broken["tavily"] = Response("", 432)
    assert "se agotó el cupo" in world.send("/news litio")


def test_a_google_news_link_is_opened_at_its_publisher(world, web):
    link = f"{web.url}/google_news/rss/articles/CBMi"
    web.stories = [("Sube el litio", link, world.now - 60), ("Otra cosa", link + "2", world.now - 90)]
    web.hits = [("Sube el litio | El Diario", web.serve("/litio", page("Litio", "La tonelada subió un 4 %.")), "")]
    world.send("/news")

    assert "La tonelada subió un 4 %." in world.send("abre la primera")
    assert "desde un navegador" in world.send("/webopen 2")


def test_a_result_cannot_write_markdown_of_its_own():
    result = results.found("a](https://malo.example) <b>**b**</b>\n# c", "https://a.example/x_(y)) z", "![i](//m)")
    rendered = MarkdownIt().render(results.numbered([result], 0))
    assert re.findall(r'<(?:a href|img src)="([^"]*)"', rendered) == ["https://a.example/x_%28y%29%29%20z"]
    assert "<strong>" not in rendered
    assert results.found("x", "javascript:alert(1)") is None
