"""Markdown for a terminal, with rich. Line breaks and angle brackets are kept, as they are in a chat."""

from markdown_it import MarkdownIt
from rich.markdown import Markdown

from houdi.chats.paths import keep_paths

_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["strikethrough", "table"])
_PARSER.inline.ruler.before("escape", "paths", keep_paths)


def rendered(text: str) -> Markdown:
    markdown = Markdown("", hyperlinks=False, code_theme="ansi_dark")
    markdown.parsed = _PARSER.parse(text)
    for child in (child for token in markdown.parsed for child in token.children or ()):
        if child.type == "softbreak":
            child.type = "hardbreak"
    return markdown
