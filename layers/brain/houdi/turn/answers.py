"""Deciding which question a short answer is for. Where that is in doubt, nothing is done on it."""

import re
from dataclasses import dataclass

from houdi.actions.catalog import catalog_of
from houdi.actions.context import Context
from houdi.chats.asked import Asked, Question
from houdi.chats.buttons import approval_asked_by
from houdi.chats.events import Invocation
from houdi.policy import approvals
from houdi.router.courtesy import heard_part
from houdi.spanish import ordinals
from houdi_common.limits import core as limits
from houdi_common.text import fold

_BARE_CHARS = 60
_NUMBER = re.compile(r"(?:(?:el|la) )?(?:numero |opcion |#)?(\w+)")
_NOT_A_NOD = re.compile(r"\b(?:s+i+p?|yes|confirm\w+|hazlo|hacelo|ejecut\w+|procede|adelante|no+)\b")
"""«Ok», «dale» and a thumb can also just mean "I have read that". These cannot."""
_ABOUT_AN_APPROVAL = re.compile(r"\b(?:aprob|aprueb|rechaz)")


@dataclass(frozen=True)
class Answering:
    """Where the conversation stood when the message was written."""

    question: Question | None = None
    """The one that it quotes, or else the last."""
    has_rival: bool = False
    """An earlier one was also waiting for this message."""


def take(ctx: Context) -> Answering:
    """Any message from a person uses up the questions that they had been asked."""
    asked, turn = Asked.of(ctx.chat), ctx.turn
    seen = [q for q in asked.questions if q.person in ("", ctx.person.id) and q.order < turn.order]
    if not seen:
        return Answering()
    pending = {"", *(wait.id for wait in approvals.pending(ctx.step))}
    recent = (q for q in seen[:-1] if turn.at - q.at < limits.RIVAL_QUESTION_SECONDS)
    has_rival = any(q.fresh and q.direct and q.approval in pending for q in recent)
    before = [question.model_copy() for question in seen]
    for question in seen:
        question.fresh = False
    ctx.chat.keep(asked)
    if turn.message.quoted:
        return Answering(next((q for q in reversed(before) if q.is_quoted_in(turn.message.quoted)), None))
    return Answering(before[-1], has_rival)


def is_for_the_model(ctx: Context, answering: Answering) -> bool:
    """Whether this is a bare answer that code must not read as being about its own last list or question."""
    text, question = ctx.turn.message.text, answering.question
    if len(text) > _BARE_CHARS or not (answering.has_rival or (question and question.by_model and question.fresh)):
        return False
    number = _NUMBER.fullmatch(fold(heard_part(text).text))
    is_number = bool(number and (number[1].isdecimal() or ordinals.place_of(number[1])))
    return is_number or approvals.yes_or_no(text) is not None


def call_for(ctx: Context, answering: Answering) -> Invocation | None:
    """What a whole-message yes or no does. None if this is not one, or is for a question that code did not ask."""
    message, question = ctx.turn.message, answering.question
    if (yes := approvals.yes_or_no(message.text)) is None:
        return None
    decide = "approval.approve" if yes else "approval.deny"
    if id_ := approvals.asked_in(message.quoted):
        return Invocation(action=decide, args={"id": id_})
    is_open = question is not None and (question.fresh or bool(message.quoted)) and not answering.has_rival
    if question and question.yes and is_open and yes:
        return catalog_of(ctx.services).parse_command(question.yes)
    own = [wait for wait in approvals.pending(ctx.step) if wait.person == ctx.person.id]
    by_name = bool(_ABOUT_AN_APPROVAL.search(fold(message.text)))
    if not own or message.quoted:
        return None
    if question and question.direct and not question.approval and is_open and not by_name:
        return None
    # The action itself asks which of several, and turns away a yes from before its plan.
    if len(own) > 1 or (yes and ctx.turn.order <= own[0].asked) or _is_beyond_doubt(ctx, answering, own[0].id, by_name):
        return Invocation(action=decide)
    return Invocation(action="approval.ask-again")


def _is_beyond_doubt(ctx: Context, answering: Answering, approval: str, by_name: bool) -> bool:
    question = answering.question
    if any(approval_asked_by(held.reply) == approval and held.leased_at is None for held in ctx.step.unsent):
        return False  # Its channel has not delivered it yet.
    if by_name:
        return True
    if question is None or question.approval != approval or answering.has_rival:
        return False
    return question.last_word or bool(_NOT_A_NOD.search(fold(ctx.turn.message.text)))
