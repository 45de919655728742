"""A watch in plain Spanish: "avisame si el disco pasa del 90%", "si nginx se cae, avísame"."""

import re
from contextlib import suppress
from dataclasses import replace

from houdi.actions.slash import unquote
from houdi.features.incidents.phrases import FOR_A_WHILE, SILENCE, seconds_of
from houdi.features.workspace.paths import FILE, LAST_FILE, NAME, PATH
from houdi.spanish.hearing import Utterance
from houdi_common.ports import Json
from houdi_common.text import fold

_WARN = (
    r"(?:avisame|avisa|avisenme|alertame|notificame|me avisas|hazme saber|haceme saber|escribeme|escribime"
    r"|(?:echame|pegame) un grito"
    r"|(?:mandame|enviame) (?:un mensaje|un aviso|una alerta))(?: (?:de inmediato|enseguida|altiro|al tiro|al toque))?"
)
_WATCH = r"(?:vigila|vigilame|monitorea|monitoreame)"
_CHECK = r"(?:revisa|chequea|checa|verifica|comprueba|fijate|vigila|monitorea)"
_IS_UP = r"(?:(?:este|siga) (?:arriba|andando|funcionando|corriendo|en linea|activ[oa])|responda|funcione)"
_IF = r"(?:si|cuando|en cuanto|apenas)"
_UNIT = r"(?:s|segs?|segundos?|m|mins?|minutos?|h|hs|hrs?|horas?|d|dias?|semanas?)"
_COUNT = r"(?:\d{1,6}(?:[.,]\d+)? ?|cuarto de |[a-z]+ (?:y [a-z]+ )?)"
_INTERVAL = (
    r"(?:revisa(?:ndo|lo)? |checa(?:ndo)? |chequea(?:ndo)? )?"
    rf"cada (?P<length>(?P<count>{_COUNT})?{_UNIT}(?: y (?:medi[oa]|cuarto|{_COUNT}{_UNIT}))?)"
)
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
    r"|dej[ae] de (?:correr|andar|funcionar|jalar|responder)|no esta (?:corriendo|activo|andando))"
)
_NOT_A_PROCESS = (
    r"(?!(?:internet|wifi|algo|alguien|eso|esto|todo|bitcoin|dolar|luz|mama|papa|abuel[oa]|whatsapp|instagram)\b)"
)
_WELL_KNOWN = r"(?:nginx|apache2?|mysql|mariadb|postgres(?:ql)?|redis|mongo(?:db)?|docker|caddy|sshd?|cron|node)"
"""With an article, only these are surely programs: "el nginx", but not "el sistema"."""
_PROCESS = (
    rf"(?:(?:el )?(?:proceso|script|(?P<service>servicio)) (?:de )?|el (?={_WELL_KNOWN}\b))?"
    rf"{_NOT_A_PROCESS}(?P<target>[a-z][\w.@-]*)"
)
_FILE = rf"(?:(?P<it>(?:este|ese) archivo)|(?:(?:el )?archivo|la carpeta) (?P<named>{NAME})|(?P<target>{PATH}))"
_CHANGES = r"(?:cambi[ae]|se modifi(?:ca|que))"
_COMMAND = r"(?:la salida de |el comando )?(?P<target>`[^`]+`|\"[^\"]+\"|“[^”]+”|«[^»]+»)"
_USE = r"(?:el (?:uso|consumo) del? )?(?:el |la |mi )?"
_DISK = r"disco(?: duro)?(?: (?:de )?(?P<target>/\S*))?(?: del servidor)?"
_FULL = "90"
"""The percentage from which a disk "se llena"."""
_NOT_A_DOMAIN = r"(?:py|js|mjs|cjs|ts|sh|php|jar|rb|pl|exe|dll|bin|service|socket|timer|log|txt|ya?ml|json|conf|csv|md)"
_DOMAIN = rf"(?:(?:[\w-]+\.)+(?:(?:com|net|org|gov|edu)\.py|(?!{_NOT_A_DOMAIN}\b)[a-z]{{2,24}}))"
_MACHINE = rf"(?:{_DOMAIN}|localhost|\d+\.\d+\.\d+\.\d+)"
_A_SITE = r"(?:(?:el|la|mi|nuestr[oa]) )?(?:sitio|pagina|web|url|dominio|api|tienda)(?: web)?,? (?:de )?"
_URL = r"(?:https?://\S*[^\s,]|" + _MACHINE + r"(?:(?::\d+)?/[^\s,]*)?)"
_SITE = rf"(?:{_A_SITE})?(?P<target>{_URL})"
_PORT = (
    rf"(?:(?:el )?puerto (?P<port>\d+)(?: (?:de|en) (?P<machine>{_MACHINE}))?"
    r"|(?:(?:el )?puerto )?(?P<target>[\w.-]+:\d+))"
)
_DOWN = (
    rf"(?:{_FALLS}|no (?:respond[ae]|contest[ae]|carga|abre|anda|funcion[ae]|escucha|est[ae] (?:sano|disponible))"
    r"|fall[ae]|est[ae] (?:caid[oa]|cerrado|abajo)|(?:da|devuelve|tira) (?:un )?error|se cierr[ae]"
    r"|dej[ae] de (?:escuchar|cargar|contestar)|(?:se pone|est[ae]) unhealthy)"
)
_ANSWERS = r"(?:da|devuelve|responde(?: con)?|tira) (?:un )?(?:(?:error|estado|codigo) )?"
_APPEARS = r"(?:aparece|aparezca|sale|salga|hay|haya)"
_TEXT = r"(?:(?:el texto|la palabra|la frase) )?(?:(?P<errors>errores)|(?P<value>\S+|\"[^\"]+\"|“[^”]+”|«[^»]+»))"
_DELAY = r"(?P<slow>\d{1,5}(?:[.,]\d+)?) ?(?P<slow_unit>ms|s|seg|segundos?)"
_SLOW = rf"(?:tard[ae]|demor[ae]) mas de {_DELAY}(?: en (?:responder|cargar))?"
_CERTIFICATE = (
    r"(?:el )?(?:vencimiento del )?(?:certificado(?: ssl| tls| https)?|ssl) (?:de )?"
    rf"(?P<target>(?:https://)?{_MACHINE}(?::\d+)?/?)"
)
_EXPIRES = r"(?:(?:esta|este) por |va(?:ya)? a |se )?(?:ven[cz]|expir|caduqu?|caduc)(?:a|e|ar|er)(?:se)?(?: pronto)?"
_CONTAINER = r"(?:el )?(?:contenedor|container)(?: de docker)? (?:de )?(?P<target>[a-z0-9][\w.-]*)"
_LOG = (
    r"(?:(?:el|los) (?:logs?|registros?) (?:del? )?(?:(?:servicio|contenedor|archivo) )?(?P<named>[\w~/.@-]+)"
    rf"|(?:el archivo )?(?P<target>{PATH}))"
)
_SURELY_A_LOG = r"(?=(?:el|los) (?:log|registro)|\S+\.log |/var/log/)"
_JOB = (
    r"(?:(?:el|la|mi) )?(?:(?:cron|job|script|tarea|latido) (?:del? )?(?P<named>[\w.-]+)"
    r"|(?P<target>(?:backup|respaldo|copia|cron|sincronizacion|dump)"
    r"(?: de la base de datos| (?:del?|de la) [\w.-]+| nocturn[oa]| diari[oa])?))"
)
_DOES_NOT_RUN = r"(?:no (?:corre|se ejecuta|se hace|llega|avisa|termina|llama|reporta)|deja de (?:correr|ejecutarse))"
_SCHEDULE = r"(?: (?P<when>.+))?"

_CONDITIONS = (
    ("certificate", "fails", rf"{_CERTIFICATE} {_EXPIRES}"),
    ("certificate", "fails", rf"{_EXPIRES} {_CERTIFICATE}"),
    ("port", "fails", rf"{_PORT} {_DOWN}"),
    ("port", "fails", rf"{_DOWN} {_PORT}"),
    ("http", "fails", rf"{_SITE} (?:{_DOWN}(?: o {_DOWN})?|(?:{_DOWN} o )?{_SLOW})"),
    ("http", "fails", rf"{_SITE} (?:no (?:dice|contiene|muestra)|deja de (?:decir|mostrar)) {_TEXT}"),
    ("http", "fails", rf"en {_SITE} no (?:aparece|sale|dice) {_TEXT}"),
    ("http", "fails", rf"{_SITE} (?:{_ANSWERS}[45]\d\d|no {_ANSWERS}(?P<status>[1-5]\d\d))"),
    ("http", "fails", rf"{_DOWN} {_SITE}"),
    ("container", "fails", rf"{_CONTAINER} (?:{_DOWN}|se reinicia)"),
    ("container", "fails", rf"{_DOWN} {_CONTAINER}"),
    ("log", "contains", rf"{_APPEARS} (?:un |algun )?{_TEXT} en {_LOG}"),
    ("log", "contains", rf"(?:en )?{_LOG} {_APPEARS} (?:un |algun )?{_TEXT}"),
    ("log", "contains", rf"{_SURELY_A_LOG}{_LOG} (?:dicen?|contienen?|muestran?|tienen?) {_TEXT}"),
    ("heartbeat", "fails", rf"{_JOB} {_DOES_NOT_RUN}{_SCHEDULE}"),
    ("heartbeat", "fails", rf"{_DOES_NOT_RUN} {_JOB}{_SCHEDULE}"),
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
    ("certificate", "fails", _CERTIFICATE),
    ("port", "fails", _PORT),
    ("http", "fails", rf"(?={_A_SITE}|https?://|{_DOMAIN}$){_SITE}"),
    ("container", "fails", _CONTAINER),
    ("file", "changes", _FILE),
    ("process", "fails", rf"(?=el (?:proceso|servicio) |(?:el )?{_WELL_KNOWN}$){_PROCESS}"),
)
"""After "vigila", where the condition goes without saying."""
_KINDS = {
    "http": "http",
    "https": "http",
    "url": "http",
    "sitio": "http",
    "puerto": "port",
    "tcp": "port",
    "certificado": "certificate",
    "servicio": "unit",
    "contenedor": "container",
    "proceso": "process",
    "log": "log",
    "latido": "heartbeat",
}
_WHICH = r"la vigilancia (?:(?=\d\w*$)|de )(?P<id>\S+)"
_QUOTED_OR_BARE = r"\"[^\"]+\"|“[^”]+”|«[^»]+»|`[^`]+`|'[^']+'|\S+"
_UNASKED = r"(?: de nuevo| solo| automaticamente)?"
_RESTART_IT = (
    r"(?:(?:reinicia|levanta|arranca|inicia)(?:l[oa]| el (?:servicio|contenedor)| (?P=name))"
    rf"|(?:vuelve|volve) a (?:levantar|arrancar|iniciar)l[oa]){_UNASKED}"
)


def hear(utterance: Utterance) -> Json | None:
    """ "Dime si…" asks about now, so only verbs of warning count."""
    # Compiling the conditions for any other sentence would slow every reminder's cold start.
    up = utterance.match(rf"{_CHECK} (?P<every>cada \S+(?: \w+)? )?que (?P<what>.+) {_IS_UP}(?P<rest> cada .+)?")
    if up and ("every" in up or "rest" in up or re.match(_WATCH, utterance.folded)):  # Or else it asks about now.
        utterance = replace(utterance, text=f"avisame {up.get('every', '')}si {up['what']} se cae{up.get('rest', '')}")
    if before := utterance.match(
        rf"{_WARN} antes (?:de )?que (?P<what>.+ (?:certificado|ssl) .+|el (?:certificado|ssl) .+)"
    ):
        utterance = replace(utterance, text=f"avisame si {before['what']}")
    if re.search(_WARN, utterance.folded) and re.search(rf"\b{_IF} ", utterance.folded):
        if split := utterance.match(rf"{_WATCH} (?P<what>.+?),? y {_WARN} {_IF} (?P<event>.+)"):
            utterance = replace(utterance, text=f"avisame si {split['what']} {split['event']}")
        return _read(utterance, rf"{_WARN},? {_IF} (?P<what>.+)", rf"{_IF} (?P<what>.+?),? {_WARN}")
    return _read(utterance, rf"{_WATCH} (?P<what>.+)") if re.match(_WATCH, utterance.folded) else None


def read(utterance: Utterance) -> Json | None:
    """After `/watch add`, where the condition alone will do, or a kind and its target."""
    inside = utterance.match(r"(?P<before>.+?) desde (?:dentro|adentro)(?P<after>(?: cada .+)?)")
    if inside:
        utterance = replace(utterance, text=inside["before"] + inside.get("after", ""))
    args = _by_kind(utterance) or hear(utterance) or _read(utterance, rf"(?:{_IF} )?(?P<what>.+)")
    return args | {"from_inside": True} if args and inside else args


def _by_kind(utterance: Utterance) -> Json | None:
    """«http URL contiene TEXTO estado 200 cada 30 s»."""
    whole, every = _without_interval(utterance)
    found = whole.match(rf"(?P<kind>{'|'.join(_KINDS)})\s+(?P<target>{_QUOTED_OR_BARE})(?:\s+(?P<rest>.+))?")
    if found is None:
        return None
    subject, rest = _KINDS[found["kind"].lower()], replace(utterance, text=found.get("rest", ""))
    args = {"subject": subject, "target": _bare(found["target"]), **every}
    if subject == "heartbeat":
        return _named_heartbeat(utterance, args, rest.text)
    if subject == "http":
        rest, args = _page_options(rest, args)
    if subject in ("http", "log") and (text := rest.match(r"(?:que )?(?:contiene|contenga|dice) (?P<value>.+)")):
        return args | {"value": _bare(text["value"])}
    return None if rest.text else args


def _page_options(rest: Utterance, args: Json) -> tuple[Utterance, Json]:
    """They may stand before its text or after it, but not inside."""
    option = rf"(?:estado (?P<status>\d+)|(?:lento|(?:tarda|demora) mas de) {_DELAY})"
    while found := rest.match(rf"{option}(?: (?P<left>.+))?") or rest.match(rf"(?P<left>.+) {option}"):
        args |= {"status": found["status"]} if "status" in found else _slowness(found)
        rest = replace(rest, text=found.get("left", ""))
    return rest, args


def _slowness(found: dict[str, str]) -> Json:
    return {
        "slow_seconds": float(found["slow"].replace(",", ".")) / (1000 if found["slow_unit"].lower() == "ms" else 1)
    }


def _named_heartbeat(utterance: Utterance, args: Json, rest: str) -> Json:
    """Its name may have several words, and runs up to where its schedule begins."""
    begins = (
        r"(?:cada|tod[oa]s l[oa]s|los|a las?|entre semana|diari\w+|(?:de|el) (?:lun|mar|mie|jue|vie|sab|dom|\d)\w*)\b"
    )
    found = replace(utterance, text=rest).match(rf"(?P<more>.*?) ?\b(?P<when>{begins}.*)") or {"more": rest}
    name = f"{args['target']} {found.get('more', '')}".strip()
    return args | {"target": name} | ({"when": found["when"]} if "when" in found else {})


def _read(utterance: Utterance, *frames: str) -> Json | None:
    utterance, every = _without_interval(utterance)
    if (framed := next(filter(None, map(utterance.match, frames)), None)) is None:
        return None
    what, within = _without_interval(replace(utterance, text=framed["what"]))
    conditions = _WATCHED if re.match(_WATCH, utterance.folded) else _CONDITIONS
    for subject, condition, pattern in conditions:
        if (found := what.match(pattern)) is None:
            continue
        if "it" in found and utterance.focus != FILE:
            return None
        args = {"subject": subject, "target": _target(found), "condition": "below" if "below" in found else condition}
        args |= {"value": _value(found), **every, **within}
        if negative := re.findall(r"\bno \w+", what.folded):
            args["symptom"] = negative[0]
        if subject == "heartbeat":
            return _with_schedule(args, found.get("when", ""), utterance)
        if "status" in found:
            args["status"] = found["status"]
        if "service" in found or (subject == "process" and args["target"].endswith(".service")):
            return args | {"subject": "unit", "or_process": True}
        return args | _slowness(found) if "slow" in found else args
    return None


def _bare(text: str) -> str:
    return unquote(text).strip("`")


def _target(found: dict[str, str]) -> str:
    if "port" in found:
        return f"{found.get('machine', 'localhost')}:{found['port']}"
    return LAST_FILE if "it" in found else _bare(found.get("target") or found.get("named", ""))


def _value(found: dict[str, str]) -> str:
    if "free" in found:
        return str(100 - int(found["free"]))
    if "errors" in found:
        return "error"
    return _FULL if "full" in found else unquote(found.get("value", ""))


def _with_schedule(args: Json, when: str, utterance: Utterance) -> Json | None:
    from houdi.spanish import times
    from houdi.spanish.parts import Unclear

    if not when:
        return args if "every_seconds" in args else None
    with suppress(Unclear):
        return args | {"when": when} if times.read(when, utterance.now, whole=True).repeat else None
    return None


def _without_interval(utterance: Utterance) -> tuple[Utterance, Json]:
    """It may close the sentence, open it, or follow its verb."""
    found = utterance.match(rf"(?P<before>.+?),? {_INTERVAL}") or utterance.match(
        rf"(?P<before>{_WARN} )?{_INTERVAL},? (?P<after>.+)"
    )
    if found is None:
        return utterance, {}
    length = "1 " * (fold(found.get("count", "")) in ("", "cuarto de ")) + re.sub(
        r"(?i)(?<=[\d ])d$", " días", found["length"]
    )
    if not (seconds := seconds_of(length, utterance.now.replace(second=0, microsecond=0))):
        return utterance, {}
    return replace(utterance, text=found.get("before", "") + found.get("after", "")), {"every_seconds": seconds}


def hear_restart(utterance: Utterance) -> Json | None:
    """«Si nginx se cae, reinícialo». «El router» is no service, unless it is called one."""
    if not re.search(r"reinici|levanta|arranca|inicia", utterance.folded):
        return None
    name = (
        rf"(?:(?:el )?(?:(?P<container>contenedor)|servicio) (?:de )?|el (?={_WELL_KNOWN}\b)|(?!el |la |mi ))"
        rf"{_NOT_A_PROCESS}(?P<name>[a-z][\w.@-]*)"
    )
    first, then = rf"(?:{_WARN} y )?", rf"(?:,? y {_WARN})?"
    found = (
        utterance.match(rf"{_IF} {name} {_DOWN},? {first}{_RESTART_IT}{then}")
        or utterance.match(rf"{_IF} {_DOWN} {name},? {first}{_RESTART_IT}{then}")
        or utterance.match(rf"(?:reinicia|levanta) {name}{_UNASKED},? (?:{_IF}|cada vez que) {_DOWN}{then}")
    )
    return found and {"name": found["name"], "container": "container" in found}


def hear_pause(utterance: Utterance) -> Json | None:
    found = utterance.match(rf"(?:(?P<pause>pausa)|reanuda|retoma|reactiva) {_WHICH}")
    return None if found is None else {"id": found["id"], "paused": "pause" in found}


def hear_delete(utterance: Utterance) -> Json | None:
    return utterance.match(rf"(?:elimina|borra|quita|saca|cancela) {_WHICH}") or utterance.match(
        rf"deja de (?:vigilar|monitorear) (?:{_A_SITE}|el (?:servicio|contenedor|proceso) |(?={_URL}$|{_WELL_KNOWN}$))"
        r"(?P<id>\S+)"
    )


def hear_mute(utterance: Utterance) -> Json | None:
    named = r"la vigilancia (?:de )?|las alertas de "
    found = utterance.match(rf"{SILENCE} (?:{named}|(?=(?:{_WELL_KNOWN}|{_DOMAIN}) ))(?P<id>\S+) {FOR_A_WHILE}")
    return found if found and seconds_of(found["length"], utterance.now) else None
