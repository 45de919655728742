"""Work that runs in a queue of its own, so that no chat waits behind it: fitting, mining, and the canary's guard."""

from typing import Literal

from houdi.base.markdown import code
from houdi.chats.chat import Slot
from houdi.chats.events import Event, Notice, Reply
from houdi.chats.feed import Progress
from houdi.chats.step import Step
from houdi.chats.transaction import ChatTransaction
from houdi.router.learning import improving, records, statistics, versions
from houdi.router.learning.improving import Verdict
from houdi.router.learning.settings import LearningSettings
from houdi.router.learning.versions import ROLLOUT, Trial
from houdi_common.limits import router as limits
from houdi_common.ports import Json
from houdi_common.settings import Settings

BACKGROUND = "system:router"
_WORK_LANE = "fitting"
_CLEARLY_WORSE = 0.15
"""A canary this far below the other chats has fallen, even if it is above the minimum."""


class Improve(Event):
    """It is handed over in the chat that asked, which passes it on to the background."""

    KIND = "router.improve"

    how: Literal["fit", "calibrate"]
    count: int
    passes: int
    chat: str
    request: str
    route: Json


class Improved(Event):
    KIND = "router.improved"

    reply: Reply
    request: str


class Mine(Event):
    KIND = "router.mine"

    cause: float


class Mined(Slot):
    NAME = "router.mined"

    at: float


class GuardCanary(Event):
    KIND = "router.guard-canary"

    since: float
    """Tells its canary from a later one, which has a timer of its own."""


def improve(step: Step, job: Improve) -> None:
    if step.chat.id != BACKGROUND:
        step.post(BACKGROUND, job, lane=_WORK_LANE)
        step.progress.append(Progress(request=job.request, status="running", step="Ajustando el enrutador"))
        return
    active = versions.rollout_in(step).active

    def attempt() -> Verdict:
        current = versions.router_for(step.services, versions.Arm("A", active))
        labelled = improving.cases(records.latest(step.services.store, job.count))
        return (
            improving.fit(current, labelled, job.passes) if job.how == "fit" else improving.calibrate(current, labelled)
        )

    verdict = step.remembering(f"{step.delivery.id}#{active}", attempt)
    text = f"{verdict.text} Sigue activa {code(active)}."
    if verdict.tuning:
        label = "ajuste" if job.how == "fit" else "calibración"
        version = versions.add(step, verdict.tuning, label, step.now, activate=True)
        text = f"{verdict.text} Activé {code(version)}. Para volver: `/intentversion rollback {active}`."
    step.post(job.chat, Improved(reply=Reply(text=text, route=job.route), request=job.request))


def improved(step: Step, event: Improved) -> None:
    step.say(event.reply)
    step.progress.append(Progress(request=event.request, status="done"))


def mine(step: Step, event: Mine) -> None:
    chosen, last, rollout = step.settings(LearningSettings), step.chat.slot(Mined), versions.rollout_in(step)
    if not chosen.houdi_intent_router_hard_negatives_enabled or (last and last.at > event.cause):
        return
    step.chat.keep(Mined(at=step.now))
    count = min(chosen.houdi_intent_router_hard_negatives_read_limit, limits.RECORDS_READ)
    verdict = improving.with_negatives(
        versions.router_for(step.services, versions.Arm("A", rollout.active)),
        # What an admin rolled back must not return by itself.
        [routed for routed in records.latest(step.services.store, count) if routed.at >= rollout.rolled_back_at],
        chosen.houdi_intent_router_hard_negatives_max_per_route,
        chosen.houdi_intent_router_hard_negatives_min_added,
    )
    if verdict.tuning:
        versions.add(step, verdict.tuning, "negativos", step.now, activate=True)


def watch(changes: ChatTransaction, settings: Settings, canary: Trial, now: float) -> None:
    wait = settings(LearningSettings).houdi_intent_router_canary_guard_poll_ms / 1000
    changes.arm(BACKGROUND, GuardCanary(since=canary.since), now + wait)


def guard_canary(step: Step, event: GuardCanary) -> None:
    chosen, rollout = step.settings(LearningSettings), versions.rollout_in(step)
    canary = rollout.canary
    if canary is None or canary.since != event.since:
        return
    if chosen.houdi_intent_router_canary_guard_enabled:
        own, others = statistics.of_canary(records.latest(step.services.store, limits.RECORDS_READ), canary)
        enough = chosen.houdi_intent_router_canary_guard_min_samples
        floor = chosen.houdi_intent_router_canary_guard_min_accuracy
        floor = max(floor, others.share - _CLEARLY_WORSE) if others.total >= enough else floor
        canary.breaches = canary.breaches + 1 if own.total >= enough and own.share < floor else 0
        if canary.breaches >= chosen.houdi_intent_router_canary_guard_breaches_to_disable:
            rollout.canary = None
            text = f"Apagué el canary {code(canary.version)}: acertó {own}. Todos vuelven a {code(rollout.active)}."
            step.post(canary.chat, Notice(reply=Reply(text=text)))
        step.put(ROLLOUT, rollout)
    if rollout.canary:
        watch(step, step.settings, canary, step.now)
