"""`/changes`: the history as a list, and one change in full."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from pydantic import Field

from houdi.actions import listing
from houdi.actions.action import Action, Arguments, Done
from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.base.markdown import block, code, command_lines, plain
from houdi.chats.events import Button
from houdi.chats.risk import Risk
from houdi.features.changes import history
from houdi.features.changes.history import Entry
from houdi.features.changes.previewing import diff_shown
from houdi.memory import periods
from houdi.roster.people import Role
from houdi.spanish.hearing import matching
from houdi_common.limits import host as limits
from houdi_common.text import shorten

KIND = "change"
_LISTED = 15
_WHEN = (
    r"(?P<which>hoy|ayer|anoche|anteayer|antier|esta semana|este mes|la semana pasada|el mes pasado|hace \d\d? dias"
    r"|el (?:lunes|martes|miercoles|jueves|viernes|sabado|domingo)(?: pasado)?)"
)
_THERE = r"(?: en (?:el|mi) (?:servidor|equipo|server))?"


class Which(Arguments):
    which: str = Field("", max_length=80, description="Un período («ayer»), o el código de un cambio.")


def chosen(ctx: Context, reference: str) -> Entry:
    entry = history.find(ctx.step, listing.pick(ctx, KIND, reference) or reference.upper().removeprefix("#"))
    if entry is None or (ctx.person.role < Role.ADMIN and entry.person != ctx.person.id):
        raise Refusal(f"No encuentro el cambio {code(shorten(reference, 30))}. Los ves con /changes.")
    return entry


def show(ctx: Context, args: Which) -> Done:
    now = datetime.fromtimestamp(ctx.now, ctx.zone)
    period = periods.named_in(args.which, now, now)
    if args.which and period is None:
        return _in_full(ctx, chosen(ctx, args.which))
    bounds = {"since": period.start.timestamp(), "until": period.end.timestamp()} if period else {}
    entries, when = history.latest(ctx.step, _LISTED + 1, **bounds), f" {plain(args.which)}".rstrip()
    if not entries:
        return Done(f"No hice ningún cambio{when}. De lo que otros hagan en el equipo no llevo registro.")
    listing.show(ctx, KIND, [entry.id for entry in entries[:_LISTED]])
    rows = [f"{number}. {_row(ctx, entry)}" for number, entry in enumerate(entries[:_LISTED], 1)]
    more = "Hay más: pide un día, como `/changes ayer`. " * (len(entries) > _LISTED)
    how = f"{more}El diff de uno: `/changes NÚMERO`. Para deshacerlo: `/undo NÚMERO`."
    return Done("\n".join([f"**Cambios{when}**", *rows]) + f"\n\n{how}")


def _row(ctx: Context, entry: Entry) -> str:
    when = datetime.fromtimestamp(entry.at, ctx.zone)
    paths = "".join(f" {code(path)}" for path in entry.paths[:3]) + " …" * (len(entry.paths) > 3)
    why, who = plain(shorten(" ".join(entry.why.split()), 120)), plain(f"{entry.person} en {entry.host}")
    return f"{code(entry.shown_id)} {when:%d/%m %H:%M} · {why}{paths} · **{entry.state_in_words(ctx.now)}** · {who}"


def _in_full(ctx: Context, entry: Entry) -> Done:
    diff, files = diff_shown(ctx, entry.diff, "cambio.diff", limits.PREVIEWED_DIFF_CHARS) if entry.diff else ("", [])
    parts = [_row(ctx, entry), diff, entry.commands and block(command_lines(entry.commands)), plain(entry.story)]
    undo = [Button(label="Deshacer", command=f"/undo {entry.shown_id}")] * entry.may_be_undone(ctx.now)
    return Done("\n\n".join(part for part in parts if part), files=files, buttons=undo, receipt="", content="output")


def briefing(ctx: Context) -> Iterator[str]:
    if ctx.person.role >= Role.ADMIN:
        entries = [e for e in history.latest(ctx.step, 50, since=ctx.now - 86_400) if e.kind != "workspace"]
        if entries:
            yield "\n- ".join(["**Cambios del último día**", *(_row(ctx, entry) for entry in entries[:5])])


ACTIONS: list[Action[Any]] = [
    Action(
        name="change.list",
        domain="shell",
        summary="Muestra quién cambió qué, cuándo y por qué; o un cambio, con su diff",
        arguments=Which,
        risk=Risk.READ,
        run=show,
        slash=["/changes [cambio|período:which...]"],
        examples=[
            "¿qué cambió ayer?",
            "¿qué cambiaste hoy?",
            "mostrame los últimos cambios",
            "historial de cambios",
            "¿qué cambios hubo hoy?",
            "¿qué cambió el lunes?",
            "¿qué cambios hiciste esta semana en el servidor?",
            "¿qué se cambió anoche?",
        ],
        counterexamples=["¿qué cambió en la ley de alquileres?", "¿a cuánto está el cambio hoy?"],
        hear=matching(
            rf"(?:que|cuales) (?:cambios )?(?:se )?(?:cambio|cambiaste|cambiamos|cambiai|tocaste|modificaste){_THERE} "
            rf"{_WHEN}{_THERE}",
            rf"(?:que|cuales) cambios (?:hiciste|hicimos|hubo|se hicieron){_THERE}(?: {_WHEN})?{_THERE}",
            rf"(?:muestrame|mostrame|lista|dame|ver) (?:los ultimos|el historial de|los) cambios"
            rf"(?: de {_WHEN})?{_THERE}",
            rf"(?:historial de|ultimos) cambios{_THERE}",
        ),
        role=Role.ADMIN,
        tool="list_changes",
    )
]
