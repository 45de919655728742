"""The turn's state machine. Each step does one thing, a call or a round with the model, and then stores the turn.

message ──► calls ◄──► model ──► end
              │ ▲
              ▼ │ ApprovalAnswer, JobEnded
            paused
"""

from houdi.actions.catalog import catalog_of
from houdi.actions.context import Context, why_it_ended
from houdi.base.errors import Halt, OutcomeUnknown, Refusal
from houdi.base.markdown import code, plain
from houdi.chats.chat import Wait
from houdi.chats.events import Invocation, Message, Notice, Status
from houdi.chats.feed import Pending, Progress
from houdi.chats.panic import PANIC, panic_state
from houdi.chats.risk import Risk
from houdi.chats.state import ApprovalAnswer, ApprovalExpired, JobEnded, Resume, Turn, Voided, turn_id_of, turn_key
from houdi.chats.step import Step
from houdi.memory import history
from houdi.models.errors import ModelError
from houdi.policy import approvals, gate
from houdi.policy.standing import Standing, standing_key
from houdi.roster import people
from houdi.roster.host import ROSTER, first_host, host_key
from houdi.roster.people import Person, Role, Sender
from houdi.roster.preferences import preference_key, zone_key
from houdi.router.learning.versions import ROLLOUT
from houdi.turn import scene
from houdi.turn.calls import Pause, answer_model, run_call
from houdi.turn.understand import understand
from houdi_common.ports import Key
from houdi_common.settings import BadSetting
from houdi_common.text import shorten


def begin(step: Step, message: Message) -> None:
    delivery, person = step.delivery, identify(step, message.sender)
    if person is None:
        step.progress.append(Progress(request=delivery.id, status="failed"))
        return
    turn = Turn(
        id=turn_id_of(delivery),
        message=message,
        person=person.id,
        at=delivery.at,
        order=delivery.order,
        epoch=panic_state(step).epoch,
        request=delivery.id,
        history_end=step.chat.sequence,
        hosts=message.hosts,
        read_outside=message.outside,
    )
    step.assume_absent(turn_key(turn.id))
    ctx = Context(step, turn, person)
    try:
        understand(ctx)
    except Refusal as refusal:
        end(ctx, str(refusal))
    else:
        _advance(ctx)


def resume(step: Step, event: Resume) -> None:
    if ctx := reopen(step, event.turn):
        _advance(ctx)


def job_ended(step: Step, event: JobEnded) -> None:
    ctx = reopen(step, event.turn)
    slot = next((s for s in ctx.call.running_jobs if s.id == event.ended.job), None) if ctx and ctx.turn.calls else None
    if ctx is None or slot is None:
        return
    slot.ended = event.ended
    for listener in catalog_of(ctx.services).all(lambda feature: feature.on_job_end):
        listener(ctx, slot, event.ended)
    if ctx.call.running_jobs:
        step.put(turn_key(event.turn), ctx.turn)
    else:
        _advance(ctx)


def decided(step: Step, event: ApprovalAnswer) -> None:
    ctx = _awaiting(step, event.turn, event.approval)
    if ctx is None:
        step.say("Esa aprobación ya no está pendiente.")
        step.progress.append(Progress(request=event.request, status="done"))
        return
    ctx.turn.request = event.request
    if not event.approved:
        gate.record(ctx, "denied", event.approval)
        _declined(ctx, "Rechazado. No hice nada de eso.", "La persona lo rechazó. No se ejecutó.")
        return
    _withdraw_approval(ctx)
    ctx.call.approved = True
    gate.record(ctx, "approved", event.approval + (" siempre" if event.always else ""))
    if event.always and (proposal := ctx.call.proposal) and proposal.can_stand:
        step.put(standing_key(ctx.person.id, proposal.digest), Standing.of(proposal, step.now))
        ctx.say("No volveré a preguntar por esto mismo. Lo ves y lo revocas con /allowed.")
    elif event.always:
        ctx.say("Esto no se puede permitir para siempre: lo apruebo solo por esta vez.")
    _advance(ctx)


def approval_expired(step: Step, event: ApprovalExpired) -> None:
    for wait in [wait for wait in step.chat.waits if wait.id == event.approval]:
        if wait.epoch != panic_state(step).epoch:
            withdraw(step, [wait], approvals.VOIDED_BY_PANIC)
        elif ctx := reopen(step, event.turn):
            nothing = "" if _way_back(ctx) else ", así que no hice nada"
            ctx.say(f"La aprobación {code(wait.id)} venció sin respuesta{nothing}.")
            withdraw(step, [wait], "venció")


def notice(step: Step, event: Notice) -> None:
    step.say(event.reply)


def reopen(step: Step, turn_id: str) -> Context | None:
    step.fetch([turn_key(turn_id), *_needed_by_every_turn(step)])
    turn = step.read(Turn, turn_key(turn_id))
    if turn is None:
        return None
    # Someone who has lost their access still owns their turn, but the gate lets nothing more through.
    person = identify(step, turn.message.sender)
    return Context(step, turn, person if person and person.id == turn.person else Person(turn.person, Role.NOBODY))


def withdraw(step: Step, waits: list[Wait], state: str) -> None:
    """From this commit on, these approvals cannot be given. `state` says why: "venció", for example."""
    asking = [wait for wait in waits if wait.on == "approval"]
    for wait in asking:
        approvals.settle(step.chat, wait.id, state)
    if asking:
        first, *others = (wait.turn for wait in asking)
        step.post(step.chat.id, Voided(turn=first, state=state, others=others))


def voided(step: Step, event: Voided) -> None:
    if ctx := reopen(step, event.turn):
        gate.record(ctx, "voided", event.state)
        _declined(ctx, "", f"No se ejecutó: la aprobación {event.state}.")
    if event.others:
        rest = Voided(turn=event.others[0], state=event.state, others=event.others[1:])
        step.post(step.chat.id, rest) if step.continues else step.continue_with(rest)


def _way_back(ctx: Context) -> str | None:
    action = catalog_of(ctx.services).actions.get(ctx.call.action) if ctx.turn.calls else None
    return action.if_declined if action else None


def _declined(ctx: Context, text: str, for_model: str) -> None:
    if not ((way_back := _way_back(ctx)) and ctx.call.proposal):
        end(ctx, text, for_model=for_model)
        return
    turn = ctx.turn
    _withdraw_approval(ctx)
    proposal = ctx.call.proposal.model_copy(update={"risk": Risk.CONTROL})
    turn.replace_call(Invocation(action=way_back))
    turn.calls, turn.consulting, turn.going_back = turn.calls[:1], False, True
    ctx.call.proposal, ctx.call.cleared, turn.epoch = proposal, True, panic_state(ctx.step).epoch
    _advance(ctx)


def end(ctx: Context, text: str = "", *, status: Status = "done", for_model: str = "") -> None:
    step, turn = ctx.step, ctx.turn
    if text:
        ctx.say(text)
    if turn.calls:
        _withdraw_approval(ctx)
        if ctx.call.asked_by == "model":
            answer_model(ctx, for_model or text, failed=True)
        elif action := catalog_of(ctx.services).actions.get(ctx.call.action):
            scene.keep_in_view(ctx, action, text or for_model)
    history.keep(step, turn)
    for observe in catalog_of(ctx.services).all(lambda feature: feature.on_turn_end):
        observe(ctx, status)
    _stop_waiting(ctx)
    step.delete(turn_key(turn.id))
    if not step.continues:
        refused = bool(turn.outcomes) and turn.outcomes[-1][2] in ("refused", "failed")
        step.progress.append(Progress(request=turn.request, status=status, refused=refused))


def _advance(ctx: Context) -> None:
    step, turn = ctx.step, ctx.turn
    _stop_waiting(ctx)
    pause = None
    try:
        _check_actions_exist(ctx)
        _check_not_stopped(ctx)
        if turn.calls:
            pause = run_call(ctx)
        else:
            from houdi.turn.consult import consult  # What code answers alone loads neither the prompt nor recall.

            consult(ctx)
    except (Refusal, BadSetting) as error:
        failed = isinstance(error, ModelError | OutcomeUnknown | BadSetting)
        text = str(error) if isinstance(error, Refusal) else plain(str(error))
        if failed and (own := [code(wait.id) for wait in approvals.pending(step) if wait.person == turn.person]):
            text += f"\n\nSigue pendiente la aprobación {', '.join(own)}."
        end(ctx, text, status="failed" if failed else "done")
        return
    if not (turn.calls or turn.consulting):
        end(ctx)
        return
    step.put(turn_key(turn.id), turn)
    if pause:
        step.chat.waits.append(pause.wait)
    else:
        step.continue_with(Resume(turn=turn.id))
    step.progress.append(_progress(ctx, pause))


def _progress(ctx: Context, pause: Pause | None) -> Progress:
    turn = ctx.turn
    if pause is None:
        doing = catalog_of(ctx.services).actions[turn.calls[0].action].working if turn.calls else "Pensando"
        return Progress(request=turn.request, status="running", step=doing)
    if pause.wait.on == "approval":
        pending = [Pending(id=pause.wait.id, summary=pause.wait.summary)]
        return Progress(request=turn.request, status="waiting", pending=pending)
    return Progress(request=turn.request, status="running", step=pause.doing, parked=pause.parked)


def _check_actions_exist(ctx: Context) -> None:
    """A turn may have been paused by a release that had an action which this one has not."""
    for call in ctx.turn.calls:
        if call.action not in catalog_of(ctx.services).actions:
            outcome = "no sé cómo terminó" if call.jobs else "no la ejecuté"
            raise Halt(f"La acción {code(call.action)} ya no existe en esta versión de Houdi, así que {outcome}.")


def _check_not_stopped(ctx: Context) -> None:
    turn, call = ctx.turn, ctx.call if ctx.turn.calls else None
    if turn.going_back:
        return
    if ctx.person.role is Role.NOBODY:
        raise Halt("Ya no tienes acceso a Houdi, así que no seguí.")
    if turn.epoch == panic_state(ctx.step).epoch and not ctx.chat.was_stopped(turn.person, turn.order):
        return
    if (
        call
        and call.asked_by != "model"
        and not call.jobs
        and catalog_of(ctx.services).actions[call.action].risk <= Risk.READ
    ):
        return  # A `/status` that was queued behind what was stopped is still answered.
    if ctx.has_acted:
        return
    if call is None or not call.jobs:
        raise Halt(f"Cancelado: «{plain(shorten(' '.join(turn.message.text.split()), 60))}».")
    endings = [slot.ended for slot in call.jobs if slot.ended]
    gate.record(ctx, "voided", ", ".join(ended.status for ended in endings))
    reasons = (
        f"{code(call.jobs[-1].what)} alcanzó a terminar; no seguí con nada más."
        if e.status == "done"
        else why_it_ended(e)
        for e in endings
    )
    raise Halt("\n\n".join(dict.fromkeys(reasons)))


def _awaiting(step: Step, turn: str, approval: str) -> Context | None:
    ctx = reopen(step, turn)
    return ctx if ctx and ctx.turn.calls and ctx.call.approval and ctx.call.approval.id == approval else None


def _withdraw_approval(ctx: Context) -> None:
    if ctx.call.approval:
        ctx.step.delete(ctx.call.approval.expiry)
        ctx.call.approval = None


def _stop_waiting(ctx: Context) -> None:
    ctx.chat.waits = [wait for wait in ctx.chat.waits if wait.turn != ctx.turn.id]


def _needed_by_every_turn(step: Step) -> list[Key]:
    return [PANIC, ROSTER, host_key(step.chat.host or first_host(step.settings))]


def identify(step: Step, sender: Sender) -> Person | None:
    """It also fetches, in the same round trip, what most turns go on to read."""
    likely = people.configured_id(step.settings, sender.account)
    wanted = catalog_of(step.services).all(lambda feature: feature.prefetch)
    own = [zone_key(likely), *(preference_key(likely, name) for name in wanted)]
    step.fetch([*_needed_by_every_turn(step), *people.keys_of(sender), *own, ROLLOUT])
    return people.identify(step.settings, step, sender)
