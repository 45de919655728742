"""Opening a page, and answering a question from several."""

from contextlib import suppress
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from pydantic import Field

from houdi.actions import listing
from houdi.actions.action import Action, Arguments, Consult, Done, Prepared
from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.base.markdown import block, plain
from houdi.chats.risk import Risk
from houdi.features.documents import material, passages
from houdi.features.documents.reading import DocumentSettings, extract, text_of
from houdi.features.web import links, news, phrases, results
from houdi.features.web.article import Article, article_of
from houdi.features.web.fetch import Fetcher
from houdi.features.web.results import Result
from houdi.features.web.searching import found_for
from houdi.features.web.settings import WebSettings, browsing_is_off
from houdi.net import guard, transfer
from houdi_common.jobs import files_prefix
from houdi_common.limits import web as limits
from houdi_common.text import shorten

_PREVIEW_CHARS = 3_000


class Page(Arguments):
    target: str = Field("", max_length=limits.URL_CHARS, description="La URL exacta, o el número del resultado.")
    question: str = Field("", max_length=4_000, description="Qué buscar en ella, si es larga.")


class Inquiry(Arguments):
    query: str = Field(min_length=1, max_length=limits.QUERY_CHARS)


def prepare_page(ctx: Context, args: Page) -> Prepared[Page]:
    address = links.address_of(ctx, args.target)
    guard.check_unresolved(guard.parse(address), ctx.settings(WebSettings).web_allowed_private_hosts)
    if ctx.settings.mask(address) != address:
        raise Refusal("Esa dirección lleva una de las claves de Houdi, así que no la abro.")
    resolved = args.model_copy(update={"target": address})
    return Prepared(resolved, f"Abrir esta dirección:\n\n{block(address)}", guarded=not links.is_known(ctx, address))


def open_page(ctx: Context, args: Page) -> Done | Consult:
    article = _article(ctx, args.target)
    listing.focus_on(ctx, links.LINK, args.target)
    if args.question or ctx.call.asked_by == "model":
        budget = ctx.settings(WebSettings).web_content_max_chars
        selection = passages.select(article.document, args.question.replace(args.target, " "), budget)
        page = material.quoted("pagina", f"{article.title}\n{args.target}", selection.text)
        source = "" if ctx.call.asked_by == "model" else f"Fuente: {results.link(article.title, args.target)}"
        return material.consult(ctx, "web", page, args.question, unread=selection.unread, say=source)
    text = "\n".join(section.text for section in article.document.sections).removeprefix(f"{article.title}\n")
    paragraphs = "\n\n".join(filter(None, map(str.strip, shorten(text, _PREVIEW_CHARS).split("\n"))))
    rest = "Es solo el comienzo. Dime «resúmela», o usa `/webopen N PREGUNTA`." if len(text) > _PREVIEW_CHARS else ""
    parts = (results.link(article.title, args.target), plain(paragraphs), rest, *passages.gaps(article.document))
    return Done("\n\n".join(filter(None, parts)), content="outside")


def _fetcher(ctx: Context) -> Fetcher:
    return Fetcher(ctx.settings(WebSettings), ctx.settings(DocumentSettings).houdi_doc_max_file_bytes)


def _article(ctx: Context, address: str) -> Article:
    blob = f"{files_prefix(ctx.host.name)}web-{ctx.turn.id}-{ctx.call.number}"
    name = shorten(PurePosixPath(guard.parse(address).path).name, 100) or results.site_of(address)
    # With a job, this is the replay after the runner read it, and it must not be fetched again.
    if not ctx.call.jobs:
        page = ctx.step.remembering(blob, lambda: _fetcher(ctx).fetch(_direct(ctx, address)))
        if not page.is_document:
            return article_of(page)
        ctx.services.blobs.put(blob, page.body)
    return Article(results.one_line(name, 100), text_of(ctx, extract(ctx, name, blob)))


def _direct(ctx: Context, address: str) -> str:
    story = next((story for story in links.of(ctx.chat).indirect if story.url == address), None)
    if story is None:
        return address
    if direct := news.article_behind(ctx.services, story):
        return direct
    raise Refusal(
        "Google Noticias solo deja llegar a esa nota desde un navegador, y no la encontré en el sitio del medio: "
        + results.link(story.title, story.url)
    )


def answer(ctx: Context, args: Inquiry) -> Done | Consult:
    found = found_for(ctx, args.query)
    if not found:
        return Done(f"No encontré fuentes sobre «{plain(args.query)}». Prueba con otras palabras.")
    links.show(ctx, found, None)
    texts = ctx.step.remembering(f"sources#{ctx.call.number}", lambda: _read_sources(ctx, found, args.query))
    entries = (
        f"[{number}] {result.title}\n{result.url}\n{text or '(solo el extracto del buscador) ' + result.excerpt}"
        for number, (result, text) in enumerate(zip(found, texts, strict=True), 1)
    )
    sources = material.quoted("fuentes", "Cita cada dato con el número de su fuente, así: [1].", "\n\n".join(entries))
    listed = f"Fuentes:\n\n{results.numbered(found, ctx.now, excerpts=False)}"
    return material.consult(ctx, "web", sources, args.query, say=listed)


def _read_sources(ctx: Context, found: list[Result], query: str) -> list[str]:
    """What the first pages say on it, fetched side by side. Empty for the rest, and for any that fails."""
    fetcher, opened = _fetcher(ctx), found[: limits.SOURCES_READ]
    share = ctx.settings(WebSettings).web_content_max_chars // (len(opened) + 1)
    fetches = [transfer.started(partial(fetcher.fetch, result.url)) for result in opened]
    texts = [""] * len(found)
    for place, fetch in enumerate(fetches):
        with suppress(Refusal):
            if not (page := fetch.result()).is_document:
                texts[place] = (
                    f"{found[place].excerpt}\n{passages.select(article_of(page).document, query, share).text}"
                )
    return texts


ACTIONS: list[Action[Any]] = [
    Action(
        name="web.open",
        domain="web",
        summary="Abre una página o un resultado; con una pregunta, la responde",
        arguments=Page,
        risk=Risk.READ,
        prepare=prepare_page,
        run=open_page,
        slash=["/webopen <n|url:target> [pregunta:question...]"],
        examples=[
            "abre https://nodejs.org/en/blog y resumilo",
            "abrí https://example.com/nota",
            "resumime https://example.com/informe.pdf",
            "lee esta página: https://example.com/ayuda",
            "¿de qué trata https://example.com/articulo?",
            "entra a www.example.com",
            "hazme un resumen de https://example.com/blog en 5 puntos",
            "analiza el artículo https://example.com/2027/economia",
        ],
        counterexamples=["descarga https://example.com/a.zip", "abre https://example.com y mandáselo a Ana"],
        hear=phrases.hear_page,
        tool="open_page",
        description="Lee una página web o un PDF en línea.",
        offered_if_room=True,
        needs=browsing_is_off,
        guarded=True,
        working="Leyendo la página",
    ),
    Action(
        name="web.ask",
        domain="web",
        summary="Busca, lee las fuentes y responde citándolas",
        arguments=Inquiry,
        risk=Risk.READ,
        run=answer,
        slash=["/webask <consulta:query...>"],
        needs=browsing_is_off,
        guarded=True,
        working="Leyendo las fuentes",
    ),
]
