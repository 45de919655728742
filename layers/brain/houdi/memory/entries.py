"""What is remembered, and whose it is."""

from typing import NamedTuple

from houdi.base.ids import digest

SHARED = "shared"
"""The owner of what reaches everybody."""
ASSISTANT = "Houdi"


def person_owner(person: str) -> str:
    return f"person:{person}"


def owner_of(person: str, chat: str, *, group: bool) -> str:
    return f"group:{chat}" if group else person_owner(person)


class Shelf(NamedTuple):
    """One archive: an owner's history in one chat or, with no chat, their notes."""

    owner: str
    chat: str = ""

    @property
    def name(self) -> str:
        return digest(self.owner, self.chat)

    @property
    def notes(self) -> "Shelf":
        return Shelf(self.owner)


class Entry(NamedTuple):
    """A message, a reply or a note. It is stored as an array, so a new field goes last and has a default."""

    id: str | int
    at: float
    speaker: str
    text: str
    turn: str = ""
    """A message and its reply share it."""
    outside: bool = False
    """It was written with a page, a mail or a document in view."""
