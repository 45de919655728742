"""Telling which word was meant by one that is stretched, mistyped or spelled by ear. All words here are folded."""

import re
from functools import lru_cache

_BY_EAR = (
    (r"(.)\1+$|(.)\2{2,}", r"\1\2"),
    ("ch", "C"),
    ("h", ""),
    ("ll", "y"),
    (r"y\b", "i"),
    ("v", "b"),
    ("z|c(?=[ei])", "s"),
    ("qu?|c", "k"),
    ("g(?=[ei])", "j"),
    (r"(.)\1+", r"\1"),
)
_KEYS = {
    key: (column + row / 3, row)
    for row, keys in enumerate(("qwertyuiop", "asdfghjkl", "zxcvbnm"))
    for column, key in enumerate(keys)
}
_ENDS_WORDS = "aeiousnrldzy"


@lru_cache(maxsize=4096)
def sound(word: str) -> str:
    """The same for spellings that are read alike: "viernes", "biernez" and "viernesss"."""
    for pattern, letter in _BY_EAR:
        word = re.sub(pattern, letter, word)
    return word


def neighbours(key: str) -> str:
    """The letters around it on the keyboard."""
    x, y = _KEYS.get(key, (-9, -9))
    return "".join(near for near, at in _KEYS.items() if near != key and abs(at[0] - x) < 1.01 and abs(at[1] - y) <= 1)


def within(slips: int, one: str, other: str) -> bool:
    """Whether that many wrong, missing, extra or swapped letters, at most, tell the two apart."""
    if one == other or not slips or abs(len(one) - len(other)) > slips:
        return one == other
    same = _shared(one, other)
    one, other = one[same:], other[same:]
    rests = [(one[1:], other[1:]), (one[1:], other), (one, other[1:])]
    if one[:2] == other[:2][::-1]:
        rests.append((one[2:], other[2:]))
    return any(within(slips - 1, *rest) for rest in rests)


def is_likely_slip(typed: str, meant: str) -> bool:
    """Whether fingers would make `typed` of `meant`. Another ending is another word: "borro" is not "borra"."""
    if typed[0] not in meant[:2] or len(set(typed) ^ set(meant)) > 2 or not within(1, typed, meant):
        return False
    at = _shared(typed, meant)
    if sorted(typed) == sorted(meant):
        return True
    if at == 0 or (at >= max(len(typed), len(meant)) - 1 and typed[-1] in _ENDS_WORDS):
        return False
    if len(typed) < len(meant):
        return True
    aimed_at = meant[at] if len(typed) == len(meant) else meant[at - 1 : at + 1]
    return any(typed[at] in key + neighbours(key) for key in aimed_at)


def _shared(one: str, other: str) -> int:
    """How many letters they start with in common."""
    return next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))
