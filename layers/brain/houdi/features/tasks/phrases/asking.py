"""Hearing a question about what is scheduled.

People ask it in too many orders to list, so it is heard by its words: one for what is scheduled, perhaps a day, and
otherwise only those that such questions are made of.
"""

import re
from contextlib import suppress

from houdi.features.tasks.phrases.existing import kind_of
from houdi.features.tasks.phrases.new import CALENDAR, EVENT
from houdi.spanish.finding import find
from houdi.spanish.hearing import Utterance
from houdi.spanish.leftovers import is_nearly_another_time
from houdi.spanish.parts import Unclear
from houdi.spanish.words import folded
from houdi_common.ports import Json

_LONGEST = 160
_NOUN = (
    r"(?:tareas?|recordatorios?|alarmas?|avisos?|temporizador(?:es)?|timers?|cronometros?|despertador(?:es)?|pendientes"
    rf"|eventos?|citas?|reunion(?:es)?|juntas?|compromisos?|planes|itinerario|{CALENDAR}|horario)"
)
_SCHEDULED = r"(?:pendientes?|(?:agendad|programad|anotad|planead|planificad|previst)[oa]s?)"
_SET = (
    r"(?:puest|activ|activad|configurad|guardad|ajustad|establecid|cread|fijad|programad|encendid|prendid"
    r"|habilitad)[oa]s?"
)
_SHOW = (
    r"(?:me )?(?:lista|muestra|mostra|ensena|pasa|revisa|lee|consulta|enumera|abre|abri|trae|mira|checa|chequea"
    r"|comprueba|comproba|verifica|confirma|repasa|cuenta|conta|busca|encuentra|informa|describe|resume|resumi)(?:r|s)?(?:me)?"
    r"|(?:(?:quiero|dejame|necesito) )?ver|dime|decime|dame|me (?:dices|decis|das)|(?:decir|dar)(?:me)?|hablame"
    r"|indicar?(?:me)?|despliega|visualizar?|(?:hazme|dejame) saber"
)
_ASKS = (
    r"(?:(?:a|para|en) )?que|cual(?:es)?|cuant[oa]s?|(?:para )?cuando|como (?:de \w+ )?(?:esta|viene|tengo|se ve|pinta)"
    rf"|(?:yo |ya )?(?:tengo|hay|queda|me queda|puse|existe|he {_SET})(?: yo)?(?: {_SET})?(?= alg| mas )|estan? {_SET}"
    r"|(?:si|confirma que) (?:tengo|hay|esta|puse)|estado de|esta(?= (?:mi|la) alarma )|saber"
)
_GLUE = (
    rf"{_NOUN}|{_SCHEDULED}|{_SET}|el|la|los|las|lo|mis?|tod[oa]s?|algo|algun[oa]?s?|un|una|de|del|en|para|por|a|con"
    r"|sobre|acerca|que|cual(?:es)?|cuant[oa]s?|cuando|si|yo|me|ya|hay|tengo|tenemos|traigo|es|son|estan?|sera|quedan?"
    r"|faltan?|hasta|antes|vienen?|sigue|puse|coloque|configure|programe|he|lista|onda|horas?|dias?|fecha|tiempo"
    r"|minutos|mas|suenan?|suene|sonaran?|sonar|despertara|va|van|vaya|empieza|proxim[oa]s?|siguientes?|futur[oa]s"
    r"|nuev[oa]s?|otr[oa]s|importantes?|urgentes?|actual(?:es)?|actualmente|ahora|pronto|dicen?|tan|libre|hueco"
    r"|existentes|vigentes|ocupad[oa]|estado|situacion|detalles?|detallado|informacion|resumen|resto|mes|semana|tienes|abiertos|siguen|programa|hecho|hacer|sin|recientes?|fechas|horarios?|este|momento|tres|dos|cinco|\d"
)
_PLAIN = (
    rf"(?:tod[oa]s )?(?:(?:mis|l[oa]s|(?:la |mi )?lista de(?: mis)?) )?(?:proxim[oa]s )?(?={_NOUN})\w+s"
    rf"(?: {_SCHEDULED}| {_SET})?|(?:mi )?calendario|mi (?:agenda|horario)"
    r"|(?:tengo|hay) (?:recordatorios|alarmas|temporizadores|tareas|eventos|citas|reuniones|planes"
    rf"|(?:un|una) (?:recordatorio|alarma|temporizador))(?: {_SCHEDULED}| {_SET})?"
    rf"|tengo yo una? (?:cita|reunion|evento|alarma|recordatorio)|(?:tengo|esta) mi (?:{CALENDAR}) (?:libre|ocupad[oa])"
)
_OF_A_DAY = (
    r"(?:(?:dime|decime) )?(?:que (?:(?:actividades |cosas )?tengo|me toca)(?: yo)?(?: que hacer)?"
    r"|(?:si )?(?:tengo algo(?: que hacer| restante| importante)?"
    r"|(?:estoy|estare) (?:libre|ocupad[oa]|disponible)|tengo (?:tiempo|algun (?:dia|rato|hueco)) libre))"
    r"|(?:como (?:viene|pinta|se ve)|(?:dame|dime|cual es)) mi dia"
)
_TO_REMEMBER = (
    r"que (?:cosas )?(?:necesito|tengo que|debo) recordar|que (?:me )?(?:tienes|tenes|tenias) que recordar(?:me)?"
)
_BETWEEN_HOURS = (
    r"(?:entre|desde) las? \S+(?: y media)? (?:y|a|hasta) (?:las? )?\S+(?: de la (?:manana|tarde|noche)"
    r"| [ap]\.? ?m\.?)?"
)
"""The whole day is shown: it is short, and holds what was asked for."""
_WHEN_IS = (
    r"(?:(?:dime|decime|decirme) )?(?:cuando|a que horas?|(?:en )?que (?:dia|fecha)|donde|con quien|cuanto (?:falta"
    r"|queda)) (?:para|es|tengo(?: yo)?|empieza|comienza|sera) "
    r"(?:mi|(?:el|la)(?= (?:proxim[oa] )?(?:cita|reunion|junta|turno))) (?:proxim[oa] "
    rf"|siguiente )?(?!cumple|aniversario)(?P<event>{EVENT})"
    r"(?: (?:con|del?|en)(?: (?:el|la|mi))? (?P<about>[\w.]+(?: (?!y\b)[\w.]+)?))?"
)


def hear_list(utterance: Utterance) -> Json | None:
    if len(utterance.text) > _LONGEST or (split := _day_apart(utterance)) is None:
        return None
    rest, when = split
    if said := rest.match(_WHEN_IS):
        # A reminder of "mi cita con el dentista" may be called just "dentista".
        about = said.get("about", "" if when else said["event"])
        return None if is_nearly_another_time(utterance.text) else {"about": f"{about} {when}".strip()}
    if rest.match(_TO_REMEMBER) is not None or (when and rest.match(_OF_A_DAY) is not None):
        return {"about": when} if when else {}
    said = {"words": rest.text} if rest.match(_PLAIN) is not None else rest.match(rf"(?:{_SHOW}|{_ASKS}) (?P<words>.+)")
    words = folded(said["words"]) if said else ""
    nouns = re.findall(rf"\b{_NOUN}\b", words)
    if not re.fullmatch(rf"(?:(?:{_GLUE})(?: |$))+", words) or _means_something_else(rest, nouns, when):
        return None
    if re.search(r"\beste (?!momento|mes)|\b(?:alarma|recordatorio|tarea|evento) \d", words):
        return None
    about = f"{kind_of(nouns[0]) if nouns else ''} {when}".strip()
    return ({"all": True} if re.search(r"\btod[oa]s\b", words) else {}) | ({"about": about} if about else {})


def _day_apart(utterance: Utterance) -> tuple[Utterance, str] | None:
    """The question without the day that it is about, and that day. None if its time is anything but a coming day."""
    with suppress(Unclear):
        hours = utterance.match(rf"(?P<before>.+?) {_BETWEEN_HOURS}(?P<after> .+)?")
        text = hours["before"] + hours.get("after", "") if hours else utterance.text
        found = find(text)
        if found is None:
            return (Utterance(text, utterance.now), "hoy") if hours else (utterance, "")
        parts = found.parts
        if (parts.has_date or parts.clocks) and not (
            parts.past or parts.repeats or parts.window or parts.offset or parts.shift
        ):
            rest = re.sub(r"(?i) (?:del?|en)$", "", found.before)
            return Utterance(f"{rest} {found.after}".strip(), utterance.now), found.phrase
    return None


def _means_something_else(rest: Utterance, nouns: list[str], when: str) -> bool:
    """Homework, a definition, a shop's hours, or moving a task: "pasa la alarma para mañana"."""
    if not nouns:
        return not re.search(rf"\b(?:tengo|hay|esta|algo) {_SCHEDULED}", rest.folded)
    is_own = re.search(r"\b(?:mis?|tengo)\b", rest.folded)
    return bool(
        re.search(
            r"\b(?:la|mi|una) tarea\b|\bque (?:es|son) (?:un|una|el|la|los|las) |\bbuscar?(?:me)? una? ", rest.folded
        )
        or re.match(
            r"pasar?(?:me)? (?:el|la|mi) (?!lista|agenda)|cuenta |que \w+[^s]$|(?:dame|dar\w*) (?:una?|otr)",
            rest.folded,
        )
        or (nouns == ["planes"] and not is_own)
        or (nouns == ["horario"] and not (is_own or when))
    )
