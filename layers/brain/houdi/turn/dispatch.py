"""Sending work to a runner, and keeping the person informed until it ends."""

from houdi.actions.catalog import catalog_of
from houdi.actions.context import Context, NeedsHost
from houdi.base.ids import short_id
from houdi.base.markdown import code
from houdi.base.settings import PolicySettings
from houdi.chats.channel import CHANNELS, channel_named
from houdi.chats.chat import channel_of
from houdi.chats.feed import Progress
from houdi.chats.jobs import SHOWN_ID, JobCheck, JobPrinted, StoredJob, job_key, resume_turn
from houdi.chats.orders import Order
from houdi.chats.panic import PANIC
from houdi.chats.state import JobSlot
from houdi.chats.step import Step
from houdi.roster.host import host_named
from houdi_common.jobs import Ended, Job
from houdi_common.limits import core as limits
from houdi_common.limits import host as host_limits
from houdi_common.text import duration_in_words, shorten, well_formed

_GRACE_SECONDS = 60
"""For a report that is on its way."""
_CHECK_SECONDS = 300
_NOTICE_AT_SECONDS = (0, 600, 3600)


def dispatch(ctx: Context, need: NeedsHost) -> bool:
    """Whether the turn now waits for a runner that is offline."""
    step, what, parked = ctx.step, shorten(need.work.describe(), 200), False
    step.require_unchanged(PANIC)
    if need.announce:
        ctx.say(need.announce)
    for runner in need.runners:
        slot = JobSlot(id=short_id(SHOWN_ID) + short_id(11), runner=runner, what=what)
        ctx.call.jobs.append(slot)
        online = host_named(step, runner).is_online(step.settings, step.now)
        if not online and not need.wait_if_offline:
            slot.ended = Ended(job=slot.id, status="offline", reason="Está desconectado.")
            continue
        ttl = need.ttl or step.settings(PolicySettings).houdi_job_ttl_seconds
        _send(ctx, need, slot, ttl, awaited=not online)
        for listener in catalog_of(ctx.services).all(lambda feature: feature.on_job):
            listener(ctx, runner, need.work)
        if not online:
            parked = True
            ctx.say(
                f"El equipo {code(runner)} está desconectado. Dejé el trabajo {code(slot.id[:SHOWN_ID])} en espera: "
                f"si no vuelve en {duration_in_words(ttl)}, vence sin ejecutarse."
            )
    return parked


def _send(ctx: Context, need: NeedsHost, slot: JobSlot, ttl: float, *, awaited: bool) -> None:
    step = ctx.step
    job = Job(
        id=slot.id,
        kind=need.work.KIND,
        work=need.work.pack(),
        profile=ctx.profile_name,
        approved=ctx.call.approved,
        epoch=ctx.turn.epoch,
        expires_at=step.now + ttl,
        inline_chars=host_limits.INLINE_PLAN_CHARS // len(need.runners),
    )
    first_check = step.now + step.settings(PolicySettings).houdi_job_notice_seconds
    stored = StoredJob(
        id=slot.id,
        runner=slot.runner,
        chat=step.chat.id,
        turn=ctx.turn.id,
        person=ctx.person.id,
        what=slot.what,
        sent_at=step.now,
        expires_at=job.expires_at,
        check=step.arm(step.chat.id, JobCheck(runner=slot.runner, job=slot.id), first_check),
        request=ctx.turn.request,
        awaited=awaited,
        quiet=need.quiet,
    )
    step.put(stored.key, stored)
    step.order(Order(runner=slot.runner, job=job))


def printed(step: Step, event: JobPrinted) -> None:
    job = step.read(StoredJob, job_key(event.runner, event.job))
    if job is None or not any(wait.turn == job.turn and wait.on == "job" for wait in step.chat.waits):
        return
    text = step.settings.mask(well_formed(event.text))
    if (name := channel_of(job.chat)) not in CHANNELS:
        step.progress.append(Progress(request=job.request, status="running", output=text))
        return
    channel, shown = channel_named(step.services, name), f"$ {shorten(job.what, 80)}\n{text}"
    message = step.remembering("live", lambda: channel.show_live(job.chat, job.live_message, shown))
    if message and not job.live_message:
        step.put(job.key, job.model_copy(update={"live_message": message}))


def check(step: Step, event: JobCheck) -> None:
    job = step.read(StoredJob, job_key(event.runner, event.job))
    if job is None or job.given_up:
        return
    limit = (job.deadline or job.expires_at) + _GRACE_SECONDS
    if step.now >= limit:
        resume_turn(step, job, _given_up(job))
        job.given_up = True
        step.put(job.key, job, expires_at=step.now + limits.DEAD_LETTER_DAYS * 86_400)
        return
    if job.deadline is not None and not job.quiet:
        _report(step, job)
    elif not (job.quiet or job.awaited):
        job.awaited, left = True, duration_in_words(job.expires_at - step.now)
        step.say(f"{code(job.runner)} aún no toma el trabajo {code(job.shown_id)}; quizá se cayó. Vence en {left}.")
        step.progress.append(Progress(request=job.request, status="running", parked=True))
    # Often at first, so that a job which starts late, or a runner that falls silent, is noticed soon.
    job.check = step.arm(job.chat, event, min(step.now + min(step.now - job.sent_at + 1, _CHECK_SECONDS), limit))
    step.put(job.key, job)


def _report(step: Step, job: StoredJob) -> None:
    age, name = step.now - job.sent_at, f"{code(job.shown_id)} ({code(shorten(job.what, 60))})"
    if not host_named(step, job.runner).is_online(step.settings, step.now):
        if not job.lost:
            step.say(f"Perdí contacto con {code(job.runner)} y no sé si el trabajo {name} terminó. No lo repetiré.")
        job.lost = True
    elif job.notices < len(_NOTICE_AT_SECONDS) and age >= _NOTICE_AT_SECONDS[job.notices]:
        job.notices += 1
        step.say(
            f"El trabajo {name} sigue en ejecución, desde hace {duration_in_words(age)}. "
            f"Te aviso cuando termine; para detenerlo, `/kill {job.shown_id}`."
        )


def _given_up(job: StoredJob) -> Ended:
    host, what = code(job.runner), code(shorten(job.what, 80))
    if job.deadline is None:
        return Ended(job=job.id, status="expired", reason=f"{host} no tomó {what} a tiempo: venció sin ejecutarse.")
    reason = (
        f"{host} empezó {what} y no volvió a informar. No sé si terminó: el resultado es desconocido y no lo repetí."
    )
    return Ended(job=job.id, status="unknown", reason=reason)
