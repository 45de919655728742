"""How people ask for the check-up and its questions."""

from houdi.features.checkup.logs import SYSTEM
from houdi.spanish.hearing import Utterance, matching
from houdi_common.ports import Json

_MACHINE = (
    r"(?:(?:el|la|mi|este|esta) )?(?:servidor|server|maquina|equipo|compu|computador|computadora|ordenador|pc|sistema"
    r"|host|vps|vm|raspberry|tarro)"
)
_THERE = rf"(?: (?:(?:en|de|a) |del |al ){_MACHINE})?(?: (?:ahora|ahorita|ahora mismo|en este momento))?"
_SHOW = (
    r"(?:(?:muestra|muestrame|mostra|mostrame|ensename|dime|decime|dame|pasame|tira|tirame|traeme|saca|sacame|echame"
    r"|ver|quiero ver|dejame ver|revisa|revisame|checa|checame|chequea|chequeame|mira|mirame|fijate(?: en)?|cacha"
    r"|cachai|cachate|sabes|verifica|lista|listame|cuales son|a ver) )?"
)
_WHICH = r"(?:que|cual|cuales|cuantos)"
_WHO = r"(?:quien|quienes|que|que cosa|que wea|que (?:es lo )?que|(?:que|cual) (?:proceso|programa|servicio|app))"

CHECKUP = matching(
    rf"(?:(?:haz|hazme|hazle|hace|haceme|hacele|corre|tirate|echale|dale|pegale|pegate|avientate) )?(?:una? |el |la )?"
    rf"(?:chequeo|checkup|check up|check-up|revision|revisada|checada|chequeada)(?: general| complet[oa])?"
    rf" (?:(?:de|a) |del |al ){_MACHINE}",
    r"(?:(?:haz|hazme|hace|haceme|corre) )?(?:un |el )?(?:checkup|check-up|chequeo (?:general|completo))",
    rf"(?:revisa|revisame|checa|chequea) (?:tod[oa] {_MACHINE}|{_MACHINE} (?:complet[oa]|enter[oa]|a fondo))",
)

_DOWN = (
    r"(?:caid[oa]s?|abajo|fallando|fallad[oa]s?|fallid[oa]s?|en falla|con (?:fallas?|error(?:es)?|problemas)"
    r"|muert[oa]s?|tirad[oa]s?|tronad[oa]s?|botad[oa]s?|rot[oa]s?|failed|down)"
)
_FELL = (
    r"(?:se (?:cayo|cayeron|murio|murieron|ha caido|han caido)|fall(?:o|a|an|aron)|(?:se )?tron(?:o|aron)"
    r"|guate(?:o|aron)|no (?:anda|jala|funciona|levanta|arranca)n?|no estan? (?:corriendo|andando|jalando|funcionando))"
)
_UNITS = r"(?:servicios?|unidad(?:es)?|demonios?)(?: de systemd)?"
SERVICES = matching(
    rf"{_SHOW}(?:{_WHICH} |los |las )?{_UNITS}(?: que)? (?:(?:(?:estan?|hay|tengo|andan?) )?{_DOWN}|{_FELL}){_THERE}",
    rf"{_SHOW}(?:si )?(?:hay|tengo|tenemos) (?:algun |alguna |algunos )?{_UNITS} (?:(?:que este )?{_DOWN}|que {_FELL})"
    rf"{_THERE}",
    rf"{_SHOW}(?:si )?(?:(?:{_FELL}|esta {_DOWN}) algun {_UNITS}|algun {_UNITS} (?:{_FELL}|(?:esta )?{_DOWN})){_THERE}",
)

_PORT = r"(?:el )?(?:puerto |port )(?P<port>\d{1,5})"
_HOLDS = (
    r"(?:(?:me |se )?(?:usa|ocupa|utiliza|tiene|agarro|tomo)(?: (?:tomado|ocupado|abierto|agarrado))?"
    r"|(?:me )?(?:esta|anda) (?:usando|ocupando|utilizando|agarrando|tomando)"
    r"|(?:escucha|corre|hay|anda|esta)(?: (?:escuchando|corriendo))? (?:en|por))"
)
_OPEN = r"(?:abiertos|escuchando|en escucha|en uso|ocupados)"
PORTS = matching(
    rf"{_SHOW}(?:{_WHO}|hay algo(?: que)?) {_HOLDS} {_PORT}{_THERE}",
    rf"{_SHOW}(?:{_WHO} (?:escucha|(?:esta|hay) escuchando)|hay algo escuchando) en el (?:puerto )?(?P<port>\d{{2,5}})"
    rf"{_THERE}",
    rf"{_SHOW}(?:si )?esta (?:ocupado|libre|en uso|tomado) {_PORT}{_THERE}",
    rf"{_SHOW}(?:si )?{_PORT} (?:esta (?:ocupado|libre|en uso|tomado)|quien lo (?:usa|ocupa|tiene)){_THERE}",
    rf"{_SHOW}(?:{_WHICH} |los )?puertos(?: que)?(?: (?:hay|estan|tengo|tiene|tenemos))? {_OPEN}"
    rf"(?: hay| tengo)?{_THERE}",
)

_FILLS = (
    r"(?:(?:me |se |se me )?(?:(?:esta|anda) (?:ocupando|llenando|comiendo|usando|consumiendo|chupando|morfando"
    r"|acabando|gastando)|ocupa|llena|lleno|come|comio|consume|chupa|morfa|acabo))"
)
_DISK = r"(?:el|mi) disco(?: duro| rigido)?"
_ROOM = rf"(?:(?:todo |tanto )?{_DISK}|(?:tanto|mas|todo el|el) disco|(?:tanto|mas|todo el|el) (?:espacio|lugar)"
SPACE = matching(
    rf"{_SHOW}(?:{_WHO}|que carpetas?|que archivos?) (?:mas )?{_FILLS}n? {_ROOM}(?: (?:en|de) {_DISK}| del disco"
    rf"| en disco| (?:(?:en|de) |del ){_MACHINE})){_THERE}",
    rf"{_SHOW}{_WHO} {_FILLS} (?:tanto|todo el) (?:espacio|lugar)",
    rf"{_SHOW}{_WHO} (?:ocupa mas|pesa mas|pesa tanto|mas ocupa|mas pesa) en {_DISK}{_THERE}",
    rf"{_SHOW}(?:{_WHO}|que carpetas?) (?:ocupan?|pesan?) (?:mas|tanto)(?: espacio| lugar)? en (?P<path>/[\w./-]*)",
    rf"{_SHOW}en que se (?:me )?(?:va|fue|esta yendo) (?:{_DISK}|el espacio (?:del|en) disco){_THERE}",
)

_CONTAINERS = r"(?:contenedores|containers|dockers)(?: (?:de )?(?:docker|podman))?"
_RUNNING = r"(?:corriendo|andando|activos|levantados|arriba|prendidos|jalando|funcionando|en ejecucion|corren|andan)"
CONTAINERS = matching(
    rf"{_SHOW}(?:{_WHICH} |(?:todos )?(?:los|mis) |(?:la )?lista de |(?:el )?estado de los )?{_CONTAINERS}"
    rf"(?: que)?(?: (?:hay|tengo|tenemos|tiene|estan))?(?: {_RUNNING})?{_THERE}",
    rf"{_SHOW}(?:como (?:estan|andan|van) (?:los|mis)|(?:si )?hay) {_CONTAINERS}(?: {_RUNNING})?{_THERE}",
    rf"{_SHOW}que (?:hay|tengo|esta) {_RUNNING} en docker{_THERE}",
)

_LOGS = rf"{_SHOW}(?:que dicen? |que hay en )?(?:los |el |unos )?(?:ultimos? )?(?:logs?|journal)"
_NOT_A_NAME = (
    r"(?:hoy|ayer|anoche|ahora|siempre|nuevo|antes|errores|error|accesos?|todos?|es[oae]|est[oae]|dia|mes|chat"
    r"|workspace|servicio|contenedor|sitio|proyecto|script|bot|houdi|auditoria|cambios|git)(?: |$)"
)
_WHOLE_SYSTEM = matching(rf"{_LOGS} (?:del|de) {_MACHINE}")
_NAMED = matching(
    rf"{_LOGS} (?:de|del) (?:(?:el )?(?:servicio|contenedor|container) (?:de )?)?"
    rf"(?!{_NOT_A_NAME})(?P<name>[a-z][\w@-]*(?:\.service)?|/[\w./-]+){_THERE}",
    rf"{_SHOW}(?:los |la )?(?:registros|bitacora) del (?:servicio|contenedor) (?:de )?(?P<name>[a-z][\w@-]*){_THERE}",
    rf"{_SHOW}(?:los |la )?(?:(?:registros|bitacora) del?|logs?) (?P<name>nginx|apache2?|docker|mysql|mariadb"
    rf"|postgres(?:ql)?|redis|sshd?|cron|kernel){_THERE}",
)


def logs(utterance: Utterance) -> Json | None:
    if _WHOLE_SYSTEM(utterance) is not None:
        return {"name": SYSTEM}
    found = _NAMED(utterance)
    return found if isinstance(found, dict) else None
