"""Always-allow: approvals that last until revoked, bound like any other to arguments, host, profile and person."""

from typing import Self

from houdi.chats.state import Proposal
from houdi_common.ports import Key
from houdi_common.records import Record


class Standing(Record):
    digest: str
    summary: str
    hosts: list[str]
    profile: str
    since: float

    @classmethod
    def of(cls, proposal: Proposal, now: float) -> Self:
        return cls(**proposal.model_dump(include={"digest", "summary", "hosts", "profile"}), since=now)


def standing_of(person: str) -> str:
    return f"standing#{person}"


def standing_key(person: str, digest: str) -> Key:
    return Key(standing_of(person), digest)
