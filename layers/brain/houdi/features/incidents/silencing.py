"""`/silence` and `/maintenance`."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from pydantic import Field

from houdi.actions.action import Action, Arguments, Done
from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.base.ids import short_id
from houdi.base.markdown import code
from houdi.chats.risk import Risk
from houdi.features.incidents import messages, phrases, silences
from houdi.features.incidents.actions import recent, visible
from houdi.features.incidents.board import Review, board_chat
from houdi.features.incidents.incident import Incident, open_incidents
from houdi.features.incidents.silences import Silence, silence_key, silences_of
from houdi.roster.host import host_names
from houdi.spanish.rule import Schedule
from houdi.spanish.saying import moment_in_words, repeat_in_words
from houdi_common.limits import watches as limits
from houdi_common.text import duration_in_words, fold


class Length(Arguments):
    length: str = Field("", max_length=200, description="Tal cual: «2 horas», «hasta mañana a las 8»; u «off».")


class Window(Arguments):
    when: str = Field("", max_length=200, description="Tal cual: «los domingos de 2 a 4», «por 30 minutos».")


def _now(ctx: Context) -> datetime:
    return datetime.fromtimestamp(ctx.now, ctx.zone)


def silence(ctx: Context, args: Length) -> Done:
    """With nothing named, it is for the alert just told; or, if none is open, for everything."""
    if done := _list_or_lift(ctx, args.length):
        return done
    length, _, last = args.length.rpartition(" ")
    if fold(last) == phrases.EVERYTHING:
        return for_a_while(ctx, length)
    if last.lower() in host_names(ctx.settings, ctx.step):
        return for_a_while(ctx, length, f"el equipo {code(last.lower())}", [f"host:{last.lower()}"])
    if named := next((each for each in recent(ctx) if each.id == last.upper()), None):
        return _about(ctx, length, named)
    told = [each for each in visible(ctx, open_incidents(ctx.step, ctx.person.id)) if each.told_at]
    if not told:
        return for_a_while(ctx, args.length)
    return _about(ctx, args.length, max(told, key=lambda incident: incident.told_at or 0))


def _about(ctx: Context, length: str, incident: Incident) -> Done:
    ctx.turn.read_outside |= incident.first.outside
    return for_a_while(ctx, length, messages.names(incident.members), [each.source for each in incident.members])


def for_a_while(ctx: Context, length: str, about: str = "", covers: Sequence[str] = ()) -> Done:
    if not (seconds := phrases.seconds_of(length, _now(ctx))):
        raise Refusal("No entendí por cuánto tiempo. Por ejemplo: `/silence 2 horas` o `/silence hasta las 18`.")
    now = Schedule(first=ctx.now, zone=ctx.zone.key)
    kept = _keep(ctx, Silence(id=short_id(4), schedule=now, seconds=seconds, about=about, covers=list(covers)))
    rest = " Lo demás sigue avisando; para callarlo todo, agrega «todo»." if covers else ""
    return Done(f"Silencié {_in_words(ctx, kept)}.{rest} Se levanta con `/silence off`.")


def maintenance(ctx: Context, args: Window) -> Done:
    if done := _list_or_lift(ctx, args.when):
        return done
    when, _, host = args.when.rpartition(" en ")
    hosts = [host.lower()] if host.lower() in host_names(ctx.settings, ctx.step) else ctx.turn.hosts
    window = phrases.window_of(when if host.lower() in hosts else args.when, _now(ctx))
    if window is None:
        raise Refusal("No entendí cuándo. Por ejemplo: `/maintenance por 30 minutos` o `los domingos de 2 a 4`.")
    planned = Silence(
        id=short_id(4),
        schedule=window[0],
        seconds=window[1],
        about=", ".join(f"el equipo {code(name)}" for name in hosts),
        covers=[f"host:{name}" for name in hosts],
        maintenance=True,
    )
    return Done(
        f"Mantenimiento anotado: {_in_words(ctx, _keep(ctx, planned))}. Mientras dure no aviso ni ejecuto remedios; "
        f"si algo sigue mal al terminar, te lo digo. Se quita con `/maintenance off {planned.id}`."
    )


def _keep(ctx: Context, new: Silence) -> Silence:
    if new.seconds > limits.SILENCE_DAYS * 86_400:
        raise Refusal(f"Puede durar hasta {limits.SILENCE_DAYS} días. Para más, pausa la vigilancia: `/watch pause`.")
    if len(silences_of(ctx.step, ctx.person.id)) >= limits.SILENCES:
        raise Refusal(f"Ya tienes {limits.SILENCES} silencios, que es el máximo. Quita alguno con `/silence off`.")
    silences.keep(ctx.step, ctx.person.id, new)
    return new


def _in_words(ctx: Context, one: Silence) -> str:
    now, what, lasts = _now(ctx), one.about or "todas las alertas", duration_in_words(one.seconds)
    if one.schedule.repeat:
        return f"{what}, {repeat_in_words(one.schedule, now)}, por {lasts}"
    if ends := one.ends_at(ctx.now):
        return f"{what} por {lasts}, hasta {moment_in_words(datetime.fromtimestamp(ends, ctx.zone), now)}"
    return f"{what}, {moment_in_words(one.schedule.local(one.schedule.first), now)}, por {lasts}"


def _list_or_lift(ctx: Context, typed: str) -> Done | None:
    verb, _, id_ = fold(typed).partition(" ")
    if verb not in ("", "list", "off"):
        return None
    kept = silences_of(ctx.step, ctx.person.id)
    if verb != "off":
        rows = [f"- {'Mantenimiento: ' * each.maintenance}{_in_words(ctx, each)} ({code(each.id)})" for each in kept]
        return Done("\n".join(["**Silencios**", *rows]) if rows else "No hay nada silenciado, ni mantenimientos.")
    ending = [each for each in kept if each.id == id_.upper() or (not id_ and each.ends_at(ctx.now))]
    if not ending:
        raise Refusal("No hay un silencio así en curso. Los ves con /silence.")
    for each in ending:
        ends = each.ends_at(ctx.now)
        if not id_ and ends and (following := each.schedule.after(ends - each.seconds)):
            each.schedule.first = following  # Only today's is over.
            silences.keep(ctx.step, ctx.person.id, each)
        else:
            ctx.step.delete(silence_key(ctx.person.id, each.id))
    ctx.step.post(board_chat(ctx.person.id), Review(person=ctx.person.id, onwards=True))
    return Done("Listo, vuelvo a avisar.")


ACTIONS: list[Action[Any]] = [
    Action(
        name="incident.silence",
        domain="schedule",
        summary="Silencia por un rato la última alerta, o todas",
        arguments=Length,
        risk=Risk.CONTROL,
        run=silence,
        slash=["/silence [tiempo|off:length...]"],
        examples=[
            "silenciá por 2 horas",
            "silencia las alertas por media hora",
            "silencia todo hasta mañana a las 8",
            "silencialo 1 hora",
            "no me avises por 2 horas",
            "quita el silencio",
            "reactiva las alertas",
        ],
        counterexamples=["silencia el teléfono", "silencia la música por 2 horas"],
        hear=phrases.hear_silence,
        tool="silence_alerts",
        guarded=True,
    ),
    Action(
        name="incident.maintenance",
        domain="schedule",
        summary="Anota un mantenimiento, en el que no hay alertas ni remedios",
        arguments=Window,
        risk=Risk.CONTROL,
        run=maintenance,
        slash=["/maintenance [cuándo|off:when...]"],
        examples=[
            "mantenimiento los domingos de 2 a 4",
            "estoy en mantenimiento por 30 minutos",
            "programa una ventana de mantenimiento mañana a las 22 por 2 horas",
        ],
        counterexamples=["recuérdame el mantenimiento del auto mañana"],
        hear=phrases.hear_maintenance,
        tool="plan_maintenance",
        guarded=True,
    ),
]
