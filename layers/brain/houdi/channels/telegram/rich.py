"""A message from Telegram's rich editor, which has blocks and no text.

Blocks are read by the fields that they have, so a new kind with text or blocks inside is read too.
"""

from collections.abc import Iterator
from typing import Any

from houdi.channels.content import item, lines, listed, place, unread
from houdi.net.attempt import mapping
from houdi_common import notation
from houdi_common.notation import Mark
from houdi_common.ports import Json

_MARKS = {"strikethrough": Mark.STRUCK, "superscript": Mark.RAISED, "subscript": Mark.LOWERED}
_MEDIA = {"photo": "photo", "video": "video", "animation": "video", "audio": "audio", "voice_note": "voice"}
"""By a block's field, the field of an ordinary message that holds the same."""
_EMPTY = ("divider", "anchor")
_WIDEST_SPAN = 100


def flattened(message: Any) -> Json:
    """Its `text`, and as `files`, each of its media as an ordinary message would hold it."""
    blocks = listed(mapping(message).get("blocks"))
    text = notation.spelled(_blocks(blocks))
    if text.startswith("/") and mapping(blocks[0]).get("type") != "paragraph":  # A first cell of `/var` is no command.
        text = f"Texto:\n{text}"
    return {"text": text, "files": list(_files(blocks))}


def _blocks(blocks: object) -> str:
    return lines(_block(mapping(block)) for block in listed(blocks))


def _block(block: Json) -> str:
    kind, where = block.get("type"), mapping(block.get("location"))
    if kind == "pre":
        return f"```\n{_text(block.get('text'))}\n```"
    parts = [
        *(_text(block.get(name)) for name in ("summary", "text", "expression")),
        _blocks(block.get("blocks")),
        *(_item(mapping(entry)) for entry in listed(block.get("items"))),
        *_rows(block.get("cells")),
        place(where.get("latitude"), where.get("longitude")) if where else "",
        *(_text(part) for part in (block.get("caption"), mapping(block.get("caption")).get("credit"))),
        _text(block.get("credit")),
    ]
    is_known = kind in _EMPTY or block.keys() & {*_MEDIA, "text", "blocks", "items", "cells"}
    return lines(parts) or ("" if is_known else unread(f"un bloque «{kind}»"))


def _item(entry: Json) -> str:
    box = ("[x]" if entry.get("is_checked") else "[ ]") if entry.get("has_checkbox") else ""
    return item(f"{entry.get('label') or '-'} {box}".strip(), _blocks(entry.get("blocks")))


def _rows(rows: object) -> Iterator[str]:
    """A cell that spans rows or columns is missing from the later ones, whose other cells must not shift."""
    spanning: dict[int, tuple[str, int]] = {}
    for number, row in enumerate(listed(rows)):
        texts = {column: notation.covered(text) for column, (text, until) in spanning.items() if number < until}
        column = 0
        for cell in map(mapping, listed(row)):
            for text in [_text(cell.get("text"))] + [""] * (_span(cell, "colspan") - 1):
                while column in texts:
                    column += 1
                texts[column], spanning[column] = text, (text, number + _span(cell, "rowspan"))
        yield notation.row(texts.get(column, "") for column in range(max(texts, default=-1) + 1))


def _span(cell: Json, name: str) -> int:
    span = cell.get(name)
    return span if isinstance(span, int) and 1 <= span <= _WIDEST_SPAN else 1


def _text(value: object) -> str:
    if isinstance(value, list):
        return "".join(map(_text, value))
    if not isinstance(value, dict):
        return value if isinstance(value, str) else ""
    text = _text(value.get("text") or value.get("alternative_text") or value.get("expression"))
    if mark := _MARKS.get(str(value.get("type"))):
        return notation.marked(text, mark)
    hidden = next((_text(value[name]) for name in ("url", "email_address", "phone_number") if name in value), "")
    return text if hidden.removeprefix("http://").removeprefix("https://").rstrip("/") in text else f"{text} ({hidden})"


def _files(blocks: object) -> Iterator[Json]:
    for block in map(mapping, listed(blocks)):
        yield from ({name: block[field]} for field, name in _MEDIA.items() if field in block)
        yield from _files(listed(block.get("blocks")) + listed(block.get("items")))
