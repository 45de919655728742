"""From a message to a decision. Pure: it reads no store and calls no model.

It acts alone only if no guard objects, an action's `hear` accounts for the whole request, the arguments are valid,
the domain model agrees, and no other action understood it nearly as well.
"""

import re
import unicodedata
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from pydantic import ValidationError

from houdi.actions.action import Action
from houdi.actions.catalog import Catalog
from houdi.chats.risk import Risk
from houdi.router import chains, domains, guards, ngrams, offering, verbs
from houdi.router.courtesy import Request, heard_part, request_of
from houdi.router.guards import Guard
from houdi.router.respelling import mended, rewrites
from houdi.router.routes import Likeness, fingerprints, overlap, routes_of
from houdi.router.tuning import Tuning
from houdi.router.weights import CHAT, LABELS
from houdi.spanish.hearing import Missing, Utterance
from houdi_common.limits import router as limits
from houdi_common.ports import Json

_HEARD_ODDS = 60
"""How many times likelier a domain becomes when one of its actions understands the whole request."""
_MOST_MENDS = 6
"""A request with more misspelt words than this is left to the model."""
_WORTH_HEARING = 0.05
SAME_REQUEST = 0.75
"""The cosine from which a text is taken for a known mistake."""


@dataclass(frozen=True)
class Situation:
    now: datetime
    listing: str | None = None
    focus: str | None = None

    def utterance(self, text: str) -> Utterance:
        return Utterance(text, self.now, self.listing, self.focus)


@dataclass(frozen=True)
class Heard:
    action: Action[Any]
    args: Json
    reading: str
    missing: Missing | None = None

    @property
    def changes_state(self) -> bool:
        return self.action.risk not in (Risk.READ, Risk.INSPECT) and self.args.get("state") != "status"


@dataclass(frozen=True)
class Decision:
    domain: str
    confidence: float
    offered: list[str] = field(default_factory=list)
    """The domains whose tools the model should get, if it takes the request."""
    calls: list[Heard] = field(default_factory=list)
    """To run in order, with no model."""
    incomplete: Heard | None = None
    """Understood but for one argument, which is worth asking for."""
    reason: str = ""
    """Why it does not act: a guard's name, `long`, `unheard`, `unsure`, `ambiguous` or `chain`."""

    @property
    def understood(self) -> list[Heard]:
        return [*self.calls, *filter(None, [self.incomplete])]

    @property
    def heard(self) -> list[tuple[str, bool]]:
        """The actions that it would run or ask about, and whether each is complete."""
        return [(one.action.name, not one.missing) for one in self.understood]


class Router:
    def __init__(self, catalog: Catalog, tuning: Tuning | None = None) -> None:
        self.catalog, self.routes = catalog, routes_of(catalog)
        self.tuning = tuning or Tuning()

    def tuned(self, tuning: Tuning) -> "Router":
        return Router(self.catalog, tuning)

    def scores(self, text: str) -> list[float]:
        """One for each of `LABELS`, the domains that can be learned."""
        tokens = words_of(text)
        return domains.scores(tokens, self.routes.likeness(tokens), self.routes, self.tuning)[: len(LABELS)]

    def route(self, text: str, situation: Situation) -> Decision:
        request = heard_part(text)
        decision = self._decide(request, situation, too_long=len(text) > limits.HEARD_CHARS)
        if decision.reason in ("unheard", "chain"):
            decision = self._respelled(text, situation) or decision
        if decision.heard:
            return decision
        return replace(
            decision, offered=offering.worth_it(self.catalog, request, decision.offered, self._in_view(situation))
        )

    def _respelled(self, text: str, situation: Situation) -> Decision | None:
        """With only the mends that hearing it takes, so that a title or a name stays as it was typed."""
        text = unicodedata.normalize("NFC", text)
        mends = self.routes.vocabulary.mends(text)
        if not 0 < len(mends) <= _MOST_MENDS:
            return None
        decision = self._decide(request_of(mended(text, mends)), situation)
        if not decision.heard:
            return None
        for mend in mends:
            fewer = [other for other in mends if other != mend]
            if fewer and (same := self._decide(request_of(mended(text, fewer)), situation)).heard == decision.heard:
                mends, decision = fewer, same
        arguments = (text for one in decision.understood for text in guards.texts_in(one.args))
        return None if any(rewrites(mends, argument) for argument in arguments) else decision

    def _decide(self, request: Request, situation: Situation, *, too_long: bool = False) -> Decision:
        whole = self._one(request, situation, too_long=too_long)
        if whole.reason not in ("", "unheard", "unsure", "ambiguous"):
            return whole
        chain = chains.split(request.readings[0])
        understood = whole.calls[0] if whole.calls else whole.incomplete
        swallowed = understood and any(s in value for s in chain.seams for value in guards.texts_in(understood.args))
        if not chain.seams or (understood and not swallowed):
            return whole
        return self._chain(chain.parts, whole, situation)

    def _chain(self, parts: list[str], whole: Decision, situation: Situation) -> Decision:
        # What "el 2" means in a later part depends on what the earlier ones will show.
        each = [
            self._one(request_of(part), Situation(situation.now) if place else situation)
            for place, part in enumerate(parts[: limits.CHAIN_REQUESTS])
        ]
        # In "a las 8 dime cuánto disco queda y borra los logs", the second order may be for eight o'clock too.
        deferred = any(_defers_an_order(call) for decision in each[:-1] for call in decision.calls)
        if len(each) == len(parts) and all(decision.calls for decision in each) and not deferred:
            calls = [call for decision in each for call in decision.calls]
            involved = list(dict.fromkeys(decision.domain for decision in each))
            return Decision(each[0].domain, min(decision.confidence for decision in each), involved, calls)
        offered = dict.fromkeys([*(d.domain for d in each if d.domain != CHAT), *whole.offered])
        return Decision(whole.domain, whole.confidence, list(offered)[: limits.OFFERED_DOMAINS], reason="chain")

    def _one(self, request: Request, situation: Situation, *, too_long: bool = False) -> Decision:
        tokens = ngrams.words(request.text)
        likeness = self.routes.likeness(tokens)
        scores = domains.scores(tokens, likeness, self.routes, self.tuning)
        chances = domains.chances(self.routes.labels, scores, self.tuning.sharpness)
        domain = next(iter(chances))
        passed = Decision(domain, chances[domain], offering.likely(chances, self._in_view(situation), tokens))
        if too_long:
            return replace(passed, reason="long")
        understood = self._hear(request, self._candidates(chances, situation), situation)
        barred = [self._barred(request, one, situation) for one in understood]
        heard = [
            one
            for one, guard in zip(understood, barred, strict=True)
            if not guard and not self._known_mistake(one.action, tokens, likeness, situation)
        ]
        if not heard:
            return replace(passed, reason=next(filter(None, [*barred, *guards.objections(request)]), "unheard"))

        def merit(one: Heard) -> float:
            return (chances[one.action.domain] + likeness.example.get(one.action.name, 0.0)) / 2

        best, *others = sorted([one for one in heard if not one.missing] or heard, key=merit, reverse=True)
        if others and merit(best) - merit(others[0]) < self.tuning.gap:
            return replace(passed, reason="ambiguous")
        chance = chances[best.action.domain]
        if _rests_on_context(best, situation):
            chance = max(chance, 0.5)
        confidence = chance * _HEARD_ODDS / (chance * _HEARD_ODDS + 1 - chance)
        if confidence < self.tuning.threshold:
            return replace(passed, reason="unsure")
        sure = Decision(best.action.domain, confidence, [best.action.domain])
        return replace(sure, incomplete=best) if best.missing else replace(sure, calls=[best])

    def _barred(self, request: Request, heard: Heard, situation: Situation) -> Guard | None:
        def declared_by_example(guard: Guard) -> bool:
            examples = map(request_of, heard.action.examples)
            return any(
                guard in _objections(example, one)
                for example in examples
                for one in self._hear(example, [heard.action], Situation(situation.now))
            )

        found = _objections(request, heard)
        return next((g for g in found if not (guards.may_waive(g, heard.action.risk) and declared_by_example(g))), None)

    def _in_view(self, situation: Situation) -> list[str]:
        """The domains that can refer to the last object or list."""
        return [
            name for kind in (situation.focus, situation.listing) for name in self.catalog.lists.get(kind or "", ())
        ]

    def _candidates(self, chances: dict[str, float], situation: Situation) -> list[Action[Any]]:
        """Asking every action would compile every pattern on a cold start."""
        likely = {domain for domain, chance in chances.items() if chance >= _WORTH_HEARING}.union(
            self._in_view(situation)
        )
        unknown_kind = not {situation.listing, situation.focus} <= {None, *self.catalog.lists}
        return [action for action in self.routes.actions.values() if unknown_kind or action.domain in likely]

    def _hear(self, request: Request, actions: list[Action[Any]], situation: Situation) -> list[Heard]:
        for reading in request.readings:
            utterance = situation.utterance(reading)
            if heard := [one for action in actions if (one := hear(action, utterance))]:
                return heard
        return []

    def _known_mistake(self, action: Action[Any], tokens: list[str], likeness: Likeness, situation: Situation) -> bool:
        if overlap(set(fingerprints(tokens)), self.tuning.negatives.get(action.name, ())) >= SAME_REQUEST:
            return True
        cosine, counterexample = likeness.counterexample.get(action.name, (0.0, ""))
        if cosine < SAME_REQUEST or cosine <= likeness.example.get(action.name, 0.0):
            return False
        # A counterexample that `hear` or a guard already refuses differs in some way that this request does not.
        request = request_of(counterexample)
        return not guards.objections(request) and bool(self._hear(request, [action], Situation(situation.now)))


def words_of(text: str) -> list[str]:
    """The words that a message is scored by. Whatever learns from messages must read them this way too."""
    return ngrams.words(heard_part(text).text)


def hear(action: Action[Any], utterance: Utterance) -> Heard | None:
    found = action.hear(utterance) if re.search(action.cue, utterance.folded) and action.hear else None
    if found is None:
        return None
    if isinstance(found, Missing):
        return Heard(action, found.args, utterance.text, found)
    try:
        action.arguments.model_validate(found)
    except ValidationError:
        return None
    return Heard(action, found, utterance.text)


def _objections(request: Request, heard: Heard) -> list[Guard]:
    stricter = guards.objections_to_change(request, heard.reading, heard.args) if heard.changes_state else []
    return guards.objections(request) + stricter + guards.objections_to_arguments(request, heard.args)


def _defers_an_order(heard: Heard) -> bool:
    return heard.action.schedules and any(map(verbs.is_order, guards.texts_in(heard.args)))


def _rests_on_context(heard: Heard, situation: Situation) -> bool:
    """The words of "bórralo" say nothing of its domain: the last list or object does."""
    return bool(situation.listing or situation.focus) and not hear(
        heard.action, Utterance(heard.reading, situation.now)
    )
