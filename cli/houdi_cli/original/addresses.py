"""The original's chat and user numbers, as this Houdi's chats and people."""

import re
from collections import Counter
from contextlib import suppress

from houdi.base.services import Services
from houdi.base.transaction import Transaction
from houdi.memory.entries import owner_of
from houdi.roster import accounts, people
from houdi_cli.original.install import Install


class Addresses:
    def __init__(self, services: Services, install: Install) -> None:
        self._services = services
        turns = install.tables["conversation_turns"]
        self._chats: dict[object, str] = {}
        for route in install.tables["session_routes"]:
            if self._chats.get(route["chat_id"]) != f"telegram:{route['chat_id']}":
                self._chats[route["chat_id"]] = _chat_of_session(str(route["session_key"]), route["chat_id"])
        rows = [row for row in (*turns, *install.tables["scheduled_tasks"]) if row.get("user_id")]
        self._users = {row["chat_id"]: row["user_id"] for row in rows}
        listed = re.findall(r"\d+", install.variables.get("TELEGRAM_ALLOWED_USER_IDS", ""))
        busiest = [user for user, _ in Counter(row["user_id"] for row in rows).most_common(1)]
        self._main_user = str(next(iter([*listed, *busiest, people.owner_number(services.settings)])))
        self._has_owner = people.owner_account(services.settings) != people.TERMINAL_ACCOUNT
        self._people: dict[str, str] = {}
        self.without_access: list[str] = []

    def chat(self, number: object) -> str:
        whole = int(float(str(number)))  # A JSON file that was edited may hold "42" or 42.0.
        return self._chats.get(whole, f"telegram:{whole}")

    def is_group(self, number: object) -> bool:
        return bool(re.match(r"telegram:-|slack:[CG]", self.chat(number)))

    def account(self, number: object, user: object = None) -> str:
        """Every user of the original was a Telegram id, whichever bridge they wrote through."""
        if private := re.fullmatch(r"telegram:(\d+)", self.chat(number)):
            return f"telegram:{user or private[1]}"
        return f"telegram:{user or self._users.get(number, self._main_user)}"

    def person(self, account: str) -> str:
        """Until this install has an owner, the original's main user is taken to be the one."""
        if account not in self._people:
            known = people.identify(
                self._services.settings, Transaction(self._services.store), people.Sender(account=account)
            )
            is_main = not self._has_owner and account == f"telegram:{self._main_user}"
            self._people[account] = people.OWNER if is_main else known.id if known else account
            if known is None:
                self.without_access.insert(0 if is_main else len(self.without_access), account.partition(":")[2])
        return self._people[account]

    @property
    def main_person(self) -> str:
        return self.person(f"telegram:{self._main_user}")

    def person_in(self, number: object, user: object = None) -> str:
        return self.person(self.account(number, user))

    def memory_owner(self, number: object, user: object = None) -> str:
        return owner_of(self.person_in(number, user), self.chat(number), group=self.is_group(number))


def _chat_of_session(key: str, number: object) -> str:
    match key.split(":"):
        case ["telegram", *_]:
            return f"telegram:{number}"
        case ["slack", channel, "thread", thread]:
            return f"slack:{channel.upper()}" + ("" if thread in ("main", "slash") else f":{thread}")
        case ["whatsapp", _, "chat", sender]:
            with suppress(ValueError):
                return f"whatsapp:{accounts.whatsapp_id(sender)}"
    return f"cli:{number}"
