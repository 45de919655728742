"""The vocabulary that mail requests share, and the ways of pointing at one message."""

import re
from collections.abc import Callable

from houdi.features.gmail.conversation import DRAFT, MAIL, NEWEST
from houdi.spanish.hearing import Hear, Missing, Utterance
from houdi.spanish.ordinals import ORDINAL, place_of
from houdi_common.ports import Json
from houdi_common.text import fold

ONE = r"(?:correo(?: electronico)?|e-?mail|mail|gmail|mensaje de (?:correo(?: electronico)?|gmail|e-?mail))"
MANY = r"(?:correos(?: electronicos?)?|e-?mails|mails|mensajes de (?:correo(?: electronico)?|gmail|e-?mail))"
INBOX = rf"(?:(?:bandeja|buzon)(?: de (?:entrada|{ONE}))?|casilla(?: de {ONE})?|inbox)"
SHOW = (
    r"(?:(?:quiero|quisiera|necesito|dejame|vamos a|a|me) )?"
    r"(?:(?:muestra|mostra|ensena|lista|trae|pasa|revisa|checa|chequea|mira|consulta|comprueba|busca|lee|abre|abri"
    r"|comproba|controla|verifica|encuentra|enumera|actualiza|refresca)"
    r"(?:r?me|r|s)?|muestres|revises|leas|ver|dame|dime|decime|fijate(?: en)?|echa(?:le)? un (?:vistazo|ojo) a)"
)
EMAIL = r"<?[^\s@,;:<>]{1,64}@[^\s@,;:<>]{1,200}[^\s@,;:<>.]>?"
_NOT_NAMES = (
    r"a|al|de|del|el|la|los|las|lo|le|un|una|mi|mis|tu|su|sus|y|e|o|en|con|sin|por|para|que|si|no|sobre|acerca|cuando|"
    r"como|cada|todo|todos|todas|este|esta|estos|estas|ese|esa|hoy|ayer|anoche|anteayer|antier|manana|pasado|hace|"
    r"ahora|ahorita|ultimamente|recientemente|recientes?|luego|despues|mas|ya|nuevo|nuevos|nueva|dentro|desde|lunes|martes|miercoles|jueves|viernes|sabado|"
    r"domingo|enero|febrero|marzo|abril|mayo|junio|agosto|sep?tiembre|octubre|noviembre|diciembre|asunto|cuerpo|"
    r"mensaje|texto|cc|cco|bcc|copia|correo|mail|email|gmail|trabajo|spam|publicidad|voz|entrada|alguien|nadie|ella|"
    r"ellos|contactos?|destinatarios?|(?!(?:fern|arm|orl|rol|ros)[ae]ndo\b)\w+[ae]ndo(?:les?|me)?"
)
_WORD = rf"(?!(?:{_NOT_NAMES})\b)[a-z][a-z'-]{{0,30}}"
NAME = rf"(?:{_WORD}(?![a-z'-]) ?){{1,3}}(?<! )"
"""Up to three words, none of which belongs to a time, a topic or the rest of the sentence."""
SOMEONE = rf"(?:{EMAIL}|{NAME})"

_CARDINALS = ("uno", "dos", "tres", "cuatro", "cinco", "seis", "siete", "ocho", "nueve", "diez")
NUMBER = rf"(?:\d{{1,3}}|{'|'.join(_CARDINALS)}|quince|veinte)"
_NUMBERED = rf"(?:(?:numero|nro\.?|n[°º]) ?|#)?(?P<number>{NUMBER})"


def mentioning(cue: str) -> Callable[[Hear], Hear]:
    """Hear only what contains `cue`. Compiling these patterns is slow, and a cold start should pay only for its own."""

    def decorate(hear: Hear) -> Hear:
        def cued(utterance: Utterance) -> Json | Missing | None:
            return hear(utterance) if re.search(cue, utterance.folded) else None

        return cued

    return decorate


def number_in(word: str) -> int:
    word = fold(word)
    named = {"quince": 15, "veinte": 20}
    named |= {name: n for n, name in enumerate(_CARDINALS, 1)}
    return int(word) if word.isdecimal() else place_of(word) or named[word]


def reference(utterance: Utterance, phrase: str, kind: str = MAIL) -> str | None:
    """What `phrase` points at, as `conversation.identify` takes it. With no noun, the context must be of this kind."""
    phrase = re.sub(r"^al\b", "el", fold(phrase)).removeprefix("a ")
    listed, focused = utterance.listing == kind, utterance.focus == kind
    noun = "borrador" if kind == DRAFT else f"(?:{ONE}|mensaje)" if listed or focused else ONE
    if not phrase:
        return "" if focused else None
    optional = "?" if listed else ""
    for pattern in (rf"(?:el )?(?:{noun} ){optional}{_NUMBERED}", rf"el (?P<number>{ORDINAL})(?: {noun}){optional}"):
        if found := re.fullmatch(pattern, phrase):
            return str(number_in(found["number"]))
    if focused and re.fullmatch(rf"(?:el|ese|este) {noun}|ese|este", phrase):
        # With a whole inbox just listed there is no focus, so this is never "lee el correo" in general.
        return ""
    newest = rf"(?:el |mi )?(?:ultimo {ONE}|{ONE} mas (?:reciente|nuevo))(?: recibido| que (?:me llego|recibi|tengo))?"
    return NEWEST if kind == MAIL and re.fullmatch(newest, phrase) else None


def pointing(utterance: Utterance, patterns: tuple[str, ...], kind: str = MAIL) -> dict[str, str] | None:
    """The groups of the first pattern whose `which` group points at something; that becomes `message` or `draft`."""
    for pattern in patterns:
        found = utterance.match(pattern)
        if found is not None and (which := reference(utterance, found.pop("which", ""), kind)) is not None:
            return {**found, "draft" if kind == DRAFT else "message": which}
    return None
