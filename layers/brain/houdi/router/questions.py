"""Asking for the one argument that a request lacks, and telling the answer from a change of subject."""

import re
from dataclasses import replace

from houdi.chats.chat import Slot
from houdi.router import guards, verbs
from houdi.router.courtesy import heard_part, request_of
from houdi.router.router import Heard, Router, Situation, hear
from houdi.spanish.hearing import Missing
from houdi_common.limits import router as limits

_NEVER_MIND = (
    r"(?:(?:no|nada),? )?(?:no|nada|ningun[oa]?|cancela(?:r|lo)?|olvida(?:lo|te)|deja(?:lo)?(?: asi)?|mejor no"
    r"|no importa|borralo"
    r"|ya fue|filo|da igual|ya no|mejor nada)"
)
_SMALL_TALK = (
    r"hola|buenas|gracias|muchas gracias|ok|okey|dale|si|bueno|vale|no se|ni idea|chau|adios|(?:ja)+|a ver"
    r"|(?:(?:es)?pera|aguanta|banca)(?:me|te)?(?: .+)?|un (?:momento|segundo|seg|toque)|dejame (?:pensar|ver)\w*"
    r"|(?:ya|ahora|ahorita|despues|luego|al tiro) te (?:digo|aviso|cuento)|se me (?:olvido|fue)"
)
_RATHER = re.compile(r"(?i)^mejor (?!no\b)| mejor$")


class OpenQuestion(Slot):
    """It keeps the request rather than its `Missing`, whose test of the answer is code."""

    NAME = "router.question"

    action: str
    reading: str
    listing: str | None
    focus: str | None
    person: str
    at: float


def is_dismissal(text: str, situation: Situation) -> bool:
    return situation.utterance(heard_part(text).text).match(_NEVER_MIND) is not None


def answered(router: Router, question: OpenQuestion, text: str, now: Situation) -> Heard | None:
    """The request with `text` in it, if that is an answer. It still has a `missing` if the answer was not enough."""
    action = router.routes.actions.get(question.action)
    if action is None or len(text) > limits.HEARD_CHARS:
        return None
    then = Situation(now.now, question.listing, question.focus)
    asked = hear(action, then.utterance(question.reading))
    if asked is None or asked.missing is None:
        return None
    missing, answer = asked.missing, request_of(text).text
    if not _answers(router, missing, text, now):
        # To "¿cuándo?", "mejor mañana" is an answer, though by itself it would move the last task.
        answer = _RATHER.sub("", answer)
        if not (missing.accepts and answer != request_of(text).text and _answers(router, missing, answer, now)):
            return None
    further = hear(action, then.utterance(f"{question.reading}, {answer}")) if missing.continues else None
    if further and further.missing and further.missing.question != missing.question:
        # To "¿cuándo?", "hoy" is kept and leaves the hour to ask for; "el 31 de febrero" is dropped.
        return further if further.args != asked.args else replace(asked, missing=further.missing)
    return Heard(action, {**asked.args, missing.field: answer}, question.reading)


def _answers(router: Router, missing: Missing, text: str, now: Situation) -> bool:
    request, alone = request_of(text), router.route(text, now)
    utterance = now.utterance(request.text)
    # To "¿qué te recuerdo?", "borrar los logs" is an answer and "borra los logs" is not.
    is_request = (alone.calls or alone.incomplete) and not verbs.is_infinitive(request.text)
    if is_request or not request.text or utterance.match(_SMALL_TALK) is not None:
        return False
    if set(guards.objections(request)) - {"quoted"}:
        return False
    return missing.accepts(utterance) if missing.accepts else not (request.asks or verbs.is_order(request.text))
