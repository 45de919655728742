"""Putting other people's text into a reply so that it stays text. Replies are CommonMark."""

import re

from houdi_common.text import visible

# Only what could really be markup where it stands, so that the source stays readable in a terminal or a log.
_INLINE = re.compile(r"[\\`*\[]|(?<![^\W_])_|_(?![^\W_])|~(?=~)|<(?=[A-Za-z0-9/!?])|&(?=#?\w+;)")
_BLOCK = re.compile(r"(?m)^([ \t]*)(?=[>|]|#{1,6}(?:\s|$)|[-+](?:\s|$)|[-=]+[ \t]*$|[-:][-:| ]*\|)")
_NUMBERED = re.compile(r"(?m)^([ \t]*\d{1,9})(?=[.)](?:\s|$))")


def plain(text: str) -> str:
    escaped = _INLINE.sub(lambda match: "\\" + match[0], text)
    return _NUMBERED.sub(r"\1\\", _BLOCK.sub(r"\1\\", escaped))


def code(text: str) -> str:
    """Inline code, for a name, a path or a command. Control characters are spelled out."""
    text = visible(text) or " "
    ticks = "`" * (_longest_ticks(text) + 1)
    padding = " " if text[0] in "` " or text[-1] in "` " else ""
    return f"{ticks}{padding}{text}{padding}{ticks}"


def block(text: str) -> str:
    """A fenced block that nothing inside can close."""
    fence = "`" * max(_longest_ticks(text) + 1, 3)
    body = visible(text, keep="\n\t").rstrip("\n")
    return f"{fence}\n{body}\n{fence}"


def command_lines(commands: list[str]) -> str:
    """Only a command's first line has a `$`, so that no line inside one can pass for another command."""
    return "\n".join("$ " + visible(command.strip("\n"), keep="\n\t").replace("\n", "\n│ ") for command in commands)


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
