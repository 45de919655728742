"""Recent news: Google News by country, completed by the search engine."""

import io
from urllib.parse import urlsplit

from houdi.base.services import Services
from houdi.features.web.results import Result, distinct, found, site_of
from houdi.features.web.search import Query, search
from houdi.features.web.settings import WebSettings
from houdi.net.service import Service, ServiceFailed
from houdi.spanish.countries import SPANISH_SPEAKING

GOOGLE_NEWS = Service("Google Noticias")
_EDITIONS = ("AR", "CL", "CO", "CU", "ES", "MX", "PE", "US", "VE")
_DEFAULT_EDITION = "US"
"""In Latin American Spanish, and of no one country's affairs."""


def latest(services: Services, query: Query, *, complete: bool = True) -> list[Result]:
    """The newest first. With no text, the country's headlines. Without `complete`, no paid search tops it up."""
    try:
        stories = _recent(services, query, _google_news(services, query))
    except ServiceFailed as failure:
        if not complete:
            raise
        try:
            return _recent(services, query, _searched(services, query))
        except ServiceFailed as second:
            raise ServiceFailed(f"{failure}\n\n{second}") from None
    if complete and query.text and query.page == 1 and len(stories) < query.count:
        try:
            stories = _recent(services, query, [*stories, *_searched(services, query)])
        except ServiceFailed:
            return stories
    return query.page_of(stories)


def article_behind(services: Services, story: Result) -> str | None:
    """The publisher's own address for a story that Google News links to, found by its headline."""
    site = site_of(story.publisher_url)
    results = search(services, Query(f"{story.title} {site}", count=10))
    words = set(story.headline.split())
    for result in results:
        same_site = f".{site_of(result.url)}".endswith(f".{site}")
        if same_site and 2 * len(words & set(result.headline.split())) >= len(words):
            return result.url
    return None


def _recent(services: Services, query: Query, stories: list[Result]) -> list[Result]:
    oldest = services.clock() - (query.days or 7) * 86_400
    fresh = [story for story in distinct(stories) if (story.published_at or oldest) >= oldest]
    fresh.sort(key=lambda story: -(story.published_at or 0))
    by_headline: dict[str, Result] = {}
    for story in fresh:
        by_headline.setdefault(story.headline, story)
    return list(by_headline.values())


def _searched(services: Services, query: Query) -> list[Result]:
    text = f"noticias {query.text or SPANISH_SPEAKING.get(query.country or '', 'de hoy')}"
    return search(services, Query(text, query.count, query.country, query.page, query.days or 7))


def _google_news(services: Services, query: Query) -> list[Result]:
    edition = query.country if query.country in _EDITIONS else _DEFAULT_EDITION
    language = "es" if edition == "ES" else "es-419"
    params = {"hl": language, "gl": edition, "ceid": f"{edition}:{language}"}
    # A country with no edition of its own is searched for by name.
    text = query.text or ("" if query.country in _EDITIONS else SPANISH_SPEAKING.get(query.country or "", ""))
    params |= {"q": f"{text} when:{query.days or 7}d"} if text else {}
    base = services.settings(WebSettings).google_news_base_url
    stories = GOOGLE_NEWS.ask(services, "GET", f"{base}/rss{'/search' if text else ''}", _read_feed, params=params)
    for story in stories:
        if (
            urlsplit(story.url).netloc not in (urlsplit(base).netloc, "news.google.com")
            or "/articles/" not in story.url
        ):
            story.publisher_url = ""
    return stories


def _read_feed(body: bytes) -> list[Result]:
    import feedparser

    # Given bytes, feedparser would try them as a file name first.
    feed = feedparser.parse(io.BytesIO(body), sanitize_html=False, resolve_relative_uris=False)
    if not feed.get("version"):
        raise ValueError("not a feed")
    stories = []
    for entry in feed.entries:
        publisher = entry.get("source", {})
        name = publisher.get("title", "")
        title = entry.get("title", "").removesuffix(f" - {name}")
        if story := found(title, entry.get("link"), "", entry.get("published"), name):
            stories.append(story.model_copy(update={"publisher_url": publisher.get("href", "")[:200]}))
    return stories
