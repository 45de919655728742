"""Hearing requests about tasks that already exist."""

import re
from contextlib import suppress

from houdi.features.tasks.phrases.new import as_title, says_a_time
from houdi.features.tasks.tasks import KIND
from houdi.spanish import times
from houdi.spanish.finding import find
from houdi.spanish.hearing import Hear, Missing, Utterance
from houdi.spanish.ordinals import place_of
from houdi.spanish.parts import Parts, Unclear
from houdi.spanish.words import folded, tokens
from houdi_common.ports import Json

_LONGEST = 300
_ONE = r"(?:tarea|recordatorio|alarma|aviso|temporizador|despertador)"
_MANY = r"(?:tareas|recordatorios|alarmas|avisos|temporizadores|pendientes)"
_STATE = r"(?: (?:pendientes?|programad[oa]s?|activ[oa]s?|agendad[oa]s?|puest[oa]s?|configurad[oa]s?|guardad[oa]s?))?"
_SHOW = (
    r"(?:lista|listar|muestra|mostra|mostrar|ensena|ver|dime|decime|dame|pasa|revisa|lee|consulta"
    r"|quiero ver|me (?:muestras|mostras|dices|decis))(?:me)?"
)
_RATHER = r"(?:(?:no|ah|uy|perdon|ok|dale|bueno|mejor|y|en realidad|che),? )*"
_DELETE = r"(?:elimina|borra|cancela|quita|saca|anula|suprime|desactiva|olvida)r?"
_MOVE = r"(?:edita|cambia|pasa|mueve|move|mover|corre|reprograma|reagenda|modifica|actualiza|deja|pon|pone)r?"
_DELAY = r"(?:pospon|pospone|posterga|aplaza|atrasa|retrasa|demora|patea)r?"
_IT = r"(?:me)?l[oa]"
_MORE = re.compile(r"\b(?:y (?:el|la|los|las|tambien|\w+me)|pero|menos|excepto|salvo|si|cuando|luego|despues)\b")


def hear_list(utterance: Utterance) -> Json | None:
    mine = (
        r"(?P<all>tod[oa]s )?(?:(?:mis|las|los|la lista de(?: mis)?|mi lista de|lista de) )?"
        rf"(?:proxim[oa]s )?(?P<kind>{_MANY}){_STATE}"
    )
    for pattern in (
        rf"(?:(?:{_SHOW}|cuales son|que onda(?: con)?) )?{mine}(?: que (?:tengo|hay|puse){_STATE})?(?P<when> .+)?",
        rf"(?:{_SHOW} )?(?:que|cuant[oa]s|cuales) (?P<kind>{_MANY}){_STATE} (?:tengo|traigo|hay|me quedan|puse"
        rf"|he puesto|estan){_STATE}(?P<when> .+)?",
        rf"(?:tengo|hay) (?:alguna? |una? )?(?P<kind>{_MANY}|{_ONE}){_STATE}(?P<when> .+)?",
        r"(?:que tengo|que hay|tengo algo) (?:pendiente|agendado|programado|anotado)(?P<when> .+)?",
        r"(?:que tengo(?: que hacer)?|tengo algo(?= pa))(?P<when> .+)",
        rf"(?:{_SHOW}|que (?:hay|tengo) en) (?:mi|la) agenda(?P<when> .+)?",
        rf"(?:a|para) que hora (?:esta puest[oa]|tengo|puse|suena|es) (?:mi|el|la) (?P<kind>{_ONE})(?P<when> .+)?",
        rf"(?:cual|cuando|a que hora) (?:es|suena) (?:mi|el|la) (?:proxim[oa]|siguiente) (?P<kind>{_ONE})",
    ):
        if (said := utterance.match(pattern)) is None:
            continue
        when = said.get("when", "").strip()
        if when and not (
            (parts := _parts(when)) and parts.has_date and not (parts.past or parts.repeats or parts.part)
        ):
            return None
        about = f"{'alarma' if 'alarma' in folded(said.get('kind', '')) else ''} {when}".strip()
        return ({"all": True} if "all" in said else {}) | ({"about": about} if about else {})
    return None


def hear_delete(utterance: Utterance) -> Json | None:
    if len(utterance.text) > _LONGEST:
        return None
    if (
        utterance.focus == KIND
        and utterance.match(rf"{_RATHER}(?:{_DELETE}{_IT}|{_DELETE} eso)(?: mejor| nomas)?") is not None
    ):
        return {}
    said = utterance.match(rf"{_RATHER}{_DELETE}(?:me)? (?P<what>.+)")
    if said is None:
        return None
    what = Utterance(said["what"], utterance.now)
    noun = f"(?:{_MANY} )" + ("?" if utterance.listing == KIND else "")
    if numbers := what.match(rf"(?:l[ao]s|la|el) {noun}(?P<task>\d+(?:(?:,| y|, y) (?:la |el )?\d+)+)"):
        return {"task": ", ".join(re.findall(r"\d+", numbers["task"]))}
    if every := what.match(rf"(?:tod[oa]s )?(?:mis|l[oa]s) (?P<kind>{_MANY}){_STATE}(?P<when> .+)?"):
        when = every.get("when", "").strip()
        about = f"{'alarma' if folded(every['kind']) == 'alarmas' else ''} {when}".strip()
        return None if when and not _parts(when) else {"task": about, "all": True}
    task = _reference(said["what"], utterance)
    return None if task is None else {"task": task}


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
        if task is None or (sets and not task.isdecimal()) or folded(words[cut]) in ("de", "del"):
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
    said = utterance.match(rf"{_RATHER}(?:{_DELAY}(?:{_IT})?|{again})(?: (?P<when>.{{1,80}}))?")
    said = utterance.match(r"(?P<when>(?:\w+ ){1,3}mas)") if said is None else said
    if said is None or utterance.focus != KIND:
        return None
    when = _new_time(said["when"], sooner=False) if said else "10 minutos más tarde"
    return {"when": when} if when else None


def hear_done(utterance: Utterance) -> Json | Missing | None:
    if (
        utterance.focus == KIND
        and utterance.match(r"(?:listo,? )?ya l[oa] hice|marcal[oa] como (?:hech|list|completad)[oa]") is not None
    ):
        return {}
    verbs = r"marcar?(?=.* como (?:hech|list|completad|terminad)[oa]\b)|completar?|ya (?:hice|termine|complete)"
    named = naming(verbs)(utterance)
    # Out of the blue, "ya hice la tarea" is about homework.
    return None if named == {"task": ""} and utterance.focus != KIND else named


def naming(verbs: str) -> Hear:
    """For a verb whose only argument is the task."""

    def hear(utterance: Utterance) -> Json | None:
        said = utterance.match(rf"(?:{verbs}) (?:como \w+ )?(?P<what>.{{1,200}}?)(?: como \w+)?")
        task = _reference(said["what"], utterance) if said else None
        return None if task is None else {"task": task}

    return hear


def _follow_up(utterance: Utterance) -> str | None:
    verbs = rf"(?:(?:{_MOVE}|(?P<sooner>adelanta)|haz|hace){_IT}|que sea|mejor|no,|era)"
    said = utterance.match(rf"{_RATHER}{verbs}(?: mejor)? (?P<when>.+?)(?: mejor)?")
    return _new_time(said["when"], sooner="sooner" in said) if said else None


def _new_time(text: str, *, sooner: bool) -> str | None:
    """A bare duration moves it by that much."""
    length = re.sub(r"(?i)^(?:por|unos) | m[aá]s$", "", text)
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
    if what.match(rf"{article}ultim[oa](?: {_ONE})" + ("?" if listed else "")) is not None:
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
        rf"{article}(?P<kind>{_ONE})(?: (?P<about>(?:del?|para|sobre|que dice) .+|[\"“«].+|\w+[aei]r .+))?"
    )
    if said is None and listed:
        said = what.match(r"(?:el|la|lo) (?P<about>del? .+)")
    if said is None or (_MORE.search(folded(said.get("about", ""))) and not _is_a_time(said["about"])):
        return None
    kind = folded(said.get("kind", ""))
    prefix = {"alarma": "alarma", "despertador": "alarma", "temporizador": "temporizador"}.get(kind, "")
    about = re.sub(r"(?i)^(?:de|para|sobre|que dice) (?!las? \d)", "", said.get("about", "")).strip('"“”«»')
    return f"{prefix} {about}".strip()


def _is_a_time(text: str) -> bool:
    with suppress(Unclear):
        found = find(text)
        return found is not None and not _MORE.search(folded(found.rest))
    return False
