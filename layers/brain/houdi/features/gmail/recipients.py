"""Each person's saved recipients, and turning the names that they type into addresses."""

import re

from pydantic import Field

from houdi.base.errors import Refusal
from houdi.base.markdown import code, plain
from houdi.base.transaction import Transaction
from houdi.features.gmail.addresses import Addressee, checked, one_line
from houdi_common.limits import gmail as limits
from houdi_common.ports import Key
from houdi_common.records import Record
from houdi_common.text import fold, shorten


class Book(Record):
    entries: list[Addressee] = Field(default_factory=list)


class SeveralMatch(Refusal):
    def __init__(self, name: str, candidates: list[Addressee]) -> None:
        options = "\n".join(f"{n}. {plain(each.name)}: {code(each.email)}" for n, each in enumerate(candidates, 1))
        super().__init__(f"Tengo varios destinatarios para «{plain(name)}». ¿A cuál te refieres?\n\n{options}")
        self.name, self.candidates = name, candidates


def name_key(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", fold(name)))


def saved(records: Transaction, person: str) -> list[Addressee]:
    return (records.read(Book, _key(person)) or Book()).entries


def keep(records: Transaction, person: str, entries: list[Addressee]) -> None:
    if len(entries) > limits.SAVED_RECIPIENTS:
        raise Refusal(f"Ya tienes {limits.SAVED_RECIPIENTS} destinatarios, que es el máximo. Elimina alguno primero.")
    records.put(_key(person), Book(entries=sorted(entries, key=lambda entry: name_key(entry.name))))


def entry(name: str, email: str) -> Addressee:
    name = one_line(name).strip("\"'“”«» ")
    if len(name) > limits.RECIPIENT_NAME_CHARS:
        raise Refusal(f"El nombre admite hasta {limits.RECIPIENT_NAME_CHARS} caracteres.")
    if "@" in name or not any(character.isalpha() for character in name):
        raise Refusal("El nombre debe tener alguna letra y no puede ser una dirección. Primero va el nombre.")
    return Addressee(name=name, email=checked(email))


def add(records: Transaction, person: str, name: str, email: str) -> Addressee | None:
    """Returns the entry of the same name that this one replaced. Raises `Refusal` for a bad name or address."""
    new, entries = entry(name, email), saved(records, person)
    old = next((each for each in entries if name_key(each.name) == name_key(new.name)), None)
    keep(records, person, [*(each for each in entries if each is not old), new])
    return old


def matching(entries: list[Addressee], name: str) -> list[Addressee]:
    """The one with exactly this name, or else all that have each of its words or this address."""
    key = name_key(name)
    if exact := [each for each in entries if name_key(each.name) == key]:
        return exact
    words, address = set(key.removeprefix("mi ").split()), name.strip().lower()
    return [e for e in entries if e.email.lower() == address or (words and words <= set(name_key(e.name).split()))]


def find(entries: list[Addressee], name: str) -> Addressee:
    found = matching(entries, name)
    if len(found) > 1:
        raise SeveralMatch(name, found)
    if not found:
        import difflib

        names = {name_key(each.name): each.name for each in entries}
        near = difflib.get_close_matches(name_key(name)[:100], names, n=1, cutoff=0.7)
        hint = f"¿Quisiste decir {plain(names[near[0]])}?" if near else "Los ves con `/gmail recipients list`."
        raise Refusal(f"No tengo ningún destinatario llamado «{plain(shorten(one_line(name), 80))}». {hint}")
    return found[0]


def split(entries: list[Addressee], text: str) -> list[str]:
    """The people in "Ana, Luis y Eva <eva@x.com>". A saved name stays whole, whatever it contains."""
    names = {name_key(each.name) for each in entries}
    if name_key(text) in names and "@" not in text:
        return [text]
    people = []
    for piece in re.findall(r'(?:"[^"]*"|[^,;"])+', text):
        joined = [piece] if name_key(piece) in names or '"' in piece else re.split(r"(?<!\S)[ye] (?:a )?", piece)
        for each in map(str.strip, joined):
            people += each.split() if all("@" in word for word in each.split()) else [each]
    return people


def written_out(text: str) -> Addressee:
    """`ana@x.com`, or `Ana <ana@x.com>`."""
    name, bracket, rest = text.rpartition("<")
    if not (bracket and rest.endswith(">")) or "@" in name:
        return Addressee(email=checked(text))
    return Addressee(name=shorten(one_line(name).strip('" '), limits.RECIPIENT_NAME_CHARS), email=checked(rest))


def _key(person: str) -> Key:
    return Key(f"recipients#{person}")
