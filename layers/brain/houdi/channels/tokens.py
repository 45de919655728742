"""Secret addresses that other programs call: a cron job's heartbeat, or another monitor's alerts.

Only a token's digest is stored, so neither the store nor a backup can give its address away.
"""

import logging
import secrets
from typing import Literal

from houdi.base.ids import digest
from houdi.base.services import Services
from houdi.base.transaction import Transaction
from houdi.chats.events import SIDE, Event
from houdi.chats.inbox import accept
from houdi_common.limits import watches as limits
from houdi_common.ports import Conflict, Key
from houdi_common.records import Record

logging.getLogger("mangum").setLevel(logging.WARNING)  # It logs each path, and these hold their token.

Kind = Literal["ping", "alert"]


class Token(Record):
    kind: Kind
    chat: str
    """Where its calls are handled."""
    person: str
    id: str
    """Of the watch, or the monitor, that it belongs to."""


class TooOften(Exception):
    pass


def issue(records: Transaction, token: Token) -> tuple[Key, str]:
    """The key whose deletion revokes it, and its secret."""
    secret = secrets.token_hex(16)
    records.put(_key(secret), token)
    return _key(secret), secret


def find(services: Services, kind: Kind, secret: str) -> Token | None:
    token = Transaction(services.store).read(Token, _key(secret))
    return token if token and token.kind == kind else None


def deliver(services: Services, token: Token, event: Event) -> None:
    """Stored before it is acknowledged. Raises `TooOften`."""
    minute = int(services.clock() // 60)
    try:
        services.store.add(
            Key(f"token-calls.1#{token.person}#{token.id}", str(minute)),
            {"calls": 1},
            ceiling=("calls", limits.TOKEN_CALLS),
            expires_at=(minute + 2) * 60,
        )
    except Conflict:
        raise TooOften from None
    accept(services, token.chat, event, id=secrets.token_hex(8), lane=SIDE)


def _key(secret: str) -> Key:
    return Key(f"token#{digest(secret)}")
