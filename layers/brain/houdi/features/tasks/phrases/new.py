"""Hearing a request for a new reminder, alarm or scheduled instruction."""

import re
import unicodedata
from contextlib import suppress

from houdi.actions.slash import COMMAND, unquote
from houdi.spanish import leftovers, noise, times
from houdi.spanish.finding import Found, find, is_coming
from houdi.spanish.hearing import Missing, Utterance
from houdi.spanish.parts import Unclear
from houdi.spanish.words import folded
from houdi_common.limits import schedule as limits
from houdi_common.ports import Json

_REMIND = (
    r"(?:recuerda|recorda|recordar|recuerde|acuerda|acorda|acordar|avisa|avisar|avise|notifica|alerta"
    r"|recurda|rekorda|rekuerda|recuedra|recueda) ?me"
    r"|(?:haz|has|hace|hacer)me (?:acordar|acuerdo|recordar)|me (?:haces|haci|harias) (?:acordar|acuerdo|recordar)"
    r"|me (?:recuerdas|recordas|recordai|acuerdas|acordas|acordai|avisas|avisai|recordarias|avisarias|recordaras)"
    r"|(?:me )?(?:puedes|podes|podrias|podis?) (?:recordar|avisar|acordar|hacer acordar)(?:me)?"
    r"|(?:(?:quiero|necesito|ocupo|quisiera|me gustaria) )?que me (?:recuerdes|avises|hagas acordar)"
    r"|(?:no (?:te )?olvides|acordate|acuerdate|recuerda)(?: de)? (?:recordar|avisar)me|(?:echa|pega)me un grito"
    r"|chiflame|no me dejes olvidar(?:me)?|que no se me (?:olvide|pase)|no dejes que (?:se )?me olvide"
    r"|ayudame a (?:recordar|acordarme)|tengo que acordarme"
)
_NOTE = r"(?:agenda|agendar|anota|apunta)(?:me)?|recuerda|recorda|recordar|avisar|acordate|acuerdate"
_MAKE = (
    r"(?:(?:me )?(?:crea|pon|pone|programa|agenda|agrega|anade|anadi|configura|establece|fija|activa|arma|haz|hace|deja"
    r"|anota|apunta|coloca|setea|mete|suma|inicia|manda|envia|tira|pega|prepara|organiza|ajusta|enciende|encende"
    r"|prende)(?:r|s)?(?:me)?|(?:comienza|empieza|arranca)(?= un (?:temporizador|timer|cronometro))"
    r"|quiero|quisiera|me gustaria|necesito(?: de)?|ocupo|dame"
    r"|(?:haz|hace) sonar|(?:(?:quiero|necesito|haz|hace) )?que suene)"
)
_THING = (
    r"(?:(?:un|una|el|la|mi|otro|otra) )?(?:(?:nuev|segund)[oa] )?(?:(?:llamada|reloj) (?:de )?(?=despertador))?"
    r"(?:alarma (?:de )?(?=recordatorio))?(?P<thing>recordatorio|tarea|aviso|alerta|alarma|notificacion"
    r"|despertador|temporizador|timer|cronometro|cuenta regresiva)(?: nuev[oa])?"
)
_WAKE = (
    r"(?:despierta|desperta|despertar|levanta)me|me (?:despiertas|despertas|despertai)"
    r"|(?:(?:quiero|necesito) )?que me despiertes"
    r"|necesito (?:despertar|levantar)me(?=.* a las? )"
    r"|(?:acordate|acuerdate|asegurate|no (?:te )?olvides)(?: de)? despertarme"
)
_REQUEST = (
    rf"(?P<before>.{{0,80}}?[ ,])??(?:(?P<remind>{_REMIND})|(?P<wake>{_WAKE})"
    rf"|(?P<make>{_MAKE} )?{_THING}|(?P<note>{_NOTE}))(?P<after>[ ,:].*)?"
)
_AFTERWARDS = (
    r"(?:(?:tengo|hay) que |debo )(?P<before>[^,.;]+)[,.;]? (?:recuerdamelo|recordamelo|acuerdamelo"
    r"|avisame|haceme acordar)(?P<after> .+)"
)
_DUTY = (
    r"(?P<before>[^,.;]{1,60}? )??(?:yo )?(?:(?:tengo|hay) que|debo|tengo) (?P<after>[^,.;]+?)[,.;]? (?:me )?(?:puedes "
    r"|podes )?"
    r"(?:(?:recuerda|recorda|acuerda|recordar)me(?:lo)?|avisame|haceme acordar|(?:anota|agenda|apunta)(?:me)?lo"
    r"|(?:ponme|pon|enviame|mandame|crea) un recordatorio|(?:pon|guarda|agrega|anade)r?(?:lo| eso)? (?:en|a) (?:mi"
    r"|el) calendario)"
)
_DATED_FACT = (
    r"(?:recuerda|recorda|acordate|acuerdate|no (?:te )?olvides|(?:que )?no se te olvide|tene? (?:en cuenta|presente)"
    r"|(?:anota|apunta)(?:te|me)?)(?: de)? (?:que|q) (?P<fact>.+)"
)
EVENT = (
    r"(?:cita|reunion|junta|evento|turno|compromiso|almuerzo|comida|cena|fiesta|entrevista|clase|quedada|videollamada"
    r"|llamada|boda|cumpleanos|aniversario|conferencia|concierto|partido|viaje|visita|consulta|examen|entrenamiento)"
)
CALENDAR = r"(?:calendario|agenda)"
_IN_THE_CALENDAR = rf"(?:(?:a|en) (?:mi|el|la)|al) (?:{CALENDAR}|recordatorios)"
_BOOK = (
    r"(?:me )?(?:programa|agenda|agrega|anade|anadi|anota|apunta|crea|pon|pone|fija|establece|marca|guarda|organiza"
    r"|prepara|inclui|incluye|escribe|mete|coloca)r?(?:me)?"
)
_A_NEW_EVENT = r"(?i)^(?:una? )?(?:nuev[oa] )?(?:evento(?: de| para| llamado)? (?!con |en ))?"
_NAMES_NO_EVENT = re.compile(
    r"evento|solo|algo|(?:google|es|que|con|tengo|est[eo]|es[eo])\b.*|.*\b(?:tod[oa]s?|hoy)\b.*"
)
_LEAD = re.compile(
    r"(?:[\s,:;.-]+|(?:de |para )?(?:que|q|k) (?:diga|(?:tengo|hay) (?:que|q|k)|debo|necesito)\b|(?:para )?"
    r"(?:recordar|avisar)me\b|tengo (?:que|q|k)\b"
    r"|con el (?:texto|titulo|nombre)\b|(?:de|para|pa(?= )|d|que|q|k|ke|qe|qu|qeu|uqe|bueno|sobre|acerca de|por favor"
    r"|porfa|nomas)\b(?! nada)"
    r"|(?:ahorita|al ?tiro|al toque|luego(?! de))\b)*"
)
_TRAIL = re.compile(
    r"(?:[\s,;:]+(?:para|del?|por favor|porfa|que|(?<!que hora )(?<!que dia )(?<!quien )(?:es|son)))*[\s,;:]*$"
)
_NO_TITLE = re.compile(r"(?:al?|y|pero) |(?:del|eso|esto|aquello|lo mismo)$")
"""It is for somebody else, the sentence goes on, or it names nothing: "manda un aviso a Pedro", "recuérdame eso"."""
_BOOKING = re.compile(
    r"(?:reservar|(?:sacar|pedir|agendar|comprar|conseguir) (?:\w+ )?(?:hora|turno|cita|entrada|pasaje|boleto)s?)\b"
)
_INFINITIVE = re.compile(rf"(?:no )?{leftovers.INFINITIVE}")
_LABEL = re.compile(rf"(?:para|pa|del|de (?:la|los|las)|que|con el|llamada) |[\"«“]|{leftovers.INFINITIVE}")
"""How an alarm's name starts. Any other word beside its time is likelier a part of the time."""
_QUESTION = re.compile(
    r"(?:cual(?:es)?|como|donde|quien|cuant[oa]s?|cuando|si|apenas|en cuanto|por que|a que|lo que|cada vez)\b"
)
_SECOND_REQUEST = re.compile(
    rf"(?:\by|[,;.]|\bdespues|\bluego|\btambien) (?:{_REMIND}|{_WAKE}|{_MAKE} {_THING}|dime|decime"
    r"|muestrame|mostrame|ejecuta|borra|elimina|cancela|lista|busca|manda|envia)\b"
    rf"|\w(?<!para) (?:{_REMIND}|dime|decime|dame|muestrame|mostrame|pasame|ponme|fijate|que (?:tareas|clima))\b"
    r"|\w(?<!\bque)(?<!\bsi)(?<!\bse)(?<!\bla)(?<!\bno) (?:borra|elimina|cancela|ejecuta|checa|chequea|revisa)"
    r" (?:el|las?|los|mis?) |\by (?:va a|como esta)\b"
    r"|(?<!r )\bsi (?:llueve|no|hay|hace|esta)\b|(?:^|\W\W)por (?:correo|mail|email)\b"
)
_ORDER = re.compile(
    r"(?:dime|decime|muestrame|mostrame|dame|cuentame|contame|informame|resumeme|resumime|mandame"
    r"|enviame|pasame(?! a \w+r\b)|ejecuta|ejecutame)\b"
    r"|(?:revisa|chequea|checa|verifica|comprueba|fijate|consulta|busca|corre|lista|reinicia|haz|hace"
    r"|mira)(?:me)?\b.*\b(?:servidor|disco|memoria"
    r"|cpu|procesos?|servicios?|logs?|nginx|docker|backup|respaldo|script|comando|workspace|noticias"
    r"|clima|web|sitio|ping|uptime|dolar|mi correo|mis correos)\b",
    re.DOTALL,
)
_MAIL = re.compile(r"\b(?:manda|envia)(?:me)?\b.*(?:\b(?:correo|e?mail)\b|@)", re.DOTALL)
_SIREN = re.compile(
    r"(?:^|\bdel? )(?:(?:el|la|mi) )?(?:auto|coche|carro|camioneta|moto|casa|depto|depa|departamento|oficina|local"
    r"|negocio|tienda"
    r"|bodega|galpon|garaje|cochera|puerta|seguridad|incendios?|humo|antirrobo|perimetral|vecinal)$"
)
_ALARM_TITLES = {"alarma": "Alarma", "despertador": "Despertar", "temporizador": "Temporizador"}
_ALARM_TITLES |= dict.fromkeys(("timer", "cronometro", "cuenta regresiva"), "Temporizador")


def is_instruction(detail: str) -> bool:
    """Whether it tells Houdi to do something, rather than naming what the person must do."""
    return bool(COMMAND.match(detail) or _ORDER.match(folded(detail)))


def is_a_siren(words: str) -> bool:
    """What "la alarma del auto" names is a device, which Houdi could only reach by a command."""
    return _SIREN.search(words) is not None


def as_title(rest: str) -> str:
    """Without the words that tied it to the request."""
    words = folded(rest)
    lead, trail = _LEAD.match(words), _TRAIL.search(words, max(len(words) - 40, 0))
    title = rest[lead.end() if lead else 0 : trail.start() if trail else None]
    return unquote(re.sub(r"^del (?=[^\W\d])", "el ", title))


def hear(utterance: Utterance) -> Json | Missing | None:
    if len(utterance.text) > limits.TIME_TEXT_CHARS:
        return None
    try:
        if said := utterance.match(_AFTERWARDS):
            return _reminder(utterance, {"remind": "yes", "after": f"{said['after']}, {said['before']}"})
        if said := utterance.match(_DUTY):
            return _reminder(utterance, {"remind": "yes", **said})
        said = utterance.match(_REQUEST)
        asked = _reminder(utterance, said) if said else None
        return asked or _dated_fact(utterance) or _appointment(utterance) or _instruction(utterance)
    except Unclear:
        return None


def says_a_time(utterance: Utterance) -> bool:
    with suppress(Unclear):
        return bool(times.parts_of(utterance.text, whole=True))
    return False


def _reminder(utterance: Utterance, said: dict[str, str]) -> Json | Missing | None:
    thing = "despertador" if "wake" in said else folded(said.get("thing", ""))
    before, after = said.get("before", "").strip(" ,"), said.get("after", "").strip(" ,:")
    if before:
        times.parts_of(before, whole=True)
    if thing:
        after = re.sub(r"(?i)^(?:recurrente|repetitiv[oa]) (?=.*\b(?:cada|los|todas) )", "", after)
        after = re.sub(
            r"(?i)^diari[oa]\b", "todos los días", re.sub(r"(?i)^(semanal|mensual|anual)\b", r"\1mente", after)
        )
    if thing in _ALARM_TITLES:
        after = re.sub(
            r"(?i)^(?:de|por|para|a|con) (?=(?:\S+ ){1,3}(?:min|seg|hora))(?!las? |dentro |en |cada )", "en ", after
        )
        after = re.sub(r"(?i)^(?:configurada |programada |puesta )?(?:para|por) (?=cada )", "", after)
    after = re.sub(rf"(?i) {_IN_THE_CALENDAR}$|^para m[ií](?: (?=a las?|para|el|en|ma)|$)", "", after)
    text = noise.without_noise(f"{before}, {after}" if before else after)
    found = find(text)
    if found and _belongs_to_the_title(found):
        found = None
    rest = found.rest if found else text
    if found and found.after:  # "La reunión de mañana con Ana" loses its "de" with its day.
        rest = f"{re.sub(r'(?i) del?$', '', found.before)} {found.after}".strip()
    title = as_title(rest)
    if _asks_something_else(rest, title) or not _is_plainly_a_request(said, thing, found, title):
        return None
    unlabelled = thing in _ALARM_TITLES and title and not _LABEL.match(folded(rest))
    if unlabelled or leftovers.is_doubtful(text, found, title):
        return None
    args: Json = {"title": title, "execute": thing == "tarea" and is_instruction(title)}
    if thing in _ALARM_TITLES:
        name = _ALARM_TITLES[thing]
        args |= {"title": f"{name}: {title}" if title else name, "purpose": times.purpose_of(f"{name} {title}")}
    if found is None:
        question = "¿Para qué hora?" if thing in _ALARM_TITLES else "¿Cuándo te lo recuerdo?"
        if not args["title"]:
            return Missing(args, "when", "¿Qué te recuerdo, y cuándo?", _says_what_and_when)
        return Missing(args, "when", question, says_a_time, continues=True)
    return _with_time(utterance, args, found, needs_hour=thing in _ALARM_TITLES)


def _dated_fact(utterance: Utterance) -> Json | None:
    """ "Acuérdate que el martes vence la luz" is of no use as a note: nothing would ring."""
    said = utterance.match(_DATED_FACT)
    found = find(said["fact"]) if said else None
    if not (said and found and found.parts.has_date and is_coming(found)) or "qué" in utterance.text:
        return None
    # After other words, the date may be a deadline or a part of the fact: "me voy de viaje hasta el martes".
    if found.before and not re.search(r"\b(?:vencen?|llegan?|vienen?|empiezan?|es|tengo .+)$", folded(found.before)):
        return None
    return _titled(utterance, said["fact"], found, re.sub(r"(?i)^(?:es|son|hay|tengo) ", "", as_title(found.rest)))


def _appointment(utterance: Utterance) -> Json | None:
    """ "Programa una reunión con Ana el martes", "añade yoga a mi calendario el viernes"."""
    said = utterance.match(rf"{_BOOK} (?:(?P<what>.+?) )??{_IN_THE_CALENDAR}(?: (?P<rest>.+))?")
    said = said or utterance.match(rf"{_BOOK} (?P<what>(?:(?:una?|el|la|mi) )?(?:nuev[oa] )?{EVENT} .+)")
    text = " ".join(said.values()) if said else ""
    found = find(text)
    if found is None or not (found.parts.has_date or found.parts.repeats or found.parts.clocks) or found.parts.past:
        return None
    title = re.sub(_A_NEW_EVENT, "", as_title(found.rest))
    if folded(title) == "evento" and found.parts.clocks:
        return _titled(utterance, text, found, "Evento")
    return None if _NAMES_NO_EVENT.fullmatch(folded(title)) else _titled(utterance, text, found, title)


def _titled(utterance: Utterance, text: str, found: Found, title: str) -> Json | None:
    if not title or _asks_something_else(found.rest, title) or leftovers.is_doubtful(text, found, title):
        return None
    whole = _with_time(utterance, {"title": title, "execute": False}, found)
    return None if isinstance(whole, Missing) else whole


def _belongs_to_the_title(found: Found) -> bool:
    """As in "comprar regalos de navidad" and "sacar turno para el lunes"."""
    to_do = folded(as_title(found.before))
    booked = _BOOKING.match(to_do) and folded(found.phrase).startswith("para ")
    return bool(booked or (found.describes and _INFINITIVE.match(to_do)))


def _asks_something_else(rest: str, title: str) -> bool:
    """ "Recuérdame qué dije", "avísame si llueve", or two requests in one."""
    interrogative = re.match(r"(?i)\W*(?:de |en )?qué\b", unicodedata.normalize("NFC", rest))
    unfit = _QUESTION.match(folded(title)) or _NO_TITLE.match(folded(title))
    return bool(interrogative or unfit or _SECOND_REQUEST.search(folded(rest)))


def _is_plainly_a_request(said: dict[str, str], thing: str, found: Found | None, title: str) -> bool:
    to_do = bool(_INFINITIVE.match(folded(title)))
    if found and found.parts.past and not to_do:
        return False
    if "note" in said:
        # "Anota que el lunes…" may be a fact to keep, but not "anótame para el lunes…".
        books = folded(said["note"]).startswith("agend") or folded(said.get("after", "")).startswith(" para ")
        is_noun = folded(said["note"]) == "agenda" and folded(said.get("after", "")).startswith((" de ", " del "))
        return found is not None and (to_do or (books and bool(title) and not is_noun))
    if thing == "alarma" and is_a_siren(folded(title)):
        return False
    if thing in _ALARM_TITLES:
        asked = "make" in said or "wake" in said or (found is not None and not title)
        return asked and (found is not None or not title or folded(said.get("after", "")).startswith(" para "))
    if thing:
        if thing == "tarea" and re.match(r"(?:me )?(?:haz|hace)", folded(said.get("make", ""))):
            return False  # Homework.
        wanted = re.match("quiero|quisiera|me gustaria|necesito|ocupo|dame", folded(said.get("make", "")))
        if wanted and thing != "recordatorio" and title and not to_do:
            return False  # "Necesito una tarea de historia", "quiero un aviso clasificado".
        return ("make" in said and (found is not None or to_do or not title)) or (found is not None and to_do)
    if found is None:
        return to_do or bool(
            re.match(r" que (?:\w+[ae]|tengo) (?:a|el|la|los|las|una?) ", folded(said.get("after", "")))
        )
    # "Recuérdame la dirección de la reunión de mañana" asks for something now.
    is_an_event = found.parts.has_date and re.fullmatch(rf"(?:el|la|mi) {EVENT}(?: (?:con|del?|en) .+)?", folded(title))
    return to_do or bool(is_an_event) or found.parts.has_time or not folded(found.before).endswith((" de", " del"))


def _with_time(utterance: Utterance, args: Json, found: Found, *, needs_hour: bool = False) -> Json | Missing | None:
    parts = found.parts
    if times.parts_of(found.phrase, whole=True) != parts:
        return None
    lacks_hour = not (parts.has_time or parts.interval or parts.vague or parts.past) and (
        needs_hour or parts.days_ahead == 0
    )
    if lacks_hour and args["title"]:
        return Missing(args | {"day": found.phrase}, "when", "¿A qué hora?", says_a_time)
    try:
        times.resolve(parts, utterance.now, purpose=args.get("purpose") or times.purpose_of(args["title"]))
    except Unclear as unclear:
        return Missing(args, "when", str(unclear), says_a_time) if args["title"] else None
    if not args["title"]:
        if parts.given == {"offset"}:
            return args | {"when": found.phrase, "title": "Aviso"}
        return Missing({"when": found.phrase, "execute": False}, "answer", "¿Qué te recuerdo?", _names_something)
    return args | {"when": found.phrase}


def _instruction(utterance: Utterance) -> Json | Missing | None:
    """Only where the time cannot be what is asked about, as it is in "dime el clima de mañana a las 8"."""
    if not _ORDER.search(utterance.folded.replace("ejecutar", "ejecuta")) or _MAIL.search(utterance.folded):
        return None
    planned = utterance.match(r"(?:programa|agenda)(?:me)? (?P<text>.+)")
    found = find(planned["text"] if planned else utterance.text)
    if found is None or (found.before and found.after):
        return None
    parts, title = found.parts, re.sub(r"(?i)^ejecutar\b", "ejecuta", as_title(found.rest))
    if found.before:
        runs = folded(title).startswith("ejecuta") and parts.given == {"offset"}
        scheduled = runs or bool(parts.interval or (parts.repeats and parts.has_time))
    else:
        scheduled = parts.repeats or parts.has_time
    if not scheduled or parts.past or not is_instruction(title) or re.search(_REMIND, folded(title)):
        return None
    if leftovers.is_nearly_another_time(planned["text"] if planned else utterance.text):
        return None
    return _with_time(utterance, {"title": title, "execute": True}, found)


def _says_what_and_when(utterance: Utterance) -> bool:
    with suppress(Unclear):
        found = find(utterance.text)
        title = as_title(found.rest) if found else ""
        return bool(_INFINITIVE.match(folded(title))) and _is_only_a_title(utterance.text, found, title)
    return False


def _is_only_a_title(text: str, found: Found | None, title: str) -> bool:
    """An answer is held to the same rules as a whole request."""
    return not (_asks_something_else(found.rest if found else text, title) or leftovers.is_doubtful(text, found, title))


def _names_something(utterance: Utterance) -> bool:
    other = (
        rf"{_QUESTION.pattern}|{_ORDER.pattern}|(?:no|nada|que (?:hora|tal|dia|tareas)|olvidalo|deja|dejalo"
        rf"|cancela\w*|gracias|hola|lista|mejor|{_REMIND})\b"
    )
    if "?" in utterance.text or re.match(other, utterance.folded):
        return False
    with suppress(Unclear):
        found = find(utterance.text)
        changes_the_time = found is not None and not _belongs_to_the_title(found)
        return not changes_the_time and _is_only_a_title(utterance.text, None, as_title(utterance.text))
    return False
