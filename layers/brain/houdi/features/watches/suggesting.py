"""Proposing watches from what a host runs. The proposal is an approval, so one tap accepts it."""

from typing import Any

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from houdi.actions.action import Action, Arguments, Done, Prepared
from houdi.actions.context import CONFINED_PROFILE, Context
from houdi.base.errors import Refusal
from houdi.base.markdown import code
from houdi.chats.risk import Risk
from houdi.features.watches import adding
from houdi.features.watches.check import Check
from houdi.features.watches.finding import own
from houdi.features.watches.watch import Watch, tell_checker
from houdi.roster.people import Role
from houdi.spanish.hearing import matching
from houdi_common.limits import watches as limits
from houdi_common.work.watches import Survey, Tried


class Suggested(Arguments):
    found: SkipJsonSchema[list[Tried]] = Field(default_factory=list)


def _new(ctx: Context, found: list[Tried], existing: list[Watch]) -> list[tuple[Check, Tried]]:
    watched = {(watch.check.subject, watch.check.target) for watch in existing if watch.host == ctx.host.name}
    new = [each for each in found if (each.check.subject, each.check.target) not in watched and not each.check.command]
    room = min(adding.room_left(ctx, existing), limits.SUGGESTED_WATCHES)
    return [(Check(**dict(each.check)), each) for each in new[:room]]


def _rows(checks: list[Check]) -> str:
    return "\n".join(f"- si {check.in_words}" for check in checks)


def prepare(ctx: Context, args: Suggested) -> Prepared[Suggested]:
    if not (new := _new(ctx, ctx.on_host(Survey()).found, own(ctx))):
        raise Refusal(f"Ya vigilo todo lo que encuentro en {code(ctx.host.name)}.")
    return Prepared(
        Suggested(found=[tried for _, tried in new]),
        f"Por lo que corre en {code(ctx.host.name)}, te propongo avisarte:\n\n{_rows([check for check, _ in new])}",
        summary=f"{len(new)} vigilancias en {ctx.host.name}",
        profile=CONFINED_PROFILE,
    )


def accept(ctx: Context, args: Suggested) -> Done:
    existing, watches = own(ctx), []
    for check, tried in _new(ctx, args.found, existing):
        watches.append(adding.draft(ctx, check, existing))
        watches[-1].created += len(watches) / 1000  # Lists are in order of creation.
        adding.begin(ctx, watches[-1], tried.reading)
    if not watches:
        return Done("Ya vigilaba todo eso.")
    tell_checker(ctx.step, watches[0])
    return Done(f"Listo, te aviso:\n\n{_rows([watch.check for watch in watches])}\n\nLas ves con `/watch list`.")


SUGGEST: Action[Any] = Action(
    name="watch.suggest",
    domain="schedule",
    summary="Propone vigilancias según lo que corre en el equipo",
    arguments=Suggested,
    risk=Risk.DANGER,
    run=accept,
    prepare=prepare,
    slash=["/watch suggest"],
    examples=["propón vigilancias", "¿qué me recomiendas vigilar?", "sugiéreme qué vigilar", "vigila todo el servidor"],
    hear=matching(
        r"(?:propon|proponme|propone|proponeme|sugiere|sugiereme|sugeri|sugerime|recomiendame|recomendame)"
        r" (?:unas |algunas )?(?:vigilancias|que (?:vigilar|monitorear))(?: (?:en|para) (?:el|este|mi) servidor)?",
        r"que (?:me )?(?:recomiendas|recomendas|sugieres|sugeris|conviene|deberia) (?:vigilar|monitorear)"
        r"(?: en (?:el|este|mi) servidor)?",
        r"(?:vigila|monitorea) (?:todo )?(?:el|este|mi) servidor",
    ),
    role=Role.ADMIN,
    tool="suggest_watches",
    on_host=True,
    about_a_host=True,
    schedules=True,
    working="Mirando qué corre en el equipo",
)
