"""Nothing can be pushed to a terminal or to the console, so their replies wait here to be fetched."""

from pydantic import Field

from houdi.chats.events import Reply, Status
from houdi_common.ports import Key, Store
from houdi_common.records import Record

TERMINAL = "cli"
CONSOLE = "console"
FETCHED = (TERMINAL, CONSOLE)
"""The channels whose replies go to a feed."""
FROM_CONSOLE = f"{CONSOLE}/"
"""Starts the id of a request made in the console, whose replies go to a feed in whichever chat it is answered."""
ASSISTANTS_NUMBER = 2_000_000_001
"""Of the terminal chat that `houdi mcp serve` speaks in. No session's key hashes this high."""
ASSISTANTS_CHAT = f"{TERMINAL}:{ASSISTANTS_NUMBER}"
_PAGE = 200


class Pending(Record):
    id: str
    summary: str


class Progress(Record):
    """Where the turn that answers `request` stands."""

    request: str
    status: Status
    step: str = ""
    """What it is doing, in Spanish."""
    output: str = ""
    """The end of what its command has printed so far."""
    pending: list[Pending] = Field(default_factory=list)
    parked: bool = False
    """It waits for a runner that is offline, so nobody should hold a connection open for it."""
    refused: bool = False
    """The turn's last action was refused, or ran and did not work."""


class Entry(Record):
    """What one step said."""

    sequence: int
    replies: list[Reply]
    progress: list[Progress]
    at: float = 0


def feed_key(chat: str, sequence: int) -> Key:
    return Key(f"feed#{chat}", f"{sequence:012}")


def entries_after(store: Store, chat: str, sequence: int) -> list[Entry]:
    first = feed_key(chat, sequence + 1)
    return [Entry.unpack(item.data) for item in store.query(first.partition, start=first.sort, limit=_PAGE)]
