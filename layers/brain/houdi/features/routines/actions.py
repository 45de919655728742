"""Routines: a plan that worked, kept under a name, and run again with no model.

Saving one grants a standing approval, bound like any other to its commands, hosts and profile. If any of those changes
the digest does too, and the gate asks again.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Annotated, Any

from pydantic import AfterValidator, Field
from pydantic.json_schema import SkipJsonSchema

from houdi.actions.action import Action, Arguments, Done, Prepared
from houdi.actions.catalog import catalog_of
from houdi.actions.context import Context
from houdi.actions.forgetting import Forgetting, Mention
from houdi.actions.slash import unquote
from houdi.base.errors import Refusal
from houdi.base.markdown import block, code, plain
from houdi.chats.events import Invocation
from houdi.chats.risk import Risk
from houdi.features.routines.routine import RUN_VERB, Routine, routines_of
from houdi.features.shell.plans import LastPlan, Plan, described, only_reads
from houdi.features.shell.results import plan_done
from houdi.features.tasks import tasks
from houdi.policy import gate
from houdi.policy.standing import Standing, standing_key
from houdi.roster.host import check_known, host_named
from houdi.spanish.hearing import Utterance, matching
from houdi_common.jobs import Ended
from houdi_common.limits import host as limits
from houdi_common.ports import Json, Key
from houdi_common.text import fold, shorten
from houdi_common.work.commands import PlanResult, RunPlan

_NAME = r"(?P<name>[\w-]+|\"[^\"]+\"|“[^”]+”|«[^»]+»)"
_WORDS = r"(?P<name>[\w-]+(?: (?!(?:y|e|en|para|cada|a|tod[oa]s)\b)[\w-]+){1,3})"
_KEEP_AS = (
    r"guarda(?:me)?(?:lo| esto| eso| (?:el|este|ese) (?:plan|comando)| (?:los|estos|esos) comandos)"
    r" (?:como|con el nombre(?: de)?) "
)
_THEN = r"[,.;]? (?:y |pero )?"
_ONLY_IF_IT_FAILS = (
    r"(?:(?:(?:avisame|avisa|me avisas|notificame) )?(?:solo|solamente|unicamente)(?: avisame| me avisas)?|avisame)"
    r" (?:si|cuando) (?:algo )?(?:fall[ae]|sale mal|hay (?:un )?error(?:es)?)"
)
_A_ROUTINE = r"(?:la |una )?rutina (?:llamada |de )?"


def _where(routine: Routine) -> str:
    return f"en {', '.join(map(code, routine.hosts))}, con el perfil {code(routine.profile)}"


def _shown(routine: Routine) -> str:
    return block(routine.commands[0]) if routine.call else described(Plan(commands=routine.commands))


class Named(Arguments):
    name: Annotated[
        str, AfterValidator(lambda name: " ".join(unquote(name).split())), Field(min_length=1, max_length=60)
    ]


def _key(ctx: Context, name: str) -> Key:
    return Key(routines_of(ctx.person.id), fold(name) or "-")


def _find(ctx: Context, name: str) -> Routine:
    if routine := ctx.step.read(Routine, _key(ctx, name)):
        return routine
    raise Refusal(f"No tienes una rutina «{plain(name)}». Las ves con `/routine list`.")


def _scheduled(ctx: Context, routine: Routine) -> list[tasks.Task]:
    every = ctx.step.query(tasks.Task, tasks.task_key(ctx.person.id, "-").partition)
    return [task for task in every if task.calls == [_call(routine, quiet=task.quiet)]]


def _call(routine: Routine, *, quiet: bool) -> Invocation:
    return Invocation(action=RUN.name, args={"name": routine.name} | ({"quiet": True} if quiet else {}))


class Resolved(Named):
    routine: SkipJsonSchema[Routine | None] = None
    quiet: SkipJsonSchema[bool] = False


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
        f"Guardar como «{plain(args.name)}», y no volver a preguntar, {_where(routine)}:\n\n{_shown(routine)}",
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
        routine = _find(ctx, args.name)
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
    _only_reads(ctx, routine)
    return Prepared(
        args.model_copy(update={"routine": routine}),
        f"Guardar como «{plain(routine.name)}», y no volver a preguntar, {_where(routine)}:\n\n{_shown(routine)}",
    )


def save(ctx: Context, args: Resolved) -> Done:
    routine = args.routine
    assert routine is not None
    if routine.digest:
        ctx.step.delete(standing_key(ctx.person.id, routine.digest))
    ctx.step.put(_key(ctx, routine.name), routine)
    proposal = gate.propose(ctx, RUN, {"name": routine.name})
    routine.digest = proposal.digest
    ctx.step.put(_key(ctx, routine.name), routine)
    ctx.step.put(standing_key(ctx.person.id, proposal.digest), Standing.of(proposal, ctx.now))
    return Done(
        f"Guardé la rutina «{plain(routine.name)}», {_where(routine)}:\n\n{_shown(routine)}\n\n"
        f"Corre sin pedir aprobación con {code(f'/routine run {routine.name}')}, "
        "mientras no cambien sus comandos, su equipo ni su perfil."
    )


def _only_reads(ctx: Context, routine: Routine) -> bool:
    """Raises `Refusal` if it may not run at all."""
    try:
        verdicts = [
            only_reads(ctx, host_named(ctx.step, name), routine.commands, routine.profile) for name in routine.hosts
        ]
    except Refusal as error:
        raise Refusal(f"La rutina «{plain(routine.name)}» no puede correr. {error}") from None
    return all(verdicts)


def prepare_run(ctx: Context, args: Resolved) -> Prepared[Resolved]:
    routine = _find(ctx, args.name)
    if ctx.turn.hosts and set(ctx.turn.hosts) != set(routine.hosts):
        raise Refusal(
            f"La rutina «{plain(routine.name)}» solo corre {_where(routine)}. "
            "Para otro equipo, ejecuta allí sus comandos y guárdalos con otro nombre."
        )
    if routine.call:
        return _prepare_call(ctx, args, routine, routine.call)
    return Prepared(
        Resolved(name=args.name, routine=routine, quiet=args.quiet),
        f"Ejecutar la rutina «{plain(routine.name)}»:\n\n{_shown(routine)}",
        summary=f"rutina {routine.name}: {' ; '.join(routine.commands)}",
        risk=Risk.INSPECT if _only_reads(ctx, routine) and not routine.writes else Risk.DANGER,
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


class Scheduling(Named):
    when: str = Field(description="La frase de la persona, tal cual.")
    quiet: bool = Field(False, description="true si solo quiere saber de ella cuando falla.")


def prepare_schedule(ctx: Context, args: Scheduling) -> Prepared[Scheduling]:
    routine = _find(ctx, args.name)
    if said := Utterance(args.when, tasks.said_at(ctx)).match(rf"(?P<when>.+?){_THEN}{_ONLY_IF_IT_FAILS}"):
        args = Scheduling(name=args.name, when=said["when"], quiet=True)
    tasks.resolve(ctx, args.when)
    return Prepared(args, f"Programar la rutina «{plain(routine.name)}» para {plain(args.when)}:\n\n{_shown(routine)}")


def schedule(ctx: Context, args: Scheduling) -> Done:
    routine = _find(ctx, args.name)
    when, call = tasks.resolve(ctx, args.when), _call(routine, quiet=args.quiet)
    task = tasks.add(ctx, when, f"Rutina {routine.name}", calls=[call], quiet=args.quiet)
    return Done(tasks.receipt(ctx, task) + " Solo te aviso si falla." * args.quiet, audit=task.id)


class Quieting(Arguments):
    name: str = Field("", max_length=60)
    quiet: bool = True


def set_quiet(ctx: Context, args: Quieting) -> Done:
    """With no name, it is the routine that was scheduled last."""
    saved = [_find(ctx, unquote(args.name))] if args.name else ctx.step.query(Routine, routines_of(ctx.person.id))
    scheduled = [(task, routine) for routine in saved for task in _scheduled(ctx, routine)]
    if not scheduled:
        raise Refusal("Eso vale para una rutina programada, y no la encuentro. Se programa con `/routine schedule`.")
    routine = max(scheduled, key=lambda pair: pair[0].created)[1]
    for task in _scheduled(ctx, routine):
        task.quiet, task.calls = args.quiet, [_call(routine, quiet=args.quiet)]
        ctx.step.put(task.key, task)
    return Done(f"De la rutina «{plain(routine.name)}» te aviso {'solo si falla' if args.quiet else 'cada vez'}.")


def hear_quiet(utterance: Utterance) -> Json | None:
    named = utterance.match(rf"{_ONLY_IF_IT_FAILS} la rutina (?:de )?{_NAME}")
    return named or (utterance.match(_ONLY_IF_IT_FAILS) if utterance.focus == tasks.KIND else None)


def hear_schedule(utterance: Utterance) -> Json | None:
    from houdi.spanish import times
    from houdi.spanish.parts import Unclear

    routine = rf"(?:{RUN_VERB}|programa|agenda) la rutina (?:de )?{_NAME}"
    quiet = utterance.match(rf"(?P<order>.+?){_THEN}{_ONLY_IF_IT_FAILS}")
    order = replace(utterance, text=quiet["order"]) if quiet else utterance
    args = order.match(rf"{routine} (?:para )?(?P<when>.+)") or order.match(rf"(?P<when>.+?),? {routine}")
    try:
        if args and times.read(args["when"], utterance.now, whole=True):
            return args | {"quiet": True} if quiet else args
        return None
    except Unclear:
        return None


def list_routines(ctx: Context, args: Arguments) -> Done:
    if not (routines := ctx.step.query(Routine, routines_of(ctx.person.id))):
        return Done("No tienes rutinas. Cuando un plan funcione, dime «guarda esto como respaldo».")
    rows = (f"- **{plain(r.name)}**: {code(shorten(' ; '.join(r.commands), 100))} {_where(r)}" for r in routines)
    return Done("\n".join(["**Rutinas**", *rows]))


def show(ctx: Context, args: Named) -> Done:
    routine = _find(ctx, args.name)
    notes = [
        f"Programada: {tasks.when_in_words(task.schedule, task.due, ctx.now)}."
        if task.timer
        else f"Su programación está en pausa. Se retoma con `/task resume {task.id}`."
        for task in _scheduled(ctx, routine)
    ]
    return Done("\n\n".join([f"**{plain(routine.name)}**, {_where(routine)}:", _shown(routine), *notes]))


def delete(ctx: Context, args: Named) -> Done:
    routine = _find(ctx, args.name)
    scheduled = _scheduled(ctx, routine)
    for task in scheduled:
        tasks.remove(ctx.step, task)
    ctx.step.delete(_key(ctx, routine.name))
    ctx.step.delete(standing_key(ctx.person.id, routine.digest))
    return Done(f"Borré la rutina «{plain(routine.name)}»{' y su programación' if scheduled else ''}.")


def mentions(ctx: Context, forgetting: Forgetting) -> Iterator[Mention]:
    def delete_it(name: str) -> None:
        delete(ctx, Named(name=name))

    for routine in ctx.step.query(Routine, routines_of(forgetting.person)) if forgetting.person else ():
        if forgetting.is_in([routine.name, routine.commands]):
            yield Mention(
                f"Rutina «{plain(routine.name)}»", f"routine:{routine.name}", partial(delete_it, routine.name)
            )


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
    hear=matching(rf"{RUN_VERB} (?:la |mi )?rutina (?:de )?{_NAME}"),
    tool="run_routine",
    on_host=True,
    working="Ejecutando la rutina",
)

ACTIONS: list[Action[Any]] = [
    RUN,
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
            rf"(?!(?:borrador|nota|archivo|pdf|contacto|favorito|recordatorio|rutina|habilidad|tarea)$){_NAME}",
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
    Action(
        name="routine.schedule",
        domain="schedule",
        summary="Programa una rutina",
        arguments=Scheduling,
        risk=Risk.CHANGE,
        run=schedule,
        prepare=prepare_schedule,
        slash=["/routine schedule <nombre:name> <cuándo:when...>"],
        examples=[
            "todos los días a las 3 ejecuta la rutina respaldo",
            "corré la rutina limpieza cada 2 horas",
            "ejecuta la rutina respaldo cada minuto",
            "ejecuta la rutina logs en 2 minutos",
            "corré la rutina respaldo todos los días a las 3 y avisame solo si falla",
        ],
        hear=hear_schedule,
        cue="rutina",
        tool="schedule_routine",
        guarded=True,
        schedules=True,
    ),
    Action(
        name="routine.list",
        domain="shell",
        summary="Lista tus rutinas",
        arguments=Arguments,
        risk=Risk.READ,
        run=list_routines,
        slash=["/routine list", "/routine"],
        examples=["lista mis rutinas", "¿qué rutinas tengo?", "mostrame las rutinas", "¿cuáles son mis rutinas?"],
        hear=matching(
            r"(?:lista|listame|mostrame|muestrame) (?:mis|las) rutinas|que rutinas (?:tengo|hay)",
            r"(?:cuales son )?mis rutinas",
        ),
        tool="list_routines",
    ),
    Action(
        name="routine.show",
        domain="shell",
        summary="Muestra los comandos de una rutina",
        arguments=Named,
        risk=Risk.READ,
        run=show,
        slash=["/routine show <nombre:name...>"],
        examples=["muéstrame la rutina respaldo", "¿qué hace la rutina limpieza?"],
        hear=matching(rf"(?:muestrame|mostrame|muestra|que hace|que tiene) (?:la|mi) rutina (?:de )?{_NAME}"),
    ),
    Action(
        name="routine.delete",
        domain="shell",
        summary="Borra una rutina y su programación",
        arguments=Named,
        risk=Risk.CHANGE,
        run=delete,
        slash=["/routine del <nombre:name...>"],
        examples=["borra la rutina respaldo", "eliminá la rutina limpieza"],
        hear=matching(rf"(?:borra|elimina|quita) (?:la|mi) rutina (?:de )?{_NAME}"),
    ),
    Action(
        name="routine.quiet",
        domain="schedule",
        summary="Una rutina programada avisa solo si falla; loud lo deshace",
        arguments=Quieting,
        risk=Risk.SETTING,
        run=set_quiet,
        slash=["/routine quiet [nombre:name...]", "/routine loud [nombre:name...] {quiet=false}"],
        examples=["avisame solo si falla la rutina respaldo"],
        hear=hear_quiet,
        cue=_ONLY_IF_IT_FAILS,
    ),
]
