"""What is said about an incident."""

from collections.abc import Sequence

from houdi.base.markdown import code
from houdi.chats.events import Button, Reply
from houdi.features.incidents.incident import Incident, Member
from houdi_common.text import duration_in_words, list_in_words

_NAMED = 10
WITH_EVIDENCE = 2
"""The members of an incident whose evidence is kept."""


def names(members: Sequence[Member], most: int = _NAMED) -> str:
    all_ = list(dict.fromkeys(member.name for member in members))
    return list_in_words(all_[:most] + ([f"{len(all_) - most} más"] if len(all_) > most else []))


def alert(incident: Incident, *, lead: str = "") -> Reply:
    members, command = incident.failing, f"/incidents investigate {incident.id}"
    evidence = dict.fromkeys(member.evidence for member in members)
    parts = [lead, _headline(members), *evidence]
    buttons = [
        Button(label="Investigar", command=command),
        Button(label="Ya lo vi", command=f"/incidents ack {incident.id}"),
        Button(label="Silenciar 1 hora", command=f"/silence 1 hora {incident.id}"),
    ]
    if not members[0].alert:
        parts.append(f"Para que lo investigue: `{command}`")
    if restart := next((member.restart for member in members if member.restart), None):
        buttons.append(Button(label="Reiniciar", command=restart))
        parts.append(f"Para reiniciarlo: `{restart}`")
    return Reply(text="\n\n".join(filter(None, parts)), buttons=buttons, route=incident.first.route)


def reminder(incident: Incident, now: float, *, of: str = "") -> Reply:
    whose = f" Te lo paso porque {of} no respondió." if of else ""
    lead = f"**Sigue sin atender**, desde hace {duration_in_words(incident.seconds(now))}.{whose}"
    reply = alert(incident, lead=f"{lead} Si ya lo viste, dime «ya lo vi».")
    return Reply(text=reply.text, buttons=reply.buttons[1:2]) if of else reply


def recovery(incident: Incident, now: float) -> Reply:
    first, lasted = incident.first, duration_in_words(incident.seconds(now))
    said = [member.recovery for member in incident.members if member.recovery]
    if first.alert and len(incident.members) == 1:
        text = first.recovery
    elif first.kind == "blind":
        text = f"Ya puedo revisar de nuevo {names(incident.members)}{_where(first)}."
    else:
        verb = "Volvió" if len({member.name for member in incident.members}) == 1 else "Volvieron"
        text = f"**{verb} a la normalidad** {names(incident.members)}{_where(first)}, tras {lasted}."
        text += f" {said[0]}" if len(incident.members) == 1 and said else ""
    notes = [member.note for member in incident.members if member.note][:_NAMED]
    return Reply(text=" ".join([text, *notes]), route=first.route)


def partial_recovery(incident: Incident) -> Reply:
    back = [member for member in incident.members if member.ended is not None]
    return alert(incident, lead=f"Ya está bien {names(back)}, pero el incidente sigue.")


def _where(member: Member) -> str:
    return f" en {code(member.host)}" if member.host and not member.elsewhere else ""


def _headline(members: Sequence[Member]) -> str:
    first = members[0]
    if len(members) == 1 and first.alert:
        return first.alert
    if len(members) == 1 and first.kind == "blind":
        return f"No puedo revisar {first.name}{_where(first)}: {first.detail}"
    if len(members) == 1:
        return f"**Alerta**{_where(first)}: {first.problem}. {first.detail}".strip()
    rows = [f"- {member.problem}. {member.detail}".strip() for member in members[:_NAMED]]
    rest = [f"- Y {len(members) - _NAMED} más."] if len(members) > _NAMED else []
    return "\n".join([f"**Alerta**{_where(first)}: {len(members)} fallas a la vez, con una misma causa.", *rows, *rest])
