"""A reply as Telegram's HTML."""

from html import escape

from houdi.chats import markup
from houdi.chats.markup import Mark, Runs

TEXT_CHARS = 4096
_MARKED_UP_BYTES = 32_768
_TAGS = {"bold": "b", "italic": "i", "strike": "s", "code": "code", "pre": "pre", "quote": "blockquote"}


def chunks(runs: Runs) -> list[Runs]:
    return [*markup.split(runs, TEXT_CHARS, _load)]


def html(runs: Runs) -> str:
    return markup.write(runs, lambda text, _: escape(text, quote=False), _wrap)


def units(text: str) -> int:
    """UTF-16 units. There are never fewer than characters, so a text fits whichever of the two is counted."""
    return len(text.encode("utf-16-le")) // 2


def _load(runs: Runs) -> float:
    """Also as plain text, which is what is sent if the HTML is refused."""
    return max(units(markup.unmarked(runs)) / TEXT_CHARS, len(html(runs).encode()) / _MARKED_UP_BYTES)


def _wrap(mark: Mark, text: str) -> str:
    if mark.kind == "link":
        return f'<a href="{escape(mark.value, quote=False)}">{text}</a>'
    if mark.kind == "pre" and mark.value:
        text = f'<code class="language-{mark.value}">{text}</code>'
    return f"<{_TAGS[mark.kind]}>{text}</{_TAGS[mark.kind]}>"
