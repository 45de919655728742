"""Requests to list, open and mark mail."""

import re

from houdi.features.gmail.conversation import DRAFT, EVERY, MAIL
from houdi.features.gmail.phrases.words import INBOX, MANY, NAME, NUMBER, ONE, SHOW, SOMEONE, number_in, pointing
from houdi.spanish.hearing import Hear, Utterance
from houdi.spanish.leftovers import is_nearly_a_day
from houdi_common.limits import gmail as limits
from houdi_common.ports import Json
from houdi_common.text import fold

WHICH = r"(?P<which>.{1,50}?)"
IT = rf"(?:lo|la| {WHICH})"
"""Follows a verb: "borralo", "borra el 2"."""

_LONGEST = 200
_ARTICLES = ("el", "la", "los", "las", "de", "del")
_A_RELATION = (
    r"mi (?:jef[ea]|mama|papa|madre|padre|herman[oa]|hij[oa]|espos[oa]|marido|mujer|novi[oa]|pareja|ti[oa]|abuel[oa]"
    r"|soci[oa]|contador(?:a)?|abogad[oa])"
)
"""Known only if they are saved as a recipient by that name."""
_ARRIVED = (
    r"(?:yo |ya )?(?:me )?(?:tengo|hay|llego|llegaron|han? llegado|entro|entraron|cayo|cayeron|recibi|he recibido"
    r"|he tenido|ha entrado|tuve|se recibieron|se ha recibido|"
    r"mandaron|enviaron|han (?:mandado|enviado))"
)
_CHECK = (
    rf"(?:(?:{SHOW}|(?:quiero|necesito) saber|hazme saber|tengo que ver)(?: (?:en )?(?:mi|el|la) (?:{INBOX}"
    rf"|{ONE}))?(?: a ver| para ver| y ver"
    r"| por)? si )"
)
_OPENING = (
    rf"(?:(?P<asks>{_CHECK}?{_ARRIVED}|(?:{SHOW} )?(?:cuantos|que)|(?=algun)|alguien me (?:ha enviado|envio|mando)"
    rf"|me (?:ha enviado|envio|mando) alguien|quien me (?:ha enviado|envio|mando)(?= {MANY}))|{SHOW}|cuales son"
    r"|lista de|cuales(?= nuevos)|(?:hazme saber|informame|dime) (?:de|sobre)|como (?:esta|se ve)|estado de|"
    r"(?:que|algo) (?:hay |tengo )?(?:de )?(?:nuevo )?en)"
)
_HEAD = (
    rf"(?:{_OPENING}(?: |(?=algun)))?(?:todos )?(?:(?:el|la|los|mi|mis|un|algun|algunos|unos|cualquier) )?"
    rf"(?:(?P<count>{NUMBER}) )?(?:(?P<latest>ultimos"
    rf"|(?:mas )?recientes) )?(?:(?P<count2>{NUMBER}) )?(?P<new>nuevos? )?"
    rf"(?P<noun>{MANY}|{ONE}|{INBOX}|(?<=nuevos )mensajes|(?<=nuevo )mensaje|mensajes?(?= (?:nuevo|no leido"
    r"|sin leer)))(?P<rest>(?: .*)?)"
)
_QUALIFIERS: tuple[tuple[str, Json], ...] = (
    (
        r"no leidos?|sin (?:leer|abrir)|nuevos?|pendientes|(?:para|por) leer"
        r"|que (?:aun |todavia )?no (?:lei|(?:he|haya) leido)(?: aun| todavia)?",
        {"query": "is:unread"},
    ),
    (
        rf"(?:para ver |a ver |y (?:dime|ve|ver) )?si {_ARRIVED} (?:algo|algun {ONE}|{MANY}) nuevos?",
        {"query": "is:unread"},
    ),
    (rf"(?:para|por|en busca de) (?:nuevos {MANY}|{MANY} nuevos)", {"query": "is:unread"}),
    (r"destacados|con estrella", {"query": "is:starred"}),
    (r"(?:marcados? como )?importantes?|urgentes?|de alta prioridad", {"query": "is:important"}),
    (r"con (?:archivos? )?adjuntos?", {"query": "has:attachment"}),
    (r"enviados|que (?:envie|mande|he enviado)", {"query": "in:sent"}),
    (r"(?:de|en) (?:la )?papelera", {"query": "in:trash"}),
    (r"(?:de|en) (?:el )?spam", {"query": "in:spam"}),
    (r"(?:de |para |del dia de )?hoy|(?:de )?esta manana", {"period": "today"}),
    (r"(?:de )?ayer", {"period": "yesterday"}),
    (r"desde (?:ayer|anoche)", {"query": "newer_than:2d"}),
    (r"(?:del|en el) ultimo dia", {"query": "newer_than:1d"}),
    (r"(?:de|en) la ultima semana", {"query": "newer_than:7d"}),
    (rf"(?:de|en|durante) (?:la|las|los) ultim[oa]s? (?:(?P<span>{NUMBER}) )?(?P<unit>horas?|minutos|dias)", {}),
    (r"(?:de |para )?esta semana", {"period": "week"}),
    (r"ultimamente", {"query": "newer_than:7d"}),
    (
        rf"(?:que )?{_ARRIVED}|recibidos?|(?:mas )?recientes|reciente|(?:fueron )?recibidos|recientemente|rapidamente"
        r"|actuales|para mi|ahora(?: mismo)?|en (?:este|estos) momentos?|hasta ahora|todavia|ya|esperando"
        rf"|(?:en|de|a) (?:mi |la |el )?(?:(?:cuenta|carpeta) de )?(?:{INBOX}|{ONE})",
        {},
    ),
    (rf"(?:de parte de|de) (?P<sender>{SOMEONE}|{_A_RELATION})", {}),
    (r"(?:de la|del|de mi) (?P<sender>escuela|universidad|banco|sii|sat|colegio|contador)", {}),
    (
        rf"(?:sobre|acerca de|con (?:el )?asunto|con la palabra) (?:(?:el|la|los|las) )?(?P<topic>[\w-]+|{NAME})$",
        {},
    ),
)


def inbox(utterance: Utterance) -> Json | None:
    text = utterance.folded
    head = re.fullmatch(_HEAD, text) if len(text) <= _LONGEST else None
    if head is None:
        return None
    single = re.fullmatch(f"{ONE}|mensaje", head["noun"])
    if single and head.start("noun") == 0 and not head["rest"]:
        return None
    args = _qualified(utterance, head.start("rest"))
    if args is None:
        return None
    if single and not head["asks"]:
        # "El correo de Ana" is her address, or one message to open; "un correo nuevo" is one to write.
        asks_for_one = "sender" in args or re.search(r"\bun ", text[: head.start("noun")])
        if asks_for_one or (utterance.focus == MAIL and not head["rest"] and re.search(r"(?:lee|abr)\w* el ", text)):
            return None
    terms = [*args.pop("terms"), *(["is:unread"] if head["new"] else [])]
    if terms:
        args["query"] = " ".join(dict.fromkeys(terms))
    if count := head["count"] or head["count2"]:
        args["limit"] = number_in(count)
    return args if 1 <= args.get("limit", 1) <= limits.LISTED_MAILS else None


def _qualified(utterance: Utterance, place: int) -> Json | None:
    """The filters that make up all of the text from `place` on."""
    args: Json = {"terms": []}
    text = utterance.folded
    while place < len(text):
        tried = ((re.compile(rf" (?:{each[0]})(?= |$)").match(text, place), *each) for each in _QUALIFIERS)
        found, pattern, meaning = next((each for each in tried if each[0]), (None, "", {}))
        if found is None:
            return None
        place = found.end()
        typed = utterance.match(rf".{{{found.start()}}} (?:{pattern}).*") or {}
        if any(map(is_nearly_a_day, fold(typed.get("sender", "")).split())):
            return None
        if ("period" in meaning and "period" in args) or typed.keys() & args.keys():
            return None
        since = _since(utterance, typed.pop("span", ""), fold(typed.pop("unit"))) if "unit" in typed else None
        args["terms"] += filter(None, [meaning.get("query"), typed.pop("topic", None), since])
        args |= {**typed, **({"period": meaning["period"]} if "period" in meaning else {})}
    return args


def _since(utterance: Utterance, span: str, unit: str) -> str:
    """With no number, "los últimos días" are a few."""
    count = number_in(span) if span else 1 if unit == "hora" else 30 if unit == "minutos" else 6
    seconds = count * {"m": 60, "h": 3600, "d": 86_400}[unit[0]]
    return f"after:{utterance.now.timestamp() - seconds:.0f}"


def listing(utterance: Utterance) -> Json | None:
    if (found := inbox(utterance)) is not None or len(utterance.text) > _LONGEST:
        return found
    wrote, mail = (
        r"me (?:mando|envio|escribio|ha (?:mandado|enviado|escrito))",
        rf"(?:(?:un|algun) (?:nuevo )?{ONE}|(?:algunos )?{MANY})",
    )
    who, box = rf"(?P<sender>{SOMEONE}|{_A_RELATION})", rf"(?:(?:en|a) (?:mi|el|la)|al|en) (?:{INBOX}|{ONE})"
    for pattern in (rf"{wrote} {mail} {who}", rf"{wrote} {who} {mail}", rf"{who} (?:ya )?{wrote} {mail}"):
        if found := utterance.match(rf"{_CHECK}?(?:ya )?{pattern}(?P<rest> .+)?"):
            filters = _qualified(utterance, len(utterance.folded) - len(found.pop("rest", "")))
            if filters is not None and "sender" not in filters:
                query = " ".join(filters.pop("terms"))
                return found | filters | ({"query": query} if query else {})
    for pattern in (
        rf"{_CHECK}?(?:me )?(?:recibi|he recibido|llego|ha llegado) (?:alguna respuesta|algun mensaje"
        rf"|algo nuevo) de {who}",
        rf"{_CHECK}(?:ya )?(?:el|algun) {ONE} de {who} (?:ya )?(?:llego|ha llegado)",
        rf"(?:ha enviado|envio|ha mandado|mando) {who} {mail}(?: nuevos?)?(?: para mi)?",
    ):
        if found := utterance.match(pattern):
            return found
    if (
        utterance.match(
            rf"{_CHECK}?{_ARRIVED} (?:algo(?: nuevo)?|novedades|(?:algun )?(?:nuevos? )?mensajes?(?: nuevos?)?) {box}"
        )
        is not None
    ):
        return {"query": "is:unread"}
    search, topic = r"busca(?:r|me)?", r"(?P<topic>(?:el|la|los|las) [\w -]{3,60})"
    found = utterance.match(rf"{search} {box} {topic}") or utterance.match(rf"{search} {topic} {box}")
    found = found or utterance.match(rf"{search} (?:el {ONE}|(?:los )?{MANY}) (?:de |d(?=el )|con |sobre ){topic}")
    words = [word for word in found["topic"].split() if fold(word) not in _ARTICLES] if found else []
    return {"query": " ".join(words)} if words and re.fullmatch(NAME, fold(" ".join(words))) else None


def more(utterance: Utterance) -> Json | None:
    pattern = rf"(?:{SHOW} )?(?:mas(?: {MANY}| borradores)?|los (?:siguientes|que siguen)|(?:la )?siguiente pagina)"
    is_about_mail = utterance.listing in (MAIL, DRAFT) or re.search(MANY, utterance.folded)
    return utterance.match(pattern) if is_about_mail else None


def about(*patterns: str, kind: str = MAIL) -> Hear:
    return lambda utterance: pointing(utterance, patterns, kind)


def opening(utterance: Utterance) -> Json | None:
    if found := utterance.match(
        rf"{SHOW} el (?:ultimo {ONE}|{ONE} (?:mas )?reciente) de (?P<sender>{SOMEONE}|{_A_RELATION})"
    ):
        return found
    if utterance.match(rf"{SHOW} el ultimo {ONE} (?:no leido|sin leer)") is not None:
        return {"unread": True}
    if inbox(utterance) is not None:
        return None
    read = r"(?:leer?(?:me)?|abre|abri|abrir|que dice|de que (?:se )?trata)"
    if found := utterance.match(rf"{read} (?:el|mi) {ONE} de (?P<sender>{NAME}|{_A_RELATION})"):
        return None if any(map(is_nearly_a_day, fold(found["sender"]).split())) else found
    patterns = (
        r"(?:quien me (?:mando|envio)|de quien (?:es|recibi)|cual (?:es|fue|era) el asunto de"
        rf"|cuando (?:me )?llego) {WHICH}",
        rf"(?:{SHOW}|que dice|cual (?:es|fue)) {WHICH}(?: completo| entero)?",
        r"(?:lee|abre|abri|muestra|mostra)r?(?:me)?lo",
        r"(?P<which>(?:el |mi )?ultimo .{1,40}|(?:el )?(?:correo|mail) .{1,12}|el \S{1,8})",
    )
    return pointing(utterance, patterns)


def marking(*patterns: str, harmless: bool = False) -> Hear:
    """Also for several at once. What is `harmless` may take a whole list, or be asked for with nothing in view."""

    def hear(utterance: Utterance) -> Json | None:
        if re.match(r"\w+los\b|\w+ (?:como (?:no )?leidos )?(?:todos?|estos|esos)\b", utterance.folded):
            whole_list = any(re.fullmatch(r"todos?|estos|esos|", which) for which in _objects(utterance, patterns))
            return {"message": EVERY} if whole_list and harmless and utterance.listing == MAIL else None
        for which in _objects(utterance, patterns):
            several = re.fullmatch(rf"(?:el|los)(?P<noun> {ONE}| {MANY})? \d+(?:(?:,| y)(?: el)? \d+)+", which)
            if several and (several["noun"] or utterance.listing == MAIL):
                return {"message": ",".join(re.findall(r"\d+", which))}
            if harmless and not (which or utterance.focus):
                return {"message": ""}
        return pointing(utterance, patterns)

    return hear


def _objects(utterance: Utterance, patterns: tuple[str, ...]) -> list[str]:
    return [fold(found.get("which", "")) for found in map(utterance.match, patterns) if found is not None]


_MARK = r"(?:marca|marcar|marcame|deja|dejar|pon|pone|poner)"
_DELETE = r"(?:borra|elimina)(?:r|me)?"
_MOVE = r"(?:manda|envia|mueve|move|tira|bota|pasa|echa)(?:r|me)?"

thread = about(
    rf"{SHOW} (?:todo |toda )?(?:el hilo|la conversacion|la cadena)(?: complet[oa]| enter[oa])? "
    rf"(?:de |d(?=el )){WHICH}",
    rf"{SHOW} (?:todo )?el hilo(?: completo| entero)?",
)
save = about(
    r"(?:guarda|descarga|baja)(?:r|me)? (?:los (?:archivos )?adjuntos|el (?:archivo )?adjunto)"
    rf"(?: (?:de |d(?=el )){WHICH})?(?: en el workspace)?"
)
_THEM = rf"(?:los(?: todos)?|{IT})"
mark_read = marking(rf"{_MARK}{_THEM} (?:como )?leidos?", rf"{_MARK} como leidos?(?: {WHICH})?", harmless=True)
mark_unread = marking(
    rf"{_MARK}{_THEM} (?:como )?(?:no leidos?|sin leer)", rf"{_MARK} como no leidos?(?: {WHICH})?", harmless=True
)
star = marking(
    rf"destaca(?:r|me)?{IT}",
    rf"{_MARK}{IT} (?:con (?:una )?estrella|como (?:destacado|favorito))",
    rf"(?:ponle|ponele|ponerle) (?:una )?estrella(?: {WHICH})?",
)
unstar = marking(rf"(?:quita|saca)r?(?:le)? (?:la estrella|el destacado)(?: (?:de |d(?=el ))?{WHICH})?")
trash = marking(rf"{_DELETE}{IT}", rf"{_MOVE}{IT} a la (?:papelera|basura)", rf"{_MOVE} a la papelera {WHICH}")
untrash = marking(rf"(?:recupera|restaura)(?:r|me)?{IT}(?: de la papelera)?", rf"saca(?:r|me)?{IT} de la papelera")
archive = marking(rf"archiva(?:r|me)?{IT}")
read_draft = about(rf"(?:{SHOW}|que dice) {WHICH}", kind=DRAFT)
delete_draft = about(rf"(?:{_DELETE}|descartar?){IT}", kind=DRAFT)
send_draft = about(rf"(?:envia|manda)r?{IT}", kind=DRAFT)
