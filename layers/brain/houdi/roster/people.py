"""Who is writing. An account is `channel:id`; a person has one or more, and a role."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from houdi.base.transaction import Transaction
from houdi.roster import accounts
from houdi_common.ports import Key
from houdi_common.records import Record
from houdi_common.settings import Section, Settings, Words

OWNER = "owner"
"""The owner's person id, whichever accounts are theirs."""
TERMINAL_ACCOUNT = "cli:owner"
ANYONE = "*"
ADMISSIONS = "admissions"


class Role(IntEnum):
    NOBODY = 0
    GUEST = 1
    MEMBER = 2
    ADMIN = 3


class Sender(Record):
    """What a channel knows about the author of a message. It is stored, so it carries no rights of its own."""

    account: str
    name: str = ""
    place: str = ""
    """The Slack channel that it was written in."""


@dataclass(frozen=True)
class Person:
    id: str
    role: Role


class Admission(Record):
    """An account that came in with a `/pair` or `/link` code."""

    account: str
    name: str = ""
    role: Role = Role.NOBODY
    """What `/pair` gave. What the settings give is never stored, so that editing them takes it away."""
    joined_to: str = ""
    """The account whose person this is."""
    since: float


def _each(spell: Callable[[str], str]) -> AfterValidator:
    return AfterValidator(lambda ids: tuple(id_ if id_ == ANYONE else spell(id_) for id_ in ids))


def _numbers(value: object) -> object:
    """Spaces group the digits of one number, unless there are too many digits for one."""
    if not isinstance(value, str):
        return value
    parts = [part.strip() for part in re.split(r"[,;\n]|\s(?=\+|\*|[A-Z]{2}\.)", value)]
    return [id_ for part in parts for id_ in (part.split() if len(re.findall(r"\d", part)) > 17 else [part]) if id_]


def _slack_channel(typed: str) -> str:
    if not re.fullmatch(r"[CGD][A-Z0-9_]+", typed):
        raise ValueError("lleva ids de canal, como C012ABCDEF, y no sus nombres")
    return typed


Account = Annotated[str, AfterValidator(accounts.account)]


class PeopleSettings(Section):
    """Personas"""

    houdi_owner: Account | None = Field(
        None, description="Cuenta del dueño, como `whatsapp:+5491122334455`. Por defecto, el primer id de Telegram."
    )
    telegram_allowed_user_ids: Annotated[Words, _each(accounts.telegram_id)] = Field(
        (), description="Ids numéricos de Telegram con permisos de administración. Con `*`, el resto entra de invitado."
    )
    whatsapp_allowed_from: Annotated[tuple[str, ...], BeforeValidator(_numbers), _each(accounts.whatsapp_id)] = Field(
        (), description="Números o ids de WhatsApp con permisos de administración. Con `*`, el resto entra de invitado."
    )
    slack_allowed_user_ids: Annotated[Words, _each(accounts.slack_id)] = Field(
        (), description="Ids de Slack con permisos de administración. Con `*`, el resto entra de invitado."
    )
    slack_allowed_channel_ids: Annotated[Words, _each(_slack_channel)] = Field(
        (), description="Únicos canales de Slack en que responde. Sin lista de usuarios, sus miembros son invitados."
    )
    whatsapp_bridge_user_id: Account | None = Field(
        None, description="Id de Telegram de la persona a quien pertenecen los números de `WHATSAPP_ALLOWED_FROM`."
    )
    slack_bridge_user_id: Account | None = Field(
        None, description="Id de Telegram de la persona a quien pertenecen los ids de `SLACK_ALLOWED_USER_IDS`."
    )

    @property
    def allowlists(self) -> dict[str, tuple[str, ...]]:
        return {
            "telegram": self.telegram_allowed_user_ids,
            "whatsapp": self.whatsapp_allowed_from,
            "slack": self.slack_allowed_user_ids,
        }


def named_accounts(settings: Settings) -> list[str]:
    """Those that the settings name one by one, the owner's first."""
    people = settings(PeopleSettings)
    listed = [f"{channel}:{id_}" for channel, ids in people.allowlists.items() for id_ in ids if id_ != ANYONE]
    return list(dict.fromkeys([people.houdi_owner, *listed] if people.houdi_owner else listed))


def owner_account(settings: Settings) -> str:
    first = next((account for account in named_accounts(settings) if account.startswith("telegram:")), None)
    return settings(PeopleSettings).houdi_owner or first or TERMINAL_ACCOUNT


def home_chat(settings: Settings) -> str:
    """Where the owner is told things that belong to no conversation. A private chat is named as its account is."""
    account = owner_account(settings)
    return "cli:1" if account == TERMINAL_ACCOUNT else account


def owner_number(settings: Settings) -> int:
    """The owner's `userId` on the bridge."""
    channel, _, id_ = owner_account(settings).partition(":")
    return int(id_) if channel == "telegram" else 1


def bridge_sender(settings: Settings, user_id: int | None) -> Sender:
    """The bridge's user ids are Telegram's, as in the original."""
    is_owner = user_id in (None, owner_number(settings))
    return Sender(account=TERMINAL_ACCOUNT if is_owner else f"telegram:{user_id}")


def admission_key(account: str) -> Key:
    return Key(ADMISSIONS, account)


def keys_of(sender: Sender) -> list[Key]:
    """The items that `identify` reads, so that a step can fetch them together with others."""
    return [] if sender.account == TERMINAL_ACCOUNT else [admission_key(sender.account)]


def configured_role(settings: Settings, sender: Sender) -> Role:
    """What the settings alone give, with no read."""
    if sender.account == TERMINAL_ACCOUNT or sender.account in named_accounts(settings):
        return Role.ADMIN
    people = settings(PeopleSettings)
    allowed, places = people.allowlists.get(sender.account.partition(":")[0], ()), people.slack_allowed_channel_ids
    by_place = bool(sender.place) and not allowed and (sender.place in places or ANYONE in places)
    return Role.GUEST if ANYONE in allowed or by_place else Role.NOBODY


def identify(settings: Settings, records: Transaction, sender: Sender) -> Person | None:
    """Who this is now, or None if they have no access. Asked at every step, so revoking takes effect at once."""
    admission = records.read(Admission, admission_key(sender.account)) if keys_of(sender) else None
    person = _person(settings, sender, admission)
    return person if person.role > Role.NOBODY else None


def everyone(settings: Settings, records: Transaction) -> dict[str, Person]:
    """By account: all who were named in the settings or came in with a code."""
    admitted = {admission.account: admission for admission in records.query(Admission, ADMISSIONS)}
    known = [*named_accounts(settings), *admitted, *(a.joined_to for a in admitted.values() if a.joined_to)]
    people = {account: _person(settings, Sender(account=account), admitted.get(account)) for account in known}
    return {account: person for account, person in people.items() if person.role > Role.NOBODY}


def _person(settings: Settings, sender: Sender, admission: Admission | None) -> Person:
    role, id_ = configured_role(settings, sender), configured_id(settings, sender.account)
    if admission is None:
        return Person(id_, role)
    if admission.joined_to and id_ != OWNER:
        role = max(role, configured_role(settings, Sender(account=admission.joined_to)))
        id_ = configured_id(settings, admission.joined_to)
    return Person(id_, max(role, admission.role))


def configured_id(settings: Settings, account: str) -> str:
    people, owner = settings(PeopleSettings), owner_account(settings)
    channel, _, id_ = account.partition(":")
    bridged = {"whatsapp": people.whatsapp_bridge_user_id, "slack": people.slack_bridge_user_id}.get(channel)
    if bridged and account != owner and id_ in people.allowlists[channel]:
        account = owner if bridged == f"telegram:{owner_number(settings)}" else bridged
    return OWNER if account in (owner, TERMINAL_ACCOUNT) else account
