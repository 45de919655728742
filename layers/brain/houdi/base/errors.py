"""Failures that are part of the conversation. Any other exception is a fault of ours."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from houdi.chats.chat import Slot


class Refusal(Exception):
    """It was not done. The text, in Spanish Markdown, says why, and goes to whoever asked: person or model."""


class Ambiguous(Refusal):
    """Several things fit. `choices` has a label for each, by the command that does the same to that one alone."""

    def __init__(self, question: str, choices: dict[str, str], context: Sequence["Slot"] = ()) -> None:
        super().__init__(question)
        self.choices = choices
        self.context = context
        """What the chat must keep to read a typed answer, since a refused call's own changes are undone."""


class Halt(Refusal):
    """The person is told, whoever asked, and the turn ends there so that the model does not try again."""


class OutcomeUnknown(Halt):
    """It may or may not have happened."""
