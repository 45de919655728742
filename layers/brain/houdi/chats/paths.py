"""A Markdown rule that leaves file paths as they were written, since people copy them into commands."""

import re
from functools import lru_cache

from markdown_it.rules_inline import StateInline

_WORD = re.compile(r"[\w./\\~*@+=:%$-]+")
_PATH = re.compile(r"/|\.[A-Za-z]")
_GLOBS = re.compile(r"^[~.]{0,2}/|/\*\*/|/\*\.")
"""Only in such a path is an asterisk surely no mark."""
_WINDOWS = re.compile(r"^(?:[A-Z]:|%\w+%)\\(?!\\)|(?<!\\)\\\.?[^\W_]")
"""A backslash that is no escape shows that the word's others are none either."""


def keep_paths(state: StateInline, silent: bool) -> bool:
    if state.pos not in _literal_places(state.src):
        return False
    if not silent:
        state.pending += state.src[state.pos]
    state.pos += 1
    return True


@lru_cache(maxsize=4)
def _literal_places(source: str) -> frozenset[int]:
    """Marks at either end of a path are left to Markdown, so that it can still be bold or end an italic sentence."""
    places: list[int] = []
    for word in _WORD.finditer(source):
        opened = word[0].lstrip("*_~")
        inner = opened.rstrip("*_~.:")
        if _WINDOWS.search(inner):
            symbols = "\\_*"
        else:
            symbols = "_*" if _GLOBS.search(inner) else "_" if _PATH.search(inner) else ""
        start = word.end() - len(opened)
        places += (place for place, symbol in enumerate(inner, start) if symbol in symbols)
    return frozenset(places)
