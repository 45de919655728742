"""Taking the greetings and politeness off a request, so that each action hears one plain form of it."""

import re
import unicodedata
from dataclasses import dataclass

from houdi.router import verbs
from houdi.spanish import noise
from houdi.spanish.hearing import fold_in_place
from houdi_common.limits import router as limits

_PLEASE = rf"{noise.PLEASE}|si (?:puedes|podes|podi|podis)"
_FRIEND = noise.FRIEND
_ASSISTANT = (
    r"houdi|alexa|siri|google(?= (?:cual|que|como|cuant\w+|dime|pon|tengo|recuerdame) )|(?:ok|okey|oye|hey|hola) google"
    r"|bot|asistente"
)
_OPENING = re.compile(
    rf"(?:(?:{_PLEASE}|{_ASSISTANT}|{_FRIEND}|hola+|holis?|ola|o ?sea|porfavor|este(?= (?:dime|que|como|cuant\w+|me) )"
    r"|buen(?:[oa]s)? (?:dias?|tardes|noches)|buenas(?! noticias)|wena|(?:que onda|que tal)(?=,)|che|oye"
    r"|oiga|e+h+|hey|ey|disculpa|disculpame|perdon|perdona|una (?:cosa|consulta|pregunta)|a ver|solo(?= (?:dime|dame"
    r"|muestrame|pon|ponme|agrega|borra)\b)|bueno|dale|okey"
    r"|ok|vale|orale|ya po|pues|entonces|ah|y|ahora(?! (?:no|mismo|que|en)\b)|tambien|(?:mira|este|ya|gracias|perfecto"
    r"|genial)(?=,)|(?:haceme|hazme) (?:el|un) (?:favor|paro)(?: de| y)?|cuando puedas"
    r"|no(?=, (?:mejor (?!no\b)|(?:cancela|borra|elimina|pasa|cambia)l[oa]\b)))\b[\s,.:;!¡¿]+|[\s¿¡]+)"
)
_CLOSING = re.compile(
    rf"(?:[\s,.]+(?:{_PLEASE}|(?<!\bde )(?<!\ba )(?:houdi|alexa|siri)|al tiro|si eres tan amable|cuando puedas"
    r"|(?<!r )(?<!mi )(?<!un )(?<!el )(?<!al )(?<!tu )(?<!su )(?<!buen )(?<!gran )(?<!viejo )(?<!otro )(?<!nuevo )amigo"
    r"|te lo agradezco|(?<!\bde )(?<!\ba )(?<!\bel )(?<!\bun )(?:dale|ok|okey|cachai))|(?:[,.!?][\s¡]*"
    r"|(?<!las)(?<!dar)\s)"
    rf"(?:muchas |mil )?gracias(?: (?:{_FRIEND}|de antemano|totales))?|,\s*¿?(?:dale|si|vale|va|sale|ya|ok|queres"
    rf"|cachai|{_FRIEND}))$"
)
_PASSES_IT_ON = re.compile(r"\b(?:decirles?|diles?|deciles?|darles?|pedirles?)\b")
"""In "decirle a Ana gracias", the thanks are for Ana."""
_COULD_YOU = re.compile(
    r"(?:(?P<me>me) )?(?:(?P<it>l[oae]s?) )?(?:puedes|podes|podrias|podria|puede|podi|podis|podriai|pudieras"
    r"|te animas a|ayudas a|(?:haces|harias) el favor de|serias tan amable de) (?=\w+(?:ar|er|ir)(?:me|te|l[oae]s?)*\b)"
)
_I_WANT = re.compile(
    r"(?:yo )?(?:quiero|quisiera|deseo|necesito|necesitaria|ocupo|me gustaria|queria|te pido) (?:de )?"
)
_THAT_YOU = re.compile(r"(?:que|q) (?:(?P<me>me) )?(?:(?P<it>l[oae]s?) )?(?P<verb>\w+[ae]s)\b")
_WILL_YOU = re.compile(r"(?P<me>me) (?:(?P<it>l[oae]s?) )?(?P<verb>\w+[aei]s)\b")
_A_WISH = re.compile(r"(?:empezar|comenzar|arrancar|olvidar|dormir|parar|terminar)(?:me)?\b")
"""In "quiero empezar de cero", it is the person who would."""
_SPLIT_PRONOUN = re.compile(r"(?i)^(\w+) (me)\b")
_TO_KNOW = re.compile(
    r"(?:saber|ver|mira|mirar|comprueba|comprobar|revisa|confirma|hazme saber|sabes|sabe[sr]? decirme|decirme|decir"
    r"|dime|decime|fijate|checa|avisame|cach(?:ai|as)) "
    r"(?=(?:que|cual|cuales|cuant[oa]s?|como|si|cuando|a que)\b)"
)
_DICTATION = re.compile(
    r":(?:\s|$)|\n|\b(?:diciendo(?:le)?|que diga|con (?:el )?(?:texto|contenido|mensaje|asunto|cuerpo))\b"
)


@dataclass(frozen=True)
class Request:
    text: str
    """As typed, less greetings, "por favor" and the punctuation around it."""
    readings: tuple[str, ...]
    """`text` less "¿podés…?" and the like, and then the same as a direct order. The first that is heard counts."""
    asks: bool
    """It has question marks, and is not a polite order."""
    exclaims: bool = False
    """It has exclamation marks of its own, or laughter."""


def dictation_start(folded: str) -> int:
    """Where words begin that the person wants kept exactly: a mail's body, a file's content. Else, the end."""
    found = _DICTATION.search(folded)
    return found.start() if found else len(folded)


def request_of(typed: str) -> Request:
    typed = unicodedata.normalize("NFC", typed).replace("\u00a0", " ").lstrip("\ufeff\u200b").strip()
    kept = dictation_start(fold_in_place(typed))
    clean = noise.without_noise(typed[:kept].rstrip()) + typed[len(typed[:kept].rstrip()) :]
    text = re.sub(r"(?i)^(?:q|k|ke) ", "qué ", _bare(clean))
    if verbs.is_order(joined := _SPLIT_PRONOUN.sub(r"\1\2", text)):
        text = joined
    folded = fold_in_place(text)
    readings = _polite_readings(text, folded)
    asks = not readings and ("¿" in typed[:40] or "?" in typed[len(_unpunctuated(typed)) :] or clean.endswith("?"))
    pleads = re.search(rf"\b(?:{_PLEASE})\b", fold_in_place(typed[:kept])) is not None
    readings = readings or [text, verbs.as_order(text), verbs.from_usted(text, pleads=pleads)]
    for reading in readings[:2]:
        if indirect := _TO_KNOW.match(fold_in_place(reading)):
            readings.append(reading[indirect.end() :])
    exclaims = re.search(rf"[!¡😂🤣🥵🥶😩😭]|\b(?:{noise.LAUGHTER})\b", typed.lower()) is not None
    return Request(text, tuple(dict.fromkeys(readings)), asks, exclaims)


def heard_part(message: str) -> Request:
    """The request in as much of a message as the router reads."""
    return request_of(message[: limits.HEARD_CHARS])


def _bare(text: str) -> str:
    folded, start = fold_in_place(text), 0
    while (opening := _OPENING.match(folded, start)) and opening.end() < len(folded):
        start = opening.end()
    text, folded = text[start:], folded[start:]
    kept = dictation_start(folded)
    if kept < len(folded):
        return re.sub(r"[ \t]+", " ", text[:kept]) + text[kept:]
    if not re.search("[\"'«“`]", text):
        text = " ".join(text.split())
    for _ in range(4):
        text = _unpunctuated(text)
        tail = fold_in_place(text[-40:])
        closing = _CLOSING.search(tail)
        if closing and not (closing[0].startswith(" ") and _PASSES_IT_ON.search(tail, 0, closing.start())):
            text = text[: len(text) - len(tail) + closing.start()]
    return _unpunctuated(text)


def _unpunctuated(text: str) -> str:
    end = len(text)
    while end and (text[end - 1] in " ?!,;…¿¡\ufe0f" or unicodedata.category(text[end - 1]) in ("So", "Sk")):
        end -= 1
    # In "lista ." and "muévelo a ../" the dots are a path.
    bare = text[:end].rstrip(".")
    return text[:end] if bare.endswith((" ", "/")) else bare


def _polite_readings(text: str, folded: str) -> list[str]:
    if could := _COULD_YOU.match(folded):
        rest = _bare(text[could.end() :])
        attached = verbs.with_pronouns(rest, could["me"], could["it"])
        return [attached, verbs.as_order(attached), rest, verbs.as_order(rest)]
    want = _I_WANT.match(folded)
    if want and (that := _THAT_YOU.match(folded, want.end())):
        order = verbs.from_subjunctive(that["verb"]) + text[that.end() :]
        return [verbs.with_pronouns(order, that["me"], that["it"]), order, text]
    if want:
        rest = text[want.end() :]
        # "Necesito borrar el archivo" may be an order; "necesito un paraguas" is not.
        is_for_houdi = verbs.is_infinitive(rest) and not _A_WISH.match(folded, want.end())
        return [text, rest, verbs.as_order(rest)] if is_for_houdi else [text]
    if (will := _WILL_YOU.match(folded)) and verbs.is_order(order := will["verb"][:-1] + text[will.end() :]):
        return [text, verbs.with_pronouns(order, will["me"], will["it"]), order]
    return []
