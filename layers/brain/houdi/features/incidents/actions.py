"""`/incidents`: their history, acknowledging, investigating and escalating."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from pydantic import Field

from houdi.actions.action import Action, Arguments, Consult, Done
from houdi.actions.context import Context
from houdi.actions.forgetting import Forgetting
from houdi.base.errors import Refusal
from houdi.base.markdown import code
from houdi.base.transaction import Transaction
from houdi.chats.events import Notice, Reply
from houdi.chats.risk import Risk
from houdi.features.incidents import messages, phrases
from houdi.features.incidents.incident import Incident, closed_incidents, open_incidents, uptimes
from houdi.features.incidents.settings import Escalated, Escalation, IncidentSettings, escalated_key, escalation_key
from houdi.roster import accounts, people
from houdi.roster.people import Role
from houdi_common.limits import watches as limits
from houdi_common.text import duration_in_words, fold, shorten

_LISTED = 20
_ACKNOWLEDGED_AT_ONCE = 40


class Which(Arguments):
    id: str = Field("", max_length=20, description="Su código. Vacío: el último.")


def visible(ctx: Context, incidents: list[Incident]) -> list[Incident]:
    """In a group, only those that were told there."""
    return [each for each in incidents if not ctx.turn.message.group or each.first.chat == ctx.chat.id]


def recent(ctx: Context, since: float = 0) -> list[Incident]:
    """Newest first: the open ones, and then the closed."""
    still_open = reversed(open_incidents(ctx.step, ctx.person.id))
    return visible(ctx, [*still_open, *closed_incidents(ctx.step, ctx.person.id, since=since)])


def find(ctx: Context, reference: str) -> Incident:
    if found := next((each for each in recent(ctx) if reference.upper() in ("", each.id)), None):
        return found
    raise Refusal(f"No tienes un incidente {code(reference)}." if reference else "No has tenido incidentes.")


def _row(ctx: Context, incident: Incident) -> str:
    began, first = datetime.fromtimestamp(incident.started, ctx.zone), incident.first
    what = f"no pude revisar {first.name}" if first.kind == "blind" else first.problem
    others = [member for member in incident.members if member.source != first.source]
    what += f"; también {messages.names(others, 5)}" if others else ""
    lasted = duration_in_words(incident.seconds(ctx.now))
    if first.kind == "event":
        state = "una vez" if first.times == 1 else f"{first.times} veces"
    elif incident.ended is None:
        state = f"**abierto** hace {lasted}" + (", visto" if incident.acknowledged_by else "")
    else:
        state = f"resuelto, duró {lasted}"
    return f"- {began:%d/%m %H:%M}: {what}: {state} ({code(incident.id)})"


def list_incidents(ctx: Context, args: Arguments) -> Done:
    incidents = recent(ctx, ctx.now - limits.UPTIME_DAYS * 86_400)
    if not incidents:
        return Done(f"No hubo incidentes en los últimos {limits.UPTIME_DAYS} días.")
    lines = ["**Incidentes**", *(_row(ctx, incident) for incident in incidents[:_LISTED])]
    if len(incidents) > _LISTED:
        lines.append(f"- Y {len(incidents) - _LISTED} más.")
    if worst := sorted(uptimes(incidents, ctx.now).values(), key=lambda uptime: uptime.percent)[:_LISTED]:
        lines.append(f"\n**Disponibilidad**, en los últimos {limits.UPTIME_DAYS} días o desde que lo vigilo")
        lines += (
            f"- {each.name}: {f'{each.percent:.2f}'.replace('.', ',')} %, "
            f"{each.failures} {'caída' if each.failures == 1 else 'caídas'}, {duration_in_words(each.down)} en total"
            for each in worst
        )
    return Done("\n".join(lines), content="outside" if _has_outside_text(incidents[:_LISTED]) else "output")


def _has_outside_text(incidents: list[Incident]) -> bool:
    return any(member.outside for incident in incidents for member in incident.members)


def acknowledge(ctx: Context, args: Which) -> Done:
    step, wanted = ctx.step, args.id.upper()
    passed_on = step.query(Escalated, escalated_key(ctx.chat.id, "-").partition)
    mine = visible(ctx, open_incidents(step, ctx.person.id))
    found = {each.id: each for each in (*mine, *filter(None, (step.read(Incident, e.incident) for e in passed_on)))}
    waiting = [each for each in found.values() if wanted in ("", each.id) and not each.acknowledged_by]
    if not waiting:
        return Done(
            "Ese incidente ya está cerrado o atendido." if wanted else "De acuerdo. No hay alertas sin atender."
        )
    waiting = waiting[-_ACKNOWLEDGED_AT_ONCE:]
    for incident in waiting:
        incident.acknowledged_by = ctx.person.id
        step.put(incident.key, incident)
    what = messages.names([member for incident in waiting for member in incident.members])
    for chat in {each.first.chat for each in waiting if each.escalated_to == ctx.chat.id}:
        seen = messages.names([member for each in waiting if each.first.chat == chat for member in each.members])
        step.post(chat, Notice(reply=Reply(text=f"En {code(ctx.chat.id)} ya vieron la alerta sobre {seen}.")))
    recovers = any(incident.first.kind != "event" for incident in waiting)
    text = f"Anotado: no insisto con {what}." + (" Te aviso cuando se resuelva." if recovers else "")
    return Done(text, content="outside" if _has_outside_text(waiting) else None)


def consult_about(ctx: Context, incident: Incident) -> Consult:
    ctx.turn.shell = True
    ctx.turn.hosts = [member.host for member in incident.members if member.host][:1]
    state = "sigue abierto" if incident.ended is None else "ya se cerró"
    lines = [f"Incidente que empezó hace {duration_in_words(ctx.now - incident.started)} y {state}."]
    for member in incident.members[:5]:
        lines += filter(None, [f"Alerta en {member.host or 'otro monitor'}: {member.problem}.", member.detail])
        lines += [member.evidence] if member.evidence else []
    return Consult(
        material="\n".join(lines),
        question="Investiga la causa de esa alerta, sin cambiar nada, y dime qué harías.",
        content="outside" if _has_outside_text([incident]) else "output",
    )


def investigate(ctx: Context, args: Which) -> Consult:
    return consult_about(ctx, find(ctx, args.id))


class Second(Arguments):
    to: str = Field("", max_length=100)


def escalate(ctx: Context, args: Second) -> Done:
    key, wait = escalation_key(ctx.person.id), ctx.settings(IncidentSettings).houdi_alert_repeat_seconds
    if fold(args.to) in ("off", "no", "nadie"):
        ctx.step.delete(key)
    elif args.to:
        ctx.step.put(key, Escalation(chat=_chat_named(ctx, args.to)))
    said = f"Una alerta que nadie atiende se repite una vez, a los {duration_in_words(wait)}"
    if second := ctx.step.read(Escalation, key):
        return Done(f"{said}; tras otro tanto, la paso a {code(second.chat)}. Se quita con `/incidents escalate off`.")
    return Done(f"{said}. Para pasarla luego a alguien más: `/incidents escalate CUENTA`, o `aquí` en su chat.")


def _chat_named(ctx: Context, typed: str) -> str:
    """Evidence goes with an alert, so it is only for someone who already has access."""
    if fold(typed) in ("aqui", "aca"):
        return ctx.chat.id
    try:
        account = accounts.account(typed)
    except ValueError:
        account = typed
    if account not in people.everyone(ctx.settings, ctx.step):
        raise Refusal(f"No conozco la cuenta {code(shorten(typed, 60))}. Las ves con /users, y se invita con /pair.")
    return account


def briefing(ctx: Context) -> Iterator[str]:
    incidents = recent(ctx, ctx.now - 86_400)
    ctx.turn.read_outside |= _has_outside_text(incidents)
    if not incidents:
        yield "**Incidentes:** ninguno en las últimas 24 horas."
        return
    more = [f"- Y {len(incidents) - 8} más, en /incidents."] if len(incidents) > 8 else []
    yield "\n".join(["**Incidentes**", *(_row(ctx, incident) for incident in incidents[:8]), *more])


def forget(ctx: Context, forgetting: Forgetting) -> int:
    """Closed ones, which quote logs and other monitors. An open one goes when it closes and is asked for again."""
    records, count = Transaction(ctx.services.store), 0
    for incident in closed_incidents(records, ctx.person.id):
        texts = [[member.problem, member.detail, member.evidence] for member in incident.members]
        if incident.first.chat in forgetting.chats and forgetting.is_in(texts):
            records.delete(incident.key)
            records.commit()
            count += 1
    return count


ACTIONS: list[Action[Any]] = [
    Action(
        name="incident.list",
        domain="schedule",
        summary="Muestra los incidentes, cuánto duraron y la disponibilidad",
        arguments=Arguments,
        risk=Risk.READ,
        run=list_incidents,
        slash=["/incidents", "/incidents list"],
        examples=["muéstrame los incidentes", "¿qué incidentes hubo?", "¿hubo alguna caída?", "lista mis incidentes"],
        hear=phrases.hear_list,
        tool="list_incidents",
    ),
    Action(
        name="incident.acknowledge",
        domain="schedule",
        summary="Da por vista una alerta, para que no se repita",
        arguments=Which,
        risk=Risk.CONTROL,
        run=acknowledge,
        slash=["/incidents ack [código:id]"],
        examples=["ya lo vi", "ya lo estoy viendo", "ya vi la alerta", "ya la vi"],
        hear=phrases.hear_acknowledge,
    ),
    Action(
        name="incident.investigate",
        domain="schedule",
        summary="Investiga la causa de un incidente, con su evidencia",
        arguments=Which,
        risk=Risk.READ,
        run=investigate,
        slash=["/incidents investigate [código:id]"],
    ),
    Action(
        name="incident.escalate",
        domain="schedule",
        summary="Elige quién recibe las alertas que no atiendes",
        arguments=Second,
        risk=Risk.SETTING,
        run=escalate,
        slash=["/incidents escalate [cuenta|aquí|off:to]"],
        role=Role.ADMIN,
    ),
]
