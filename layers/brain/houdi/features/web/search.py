"""Web search, through whichever engines are configured, or DuckDuckGo when none is."""

from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import parse_qs, urlsplit

from pydantic import AliasChoices, Field

from houdi.base.services import Services
from houdi.features.web.results import Result, distinct, found, site_of
from houdi.features.web.settings import WebSettings
from houdi.net.service import Service, ServiceFailed
from houdi_common.records import Record

_BAD_KEY = "rechazó la clave. Revisa `{}`."
_NO_CREDIT = "dice que se agotó el cupo de tu plan."
_BLOCKED = (
    "está rechazando las búsquedas automáticas. Prueba más tarde, o configura un buscador: "
    "`TAVILY_API_KEY`, `BRAVE_API_KEY` o `SEARXNG_BASE_URL`."
)
TAVILY = Service("Tavily", {401: _BAD_KEY.format("TAVILY_API_KEY"), 432: _NO_CREDIT, 433: _NO_CREDIT})
BRAVE = Service("Brave", {**dict.fromkeys((401, 403, 422), _BAD_KEY.format("BRAVE_API_KEY")), 402: _NO_CREDIT})
SEARXNG = Service("SearXNG", {403: "rechazó la consulta. Agrega `json` a `search.formats` en su `settings.yml`."})
DUCKDUCKGO = Service("DuckDuckGo", dict.fromkeys((202, 403, 418, 429), _BLOCKED))

_MOST_AT_ONCE = 20
_BRAVE_COUNTRIES = ("AR", "CL", "ES", "MX", "US")
_DUCKDUCKGO_COUNTRIES = ("AR", "CL", "CO", "ES", "MX", "PE", "VE")


@dataclass(frozen=True)
class Query:
    text: str
    count: int
    country: str | None = None
    page: int = 1
    days: int | None = None
    """Only news, about this recent."""

    @property
    def period(self) -> str | None:
        if self.days is None:
            return None
        return "day" if self.days <= 1 else "week" if self.days <= 7 else "month"

    def page_of(self, results: list[Result]) -> list[Result]:
        return results[(self.page - 1) * self.count : self.page * self.count]


def search(services: Services, query: Query) -> list[Result]:
    """From the first engine that answers. Whoever configured one never has their searches sent to another."""
    settings = services.settings(WebSettings)
    choices = (
        (_tavily, settings.tavily_api_key),
        (_brave, settings.brave_api_key),
        (_searxng, settings.searxng_base_url),
    )
    failures = []
    for engine in [engine for engine, configured in choices if configured] or [_duckduckgo]:
        try:
            return engine(services, query)
        except ServiceFailed as failure:
            failures.append(str(failure))
    raise ServiceFailed("\n\n".join(failures))


class _Hit(Record):
    title: str | None = None
    url: str | None = None
    text: str | None = Field(None, validation_alias=AliasChoices("content", "description"))
    date: str | None = Field(None, validation_alias=AliasChoices("published_date", "page_age", "publishedDate"))


class _Hits(Record):
    results: list[_Hit]

    def usable(self) -> list[Result]:
        return distinct(found(hit.title, hit.url, hit.text, hit.date) for hit in self.results)


class _BraveAnswer(Record):
    web: _Hits | None = None
    """Absent when nothing was found."""


def _tavily(services: Services, query: Query) -> list[Result]:
    settings = services.settings(WebSettings)
    news = {"topic": "news", "time_range": query.period} if query.period else {}
    # It has no paging, so a later page is the end of a longer answer.
    body = {"query": query.text, "max_results": min(query.count * query.page, _MOST_AT_ONCE), **news}
    headers = {"Authorization": f"Bearer {settings.tavily_api_key}"}
    url = f"{settings.tavily_base_url}/search"
    return query.page_of(
        TAVILY.ask(services, "POST", url, _Hits.model_validate_json, json=body, headers=headers).usable()
    )


def _brave(services: Services, query: Query) -> list[Result]:
    settings = services.settings(WebSettings)
    params: dict[str, object] = {"q": query.text, "count": query.count, "search_lang": "es"}
    params |= {"offset": query.page - 1} if query.page > 1 else {}
    params |= {"country": query.country} if query.country in _BRAVE_COUNTRIES else {}
    params |= {"freshness": f"p{query.period[0]}"} if query.period else {}
    headers = {"X-Subscription-Token": settings.brave_api_key, "Accept": "application/json"}
    url = f"{settings.brave_base_url}/res/v1/web/search"
    answer = BRAVE.ask(services, "GET", url, _BraveAnswer.model_validate_json, params=params, headers=headers)
    return answer.web.usable()[: query.count] if answer.web else []


def _searxng(services: Services, query: Query) -> list[Result]:
    url = f"{services.settings(WebSettings).searxng_base_url}/search"
    news = {"categories": "news", "time_range": query.period} if query.period else {}

    def engine_page(number: int) -> list[Result]:
        params = {"q": query.text, "format": "json", "pageno": number, **news}
        return SEARXNG.ask(services, "GET", url, _Hits.model_validate_json, params=params).usable()

    return _gathered(query, engine_page)


def _duckduckgo(services: Services, query: Query) -> list[Result]:
    url = f"{services.settings(WebSettings).duckduckgo_base_url}/html/"
    region = f"{query.country}-es".lower() if query.country in _DUCKDUCKGO_COUNTRIES else "wt-wt"
    form = {"q": query.text, "kl": region, **({"df": query.period[0]} if query.period else {})}

    def engine_page(number: int) -> list[Result]:
        """A later page is asked for with the form that the one before it gave. Any other way marks us as a bot."""
        nonlocal form
        if not form:
            return []
        results, form = DUCKDUCKGO.ask(services, "POST", url, _read_duckduckgo, data=form)
        return results

    return _gathered(query, engine_page)


def _gathered(query: Query, engine_page: Callable[[int], list[Result]]) -> list[Result]:
    """For engines whose pages have a size of their own, which is taken to be no smaller than ours."""
    results: list[Result] = []
    for number in range(1, query.page + 1):
        before, results = len(results), distinct([*results, *engine_page(number)])
        if len(results) == before or len(results) >= query.page * query.count:
            break
    return query.page_of(results)


def _read_duckduckgo(body: bytes) -> tuple[list[Result], dict[str, str]]:
    """The results, and the fields of the form that leads to the next page, if there is one."""
    from trafilatura import load_html

    page = load_html(body.decode(errors="replace"))
    if page is None:
        raise ValueError("not HTML")
    if page.find_class("anomaly-modal__modal"):
        raise ServiceFailed(f"{DUCKDUCKGO.name} {_BLOCKED}")
    results = []
    for entry in page.find_class("result"):
        for anchor in entry.find_class("result__a")[:1]:
            url = anchor.get("href", "")
            url = parse_qs(urlsplit(url).query).get("uddg", [url])[0]
            excerpt = " ".join(snippet.text_content() for snippet in entry.find_class("result__snippet"))
            if "result--ad" not in entry.classes and site_of(url) != "duckduckgo.com":
                results.append(found(anchor.text_content(), url, excerpt))
    forms = page.xpath("//form[.//input[@name='vqd']][not(.//input[@value='Previous'])]")
    fields = forms[-1].xpath(".//input[@name]") if forms else []
    return distinct(results), {field.get("name"): field.get("value", "") for field in fields}
