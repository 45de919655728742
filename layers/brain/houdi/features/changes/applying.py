"""`apply_change`: one approval, on one host after another; and the second, that keeps a delicate change."""

from dataclasses import replace
from typing import Annotated, Any

from pydantic import BeforeValidator, Field
from pydantic.json_schema import SkipJsonSchema

from houdi.actions.action import Action, Arguments, Done, Instead, Prepared
from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.base.markdown import block, code, plain
from houdi.chats.events import Invocation
from houdi.chats.jobs import SHOWN_ID
from houdi.chats.risk import Risk
from houdi.features.changes import previewing, unheard
from houdi.roster.host import check_known, host_named
from houdi.roster.people import Role
from houdi.turn.naming import named
from houdi_common.jobs import Ended
from houdi_common.limits import host as limits
from houdi_common.profiles import ANY_PROGRAM
from houdi_common.text import duration_in_words, head_and_tail, list_in_words
from houdi_common.work.changes import ApplyChange, Change, Outcome, Preview, PreviewChange, SettleChange

_SHOWN_OUTPUT_CHARS = 1_200
Scripts = Annotated[list[str], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)]


class Edit(Arguments):
    path: str
    old: str | None = None
    new: str | None = None
    content: str | None = None


class Changing(Arguments):
    explanation: str = Field(min_length=1, max_length=2_000)
    files: list[Edit] = Field([])
    commands: Scripts = Field([])
    check: Scripts = Field([])
    rollback: Scripts = Field([])
    confirm: bool = False
    hosts: list[str] = Field([])
    seen: SkipJsonSchema[dict[str, dict[str, str]]] = Field({})
    """Each host's files, as the diff found them."""
    delicate: SkipJsonSchema[str | None] = None

    @property
    def change(self) -> Change:
        return Change.model_validate(self.model_dump(include=set(Change.model_fields)))


def unavailable(ctx: Context) -> str | None:
    profile = ctx.host.profiles(ctx.services).get(ctx.profile_name)
    free = profile and not profile.workspace_only and ANY_PROGRAM in profile.programs
    return (
        None if free else "Para cambiar algo fuera del workspace hace falta el perfil sysadmin: `/agent set sysadmin`."
    )


def prepare(ctx: Context, args: Changing) -> Prepared[Changing]:
    _check_size(args)
    hosts = [check_known(ctx.settings, ctx.step, name) for name in named(ctx, args.hosts) or ctx.host_names]
    for name in hosts:
        host_named(ctx.step, name).require_changes()
    previews: dict[str, Preview] = {}
    for name, answer in ctx.on_hosts(hosts, PreviewChange(change=args.change), quiet=True).items():
        if isinstance(answer, Ended):
            raise Refusal(_at(name, hosts) + plain(answer.reason))
        previews[name] = answer
    args.seen = {name: preview.seen for name, preview in previews.items()}
    args.delicate = next(filter(None, (preview.delicate for preview in previews.values())), None)
    text, files = previewing.shown(ctx, args.change, previews)
    return Prepared(args, text, summary=args.explanation, hosts=hosts, files=files)


def _check_size(args: Changing) -> None:
    scripts = [*args.commands, *args.check, *args.rollback]
    if len(args.files) > limits.CHANGE_FILES or len(scripts) > 2 * limits.PLAN_COMMANDS:
        most = f"{limits.CHANGE_FILES} archivos y {2 * limits.PLAN_COMMANDS} comandos"
        raise Refusal(f"Un cambio lleva hasta {most}. Divídelo.")
    if len(args.change.model_dump_json()) > limits.CHANGE_CHARS or sum(map(len, scripts)) > limits.PLAN_CHARS:
        most = f"{limits.CHANGE_CHARS} caracteres, y {limits.PLAN_CHARS} de comandos"
        raise Refusal(f"El cambio es demasiado largo: admite hasta {most}. Usa old y new, o divídelo.")
    if any("\0" in script for script in scripts):
        raise Refusal("Un comando contiene un carácter nulo.")


def apply(ctx: Context, args: Changing) -> Done | Instead:
    answers: dict[str, Outcome | Ended] = {}
    answered_at: dict[str, float] = {}
    for name in ctx.host_names:
        answers |= ctx.on_hosts([name], ApplyChange(change=args.change, seen=args.seen[name]))
        if not _is(answers[name], "kept", "unconfirmed"):
            break
        # This runs again as each host answers, and the earlier ones' time is running meanwhile.
        answered_at[name] = ctx.turn.notes.setdefault(f"changed:{ctx.call.number}:{name}", {"at": ctx.now})["at"]
    done = _report(answers, ctx.host_names)
    waiting = {name: one for name, one in answers.items() if isinstance(one, Outcome) and one.state == "unconfirmed"}
    if not waiting:
        return done
    confirming = Confirming(
        explanation=args.explanation,
        ids={name: outcome.id for name, outcome in waiting.items()},
        seconds=min(answered_at[name] + outcome.seconds_left - ctx.now for name, outcome in waiting.items()),
        delicate=args.delicate,
        so_far=done.for_model or "",
    )
    return Instead(Invocation(action=CONFIRM.name, args=confirming.model_dump()), say=done.text)


def _is(answer: Outcome | Ended, *states: str) -> bool:
    return isinstance(answer, Outcome) and answer.state in states


def _at(name: str, hosts: list[str]) -> str:
    return f"En {code(name)}: " if len(hosts) > 1 else ""


def _report(answers: dict[str, Outcome | Ended], hosts: list[str]) -> Done:
    for_person, for_model = [], []
    for name, answer in answers.items():
        story = answer.story if isinstance(answer, Outcome) else answer.reason
        for_person.append(_at(name, hosts) + plain(story) + _way_back(answer))
        if answer.output and not _is(answer, "kept", "unconfirmed"):
            for_person.append(block(head_and_tail(answer.output, _SHOWN_OUTPUT_CHARS)))
        for_model.append(f"{_at(name, hosts)}{story}\n{answer.output}".strip())
    skipped = [f"No seguí con {list_in_words(rest)}."] if (rest := [code(n) for n in hosts if n not in answers]) else []
    text = "\n\n".join([*for_person, *skipped])
    return Done(
        text,
        for_model="\n\n".join([*for_model, *skipped]),
        receipt=text,
        content="output",
        failed=not all(_is(answer, "kept", "unconfirmed") for answer in answers.values()),
        audit=", ".join(one.state if isinstance(one, Outcome) else one.status for one in answers.values()),
    )


def _way_back(answer: Outcome | Ended) -> str:
    if isinstance(answer, Outcome) and answer.state == "kept" and answer.undoable:
        return f" Se deshace con `/undo {answer.id[:SHOWN_ID]}`."
    return ""


class Confirming(Arguments):
    explanation: str
    ids: dict[str, str]
    """The change on each host."""
    seconds: float
    delicate: str | None
    so_far: str
    """What the model has yet to be told."""


def prepare_confirming(ctx: Context, args: Confirming) -> Prepared[Confirming]:
    trial = {
        None: "Comprueba que todo siga funcionando.",
        "fstab": "Comprueba que todo siga montado.",
        "sudo": "**Abre una conexión nueva** al equipo y prueba sudo.",
    }.get(args.delicate, "**Abre una conexión nueva** al equipo: las ya abiertas, y este chat, no prueban nada.")
    preview = (
        f"¿Conservo el cambio «{plain(' '.join(args.explanation.split()))}»? {trial}\n\n"
        f"Si lo rechazas, o no lo confirmas en {duration_in_words(args.seconds)}, se revierte solo."
    )
    summary = f"confirmar el cambio: {args.explanation}"
    return Prepared(args, preview, summary=summary, hosts=list(args.ids), answer_within=max(args.seconds, 1))


def _settle(ctx: Context, args: Confirming, *, keep: bool) -> Done:
    answers: dict[str, Outcome | Ended] = {}
    for name, id_ in args.ids.items():
        answers |= ctx.on_hosts([name], SettleChange(id=id_, keep=keep))
        if isinstance(ended := answers[name], Ended):
            reason = f"{ended.reason} No pude hablar del cambio con el equipo: sin confirmación, lo revierte solo."
            answers[name] = ended.model_copy(update={"reason": reason})
            unheard.tell_later(ctx, name, id_)
    done = _report(answers, list(args.ids))
    return replace(done, for_model=f"{args.so_far}\n\n{done.for_model}")


def confirm(ctx: Context, args: Confirming) -> Done:
    return _settle(ctx, args, keep=True)


def revert(ctx: Context, args: Confirming) -> Done:
    return _settle(ctx, args, keep=False)


REVERT = Action(
    name="change.revert",
    domain="shell",
    summary="Revierte un cambio que no se confirmó",
    arguments=Confirming,
    risk=Risk.CONTROL,
    run=revert,
    on_host=True,
    one_by_one=True,
    working="Revirtiendo el cambio",
)
CONFIRM = Action(
    name="change.confirm",
    domain="shell",
    summary="Conserva un cambio delicado",
    arguments=Confirming,
    risk=Risk.DANGER,
    run=confirm,
    prepare=prepare_confirming,
    role=Role.ADMIN,
    on_host=True,
    one_by_one=True,
    if_declined=REVERT.name,
)
ACTIONS: list[Action[Any]] = [
    Action(
        name="change.apply",
        domain="shell",
        summary="Cambia un equipo, con diff, comprobación y vuelta atrás",
        description=(
            "Cambia el equipo con una aprobación: respalda y escribe files (old, que aparece una vez, por new; o "
            "content), corre commands y luego check (solo mira). Si algo falla, restaura y corre rollback. Con "
            "confirm, se revierte si la persona no confirma."
        ),
        arguments=Changing,
        risk=Risk.DANGER,
        run=apply,
        prepare=prepare,
        role=Role.ADMIN,
        tool="apply_change",
        always_offered=True,
        needs=unavailable,
        on_host=True,
        one_by_one=True,
        working="Aplicando el cambio",
    ),
    CONFIRM,
    REVERT,
]
