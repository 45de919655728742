"""The markup that WhatsApp and Slack share: `*bold*`, `_italic_`, `~strike~` and backticks, with no way to escape."""

import re

from houdi.chats.markup import Mark, Marks

_SYMBOLS = {"bold": "*", "italic": "_", "strike": "~", "code": "`"}
_INVISIBLE = "\u200b"
_SYMBOL = re.compile(r"[*_~`]")
_PAIRED = re.compile(r"(?<![^\s(\[¿¡«\"'])([*_~`])(?=[^\s*_~`][^\n]{0,300}?(?<=\S)\1(?!\w))")
_WORD = re.compile(r"(?<![^\s(«])[\w./~-]*[\w/](?=[.,:;?!)»]*(?!\S))")
_FRAGILE_PATH = re.compile(r"/_+[^\W_]+_+(?![^\W_])|^__\w+__\.py")
"""Such as `app/__init__.py`, which would turn italic. As code it stays whole, and can still be copied."""
_LINE = re.compile(r"\S(?:[^\n]*\S)?")


def defused(text: str, marks: Marks) -> str:
    """An invisible space breaks up symbols that would be taken for markup. All others stay, so they can be copied."""
    if not _SYMBOL.search(text):
        return text
    if not any(mark.kind in ("code", "pre") for mark in marks):
        text = _PAIRED.sub(rf"{_INVISIBLE}\1{_INVISIBLE}", text)
        text = _WORD.sub(lambda word: f"`{word[0]}`" if _FRAGILE_PATH.search(word[0]) else word[0], text)
    elif marks[-1].kind == "pre":
        text = re.sub(r"^`|`$", f"{_INVISIBLE}`{_INVISIBLE}", text)
    return re.sub(r"``(?=`)", f"``{_INVISIBLE}", text)


def wrap(mark: Mark, text: str) -> str:
    """Everything but links. A symbol works only within a line, and only if it touches its text."""
    if mark.kind == "pre":
        return f"```\n{text}\n```"
    if mark.kind == "quote":
        return text if "```" in text else "\n".join(f"> {line}" for line in text.split("\n"))
    symbol = _SYMBOLS[mark.kind]
    if mark.kind == "code" and symbol in text:
        return text
    return _LINE.sub(lambda line: f"{symbol}{line[0]}{symbol}", text)
