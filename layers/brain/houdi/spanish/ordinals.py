"""Ordinals, as people use them to point at an item of a list."""

from houdi_common.text import fold

_STEMS = ("primer", "segund", "tercer", "cuart", "quint", "sext", "septim", "octav", "noven", "decim")
ORDINAL = rf"(?:{'|'.join(_STEMS)})[oa]?"
"""A pattern for folded text."""
_PLACES = {stem + ending: place for place, stem in enumerate(_STEMS, 1) for ending in ("", "o", "a")}


def place_of(word: str) -> int | None:
    return _PLACES.get(fold(word))
