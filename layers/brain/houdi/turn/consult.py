"""One round with the model: it answers, or it asks for calls."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from houdi.actions.catalog import catalog_of
from houdi.actions.context import Context
from houdi.actions.tools import invocation_of
from houdi.base.errors import Halt, Refusal
from houdi.base.ids import digest
from houdi.base.markdown import block, code
from houdi.base.metrics import meter
from houdi.base.settings import TurnSettings
from houdi.base.transaction import Transaction
from houdi.chats.channel import CHANNELS, channel_named
from houdi.chats.chat import Chat, Slot, channel_of, chat_key
from houdi.chats.panic import PANIC, panic_state
from houdi.chats.risk import Risk
from houdi.models import gateway
from houdi.models.answering import UNSEEN_IMAGE
from houdi.models.budget import WARNING_PERCENT, Spending
from houdi.models.errors import ModelError
from houdi.models.messages import Answer, AssistantMessage, Request, ToolCall, ToolResult
from houdi.policy import gate
from houdi.turn import claims, eco, fitting, prompt, tips
from houdi_common.limits import core as limits
from houdi_common.ports import Unavailable
from houdi_common.records import Record
from houdi_common.text import head_and_tail

_FAILOVER = "failover"


class Failover(Record):
    """The model that took this turn over. It keeps it, so the turn waits for a failing provider only once."""

    model: str


class Warned(Slot):
    """The day, and the cap, of which this chat was last warned."""

    NAME = "budget-warning"

    day: str
    cap: int


def consult(ctx: Context) -> None:
    """Raises `ModelError`, and stores nothing, if there is no usable answer."""
    if not tips.has_model(ctx):
        raise ModelError("unset", tips.without_a_model(ctx))
    turn = ctx.turn
    too_long = sum(len(message.model_dump_json().encode()) for message in turn.transcript) > limits.TURN_BYTES
    turn.must_answer |= too_long or turn.rounds >= ctx.settings(TurnSettings).houdi_max_steps
    request = _request(ctx)
    answer = ctx.step.remembering(f"{turn.id}#{turn.rounds}", lambda: _ask(ctx, request))
    if isinstance(answer, ModelError):
        if answer.cause != "overflow":
            raise answer
        fitting.halve(ctx, request)
        fitting.check_smaller(request, _request(ctx))
        return  # The next step asks again.
    fitting.worked(ctx)
    if not answer.saw_images and turn.images:
        turn.images, turn.material = [], f"{turn.material}\n\n{UNSEEN_IMAGE}".strip()
        ctx.say(f"{code(answer.model)} no aceptó la imagen, así que responde sin verla. Se cambia con `/model set`.")
    turn.rounds += 1
    turn.worth_keeping = True
    if answer.note:
        turn.notes[_FAILOVER] = Failover(model=answer.model).pack()
        ctx.say(answer.note)
    if answer.message.calls and not turn.must_answer:
        _plan(ctx, answer.message)
    else:
        _conclude(ctx, answer)
    if answer.spending and answer.spending.is_high:
        _warn(ctx, answer.spending)


def _request(ctx: Context) -> Request:
    request = eco.for_chat(ctx.settings, ctx.chat, prompt.build(ctx))
    taken_over = ctx.turn.notes.get(_FAILOVER)
    model = Failover.unpack(taken_over).model if taken_over else request.model
    return replace(request, model=model, on_text=draft_writer(ctx), is_stopped=partial(_is_stopped, ctx))


def _is_stopped(ctx: Context) -> bool:
    """By what is stored now, and not by what this step read."""
    turn, records = ctx.turn, Transaction(ctx.services.store)
    try:
        records.fetch([chat_key(ctx.chat.id), PANIC])
    except Unavailable:
        return False
    chat = records.read(Chat, chat_key(ctx.chat.id)) or ctx.chat
    return chat.was_stopped(turn.person, turn.order) or panic_state(records).epoch != turn.epoch


def draft_writer(ctx: Context) -> Callable[[str], None] | None:
    channel = channel_of(ctx.chat.id)
    if channel not in CHANNELS or ctx.turn.message.origin != "user":
        return None
    return channel_named(ctx.services, channel).draft_writer(ctx.chat.id, f"{ctx.turn.id}#{ctx.turn.rounds}")


def _ask(ctx: Context, request: Request) -> gateway.Served | ModelError:
    """A failure is remembered too: there is no time to wait for it twice if the step has to run again."""
    try:
        return gateway.complete(ctx.services, request)
    except ModelError as error:
        return error


def _warn(ctx: Context, spending: Spending) -> None:
    warned = Warned(day=spending.day.isoformat(), cap=spending.cap)
    if ctx.chat.slot(Warned) != warned:
        ctx.chat.keep(warned)
        ctx.say(
            f"**Aviso:** ya se usó el {WARNING_PERCENT} % del presupuesto diario: van {spending}. "
            "Al llegar al tope dejo de usar el modelo hasta medianoche. Se cambia con /budget."
        )


def _conclude(ctx: Context, answer: Answer) -> None:
    message = answer.message
    if not message.text.strip():
        raise Halt(_gave_up(ctx))
    correction = _correction(ctx, message.text)
    if message.calls or correction:
        # The model reads the correction too, or it would go on believing what it said.
        message = AssistantMessage(text=f"{message.text}\n\n[Houdi] {correction}" if correction else message.text)
    ctx.turn.transcript.append(message)
    ctx.turn.consulting = False
    hint = " Con `/eco off` puede ser más larga." if eco.is_eco(ctx.settings, ctx.chat) else ""
    cut = f"\n\n_(La respuesta se cortó por su largo.{hint})_" if answer.ending == "cut" else ""
    ctx.say(answer.message.text.strip() + cut, by_model=True)
    if correction:
        meter(ctx.services).count("claim")
        ctx.say(correction)


def _correction(ctx: Context, text: str) -> str | None:
    turn, actions = ctx.turn, catalog_of(ctx.services).actions
    if turn.message.origin == "schedule":
        return None  # It may be speaking of the task that woke it.
    done = [actions[name] for name, _, what in turn.outcomes if what == "done" and name in actions]
    if any(action.open_ended and action.risk > Risk.INSPECT for action in done):
        return None
    done_in = {action.domain for action in done if action.risk > Risk.READ}
    return claims.unbacked(catalog_of(ctx.services).claims, turn.message.text, text, done_in)


def _gave_up(ctx: Context) -> str:
    last = next(message for message in reversed(ctx.turn.transcript) if isinstance(message, ToolResult))
    best = next((m for m in reversed(ctx.turn.transcript) if isinstance(m, ToolResult) and not m.failed), last)
    return (
        f"Me detuve tras {ctx.turn.rounds - 1} pasos: el modelo seguía pidiendo acciones sin llegar a una respuesta. "
        f"Esto es lo último que obtuve:\n\n{block(head_and_tail(best.text, 1500))}"
    )


def _plan(ctx: Context, message: AssistantMessage) -> None:
    turn, usable = ctx.turn, gate.usable_tools(ctx)
    if len({call.id for call in message.calls} - {""}) < len(message.calls):
        calls = [call.model_copy(update={"id": f"call_{turn.rounds}_{n}"}) for n, call in enumerate(message.calls)]
        message = AssistantMessage(text=message.text, calls=calls)
    turn.transcript.append(message)
    if message.text.strip():
        ctx.say(message.text.strip(), by_model=True)
    for place, call in enumerate(message.calls):
        try:
            if place >= limits.CALLS_PER_ROUND:
                raise Refusal(f"No se ejecutó: se admiten {limits.CALLS_PER_ROUND} llamadas por ronda.")
            _count(ctx, call)
            turn.add_call(invocation_of(call, usable), "model", call.id)
        except Refusal as refusal:
            turn.transcript.append(ToolResult(call=call.id, name=call.name, text=str(refusal), failed=True))


def _count(ctx: Context, call: ToolCall) -> None:
    # A reworded explanation does not make it another call.
    arguments = {name: value for name, value in (call.parsed or {}).items() if name != "explanation"}
    same = digest(call.name, arguments)
    ctx.turn.repeats[same] = ctx.turn.repeats.get(same, 0) + 1
    if ctx.turn.repeats[same] > limits.IDENTICAL_CALLS:
        ctx.turn.must_answer = True
        raise Refusal("No se ejecutó: ya hiciste esta misma llamada varias veces.")
