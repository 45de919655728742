"""Several hosts: listing them, choosing the chat's, muting one, and how each has been."""

from datetime import datetime, timedelta
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, model_validator

from houdi.actions.action import Action, Arguments, Done
from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.base.markdown import block, code
from houdi.chats.chat import channel_of
from houdi.chats.events import File
from houdi.chats.feed import TERMINAL
from houdi.chats.risk import Risk
from houdi.features.machines import vitals
from houdi.features.machines.watchdog import Presence, drop_incident, vitals_in_words
from houdi.roster.host import Host, all_hosts, check_known, host_key, host_named
from houdi.roster.people import Role
from houdi.spanish.hearing import Utterance, matching
from houdi.turn.fanout import table
from houdi_common.limits import host as limits
from houdi_common.ports import TEMPORARY, Json
from houdi_common.settings import InstallSettings
from houdi_common.text import duration_in_words, fold

_KINDS = r"(?:equipos|servidores|hosts|maquinas|runners)"
_MACHINE = r"(?:el |la |mi )?(?:servidor|server|maquina|equipo|compu|computador|computadora|pc|vps)"
_SPANS = {
    "hoy": 1,
    "dia": 1,
    "24 horas": 1,
    "anoche": 1,
    "ayer": 2,
    "dias": 7,
    "semana": 7,
    "semana pasada": 14,
    "mes": 30,
}
_SPARK_POINTS, _CHART_POINTS = 28, 168


def list_hosts(ctx: Context, args: Arguments) -> Done:
    def row(host: Host) -> list[str]:
        state = "conectado" if host.is_online(ctx.settings, ctx.now) else "desconectado"
        if state == "desconectado":
            state += f" hace {duration_in_words(ctx.now - host.seen_at)}" if host.heartbeat else ", sin señales aún"
        readings = host.heartbeat.vitals if host.heartbeat else None
        return [
            code(host.name) + (" (este chat)" if host.name == ctx.host.name else ""),
            state + (", silenciado" if host.slot(Presence).muted else ""),
            vitals_in_words(readings) if readings else "",
        ]

    rows = [row(host) for host in all_hosts(ctx.settings, ctx.step)]
    advice = (
        "Cambia el de este chat con `/host set NOMBRE`."
        if len(rows) > 1
        else "Suma otro con `houdi runner add NOMBRE`."
    )
    return Done(f"{table(['Equipo', 'Estado', 'Última medición'], rows)}\n\n{advice}")


class Named(Arguments):
    name: str = Field("", description="Por defecto, el equipo del chat.")


def _chosen(ctx: Context, name: str) -> Host:
    return host_named(ctx.step, check_known(ctx.settings, ctx.step, name or ctx.host.name))


def set_host(ctx: Context, args: Named) -> Done:
    host = _chosen(ctx, args.name)
    ctx.chat.host = host.name
    offline = "" if host.is_online(ctx.settings, ctx.now) else " Ahora está desconectado."
    return Done(f"Este chat trabaja ahora en {code(host.name)}.{offline}")


class Muting(Named):
    muted: bool


def mute(ctx: Context, args: Muting) -> Done:
    host = _chosen(ctx, args.name)
    host.keep(host.slot(Presence).model_copy(update={"muted": args.muted}))
    ctx.step.put(host_key(host.name), host)
    if args.muted:
        drop_incident(ctx.step, host)
        return Done(f"Ya no aviso si {code(host.name)} se desconecta. Lo reactivas con `/host unmute {host.name}`.")
    silence = duration_in_words(ctx.settings(InstallSettings).houdi_runner_offline_seconds)
    return Done(f"Aviso al dueño si {code(host.name)} pasa {silence} sin dar señales, y también cuando vuelva.")


class History(Named):
    days: Annotated[int, BeforeValidator(lambda given: _SPANS.get(fold(str(given)), given))] = Field(
        7, ge=1, le=limits.VITALS_DAYS
    )

    @model_validator(mode="before")
    @classmethod
    def _in_either_order(cls, given: Any) -> Any:
        """`/host chart raspberry`, and `/host chart raspberry 3`."""
        first = given.get("days") if isinstance(given, dict) else None
        if isinstance(first, str) and first[:1].isalpha() and fold(first) not in _SPANS:
            return {"name": first, "days": given.get("name") or 7}
        return given


def history(ctx: Context, args: History) -> Done:
    host, length = _chosen(ctx, args.name), args.days * 86_400
    end = (ctx.now // vitals.PERIOD_SECONDS + 1) * vitals.PERIOD_SECONDS
    periods = vitals.since(ctx.step, host, end - length)
    span = "las últimas 24 horas" if args.days == 1 else f"los últimos {args.days} días"
    if not periods:
        raise Refusal(f"No tengo mediciones de {code(host.name)} en {span}.")
    captions = [
        f"media {sum(p.mean(n) for p in periods) / len(periods):.0f} %, pico {max(p.peaks[n] for p in periods):.0f} %"
        for n in range(len(vitals.MEASURES))
    ]
    lines = [f"- {name}: {caption}" for name, caption in zip(vitals.MEASURES, captions, strict=True)]
    if silent := end - periods[0].start - len(periods) * vitals.PERIOD_SECONDS:
        lines.append(f"- Sin señal durante unos {duration_in_words(silent)}")
    text = "\n".join([f"**{host.name}** en {span}", *lines])
    if channel_of(ctx.chat.id) != TERMINAL:
        return Done(text, files=[_chart(ctx, host, periods, captions, end - length, end)])
    sparks = (
        f"{name:8}{vitals.sparkline(vitals.series(periods, n, end - length, end, _SPARK_POINTS))}"
        for n, name in enumerate(vitals.MEASURES)
    )
    text += "\n\n" + block("\n".join(sparks))
    return Done(text, receipt=text)


def _chart(
    ctx: Context, host: Host, periods: list[vitals.Period], captions: list[str], start: float, end: float
) -> File:
    from houdi.features.machines import chart

    points = min(_CHART_POINTS, int((end - start) // vitals.PERIOD_SECONDS))
    panels = [
        chart.Panel(name, caption, vitals.series(periods, n, start, end, points))
        for n, (name, caption) in enumerate(zip(vitals.MEASURES, captions, strict=True))
    ]
    first, last = datetime.fromtimestamp(start, ctx.zone), datetime.fromtimestamp(end, ctx.zone)
    days = round((end - start) / 86_400)
    every, form = (timedelta(hours=6 * days), "%H:%M") if days <= 2 else (timedelta(days=-(-days // 7)), "%d/%m")
    marks = (first.replace(hour=0, minute=0) + every * n for n in range(12))
    ticks = [((mark.timestamp() - start) / (end - start), f"{mark:{form}}") for mark in marks if first <= mark <= last]
    file = File(name=f"{host.name}.png", blob=f"{TEMPORARY}charts/{ctx.turn.id}-{ctx.call.number}.png")
    ctx.services.blobs.put(file.blob, chart.draw(f"{host.name}, {first:%d/%m} al {last:%d/%m}", panels, ticks))
    return file


_MEASURE = r"(?:el uso del? )?(?:el |la )?(?:cpu|procesador|memoria|ram|disco)(?: del servidor)?"
_hear_history = matching(
    r"(?:(?:como|que tal) (?:estuvo|anduvo|ha (?:estado|andado)|se (?:porto|comporto|ha portado)"
    r"|le (?:fue|ha ido) a)l? ?"
    r"|(?:(?:mostrame|muestrame|dame|hazme|haceme) )?"
    rf"(?:el |un |la |una )?(?:grafic[oa]|historial) del? )(?:{_MACHINE}|{_MEASURE})"
    r"(?: (?:(?:en |de |durante )?(?:(?:est[ae]|estos|la|la ultima|el ultimo|las ultimas|los ultimos)"
    r" (?P<days>semana pasada|semana|mes|dias?|24 horas)"
    r"|los ultimos (?P<count>\d{1,2}) dias|(?P<day>hoy|ayer|anoche))))?"
)


def hear_mute(utterance: Utterance) -> Json | None:
    """Asking to be warned that a host is down is asking for the watchdog, not for a watch."""
    if utterance.match(rf"silencia {_MACHINE}") is not None:
        return {"muted": True}
    falls = r"se (?:cae|caiga|apaga|apague|desconecta|desconecte)"
    event = rf"(?:si|cuando) (?:{_MACHINE} {falls}|{falls} {_MACHINE})"
    return None if utterance.match(rf"avisame {event}|{event},? avisame") is None else {"muted": False}


def hear_history(utterance: Utterance) -> Json | None:
    if not isinstance(args := _hear_history(utterance), dict):
        return None
    return {"days": args.get("days") or args.get("count") or args.get("day") or 7}


ACTIONS: list[Action[Any]] = [
    Action(
        name="host.list",
        domain="system",
        summary="Lista tus equipos y cómo están",
        arguments=Arguments,
        risk=Risk.READ,
        run=list_hosts,
        slash=["/hosts", "/host", "/host list"],
        examples=["¿qué equipos tengo conectados?", "lista mis servidores", "mostrame los hosts", "¿qué hosts hay?"],
        hear=matching(
            rf"(?:lista|listame|mostrame|muestrame) (?:mis|los|las) {_KINDS}",
            rf"(?:que|cuales) {_KINDS} (?:tengo|hay|estan)(?: conectad[oa]s| en linea)?",
        ),
        tool="list_hosts",
    ),
    Action(
        name="host.set",
        about_a_host=True,
        domain="system",
        summary="Elige el equipo de este chat",
        arguments=Named,
        risk=Risk.SETTING,
        run=set_host,
        slash=["/host set <nombre:name>"],
        examples=[
            "usa el host raspberry",
            "cambiá al servidor casa",
            "trabaja en el host nas",
            "cambia al host oficina",
            "usa el servidor",
        ],
        hear=matching(
            r"(?:usa |usemos |cambia(?:te)? a ?|trabaja en )e?l (?:host|servidor|runner)(?: (?P<name>[\w-]+))?"
        ),
    ),
    Action(
        name="host.mute",
        about_a_host=True,
        domain="system",
        summary="Deja de avisar si un equipo se desconecta; unmute lo reactiva",
        arguments=Muting,
        risk=Risk.SETTING,
        run=mute,
        slash=["/host mute [nombre:name] {muted=true}", "/host unmute [nombre:name] {muted=false}"],
        examples=["silencia el servidor", "avísame si se cae el servidor", "si el servidor se apaga, avisame"],
        hear=hear_mute,
        role=Role.ADMIN,
    ),
    Action(
        name="host.history",
        about_a_host=True,
        domain="shell",
        summary="Muestra cómo estuvieron la CPU, la memoria y el disco en los últimos días",
        arguments=History,
        risk=Risk.READ,
        run=history,
        slash=["/host chart [días:days] [nombre:name]"],
        examples=[
            "¿cómo estuvo el servidor esta semana?",
            "¿cómo anduvo la máquina hoy?",
            "mostrame un gráfico del servidor",
            "¿qué tal estuvo el server este mes?",
            "¿cómo se portó el equipo en los últimos 3 días?",
            "¿cómo estuvo la memoria hoy?",
            "dame el historial del servidor",
        ],
        counterexamples=["¿cómo estuvo tu semana?", "¿cómo está el servidor?"],
        hear=hear_history,
        tool="host_history",
    ),
]
