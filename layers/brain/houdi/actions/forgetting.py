"""What `/forget` was asked to delete."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from houdi.spanish import indexing


@dataclass(frozen=True)
class Forgetting:
    phrase: str
    """Empty when everything is to be forgotten."""
    person: str | None
    """Whose memory it is, or None if it is a group's."""
    chats: tuple[str, ...]
    """The person's private chats, or the group's one."""

    @cached_property
    def _wanted(self) -> list[set[str]]:
        typed = indexing.split(self.phrase)
        return [_either_number(word) for word in indexing.meaningful(typed) or typed]

    def matches(self, text: str) -> bool:
        """Whether `text` has every meaningful word of the phrase. Stems would delete "caso" along with "casa"."""
        if not self._wanted:
            return self.phrase in text
        present = set(indexing.split(text))
        return all(forms & present for forms in self._wanted)

    def is_in(self, data: object) -> bool:
        """Whether the texts anywhere inside some JSON, taken together, match."""
        return self.matches(" ".join(_texts(data)))


def _texts(value: object) -> list[str]:
    if isinstance(value, dict | list):
        return [text for inner in (value.values() if isinstance(value, dict) else value) for text in _texts(inner)]
    return [value] if isinstance(value, str) else []


def _either_number(word: str) -> set[str]:
    if len(word) < 4 or not word.isalpha():
        return {word}
    return {word, word + "s", word + "es", word.removesuffix("s"), word.removesuffix("es") if len(word) > 5 else word}


@dataclass(frozen=True)
class Mention:
    """Something that a person set up and that has the words. It is still wanted until they say so."""

    shown: str
    """One line of Markdown."""
    id: str = ""
    delete: Callable[[], None] | None = None
    """Stages its deletion. With this and an `id` that no other feature uses, `/forget` offers to delete it."""
