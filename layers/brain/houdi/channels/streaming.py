"""Showing an answer while the model is still writing it. Telegram allows that in private chats."""

import re
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from houdi.base.ids import shard
from houdi.channels.settings import TelegramSettings

if TYPE_CHECKING:
    from houdi.actions.context import Context

_PAUSE_SECONDS = 1
_SHOWN_CHARS = 2_000


def draft_writer(ctx: "Context") -> Callable[[str], None] | None:
    """Takes all the text so far, as often as it grows, and never raises. None where there are no drafts."""
    is_private = re.fullmatch(r"telegram:\d+(:\d+)?", ctx.chat.id)
    if not is_private or ctx.turn.message.origin != "user" or not ctx.settings(TelegramSettings).telegram_drafts:
        return None
    from houdi.channels.telegram.client import Client, address
    from houdi.chats import markup
    from houdi_common.text import well_formed

    draft = address(ctx.chat.id) | {"draft_id": shard(f"{ctx.turn.id}#{ctx.turn.rounds}", 2**31 - 1) + 1}
    not_before = 0.0

    def write(text: str) -> None:
        nonlocal not_before
        # The last word is held back: half of a secret could not be recognised and masked.
        whole_words = text[: max(text.rfind(" "), text.rfind("\n"), 0)]
        if time.monotonic() < not_before or not whole_words.strip():
            return
        shown = markup.text_of(markup.parse(ctx.settings.mask(well_formed(whole_words))))
        ctx.services.shared(Client).courtesy("sendMessageDraft", draft | {"text": shown[-_SHOWN_CHARS:]})
        not_before = time.monotonic() + _PAUSE_SECONDS

    return write
