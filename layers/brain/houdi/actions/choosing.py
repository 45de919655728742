"""Asking "which one?". It is answered with a button, a number, an ordinal or a code."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.chats.chat import Slot
from houdi.chats.events import Button
from houdi.spanish import ordinals
from houdi_common.text import fold

MOST_CHOICES = 8


@dataclass(frozen=True)
class Choice:
    code: str
    command: str
    """It does what was asked to this one alone."""
    label: str
    """For its button."""
    row: str
    """Markdown."""


class OpenChoice(Slot):
    """The commands behind a numbered "¿cuál?", by the code of what each acts on, in the order shown."""

    NAME = "router.choice"

    commands: list[tuple[str, str]]
    person: str
    at: float

    def chosen(self, text: str) -> str | None:
        """The command for an answer such as "2", "la segunda" or a code."""
        answer = re.sub(r"^(?:(?:el|la) )?(?:numero |opcion |tarea |#)?", "", fold(text).strip("`"))
        for place, (code, command) in enumerate(self.commands, 1):
            if answer in (str(place), code.lower()) or ordinals.place_of(answer) == place:
                return command
        return None


class Ambiguous(Refusal):
    """Several things fit, and whoever asked must say which."""

    def __init__(self, ctx: Context, problem: str, choices: Sequence[Choice], keep: Sequence[Slot] = ()) -> None:
        """`keep` is what else the chat needs to read the answer, since a refused call's own changes are undone."""
        shown, numbered = choices[:MOST_CHOICES], ctx.call.asked_by != "model"  # No list is kept for the model.
        rows = "\n".join(f"{f'{n}.' if numbered else '-'} {choice.row}" for n, choice in enumerate(shown, 1))
        super().__init__(f"{problem} Dime cuál, con su {'número o su ' * numbered}código:\n\n{rows}")
        commands = [(choice.code, choice.command) for choice in shown]
        self.keep = [*keep, OpenChoice(commands=commands, person=ctx.person.id, at=ctx.turn.at)]
        self.buttons = [Button(label=ctx.settings.mask(choice.label), command=choice.command) for choice in shown]


class Offering(Refusal):
    """A refusal with a way forward, which the person is shown even when the model asked."""

    def __init__(self, text: str, buttons: list[Button]) -> None:
        super().__init__(text)
        self.buttons = buttons
