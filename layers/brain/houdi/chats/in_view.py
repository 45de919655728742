"""What a chat has just been shown and its history does not hold: alerts, refusals, and answers about Houdi itself.

The model reads it for the next few turns. It goes stale soon, so it is neither summarised nor archived.
"""

from pydantic import Field

from houdi.chats.chat import Slot
from houdi.chats.step import Step
from houdi_common.limits import core as limits
from houdi_common.records import Record
from houdi_common.text import head_and_tail, well_formed

_ASKED_CHARS = 200


class Shown(Record):
    text: str
    asked: str = ""
    person: str = ""
    """With `asked` and `turn`, empty for a notice."""
    turn: str = ""
    at: float
    outside: bool = False
    turns_left: int = limits.IN_VIEW_TURNS


class InView(Slot):
    NAME = "in-view"

    shown: list[Shown] = Field(default_factory=list)
    """Oldest first."""
    actions: list[str] = Field(default_factory=list)
    """Those of the last turn, which the next message may follow up."""


def add(step: Step, shown: Shown) -> None:
    view = step.chat.slot(InView) or InView()
    shown.text = head_and_tail(step.settings.mask(well_formed(shown.text)), limits.IN_VIEW_CHARS // 2)
    shown.asked = head_and_tail(step.settings.mask(shown.asked), _ASKED_CHARS)
    view.shown.append(shown)
    while len(view.shown) > limits.IN_VIEW_REPLIES or sum(len(each.text) for each in view.shown) > limits.IN_VIEW_CHARS:
        del view.shown[0]
    step.chat.keep(view)


def current(step: Step) -> InView:
    view = step.chat.slot(InView) or InView()
    view.shown = [shown for shown in view.shown if step.now - shown.at < limits.IN_VIEW_HOURS * 3600]
    return view


def turn_ended(step: Step, turn: str, person: str, actions: list[str]) -> None:
    view = current(step)
    for shown in view.shown:
        shown.turns_left -= shown.turn != turn and shown.person in ("", person)
    view = InView(shown=[shown for shown in view.shown if shown.turns_left > 0], actions=actions)
    if view.shown or view.actions:
        step.chat.keep(view)
    else:
        step.chat.clear(InView)
