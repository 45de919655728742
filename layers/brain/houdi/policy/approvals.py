"""Asking for an approval, and reading a yes or a no."""

import re

from pydantic import Field

from houdi.actions.context import Context
from houdi.base.ids import short_id
from houdi.base.markdown import code
from houdi.base.settings import PolicySettings
from houdi.chats import asked
from houdi.chats.chat import Chat, Slot, Wait
from houdi.chats.events import Button
from houdi.chats.panic import panic_state
from houdi.chats.risk import Risk
from houdi.chats.state import Approval, ApprovalExpired, Proposal
from houdi.chats.step import Step
from houdi.policy import asking, assistants, gate
from houdi_common.text import duration_in_words, fold

VOIDED_BY_PANIC = "fue anulada por el modo pánico"
_REMEMBERED = 20
_POLITE = r"por favor|porfa|porfis|gracias|nomas|no mas|poh?|pues|che|wey|weon"
_YES = (
    r"si+|sip|sipo|simon|dale|ok|oka|okay|okey|de una|adelante|confirmo|confirmado|confirmar|apruebo|aprobado|aprobar|"
    r"hazlo|hacelo|ejecutalo|ejecuta|procede|de acuerdo|"
    r"claro(?: que si)?|por supuesto(?: que si)?|desde luego|sale|va|orale|andale|ya po|bueno|yes|[👍👌✅]+"
)
_NO = (
    r"no+|nop|nopo|nel|nah|mejor no|no va|no lo hagas|no quiero|claro que no|por supuesto que no|no lo apruebo|"
    r"ni ahi|ni loco|para nada|"
    r"cancela|cancelar|cancelalo|dejalo|olvidalo|rechazo|rechazar|rechazado|todavia no|ahora no|👎+"
)


class Settled(Slot):
    """How the last approvals ended, for a button that is pressed again."""

    NAME = "settled-approvals"

    states: dict[str, str] = Field(default_factory=dict)


def yes_or_no(text: str) -> bool | None:
    """Only a whole message counts: "no sé si conviene" and "sí, pero antes…" are neither."""
    if len(text) > 60:
        return None
    words = " ".join(re.sub("[,.!¡;\U0001f3fb-\U0001f3ff\ufe0f]", " ", fold(text)).split())
    for answer, vocabulary in ((True, _YES), (False, _NO)):
        if re.fullmatch(rf"(?:{vocabulary})(?: (?:{vocabulary}|{_POLITE}))*", words):
            return answer
    return None


def pending(step: Step) -> list[Wait]:
    epoch = panic_state(step).epoch
    return [w for w in step.chat.waits if w.on == "approval" and w.expires_at > step.now and w.epoch == epoch]


def settle(chat: Chat, approval: str, state: str) -> None:
    chat.waits = [wait for wait in chat.waits if wait.id != approval]
    states = {**(chat.slot(Settled) or Settled()).states, approval: state}
    chat.keep(Settled(states=dict(list(states.items())[-_REMEMBERED:])))


def how_to_answer(id_: str, seconds_left: float) -> tuple[str, list[Button]]:
    buttons = [Button(label="Aprobar", command=f"/approve {id_}"), Button(label="Rechazar", command=f"/deny {id_}")]
    how = f"Responde «sí» (`/approve {id_}`) o «no» (`/deny {id_}`). Vence en {duration_in_words(seconds_left)}."
    return how, buttons


def asked_in(quoted: str) -> str | None:
    """The id of the approval that a quoted message asks for. One that only mentions an approval asks for none."""
    found = re.findall(r"Responde «sí» \(`?/approve (\w+)`?\) o «no»", quoted)
    return str(found[-1]) if found else None


def ask(ctx: Context, proposal: Proposal, *, on_host: bool) -> Wait:
    taken = {wait.id for wait in ctx.chat.waits} | set((ctx.chat.slot(Settled) or Settled()).states)
    while (id_ := short_id(3)) in taken:
        pass
    ttl = proposal.answer_within or ctx.settings(PolicySettings).admin_approval_ttl_seconds
    expiry = ctx.step.arm(ctx.chat.id, ApprovalExpired(turn=ctx.turn.id, approval=id_), ctx.now + ttl)
    ctx.call.approval, ctx.call.was_previewed = Approval(id=id_, expiry=expiry), True
    gate.record(ctx, "asked", id_)

    notes = [f"Equipo: {', '.join(map(code, proposal.hosts))} · Perfil: {code(proposal.profile)}"] if on_host else []
    if proposal.risk < Risk.DANGER:
        notes.append(
            "Lo pregunto porque el modo seguro está activo."
            if ctx.chat.safe_mode
            else "Lo pregunto porque en esta conversación leí contenido que no escribiste tú."
        )
    how, buttons = how_to_answer(id_, ttl)
    if assistants.is_asking(ctx):
        assistants.show_owner(ctx, id_, "\n\n".join([proposal.preview, *notes]), buttons)
    elif proposal.can_stand and not ctx.chat.safe_mode:
        buttons.append(Button(label="Permitir siempre", command=f"/approve {id_} siempre"))
        how += f" Para no volver a preguntar por esto mismo: `/approve {id_} siempre`."
    ctx.say(
        "\n\n".join(["**Necesito tu aprobación**", proposal.preview, *notes, how]),
        buttons=buttons,
        files=proposal.files,
    )
    wait = Wait(
        turn=ctx.turn.id,
        person=ctx.person.id,
        on="approval",
        id=id_,
        summary=ctx.settings.mask(proposal.summary),
        expires_at=ctx.now + ttl,
        epoch=ctx.turn.epoch,
        asked=asked.place_in_inbox(ctx.step),
    )
    asking.note(ctx.step, ctx.chat.id, wait)
    return wait
