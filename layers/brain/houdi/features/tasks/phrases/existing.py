"""Hearing requests about tasks that already exist."""

import re
from contextlib import suppress
from dataclasses import replace

from houdi.features.tasks.phrases.new import CALENDAR, EVENT, as_title, is_a_siren, says_a_time
from houdi.features.tasks.tasks import KIND, NEXT
from houdi.spanish import times
from houdi.spanish.finding import find
from houdi.spanish.hearing import Hear, Missing, Utterance
from houdi.spanish.leftovers import INFINITIVE, is_nearly_another_time
from houdi.spanish.ordinals import place_of
from houdi.spanish.parts import Parts, Unclear
from houdi.spanish.words import folded, tokens
from houdi_common.ports import Json

_LONGEST = 300
_ONE = r"(?:tarea|recordatorio|alarma|aviso|temporizador|timer|cronometro|despertador)"
_MANY = r"(?:tareas|recordatorios|alarmas|avisos|temporizadores|timers|cronometros|despertadores|pendientes)"
_ANY = r"(?:evento|tarea|recordatorio)"
_APPOINTMENTS = {"citas": "cita", "reuniones": "reunión", "juntas": "junta"}
_EVENTS = r"(?:eventos|citas|reuniones|juntas|compromisos)"
_STATE = (
    r"(?: (?:pendientes?|actual(?:es)?|(?:programad|activ|activad|agendad|puest|configurad|guardad|establecid)[oa]s?))?"
    r"(?: que (?:yo )?(?:tengo|puse|he (?:puesto|programado|configurado|creado))(?: (?:puest|programad)[oa]s?)?)?"
)
_FROM_THE_CALENDAR = rf" (?:(?:de|en) (?:mi|el|la|mis|los)|del|de) (?:{CALENDAR}|recordatorios|eventos)"
_RATHER = r"(?:(?:no|ah|uy|perdon|ok|dale|bueno|mejor|y|en realidad|che),? )*"
_DELETE = r"(?:elimina|borra|cancela|quita|saca|anula|suprime|desactiva|olvida|retira|remueve|remove|descarta)r?"
_GET_RID = r"des(?:haz|hace)te de"
_MOVE = r"(?:edita|cambia|pasa|mueve|move|mover|corre|reprograma|reagenda|modifica|actualiza|deja|pon|pone)r?"
_DELAY = r"(?:pospon|pospone|posterga|aplaza|atrasa|retrasa|demora|patea)r?"
_IT = r"(?:me)?l[oa]"
_MORE = re.compile(r"\b(?:y (?:el|la|los|las|tambien|\w+me)|pero|menos|excepto|salvo|si|cuando|luego|despues)\b")


def hear_delete(utterance: Utterance) -> Json | None:
    if len(utterance.text) > _LONGEST:
        return None
    if (
        utterance.focus == KIND
        and utterance.match(rf"{_RATHER}(?:{_DELETE}{_IT}|{_DELETE} eso)(?: mejor| nomas)?") is not None
    ):
        return {}
    verbs = rf"{_DELETE}|{_GET_RID}|(?P<clear>(?:limpia|vacia|despeja)r?)|(?P<off>(?:apaga|desconecta)r?)"
    said = utterance.match(rf"{_RATHER}(?:{verbs})(?:me)? (?P<what>.+?)(?: completamente| por completo)?")
    if said is None:
        return None
    named = Utterance(said["what"], utterance.now).match(rf"(?P<what>.+?){_FROM_THE_CALENDAR}(?P<when> .+)?")
    what = replace(utterance, text=named["what"] + named.get("when", "") if named else said["what"])
    if "off" in said and not re.search("alarma|despertador|temporizador", what.folded):
        return None
    if several := _several(what, in_the_calendar=named is not None):
        return several
    task = _reference(what.text, utterance) if said.keys() == {"what"} else None
    if task is None and said.keys() == {"what"} and "olvid" not in utterance.folded:
        is_an_entry = named is not None or (
            utterance.match(r"(?:borra|elimina).*") is not None and what.match(rf"(?:el|la|mi) {EVENT}\b.*") is not None
        )
        task = _appointment(what, in_the_calendar=is_an_entry)
    return None if task is None else {"task": task}


def _several(what: Utterance, *, in_the_calendar: bool) -> Json | None:
    noun = f"(?:{_MANY} )" + ("?" if what.listing == KIND else "")
    if numbers := what.match(rf"(?:l[ao]s|la|el) {noun}(?P<task>\d+(?:(?:,| y|, y) (?:la |el )?\d+)+)"):
        return {"task": ", ".join(re.findall(r"\d+", numbers["task"]))}
    anything = "|todo|(?:todos )?los elementos|todas las (?:cosas|entradas)" if in_the_calendar else ""
    every = what.match(
        rf"(?:(?:tod[oa]s )?(?:mis |l[oa]s |(?={_MANY} (?:de|para) |(?:alarmas|recordatorios)$))"
        rf"(?:proxim[oa]s )?(?P<kind>{_MANY}|{_EVENTS})"
        rf"(?: proxim[oa]s| futur[oa]s)?{_STATE}"
        rf"|(?:tod[oa] )?(?:mi|el|la) {CALENDAR}|(?:todo )?lo que tengo (?:agendado"
        rf"|programado){anything})(?P<about> .+)?"
    )
    if every is None:
        return None
    kind, about = folded(every.get("kind", "")), every.get("about", "").strip()
    titled = kind in ("recordatorios", "alarmas") and re.fullmatch(r"del?(?: [a-z]+){1,3}", folded(about))
    if (parts := _parts(about)) and parts.past:
        return None
    if about and not parts and not (titled and _is_a_name(about, kind)):
        return None
    return {"task": f"{_APPOINTMENTS.get(kind) or kind_of(kind)} {about}".strip(), "all": True}


def _appointment(what: Utterance, *, in_the_calendar: bool) -> str | None:
    """ "Cancela la cena" could ask for a call to the restaurant; "borra la cita del martes" could not."""
    coming = r"(?:proxim[oa]|siguiente)"
    if what.match(rf"(?:(?:el|la|mi) )?(?:{coming} {_ANY}|{_ANY} {coming})") is not None:
        return NEXT
    if said := what.match(rf"(?:(?:el|la|mi) )?{coming} (?P<about>(?:cita|reunion)(?: con .+)?)"):
        what = replace(what, text=said["about"])  # If there are several, the person picks one.
    kind = r"\S+" if in_the_calendar else "(?:cita|reunion|evento)"
    said = what.match(
        r"(?:(?:el|la|mi) )?(?!(?:el|la|mi|est[aeo]|es[aeo]|tod[oa]s?|l[oa]s|mis|una?"
        rf"|cada)\b)(?P<about>{kind}(?: .+)?)"
    )
    if said is None or re.search(rf"^evento$|^{coming}|\b(?:que|actual|hora)\b", folded(said["about"])):
        return None
    return said["about"].strip('"“”«»') if _is_a_name(said["about"], "") else None


def _is_a_name(about: str, kind: str) -> bool:
    """Rather than a condition, a second request, a mistyped time or a burglar alarm."""
    words = folded(about)
    goes_on = _MORE.search(words) and not _is_a_time(about)
    return not (goes_on or is_nearly_another_time(about) or (kind.startswith("alarma") and is_a_siren(words)))


def hear_edit(utterance: Utterance) -> Json | Missing | None:
    if len(utterance.text) > _LONGEST:
        return None
    renaming = r"(?:renombra(?:me)?|cambia(?:le)? el (?:nombre|titulo|texto|detalle) (?:de|a)l?)"
    if said := utterance.match(rf"{renaming} (?P<what>.+?) (?:a|por|como) (?P<title>.+)"):
        task = _reference(said["what"], utterance)
        return None if task is None else {"task": task, "title": as_title(said["title"])}
    if utterance.focus == KIND and (when := _follow_up(utterance)):
        return {"when": when}
    said = utterance.match(
        rf"{_RATHER}(?:(?P<later>{_DELAY})|(?P<sooner>adelantar?)|(?P<move>{_MOVE}))(?:me|le)? "
        r"(?:(?:la hora|la fecha|el dia) (?:del?|a) )?(?P<rest>.+)"
    )
    if said is None:
        return None
    words = said["rest"].split()
    sets = folded(said.get("move", "")).startswith(("pon", "deja"))  # "Pon la alarma a las 7" asks for a new one.
    for cut in range(1, min(len(words), 14)):
        task = _reference(" ".join(words[:cut]), utterance)
        if (
            task is None
            or re.search(r"\ba las?\b", folded(task))
            or (sets and not task.isdecimal())
            or folded(words[cut]) in ("de", "del")
        ):
            continue
        when = _new_time(" ".join(words[cut:]), sooner="sooner" in said)
        # In "la tarea 2 para el viernes", the 2 is not an hour.
        numbered = (_reference(" ".join(words[: cut + 1]), utterance) or "").isdecimal()
        if when and (not numbered or when.endswith(("más tarde", "antes"))):
            return {"task": task, "when": when}
    task = _reference(said["rest"], utterance)
    if (
        task
        and task.isdecimal()
        and not sets
        and not folded(said.get("move", "")).startswith(("edit", "modif", "corre"))
    ):
        return Missing({"task": task}, "when", "¿Para cuándo?", says_a_time)
    return None


def hear_snooze(utterance: Utterance) -> Json | None:
    again = (
        r"(?:(?:recuerda|recorda|acuerda)melo(?: de nuevo| otra vez)?|(?:avisame|recuerdame|recordame) "
        r"(?:de nuevo|otra vez))"
    )
    if utterance.match(rf"{_DELAY} (?:la |mi )?alarma(?: actual)?") is not None:
        return {"when": "10 minutos más tarde"} | ({} if utterance.focus == KIND else {"task": "alarma"})
    said = utterance.match(rf"{_RATHER}(?:{_DELAY}(?:{_IT})?|{again})(?: (?P<when>.{{1,80}}))?")
    said = utterance.match(r"(?P<when>(?:\w+ ){1,3}mas)") if said is None else said
    if said is None or utterance.focus != KIND:
        return None
    when = _new_time(said["when"], sooner=False) if said else "10 minutos más tarde"
    return {"when": when} if when else None


def hear_pause(utterance: Utterance) -> Json | Missing | None:
    """Switching off an alarm pauses it, unless it may be one that has just rung and should ring again tomorrow."""
    may_be_off = utterance.focus != KIND and re.search("alarma|despertador", utterance.folded)
    return naming("pausar?|suspender?" + ("|apagar?|desconectar?|deten(?:er)?" if may_be_off else ""))(utterance)


def hear_done(utterance: Utterance) -> Json | Missing | None:
    if (
        utterance.focus == KIND
        and utterance.match(r"(?:listo,? )?ya l[oa] hice|marcal[oa] como (?:hech|list|completad)[oa]") is not None
    ):
        return {}
    verbs = r"marcar?(?=.* como (?:hech|list|completad|terminad)[oa]\b)|completar?|ya (?:hice|termine|complete)"
    named = naming(verbs)(utterance)
    # "Ya hice la tarea" is about homework, unless one has just come up; "la tarea de historia", unless it is in a list.
    if utterance.match(r"ya \w+ (?:la|mi) tarea (?:del?|para|sobre) .+") is not None and utterance.listing != KIND:
        return None
    return None if named == {"task": ""} and utterance.focus != KIND else named


def naming(verbs: str) -> Hear:
    """For a verb whose only argument is the task."""

    def hear(utterance: Utterance) -> Json | None:
        said = utterance.match(rf"(?:{verbs}) (?:como \w+ )?(?P<what>.{{1,200}}?)(?: como \w+)?")
        task = _reference(said["what"], utterance) if said else None
        return None if task is None else {"task": task}

    return hear


def _follow_up(utterance: Utterance) -> str | None:
    verbs = rf"(?:(?:{_MOVE}|(?P<sooner>adelanta)|haz|hace|repite|repeti){_IT}|que sea|que se repita|mejor|no,|era)"
    said = utterance.match(rf"{_RATHER}{verbs}(?: mejor)? (?P<when>.+?)(?: mejor)?")
    return _new_time(said["when"], sooner="sooner" in said) if said else None


def _new_time(text: str, *, sooner: bool) -> str | None:
    """A bare duration moves it by that much."""
    length = re.sub(r"(?i)^(?:por|unos|durante) | m[aá]s$", "", text)
    for phrase in (f"{length} {'antes' if sooner else 'más tarde'}", text):
        parts = _parts(phrase)
        if (
            parts
            and not parts.vague
            and (phrase == text or (parts.given == {"shift"} and not folded(text).startswith("en ")))
        ):
            return phrase
    return None


def _parts(phrase: str) -> Parts | None:
    with suppress(Unclear):
        return times.parts_of(phrase, whole=True)
    return None


def _reference(text: str, utterance: Utterance) -> str | None:
    """As `schedule.choosing` reads it; empty for the one just spoken of."""
    what, listed = Utterance(text, utterance.now), utterance.listing == KIND
    noun = f"(?:{_ONE} )" + ("?" if listed else "")
    article = r"(?:(?:el|la|mi|es[ea]|est[ea]) )?"
    if what.match(rf"{article}ultim[oa](?: {_ONE}| evento)" + ("?" if listed else "")) is not None:
        return "last"
    said = what.match(rf"{article}{noun}(?:numero |nro\.? |n[°º] ?|#)?(?P<n>\w+)") or what.match(
        rf"{article}(?P<n>\w+) {_ONE}"
    )
    if said:
        word = folded(said["n"])
        number = str(place_of(word) or tokens(word)[0].word.removesuffix("o"))
        if re.fullmatch(r"[2-9]\w{3}[a-z]", word):
            return said["n"]
        if len(tokens(word)) == 1 and number.isdecimal():
            return number
    said = what.match(
        rf"{article}(?P<kind>{_ONE}){_STATE}(?: (?P<about>(?:del?|para|sobre|que dice|con|a las?) .+|[\"“«].+"
        r"|\w+[aei]r .+))?"
    )
    if said is None and listed:
        said = what.match(r"(?:el|la|lo) (?P<about>del? .+)")
    if said is None:
        return None
    kind, about = folded(said.get("kind", "")), said.get("about", "")
    may_be_homework = kind == "tarea" and re.match(rf"(?:del?|para|sobre) (?!{INFINITIVE})", folded(about))
    if (may_be_homework and KIND not in (utterance.listing, utterance.focus)) or not _is_a_name(about, kind):
        return None
    about = re.sub(r"(?i)^(?:de|para|sobre|que dice) (?!las? \d)", "", about).strip('"“”«»')
    return f"{kind_of(kind)} {about}".strip()


def kind_of(noun: str) -> str:
    """The word that tells tasks of that kind from the rest, if they are one."""
    if folded(noun).startswith(("alarma", "despertador")):
        return "alarma"
    return "temporizador" if folded(noun).startswith(("temporizador", "timer", "cronometro")) else ""


def _is_a_time(text: str) -> bool:
    with suppress(Unclear):
        found = find(text)
        return found is not None and not _MORE.search(folded(found.rest))
    return False
