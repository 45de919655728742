"""Seeing and stopping what runs: `/task running`, `/kill` and `/panic`."""

from typing import Any

from houdi.actions.action import Action, Arguments, Done
from houdi.actions.choosing import Ambiguous, Choice
from houdi.actions.context import Context
from houdi.actions.switch import Switch
from houdi.base.errors import Refusal
from houdi.base.markdown import code
from houdi.chats.inbox import PANIC_WORDS
from houdi.chats.jobs import StoredJob, jobs_of
from houdi.chats.orders import Order
from houdi.chats.panic import PANIC, Panic, panic_state
from houdi.chats.risk import Risk
from houdi.policy.approvals import VOIDED_BY_PANIC
from houdi.roster.host import host_names
from houdi.roster.people import Role
from houdi.spanish.hearing import Utterance, matching
from houdi.turn import advance
from houdi_common.ports import Json
from houdi_common.text import duration_in_words, shorten

_SHORTEST_ID = 3


def _jobs(ctx: Context) -> list[StoredJob]:
    """An admin sees everyone's, and anyone else their own."""
    jobs = [job for name in host_names(ctx.settings, ctx.step) for job in ctx.step.query(StoredJob, jobs_of(name))]
    visible = (job for job in jobs if ctx.person.role >= Role.ADMIN or job.person == ctx.person.id)
    return sorted((job for job in visible if not job.given_up), key=lambda job: job.sent_at)


def _row(ctx: Context, job: StoredJob) -> str:
    return (
        f"{code(job.shown_id)}: {code(shorten(job.what, 100))} en {code(job.runner)}, "
        f"{'en ejecución' if job.deadline else 'en espera'} desde hace {duration_in_words(ctx.now - job.sent_at)}"
    )


def running(ctx: Context, args: Arguments) -> Done:
    if not (jobs := _jobs(ctx)):
        return Done("No hay trabajos en curso.")
    rows = "\n".join(f"- {_row(ctx, job)}" for job in jobs)
    return Done(f"**Trabajos en curso**\n{rows}\n\nPara detener uno: `/kill {jobs[0].shown_id}`.")


class Kill(Arguments):
    id: str = ""


def kill(ctx: Context, args: Kill) -> Done:
    jobs, id_ = _jobs(ctx), args.id.upper().removeprefix("#")
    chosen = [job for job in jobs if (len(id_) >= _SHORTEST_ID and job.id.startswith(id_)) or not id_]
    if not chosen:
        raise Refusal(f"No hay un trabajo {code(shorten(id_, 20))} en curso." if id_ else "No hay trabajos en curso.")
    if len(chosen) > 1:
        choices = [
            Choice(job.shown_id, f"/kill {job.shown_id}", " ".join([job.shown_id, *job.what.split()]), _row(ctx, job))
            for job in chosen
        ]
        raise Ambiguous(ctx, f"Hay {len(chosen)} trabajos en curso.", choices)
    (job,) = chosen
    ctx.step.order(Order(runner=job.runner, kill=[job.id]))
    return Done(f"Pedí detener el trabajo {code(job.shown_id)}; el equipo lo confirmará en su chat.", audit=job.id)


def panic(ctx: Context, args: Switch) -> Done:
    state = panic_state(ctx.step)
    if args.state == "on":
        return _raise_panic(ctx, state)
    if not state.on:
        return Done("El modo pánico está desactivado.")
    if args.state == "status":
        return Done(
            f"El modo pánico está activo desde hace {duration_in_words(ctx.now - state.since)}. Sal con `/panic off`."
        )
    ctx.step.put(PANIC, Panic(epoch=state.epoch))
    return Done("Modo pánico desactivado. Lo que quedó anulado no se retoma: pídelo de nuevo si hace falta.")


def _raise_panic(ctx: Context, state: Panic) -> Done:
    """Other chats' approvals need no visit: they are of an earlier epoch now, and that is what void means."""
    ctx.step.put(PANIC, Panic(on=True, epoch=state.epoch + 1, since=state.since if state.on else ctx.now))
    ctx.step.order(Order())
    advance.withdraw(ctx.step, ctx.chat.waits, VOIDED_BY_PANIC)
    return Done(
        "**Modo pánico activado.** Ordené detener todos los trabajos y anulé las aprobaciones pendientes. "
        "No ejecuto ni cambio nada hasta `/panic off`."
    )


def hear_panic(utterance: Utterance) -> Json | None:
    """Plain words only ever switch it on."""
    return None if utterance.match(PANIC_WORDS) is None else {"state": "on"}


ACTIONS: list[Action[Any]] = [
    Action(
        name="job.list",
        domain="system",
        summary="Muestra los trabajos en curso",
        arguments=Arguments,
        risk=Risk.READ,
        run=running,
        slash=["/task running"],
        examples=["¿qué trabajos hay en curso?", "¿qué estás ejecutando?", "mostrame los trabajos en ejecución"],
        hear=matching(
            r"que (?:estas|andas) (?:ejecutando|corriendo)(?: ahora)?",
            r"(?:que |mostrame los |muestrame los |lista los )trabajos (?:hay |tienes |tenes )?en (?:curso|ejecucion)",
        ),
    ),
    Action(
        name="job.kill",
        domain="system",
        summary="Detiene un trabajo",
        arguments=Kill,
        risk=Risk.CONTROL,
        run=kill,
        slash=["/kill [código:id]"],
        tool="kill_job",
        guarded=True,
    ),
    Action(
        name="panic.switch",
        domain="system",
        summary="Detiene todo, anula las aprobaciones y bloquea los cambios",
        arguments=Switch,
        risk=Risk.CONTROL,
        run=panic,
        slash=["/panic [on|off|status:state]"],
        examples=["activa el modo pánico", "activá el modo pánico", "modo pánico"],
        counterexamples=["tengo un ataque de pánico", "¿qué es el modo pánico?"],
        hear=hear_panic,
        role=Role.ADMIN,
    ),
]
