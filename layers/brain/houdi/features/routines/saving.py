"""Saving a routine: the last plan that worked, or commands that the person writes.

Saving one grants a standing approval, bound like any other to its commands, hosts and profile. If any of those changes
the digest does too, and the gate asks again.
"""

from typing import Any

from pydantic import Field

from houdi.actions.action import Action, Done, Prepared
from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.base.markdown import code, plain
from houdi.chats.risk import Risk
from houdi.features.routines.naming import NAME, Resolved, find, key_of, shown, where
from houdi.features.routines.routine import Routine, routines_of
from houdi.features.routines.running import RUN, check_commands
from houdi.features.shell.plans import LastPlan
from houdi.policy import gate
from houdi.policy.standing import Standing, standing_key
from houdi.roster.host import check_known, host_named
from houdi.spanish.hearing import matching
from houdi_common.limits import host as limits
from houdi_common.text import fold

_WORDS = r"(?P<name>[\w-]+(?: (?!(?:y|e|en|para|cada|a|tod[oa]s)\b)[\w-]+){1,3})"
_KEEP_AS = (
    r"guarda(?:me)?(?:lo| esto| eso| (?:el|este|ese) (?:plan|comando)| (?:los|estos|esos) comandos)"
    r" (?:como|con el nombre(?: de)?) "
)
_A_ROUTINE = r"(?:la |una )?rutina (?:llamada |de )?"


def prepare_save(ctx: Context, args: Resolved) -> Prepared[Resolved]:
    last = ctx.chat.slot(LastPlan)
    if last is None or last.person != ctx.person.id or ctx.now - last.at > limits.LISTING_SECONDS:
        raise Refusal("No tengo un plan tuyo reciente en este chat. Ejecuta uno y, si funciona, lo guardo.")
    if not last.worked:
        raise Refusal("El último plan no terminó bien, así que no lo guardo como rutina.")
    _check_room(ctx, args.name)
    routine = Routine(name=args.name, **last.model_dump(include={"commands", "writes", "hosts", "profile", "call"}))
    return Prepared(
        Resolved(name=args.name, routine=routine),
        f"Guardar como «{plain(args.name)}», y no volver a preguntar, {where(routine)}:\n\n{shown(routine)}",
        # Only the person can turn an approval for one run into a standing one.
        risk=Risk.DANGER if ctx.call.asked_by == "model" else None,
    )


def _check_room(ctx: Context, name: str) -> None:
    saved = ctx.step.query(Routine, routines_of(ctx.person.id))
    if any(fold(routine.name) == fold(name) for routine in saved):
        raise Refusal(f"Ya tienes una rutina «{plain(name)}». Elige otro nombre, o bórrala con `/routine del`.")
    if len(saved) >= limits.ROUTINES_PER_PERSON:
        raise Refusal(f"Ya tienes {len(saved)} rutinas, que es el máximo. Borra alguna con `/routine del`.")


class Written(Resolved):
    commands: str = Field(min_length=1, max_length=limits.PLAN_CHARS)
    """One on each line; or under a profile that has bash, one script."""
    host: str = ""
    profile: str = ""
    replace: bool = False
    """They are new commands for a routine that exists, which keeps its hosts, profile and schedule."""


def prepare_written(ctx: Context, args: Written) -> Prepared[Written]:
    if args.replace:
        routine = find(ctx, args.name)
        if routine.call:
            raise Refusal("Esa rutina llama a una herramienta, y no tiene comandos. Bórrala y guarda otra llamada.")
    else:
        _check_room(ctx, args.name)
        hosts = [check_known(ctx.settings, ctx.step, args.host)] if args.host else ctx.host_names
        routine = Routine(
            name=args.name, commands=[], writes=True, hosts=hosts, profile=args.profile or ctx.profile_name
        )
    is_script = host_named(ctx.step, routine.hosts[0]).profile(ctx.services, routine.profile).looks
    parts = [args.commands] if is_script else args.commands.splitlines()
    routine.commands, routine.writes = [part.strip() for part in parts if part.strip()], True
    check_commands(ctx, routine)
    return Prepared(
        args.model_copy(update={"routine": routine}),
        f"Guardar como «{plain(routine.name)}», y no volver a preguntar, {where(routine)}:\n\n{shown(routine)}",
    )


def save(ctx: Context, args: Resolved) -> Done:
    routine = args.routine
    assert routine is not None
    if routine.digest:
        ctx.step.delete(standing_key(ctx.person.id, routine.digest))
    ctx.step.put(key_of(ctx, routine.name), routine)
    proposal = gate.propose(ctx, RUN, {"name": routine.name})
    routine.digest = proposal.digest
    ctx.step.put(key_of(ctx, routine.name), routine)
    ctx.step.put(standing_key(ctx.person.id, proposal.digest), Standing.of(proposal, ctx.now))
    return Done(
        f"Guardé la rutina «{plain(routine.name)}», {where(routine)}:\n\n{shown(routine)}\n\n"
        f"Corre sin pedir aprobación con {code(f'/routine run {routine.name}')}, "
        "mientras no cambien sus comandos, su equipo ni su perfil."
    )


ACTIONS: list[Action[Any]] = [
    Action(
        name="routine.save",
        domain="shell",
        summary="Guarda como rutina el último plan que funcionó",
        arguments=Resolved,
        risk=Risk.CHANGE,
        run=save,
        prepare=prepare_save,
        slash=["/routine save <nombre:name...>"],
        examples=[
            "guardá esto como respaldo",
            "guarda eso como limpieza",
            "guárdalo como rutina respaldo",
            "guarda el plan como logs",
            "guarda esto con el nombre respaldo",
        ],
        counterexamples=["guarda esto como notas.txt", "guárdalo como borrador"],
        hear=matching(
            rf"{_KEEP_AS}(?:{_A_ROUTINE})?"
            rf"(?!(?:borrador|nota|archivo|pdf|contacto|favorito|recordatorio|rutina|habilidad|tarea)$){NAME}",
            _KEEP_AS + _A_ROUTINE + _WORDS,
        ),
        tool="save_routine",
        guarded=True,
        schedules=True,
    ),
    Action(
        name="routine.define",
        domain="shell",
        summary="Guarda una rutina con los comandos que escribas, o los cambia",
        arguments=Written,
        risk=Risk.DANGER,
        run=save,
        prepare=prepare_written,
        slash=[
            "/routine new <nombre:name> <comandos:commands...>",
            "/routine edit <nombre:name> <comandos:commands...> {replace=true}",
        ],
        schedules=True,
    ),
]
