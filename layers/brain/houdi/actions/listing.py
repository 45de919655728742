"""The last numbered list and the last object that a chat was shown, so that "el 2" and "borralo" mean something."""

from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.chats.chat import Slot
from houdi_common.limits import host as limits


class Listing(Slot):
    NAME = "listing"

    kind: str
    """What its items name: `file`, `task`, `mail`, `link`…"""
    items: list[str]
    person: str
    at: float


def show(ctx: Context, kind: str, items: list[str]) -> None:
    ctx.chat.keep(Listing(kind=kind, items=items[: limits.LISTING_ENTRIES], person=ctx.person.id, at=ctx.now))


def last(ctx: Context) -> Listing | None:
    listing = ctx.chat.slot(Listing)
    fresh = listing and listing.person == ctx.person.id and ctx.now - listing.at < limits.LISTING_SECONDS
    return listing if fresh else None


def pick(ctx: Context, kind: str, reference: str) -> str | None:
    """The item that `reference` numbers. None if it is not a number, or the last list was not of this kind."""
    listing, number = last(ctx), reference.removeprefix("#")
    if not (number.isdecimal() and len(number) <= 4 and listing and listing.kind == kind):
        return None
    if not 1 <= int(number) <= len(listing.items):
        raise Refusal(f"No hay un número {number}: la última lista llega hasta el {len(listing.items)}.")
    return listing.items[int(number) - 1]


class Focus(Slot):
    NAME = "focus"

    kind: str
    item: str
    person: str
    at: float


def focus_on(ctx: Context, kind: str, item: str) -> None:
    ctx.chat.keep(Focus(kind=kind, item=item, person=ctx.person.id, at=ctx.now))


def focus(ctx: Context) -> Focus | None:
    last_object = ctx.chat.slot(Focus)
    fresh = last_object and last_object.person == ctx.person.id and ctx.now - last_object.at < limits.LISTING_SECONDS
    return last_object if fresh else None
