"""How well the router did, from records whose outcome is known."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from houdi.router.learning.records import Routed
from houdi.router.learning.settings import LearningSettings
from houdi.router.learning.versions import Trial
from houdi.router.weights import LABELS


@dataclass(frozen=True)
class Tally:
    hits: int
    total: int

    @property
    def share(self) -> float:
        return self.hits / self.total if self.total else 0.0

    def __str__(self) -> str:
        return f"{self.share * 100:.0f} % ({self.hits} de {self.total})" if self.total else "sin datos"


def tally(results: Iterable[bool]) -> Tally:
    counted = list(results)
    return Tally(sum(counted), len(counted))


def accuracy(records: Iterable[Routed]) -> Tally:
    return tally(routed.right for routed in records if routed.label or routed.mistake)


def of_canary(records: Sequence[Routed], canary: Trial) -> tuple[Tally, Tally]:
    """Its accuracy, and that of the other chats over the same time."""
    since = [routed for routed in records if routed.at >= canary.since]
    own = accuracy(r for r in since if r.guess.arm == "canary" and r.guess.version == canary.version)
    return own, accuracy(r for r in since if r.guess.arm != "canary")


def of_shadow(records: Sequence[Routed], since: float) -> str:
    pairs = [(r.shadow, r) for r in records if r.shadow and r.at >= since]
    agreement = tally((shadow.domain, shadow.actions) == (r.guess.domain, r.guess.actions) for shadow, r in pairs)
    own = tally(shadow.domain == r.label for shadow, r in pairs if r.label)
    served = tally(r.guess.domain == r.label for _, r in pairs if r.label)
    return f"acierto {own}, frente a {served} de la versión que respondió. Decidieron igual: {agreement}"


def report(records: Sequence[Routed], chosen: LearningSettings) -> str:
    judged = [routed for routed in records if routed.label or routed.mistake]
    lines = [
        f"**Enrutador: {len(records)} mensaje{'s' * (len(records) != 1)}**",
        f"- Sin modelo: {tally(not routed.used_model for routed in records)}",
        f"- Acierto, donde se supo el resultado: {accuracy(records)}",
        f"- Actuó solo y nadie lo rechazó: {tally(not r.mistake for r in records if r.guess.actions)}",
    ]
    rows, alerts = [], []
    for label in LABELS:
        precision = accuracy(routed for routed in judged if routed.guess.domain == label)
        recall = accuracy(routed for routed in judged if routed.label == label)
        if precision.total or recall.total:
            rows.append(f"- {label}: precisión {precision}, cobertura {recall}")
        enough = precision.total >= chosen.houdi_intent_router_alert_min_samples
        if enough and precision.share < chosen.houdi_intent_router_alert_precision_min:
            alerts.append(label)
    confusions = Counter((r.label, r.guess.domain) for r in judged if r.label not in (None, r.guess.domain))
    confused = [f"{label} tomado por {guess} ({count})" for (label, guess), count in confusions.most_common(5)]
    sections = [
        "\n".join(lines),
        "**Por dominio**\n" + "\n".join(rows) if rows else "",
        f"Confusiones: {', '.join(confused)}." if confused else "",
        f"**Alerta: precisión baja** en {', '.join(alerts)}. Prueba con /intentfit." if alerts else "",
    ]
    return "\n\n".join(filter(None, sections))
