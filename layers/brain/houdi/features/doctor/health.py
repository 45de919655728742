"""`/health` and `/metrics`: how the whole installation is doing."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any

from houdi.actions.action import Action, Arguments, Done
from houdi.actions.context import Context
from houdi.base.markdown import code, plain
from houdi.base.metrics import BUCKETS_MS, METRICS
from houdi.base.totals import today
from houdi.chats.chat import OUTBOX_ROWS, chat_key, partition
from houdi.chats.outbox import Outgoing, dead_replies
from houdi.chats.risk import Risk
from houdi.models.breaker import Breaker, breaker_key
from houdi.models.budget import USAGE, Spending, daily_cap
from houdi.models.providers import PROVIDERS
from houdi.roster.host import all_hosts
from houdi.roster.people import Role
from houdi.spanish.hearing import matching
from houdi_common.limits.models import METRICS_DAYS
from houdi_common.ports import INBOX, RESULTS, TIMERS, Unavailable, dead_letters, jobs_queue
from houdi_common.text import duration_in_words

Findings = Iterator[tuple[bool, str]]
"""Whether each thing is well, and how it stands."""

_QUEUES = {INBOX: "entrada", TIMERS: "temporizadores", RESULTS: "resultados"}
_COUNTS = {
    "message": "Mensajes",
    "reply": "Respuestas",
    "action.done": "Acciones hechas",
    "action.asked": "Aprobaciones pedidas",
    "action.refused": "Acciones rechazadas",
    "action.failed": "Acciones fallidas",
    "action.unknown": "Acciones de resultado incierto",
    "model.retry": "Reintentos con el modelo",
    "model.failover": "Cambios de proveedor",
    "claim": "Respuestas que dieron algo por hecho",
    "fault": "Errores internos",
}
_CAUSES = {
    "key": "clave",
    "model": "modelo desconocido",
    "credit": "sin saldo",
    "rate": "límite de solicitudes",
    "down": "proveedor caído",
    "garbled": "respuesta ilegible",
    "timeout": "tiempo agotado",
    "request": "solicitud rechazada",
}
_TIMINGS = {"wait": "Espera en la cola", "step": "Pasos", "model": "Llamadas al modelo"}


def _store(ctx: Context) -> Findings:
    started = time.monotonic()
    ctx.services.store.get([chat_key(ctx.chat.id)])
    yield True, f"responde en {_milliseconds((time.monotonic() - started) * 1000)}"


def _queues(ctx: Context) -> Findings:
    yield True, ", ".join(f"{title} {ctx.services.queue(name).depth()}" for name, title in _QUEUES.items())
    for name, title in _QUEUES.items():
        if dead := ctx.services.queue(dead_letters(name)).depth():
            yield False, f"{dead} sin poder procesar en {title}"


def _outbox(ctx: Context) -> Findings:
    waiting = ctx.step.query(Outgoing, partition(ctx.chat.id), prefix=OUTBOX_ROWS)
    lost = len(ctx.step.items(dead_replies(ctx.chat.id)))
    well = not lost and not any(outgoing.error for outgoing in waiting)
    yield well, f"{len(waiting)} por enviar, {lost} sin entregar" + ("" if well else " (revisa /outbox)")


def _runners(ctx: Context) -> Findings:
    for host in all_hosts(ctx.settings, ctx.step):
        online = host.is_online(ctx.settings, ctx.now)
        seen = f"última señal hace {duration_in_words(ctx.now - host.seen_at)}" if host.heartbeat else "sin señales"
        yield online, f"{code(host.name)} {'conectado' if online else 'desconectado'} ({seen})"
        if host.heartbeat and (jobs := ctx.services.queue(jobs_queue(host.name)).depth()):
            yield True, f"{jobs} en su cola"


def _providers(ctx: Context) -> Findings:
    providers = [provider for provider in PROVIDERS if provider.is_configured(ctx.settings)]
    ctx.step.fetch(map(breaker_key, providers))
    if not providers:
        yield False, "ninguno configurado (revisa /model)"
    for provider in providers:
        breaker = ctx.step.read(Breaker, breaker_key(provider)) or Breaker()
        failures = f" (fallos seguidos: {breaker.failures})" if breaker.failures else ""
        if breaker.open_until > ctx.now:
            state = f"abierto por {duration_in_words(breaker.open_until - ctx.now)} más"
        else:
            state = "a prueba" if breaker.open_until else "cerrado"
        yield not breaker.open_until, f"{provider.title}, circuito {state}{failures}"


def _budget(ctx: Context) -> Findings:
    spending = Spending(today(ctx.services), USAGE.of_today(ctx.services)["spent"], daily_cap(ctx.services, ctx.step))
    yield not spending.is_high, str(spending)


_CHECKS: dict[str, Callable[[Context], Findings]] = {
    "Almacenamiento": _store,
    "Colas": _queues,
    "Outbox de este chat": _outbox,
    "Runner": _runners,
    "Modelos": _providers,
    "Presupuesto de hoy": _budget,
}


def health(ctx: Context, args: Arguments) -> Done:
    rows, troubled = [], []
    for title, check in _CHECKS.items():
        findings: list[tuple[bool, str]] = []
        try:
            findings.extend(check(ctx))
        except Unavailable:
            findings.append((False, "no pude consultarlo"))
        rows.append(f"- {title}: " + "; ".join(text if well else f"⚠ {text}" for well, text in findings))
        if not all(well for well, _ in findings):
            troubled.append(title.lower())
    verdict = f"revisa {', '.join(troubled)}" if troubled else "todo en orden"
    return Done(f"**Salud: {verdict}**\n" + "\n".join(rows))


def metrics(ctx: Context, args: Arguments) -> Done:
    days, reset = METRICS.since_reset(ctx.services, ctx.step)
    totals = sum(days.values(), Counter[str]())
    since = f"de los últimos {METRICS_DAYS} días"
    if reset:
        since = f"desde el {datetime.fromtimestamp(reset.at, ctx.zone):%d/%m/%Y %H:%M}"
    always = ("message", "reply", "fault")
    rows = [f"{title}: {n}" for name, title in _COUNTS.items() if (n := totals[f"count|{name}"]) or name in always]
    if errors := [f"{title} {n}" for cause, title in _CAUSES.items() if (n := totals[f"count|model.error.{cause}"])]:
        rows.append("Errores del modelo: " + plain(", ".join(errors)))
    rows += [f"{title}: {timing}" for name, title in _TIMINGS.items() if (timing := _timing(totals, name))]
    return Done(f"**Métricas** {since} (aproximadas)\n" + "\n".join(f"- {row}" for row in rows))


def _timing(totals: Counter[str], name: str) -> str:
    counts = [totals[f"upto|{name}|{bound}"] for bound in BUCKETS_MS]
    if not (total := sum(counts)):
        return ""
    most = next(bound for place, bound in enumerate(BUCKETS_MS) if sum(counts[: place + 1]) >= 0.95 * total)
    mean = _milliseconds(totals[f"ms|{name}"] / total)
    return f"{total}, de {mean} en promedio" + (f"; el 95 %, en hasta {_milliseconds(most)}" * (most < BUCKETS_MS[-1]))


def _milliseconds(amount: float) -> str:
    return f"{amount:.0f} ms" if amount < 1000 else f"{amount / 1000:.1f}".removesuffix(".0").replace(".", ",") + " s"


def reset_metrics(ctx: Context, args: Arguments) -> Done:
    METRICS.reset(ctx.services, ctx.step)
    return Done("Reinicié las métricas.")


ACTIONS: list[Action[Any]] = [
    Action(
        name="health.show",
        domain="system",
        summary="Revisa colas, modelos, outbox, almacenamiento y runner",
        arguments=Arguments,
        risk=Risk.READ,
        run=health,
        slash=["/health"],
        hear=matching(
            r"(?:(?:revisa|chequea|checa|muestrame|mostrame|como esta|como anda) )?(?:tu salud|(?:la )?salud (?:del bot|de houdi))",  # noqa: E501
        ),
        examples=[
            "revisa tu salud",
            "chequeá tu salud",
            "checa la salud del bot",
            "salud del bot",
            "salud de Houdi",
            "muéstrame la salud de Houdi",
            "mostrame la salud del bot",
            "¿cómo anda la salud del bot?",
        ],
        counterexamples=["dame consejos de salud", "revisa la salud del disco"],
        tool="houdi_health",
    ),
    Action(
        name="metrics.show",
        domain="system",
        summary="Muestra conteos y tiempos",
        arguments=Arguments,
        risk=Risk.READ,
        run=metrics,
        slash=["/metrics"],
        hear=matching(
            r"(?:(?:muestrame|mostrame|dame|pasame|ver) )?(?:tus metricas|(?:las )?metricas (?:del bot|de houdi))"
        ),
        examples=[
            "muéstrame tus métricas",
            "mostrame tus métricas",
            "dame las métricas del bot",
            "pasame las métricas de Houdi",
            "métricas del bot",
            "métricas de Houdi",
            "ver tus métricas",
            "ver las métricas del bot",
        ],
        counterexamples=["¿qué métricas debería medir en mi tienda?", "dame las métricas del servidor"],
    ),
    Action(
        name="metrics.reset",
        domain="system",
        summary="Reinicia las métricas",
        arguments=Arguments,
        risk=Risk.SETTING,
        run=reset_metrics,
        slash=["/metrics reset"],
        role=Role.ADMIN,
    ),
]
