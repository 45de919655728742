"""The panic switch: one item that every step reads, and that only `/panic` writes."""

from houdi.base.transaction import Transaction
from houdi_common.ports import Key
from houdi_common.records import Record

PANIC = Key("panic")


class Panic(Record):
    on: bool = False
    epoch: int = 0
    """Raised by each `/panic on`. Turns, approvals and jobs of an earlier epoch are void."""
    since: float = 0


def panic_state(records: Transaction) -> Panic:
    return records.read(Panic, PANIC) or Panic()
