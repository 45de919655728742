"""Running a routine, with no model."""

from dataclasses import replace
from typing import Any

from houdi.actions.action import Action, Done, Prepared
from houdi.actions.catalog import catalog_of
from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.base.markdown import code, plain
from houdi.chats.events import Invocation
from houdi.chats.risk import Risk
from houdi.features.routines.naming import NAME, Resolved, find, shown, where
from houdi.features.routines.routine import RUN_VERB, Routine
from houdi.features.shell.plans import only_reads
from houdi.features.shell.results import plan_done
from houdi.policy import gate
from houdi.roster.host import host_named
from houdi.spanish.hearing import matching
from houdi_common.jobs import Ended
from houdi_common.work.commands import PlanResult, RunPlan


def check_commands(ctx: Context, routine: Routine) -> bool:
    """Whether they only read. Raises `Refusal` if they may not run at all."""
    try:
        verdicts = [
            only_reads(ctx, host_named(ctx.step, name), routine.commands, routine.profile) for name in routine.hosts
        ]
    except Refusal as error:
        raise Refusal(f"La rutina «{plain(routine.name)}» no puede correr. {error}") from None
    return all(verdicts)


def prepare_run(ctx: Context, args: Resolved) -> Prepared[Resolved]:
    routine = find(ctx, args.name)
    if ctx.turn.hosts and set(ctx.turn.hosts) != set(routine.hosts):
        raise Refusal(
            f"La rutina «{plain(routine.name)}» solo corre {where(routine)}. "
            "Para otro equipo, ejecuta allí sus comandos y guárdalos con otro nombre."
        )
    if routine.call:
        return _prepare_call(ctx, args, routine, routine.call)
    return Prepared(
        Resolved(name=args.name, routine=routine, quiet=args.quiet),
        f"Ejecutar la rutina «{plain(routine.name)}»:\n\n{shown(routine)}",
        summary=f"rutina {routine.name}: {' ; '.join(routine.commands)}",
        risk=Risk.INSPECT if check_commands(ctx, routine) and not routine.writes else Risk.DANGER,
        hosts=routine.hosts,
        profile=routine.profile,
        binding={"routine": routine.name, "commands": routine.commands},
    )


def _prepare_call(ctx: Context, args: Resolved, routine: Routine, call: Invocation) -> Prepared[Resolved]:
    """The action is judged as if it had been asked for, so whatever would void its own approval voids the routine's."""
    action = catalog_of(ctx.services).actions[call.action]
    if reason := gate.objection(ctx, action):
        raise Refusal(reason)
    assert action.prepare is not None
    its = action.prepare(ctx.for_host(routine.hosts[0]), action.arguments.model_validate(call.args))
    resolved = Invocation(action=action.name, args=its.args.model_dump(mode="json"))
    return Prepared(
        args.model_copy(update={"routine": routine.model_copy(update={"call": resolved})}),
        f"Ejecutar la rutina «{plain(routine.name)}». {its.preview}",
        summary=f"rutina {routine.name}: {its.summary}",
        risk=its.risk,
        guarded=its.guarded,
        hosts=routine.hosts,
        profile=routine.profile,
        binding={"routine": routine.name, "call": its.binding},
    )


def run(ctx: Context, args: Resolved) -> Done:
    """A scheduled one that keeps failing is paused by its task."""
    routine, host = args.routine, ctx.host.name
    assert routine is not None
    if routine.call:
        action = catalog_of(ctx.services).actions[routine.call.action]
        outcome = action.run(ctx, action.arguments.model_validate(routine.call.args))
        assert isinstance(outcome, Done)
        return Done("") if args.quiet and not outcome.failed else outcome
    (result,) = ctx.on_hosts([host], RunPlan(commands=routine.commands, read_only=not routine.writes)).values()
    done = plan_done(ctx, routine.commands, result) if isinstance(result, PlanResult) else _not_run(host, result)
    worked = isinstance(result, PlanResult) and result.worked
    if worked and args.quiet:
        return Done("", audit=done.audit)
    text = f"La rutina «{plain(routine.name)}» {'terminó bien' if worked else '**falló**'}.\n\n{done.text}"
    return replace(done, text=text, failed=not worked)


def _not_run(host: str, ended: Ended) -> Done:
    return Done(f"En {code(host)}: {plain(ended.reason)}", brief=ended.reason, audit=ended.status)


RUN = Action(
    name="routine.run",
    domain="shell",
    summary="Ejecuta una rutina guardada",
    arguments=Resolved,
    risk=Risk.DANGER,
    run=run,
    prepare=prepare_run,
    slash=["/routine run <nombre:name...>"],
    examples=[
        "ejecuta la rutina respaldo",
        "corré la rutina limpieza",
        "lanza la rutina de respaldo",
        "corre la rutina logs",
    ],
    counterexamples=["dame una rutina de ejercicios", "no ejecutes la rutina respaldo"],
    hear=matching(rf"{RUN_VERB} (?:la |mi )?rutina (?:de )?{NAME}"),
    tool="run_routine",
    on_host=True,
    working="Ejecutando la rutina",
)

ACTIONS: list[Action[Any]] = [RUN]
