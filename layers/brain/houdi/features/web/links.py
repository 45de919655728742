"""The links that a chat has seen: the last results by number, and the addresses that need no approval."""

import re

from pydantic import Field

from houdi.actions import listing
from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.base.ids import digest
from houdi.chats.chat import Chat, Slot
from houdi.chats.events import Invocation, Status
from houdi.features.web.results import Result
from houdi_common.limits import web as limits

LINK = "link"
BARE_ADDRESS = (
    r"(?:www\.[a-z0-9.-]+|(?:[a-z0-9-]+\.)+(?:com|org|net|edu|gov|io|dev|info|ar|cl|mx|es|co|pe|uy))(?:/\S*)?"
)
_ADDRESS = re.compile(rf"https?://[^\s<>\"«»“”]+|(?<![\w@./-]){BARE_ADDRESS}(?!\w)", re.IGNORECASE)


class Links(Slot):
    NAME = "links"

    known: list[str] = Field(default_factory=list)
    """Digests of addresses exactly as a person or a search gave them, the newest last."""
    indirect: list[Result] = Field(default_factory=list)
    """Those of the last results whose address is an aggregator's."""
    more: Invocation | None = None
    """What gives their next page."""


def trimmed(address: str) -> str:
    """Without the punctuation of the sentence around it, and with a scheme."""
    address = address.strip().lstrip("<").rstrip(".,;:!?>'")
    while address.endswith(")") and address.count(")") > address.count("("):
        address = address[:-1].rstrip(".,;:!?")
    return address if re.match(r"(?i)[a-z][a-z0-9+.-]*:(?!\d)", address) else f"https://{address}"


def show(ctx: Context, results: list[Result], more: Invocation | None) -> None:
    links = admit(ctx.chat, [result.url for result in results])
    links.indirect, links.more = [result for result in results if result.publisher_url], more
    ctx.chat.keep(links)
    listing.show(ctx, LINK, [result.url for result in results])


def admit(chat: Chat, addresses: list[str]) -> Links:
    links = of(chat)
    links.known = list(dict.fromkeys(reversed([*links.known, *map(_mark, addresses)])))[: limits.KNOWN_LINKS][::-1]
    chat.keep(links)
    return links


def of(chat: Chat) -> Links:
    return chat.slot(Links) or Links()


def address_of(ctx: Context, reference: str) -> str:
    if not reference:
        last = listing.focus(ctx)
        if not (last and last.kind == LINK):
            raise Refusal("¿Qué página? Dame su dirección, o el número de un resultado.")
        return last.item
    if picked := listing.pick(ctx, LINK, reference):
        return picked
    if reference.removeprefix("#").isdecimal():
        raise Refusal("No tengo resultados recientes con ese número. Busca con `/web CONSULTA`, o dame la dirección.")
    return reference if _mark(reference) in of(ctx.chat).known else trimmed(reference)


def is_known(ctx: Context, address: str) -> bool:
    return _mark(address) in {*of(ctx.chat).known, *map(_mark, _typed(ctx))}


def keep_typed(ctx: Context, status: Status) -> None:
    if typed := _typed(ctx):
        admit(ctx.chat, typed)


def _typed(ctx: Context) -> list[str]:
    words = (word for word in ctx.turn.message.text.split() if "." in word or "://" in word)
    return [trimmed(url) for word in words if len(word) <= limits.URL_CHARS for url in _ADDRESS.findall(word)]


def _mark(address: str) -> str:
    return digest(address.removesuffix("/"))[:20]
