"""With no payment method, Meta stops delivering after the month's free messages. The owner is told elsewhere."""

from houdi.channels.whatsapp.errors import UNPAID, explained
from houdi.chats.chat import channel_of
from houdi.chats.events import Notice, Reply
from houdi.chats.feed import TERMINAL
from houdi.chats.step import Step
from houdi.roster import people
from houdi_common.ports import Key
from houdi_common.records import Record

_ALERTED = Key("whatsapp-unpaid-alert")
_QUIET_SECONDS = 86_400
_ALERT = f"⚠️ Mis mensajes no llegan por {explained(UNPAID)}. Después, `/outbox recover` envía los que quedaron."


def alert_owner(step: Step) -> None:
    """At most once a day."""
    if step.read(Record, _ALERTED):
        return
    step.put(_ALERTED, Record(), expires_at=step.now + _QUIET_SECONDS)
    theirs = (account for account, person in people.everyone(step.settings, step).items() if person.id == people.OWNER)
    chat = next((account for account in theirs if channel_of(account) in ("telegram", "slack")), f"{TERMINAL}:1")
    step.post(chat, Notice(reply=Reply(text=_ALERT)))
