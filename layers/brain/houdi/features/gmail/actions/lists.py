"""Numbered lists of mail and of drafts, a page at a time."""

from datetime import datetime, time, timedelta
from typing import Any, Literal

from pydantic import Field

from houdi.actions import listing
from houdi.actions.action import Action, Arguments, Done
from houdi.actions.context import Context
from houdi.actions.slash import unquote
from houdi.base.errors import Refusal
from houdi.chats.chat import Slot
from houdi.chats.events import Button
from houdi.chats.risk import Risk
from houdi.features.gmail import mailbox
from houdi.features.gmail.actions.declaring import ON_THE_ACCOUNT
from houdi.features.gmail.conversation import DRAFT, MAIL, from_sender, gmail_of, page_size, row, show_list
from houdi.features.gmail.phrases import reading
from houdi.features.gmail.phrases.words import ONE, SHOW
from houdi.spanish.hearing import matching
from houdi_common.limits import gmail as limits
from houdi_common.limits import host as host_limits

Period = Literal["today", "yesterday", "week"]

_UNFILTERED = (
    "_El permiso de Gmail solo alcanza a los metadatos y no deja buscar, así que esta lista no aplica tu búsqueda. "
    "Amplíalo con `houdi gmail login`._"
)


class Paging(Slot):
    NAME = "gmail-paging"

    kind: str
    query: str = ""
    limit: int
    token: str = ""
    last: str = ""
    """The last id shown, to tell that the chat's list is still this one."""


class Some(Arguments):
    limit: int | None = Field(None, ge=1, le=limits.LISTED_MAILS)


class Search(Some):
    query: str = Field(
        "", max_length=1_000, description="Búsqueda de Gmail: is:unread, subject:, in:sent… Vacía: bandeja de entrada."
    )
    sender: str = Field("", max_length=300, description="Nombre o dirección del remitente.")
    period: Period | None = None


def search(ctx: Context, args: Search) -> Done:
    # Quotes around operators only group them for the command; around words, they ask for that phrase.
    query = unquote(args.query) if ":" in args.query else args.query
    terms = [query, from_sender(ctx, args.sender), _dates(ctx, args.period)]
    just_checking = not args.sender and (not query or (query == "is:unread" and ctx.call.asked_by == "router"))
    query = " ".join(filter(None, [*terms, "in:inbox" if just_checking else ""]))
    return _page(ctx, Paging(kind=MAIL, query=query, limit=page_size(ctx, args.limit)), [])


def drafts(ctx: Context, args: Some) -> Done:
    return _page(ctx, Paging(kind=DRAFT, limit=page_size(ctx, args.limit)), [])


def more(ctx: Context, args: Arguments) -> Done:
    paging, shown = ctx.chat.slot(Paging), listing.last(ctx)
    if not (paging and shown and shown.items[-1:] == [paging.last]):
        raise Refusal("No hay una lista de correos que continuar. Pide una con `/gmail list`.")
    if not paging.token:
        return Done("No hay más en esa lista.")
    fits = len(shown.items) + paging.limit <= host_limits.LISTING_ENTRIES
    return _page(ctx, paging, shown.items if fits else [])


def _page(ctx: Context, paging: Paging, before: list[str]) -> Done:
    if paging.kind == DRAFT:
        page = mailbox.drafts(gmail_of(ctx), paging.limit, paging.token)
    else:
        page = mailbox.search(gmail_of(ctx), paging.query, paging.limit, paging.token)
    items = [*before, *page.mails]
    show_list(ctx, paging.kind, items)
    notes = [_UNFILTERED] if page.unfiltered else []
    if not page.mails:
        return Done("\n\n".join(["No hay más en esa lista." if before else _nothing(paging), *notes]))
    ctx.chat.keep(paging.model_copy(update={"token": page.next, "last": items[-1]}))
    rows = "\n".join(row(ctx, n, id_, mail) for n, (id_, mail) in enumerate(page.mails.items(), len(before) + 1))
    noun = "borrador" if paging.kind == DRAFT else "correo"
    hint = f"Para abrir uno: «lee el {noun} {len(before) + 1}»." + (" Hay más: `/gmail more`." if page.next else "")
    return Done(
        "\n\n".join([rows, *notes, hint]),
        for_model="\n\n".join(
            [rows, *notes, "Si los muestras, conserva estos números." + " Hay más." * bool(page.next)]
        ),
        buttons=[Button(label="Ver más", command="/gmail more")] if page.next else [],
        content="outside",
    )


def _nothing(paging: Paging) -> str:
    if paging.kind == DRAFT:
        return "No tienes borradores."
    usual = {
        "in:inbox": "No hay correos en tu bandeja de entrada.",
        "is:unread in:inbox": "No tienes correos sin leer.",
    }
    return usual.get(paging.query, "No encontré correos con esa búsqueda.")


def _dates(ctx: Context, period: Period | None) -> str:
    """In seconds, because Gmail reads a bare date in California's zone."""
    if period is None:
        return ""
    today = datetime.combine(datetime.fromtimestamp(ctx.now, ctx.zone), time(), ctx.zone)
    start = today - timedelta(days={"today": 0, "yesterday": 1, "week": today.weekday()}[period])
    return f"after:{start.timestamp():.0f}" + (f" before:{today.timestamp():.0f}" if period == "yesterday" else "")


ACTIONS: list[Action[Any]] = [
    Action(
        **ON_THE_ACCOUNT,
        name="gmail.list",
        summary="Lista o busca correos",
        arguments=Search,
        risk=Risk.READ,
        run=search,
        slash=["/gmail list [consulta:query...] [limit=10]"],
        tool="gmail_search",
        hear=reading.listing,
        examples=[
            "mostrame los ultimos correos no leídos",
            "¿tengo correos nuevos?",
            "revisá mi mail",
            "checa mi correo",
            "¿me llegó algún mail de Ana?",
            "muéstrame los últimos 5 correos",
            "¿qué hay en mi bandeja de entrada?",
            "fijate si me llegó algún mail",
            "enséñame los correos de hoy",
            "¿me ha llegado algún correo de Marta esta semana?",
            "¿cuántos mails tengo sin leer?",
            "busca correos sobre la factura",
            "lee mis correos",
            "correos con adjuntos de ayer",
            "¿hay algún correo electrónico nuevo?",
            "comprueba mis emails",
        ],
        counterexamples=[
            "¿cuál es el correo de Ana?",
            "dame el mail de Pedro",
            "¿a qué hora abre el correo?",
            "odio revisar el correo",
            "recordame revisar el correo mañana",
            "¿cómo funciona el correo electrónico?",
            "revisa mi correo todos los días a las 8",
        ],
    ),
    Action(
        **ON_THE_ACCOUNT,
        name="gmail.more",
        summary="Sigue con la última lista de correos",
        arguments=Arguments,
        risk=Risk.READ,
        run=more,
        slash=["/gmail more"],
        tool="gmail_more",
        hear=reading.more,
        examples=["mostrame más correos", "más correos", "dame más mails", "ver más correos"],
    ),
    Action(
        **ON_THE_ACCOUNT,
        name="gmail.draft.list",
        summary="Lista los borradores",
        arguments=Some,
        risk=Risk.READ,
        run=drafts,
        slash=["/gmail draft list [limit=10]", "/gmail drafts [limit=10]"],
        tool="gmail_list_drafts",
        hear=matching(
            rf"(?:{SHOW} |que |tengo )?(?:mis |los )?borradores(?: del? {ONE})?(?: tengo)?(?: en (?:el |mi )?{ONE})?"
        ),
        examples=[
            "mostrame mis borradores",
            "lista los borradores de gmail",
            "¿qué borradores tengo?",
            "¿tengo borradores en el correo?",
            "enséñame los borradores",
            "checa mis borradores de correo",
            "ver borradores",
            "dame los borradores del mail",
        ],
        counterexamples=["mostrame los borradores de habilidades"],
    ),
]
