"""Proposing a better tuning from labelled records, and proving that it is better. Pure; numpy is imported on use."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from houdi.router import corpus
from houdi.router.learning.records import Routed
from houdi.router.router import SAME_REQUEST, Decision, Router, Situation, words_of
from houdi.router.routes import fingerprints, overlap
from houdi.router.tuning import Tuning
from houdi.router.weights import LABELS
from houdi_common.limits import router as limits

_JUDGING_SHARE = 0.2
_NOTICEABLE_LOSS = 0.005
_SITUATION = Situation(datetime(2027, 3, 10, 12, tzinfo=UTC))
"""Fixed, so that the same records always give the same verdict."""

Case = tuple[str, str]
"""A text and its true domain."""


@dataclass(frozen=True)
class Verdict:
    tuning: Tuning | None
    """None if it is not to be kept."""
    text: str
    """What was found, in Spanish."""


@dataclass(frozen=True)
class _Score:
    errors: int
    doubt: float
    """The log loss of its confidence, which breaks a tie in `errors`."""
    rash: int
    """Errors made acting alone."""


def cases(records: Sequence[Routed]) -> list[Case]:
    """Each different request once, in the order they first came, with its latest label."""
    labelled = ((routed.text, routed.label) for routed in records if routed.text and routed.label in LABELS)
    return list({tuple(words_of(text)): (text, str(label)) for text, label in labelled}.values())


def split(labelled: Sequence[Case]) -> tuple[list[Case], list[Case]]:
    """To fit to, and to judge by: each domain's newest requests.

    If the same ones judged every attempt, a version that was lucky on them would keep out better ones for good.
    """
    share = min(_JUDGING_SHARE, limits.JUDGING_REQUESTS / max(len(labelled), 1))
    by_label = defaultdict(list)
    for case in labelled:
        by_label[case[1]].append(case)
    held = {case for own in by_label.values() for case in own[len(own) - round(len(own) * share) :]}
    return [case for case in labelled if case not in held], [case for case in labelled if case in held]


def fit(current: Router, labelled: Sequence[Case], passes: int) -> Verdict:
    from houdi.router.learning.corrections import corrected

    taught, held = split(labelled)
    if not held:
        return Verdict(None, "Ningún pedido quedó aparte para comprobar el ajuste: hacen falta más.")
    candidate = corrected(current, taught, passes)
    before, after = _judged(current, held), _judged(current.tuned(candidate), held)
    found = (
        f"En {len(held)} pedidos que no usé para ajustar, "
        f"la versión actual falla {before.errors} y la nueva {after.errors}."
    )
    if (after.errors, after.doubt) >= (before.errors, before.doubt):
        return Verdict(None, found)
    if after.rash > before.rash:
        return Verdict(None, f"{found} Pero la nueva se equivoca más cuando actúa sola.")
    return _checked(current, candidate, found + " Acierta con más seguridad." * (after.errors == before.errors))


def calibrate(current: Router, labelled: Sequence[Case]) -> Verdict:
    from houdi.router import fitting

    # Fitted corrections are overconfident on their own sentences, so both halves come from the held-out part.
    usable = split(labelled)[1] if current.tuning.corrections else labelled
    scores, labels = [current.scores(text) for text, _ in usable], [label for _, label in usable]
    if len(usable) < 2:
        return Verdict(None, "No hay suficientes pedidos que la versión actual no haya visto.")
    sharpness = fitting.best_sharpness(scores[::2], labels[::2])
    before, after = (
        fitting.log_loss(scores[1::2], labels[1::2], value) for value in (current.tuning.sharpness, sharpness)
    )
    errors = f"{before:.3f} con la versión actual y {after:.3f} con la nueva".replace(".", ",")
    found = f"En {len(usable) // 2} pedidos aparte, el error de la confianza es {errors}."
    return (
        _checked(current, current.tuning.model_copy(update={"sharpness": sharpness}), found)
        if after < before - _NOTICEABLE_LOSS
        else Verdict(None, found)
    )


def with_negatives(current: Router, records: Sequence[Routed], per_action: int, at_least: int) -> Verdict:
    """Requests on which acting alone was rejected, unless one like them was accepted or is a declared example."""
    accepted = defaultdict(list)
    acted = [(routed, words_of(routed.text)) for routed in records if len(routed.guess.actions) == 1]
    for routed, tokens in acted:
        if routed.right:
            accepted[routed.guess.actions[0]].append(fingerprints(tokens))
    negatives, added = {action: list(known) for action, known in current.tuning.negatives.items()}, 0
    for routed, tokens in acted:
        action, marks = routed.guess.actions[0], fingerprints(tokens)
        known = negatives.get(action, [])
        room = len(known) < per_action and sum(map(len, negatives.values())) < limits.LEARNED_NEGATIVES
        if routed.mistake and marks and room:
            declared = current.routes.likeness(tokens).example.get(action, 0.0)
            if max(declared, overlap(set(marks), known + accepted[action])) < SAME_REQUEST:
                negatives[action], added = [*known, marks], added + 1
    found = f"Negativos nuevos: {added}."
    if added < at_least:
        return Verdict(None, found)
    return _checked(current, current.tuning.model_copy(update={"negatives": negatives}), found)


def regression(current: Router, candidate: Tuning) -> str | None:
    """A shipped case that `candidate` gets wrong: one that it must not act on, or a declared example that it loses."""
    old, new = current, current.tuned(candidate)
    for text in corpus.lines("must_not_act"):
        if new.route(text, _SITUATION).calls:
            return f"actuaría ante «{text}»"
    for text in (text for action in new.routes.actions.values() if action.hear for text in action.examples):
        if (before := _actions(old.route(text, _SITUATION))) and before != _actions(new.route(text, _SITUATION)):
            return f"dejaría de entender «{text}»"
    return None


def _checked(current: Router, candidate: Tuning, found: str) -> Verdict:
    problem = regression(current, candidate)
    return Verdict(None, f"{found} Pero la nueva {problem}.") if problem else Verdict(candidate, found)


def _actions(decision: Decision) -> list[str]:
    return [call.action.name for call in decision.calls]


def _judged(router: Router, held: Sequence[Case]) -> _Score:
    from houdi.router import fitting

    wrong = [found for text, label in held if (found := router.route(text, _SITUATION)).domain != label]
    doubt = fitting.log_loss(
        [router.scores(text) for text, _ in held], [label for _, label in held], router.tuning.sharpness
    )
    return _Score(len(wrong), round(doubt, 3), sum(bool(decision.calls) for decision in wrong))
