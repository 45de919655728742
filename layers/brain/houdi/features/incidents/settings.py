"""How insistent an alert is."""

from pydantic import Field

from houdi.roster.preferences import preference_key
from houdi_common.ports import Key
from houdi_common.records import Record
from houdi_common.settings import Section


class IncidentSettings(Section):
    """Vigilancias e incidentes"""

    houdi_alert_repeat_seconds: float = Field(
        1800, gt=0, description="Tras cuánto se repite una alerta que nadie atendió; tras otro tanto, se escala."
    )


class Escalation(Record):
    chat: str


def escalation_key(person: str) -> Key:
    return preference_key(person, "escalation")


class Escalated(Record):
    """Lets those in the second chat acknowledge an incident that is someone else's."""

    incident: Key


def escalated_key(chat: str, incident: str) -> Key:
    return Key(f"escalated#{chat}", incident)
