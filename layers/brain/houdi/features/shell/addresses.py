"""The names and URLs that the person has given, which are all that a look may reach beyond its own host."""

import re

from houdi.actions.catalog import catalog_of
from houdi.actions.context import Context
from houdi.chats.chat import Slot
from houdi.chats.events import Status
from houdi.policy import assistants
from houdi_common.limits import host as limits

_ADDRESS = re.compile(
    r"(?<![\w./@-])(?:https?://[\w.\[\]:-]+|(?:[A-Za-z0-9_-]{1,63}\.){1,10}[A-Za-z0-9-]{1,63}(?::\d+)?|localhost(?::\d+)?)"
    r"""(?:[/?][^\s"'`<>|«»]*)?"""
)
_LONGEST = 500


class Given(Slot):
    NAME = "given-addresses"

    addresses: list[str]


def given(ctx: Context) -> list[str]:
    kept = [name for find in catalog_of(ctx.services).all(lambda feature: feature.addresses) for name in find(ctx)]
    return list(dict.fromkeys([*_with_typed(ctx), *kept]))


def keep_typed(ctx: Context, status: Status) -> None:
    if addresses := _with_typed(ctx):
        ctx.chat.keep(Given(addresses=addresses))


def _with_typed(ctx: Context) -> list[str]:
    if assistants.is_asking(ctx):
        return []
    words = (word for word in ctx.turn.message.text.split() if len(word) <= _LONGEST)
    typed = [found.rstrip(".,;:!?)") for word in words for found in _ADDRESS.findall(word)]
    earlier = (ctx.chat.slot(Given) or Given(addresses=[])).addresses
    return list(dict.fromkeys([*typed, *earlier]))[: limits.GIVEN_ADDRESSES]
