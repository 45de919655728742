"""Explaining, beside the newest message, the tools that it is likely to need."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from houdi.actions import tools
from houdi.actions.action import Action
from houdi.actions.catalog import catalog_of
from houdi.actions.context import Context
from houdi.chats import in_view
from houdi_common.limits import core as limits
from houdi_common.text import fold

_HEADING = f"Herramientas que pueden servir, con `{tools.USE_TOOL}`:"
_MOST_TOOLS = 3
_READ_CHARS = 500
_FOLLOW_UP_WORDS = 15
"""A message up to this long may be about whatever the last turn did."""
_STEM = re.compile(r"\b\w{4}")


def lines(ctx: Context, indexed: Sequence[Action[Any]], room: int) -> list[str]:
    """Those that fit in `room` characters of JSON, the most like the message first."""
    is_short = len(ctx.turn.message.text.split(maxsplit=_FOLLOW_UP_WORDS)) <= _FOLLOW_UP_WORDS
    just_used = in_view.current(ctx.step).actions if is_short else []
    actions = catalog_of(ctx.services).actions
    domains = {*ctx.turn.domains, *(actions[name].domain for name in just_used if name in actions)}
    said = _stems(ctx.turn.message.text[:_READ_CHARS])
    near = (action for action in indexed if action.domain in domains)
    shared = {action: said & _stems(" ".join([action.summary, *action.examples])) for action in near}
    sharers = Counter(stem for stems in shared.values() for stem in stems)
    likeness = {
        action: sum(1 / sharers[stem] for stem in sorted(stems)) + (action.name in just_used) / 2
        for action, stems in shared.items()
    }
    # The index is enough for a tool that nothing points to, unless its domain has hardly any other.
    is_few = len(likeness) <= _MOST_TOOLS
    likely = sorted((a for a in likeness if likeness[a] or is_few), key=lambda a: -likeness[a])[:_MOST_TOOLS]
    chosen, room = [], min(room, limits.TOOL_GUIDE_CHARS) - len(_HEADING)
    for action in likely:
        line = "- " + tools.explained(tools.offered(ctx, action))
        if (size := len(json.dumps(line))) <= room:
            chosen.append(line)
            room -= size
    return [_HEADING, *chosen] if chosen else []


def _stems(text: str) -> set[str]:
    return set(_STEM.findall(fold(text)))
