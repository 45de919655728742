"""Running a turn's current call: through the gate, into its handler, and back to whoever asked."""

from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from houdi.actions import tools
from houdi.actions.action import Action, Consult, Content, Done, Handover, Instead, Outcome
from houdi.actions.catalog import catalog_of
from houdi.actions.choosing import Ambiguous, Offering
from houdi.actions.context import Context, NeedsHost
from houdi.actions.domain import SYSTEM
from houdi.base.errors import Halt, OutcomeUnknown, Refusal
from houdi.chats.chat import Wait
from houdi.chats.risk import Risk
from houdi.models.messages import ToolResult
from houdi.policy import approvals, gate
from houdi.turn import scene
from houdi.turn.dispatch import dispatch
from houdi.turn.fanout import fan_out
from houdi_common.limits import core as limits
from houdi_common.text import head_and_tail, well_formed

_SHORTEST_RESULT = 1_000


@dataclass(frozen=True)
class Pause:
    wait: Wait
    doing: str = ""
    parked: bool = False


def run_call(ctx: Context) -> Pause | None:
    """None if the turn can go on. Raises `Halt`, with the call still current, if it must end."""
    call, action = ctx.call, catalog_of(ctx.services).actions[ctx.call.action]
    if not call.proposal and len(ctx.turn.model_dump_json().encode()) > limits.PAUSED_TURN_BYTES:
        raise Halt("Es demasiado texto para un solo pedido. Divídelo, o envíalo como archivo.")
    try:
        try:
            if not call.cleared and not gate.clear(ctx, action):
                assert call.proposal is not None
                _check_room(ctx)
                return Pause(approvals.ask(ctx, call.proposal, on_host=action.on_host))
            outcome = _run(ctx, action)
        except NeedsHost as need:
            _check_room(ctx)
            return _send_to_host(ctx, action, need)
    except Refusal as refusal:
        unknown = isinstance(refusal, OutcomeUnknown)
        gate.record(ctx, "unknown" if unknown else "failed" if call.cleared else "refused", str(refusal))
        if isinstance(refusal, Halt):
            raise
        _refused(ctx, action, refusal)
    else:
        done = outcome if isinstance(outcome, Done) else Done("")
        gate.record(ctx, "failed" if done.failed else "done", done.audit)
        _deliver(ctx, action, outcome)
    return None


def answer_model(ctx: Context, text: str, *, failed: bool) -> None:
    """Finish the current call, which the model asked for, with `text` as its result."""
    call = ctx.turn.calls.pop(0)
    this_round = takewhile(lambda message: isinstance(message, ToolResult), reversed(ctx.turn.transcript))
    room = limits.ROUND_CHARS - sum(len(result.text) for result in this_round)
    text = head_and_tail(ctx.settings.mask(well_formed(text)), max(min(room, limits.RESULT_CHARS), _SHORTEST_RESULT))
    action = catalog_of(ctx.services).actions.get(call.action)
    name = (action and action.tool) or call.action
    ctx.turn.transcript.append(ToolResult(call=call.tool_call, name=name, text=text, failed=failed))


def _run(ctx: Context, action: Action[Any]) -> Outcome:
    assert ctx.call.proposal is not None
    args = action.arguments.model_validate(ctx.call.proposal.args)
    with ctx.step.all_or_nothing():
        several = action.on_host and len(ctx.host_names) > 1 and not action.one_by_one
        return fan_out(ctx, action, args) if several else action.run(ctx, args)


def _check_room(ctx: Context) -> None:
    if len(ctx.chat.waits) >= limits.OPEN_TURNS:
        raise Halt(f"Este chat ya tiene {limits.OPEN_TURNS} pedidos en espera. Resuélvelos, o cancélalos con /stop.")


def _send_to_host(ctx: Context, action: Action[Any], need: NeedsHost) -> Pause | None:
    if ctx.call.cleared and not ctx.call.jobs:
        gate.record(ctx, "allowed")
    parked = dispatch(ctx, need)
    if not ctx.call.running_jobs:
        return None
    return Pause(Wait(turn=ctx.turn.id, person=ctx.person.id, on="job"), action.working, parked)


def _refused(ctx: Context, action: Action[Any], refusal: Refusal) -> None:
    reason, buttons = str(refusal), refusal.buttons if isinstance(refusal, Offering) else []
    if ctx.call.asked_by == "model":
        ctx.turn.read_output |= bool(ctx.call.jobs)
        if ctx.call.approved or buttons:
            ctx.say(reason, buttons=buttons)
        if ctx.call.proposal is None and not action.always_offered:
            reason += f"\n\n{tools.explained(tools.offered(ctx, action))}"  # It may have seen only the tool's name.
        answer_model(ctx, reason, failed=True)
        return
    skipped = len(ctx.turn.calls) > 1
    if isinstance(refusal, Ambiguous):
        for slot in refusal.keep:
            ctx.chat.keep(slot)
        buttons = refusal.buttons
    ctx.say(reason + ("\n\nPor eso no seguí con el resto del pedido." if skipped else ""), buttons=buttons)
    scene.keep_in_view(ctx, action, reason)
    ctx.turn.calls, ctx.turn.consulting = [], False


def _deliver(ctx: Context, action: Action[Any], outcome: Outcome) -> None:
    turn = ctx.turn
    if isinstance(outcome, Handover):
        turn.calls = []
        ctx.step.continue_with(outcome.event)
        return
    if isinstance(outcome, Instead):
        if outcome.say:
            ctx.say(outcome.say)
        turn.replace_call(outcome.call)
        return
    _note_content(ctx, outcome.content)
    if isinstance(outcome, Consult):
        _hand_to_model(ctx, outcome)
    elif ctx.call.asked_by == "model":
        assert ctx.call.proposal is not None
        changed = ctx.call.proposal.risk in (Risk.SETTING, Risk.CHANGE, Risk.DANGER) or bool(outcome.files)
        receipt = (outcome.text if changed else "") if outcome.receipt is None else outcome.receipt
        if receipt:
            ctx.say(receipt, buttons=outcome.buttons, files=outcome.files)
        answer_model(ctx, outcome.text if outcome.for_model is None else outcome.for_model, failed=False)
    else:
        turn.calls.pop(0)
        if outcome.text or outcome.files:
            ctx.say(outcome.text, buttons=outcome.buttons, files=outcome.files)
            if (action.domain != SYSTEM or action.open_ended) and not action.private:
                turn.said.append(head_and_tail(outcome.text, limits.RESULT_CHARS))
                turn.worth_keeping = True
            else:
                scene.keep_in_view(ctx, action, outcome.text)


def _hand_to_model(ctx: Context, outcome: Consult) -> None:
    turn = ctx.turn
    if outcome.say:
        ctx.say(outcome.say)
    if ctx.call.asked_by == "model":
        answer_model(ctx, outcome.material, failed=False)
        return
    turn.calls.pop(0)
    turn.consulting = True
    turn.material = "\n\n".join(filter(None, (turn.material, well_formed(outcome.material))))
    turn.images += outcome.images
    if outcome.question is not None:
        turn.message.text = outcome.question


def _note_content(ctx: Context, content: Content | None) -> None:
    ctx.turn.read_outside |= content == "outside"
    ctx.turn.read_output |= content == "output"
