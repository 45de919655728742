"""A watch in plain Spanish: "avisame si el disco pasa del 90%", "si nginx se cae, avísame"."""

import re
from dataclasses import replace

from houdi.actions.slash import unquote
from houdi.features.workspace.paths import FILE, LAST_FILE, NAME, PATH
from houdi.spanish.hearing import Utterance
from houdi_common.ports import Json

_WARN = (
    r"(?:avisame|avisa|avisenme|alertame|notificame|me avisas|(?:echame|pegame) un grito"
    r"|(?:mandame|enviame) (?:un mensaje|un aviso|una alerta))(?: (?:de inmediato|enseguida|altiro|al tiro|al toque))?"
)
_WATCH = r"(?:vigila|vigilame|monitorea|monitoreame)"
_IF = r"(?:si|cuando|en cuanto|apenas)"
_UNIT = r"(?P<unit>s|seg|segundos?|m|min|minutos?|h|horas?)"
_INTERVAL = rf"(?:revisa(?:ndo|lo)? |checa(?:ndo)? |chequea(?:ndo)? )?cada (?P<count>\d{{1,4}} ?)?{_UNIT}"
_ABOVE = (
    r"(?:pas[ae]|super[ae]|sub[ae]|rebas[ae]|exced[ae]|sobrepas[ae]|lleg(?:a|ue)|alcan(?:za|ce)"
    r"|llen[ae](?: a)?(?: mas)?|est[ae] (?:por )?(?:encima|arriba|sobre|(?:a |en )?mas)|es mayor(?: que)?|>)"
)
_BELOW = r"(?:baj[ae]|cae|caiga|esta (?:por )?(?:debajo|abajo)|<)"
_VALUE = r"(?P<value>\d{1,9}(?:[.,]\d+)?)(?: ?%| por ciento)?"
_COMPARED = rf" ?(?:se )?(?:{_ABOVE}|(?P<below>{_BELOW}))(?: (?:del?|el|al?))? ?{_VALUE}"
_SCARCE = r"(?:queda|quede|hay|tiene)(?: con)? menos del? (?P<free>\d{1,2})(?: ?%| por ciento)"
_FALLS = (
    r"(?:se (?:cae|caiga|muere|muera|detiene|detenga|para|apaga|cierra)|truena"
    r"|dej[ae] de (?:correr|andar|funcionar|jalar)|no esta (?:corriendo|activo|andando))"
)
_NOT_A_PROCESS = (
    r"(?!(?:internet|wifi|algo|alguien|eso|esto|todo|bitcoin|dolar|luz|mama|papa|abuel[oa]|whatsapp|instagram)\b)"
)
_WELL_KNOWN = r"(?:nginx|apache2?|mysql|mariadb|postgres(?:ql)?|redis|mongo(?:db)?|docker|caddy|sshd?|cron|node)"
"""With an article, only these are surely programs: "el nginx", but not "el sistema"."""
_PROCESS = rf"(?:(?:el )?(?:proceso|servicio) (?:de )?|el (?={_WELL_KNOWN}\b))?{_NOT_A_PROCESS}(?P<target>[a-z][\w.-]*)"
_FILE = rf"(?:(?P<it>(?:este|ese) archivo)|(?:(?:el )?archivo|la carpeta) (?P<named>{NAME})|(?P<target>{PATH}))"
_CHANGES = r"(?:cambi[ae]|se modifi(?:ca|que))"
_COMMAND = r"(?:la salida de |el comando )?(?P<target>`[^`]+`|\"[^\"]+\"|“[^”]+”|«[^»]+»)"
_USE = r"(?:el (?:uso|consumo) del? )?(?:el |la |mi )?"
_DISK = r"disco(?: duro)?(?: (?:de )?(?P<target>/\S*))?(?: del servidor)?"
_FULL = "90"
"""The percentage from which a disk "se llena"."""

_CONDITIONS = (
    ("disk", "above", rf"{_USE}{_DISK}(?:{_COMPARED}| {_SCARCE} libre| (?P<full>se (?:llen[ae]|esta llenando)))"),
    ("disk", "above", rf"(?P<full>se llen[ae]) {_USE}{_DISK}"),
    ("disk", "above", rf"{_SCARCE} (?:libre |de espacio )?(?:del?|en)(?: el)? {_DISK}(?: libre)?"),
    ("cpu", "above", rf"{_USE}(?:cpu|procesador)(?: del servidor)?{_COMPARED}"),
    ("memory", "above", rf"{_USE}(?:memoria ram|memoria|ram)(?: del servidor)?{_COMPARED}"),
    ("load", "above", rf"(?:la )?carga(?: del servidor)?{_COMPARED}(?<![%o])"),
    (
        "file",
        "changes",
        rf"(?:{_CHANGES}|alguien (?:cambia|modifica|toca|edita)|hay (?:cambios|algun cambio) en) {_FILE}",
    ),
    ("file", "changes", rf"{_FILE} {_CHANGES}"),
    ("process", "fails", rf"{_PROCESS} {_FALLS}"),
    ("process", "fails", rf"{_FALLS} {_PROCESS}"),
    ("process", "fails", rf"(?:termin[ae]|fall[ae]) (?=el (?:proceso|servicio) ){_PROCESS}"),
    ("process", "fails", rf"(?=el (?:proceso|servicio) |(?:el )?{_WELL_KNOWN} ){_PROCESS} (?:termin[ae]|fall[ae])"),
    ("command", "above", rf"{_COMMAND}{_COMPARED}"),
    ("command", "fails", rf"{_COMMAND} fall[ae]"),
    ("command", "changes", rf"{_COMMAND} {_CHANGES}"),
    ("command", "contains", rf"{_COMMAND} (?:contiene|contenga|dice|diga) (?P<value>\S+|\"[^\"]+\")"),
)
_WATCHED = (
    ("file", "changes", _FILE),
    ("process", "fails", rf"(?=el (?:proceso|servicio) |(?:el )?{_WELL_KNOWN}$){_PROCESS}"),
)
"""After "vigila", where the condition goes without saying."""


def hear(utterance: Utterance) -> Json | None:
    """ "Dime si…" asks about now, so only verbs of warning count."""
    # Compiling the conditions for any other sentence would slow every reminder's cold start.
    if re.search(_WARN, utterance.folded) and re.search(rf"\b{_IF} ", utterance.folded):
        if split := utterance.match(rf"{_WATCH} (?P<what>.+?),? y {_WARN} {_IF} (?P<event>.+)"):
            utterance = replace(utterance, text=f"avisame si {split['what']} {split['event']}")
        return _read(utterance, rf"{_WARN},? {_IF} (?P<what>.+)", rf"{_IF} (?P<what>.+?),? {_WARN}")
    return _read(utterance, rf"{_WATCH} (?P<what>.+)") if re.match(_WATCH, utterance.folded) else None


def read(utterance: Utterance) -> Json | None:
    """After `/watch add`, where the condition alone will do."""
    return hear(utterance) or _read(utterance, rf"(?:{_IF} )?(?P<what>.+)")


def _read(utterance: Utterance, *frames: str) -> Json | None:
    utterance, every = _without_interval(utterance)
    if (framed := next(filter(None, map(utterance.match, frames)), None)) is None:
        return None
    what = replace(utterance, text=framed["what"])
    conditions = _WATCHED if re.match(_WATCH, utterance.folded) else _CONDITIONS
    for subject, condition, pattern in conditions:
        if (found := what.match(pattern)) is None:
            continue
        if "it" in found and utterance.focus != FILE:
            return None
        target = LAST_FILE if "it" in found else found.get("target") or found.get("named", "")
        value = (
            str(100 - int(found["free"])) if "free" in found else _FULL if "full" in found else found.get("value", "")
        )
        return {
            "subject": subject,
            "target": unquote(target).strip("`"),
            "condition": "below" if "below" in found else condition,
            "value": unquote(value),
            **every,
        }
    return None


def _without_interval(utterance: Utterance) -> tuple[Utterance, Json]:
    """It may close the sentence, open it, or follow its verb."""
    found = utterance.match(rf"(?P<before>.+?),? {_INTERVAL}") or utterance.match(
        rf"(?P<before>{_WARN} )?{_INTERVAL},? (?P<after>.+)"
    )
    if found is None:
        return utterance, {}
    seconds = int(found.get("count", 1)) * {"s": 1, "m": 60, "h": 3600}[found["unit"][0].lower()]
    return replace(utterance, text=found.get("before", "") + found.get("after", "")), {"every_seconds": seconds}
