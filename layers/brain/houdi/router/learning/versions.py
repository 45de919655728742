"""Immutable versions of the router, and which chats each one serves. A/B, canary and shadow are all an `Arm`."""

from dataclasses import dataclass, field

from pydantic import Field

from houdi.actions.catalog import catalog_of
from houdi.base.errors import Refusal
from houdi.base.ids import shard, short_id
from houdi.base.markdown import code
from houdi.base.services import Services
from houdi.base.transaction import Transaction
from houdi.chats.chat import Slot
from houdi.router.learning.settings import LearningSettings
from houdi.router.router import Router
from houdi.router.settings import RouterSettings
from houdi.router.tuning import Tuning
from houdi_common.limits import router as limits
from houdi_common.ports import Key
from houdi_common.records import Record
from houdi_common.settings import Settings
from houdi_common.text import shorten

SHIPPED = "base"
ROLLOUT = Key("router", "rollout")


class Version(Record):
    id: str
    label: str
    at: float


class Trial(Record):
    version: str
    percent: int
    since: float
    chat: str
    """Where it was started, and where its end is announced."""
    breaches: int = 0


class Rollout(Record):
    """Every turn reads it. Only admins' commands and background jobs write it."""

    active: str = SHIPPED
    versions: list[Version] = Field(default_factory=list)
    canary: Trial | None = None
    shadow: Trial | None = None
    optional_percent: int | None = None
    rolled_back_at: float = 0

    def named(self, given: str) -> str:
        known = {name.lower(): name for name in (SHIPPED, *(version.id for version in self.versions))}
        if given.lower() not in known:
            raise Refusal(f"No existe la versión {code(shorten(given, 40))}. Las ves con `/intentversion list`.")
        return known[given.lower()]


class Curated(Slot):
    """A chat's own phrases: each one's domain and fingerprints, oldest first."""

    NAME = "router.curated"

    phrases: list[tuple[str, list[str]]] = Field(default_factory=list)


@dataclass(frozen=True)
class Arm:
    name: str
    version: str
    changes: dict[str, float] = field(default_factory=dict)


def rollout_in(records: Transaction) -> Rollout:
    return records.read(Rollout, ROLLOUT) or Rollout()


def within(percent: int, experiment: str, member: str) -> bool:
    """Stable: raising `percent` only adds members, and each experiment draws its own."""
    return shard(f"{experiment}|{member}", 100) < percent


def arm_of(settings: Settings, rollout: Rollout, chat: str) -> Arm:
    chosen = settings(LearningSettings)
    if rollout.canary and within(rollout.canary.percent, "canary", chat):
        return Arm("canary", rollout.canary.version)
    if chosen.houdi_intent_router_ab_enabled and within(chosen.houdi_intent_router_ab_split_percent, "ab", chat):
        changes = {
            "alpha": chosen.houdi_intent_router_ab_variant_b_alpha,
            "gap": chosen.houdi_intent_router_ab_variant_b_min_gap,
            "threshold": Tuning().threshold + chosen.houdi_intent_router_ab_variant_b_threshold_shift,
        }
        return Arm("B", rollout.active, changes)
    return Arm("A", rollout.active)


def shadow_of(settings: Settings, rollout: Rollout, turn: str) -> Arm | None:
    chosen = settings(LearningSettings)
    if rollout.shadow:
        return Arm("shadow", rollout.shadow.version) if within(rollout.shadow.percent, "shadow", turn) else None
    if chosen.houdi_intent_shadow_mode_enabled and within(chosen.houdi_intent_shadow_sample_percent, "shadow", turn):
        changes = {"alpha": chosen.houdi_intent_shadow_alpha, "gap": chosen.houdi_intent_shadow_min_score_gap}
        return Arm("shadow", rollout.active, changes)
    return None


def optional_percent(settings: Settings, rollout: Rollout) -> int:
    chosen = rollout.optional_percent
    return settings(LearningSettings).houdi_agentic_canary_percent if chosen is None else chosen


def has_optional(settings: Settings, rollout: Rollout, chat: str) -> bool:
    return within(optional_percent(settings, rollout), "optional", chat)


def loaded(services: Services) -> dict[str, Tuning]:
    """For `services.shared`. A version never changes, so a process reads it once."""
    return {}


def tuning_of(services: Services, version: str) -> Tuning:
    """What `version` has learned, with the balance and the gap of today's settings."""
    cache = services.shared(loaded)
    learned = Tuning() if version == SHIPPED else cache.get(version)
    if learned is None:
        if len(cache) >= 4:
            cache.clear()
        learned = cache[version] = Transaction(services.store).read(Tuning, _key(version)) or Tuning()
    return services.settings(RouterSettings).tuning(learned)


def router_for(services: Services, arm: Arm, curated: Curated | None = None) -> Router:
    return Router(
        catalog_of(services), with_phrases(tuning_of(services, arm.version).model_copy(update=arm.changes), curated)
    )


def with_phrases(tuning: Tuning, curated: Curated | None) -> Tuning:
    phrases: dict[str, list[list[str]]] = {}
    for domain, marks in curated.phrases if curated else ():
        phrases.setdefault(domain, []).append(marks)
    return tuning.model_copy(update={"phrases": phrases})


def add(changes: Transaction, tuning: Tuning, label: str, now: float, *, activate: bool) -> str:
    rollout, version = rollout_in(changes), Version(id=f"rv-{short_id(5)}", label=label, at=now)
    changes.assume_absent(_key(version.id))
    changes.put(_key(version.id), tuning)
    rollout.versions.append(version)
    if len(rollout.versions) > limits.VERSIONS:
        serving = {rollout.active, *(trial.version for trial in (rollout.canary, rollout.shadow) if trial)}
        oldest = next(old for old in rollout.versions if old.id not in serving)
        rollout.versions.remove(oldest)
        changes.delete(_key(oldest.id))
    if activate:
        rollout.active = version.id
    changes.put(ROLLOUT, rollout)
    return version.id


def _key(version: str) -> Key:
    return Key("router", f"version#{version}")
