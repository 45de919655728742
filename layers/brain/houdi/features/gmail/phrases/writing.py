"""Requests to send, answer and forward. The words must be dictated: writing them is the model's job."""

import re
import unicodedata
from dataclasses import replace

from houdi.features.gmail.conversation import CHOICE
from houdi.features.gmail.phrases.reading import WHICH
from houdi.features.gmail.phrases.words import EMAIL, NAME, NUMBER, ONE, mentioning, number_in, pointing
from houdi.spanish.finding import find
from houdi.spanish.hearing import Missing, Utterance
from houdi.spanish.ordinals import ORDINAL
from houdi.spanish.parts import Unclear
from houdi.spanish.times import parts_of
from houdi_common.limits import gmail as limits
from houdi_common.ports import Json

_WANT = r"(?:(?:quiero|necesito|quisiera|hay que) (?:que )?)?(?:le )?"
SEND = rf"{_WANT}(?:(?:envia|manda|escribe|escribi|tira)(?:r?les?|r|s)?|envies|mandes|escribas)"
_SENDS = r"\b(?:envi|mand|escrib|tira)"
_DRAFT = r"(?:crea|arma|prepara|guarda|redacta|deja|hace|haz)(?:r|me)? un borrador(?: de " + ONE + ")?"
_PERSON = rf"(?:{EMAIL}|(?:mi )?{NAME})"
PEOPLE = rf"{_PERSON}(?:(?:, ?| y (?:a )?){_PERSON}){{0,9}}"
_PATH = r"[\w./-]{1,200}\.\w{1,5}"
_GAP = r"[\s,.;]{1,4}"
_EXTRAS = (
    rf"(?:{_GAP}(?:con copia a |cc[:=]? ?)(?P<cc>{PEOPLE}))?"
    rf"(?:{_GAP}(?:con copia oculta a |(?:cco|bcc)[:=]? ?)(?P<bcc>{PEOPLE}))?"
    rf"(?:{_GAP}(?:adjuntando|con el (?:archivo|adjunto)|adjunto:) (?P<attach>{_PATH}(?:, ?{_PATH}){{0,9}}))?"
)
_SUBJECT = rf"{_GAP}(?:con (?:el )?|de )?asunto(?: ?[:=]\s*| )(?P<subject>[^\n]{{1,200}}?)"
_LABEL = r"(?:(?:y|con) )?(?:(?:el|de|como) )?(?:cuerpo|mensaje|texto|contenido)"
_SAYING = (
    r"(?:(?:diciendo(?:les?)?|que diga|avisando(?:les?)?|y (?:dile|decile|diles)|para (?:decirle|avisarle))(?: que\b)?)"
)
_BODIES = (
    rf"{_SUBJECT}{_GAP}{_LABEL} ?[:=]\s*(?P<body>.+)",
    rf"{_SUBJECT}{_GAP}(?:y|con) (?:el )?(?:cuerpo|mensaje|texto) (?P<body>.+)",
    rf"{_GAP}{_LABEL} ?[:=]\s*(?P<body>.+?){_SUBJECT}",
    rf"{_SUBJECT}{_GAP}cuerpo (?P<body>.+)",
    rf"(?:{_SUBJECT})?{_GAP}{_SAYING}(?::\s*| )(?P<said>.+)",
    rf"{_GAP}(?:{_LABEL} ?[:=]\s*|con el (?:mensaje|texto) (?!de))(?P<body>.+)",
    r" ?:\s+(?!asunto)(?P<body>.+)",
)
_WORDS_BEGIN = (
    rf" ?:(?!\d)|{_GAP}(?:{_SAYING}|(?:con (?:el )?|de )?asunto|{_LABEL}(?! de)|con copia|cco?|bcc|adjuntando"
    r"|(?<!quiero )(?<!necesito )(?<!quisiera )(?<!hay )que(?! viene| entra))\b(?!\S*@)"
)
_MORE_TO_DO = (
    r"(?i)\b(?:y|luego|despu[eé]s)\s+(?:(?:luego|despu[eé]s)\s+)?"
    r"(?:adj[uú]nt|record[aá]me|recu[eé]rdame|av[ií]s[aá]me|agend|m[aá]nd[aá]le|env[ií][aá]le|d[ie](?:ci)?le|"
    r"pon(?:le|ele|é|e)?\b|preg[uú]nt[aá]le|m(?:ue|ué|o)str|b[oó]rr[aá]|m[aá]rc[aá]lo)|\b(?:cc|cco|bcc|adjunto|attach)[:=]|"
    r"\b(?:adjuntando|con copia)\b"
)
_FIRST_PERSON = r"(?:llego|llegare|voy|ire|estoy|estare|puedo|podre|salgo|saldre|llegamos|vamos|estamos|nos vemos)"
_COPIES = {"cc": "cc", "cco": "bcc", "bcc": "bcc"}
_CLOSING_COPY = rf"(?i)\s(cc|cco|bcc)[:=] ?({EMAIL}(?:, ?{EMAIL}){{0,9}})$"
_QUOTES = "\"“”«»'"


def dictated(utterance: Utterance, opening: str) -> Json | None:
    """`opening`, which captures `to`, then copies, files, a subject and the text."""
    if len(utterance.text) > limits.MAIL_BODY_CHARS or not re.match(opening, utterance.folded):
        return None
    extras = _EXTRAS if re.search("copia|cc|adjunt|archivo", utterance.folded) else ""
    for ending in _BODIES:
        if (found := utterance.match(opening + extras + ending)) is not None:
            return _with_body(found)
    return None


def _with_body(found: dict[str, str]) -> Json | None:
    if said := found.pop("said", ""):
        found["body"] = said[0].upper() + said[1:]
    while (copy := re.search(_CLOSING_COPY, found["body"])) and (field := _COPIES[copy[1].lower()]) not in found:
        found[field], found["body"] = copy[2], found["body"][: copy.start()].rstrip(" ,;\n")
    if not found["body"] or re.search(_MORE_TO_DO, found["body"]) or re.search(_MORE_TO_DO, found.get("subject", "")):
        return None
    for field in found.keys() & {"subject", "body"}:
        inner = found[field][1:].rstrip(_QUOTES)
        if found[field][0] in _QUOTES and not set(inner) & set(_QUOTES[:-1]):
            found[field] = inner
    return {"to": "yo", **found} if "myself" in found and found.pop("myself") else dict(found)


def _is_text(answer: Utterance) -> bool:
    return answer.match(r"no|nada|mejor no|(?:cancela|deja|olvida)(?:r|lo)?") is None


@mentioning(rf"{_SENDS}|\b(?:dile|decile|avisale) ")
def send(utterance: Utterance) -> Json | Missing | None:
    to_someone = rf"{SEND} (?:un |el )?(?:nuevo )?{ONE}(?: nuevo)? (?:a|para) (?P<to>{PEOPLE})"
    openings = (
        rf"{to_someone}(?: ahora(?: mismo)?| ahorita| ya)?",
        rf"{SEND} a (?P<to>{PEOPLE}) (?:un|por) {ONE}",
        rf"{SEND} a (?P<to>{EMAIL})",
        rf"(?P<myself>mandame|enviame|escribime|escribeme) un {ONE}",
    )
    for opening in openings:
        if found := dictated(utterance, opening):
            return found
    # "Que llego tarde" is what to say; "que sea formal" or "que le explique el plan" is how to write it.
    found = utterance.match(rf"{to_someone} que (?P<said>(?:ya |no |yo )?{_FIRST_PERSON}\b.*)")
    if found and " y " not in found["to"]:
        return _with_body(found)
    tell = rf"(?:dile|decile|avisale|escribele|escribile) (?:por {ONE} )?a (?P<to>{PEOPLE})(?: por {ONE})?"
    if (found := utterance.match(rf"{tell} que (?P<said>.+)")) is not None:
        return _with_body(found) if re.search(rf"por {ONE}", utterance.folded[: -len(found["said"])]) else None
    file = rf"{SEND} (?:el archivo )?(?P<attach>{_PATH})"
    for pattern in (
        rf"{file} por {ONE} a (?P<to>{PEOPLE})",
        rf"{file} a (?P<to>{PEOPLE}) por {ONE}",
        rf"{file} a (?P<to>{EMAIL})",
    ):
        if found := utterance.match(pattern):
            name = found["attach"].rpartition("/")[2]
            return {**found, "subject": name, "body": f"Adjunto {name}."}
    found = utterance.match(rf"{to_someone}{_EXTRAS}(?:{_GAP}(?:con )?asunto: ?(?P<subject>[^\n:]{{1,60}}))?")
    return Missing(found, "body", "¿Qué debe decir el correo?", _is_text) if found else None


@mentioning(rf"{_SENDS}|\b(?:programa|agenda)|\bpor {ONE}")
def scheduled(utterance: Utterance) -> Json | Missing | None:
    """Any request that `send` hears, with a time before its words begin."""
    if not re.search(rf"{ONE}|@", utterance.folded) or send(utterance) is not None:
        return None
    text, words = unicodedata.normalize("NFC", utterance.text), re.search(_WORDS_BEGIN, utterance.folded)
    head = text[: words.start()] if words else text
    try:
        found = find(head)
        if found is None or re.match("(?i)del? ", found.phrase) or parts_of(found.phrase, whole=True) != found.parts:
            return None
    except Unclear:
        return None
    request = re.sub(r"(?i)^(?:progr[aá]m|ag[eé]nd)[aá](?:r|me|le)? (?=(?:un|el) )", "envia ", found.rest)
    rest = replace(utterance, text=request + text[len(head) :])
    reminder = rest.match(rf"(?P<myself>recordame|recuerdame) por {ONE} (?:que |de )?(?P<said>.+)")
    heard = _with_body(reminder) if reminder else send(rest)
    if isinstance(heard, Missing):
        return replace(heard, args=heard.args | {"when": found.phrase})
    return heard and heard | {"when": found.phrase}


@mentioning("borrador")
def draft(utterance: Utterance) -> Json | None:
    return dictated(utterance, rf"{_DRAFT} (?:a|para) (?P<to>{PEOPLE})")


@mentioning("responde|contesta")
def reply(utterance: Utterance) -> Json | None:
    if len(utterance.text) > limits.MAIL_BODY_CHARS:
        return None
    verb = rf"{_WANT}(?:responde|contesta)r?(?:les?|lo)?(?P<all> a todos)?"
    words = rf"(?:,? (?:{_SAYING}|que)(?::\s*| )| ?:\s*)(?P<said>.+)"
    found = pointing(utterance, (verb + words, rf"{verb} (?:en )?{WHICH}{words}"))
    args = _with_body(found) if found else None
    return args | {"all": True} if args and "all" in args else args


@mentioning("reenvia")
def forward(utterance: Utterance) -> Json | None:
    verb, note = rf"{_WANT}reenvia(?:r?(?:le|lo|selo)|r)?", rf"(?:,? {_SAYING}(?::\s*| )(?P<said>.{{1,2000}}))?"
    patterns = (
        rf"{verb} a (?P<to>{PEOPLE}){note}",
        rf"{verb} {WHICH} a (?P<to>{PEOPLE}){note}",
        rf"{verb} a (?P<to>{PEOPLE}) (?P<which>(?:el|ese|este) .{{1,30}})",
    )
    found = pointing(utterance, patterns)
    return _with_body(found) if found and "said" in found else found


def choice(utterance: Utterance) -> Json | None:
    if utterance.listing != CHOICE:
        return None
    if found := utterance.match(rf"(?:a |al )?(?:(?:el|la) )?(?:numero )?(?P<which>{NUMBER}|{ORDINAL})"):
        return {"which": str(number_in(found["which"]))}
    return utterance.match(rf"(?:a |(?=\S+@))(?P<which>{EMAIL}|{NAME})")
