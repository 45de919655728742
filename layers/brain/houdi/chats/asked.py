"""What Houdi last asked in a chat, whoever asked it: the gate, the router, an action, the model or an alert."""

import re
import time
from typing import Self

from pydantic import Field

from houdi.base.ids import digest
from houdi.chats.buttons import approval_asked_by, asks_approval
from houdi.chats.chat import Chat, Slot
from houdi.chats.events import Reply
from houdi.chats.step import Step
from houdi_common.records import Record
from houdi_common.text import fold

_REMEMBERED = 4
_MARKED_LETTERS = 60
_NOT_PROSE = re.compile(r"```.*?```|`[^`\n]*`|https?://\S+", re.DOTALL)
_OFFER = re.compile(
    r"\b(?:si (?:tu |vos |usted )?(?:l[oe] |te )?(?:quier|quere|dese|prefer|prefier|gust|parec|necesit|sirv|interes)\w*"
    r"|puedo|podri\w+|podemos|(?:dime|decime|digame|avis[ae]me|confirm[ae]me|me dices|me avisas) (?:si|cu|que|y)\w*"
    r"|confirm[ae]s?|respond[ea]"
    r"|te (?:explico|muestro|cuento|ayudo|doy|paso|armo|preparo)"
    r"|por si|quedo atent[oa]|si te hace falta|elige|elegi|escoge|quier[ea]s|queres|necesit(?:as|es)|prefieres|preferis"
    r"|deseas|te (?:gustaria|interesa|sirve|parece|tinca|late)|pideme\w*|pedime\w*|dime|decime|avisame"
    r"|if you|i can|let me know)\b"
)


class Question(Record):
    """A reply that a yes, a no or a number could be an answer to."""

    person: str = ""
    """Whom it was for. Empty for a notice, which anyone in the chat may answer."""
    turn: str = ""
    at: float = 0
    order: int = 0
    """When, as a place in the inbox. A message from before then cannot be an answer to it."""
    approval: str = ""
    by_model: bool = False
    direct: bool = True
    """False if it only offers something, in words or with buttons."""
    yes: str = ""
    """The command that a yes stands for."""
    mark: tuple[int, str] = (0, "")
    """The length and digest of its last letters, by which a quote of it is recognised."""
    fresh: bool = True
    """Its person has not written since."""
    last_word: bool = True
    """Houdi has said nothing since."""

    def replaces(self, earlier: "Question") -> bool:
        """It is the same turn's next question or the same one again, or nothing can answer that one any more."""
        if earlier.person == self.person and not (earlier.fresh or earlier.yes):
            return True
        if self.approval and earlier.approval:
            return self.approval == earlier.approval or self.turn == earlier.turn
        return self.mark == earlier.mark or bool(self.turn and self.turn == earlier.turn)

    def is_quoted_in(self, quoted: str) -> bool:
        return _mark(quoted, self.mark[0]) == self.mark


class Asked(Slot):
    NAME = "asked"

    questions: list[Question] = Field(default_factory=list)
    """Oldest first."""

    @classmethod
    def of(cls, chat: Chat) -> Self:
        """A chat that was stored before there was this slot has asked only for its approvals."""
        waits = (wait for wait in chat.waits if wait.on == "approval")
        return chat.slot(cls) or cls(questions=[Question(person=w.person, order=w.asked, approval=w.id) for w in waits])


def place_in_inbox(step: Step) -> int:
    """After every message that has arrived so far."""
    return max(time.time_ns(), *(delivery.order for delivery in step.inbox))


def note(step: Step, reply: Reply, *, person: str = "", turn: str = "", by_model: bool = False) -> None:
    """Takes note of something said."""
    asked, prose = Asked.of(step.chat), _NOT_PROSE.sub(" ", reply.text)
    for earlier in asked.questions:
        earlier.last_word = False
    approval = approval_asked_by(reply)
    direct = bool(approval) or "?" in prose or "¿" in prose
    offers = bool(reply.buttons) and not asks_approval(reply)  # A choice among approvals asks nothing new.
    if direct or offers or (by_model and _OFFER.search(fold(prose))):
        question = Question(
            person=person,
            turn=turn,
            at=step.now,
            order=place_in_inbox(step),
            approval=approval,
            by_model=by_model,
            direct=direct,
            yes=next((button.command for button in reply.buttons if button.means_yes), ""),
            mark=_mark(reply.text, _MARKED_LETTERS),
        )
        asked.questions = [*(q for q in asked.questions if not question.replaces(q)), question][-_REMEMBERED:]
    if asked.questions:
        step.chat.keep(asked)


def _mark(text: str, most: int) -> tuple[int, str]:
    """Only letters count, since each channel quotes formatting in its own way."""
    letters = re.sub(r"[^a-z]", "", fold(text[-1_000:]))[-most:]
    return len(letters), digest(letters)[:8]
