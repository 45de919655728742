"""An edited message is never run by itself, since its first version may have been. Its author is offered a button."""

from pydantic import Field

from houdi.base.ids import digest
from houdi.base.markdown import plain
from houdi.chats.arrival import Arrival
from houdi.chats.chat import Slot
from houdi.chats.events import Button, Reply
from houdi.chats.step import Step
from houdi_common.text import shorten

_REMEMBERED = 30


class Recent(Slot):
    """The last messages' texts, as digests: Telegram reports an edit even when the text has not changed."""

    NAME = "recent-messages"

    texts: dict[str, str] = Field(default_factory=dict)


def remember(step: Step, arrival: Arrival) -> None:
    texts = (step.chat.slot(Recent) or Recent()).texts | {digest(arrival.id)[:8]: digest(arrival.text)[:8]}
    step.chat.keep(Recent(texts=dict(list(texts.items())[-_REMEMBERED:])))


def offer(step: Step, edit: Arrival) -> None:
    before = (step.chat.slot(Recent) or Recent()).texts.get(digest(edit.id)[:8])
    if before in (None, digest(edit.text)[:8]) or not edit.text.strip() or edit.text.startswith("Ubicación: "):
        return
    remember(step, edit)
    shown = plain(shorten(" ".join(edit.text.split()), 300))
    text = f"Vi que editaste tu mensaje: «{shown}». No lo tomé, para no hacer algo dos veces."
    step.say(Reply(text=text, buttons=[Button(label="Usar el texto nuevo", command=edit.text)], route=edit.route))
