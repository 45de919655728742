"""Open-Meteo, the search engines, Google News and a web site, on loopback. They refuse what the real ones document."""

import html
from datetime import UTC, date, datetime, timedelta
from email.utils import format_datetime
from urllib.parse import parse_qsl, quote

import pytest

from houdi_common.text import fold
from tests.support.http import FakeServer, Response

TAVILY_KEY, BRAVE_KEY = "tvly-key-for-tests", "brave-key-for-tests"
TODAY = date(2027, 3, 10)
PLACES = [
    dict(zip(("name", "admin1", "country", "country_code", "population", "latitude", "longitude"), row, strict=True))
    for row in (
        ("Córdoba", "Córdoba", "Argentina", "AR", 1_428_214, -31.41, -64.18),
        ("Córdoba", "Andalucía", "España", "ES", 328_428, 37.89, -4.77),
        ("Córdoba", "Veracruz", "México", "MX", 204_721, 18.88, -96.93),
        ("Madrid", "Cundinamarca", "Colombia", "CO", 50_437, 4.73, -74.26),
        ("Madrid", "Comunidad de Madrid", "España", "ES", 3_255_944, 40.42, -3.7),
        ("Santiago", "Región Metropolitana", "Chile", "CL", 4_837_295, -33.46, -70.65),
        ("Santiago de Compostela", "Galicia", "España", "ES", 95_092, 42.88, -8.55),
        ("Viña del Mar", "Valparaíso", "Chile", "CL", 294_551, -33.02, -71.55),
        ("Buenos Aires", "Buenos Aires", "Argentina", "AR", 13_076_300, -34.61, -58.38),
    )
]
_MOMENT = {
    "weather_code": 2,
    "temperature_2m": 21.4,
    "apparent_temperature": 20.2,
    "relative_humidity_2m": 40,
    "wind_speed_10m": 11.6,
    "precipitation_probability": 5,
}


def page(title, *paragraphs, head=""):
    body = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    return (
        f"<!doctype html><html><head>{head}<title>{title}</title><script>rastrear()</script></head><body>"
        '<nav><a href="/">Portada</a> <a href="/s">Suscríbete</a></nav>'
        f"<article><h1>{title}</h1>{body}</article><footer>Todos los derechos reservados</footer></body></html>"
    )


class FakeWeb(FakeServer):
    """Each service lives under a prefix of its own. Any other path is a page of `pages`."""

    def __init__(self):
        super().__init__()
        self.pages = {}
        self.hits = [(f"Resultado {n}", f"{self.url}/r{n}", f"Extracto {n}") for n in range(1, 13)]
        self.stories = []
        """Title, link, and when it was published."""
        self.broken = {}
        """By service, what it answers instead: a `Response`, or a function that gives one."""

    def variables(self):
        names = ("open_meteo", "open_meteo_geocoding", "tavily", "brave", "duckduckgo", "google_news")
        addresses = {f"{name.upper()}_BASE_URL": f"{self.url}/{name}" for name in names}
        return {**addresses, "WEB_ALLOWED_PRIVATE_HOSTS": self.url.removeprefix("http://")}

    def serve(self, path, body, content_type="text/html; charset=utf-8", **headers):
        self.pages[path] = Response(body, headers={"Content-Type": content_type, **headers})
        return self.url + path

    def asked(self, service):
        return [request for request in self.requests if request.path.startswith(f"/{service}/")]

    def respond(self, request):
        service, _, path = request.path[1:].partition("/")
        if broken := self.broken.get(service):
            return broken() if callable(broken) else broken
        answer = {
            ("GET", "open_meteo_geocoding", "v1/search"): self._places,
            ("GET", "open_meteo", "v1/forecast"): self._forecast,
            ("POST", "tavily", "search"): self._tavily,
            ("GET", "brave", "res/v1/web/search"): self._brave,
            ("GET", "searxng", "search"): self._searxng,
            ("POST", "duckduckgo", "html/"): self._duckduckgo,
            ("GET", "google_news", "rss"): self._news,
            ("GET", "google_news", "rss/search"): self._news,
        }.get((request.method, service, path))
        return answer(request) if answer else self.pages.get(request.path, Response("no existe", 404))

    def _places(self, request):
        name, country = fold(request.query["name"]), request.query.get("countryCode")
        assert 1 <= int(request.query["count"]) <= 100
        found = [p for p in PLACES if fold(p["name"]).startswith(name) and country in (None, p["country_code"])]
        return Response({"results": found} if found else {"generationtime_ms": 0.4})

    def _forecast(self, request):
        """It rains tomorrow, from 20:00. Each day is a degree warmer."""
        query, days = request.query, range(int(request.query["forecast_days"]))
        assert 1 <= len(days) <= 16 and abs(float(query["latitude"])) <= 90 and query["timezone"]
        dates = [str(TODAY + timedelta(n)) for n in days]
        daily = {
            "weather_code": [63 if n == 1 else 1 for n in days],
            "temperature_2m_min": [8.6 + n for n in days],
            "temperature_2m_max": [27.2 + n for n in days],
            "precipitation_probability_max": [85 if n == 1 else None if n > 13 else 5 for n in days],
            "wind_speed_10m_max": [14.0 for _ in days],
            "uv_index_max": [8.2 for _ in days],
            "sunrise": [f"{day}T07:38" for day in dates],
            "sunset": [f"{day}T20:09" for day in dates],
        }
        answer = {
            "current": {"time": f"{TODAY}T14:15", **{name: _MOMENT[name] for name in query["current"].split(",")}},
            "daily": {"time": dates, **{name: daily[name] for name in query["daily"].split(",")}},
        }
        if "hourly" in query:
            hours = [f"{day}T{hour:02}:00" for day in dates for hour in range(24)]
            wet = {**_MOMENT, "weather_code": 63, "precipitation_probability": 85}
            moments = [wet if 44 <= n < 48 else _MOMENT for n in range(len(hours))]
            answer["hourly"] = {"time": hours, **{n: [m[n] for m in moments] for n in query["hourly"].split(",")}}
        return Response(answer)

    def _listed(self, field, start, count):
        return [{"title": title, "url": url, field: text} for title, url, text in self.hits[start : start + count]]

    def _tavily(self, request):
        if request.headers.get("authorization") != f"Bearer {TAVILY_KEY}":
            return Response({"detail": {"error": "Unauthorized"}}, 401)
        body = request.json
        assert 0 < len(body["query"]) <= 400 and body["max_results"] <= 20
        assert body.get("time_range") in (None, "day", "week", "month", "year")
        return Response({"results": self._listed("content", 0, body["max_results"])})

    def _brave(self, request):
        if request.headers.get("x-subscription-token") != BRAVE_KEY:
            return Response({"type": "ErrorResponse"}, 401)
        count, offset = int(request.query["count"]), int(request.query.get("offset", 0))
        assert count <= 20 and offset <= 9 and request.query.get("freshness") in (None, "pd", "pw", "pm", "py")
        assert request.query.get("search_lang", "en") == "es"
        found = self._listed("description", offset * count, count)
        return Response({"type": "search", **({"web": {"results": found}} if found else {})})

    def _searxng(self, request):
        assert request.query["format"] == "json" and request.query["q"]
        found = self._listed("content", (int(request.query["pageno"]) - 1) * 7, 7)
        return Response({"results": [{**hit, "publishedDate": None} for hit in found]})

    def _duckduckgo(self, request):
        form = dict(parse_qsl(request.body.decode()))
        start, vqd = int(form.get("s", 0)), f"4-{len(form['q'])}"
        if start and form.get("vqd") != vqd:
            self.broken["duckduckgo"] = Response("", 202)  # From now on, this address is a bot's.
            return self.broken["duckduckgo"]
        entries = [("result result--ad", "Anuncio", "https://anuncio.example/", "Compra")]
        entries += [("result web-result", *hit) for hit in self.hits[start : start + 10]]
        rows = "".join(
            f'<div class="{kind}"><h2><a class="result__a" href="//duckduckgo.com/l/?uddg={quote(url, safe="")}'
            f'&amp;rut=1">{html.escape(title)}</a></h2><a class="result__snippet">{html.escape(text)}</a></div>'
            for kind, title, url, text in entries
        )
        for label, offset in (("Previous", start - 10), ("Next", start + 10)):
            if 0 <= offset < len(self.hits):
                fields = {"q": html.escape(form["q"]), "s": offset, "vqd": vqd}
                inputs = "".join(f'<input type="hidden" name="{name}" value="{v}">' for name, v in fields.items())
                rows += f'<form action="/html/" method="post"><input type="submit" value="{label}">{inputs}</form>'
        return Response(f"<!DOCTYPE html><html><head></head><body>{rows}</body></html>")

    def _news(self, request):
        assert request.query["ceid"] == f"{request.query['gl']}:{request.query['hl']}"
        assert ("q" in request.query) == request.path.endswith("search")
        items = "".join(
            f"<item><title>{html.escape(title)} - El Diario</title><link>{html.escape(link)}</link>"
            f"<pubDate>{format_datetime(datetime.fromtimestamp(at, UTC), usegmt=True)}</pubDate>"
            f'<source url="{self.url}">El Diario</source></item>'
            for title, link, at in self.stories
        )
        return Response(f'<?xml version="1.0" encoding="UTF-8"?><rss version="2.0"><channel>{items}</channel></rss>')


@pytest.fixture
def web(world):
    with FakeWeb() as fake:
        world.configure(**fake.variables())
        yield fake
