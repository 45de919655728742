"""Email addresses, and text that must fit in one header."""

import re

from houdi.base.errors import Refusal
from houdi.base.markdown import code
from houdi_common.records import Record
from houdi_common.text import shorten, well_formed

_ATOM = r"[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+"
_ADDRESS = re.compile(rf"{_ATOM}(?:\.{_ATOM})*@(?:[a-z0-9](?:[a-z0-9-]*[a-z0-9])?\.)+[a-z][a-z0-9-]+")
_LONGEST = 254
_UNPRINTED = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x9f\u00ad\u034f\u200b\u200c\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
)


class Addressee(Record):
    name: str = ""
    email: str

    def __str__(self) -> str:
        return f"{self.name} <{self.email}>" if self.name else self.email


def printable(text: str) -> str:
    """Without control and invisible characters, and with one kind of line end."""
    return "\n".join(_UNPRINTED.sub("", well_formed(text)).replace("\u00a0", " ").splitlines())


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def checked(address: str) -> str:
    """`address` as it goes in a header, less what comes along when one is pasted."""
    bare = _UNPRINTED.sub("", address).strip().rstrip(".,;").strip('<>"“”«»').removeprefix("mailto:")
    local, _, domain = bare.rpartition("@")
    try:
        clean = f"{local}@{domain.lower().encode('idna').decode()}" if len(bare) <= _LONGEST else ""
    except UnicodeError:
        clean = ""
    if not _ADDRESS.fullmatch(clean):
        raise Refusal(f"{code(shorten(address, 80))} no es una dirección de correo válida.")
    return clean
