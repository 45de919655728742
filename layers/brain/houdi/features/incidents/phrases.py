"""Incidents in plain Spanish: «ya lo vi», «silenciá por 2 horas», «mantenimiento los domingos de 2 a 4»."""

from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo

from houdi.spanish.hearing import Utterance, matching
from houdi.spanish.rule import Schedule
from houdi_common.ports import Json

EVERYTHING = "todo"
SILENCE = r"(?:silencia|silenciar|silenciame|mutea|mutear|muteame|calla)"
_STOP_ALERTS = (
    r"(?:(?:pausa|apaga|suspende) (?:las alertas|los avisos)|no me (?:avises|alertes|mandes alertas)(?: mas| nada)?)"
)
FOR_A_WHILE = r"(?P<length>(?:por|durante|hasta) .+|\S+ (?:segundos?|minutos?|min|horas?|h|dias?)(?: y media)?)"
_ALERTS = r"(?:(?:l[ao]s?|el|es[aeo]|est[aeo]) (?:alertas?|avisos?|incidentes?|vigilancias)|eso|esto)"
_HOUR = r"(?:las? )?(?P<{0}>[01]?\d|2[0-3])(?::(?P<{0}_minutes>[0-5]\d))?(?: ?(?:h|hs|hrs|horas))?"

hear_acknowledge = matching(
    r"(?:ok,? |dale,? |si,? )?ya l[oa]s? (?:vi|he visto|estoy (?:viendo|mirando|revisando|atendiendo))",
    r"(?:ya vi|estoy viendo|me encargo de) (?:la alerta|el aviso|el incidente)",
    r"(?:ya )?l[oa] estoy (?:viendo|mirando|revisando|atendiendo)",
    r"(?:alerta|incidente) (?:vist|atendid)[oa]",
)
hear_list = matching(
    r"(?:(?:lista|listame|mostrame|muestrame|muestra|dame|ver) )?(?:(?:los|mis|el historial de) )?(?:ultimos )?"
    r"incidentes(?: abiertos)?",
    r"(?:que|cuales|cuantos) incidentes (?:hay|hubo|tengo|tuvimos)(?: abiertos)?",
    r"(?:hay|hubo) (?:algun incidente|incidentes|alguna caida|caidas)(?: abiertos?)?",
    r"(?:hay|tengo) (?:alguna alerta|alertas)(?: (?:activ|abiert)as?)",
)
_hear_lifting = matching(
    r"(?:quita|saca|levanta|cancela|termin[aoe]|finaliza) (?:el silencio|el mantenimiento|los silencios)",
    r"fin del mantenimiento|(?:reactiva|reanuda|vuelve a activar) (?:las alertas|los avisos)",
)


def hear_silence(utterance: Utterance) -> Json | None:
    if _hear_lifting(utterance) is not None:
        return {"length": "off"}
    found = utterance.match(
        rf"{SILENCE}(?:l[oa]s?)?(?: (?P<all>todo|tod[oa]s l[oa]s (?:alertas|avisos))| {_ALERTS})? {FOR_A_WHILE}"
    ) or utterance.match(rf"(?P<all>{_STOP_ALERTS}) {FOR_A_WHILE}")
    if found is None or seconds_of(found["length"], utterance.now) is None:
        return None
    return {"length": found["length"] + (f" {EVERYTHING}" if "all" in found else "")}


def hear_maintenance(utterance: Utterance) -> Json | None:
    found = utterance.match(
        r"(?:(?:programa|agenda|pon|pone|activa|hay|habra|tengo|tenemos|estoy en|estamos en|entro en|voy a hacer) )?"
        r"(?:(?:una )?ventana de |(?:el )?modo |un )?mantenimiento(?: para)? (?P<when>.+)"
    )
    return found if found and window_of(found["when"], utterance.now) else None


def seconds_of(length: str, now: datetime) -> float | None:
    """«2 horas», «por media hora» or «hasta mañana a las 8»."""
    said = Utterance(length, now).match(r"(?:(?P<until>hasta) |por |durante )?(?P<rest>.+)") or {"rest": ""}
    if "until" in said:
        ends = _when(said["rest"], now) or _when(f"a {said['rest']}", now)
    else:
        ends = _when(f"en {said['rest']}", now.astimezone(ZoneInfo("UTC")))  # Where every day has 24 hours.
    return round(ends.first - now.timestamp()) if ends and not ends.repeat else None


def window_of(text: str, now: datetime) -> tuple[Schedule, float] | None:
    """When it begins, and how long it lasts."""
    utterance = Utterance(text, now)
    hours = rf"(?P<days>.+ )?(?:de|desde|entre) {_HOUR.format('start')} (?:a|hasta|y) {_HOUR.format('end')}"
    if found := utterance.match(hours):
        start, end = (int(found[name]) * 60 + int(found.get(f"{name}_minutes", 0)) for name in ("start", "end"))
        clock = f"{start // 60:02}:{start % 60:02}" + (" am" if 60 <= start < 720 else "")
        begins, seconds = _when(f"{found.get('days', '')}a las {clock}", now), (end - start) % 1440 * 60
        return (begins, seconds) if begins and seconds else None
    if length := seconds_of(text, now):
        return Schedule(first=now.timestamp(), zone=str(now.tzinfo)), length
    found = utterance.match(r"(?P<when>.+?),? (?P<length>(?:por|durante) \S+ \w+(?: y media)?)") or {}
    begins, length = _when(found.get("when", ""), now), seconds_of(found.get("length", ""), now)
    return (begins, length) if begins and length else None


def _when(text: str, now: datetime) -> Schedule | None:
    from houdi.spanish import times
    from houdi.spanish.parts import Unclear

    with suppress(Unclear):
        return times.read(text, now, whole=True)
    return None
