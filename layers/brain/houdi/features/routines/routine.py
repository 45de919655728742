"""A stored routine, and finding its name in a sentence: "corré el respaldo"."""

import re

from houdi.actions.context import Context
from houdi.chats.events import Invocation
from houdi.spanish.hearing import Utterance, fold_in_place
from houdi_common.records import Record

RUN_VERB = r"(?:ejecuta|ejecutar|ejecutame|corre|correr|correme|lanza|lanzar|haz|hace|hacer)"
_BEFORE_A_NAME = rf"\b(?:{RUN_VERB}|ejecutes|corras|programa|agenda|si falla|(?=(?:la|mi) rutina ))"


class Routine(Record):
    name: str
    commands: list[str]
    writes: bool
    hosts: list[str]
    profile: str
    call: Invocation | None = None
    """Set when it repeats another action, such as an MCP tool, which `commands` then only describes."""
    digest: str = ""
    """Of its standing approval."""


def routines_of(person: str) -> str:
    return f"routines#{person}"


def spelled_out(ctx: Context, utterance: Utterance) -> str | None:
    """The sentence with «la rutina "NAME"» for one of the person's own, which the router knows nothing of."""
    if not re.search(_BEFORE_A_NAME, utterance.folded):
        return None
    names = {fold_in_place(one.name): one.name for one in ctx.step.query(Routine, routines_of(ctx.person.id))}
    if not names:
        return None
    longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    found = utterance.match(
        rf"(?P<before>.*?{_BEFORE_A_NAME}) ?(?:(?:el|la|los|las|mi) )?(?:rutina (?:de )?)?"
        rf"(?<= )(?P<name>{longest_first})(?![\w-]|\.\w)(?P<after>.*)"
    )
    if found is None:
        return None
    name = names[fold_in_place(found["name"])]
    return f'{found.get("before", "").rstrip()} la rutina "{name}"{found.get("after", "")}'
