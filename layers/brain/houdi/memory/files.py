"""The Markdown files that shape every answer. Until one is edited, its default is read from the package."""

from functools import cache
from pathlib import Path

from houdi.base.errors import Refusal
from houdi.base.transaction import Transaction
from houdi.memory import rules
from houdi.memory.entries import SHARED, Entry
from houdi.memory.settings import MemorySettings
from houdi_common.limits import memory as limits
from houdi_common.ports import Key
from houdi_common.records import Record
from houdi_common.settings import Settings

AGENTS, SOUL, USER, HEARTBEAT, MEMORY = NAMES = ("AGENTS.md", "SOUL.md", "USER.md", "HEARTBEAT.md", "MEMORY.md")
FOR_EVERYONE = (AGENTS, SOUL)
FACTS = (USER, MEMORY)
PERSONAL = (*FACTS, HEARTBEAT)


class File(Record):
    text: str
    at: float


def file_key(owner: str, name: str) -> Key:
    return Key(f"files#{SHARED if name in FOR_EVERYONE else owner}", name)


@cache
def default(name: str) -> str:
    return (Path(__file__).with_name("defaults") / name).read_text(encoding="utf-8").strip()


def read(records: Transaction, owner: str, name: str) -> str:
    stored = records.read(File, file_key(owner, name))
    return stored.text if stored else default(name)


def write(records: Transaction, owner: str, name: str, text: str, at: float) -> None:
    """An empty text brings the default back."""
    text = text.strip()
    if len(text) > limits.FILE_CHARS:
        raise Refusal(f"{name} admite hasta {limits.FILE_CHARS} caracteres, y quedaría con {len(text)}.")
    if text and text != default(name):
        records.put(file_key(owner, name), File(text=text, at=at))
    else:
        records.delete(file_key(owner, name))


def overflow(settings: Settings, name: str, text: str) -> str:
    """A warning, if the model will not be sent all of `text`. Rules do not count: they are all sent."""
    limit = settings(MemorySettings).houdi_context_file_max_chars
    if name not in NAMES or len(text.partition(rules.HEADING)[0].strip()) <= limit:
        return ""
    rest = "; el resto, solo cuando tiene que ver con el mensaje" if name in FACTS else ""
    return f" El modelo recibe sus primeros {limit} caracteres (HOUDI_CONTEXT_FILE_MAX_CHARS){rest}."


def own_lines(records: Transaction, owner: str, name: str) -> list[Entry]:
    """What was added to a file's default, a line at a time."""
    stored, given = records.read(File, file_key(owner, name)), {"", *default(name).split("\n")}
    if stored is None:
        return []
    lines = enumerate(stored.text.split("\n"), 1)
    return [Entry(f"{name}:{number}", stored.at, "", line) for number, line in lines if line.strip() not in given]


def facts(records: Transaction, owner: str) -> list[Entry]:
    records.fetch(file_key(owner, name) for name in FACTS)
    return [line for name in FACTS for line in own_lines(records, owner, name)]
