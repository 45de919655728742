"""Searching the web, and the news."""

import re
from typing import Any

from pydantic import Field

from houdi.actions import listing
from houdi.actions.action import Action, Arguments, Done, Prepared
from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.base.markdown import block, plain
from houdi.chats.events import Invocation
from houdi.chats.risk import Risk
from houdi.features.web import links, news, phrases, results
from houdi.features.web.results import Result
from houdi.features.web.search import Query, search
from houdi.features.web.settings import WebSettings, browsing_is_off
from houdi.features.web.suggestions import learn
from houdi.spanish.countries import SPANISH_SPEAKING, country_named, country_of
from houdi_common.limits import web as limits
from houdi_common.text import fold

_HOW_TO_GO_ON = "Abre un enlace con `/webopen N`, o pide más con /webmore."


class Search(Arguments):
    query: str = Field(min_length=1, max_length=limits.QUERY_CHARS)
    page: int = Field(1, ge=1, le=limits.RESULT_PAGES)


class News(Arguments):
    topic: str = Field("", max_length=limits.QUERY_CHARS, description="Vacío: los titulares del país.")
    days: int = Field(7, ge=1, le=30, description="Antigüedad máxima.")
    country: str = Field("", max_length=30, description="Código ISO, si no es el de la persona.")
    page: int = Field(1, ge=1, le=limits.RESULT_PAGES)


def found_for(ctx: Context, text: str, page: int = 1) -> list[Result]:
    count = ctx.settings(WebSettings).web_search_max_results
    query = Query(ctx.settings.mask(" ".join(text.split())), count, country_of(ctx.settings, ctx.zone), page)
    return ctx.step.remembering(f"search#{ctx.call.number}", lambda: search(ctx.services, query))


def prepare_search(ctx: Context, args: Search) -> Prepared[Search]:
    return Prepared(args, f"Buscar en la web:\n\n{block(args.query)}")


def search_web(ctx: Context, args: Search) -> Done:
    found = found_for(ctx, args.query, args.page)
    if not found:
        nothing = f"No encontré resultados para «{plain(args.query)}». Prueba con otras palabras."
        return Done(nothing if args.page == 1 else "No hay más resultados.")
    return _listed(ctx, f"Resultados para «{plain(args.query)}»", found, "web.search", args)


def prepare_news(ctx: Context, args: News) -> Prepared[News]:
    country = country_named(args.country) or args.country.upper()
    if country and not re.fullmatch("[A-Z]{2}", country):
        raise Refusal(f"No conozco el país «{plain(args.country)}». Usa su código de dos letras, como `country=AR`.")
    preview = f"Buscar noticias sobre:\n\n{block(args.topic)}" if args.topic else "Buscar los titulares del día"
    return Prepared(args.model_copy(update={"country": country}), preview, guarded=bool(args.topic))


def latest_news(ctx: Context, args: News) -> Done:
    topic = ctx.settings.mask(" ".join(args.topic.split()))
    named = country_named(topic)
    country = named or args.country or country_of(ctx.settings, ctx.zone)
    query = Query(
        "" if named else topic, ctx.settings(WebSettings).web_search_max_results, country, args.page, args.days
    )
    found = ctx.step.remembering(f"news#{ctx.call.number}", lambda: news.latest(ctx.services, query))
    if args.page == 1 and _is_own_request(ctx, topic):
        learn(ctx, topic)
    where = f" de {SPANISH_SPEAKING[country]}" if country in SPANISH_SPEAKING else ""
    subject = f" sobre «{plain(query.text)}»" if query.text else where
    if not found:
        period = "las últimas 24 horas" if args.days == 1 else f"los últimos {args.days} días"
        return Done(f"No encontré noticias{subject} en {period}." if args.page == 1 else "No hay más noticias.")
    return _listed(ctx, f"Noticias{subject}", found, "web.news", args)


def _is_own_request(ctx: Context, topic: str) -> bool:
    """A topic that the model took from a page must not become an interest."""
    message = ctx.turn.message
    said = set(re.findall(r"\w+", fold(message.text))).issuperset(re.findall(r"\w+", fold(topic)))
    return message.origin == "user" and message.remember and (said or ctx.call.asked_by != "model")


def _listed(ctx: Context, title: str, found: list[Result], action: str, args: Search | News) -> Done:
    following = Invocation(action=action, args={**args.model_dump(), "page": args.page + 1})
    links.show(ctx, found, following if args.page < limits.RESULT_PAGES else None)
    page = f" (página {args.page})" if args.page > 1 else ""
    text = f"{title}{page}:\n\n{results.numbered(found, ctx.now)}\n\n{_HOW_TO_GO_ON}"
    return Done(text, for_model=results.for_model(found, ctx.now), content="outside")


def more(ctx: Context, args: Arguments) -> Done:
    shown, following = listing.last(ctx), links.of(ctx.chat).more
    if not (shown and shown.kind == links.LINK):
        raise Refusal("No hay una búsqueda reciente que continuar. Empieza una con `/web CONSULTA`.")
    if following is None:
        return Done("No hay más resultados.")
    if following.action == "web.news":
        return latest_news(ctx, News.model_validate(following.args))
    return search_web(ctx, Search.model_validate(following.args))


ACTIONS: list[Action[Any]] = [
    Action(
        name="web.search",
        domain="web",
        summary="Busca en la web",
        arguments=Search,
        risk=Risk.READ,
        prepare=prepare_search,
        run=search_web,
        slash=["/web <consulta:query...>"],
        examples=[
            "busca en internet cambios de Node.js v24",
            "busca precio bitcoin hoy",
            "quiero links sobre ollama en docker",
            "buscame en la web horarios del subte",
            "googleá receta de pastel de choclo",
            "busca requisitos del pasaporte mexicano en internet",
            "pasame enlaces sobre paneles solares",
            "averiguá la cotización del dólar blue",
            "busca en google cómo renovar el DNI",
        ],
        counterexamples=[
            "busca el archivo de ventas",
            "busca en mis correos la factura",
            "busca eso en internet",
            "busca en internet el dólar y mandáselo a Ana",
        ],
        hear=phrases.hear_search,
        tool="search_web",
        description="Busca en la web: hechos actuales, precios, lo que no sepas. Cita las fuentes con su enlace.",
        offered_if_room=True,
        needs=browsing_is_off,
        guarded=True,
        working="Buscando",
    ),
    Action(
        name="web.news",
        domain="web",
        summary="Muestra las noticias más recientes, del país o de un tema",
        arguments=News,
        risk=Risk.READ,
        prepare=prepare_news,
        run=latest_news,
        slash=["/news [tema:topic...] [days=7] [country=AR]", "/noticias [tema:topic...] [days=7] [country=AR]"],
        examples=[
            "dime noticias interesantes del mundo cripto",
            "contame últimas noticias de política argentina",
            "¿cuáles son las noticias de hoy?",
            "noticias de Chile",
            "¿qué está pasando en el mundo?",
            "dame los titulares del día",
            "últimas noticias sobre el litio",
            "¿hay noticias sobre el paro de transporte?",
            "quiero ver las noticias deportivas",
            "léeme las noticias de México de esta semana",
            "¿qué hay de nuevo en las noticias?",
        ],
        counterexamples=[
            "tengo buenas noticias",
            "¿hay noticias de mi pedido?",
            "¿tenés noticias de Juan?",
            "mandame las noticias todos los días a las 8",
            "¿qué está pasando en el servidor?",
        ],
        hear=phrases.hear_news,
        tool="search_news",
        needs=browsing_is_off,
        guarded=True,
        working="Buscando noticias",
    ),
    Action(
        name="web.more",
        domain="web",
        summary="Muestra más resultados de la última búsqueda",
        arguments=Arguments,
        risk=Risk.READ,
        run=more,
        slash=["/webmore"],
        hear=phrases.hear_more,
        needs=browsing_is_off,
        working="Buscando",
    ),
]
