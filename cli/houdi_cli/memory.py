"""What the memory commands share: whose memory they work on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar
from zoneinfo import ZoneInfo

from houdi.base.errors import Refusal
from houdi.base.services import Services
from houdi.base.transaction import Transaction, until_settled
from houdi.chats.feed import TERMINAL
from houdi.chats.transaction import ChatTransaction
from houdi.memory.archive import Snapshot
from houdi.memory.entries import Shelf, person_owner
from houdi.roster import people
from houdi.roster.preferences import zone_of
from houdi_cli.errors import Problem
from houdi_cli.home import load_settings, services_in_use, start_logging

T = TypeVar("T")


@dataclass(frozen=True)
class Memory:
    services: Services
    shelf: Shelf
    zone: ZoneInfo
    is_admin: bool

    @property
    def shelf_to_search(self) -> Shelf:
        """If the terminal's chat has no history, the person's Telegram chat of that number."""
        twin = self.shelf._replace(chat=f"telegram:{self.shelf.chat.partition(':')[2]}")
        return self.shelf if Snapshot(self.services, self.shelf).count else twin

    def change(self, stage: Callable[[ChatTransaction], T]) -> T:
        def attempt() -> T:
            changes = ChatTransaction(self.services)
            result = stage(changes)
            changes.commit()
            return result

        return until_settled(attempt)


@contextmanager
def opened(chat_id: int = 1, user_id: int | None = None) -> Iterator[Memory]:
    """The memory of that user, by default the owner, in the terminal's chat of that number."""
    settings = load_settings()
    start_logging(settings, "WARNING")
    services = services_in_use(settings)
    records = Transaction(services.store)
    person = people.identify(settings, records, people.bridge_sender(settings, user_id))
    if person is None:
        raise Problem(f"El usuario {user_id} no está autorizado. Agrégalo a TELEGRAM_ALLOWED_USER_IDS.")
    shelf = Shelf(person_owner(person.id), f"{TERMINAL}:{chat_id}")
    try:
        yield Memory(services, shelf, zone_of(settings, records, person.id), person.role >= people.Role.ADMIN)
    except Refusal as refusal:
        raise Problem(str(refusal).replace("`", "")) from None
