"""What a person has chosen for themselves, in every chat."""

from zoneinfo import ZoneInfo

from houdi.base.settings import TurnSettings
from houdi.base.transaction import Transaction
from houdi_common.ports import Key
from houdi_common.records import Record
from houdi_common.settings import Settings


class Zone(Record):
    name: str


def preference_key(person: str, name: str) -> Key:
    return Key(f"person#{person}", name)


def zone_key(person: str) -> Key:
    return preference_key(person, "zone")


def zone_of(settings: Settings, records: Transaction, person: str) -> ZoneInfo:
    chosen = records.read(Zone, zone_key(person))
    return ZoneInfo(chosen.name if chosen else settings(TurnSettings).houdi_timezone)
