"""Showing an answer while the model is still writing it. Telegram allows that in private chats."""

import time
from collections.abc import Callable

from houdi.chats import markup
from houdi_common.text import well_formed

_PAUSE_SECONDS = 1
_SHOWN_CHARS = 2_000


def writer(mask: Callable[[str], str], show: Callable[[str], object]) -> Callable[[str], None]:
    """Takes all the text so far, as often as it grows, and passes some of it to `show`."""
    not_before = 0.0

    def write(text: str) -> None:
        nonlocal not_before
        # The last word is held back: half of a secret could not be recognised and masked.
        whole_words = text[: max(text.rfind(" "), text.rfind("\n"), 0)]
        if time.monotonic() < not_before or not whole_words.strip():
            return
        show(markup.text_of(markup.parse(mask(well_formed(whole_words))))[-_SHOWN_CHARS:])
        not_before = time.monotonic() + _PAUSE_SECONDS

    return write
