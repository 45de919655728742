"""Senders who were turned away, kept so that an admin can see which id to allow."""

from houdi.base.ids import shard
from houdi.base.logs import log
from houdi.base.services import Services
from houdi.roster.people import Sender
from houdi_common.limits import channels as limits
from houdi_common.ports import Key, Put, Store
from houdi_common.records import Record

_PARTITION = "refused-senders"
_SLOTS = 1_000
"""A flood of strangers overwrites itself instead of growing."""


class Refused(Record):
    account: str
    name: str
    """Chosen by the stranger."""
    at: float


def note(services: Services, sender: Sender) -> None:
    log.warning("refused a message from %s, who is on no allowlist", sender.account)
    refused = Refused(account=sender.account, name=sender.name, at=services.clock())
    key = Key(_PARTITION, str(shard(sender.account, _SLOTS)))
    services.store.commit([Put(key, refused.pack(), expires_at=refused.at + limits.REFUSAL_DAYS * 86_400)])


def recent(store: Store, limit: int = 10) -> list[Refused]:
    """The latest first."""
    found = [Refused.unpack(item.data) for item in store.query(_PARTITION)]
    return sorted(found, key=lambda refused: -refused.at)[:limit]
