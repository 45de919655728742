"""Plain Spanish for memory and skills. Each reader answers None unless it is sure of the whole request."""

import re

from houdi.router.verbs import is_infinitive
from houdi.spanish import indexing
from houdi.spanish.finding import find, is_coming
from houdi.spanish.hearing import Utterance, matching
from houdi.spanish.leftovers import is_nearly_another_time
from houdi.spanish.parts import Unclear
from houdi.spanish.reading import MEMORY_FILE
from houdi.spanish.words import MONTH_NUMBERS
from houdi_common.ports import Json
from houdi_common.text import fold

DRAFT = "skill-draft"
"""The kind of focus while a rule is being dictated."""
RULE_LIST = "skill"
"""The kind of a listing of rules."""

_SHOW = r"(?:mostra(?:me)?|muestra(?:me)?|ensena(?:me)?|lee(?:me)?|abri|abre|ver|dame|lista(?:me)?)"
_ADD = r"(?:agrega(?:r|le|te)?|anade(?:le)?|anadi(?:r)?|suma(?:r|le)?)"
_DELETE = r"(?:borra(?:r)?|elimina(?:r)?|quita(?:r)?|saca(?:r)?)"
_FORGET = r"olvida(?:te)?(?: de)?"
_HAVE = r"(?:tienes|tenes|teni|hay)"
_MEMORY = r"(?:(?:tu |la |mi )?memoria|(?:tus |los )recuerdos)"
_ABOUT = r"(?:sobre|acerca del?|del?)"
_FILE = rf"(?:tu |el |mi )?(?:archivo )?(?P<path>{MEMORY_FILE})"
_SKILL = r"(?:habilidad|skill)"
_THAT = r"(?: que |\s*:\s*)"

_TO_DO = re.compile(
    r"\b(?:manana|hoy|esta (?:tarde|noche)|a las? \d|^el \d\d? (?!de cada)|en (?:\d+|una?|media) (?:min|hora|dia|semana"
    r"|rato)\w*"
    r"|(?:tengo|tenes|tienes|tenemos|hay) que|debo|avisa\w*|recordame|recuerdame)"
)
_SECOND_REQUEST = re.compile(
    r"[?¿]|(?:[,.;]| y| pero) (?:ahora |luego |despues |tambien |mejor )?"
    r"(?:dime|decime|dame|busca|muestra|mostra|crea|manda|envia|lista|borra|ejecuta|escribe|escribi|haz|hace|resume"
    r"|recuerda|recorda|anota|ayuda|conta|cuenta|explica|recomienda|recomenda|sugiere|revisa)(?:me)?\b"
)
_VAGUE = indexing.word_set(
    """anterior ultimo ultima antes recien pregunte pedi pregunta pedido dije dicho existo instrucciones reglas mensaje
    tarea recordatorio habilidad skill"""
)
_HARDWARE = re.compile(r"\b(?:ram|usb|cache|sd|swap|procesos?)\b")


def _single(args: dict[str, str] | None, field: str) -> Json | None:
    return args if args and not _SECOND_REQUEST.search(fold(args[field])) else None


def _first(utterance: Utterance, *patterns: str) -> dict[str, str] | None:
    return next((args for args in map(utterance.match, patterns) if args is not None), None)


def note(utterance: Utterance) -> Json | None:
    args = _first(
        utterance,
        r"(?:recuerda|recorda|acordate|acuerdate|memoriza|(?:anota|apunta)(?:te)?(?: por ahi)?|grabate|guardate"
        r"|no (?:te )?olvides|(?:que )?no se te olvide|tene? (?:en cuenta|presente)|toma (?:nota|en cuenta)"
        rf"|(?:quiero|necesito) que (?:recuerdes|te acuerdes))(?: siempre)?(?: de| esto)?{_THAT}(?P<text>.+)",
        # In the Southern Cone, "guarda que viene el tren" is a warning.
        r"guarda que (?P<text>(?:mis?|el|la|los|las|yo|me|soy|vivo|trabajo|uso|prefiero) .+)",
        rf"(?:guarda|anota|apunta|graba)(?: esto)? en {_MEMORY}(?: esto)?{_THAT}(?P<text>.+)",
    )
    if args is None:
        return None
    opening, text = utterance.text.removesuffix(args["text"]).rstrip().lower(), fold(args["text"])
    is_errand = (
        _TO_DO.search(text) or _has_a_coming_date(args["text"]) or (opening.endswith(":") and is_infinitive(text))
    )
    return None if is_errand or opening.endswith("qué") else _single(args, "text")


def _has_a_coming_date(fact: str) -> bool:
    try:
        found = find(fact)
    except Unclear:
        return True
    if found is None and re.match(rf"(?:en|para) (?:{'|'.join(MONTH_NUMBERS)}|semana santa)\b(?! del? \d)", fold(fact)):
        return True  # Too wide to ring at, so the model asks for the day.
    return is_coming(found) if found else is_nearly_another_time(" ".join(fact.split()[:2]))


status = matching(
    rf"(?:{_SHOW} )?(?:el )?estado de tu memoria",
    rf"como (?:esta|anda) tu memoria|{_SHOW} tu memoria",
    rf"que {_HAVE} (?:guardado )?en tu memoria",
    r"cuant[oa]s (?:notas|recuerdos) (?:tienes|tenes)(?: guardad[oa]s)?",
)


note_list = matching(
    r"que (?:tienes|tenes|teni|llevas) (?:anotado|apuntado)(?: (?:de|sobre) mi)?",
    r"que (?:cosas )?te (?:pedi|he pedido) (?:que recuerdes|que recordaras|recordar)",
    rf"(?:{_SHOW}|cuales son) (?:tus (?:notas|recuerdos)|lo que (?:anotaste|tienes anotado|tenes anotado))",
)


def query(utterance: Utterance) -> Json | None:
    """Questions that want an answer, such as "¿te acordás cómo se llama…?", are the model's."""
    args = _first(
        utterance,
        rf"(?:busca(?:me|r)?|checa|revisa|fijate) en {_MEMORY}:?(?: sobre| acerca de| lo del?)? (?P<query>.+)",
        r"(?:busca(?:me|r)?) (?P<query>.+) en (?:tu memoria|tus recuerdos)",
        rf"que (?:recuerdas|recordas|te acuerdas|te acordas|te dije|te conte|anotaste|hablamos) {_ABOUT} (?P<query>.+)",
        rf"(?:te acordas|te acuerdas|recordas|recuerdas)(?: del?)? (?:lo )?que (?:hablamos|te dije|te conte) "
        rf"{_ABOUT} (?P<query>.+)",
        r"(?:te acordas del?|te acuerdas del?|recordas|recuerdas) (?!(?:de )?(?:que|como|cual|cuant|cuando|donde|quien"
        r"|si |lo que))(?P<query>.+)",
    )
    is_specific = args and indexing.meaningful(indexing.split(args["query"])) and not _HARDWARE.search(utterance.folded)
    return _single(args, "query") if is_specific else None


page = matching(
    rf"(?:{_SHOW}|que (?:dice|hay en)) {_FILE}",
    rf"{_SHOW} (?:las|mis|tus) notas de (?P<path>hoy|ayer)",
)


def addition(utterance: Utterance) -> Json | None:
    pattern = rf"(?:{_ADD}|pon|pone|escribe|escribi|anota) (?:a|al|en) {_FILE}(?:{_THAT}| )(?P<new>.+)"
    args = _single(utterance.match(pattern), "new")
    return {"path": args["path"], "new": f"- {args['new'].removeprefix('- ')}"} if args else None


def forgetting(utterance: Utterance) -> Json | None:
    if (
        _first(
            utterance,
            rf"(?:{_FORGET}|{_DELETE}) todo lo que (?:sabes|recuerdas|recordas) (?:de|sobre) mi",
            rf"{_DELETE} toda tu memoria",
        )
        is not None
    ):
        return {"what": "todo"}
    numbered = utterance.match(rf"(?:{_FORGET}|{_DELETE}) el (?P<kind>recuerdo )?(?:numero )?(?P<what>\d\d?)")
    if numbered:
        return {"what": numbered["what"]} if utterance.listing == "memory" or "kind" in numbered else None
    told = rf"(?:todo )?lo que (?:te (?:dije|conte)|sabes|hablamos|anotaste) {_ABOUT}"
    clear = _first(
        utterance,
        rf"(?:{_FORGET}|{_DELETE}) {told} (?P<what>.+)",
        rf"{_DELETE} de {_MEMORY}(?: {told}| lo del?| que)? (?P<what>.+)",
        rf"{_DELETE} (?:lo del? )?(?P<what>.+) de tu memoria",
        rf"{_FORGET} (?:que |todo sobre )(?P<what>.+)",
    )
    args = clear or utterance.match(
        rf"{_FORGET}(?: (?:todo )?lo del? | (?=(?:el|la|los|las|mis?) )|(?<=de)l )(?P<what>.+)"
    )
    subject = set(indexing.meaningful(indexing.split(args["what"]))) if args else set()
    if not (subject and _single(args, "what")) or subject & _VAGUE or _HARDWARE.search(utterance.folded):
        return None
    return clear or {**(args or {}), "unsure": True}


_IN_PARTS = r"(?:en varios (?:mensajes|pasos)|por partes|paso a paso|de a poco)"
_NEW_SKILL = (
    rf"(?:(?:quiero |vamos a )?(?:{_ADD}|crea(?:r)?|aprende|guarda) )(?:la |una |esta )?(?:nueva )?{_SKILL}(?: nueva)?"
)


def rule(utterance: Utterance) -> Json | None:
    args = _first(
        utterance,
        r"(?:de (?:ahora|aqui|aca|hoy) en (?:adelante|mas)|(?:a partir de|desde) (?:ahora|hoy)),? (?P<text>"
        r"(?:siempre )?(?:(?:responde|contesta|habla)(?:me)?|tratame|no (?:me )?(?:respondas|contestes|hables|trates)"
        r") [^.?¿]+|(?:tuteame|voseame)|(?:no (?:me )?(?:uses|pongas)) (?:mas )?emojis)",
        # The subjunctive makes it an instruction: "siempre que te pido algo fallas" is a complaint.
        r"(?P<text>(?:siempre|cada vez) que (?:yo )?te (?:pida|pregunte) [^.?¿]+?,? (?:hace|haz|da|responde|contesta"
        r"|escribi|escribe|mostra|muestra|pone?|usa|inclui|incluye)(?:me)?(?:l[oa]s?)? [^.?¿]+)",
        rf"{_NEW_SKILL}(?: de | para | que |\s*:\s*)(?P<text>.+)",
        rf"(?:nueva (?:{_SKILL}|regla)|(?:{_SKILL}|regla) nueva|(?:{_ADD}|aprende(?:te)?|guarda) (?:la|una|esta) regla)"
        r"\s*:\s*(?P<text>.+)",
    )
    return None if not args or re.search(rf"{_IN_PARTS}$|^(?:alexa|a poco)\b", fold(args["text"])) else args


rule_list = matching(
    rf"(?:{_SHOW}|cuales son) (?:tus |las |mis )?(?:habilidades|skills)(?: guardadas| aprendidas)?",
    r"que (?:habilidades|skills|reglas) (?:tienes guardadas|tenes guardadas|te ensene|aprendiste|te agregue)",
    r"que (?:habilidades|skills) (?:tienes|tenes|teni)(?: cargadas| instaladas)?",
    rf"(?:{_SHOW}|cuales son) (?:tus reglas|las reglas que te (?:ensene|di|puse))",
)


def rule_removal(utterance: Utterance) -> Json | None:
    """With no list of them in sight, "borra la regla 2" may be the firewall's."""
    in_sight = utterance.listing == RULE_LIST
    remove = rf"(?:{_DELETE}|{_FORGET})(?:me)? (?:la|el|tu)"
    ours = in_sight or utterance.folded.startswith("olvida") or " tu " in utterance.folded
    rule_ = rf"(?:{_SKILL}|regla)" if ours else _SKILL
    return _first(
        utterance,
        rf"{remove}(?: {rule_}){'?' * in_sight} (?:numero |#)?(?P<which>\d+)",
        rf"{remove} (?P<which>ultim[ao])(?: {rule_}){'?' * in_sight}",
    )


draft_start = matching(
    rf"{_NEW_SKILL} {_IN_PARTS}",
    rf"(?:empeza|empieza|inicia|abri|abre|empecemos) un borrador de {_SKILL}",
)


def draft_line(utterance: Utterance) -> Json | None:
    """A bare "agrega: …" could be about anything else."""
    where = "(?: al borrador)?" if utterance.focus == DRAFT else rf" al borrador de (?:la )?{_SKILL}"
    return utterance.match(rf"{_ADD}{where}\s*:\s*(?P<text>.+)")


draft_show = matching(rf"(?:{_SHOW}|como va) el borrador de (?:la )?{_SKILL}")
draft_apply = matching(
    rf"(?:(?:listo|ya|dale|ok)[,.]? )?(?:crea|guarda|aplica) (?:la|el) {_SKILL}",
    rf"(?:aplica|guarda) el borrador de (?:la )?{_SKILL}",
)
draft_cancel = matching(rf"(?:cancela|descarta) (?:la|el borrador de(?: la)?) {_SKILL}")
