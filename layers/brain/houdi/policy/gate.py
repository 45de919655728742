"""The one gate. Every call passes it, whoever asked: command, router, model or schedule."""

import json
from typing import Any

from pydantic import ValidationError

from houdi.actions.action import Action, Prepared
from houdi.actions.catalog import catalog_of, explain
from houdi.actions.context import Context
from houdi.base.errors import Halt, Refusal
from houdi.base.ids import digest
from houdi.base.markdown import block, code, plain
from houdi.chats.audit import AuditEntry, What
from houdi.chats.chat import channel_of
from houdi.chats.feed import CONSOLE, FROM_CONSOLE
from houdi.chats.panic import PANIC, panic_state
from houdi.chats.risk import Risk
from houdi.chats.state import Proposal
from houdi.policy import assistants
from houdi.policy.standing import Standing, standing_key
from houdi.roster.host import check_known, host_key, host_named
from houdi.roster.people import Role
from houdi_common.limits import host as limits
from houdi_common.ports import Json
from houdi_common.text import shorten, visible

_AUDITED_CHARS = limits.PLAN_CHARS + 1_000
_ROLE_NAMES = {Role.GUEST: "invitado", Role.MEMBER: "miembro", Role.ADMIN: "administrador"}


def objection(ctx: Context, action: Action[Any]) -> str | None:
    """Why this person cannot use this action here, whatever its arguments."""
    return _forbidden(ctx, action) or (action.needs(ctx) if action.needs else None)


def _forbidden(ctx: Context, action: Action[Any]) -> str | None:
    if ctx.person.role < action.role:
        return f"No tienes permiso para eso: hace falta ser {_ROLE_NAMES[action.role]}."
    if action.schedules and ctx.turn.message.origin == "schedule":
        return "Una tarea programada no puede programar otras."
    if action.disruptive and ctx.chat.safe_mode:
        return "El modo seguro bloquea esa acción. Se desactiva con `/safe off`."
    return None


def is_switched_on(ctx: Context, action: Action[Any]) -> bool:
    """Whether plain words may lead to it here. Its slash command works either way."""
    return ctx.chat.shell_mode or ctx.turn.shell or not catalog_of(ctx.services).domain_of(action).needs_shell_mode


def usable_tools(ctx: Context) -> list[Action[Any]]:
    """All that the model may call in this turn, whether or not they have been described to it yet."""
    tools = (action for action in catalog_of(ctx.services).actions.values() if action.tool)
    allowed = [action for action in tools if is_switched_on(ctx, action) and not _forbidden(ctx, action)]
    unmet = {needs for needs in {action.needs for action in allowed} if needs and needs(ctx)}
    return [action for action in allowed if action.needs not in unmet]


def clear(ctx: Context, action: Action[Any]) -> bool:
    """Whether the current call may run now; if not, it needs approval. Raises `Refusal` if it may never."""
    call = ctx.call
    if reason := objection(ctx, action):
        raise Refusal(reason)
    if call.proposal is None:
        if action.on_host:
            _check_panic(ctx, action.risk)  # Before `prepare`, which may ask the runner.
        call.proposal = propose(ctx, action, call.args)
        call.args = {}  # The proposal has them, and they can be large.
        ctx.forget_jobs()
    elif action.on_host and call.proposal.chat_profile != ctx.chat_profile_name:
        raise Halt("El perfil del chat cambió desde que pedí la aprobación, así que no lo ejecuté. Pídelo de nuevo.")
    elif action.on_host and call.proposal.setting != _setting(ctx, call.proposal.hosts, call.proposal.profile):
        raise Halt("El equipo cambió su perfil o su confinamiento desde que pregunté, así que no lo ejecuté.")
    proposal = call.proposal
    _check_panic(ctx, proposal.risk)
    if not call.approved and _needs_approval(ctx, proposal):
        if not _is_standing(ctx, proposal):
            return False
        call.approved = True
        record(ctx, "approved", "aprobación permanente")
    if proposal.risk >= Risk.SETTING:
        ctx.step.require_unchanged(PANIC)
    call.cleared = True
    return True


def propose(ctx: Context, action: Action[Any], given: Json) -> Proposal:
    """What `action` would do with these arguments, for this person, now."""
    try:
        args = action.arguments.model_validate(given)
    except ValidationError as error:
        raise Refusal(f"Argumentos no válidos. {explain(error)}") from None
    with ctx.step.all_or_nothing():
        prepared = action.prepare(ctx, args) if action.prepare else _plainly_prepared(action, args)
    hosts, profile = list(prepared.hosts) or ctx.host_names, prepared.profile or ctx.chat_profile_name
    risk = action.risk if prepared.risk is None else prepared.risk
    if action.on_host:
        risk = max(risk, _check_hosts(ctx, action, prepared, hosts))
    resolved = prepared.args.model_dump(mode="json")
    setting = _setting(ctx, hosts if action.on_host else [], profile)
    return Proposal(
        args=resolved,
        risk=risk,
        guarded=action.guarded if prepared.guarded is None else prepared.guarded,
        hosts=hosts,
        profile=profile,
        chat_profile=ctx.chat_profile_name,
        preview=prepared.preview,
        summary=shorten(visible(prepared.summary or " ".join(prepared.preview.replace("`", "").split())), 500),
        digest=digest(action.name, resolved if prepared.binding is None else prepared.binding, ctx.person.id, setting),
        setting=setting,
        can_stand=prepared.binding is not None,
        files=list(prepared.files),
        answer_within=prepared.answer_within,
    )


def _check_hosts(ctx: Context, action: Action[Any], prepared: Prepared[Any], hosts: list[str]) -> Risk:
    """The highest risk on any of several. Each has its own profiles, and one may be unable to confine."""
    for name in hosts:
        check_known(ctx.settings, ctx.step, name)
    if len(hosts) == 1:
        return Risk.CONTROL
    if not catalog_of(ctx.services).domain_of(action).on_several_hosts or action.prepare is None:
        raise Refusal("Eso lo hago en un equipo por vez. Dime en cuál.")
    if len(hosts) > limits.HOSTS_PER_PLAN:
        raise Refusal(f"Un plan corre en hasta {limits.HOSTS_PER_PLAN} equipos a la vez. Nómbralos por partes.")
    if action.one_by_one:
        return Risk.CONTROL
    ctx.step.fetch(map(host_key, hosts))
    risks = []
    for name in hosts:
        try:
            there = action.prepare(ctx.for_host(name), prepared.args)
        except Refusal as refusal:
            raise Refusal(f"En {code(name)}: {refusal}") from None
        risks.append(action.risk if there.risk is None else there.risk)
    return max(risks)


def record(ctx: Context, what: What, result: str = "") -> None:
    """Add the current call to the audit trail."""
    call, action = ctx.call, catalog_of(ctx.services).actions.get(ctx.call.action)
    private = action is None or action.private
    arguments = "{}" if private else json.dumps(call.proposal.args if call.proposal else call.args, ensure_ascii=False)
    entry = AuditEntry(
        at=ctx.now,
        what=what,
        person=ctx.person.id,
        account=ctx.turn.message.sender.account,
        channel=CONSOLE if ctx.turn.request.startswith(FROM_CONSOLE) else channel_of(ctx.chat.id),
        chat=ctx.chat.id,
        turn=ctx.turn.id,
        asked_by=call.asked_by,
        action=call.action,
        arguments=shorten(ctx.settings.mask(arguments), _AUDITED_CHARS if action and action.on_host else 500),
        profile=ctx.profile_name,
        host=",".join(call.proposal.hosts) if call.proposal else ctx.host.name,
        result="" if private else shorten(ctx.settings.mask(result), 200),
    )
    ctx.step.audited.append(entry)
    ctx.turn.outcomes.append((call.action, call.asked_by, what))


def _check_panic(ctx: Context, risk: Risk) -> None:
    if risk >= Risk.SETTING and panic_state(ctx.step).on and not ctx.has_acted:
        raise Halt("El modo pánico está activo: no ejecuto ni cambio nada. Se desactiva con `/panic off`.")


def _needs_approval(ctx: Context, proposal: Proposal) -> bool:
    return (
        proposal.risk >= Risk.DANGER
        or (ctx.chat.safe_mode and proposal.risk >= Risk.INSPECT)
        or (proposal.guarded and _may_be_misled(ctx))
    )


def _is_standing(ctx: Context, proposal: Proposal) -> bool:
    if ctx.chat.safe_mode or _may_be_misled(ctx) or assistants.is_asking(ctx):
        return False
    if proposal.digest in ctx.turn.message.grants:
        return True
    return proposal.can_stand and ctx.step.read(Standing, standing_key(ctx.person.id, proposal.digest)) is not None


def _may_be_misled(ctx: Context) -> bool:
    return ctx.call.asked_by == "model" and ctx.turn.has_read_things


def _setting(ctx: Context, hosts: list[str], profile: str) -> str:
    rights = {"name", "cwd", "workspace_only", "allow_commands"}
    places = (host_named(ctx.step, check_known(ctx.settings, ctx.step, name)) for name in hosts)
    found = [(host, host.profile(ctx.services, profile)) for host in places]
    return digest(
        [
            (h.name, h.unconfined is None, p.model_dump(include=rights | ({"looks"} if p.looks else set())))
            for h, p in found
        ]
    )


def _plainly_prepared(action: Action[Any], args: Any) -> Prepared[Any]:
    given = args.model_dump(mode="json", exclude_defaults=True)
    details = "\n".join(f"{name}: {value}" for name, value in given.items())
    return Prepared(args, plain(action.summary) + (f"\n\n{block(details)}" if details else ""))
