"""What would be done with a text, as `houdi intent` prints it."""

from datetime import datetime

from houdi.actions.domain import SYSTEM
from houdi.base.errors import Refusal
from houdi.chats.events import Invocation
from houdi.chats.inbox import means_stop
from houdi.router.router import Decision, Heard, Router, Situation
from houdi.router.weights import CHAT
from houdi_common.ports import Json

NOTHING: Json = {"domain": CHAT, "confidence": 0.0, "action": None, "args": {}, "changes_state": False}


def explain(router: Router, text: str, now: datetime) -> Json:
    try:
        command = Invocation(action="turn.stop") if means_stop(text) else router.catalog.parse_command(text)
    except Refusal as refusal:
        return {**NOTHING, "domain": SYSTEM, "confidence": 1.0, "error": str(refusal)}
    if command:
        action = router.catalog.actions[command.action]
        decision = Decision(action.domain, 1.0, calls=[Heard(action, command.args, text)])
    else:
        decision = router.route(text, Situation(now))
    found = {**NOTHING, "domain": decision.domain, "confidence": round(decision.confidence, 3)}
    if decision.incomplete and decision.incomplete.missing:
        return {**found, "question": decision.incomplete.missing.question}
    if not decision.calls:
        return {**found, "reason": decision.reason}
    calls = [{"action": call.action.name, "args": call.args} for call in decision.calls]
    found |= {**calls[0], "changes_state": any(call.changes_state for call in decision.calls)}
    return {**found, "chain": calls} if len(calls) > 1 else found
