"""What runners send on the results queue. Nothing in a report is believed until its signature has been checked."""

from functools import partial

from houdi.actions.catalog import catalog_of
from houdi.base.logs import in_turn, log
from houdi.base.markdown import block, code, plain
from houdi.base.services import Services
from houdi.base.transaction import until_settled
from houdi.chats.events import Notice, Reply
from houdi.chats.jobs import JobPrinted, StoredJob, job_key, resume_turn
from houdi.chats.transaction import ChatTransaction
from houdi.roster.host import host_key, host_named, signing_key
from houdi_common.jobs import Ended, Heartbeat, Observed, Printed, Report, Signed, Started
from houdi_common.limits.host import LIVE_CHARS
from houdi_common.ports import TooLarge
from houdi_common.text import head_and_tail
from houdi_common.work.commands import PlanResult


def receive(services: Services, body: str) -> None:
    try:
        signed = Signed.loads(body)
        key = signing_key(services.settings, ChatTransaction(services), signed.runner)
        if key is None or not signed.is_by(key):
            log.warning("dropped a report that its runner did not sign")
            return
        until_settled(partial(_apply, services, signed.runner, Report.loads(signed.report).body))
    except (ValueError, TooLarge, RecursionError):
        log.warning("dropped a malformed report")


def _apply(services: Services, runner: str, report: Started | Printed | Ended | Heartbeat | Observed) -> None:
    changes = ChatTransaction(services)
    if isinstance(report, Heartbeat):
        _beat(changes, runner, report)
    elif isinstance(report, Observed):
        for listener in catalog_of(services).all(lambda feature: feature.on_observed):
            listener(services, runner, report)
    elif job := changes.read(StoredJob, job_key(runner, report.job)):
        with in_turn(job.turn):
            log.info("job %s %s", job.id, report.type)
        if isinstance(report, Ended):
            _end(changes, job, report)
        elif isinstance(report, Printed):
            if not (job.quiet or job.given_up):
                changes.post(job.chat, JobPrinted(runner=runner, job=job.id, text=report.text[-LIVE_CHARS:]))
        elif not job.given_up:
            changes.put(job.key, job.model_copy(update={"deadline": report.deadline}))
    changes.commit()


def _beat(changes: ChatTransaction, runner: str, heartbeat: Heartbeat) -> None:
    host = host_named(changes, runner)
    now = changes.services.clock()
    # Reports can overtake each other; but a runner whose clock was set back must not be ignored for long.
    if host.heartbeat and heartbeat.at <= host.heartbeat.at and now - host.seen_at < 60:
        return
    heard = host.model_copy(update={"heartbeat": heartbeat, "seen_at": now}, deep=True)
    for listener in catalog_of(changes.services).all(lambda feature: feature.on_heartbeat):
        listener(changes, host, heard)
    changes.put(host_key(runner), heard)


def _end(changes: ChatTransaction, job: StoredJob, ended: Ended) -> None:
    changes.delete(job.key)
    if not job.given_up:
        resume_turn(changes, job, ended)
    elif not job.quiet and (ended.status in ("done", "failed") or _corrects_expiry(job, ended)):
        changes.post(job.chat, Notice(reply=Reply(text=_late(job, ended))))


def _corrects_expiry(job: StoredJob, ended: Ended) -> bool:
    """The person was told that it never started."""
    return job.deadline is None and ended.status in ("unknown", "stopped")


def _late(job: StoredJob, ended: Ended) -> str:
    text = f"Llegó tarde el resultado de {code(job.what)} en {code(job.runner)}: "
    if ended.status != "done":
        return text + plain(ended.reason)
    outputs = PlanResult.unpack(ended.result).commands if "commands" in ended.result else []
    shown = "\n".join(f"$ {out.command} (código {out.exit_code})\n{out.output}" for out in outputs)
    return text + "sí se ejecutó." + (f"\n\n{block(head_and_tail(shown, 3000))}" if shown else "")
