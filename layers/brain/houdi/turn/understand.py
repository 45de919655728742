"""Deciding what a message asks for. Code first; whatever code is not sure of is left to the model."""

import re
from dataclasses import replace
from datetime import datetime
from typing import NoReturn, TypeVar

from houdi.actions import listing
from houdi.actions.catalog import catalog_of
from houdi.actions.choosing import OpenChoice
from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.chats.events import Invocation
from houdi.chats.inbox import means_stop
from houdi.policy import gate
from houdi.router import questions
from houdi.router.courtesy import heard_part
from houdi.router.learning import labels, versions
from houdi.router.learning.versions import Curated
from houdi.router.questions import OpenQuestion
from houdi.router.router import Decision, Heard, Situation
from houdi.router.settings import RouterSettings
from houdi.turn import answers, naming
from houdi.turn.answers import Answering

POINTS_AT_QUOTE = re.compile(r"(?i)\b(?:esto|eso|est?e mensaje)\b")
_Open = TypeVar("_Open", OpenQuestion, OpenChoice)


def understand(ctx: Context) -> None:
    """Gives the turn its calls, or hands it to the model. Raises `Refusal` with what to answer instead."""
    turn, message = ctx.turn, ctx.turn.message
    scheduled = message.origin == "schedule"
    answering = Answering() if scheduled else answers.take(ctx)
    if (for_the_model := answers.is_for_the_model(ctx, answering)) or (message.quoted and not answering.question):
        _take(ctx, OpenChoice)
        _take(ctx, OpenQuestion)
    choice = _take(ctx, OpenChoice)
    if not message.calls:
        naming.take_hosts_from_command(ctx)
    text = (choice and choice.chosen(heard_part(message.text).text)) or message.text
    if message.calls:
        for invocation in message.calls:
            turn.add_call(invocation, "schedule" if scheduled else "command")
    elif not message.text.strip():
        raise Refusal("El mensaje llegó vacío.")
    elif command := catalog_of(ctx.services).parse_command(text) or (None if scheduled else _answer(ctx, answering)):
        turn.add_call(command, "schedule" if scheduled else "command")
    elif for_the_model:
        turn.consulting = True
    else:
        _route(ctx)
        return
    _take(ctx, OpenQuestion)


def _route(ctx: Context) -> None:
    turn, scheduled = ctx.turn, ctx.turn.message.origin == "schedule"
    situation = _situation(ctx)
    decision = _decide(ctx, situation)
    turn.domains = list(decision.offered)
    if decision.incomplete:
        _ask(ctx, decision.incomplete, situation)
    for call in decision.calls:
        turn.add_call(Invocation(action=call.action.name, args=call.args), "schedule" if scheduled else "router")
    turn.consulting = not decision.calls


def _decide(ctx: Context, situation: Situation) -> Decision:
    text, rollout, curated = ctx.turn.message.text, versions.rollout_in(ctx.step), ctx.chat.slot(Curated)
    arm = versions.arm_of(ctx.settings, rollout, ctx.chat.id)
    router = versions.router_for(ctx.services, arm, curated)
    if question := _take(ctx, OpenQuestion):
        if questions.is_dismissal(text, situation):
            raise Refusal("De acuerdo, lo dejo.")
        if whole := questions.answered(router, question, text, situation):
            labels.note_answer(ctx)
            sure = Decision(whole.action.domain, 1.0, [whole.action.domain])
            return replace(sure, incomplete=whole) if whole.missing else replace(sure, calls=[whole])
        situation = replace(situation, focus=None)  # "Pásalo a las 5" may be about what was being asked.
    if named := naming.heard(ctx, router):
        return Decision(named[0].action.domain, 1.0, calls=named)
    decision, shadow = _allowed(ctx, router.route(text, situation)), None
    if other := versions.shadow_of(ctx.settings, rollout, ctx.turn.id):
        unserved = versions.router_for(ctx.services, other, curated).route(text, situation)
        shadow = labels.guess_of(other, _allowed(ctx, unserved))
    labels.note(ctx, labels.guess_of(arm, decision), decision.reason, shadow)
    return decision


def _allowed(ctx: Context, decision: Decision) -> Decision:
    """`decision`, or the same left to the model if this chat does not let the router carry it out."""
    optional = decision.incomplete is not None or len(decision.calls) > 1
    if (
        (optional and not versions.has_optional(ctx.settings, versions.rollout_in(ctx.step), ctx.chat.id))
        or (decision.incomplete and ctx.turn.message.origin == "schedule")
        or not all(gate.is_switched_on(ctx, call.action) for call in decision.calls)
        or (ctx.turn.message.quoted and (decision.incomplete or POINTS_AT_QUOTE.search(ctx.turn.message.text)))
    ):
        return replace(decision, calls=[], incomplete=None, reason="disallowed")
    return decision


def _situation(ctx: Context) -> Situation:
    now, message = datetime.fromtimestamp(ctx.turn.at, ctx.zone), ctx.turn.message
    if message.origin == "schedule" or message.quoted:
        return Situation(now)  # "Bórralo" would not be about what this chat saw last.
    last, focus = listing.last(ctx), listing.focus(ctx)
    return Situation(now, last.kind if last else None, focus.kind if focus else None)


def _ask(ctx: Context, heard: Heard, situation: Situation) -> NoReturn:
    assert heard.missing is not None
    if reason := gate.objection(ctx, heard.action):
        raise Refusal(reason)
    ctx.chat.keep(
        OpenQuestion(
            action=heard.action.name,
            reading=heard.reading,
            listing=situation.listing,
            focus=situation.focus,
            person=ctx.person.id,
            at=ctx.turn.at,
        )
    )
    if not heard.action.private:
        ctx.turn.said.append(heard.missing.question)
        ctx.turn.worth_keeping = True
    raise Refusal(heard.missing.question)


def _take(ctx: Context, kind: type[_Open]) -> _Open | None:
    """A question is open for its person's next message only."""
    question = ctx.chat.slot(kind)
    if question is None or ctx.turn.message.origin == "schedule":
        return None
    expired = ctx.turn.at - question.at > ctx.settings(RouterSettings).houdi_intent_clarification_ttl_ms / 1000
    if expired or question.person == ctx.person.id:
        ctx.chat.clear(kind)
    return question if question.person == ctx.person.id and not expired else None


def _answer(ctx: Context, answering: Answering) -> Invocation | None:
    """A whole-message "basta", yes or no."""
    return Invocation(action="turn.stop") if means_stop(ctx.turn.message.text) else answers.call_for(ctx, answering)
