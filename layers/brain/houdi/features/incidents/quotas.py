"""Holding a noisy origin to its quota of messages, and then saying how many were left out."""

from houdi.chats.events import Event, Notice, Reply
from houdi.chats.step import Step
from houdi.features.incidents.incident import Alarm, Quota
from houdi_common.ports import Json, Key
from houdi_common.records import Record
from houdi_common.text import duration_in_words


class Spent(Record):
    sent: list[float]
    """When each recent message left."""
    held: int = 0


class QuotaRenewed(Event):
    KIND = "incident.quota-renewed"

    quota: Quota
    chat: str
    route: Json


def allows(step: Step, alarm: Alarm) -> bool:
    """Whether one more message may leave now. If not, it is counted."""
    if alarm.quota is None:
        return True
    spent = _spent(step, alarm.quota)
    if spent.held or len(spent.sent) >= alarm.quota.messages:
        hold(step, alarm, 1)
        return False
    _keep(step, alarm.quota, Spent(sent=[*spent.sent, step.now]))
    return True


def hold(step: Step, alarm: Alarm, messages: int) -> None:
    assert alarm.quota is not None
    spent = _spent(step, alarm.quota)
    if not spent.held:
        renewal = QuotaRenewed(quota=alarm.quota, chat=alarm.chat, route=alarm.route)
        step.arm(step.chat.id, renewal, min(spent.sent, default=step.now) + alarm.quota.seconds)
    _keep(step, alarm.quota, Spent(sent=spent.sent, held=spent.held + messages))


def renewed(step: Step, event: QuotaRenewed) -> None:
    quota, spent = event.quota, _spent(step, event.quota)
    if spent.held:
        text = (
            f"Hubo {spent.held} aviso{'s' * (spent.held > 1)} más de {quota.name}, que no te envié: mando hasta "
            f"{quota.messages} cada {duration_in_words(quota.seconds)}. Mira cómo quedó con /incidents."
        )
        step.post(event.chat, Notice(reply=Reply(text=text, route=event.route)))
        _keep(step, quota, Spent(sent=[*spent.sent, step.now]))


def _key(quota: Quota) -> Key:
    return Key(f"quota#{quota.origin}")


def _spent(step: Step, quota: Quota) -> Spent:
    spent = step.read(Spent, _key(quota)) or Spent(sent=[])
    return Spent(sent=[at for at in spent.sent if 0 <= step.now - at < quota.seconds], held=spent.held)


def _keep(step: Step, quota: Quota, spent: Spent) -> None:
    step.put(_key(quota), spent, expires_at=step.now + 86_400)
