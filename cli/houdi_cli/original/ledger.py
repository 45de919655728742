"""What an import has brought, now or on an earlier run, and what it left behind."""

from collections import Counter
from collections.abc import Callable

from houdi.base.errors import Refusal
from houdi.base.ids import digest
from houdi.base.services import Services
from houdi.base.transaction import until_settled
from houdi.chats.transaction import ChatTransaction
from houdi_cli.progress import unmarked
from houdi_common.ports import Key
from houdi_common.records import Record
from houdi_common.text import shorten, visible


class Ledger:
    def __init__(self, services: Services) -> None:
        self.services = services
        self.brought: Counter[str] = Counter()
        self.repeated = 0
        self.skipped: list[str] = []
        self.notes: list[str] = []

    def skip(self, what: str, why: str) -> None:
        self.skipped.append(f"{shorten(visible(what), 100)}: {why}")

    def has(self, identity: object) -> bool:
        return ChatTransaction(self.services).read(Record, _mark(identity)) is not None

    def once(
        self, kind: str, label: str, identity: object, stage: Callable[[ChatTransaction], object], count: int = 1
    ) -> None:
        """Its mark commits with it, so what was deleted, changed or delivered since never comes back."""

        def attempt() -> bool:
            changes = ChatTransaction(self.services)
            if changes.read(Record, _mark(identity)):
                return False
            stage(changes)
            changes.put(_mark(identity), Record())
            changes.commit()
            return True

        try:
            if until_settled(attempt):
                self.brought[kind] += count
            else:
                self.repeated += count
        except Refusal as refusal:
            self.skip(label, unmarked(str(refusal)))
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError):
            self.skip(label, "sus datos no tienen la forma esperada.")


def _mark(identity: object) -> Key:
    return Key("imported", digest(identity))
