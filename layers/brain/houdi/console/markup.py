"""Houdi's Markdown as HTML. Raw HTML stays text, no image is fetched, and only web and mail addresses are links."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import groupby
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

_LINKABLE = re.compile(r"https?://|mailto:", re.IGNORECASE)
_TONES = {"✓": "ok", "⚠": "warn", "✗": "bad", "?": "idle"}
_MARKED = re.compile(f"<li>([{''.join(_TONES)}]) ")
"""A finding in a report."""
_DIFF = re.compile(r"^@@ |\A(?:---|\+\+\+) ", re.MULTILINE)
_DIFF_LINES = (("+++ /", "b"), ("--- /", "b"), ("@@", "i"), ("+", "ins"), ("-", "del"))
# A page has its own headings, and its policy forbids the inline styles that align cells.
_TAGS = {
    "heading_open": "<p><strong>",
    "heading_close": "</strong></p>",
    "table_open": '<div class="scroll" tabindex="0"><table>',
    "table_close": "</table></div>",
    "th_open": "<th>",
    "td_open": "<td>",
}


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return bool(_LINKABLE.match(url))


@lru_cache(maxsize=256)  # A chat is rendered again every second while Houdi works.
def html(markdown: str) -> Markup:
    rendered = _parser().render(markdown)
    return Markup(_MARKED.sub(lambda item: f'<li><span class="mark {_TONES[item[1]]}">{item[1]}</span> ', rendered))


def inline(markdown: str) -> Markup:
    return Markup(_parser().renderInline(markdown))


def diff(text: str) -> Markup:
    """Each line keeps its sign, so colour is never all that tells it."""

    def tag_of(line: str) -> str:
        return next((tag for start, tag in _DIFF_LINES if line.startswith(start)), "span")

    runs = groupby(text.rstrip("\n").split("\n"), tag_of)
    marked = "".join(f"<{tag}>{escape(chr(10).join(lines))}</{tag}>" for tag, lines in runs)
    return Markup(f'<pre class="diff">{marked}</pre>')


def _fence(renderer: Any, tokens: Sequence[Token], place: int, *_: object) -> str:
    text = tokens[place].content
    is_diff = tokens[place].info.strip() == "diff" or _DIFF.search(text)
    return str(diff(text)) if is_diff else f"<pre>{escape(text.rstrip())}</pre>"


def _tag(renderer: Any, tokens: Sequence[Token], place: int, *_: object) -> str:
    return _TAGS[tokens[place].type]


@cache
def _parser() -> MarkdownIt:
    parser = _Parser("commonmark", {"html": False, "breaks": True})
    parser.enable(["table", "strikethrough"]).disable(["image", "reference"])
    parser.add_render_rule("fence", _fence)
    for kind in _TAGS:
        parser.add_render_rule(kind, _tag)
    return parser
