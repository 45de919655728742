"""What a search finds, and how it is shown."""

import html
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from urllib.parse import quote, urlsplit

from houdi.base.markdown import plain
from houdi_common.limits import web as limits
from houdi_common.records import Record
from houdi_common.text import fold, shorten, well_formed

_TAG = re.compile(r"</?(?:a|b|i|p|em|br|span|strong|font|mark)\b[^<>]*>")


class Result(Record):
    title: str
    url: str
    excerpt: str = ""
    source: str = ""
    """The publisher's name."""
    published_at: float | None = None
    publisher_url: str = ""
    """Set when `url` is an aggregator's, which leads to the article only in a browser."""

    @property
    def headline(self) -> str:
        """The same for one story under two addresses."""
        return " ".join(re.findall(r"\w+", fold(self.title)))


def found(
    title: str | None, url: str | None, excerpt: str | None = "", date: str | None = None, source: str = ""
) -> Result | None:
    """A result from a service's own fields, or None if it has no address that could be opened."""
    url = well_formed(url or "").strip()
    if not site_of(url) or len(url) > limits.URL_CHARS or not url.lower().startswith(("http://", "https://")):
        return None
    return Result(
        title=one_line(title or "", 200) or site_of(url),
        url=url,
        excerpt=one_line(excerpt or "", 600),
        source=one_line(source, 60) or site_of(url),
        published_at=_instant(date or ""),
    )


def distinct(results: Iterable[Result | None]) -> list[Result]:
    by_url: dict[str, Result] = {}
    for result in filter(None, results):
        by_url.setdefault(result.url.partition("#")[0].rstrip("/"), result)
    return list(by_url.values())


def one_line(text: str, limit: int) -> str:
    words = html.unescape(_TAG.sub("", well_formed(text[: 20 * limit]))).split()
    return shorten("".join(filter(str.isprintable, " ".join(words))), limit)


def site_of(url: str) -> str:
    try:
        return (urlsplit(url).hostname or "").removeprefix("www.")
    except ValueError:
        return ""


def link(title: str, url: str) -> str:
    """Markdown that neither the title nor the address can break out of."""
    label = plain(title).replace("]", "\\]")
    return f"[{label}]({quote(url, safe='%/:?#@!$&*+,;=~[]')})"


def line(result: Result, now: float) -> str:
    age = [_ago(now - result.published_at)] if result.published_at else []
    return " · ".join([link(result.title, result.url), plain(result.source), *age])


def numbered(results: list[Result], now: float, *, excerpts: bool = True) -> str:
    rows = []
    for number, result in enumerate(results, 1):
        rows.append(f"{number}. {line(result, now)}")
        if excerpts and result.excerpt:
            rows[-1] += f"  \n{' ' * len(f'{number}. ')}{plain(shorten(result.excerpt, 220))}"
    return "\n".join(rows)


def for_model(results: list[Result], now: float) -> str:
    def entry(number: int, result: Result) -> str:
        age = f", {_ago(now - result.published_at)}" if result.published_at else ""
        return f"[{number}] {result.title} ({result.source}{age})\n{result.url}\n{result.excerpt}".strip()

    return "\n\n".join(entry(number, result) for number, result in enumerate(results, 1))


def _ago(seconds: float) -> str:
    if seconds < 3600:
        return f"hace {max(int(seconds // 60), 1)} min"
    if seconds < 48 * 3600:
        return f"hace {int(seconds // 3600)} h"
    days = int(seconds // 86_400)
    return (
        f"hace {days} días" if days < 60 else f"hace {days // 30} meses" if days < 730 else f"hace {days // 365} años"
    )


def _instant(date: str) -> float | None:
    from email.utils import parsedate_to_datetime

    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        try:
            moment = parse(date)
            return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
        except (ValueError, OverflowError):
            continue
    return None
