"""A reply, parsed once into runs of marked text. Any slice of the runs is a valid text, so splitting is slicing."""

import html
import re
import string
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import accumulate, groupby, pairwise
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from houdi.chats.paths import keep_paths


class Mark(NamedTuple):
    kind: Literal["bold", "italic", "strike", "code", "pre", "quote", "link"]
    value: str = ""
    """A link's address, or a block's language."""


Marks = tuple[Mark, ...]


class Run(NamedTuple):
    text: str
    marks: Marks = ()
    """The outermost first."""


Runs = Sequence[Run]

_STYLES = {"strong": Mark("bold"), "em": Mark("italic"), "s": Mark("strike")}
_LINKABLE = re.compile(r"(?:https?://|mailto:)[^\s<>|\"]{1,500}", re.IGNORECASE)
_BLANK_LINES = re.compile(r"\s*\n")
_ITEM_NUMBER = re.compile(r"(?m)^[ \t>*+-]*\d{1,9}[.)](?!\S)")
_WIDEST_TABLE = 60
_FULL = 0.98
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


class _Parser(MarkdownIt):
    """Addresses stay as they were written. Which of them become links is decided later."""

    def normalizeLink(self, url: str) -> str:
        return url

    def normalizeLinkText(self, link: str) -> str:
        return link


@cache
def _parser() -> MarkdownIt:
    parser = _Parser("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("reference")
    parser.inline.ruler.before("escape", "paths", keep_paths)
    return parser


def parse(markdown: str) -> list[Run]:
    """Markdown silently drops some text, such as a row's extra cells. Such a reply is shown as it was written."""
    markdown = _CONTROL.sub("\ufffd", markdown)
    try:
        runs = [run for run in _blocks(SyntaxTreeNode(_parser().parse(markdown)).children, (), "") if run.text]
    except RecursionError:
        return [Run(markdown)]
    starts = (mark for before, run in pairwise([Run(""), *runs]) for mark in run.marks if mark not in before.marks)
    kept = " ".join([text_of(runs), *(mark.value for mark in starts)])
    lost = _content(html.unescape(_ITEM_NUMBER.sub("", markdown))) - (_content(kept) | _content(html.unescape(kept)))
    return [Run(markdown)] if lost or not text_of(runs).strip() else runs


def text_of(runs: Runs) -> str:
    return "".join(run.text for run in runs)


def write(runs: Runs, escape: Callable[[str, Marks], str], wrap: Callable[[Mark, str], str], depth: int = 0) -> str:
    """The runs in a channel's own markup."""
    pieces = []
    for mark, group in groupby(runs, lambda run: run.marks[depth] if len(run.marks) > depth else None):
        inside = list(group)
        pieces.append(
            wrap(mark, write(inside, escape, wrap, depth + 1)) if mark else escape(text_of(inside), inside[0].marks)
        )
    return "".join(pieces)


def unmarked(runs: Runs) -> str:
    """Plain text, with each link's address after its label."""
    return write(runs, lambda text, _: text, spelled_out)


def spelled_out(mark: Mark, text: str) -> str:
    is_hidden = mark.kind == "link" and mark.value not in (text, f"mailto:{text}")
    return f"{text} ({mark.value})" if is_hidden else text


def split(runs: Runs, limit: int, load: Callable[[Runs], float]) -> list[list[Run]]:
    """Full chunks of at most `limit` characters, cut between paragraphs, lines or words.

    `load` is the share of a message that some runs take once they are written, and is at most 1 for every chunk.
    """
    chunks: list[list[Run]] = []
    text, start = text_of(runs).rstrip(), 0
    piece = partial(_slice, runs, [0, *accumulate(len(run.text) for run in runs)])

    def load_of(length: int) -> float:
        return load(piece(start, start + len(text[start : start + length].rstrip())))

    while start < len(text):
        start = blank.end() if (blank := _BLANK_LINES.match(text, start)) else start
        room = _longest(load_of, min(limit, len(text) - start))
        if start + room < len(text):
            room = _last_break(text[start : start + room])
            while room and load_of(room) > 1:  # Escaping can make a shorter text longer.
                room -= 1
        if not room:  # The marks alone take all the room.
            return chunks + split([Run(unmarked(piece(start, len(text))))], limit, load)
        if shown := text[start : start + room].rstrip():
            chunks.append(piece(start, start + len(shown)))
        start += room
    return chunks


def _longest(load_of: Callable[[int], float], most: int) -> int:
    """A length that fits, and all but fills the message. Each try writes a whole chunk, so they are aimed."""
    low, low_load, high, high_load = 0, 0.0, most, load_of(most)
    if high_load <= 1:
        return most
    while high - low > 1 and low_load < _FULL:
        share = ((_FULL + 1) / 2 - low_load) / (high_load - low_load)
        guess = low + max(int((high - low) * min(max(share, 0.1), 0.9)), 1)
        if (found := load_of(guess)) <= 1:
            low, low_load = guess, found
        else:
            high, high_load = guess, found
    return low


def _last_break(text: str) -> int:
    for separator, least in (("\n\n", 0.8), ("\n", 0.7), (" ", 0.5)):
        if (place := text.rfind(separator)) >= len(text) * least:
            return place + len(separator)
    return len(text)


def _slice(runs: Runs, offsets: list[int], start: int, end: int) -> list[Run]:
    """`offsets` says where each run starts."""
    first, after = bisect_right(offsets, start) - 1, bisect_left(offsets, end)
    found = list(runs[first:after]) if start < end else []
    if found:
        found[-1] = Run(found[-1].text[: end - offsets[after - 1]], found[-1].marks)
        found[0] = Run(found[0].text[start - offsets[first] :], found[0].marks)
    return found


def _content(text: str) -> Counter[str]:
    """The characters that cannot be markup."""
    return Counter(character for character in text if not (character.isspace() or character in string.punctuation))


def _with(marks: Marks, mark: Mark) -> Marks:
    return marks if any(mark.kind == outer.kind for outer in marks) else (*marks, mark)


def _blocks(nodes: Sequence[SyntaxTreeNode], marks: Marks, indent: str) -> Iterator[Run]:
    for place, node in enumerate(nodes):
        if place:
            yield Run(f"\n{indent}" if indent else "\n\n", marks)
        yield from _block(node, marks, indent)


def _block(node: SyntaxTreeNode, marks: Marks, indent: str) -> Iterator[Run]:
    match node.type:
        case "fence" | "code_block":
            language = node.info.strip() if re.fullmatch(r"[\w+#-]{1,30}", node.info.strip()) else ""
            yield Run(node.content.removesuffix("\n"), (*marks, Mark("pre", language)))
        case "blockquote":
            yield from _blocks(node.children, _with(marks, Mark("quote")), indent)
        case "bullet_list" | "ordered_list":
            for place, item in enumerate(node.children):
                # An item keeps the number that it was given, since people answer "el 7". "1. 1. 1." counts up.
                repeated = node.type == "ordered_list" and len({child.info for child in node.children[:2]}) == 1
                number = int(node.children[0].info) + place if repeated else item.info
                bullet = f"{number}. " if node.type == "ordered_list" else "• "
                yield Run((f"\n{indent}" if place else "") + bullet, marks)
                yield from _blocks(item.children, marks, indent + "   ")
        case "table":
            yield from _table([row for section in node.children for row in section.children], marks)
        case "hr":
            yield Run("———", marks)
        case _:
            yield from _inline(node, _with(marks, Mark("bold")) if node.type == "heading" else marks)


def _table(rows: list[SyntaxTreeNode], marks: Marks) -> Iterator[Run]:
    """Aligned if it is narrow enough for a phone, and otherwise a line per row."""
    cells = [[unmarked(list(_inline(cell, ()))) for cell in row.children] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=False)]
    if sum(widths) + 2 * len(widths) <= _WIDEST_TABLE:
        lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
        yield Run("\n".join(lines), (*marks, Mark("pre")))
    else:
        yield Run(" | ".join(cells[0]), (*marks, Mark("bold")))
        yield Run("".join("\n" + " | ".join(row) for row in cells[1:]), marks)


def _inline(parent: SyntaxTreeNode, marks: Marks) -> Iterator[Run]:
    for before, node in pairwise([parent, *parent.children]):
        if node.type == "text":
            yield Run(node.content, marks)
        elif node.type in ("softbreak", "hardbreak"):
            yield Run("\n", marks)
        elif node.type == "code_inline":
            in_link = any(mark.kind == "link" for mark in marks)
            yield Run(node.content, marks if in_link else (*marks, Mark("code")))
        elif node.markup == "autolink" and str(node.attrs["href"]).startswith("mailto:"):  # Ana <ana@b.cl>
            yield from (Run("<", marks), *_link(node, marks), Run(">", marks))
        elif node.type in _STYLES and before.type == "text" and before.content[-1:].isalnum():  # 2*3*4
            yield from (Run(node.markup, marks), *_inline(node, marks), Run(node.markup, marks))
        elif node.type in ("link", "image"):
            yield from _link(node, marks)
        else:
            yield from _inline(node, _with(marks, _STYLES[node.type]) if node.type in _STYLES else marks)


def _link(node: SyntaxTreeNode, marks: Marks) -> Iterator[Run]:
    address = str(node.attrs.get("href") or node.attrs.get("src") or "")
    linked = _with(marks, Mark("link", address)) if _LINKABLE.fullmatch(address) else marks
    label = list(_inline(node, linked))
    if not text_of(label).strip():
        yield Run(address, linked)
        return
    yield from label
    if linked == marks and address and address != text_of(label):
        yield Run(f" ({address})", marks)
