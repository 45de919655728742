"""How people name files: in a command, by a list's number, or inside a sentence."""

import json
import re
from typing import TypeVar

from pydantic import Field

from houdi.actions import listing
from houdi.actions.action import Arguments, Prepared
from houdi.actions.context import Context
from houdi.actions.slash import unquote
from houdi.base.errors import Refusal
from houdi.base.markdown import code
from houdi.spanish.hearing import Hear, Utterance
from houdi_common.ports import Json

FILE = "file"
"""The kind of a listing, or a focus, whose items are workspace paths."""
LAST_FILE = "\0"
"""Stands for "lo" in "borralo". No file can have this name."""

QUOTED = r"\"[^\"\n]+\"|“[^”\n]+”|«[^»\n]+»|'[^'\n]+'"
_NOT_A_NAME = (
    r"(?!(?:el|la|los|las|un|una|mi|tu|ese|esa|eso|este|esta|esto|todo|todos|que|de|del|nuev[oa]|vaci[oa]"
    r"|actual|principal|raiz|anterior|siguiente|enter[oa]|complet[oa]|aca|aqui|ahi|ahora|ahorita|altiro|rapid(?:it)?o|ya)\b(?![./-]))"
)
PATH = rf"(?:{QUOTED}|(?!\w+://|www\.)[\w~./-]*(?:[\w-]\.(?!com\b|org\b|net\b)[a-z][a-z0-9]{{0,4}}|\w/[\w./-]*))"
"""Quoted, or plainly a path: it has an extension or a slash."""
NAME = rf"(?:{QUOTED}|{_NOT_A_NAME}[\w./-]+)"
"""After "el archivo" or "la carpeta", where any one word will do."""
WORKSPACE = r"(?:el |mi |tu )?(?:workspace|espacio de trabajo)"
THING = r"(?:el archivo|el fichero|la carpeta|el directorio)"


def resolved(ctx: Context, name: str) -> str:
    if name == LAST_FILE:
        focus = listing.focus(ctx)
        if focus is None or focus.kind != FILE:
            raise Refusal("No sé a qué archivo te refieres. Dime su nombre.")
        return focus.item
    if ctx.call.asked_by == "model":
        return name
    is_a_name = name.isdecimal() and (len(name) > 3 or name.startswith("0"))  # A folder for each year, or month.
    return unquote(name) if is_a_name else listing.pick(ctx, FILE, name) or unquote(name)


class AtPath(Arguments):
    path: str = Field(description="Relativa al workspace.")


P = TypeVar("P", bound=AtPath)


def with_path_resolved(ctx: Context, args: P) -> Prepared[P]:
    path = resolved(ctx, args.path)
    return Prepared(args.model_copy(update={"path": path}), code(path))


def hearing(*patterns: str) -> Hear:
    """Groups are arguments. `named` and `number` stand for `path`, and `it` for the last file."""

    def hear(utterance: Utterance) -> Json | None:
        for args in map(utterance.match, patterns):
            if args is None:
                continue
            if ("number" in args and utterance.listing != FILE) or ("it" in args and utterance.focus != FILE):
                continue
            if args.get("named", "").isdecimal() and utterance.listing != FILE:
                continue
            if args.pop("it", None):
                args["path"] = LAST_FILE
            if other := args.pop("named", None) or args.pop("number", None):
                args["path"] = other
            return {name: _content(value) if name == "content" else unquote(value) for name, value in args.items()}
        return None

    return hear


def _content(text: str) -> str:
    r"""In a one-line message `\n` is how a line break is typed, except inside JSON, where it already means one."""
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return text if "\n" in text or re.search(r"[A-Za-z]:\\", text) else text.replace("\\n", "\n")
    return text
