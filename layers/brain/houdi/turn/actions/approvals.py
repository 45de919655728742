"""Answering approvals, and the standing ones."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator

from houdi.actions import listing
from houdi.actions.action import Action, Arguments, Done, Handover
from houdi.actions.choosing import Ambiguous, Choice
from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.base.markdown import block, code
from houdi.chats.chat import Wait
from houdi.chats.panic import panic_state
from houdi.chats.risk import Risk
from houdi.chats.state import ApprovalAnswer
from houdi.policy import approvals, assistants
from houdi.policy.approvals import Settled
from houdi.policy.standing import Standing, standing_key, standing_of
from houdi.roster.people import Role
from houdi.spanish.hearing import matching
from houdi_common.limits import host as limits
from houdi_common.text import duration_in_words, shorten


class Which(Arguments):
    id: Annotated[str, AfterValidator(lambda given: given.upper().removeprefix("#"))] = ""


class Approve(Which):
    always: Literal["siempre", "always"] | None = None


def approve(ctx: Context, args: Approve) -> Done | Handover:
    if assistants.pass_on(ctx, args.id):
        return Done("Aprobado, solo por esta vez. Te cuento cómo termina.")
    wait = _find(ctx, args.id, "/approve {}" + " siempre" * bool(args.always))
    if wait.person != ctx.person.id:
        raise Refusal("Solo puede aprobarlo quien lo pidió.")
    if not args.id and ctx.turn.order <= wait.asked:
        return _asking(ctx, wait, "Esa respuesta llegó antes de que te mostrara el plan, así que no hice nada.")
    if args.always and len(_standing(ctx)) >= limits.STANDING_APPROVALS:
        raise Refusal(f"Ya tienes {limits.STANDING_APPROVALS} permisos permanentes. Revoca alguno con /allowed.")
    approvals.settle(ctx.chat, wait.id, "ya fue aprobada")
    return Handover(
        ApprovalAnswer(
            turn=wait.turn, approval=wait.id, approved=True, always=bool(args.always), request=ctx.turn.request
        )
    )


def deny(ctx: Context, args: Which) -> Done | Handover:
    if assistants.pass_on(ctx, args.id):
        return Done("Rechazado. No hice nada de eso.")
    wait = _find(ctx, args.id, "/deny {}")
    if wait.person != ctx.person.id and ctx.person.role < Role.ADMIN:
        raise Refusal("Solo puede rechazarlo quien lo pidió, o un administrador.")
    approvals.settle(ctx.chat, wait.id, "ya fue rechazada")
    return Handover(ApprovalAnswer(turn=wait.turn, approval=wait.id, approved=False, request=ctx.turn.request))


def ask_again(ctx: Context, args: Arguments) -> Done:
    doubt = "No sé si eso era por esta aprobación, así que no hice nada. Si era por otra cosa, dime por cuál."
    return _asking(ctx, _find(ctx, "", "/approve {}"), doubt)


def _asking(ctx: Context, wait: Wait, why: str) -> Done:
    how, buttons = approvals.how_to_answer(wait.id, wait.expires_at - ctx.now)
    return Done(f"{why}\n\n{block(wait.summary)}\n\n{how}", buttons=buttons)


def _find(ctx: Context, id_: str, command: str) -> Wait:
    pending = approvals.pending(ctx.step)
    if not id_:
        own = [wait for wait in pending if wait.person == ctx.person.id]
        if len(own) > 1:
            choices = [Choice(w.id, command.format(w.id), f"{w.id} {w.summary}", _row(ctx, w)) for w in own]
            raise Ambiguous(ctx, "Hay varias aprobaciones pendientes.", choices)
        if not own:
            raise Refusal("No tienes aprobaciones pendientes.")
        return own[0]
    if found := next((wait for wait in pending if wait.id == id_), None):
        return found
    state = (ctx.chat.slot(Settled) or Settled()).states.get(id_)
    if stale := next((wait for wait in ctx.chat.waits if wait.id == id_), None):
        state = "venció" if stale.epoch == panic_state(ctx.step).epoch else approvals.VOIDED_BY_PANIC
    name = code(shorten(id_, 20))
    raise Refusal(f"La aprobación {name} {state}." if state else f"No hay ninguna aprobación {name} en este chat.")


def _row(ctx: Context, wait: Wait) -> str:
    left = duration_in_words(wait.expires_at - ctx.now)
    return f"{code(wait.id)}: {code(shorten(wait.summary, 200))} (vence en {left})"


def list_pending(ctx: Context, args: Arguments) -> Done:
    waits = [w for w in approvals.pending(ctx.step) if w.person == ctx.person.id or ctx.person.role >= Role.ADMIN]
    if not waits:
        return Done("No hay aprobaciones pendientes.")
    rows = "\n".join(f"- {_row(ctx, wait)}" for wait in waits)
    return Done(f"**Aprobaciones pendientes**\n{rows}\n\nResponde con `/approve CÓDIGO` o `/deny CÓDIGO`.")


def _standing(ctx: Context) -> list[Standing]:
    return sorted(ctx.step.query(Standing, standing_of(ctx.person.id)), key=lambda standing: standing.since)


def list_standing(ctx: Context, args: Arguments) -> Done:
    granted = _standing(ctx)
    if not granted:
        return Done("No tienes permisos permanentes. Se dan al aprobar un plan, con `/approve CÓDIGO siempre`.")
    listing.show(ctx, "standing", [standing.digest for standing in granted])
    rows = (
        f"{number}. {code(standing.summary)}, en {', '.join(map(code, standing.hosts))} como {code(standing.profile)}"
        for number, standing in enumerate(granted, 1)
    )
    return Done("**Permitido siempre**\n" + "\n".join(rows) + "\n\nPara quitar uno: `/allowed revoke NÚMERO`.")


class Revoke(Arguments):
    which: int | Literal["all", "todos"]


def revoke(ctx: Context, args: Revoke) -> Done:
    chosen = granted = _standing(ctx)
    if isinstance(args.which, int):
        shown = listing.pick(ctx, "standing", str(args.which))
        chosen = [s for n, s in enumerate(granted, 1) if (s.digest == shown if shown else n == args.which)]
    if not chosen:
        raise Refusal("No hay un permiso permanente con ese número. Los ves con /allowed.")
    for standing in chosen:
        ctx.step.delete(standing_key(ctx.person.id, standing.digest))
    return Done("Revocado. Volveré a preguntar por:\n" + "\n".join(f"- {code(s.summary)}" for s in chosen))


ACTIONS: list[Action[Any]] = [
    Action(
        name="approval.list",
        domain="system",
        summary="Muestra las aprobaciones pendientes",
        arguments=Arguments,
        risk=Risk.READ,
        run=list_pending,
        slash=["/approvals"],
        examples=["¿qué tengo pendiente de aprobar?", "mostrame las aprobaciones pendientes", "¿hay algo por aprobar?"],
        hear=matching(
            r"(?:(?:muestrame|mostrame|lista|ver) (?:las |mis )?|que |hay |tengo )?aprobaciones"
            r"(?: (?:hay|tengo))?(?: pendientes)?",
            r"(?:que (?:tengo|hay)|(?:hay|tengo) algo) (?:pendiente de|por|para) aprobar",
        ),
        role=Role.GUEST,
    ),
    Action(
        name="approval.approve",
        domain="system",
        summary="Aprueba un plan; con «siempre», no vuelvo a preguntar por ese mismo",
        arguments=Approve,
        risk=Risk.CONTROL,
        run=approve,
        slash=[
            "/approve [código:id] [siempre:always]",
            "/approve siempre {always=siempre}",
            "/confirm [código:id] [siempre:always]",
        ],
        role=Role.GUEST,
    ),
    Action(
        name="approval.deny",
        domain="system",
        summary="Rechaza un plan",
        arguments=Which,
        risk=Risk.CONTROL,
        run=deny,
        slash=["/deny [código:id]", "/cancelplan [código:id]"],
        role=Role.GUEST,
    ),
    Action(
        name="approval.ask-again",
        domain="system",
        summary="Vuelve a preguntar por la aprobación pendiente",
        arguments=Arguments,
        risk=Risk.CONTROL,
        run=ask_again,
        role=Role.GUEST,
        in_view=False,
    ),
    Action(
        name="approval.standing",
        domain="system",
        summary="Muestra lo que permitiste para siempre",
        arguments=Arguments,
        risk=Risk.READ,
        run=list_standing,
        slash=["/allowed", "/allowed list"],
    ),
    Action(
        name="approval.revoke",
        domain="system",
        summary="Quita un permiso permanente",
        arguments=Revoke,
        risk=Risk.CONTROL,
        run=revoke,
        slash=["/allowed revoke <número|todos:which>"],
    ),
]
