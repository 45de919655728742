"""The admins' view of the router: how it does, its versions, and who gets which."""

from collections import Counter
from collections.abc import Callable
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from houdi.actions.action import Action, Arguments, Done, Handover, Outcome
from houdi.actions.catalog import catalog_of
from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.base.markdown import code, plain
from houdi.chats.risk import Risk
from houdi.roster.people import Role
from houdi.router.learning import improving, jobs, records, statistics, versions
from houdi.router.learning.settings import LearningSettings
from houdi.router.learning.versions import ROLLOUT, SHIPPED, Curated, Trial
from houdi.router.router import Router, Situation, words_of
from houdi.router.routes import fingerprints
from houdi_common.limits import router as limits
from houdi_common.text import shorten

_SHOWN = 12
_ITERATIONS_PER_PASS = 100
_Percent = Annotated[int, BeforeValidator(lambda typed: str(typed).removesuffix("%"))]


class Window(Arguments):
    count: int = Field(2000, ge=1, le=limits.RECORDS_READ)


class WideWindow(Arguments):
    count: int = Field(4000, ge=1, le=limits.RECORDS_READ)


class Apply(WideWindow):
    word: Literal["apply"] = "apply"


class Fit(Window):
    iterations: int = Field(700, ge=1, le=2000)


class Label(Arguments):
    label: str = Field("manual", max_length=80)


class Named(Arguments):
    version: str


class Share(Arguments):
    percent: _Percent = Field(ge=0, le=100)


class NamedShare(Named):
    percent: _Percent = Field(100, ge=1, le=100)


def stats(ctx: Context, args: Window) -> Done:
    found = records.latest(ctx.services.store, args.count)
    if not found:
        return Done("Todavía no hay decisiones registradas: anoto una por cada mensaje que no es un comando.")
    return Done(statistics.report(found, ctx.settings(LearningSettings)))


def _router(ctx: Context) -> tuple[versions.Arm, Router]:
    arm = versions.arm_of(ctx.settings, versions.rollout_in(ctx.step), ctx.chat.id)
    return arm, versions.router_for(ctx.services, arm, ctx.chat.slot(Curated))


def routes(ctx: Context, args: Arguments) -> Done:
    arm, router = _router(ctx)
    tuning, rows = router.tuning, []
    for domain in catalog_of(ctx.services).domains:
        own = [action for action in router.routes.actions.values() if action.domain == domain]
        counts = {
            "acciones sin modelo": sum(action.hear is not None for action in own),
            "ejemplos": sum(len(action.examples) for action in own),
            "negativos": sum(len(a.counterexamples) + len(tuning.negatives.get(a.name, ())) for a in own),
            "frases de este chat": len(tuning.phrases.get(domain, ())),
        }
        rows.append(f"- {domain}: " + (", ".join(f"{name} {n}" for name, n in counts.items() if n) or "sin rutas"))
    values = f"alpha {tuning.alpha:g}; brecha {tuning.gap:g}; umbral {tuning.threshold:g}".replace(".", ",")
    return Done(f"**Rutas de este chat**: versión {code(arm.version)}; {values}\n" + "\n".join(rows))


def reload(ctx: Context, args: Arguments) -> Done:
    ctx.services.shared(versions.loaded).clear()
    arm, router = _router(ctx)
    count = sum(action.hear is not None for action in router.routes.actions.values())
    return Done(f"Releí el enrutador: este chat usa la versión {code(arm.version)}, con {count} acciones sin modelo.")


def _improve(ctx: Context, how: Literal["fit", "calibrate"], count: int, passes: int = 1) -> Handover:
    have = len(improving.cases(records.latest(ctx.services.store, count)))
    if have < limits.LABELS_TO_FIT:
        raise Refusal(
            f"Necesito {limits.LABELS_TO_FIT} pedidos distintos con resultado conocido y tengo {have}: "
            f"faltan {limits.LABELS_TO_FIT - have}. Se juntan solos con el uso."
        )
    ctx.say(f"Trabajo en segundo plano con {have} pedidos. Te aviso al terminar.")
    turn = ctx.turn
    return Handover(
        jobs.Improve(
            how=how, count=count, passes=passes, chat=ctx.chat.id, request=turn.request, route=turn.message.route
        )
    )


def fit(ctx: Context, args: Fit) -> Handover:
    return _improve(ctx, "fit", args.count, max(args.iterations // _ITERATIONS_PER_PASS, 1))


def calibrate(ctx: Context, args: WideWindow) -> Handover:
    return _improve(ctx, "calibrate", args.count)


def _misread(ctx: Context, count: int) -> list[improving.Case]:
    router, situation = _router(ctx)[1], Situation(datetime.fromtimestamp(ctx.now, ctx.zone))
    labelled = improving.cases([r for r in records.of_chat(ctx.services.store, ctx.chat.id, count) if not r.right])
    wrong = [(text, label) for text, label in labelled if router.route(text, situation).domain != label]
    return wrong[-limits.CURATED_PHRASES :]


_NOTHING_TO_CURATE = (
    "No tengo frases que proponer: en este chat no queda ningún pedido mal clasificado con resultado conocido."
)


def curate(ctx: Context, args: WideWindow) -> Done:
    wrong = _misread(ctx, args.count)
    rows = "\n".join(f"- «{plain(shorten(' '.join(text.split()), 80))}»: {label}" for text, label in wrong)
    proposal = f"**Frases propuestas para este chat**\n{rows}\n\nPara sumarlas: `/intentcurate apply`."
    return Done(proposal if wrong else _NOTHING_TO_CURATE)


def apply_curated(ctx: Context, args: Apply) -> Done:
    wrong, current = _misread(ctx, args.count), _router(ctx)[1].tuning
    if not wrong:
        return Done(_NOTHING_TO_CURATE)
    added = [(label, fingerprints(words_of(text))) for text, label in wrong]
    kept = [old for old in (ctx.chat.slot(Curated) or Curated()).phrases if all(old[1] != new[1] for new in added)]
    curated = Curated(phrases=[*kept, *added][-limits.CURATED_PHRASES :])
    if problem := improving.regression(
        Router(catalog_of(ctx.services), current), versions.with_phrases(current, curated)
    ):
        raise Refusal(f"No las sumé: con ellas el enrutador {problem}.")
    ctx.chat.keep(curated)
    counts = ", ".join(f"{label} ({count})" for label, count in Counter(label for _, label in wrong).items())
    return Done(f"Sumé frases solo para este chat: {counts}. Se quitan con `/intentcurate clear`.")


def clear_curated(ctx: Context, args: Arguments) -> Done:
    ctx.chat.clear(Curated)
    return Done("Este chat ya no tiene frases propias.")


def ab(ctx: Context, args: Arguments) -> Done:
    chosen = ctx.settings(LearningSettings)
    if not chosen.houdi_intent_router_ab_enabled:
        return Done("La prueba A/B está apagada. Se enciende con `HOUDI_INTENT_ROUTER_AB_ENABLED=true`.")
    found = records.latest(ctx.services.store, limits.RECORDS_READ)
    variant = (
        f"alpha {chosen.houdi_intent_router_ab_variant_b_alpha:g}; "
        f"brecha {chosen.houdi_intent_router_ab_variant_b_min_gap:g}; "
        f"umbral {chosen.houdi_intent_router_ab_variant_b_threshold_shift:+g}"
    ).replace(".", ",")
    rows = "\n".join(f"- {arm}: acierto {statistics.accuracy(r for r in found if r.guess.arm == arm)}" for arm in "AB")
    return Done(
        f"**Prueba A/B**: B atiende al {chosen.houdi_intent_router_ab_split_percent} % de los chats ({variant}). "
        f"Este chat está en {_router(ctx)[0].name}.\n{rows}"
    )


def list_versions(ctx: Context, args: Arguments) -> Done:
    rollout = versions.rollout_in(ctx.step)
    trials = {"canary": rollout.canary, "en sombra": rollout.shadow}
    roles = {"activa": rollout.active, **{role: trial.version for role, trial in trials.items() if trial}}

    def row(version: str, text: str) -> str:
        return f"- {code(version)}: {text}" + "".join(f" **({role})**" for role in roles if roles[role] == version)

    shown = [v for v in rollout.versions if v in rollout.versions[-_SHOWN:] or v.id in roles.values()]
    rows = [row(v.id, f"{plain(v.label)}, {datetime.fromtimestamp(v.at, ctx.zone):%d/%m/%Y %H:%M}") for v in shown]
    return Done("\n".join(["**Versiones del enrutador**", *reversed(rows), row(SHIPPED, "la que trae Houdi")]))


def save(ctx: Context, args: Label) -> Done:
    tuning = versions.tuning_of(ctx.services, versions.rollout_in(ctx.step).active)
    version = versions.add(ctx.step, tuning, " ".join(args.label.split()), ctx.now, activate=False)
    return Done(f"Guardé el enrutador actual como {code(version)}.", audit=version)


def rollback(ctx: Context, args: Named) -> Done:
    rollout = versions.rollout_in(ctx.step)
    ended = " También apagué el canary." if rollout.canary else ""
    rollout.active, rollout.canary, rollout.rolled_back_at = rollout.named(args.version), None, ctx.now
    ctx.step.put(ROLLOUT, rollout)
    return Done(f"Todos los chats usan ahora la versión {code(rollout.active)}.{ended}")


def canary_status(ctx: Context, args: Arguments) -> Done:
    rollout, found = versions.rollout_in(ctx.step), records.latest(ctx.services.store, limits.RECORDS_READ)
    lines = [f"No hay canary: todos los chats usan {code(rollout.active)}."]
    if canary := rollout.canary:
        own, others = statistics.of_canary(found, canary)
        inside = "está" if versions.within(canary.percent, "canary", ctx.chat.id) else "no está"
        lines = [
            f"Canary: {code(canary.version)} atiende al {canary.percent} % de los chats; este {inside} entre ellos.",
            f"Acierto: {own}. En los demás chats: {others}.",
        ]
    if rollout.shadow or ctx.settings(LearningSettings).houdi_intent_shadow_mode_enabled:
        name, since = (code(rollout.shadow.version), rollout.shadow.since) if rollout.shadow else ("la variante", 0.0)
        lines.append(f"En sombra, {name}: {statistics.of_shadow(found, since)}.")
    return Done("\n\n".join(lines))


def set_canary(ctx: Context, args: NamedShare) -> Done:
    rollout = versions.rollout_in(ctx.step)
    canary = rollout.canary = Trial(
        version=rollout.named(args.version), percent=args.percent, since=ctx.now, chat=ctx.chat.id
    )
    ctx.step.put(ROLLOUT, rollout)
    jobs.watch(ctx.step, ctx.settings, canary, ctx.now)
    guarded = ctx.settings(LearningSettings).houdi_intent_router_canary_guard_enabled
    promise = " Si acierta poco, lo apago y te aviso." if guarded else ""
    return Done(f"Canary activo: {code(canary.version)} atiende al {args.percent} % de los chats.{promise}")


def set_shadow(ctx: Context, args: NamedShare) -> Done:
    rollout = versions.rollout_in(ctx.step)
    shadow = rollout.shadow = Trial(
        version=rollout.named(args.version), percent=args.percent, since=ctx.now, chat=ctx.chat.id
    )
    ctx.step.put(ROLLOUT, rollout)
    return Done(f"Evalúo {code(shadow.version)} en sombra con el {args.percent} % de los mensajes. Nunca actúa.")


def canary_off(ctx: Context, args: Arguments) -> Done:
    rollout = versions.rollout_in(ctx.step)
    rollout.canary = rollout.shadow = None
    ctx.step.put(ROLLOUT, rollout)
    return Done(f"Canary apagado: todos los chats usan {code(rollout.active)}.")


def optional_status(ctx: Context, args: Arguments) -> Done:
    rollout = versions.rollout_in(ctx.step)
    here = "los tiene" if versions.has_optional(ctx.settings, rollout, ctx.chat.id) else "se los deja al modelo"
    return Done(
        "Preguntas aclaratorias y pedidos encadenados sin modelo: "
        f"{versions.optional_percent(ctx.settings, rollout)} % "
        f"de los chats. Este {here}. Los permisos y las aprobaciones rigen siempre, en todos."
    )


def set_optional(ctx: Context, args: Share) -> Done:
    rollout = versions.rollout_in(ctx.step)
    rollout.optional_percent = args.percent
    ctx.step.put(ROLLOUT, rollout)
    return optional_status(ctx, args)


def _command(
    name: str, summary: str, arguments: type[Arguments], risk: Risk, run: Callable[[Context, Any], Outcome], *slash: str
) -> Action[Any]:
    return Action(
        name=f"router.{name}",
        domain="system",
        summary=summary,
        arguments=arguments,
        risk=risk,
        run=run,
        slash=slash,
        role=Role.ADMIN,
    )


_READ, _SETTING = Risk.READ, Risk.SETTING

ACTIONS: list[Action[Any]] = [
    _command("stats", "Muestra cuánto acierta el enrutador", Window, _READ, stats, "/intentstats [n:count]"),
    _command("routes", "Muestra las rutas de este chat", Arguments, _READ, routes, "/intentroutes"),
    _command("reload", "Relee la versión del enrutador", Arguments, _READ, reload, "/intentreload"),
    _command(
        "fit",
        "Ajusta el enrutador con el uso, si así mejora",
        Fit,
        _SETTING,
        fit,
        "/intentfit [n:count] [iter:iterations]",
    ),
    _command(
        "calibrate", "Calibra la confianza del enrutador", WideWindow, _SETTING, calibrate, "/intentcalibrate [n:count]"
    ),
    _command("curate", "Propone frases propias para este chat", WideWindow, _READ, curate, "/intentcurate [n:count]"),
    _command(
        "curate-apply",
        "Suma esas frases a este chat",
        Apply,
        _SETTING,
        apply_curated,
        "/intentcurate apply [n:count]",
        "/intentcurate <n:count> <apply:word>",
    ),
    _command(
        "curate-clear",
        "Quita las frases propias de este chat",
        Arguments,
        _SETTING,
        clear_curated,
        "/intentcurate clear",
    ),
    _command("ab", "Muestra la prueba A/B del enrutador", Arguments, _READ, ab, "/intentab"),
    _command(
        "versions",
        "Lista las versiones del enrutador",
        Arguments,
        _READ,
        list_versions,
        "/intentversion list",
        "/intentversion",
    ),
    _command(
        "save",
        "Guarda el enrutador actual como una versión",
        Label,
        _SETTING,
        save,
        "/intentversion save [etiqueta:label...]",
    ),
    _command(
        "rollback",
        "Vuelve a una versión del enrutador",
        Named,
        _SETTING,
        rollback,
        "/intentversion rollback <id:version>",
    ),
    _command(
        "canary",
        "Muestra cómo le va al canary",
        Arguments,
        _READ,
        canary_status,
        "/intentcanary status",
        "/intentcanary",
    ),
    _command(
        "canary-set",
        "Sirve una versión a una parte de los chats",
        NamedShare,
        _SETTING,
        set_canary,
        "/intentcanary set <id:version> <porcentaje:percent>",
    ),
    _command(
        "shadow",
        "Evalúa una versión sin dejarla actuar",
        NamedShare,
        _SETTING,
        set_shadow,
        "/intentcanary shadow <id:version> [porcentaje:percent]",
    ),
    _command("canary-off", "Apaga el canary y la sombra", Arguments, _SETTING, canary_off, "/intentcanary off"),
    _command(
        "optional",
        "Muestra qué chats tienen las funciones opcionales",
        Arguments,
        _READ,
        optional_status,
        "/agenticcanary status",
        "/agenticcanary",
    ),
    _command(
        "optional-set",
        "Da las funciones opcionales a una parte de los chats",
        Share,
        _SETTING,
        set_optional,
        "/agenticcanary <porcentaje:percent>",
    ),
]
