"""Letting a channel's message in, or turning it away. This runs in the webhook, and calls no service."""

import json
import re
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, model_validator

from houdi.base.services import Services
from houdi.base.transaction import Transaction
from houdi.channels import invitations, refusals
from houdi.chats import inbox
from houdi.chats.arrival import Arrival
from houdi.chats.events import SIDE, Notice, Reply
from houdi.roster import people
from houdi.roster.people import Role
from houdi_common.limits import channels as limits
from houdi_common.ports import Json
from houdi_common.text import head_and_tail, shorten, well_formed

_NAME_CHARS = 64
_CLOCKS_DIFFER_SECONDS = 60


class Malformed(Exception):
    """Not what the service sends. Delivering it again cannot help."""


class Shape(BaseModel):
    """The part of a service's payload that we use. Whatever else it holds is ignored, and so is a null."""

    model_config = ConfigDict(defer_build=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, value: Any) -> Any:
        return {name: item for name, item in value.items() if item is not None} if isinstance(value, dict) else value


S = TypeVar("S", bound=Shape)


def decoded(body: bytes | str) -> Json:
    try:
        value = json.loads(well_formed(json.dumps(json.loads(body), ensure_ascii=False)))
    except (ValueError, RecursionError):
        raise Malformed from None
    if not isinstance(value, dict):
        raise Malformed
    return value


def shaped(kind: type[S], value: Any) -> S:
    try:
        return kind.model_validate(value)
    except (ValueError, RecursionError):
        raise Malformed from None


def moment(seconds: str) -> float | None:
    return float(seconds) if re.fullmatch(r"[0-9]{1,12}(?:\.[0-9]+)?", seconds) else None


def admit(services: Services, chat: str, arrival: Arrival, *, id: str) -> None:
    """Once this returns, the delivery can be acknowledged. `id` is the same in each delivery of the message."""
    arrival.sender.name = shorten(" ".join(arrival.sender.name.split()), _NAME_CHARS)
    if arrival.forwarded:  # Someone else's words are never the request.
        arrival.text, arrival.quoted, arrival.outside = "", arrival.text, True
    arrival.quoted = head_and_tail(arrival.quoted, limits.QUOTED_CHARS)
    if not _CLOCKS_DIFFER_SECONDS < services.clock() - (arrival.written_at or 0) < limits.LATE_MESSAGE_HOURS * 3600:
        arrival.written_at = None
    is_known = _is_known(services, arrival)
    if invitations.code_in(arrival.text, stranger=not is_known) and arrival.form != "edit":
        if not _may_try_code(services, chat, arrival, is_known):
            return
    elif not is_known:
        if arrival.addressed:
            refusals.note(services, arrival.sender)
        return
    try:
        inbox.accept(services, chat, arrival, id=id)
    except inbox.NotAccepted as refusal:
        if arrival.addressed:
            _tell(services, chat, arrival, str(refusal), id=f"not-accepted:{id}")


def _is_known(services: Services, arrival: Arrival) -> bool:
    if people.configured_role(services.settings, arrival.sender) > Role.NOBODY:
        return True
    return people.identify(services.settings, Transaction(services.store), arrival.sender) is not None


def _may_try_code(services: Services, chat: str, arrival: Arrival, is_known: bool) -> bool:
    account = arrival.sender.account
    if not invitations.count_try(services, account):
        _tell(services, chat, arrival, invitations.TOO_MANY_TRIES, id=f"tries:{account}:{services.clock() // 3600}")
        return False
    if is_known or invitations.count_try(services, people.ANYONE, limits.ALL_CODE_TRIES_PER_HOUR):
        return True
    refusals.note(services, arrival.sender)
    return False


def _tell(services: Services, chat: str, arrival: Arrival, text: str, *, id: str) -> None:
    inbox.accept(services, chat, Notice(reply=Reply(text=text, route=arrival.route)), id=id, lane=SIDE)
