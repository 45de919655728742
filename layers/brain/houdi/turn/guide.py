"""Explaining, beside the newest message, the tools that it is likely to need. The index is enough for the others."""

import json
from collections.abc import Sequence
from typing import Any

from houdi.actions import tools
from houdi.actions.action import Action
from houdi.actions.catalog import catalog_of
from houdi.actions.context import Context
from houdi.chats import in_view
from houdi.router.router import words_of
from houdi.router.routes import routes_of
from houdi_common.limits import core as limits

_HEADING = f"Herramientas que pueden servir, con `{tools.USE_TOOL}`:"
_MOST_TOOLS = 3
_FOLLOW_UP_WORDS = 15
"""A message up to this long may be about whatever the last turn did."""
_LEAST_LIKENESS = 0.075
"""To the nearest of an action's examples. Having just been used counts for as much."""


def lines(ctx: Context, indexed: Sequence[Action[Any]], room: int) -> list[str]:
    """As many as fit in `room` characters of JSON."""
    chosen, room = [], min(room, limits.TOOL_GUIDE_CHARS) - len(_HEADING)
    for action in _likely(ctx, indexed)[:_MOST_TOOLS]:
        line = "- " + tools.explained(tools.offered(ctx, action))
        if (size := len(json.dumps(line))) <= room:
            chosen.append(line)
            room -= size
    return [_HEADING, *chosen] if chosen else []


def _likely(ctx: Context, indexed: Sequence[Action[Any]]) -> list[Action[Any]]:
    """Of the domains that the message or the last turn points to, the most like the message first."""
    catalog, text = catalog_of(ctx.services), ctx.turn.message.text
    is_short = len(text.split(maxsplit=_FOLLOW_UP_WORDS)) <= _FOLLOW_UP_WORDS
    just_used = in_view.current(ctx.step).actions if is_short else []
    domains = {*ctx.turn.domains, *(action.domain for action in indexed if action.name in just_used)}
    near = [action for action in indexed if action.domain in domains]
    if len(near) <= _MOST_TOOLS:
        return near
    examples = routes_of(catalog).likeness(words_of(text)).example
    likeness = {a: examples.get(a.name, 0) + _LEAST_LIKENESS * (a.name in just_used) for a in near}
    return sorted((a for a in near if likeness[a] >= _LEAST_LIKENESS), key=lambda action: -likeness[action])
