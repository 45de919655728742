"""Which chats have asked a person for an approval, so that their approvals can be listed from outside those chats.

A row only points at a chat, and expires with its approval. The chat says whether that is still pending.
"""

from houdi.base.transaction import Transaction
from houdi.chats.chat import Chat, Wait, chat_key
from houdi.chats.panic import PANIC, panic_state
from houdi_common.ports import Key
from houdi_common.records import Record

ASKING = "asking#"


class Asked(Record):
    chat: str


def note(records: Transaction, chat: str, wait: Wait) -> None:
    records.put(Key(ASKING + wait.person, f"{chat}#{wait.id}"), Asked(chat=chat), expires_at=wait.expires_at)


def pending_for(records: Transaction, person: str, now: float) -> list[tuple[str, Wait]]:
    """Each with its chat, the soonest to expire first."""
    names = {asked.chat for asked in records.query(Asked, ASKING + person)}
    records.fetch([PANIC, *map(chat_key, names)])
    epoch = panic_state(records).epoch
    found = [
        (chat.id, wait)
        for chat in filter(None, (records.read(Chat, chat_key(name)) for name in names))
        for wait in chat.waits
        if wait.on == "approval" and wait.person == person and wait.expires_at > now and wait.epoch == epoch
    ]
    return sorted(found, key=lambda pair: (pair[1].expires_at, pair[1].asked))
