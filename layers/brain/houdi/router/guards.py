"""Sentences that name an action without asking for it. These rules are fixed: no version and no label changes them."""

import re
from collections.abc import Iterator
from typing import Literal

from houdi.chats.risk import Risk
from houdi.router import verbs
from houdi.router.courtesy import Request, dictation_start
from houdi.spanish import noise
from houdi.spanish.hearing import fold_in_place
from houdi_common.ports import Json

Guard = Literal["negated", "quoted", "hypothetical", "reported", "past", "question", "remark", "corrected"]

_SAYS = r"(?:dij(?:o|e|eron|iste)|dicen?|decia|pidi(?:o|eron)|pedi|escribio|comento|sugirio|pregunto|grito|conto)"
_FORGET_NOT = (
    r"(?:que )?no (?:(?:te |se te |se me )?(?:vayas? a )?olvid\w+|se me pase"
    r"|(?:me )?dejes (?:que (?:se )?(?:me )?)?olvid\w+)"
)
_OPENINGS: dict[Guard, str] = {
    "negated": rf"(?!{_FORGET_NOT})(?:(?:mejor|ya|todavia|aun|ahora|hoy|yo|tu|vos|pero|igual|que),? )*"
    r"(?:no|nunca|jamas|ni|tampoco|nadie|nada de|sin|evita\w*|prohibido|cuidado con|ojo con)\b"
    r"|(?:quiero|prefiero|necesito|te pido|puedes|podes|podrias) (?:que )?no\b",
    "hypothetical": r"(?:si(?!,)|que tal si|en caso de|supon\w+|imagin\w+|hipoteticamente|ojala|quizas?|tal vez|capaz"
    r"|a lo mejor|de pronto|algun dia|pongamos|digamos|por ejemplo|finge|simula|(?:hace|haz) (?:de cuenta|como)"
    r"|(?:estoy|estaba|estuve) pensando|pensaba|me pregunto|(?:habria|tendria) que|deberia|seria)\b",
    "reported": rf"(?:segun (?!\S+\.\w)|(?:[\w.]+ ){{0,5}}?{_SAYS}(?: que\b|:|,| ?[\"«“']))",
    "past": r"(?:ayer|anoche|anteayer|antier|recien|el otro dia|acab(?:o|as|a|amos) de|iba a|(?:ya )?(?:he|has|habia)"
    rf" (?!recibido|tenido|respondido)\w+[ai]do|(?:ya |yo )?(?:(?:me|te|le|lo|la) )*(?:{verbs.AR_STEMS})(?:aste|aron"
    r"|aba|abas))\b",
    "question": r"(?:(?:que|q) (?:pasa|pasaria|ocurre|sucede) (?:si|cuando|al)|(?:que|q) (?:significa|quiere decir)"
    r"|para que|por ?que|como (?:se(?! (?:ve|viene|siente) )|puedo|podria|hago|le hago|funciona\w*|te pido|\w+(?:ar|er"
    r"|ir))|se puede|es posible"
    rf"|(?:como|cuando|donde) (?:{verbs.AR_STEMS})o|es (?:seguro|peligroso|buena idea)|conviene|puedo|debo|hace falta"
    r"|sabes (?:como )?\w+(?:ar|er|ir)|(?:eres|sos) capaz|(?:explicame|ensename) (?:como|a))\b",
}
_ENDINGS: dict[Guard, str] = {
    "negated": r"(?:[,.;…]|\bpero|\bbah|\bah)\s*(?:no|mejor no|no,? (?:mejor no|espera|deja\w*)|todavia no|aun no"
    r"|ahora no|olvidalo|dejalo|cancela|espera)$|\b(?:mejor no|no lo hagas|(?:es|era) (?:una |un )?(?:broma|chiste"
    r"|joda|talla)|mentira|ni (?:loco|loca|en pedo|de broma|cagando|madres))$",
    "hypothetical": r"\b(?:hipoteticamente|es (?:solo )?un ejemplo|que pasaria|seria (?:un error|una locura))$",
    "reported": rf"(?:,|[\"»”])\s*(?:eso |asi )?(?:me |le |nos |te )?{_SAYS}(?: \w+){{0,3}}$"
    r"|\b(?:es|fue|era) lo que (?:me |te |le )?(?:dij|dec|pid|ped|escrib)\w+(?: \w+){0,3}$",
    "question": r"\b(?:que (?:significa|quiere decir|hace eso)|es (?:un comando|una orden)(?: \w+)?|funciona asi)$",
}
_AROUND_A_CHANGE: dict[Guard, str] = {
    "negated": r"\bo no$|\b(?:no(?! leid| vist)|nunca|jamas|tampoco|excepto|salvo)\b",
    "hypothetical": r"\b(?:si(?!,)|en caso de|siempre que|a menos que|quizas?|tal vez)\b",
    "reported": rf"\b{_SAYS} que\b",
}
_CONDITION = re.compile(r"\b(?:(?:solo|solamente|pero|unicamente) si|a menos que|en caso de que|siempre y cuando)\b")
_QUOTED = re.compile(r"[\"«“‘'`>]")
_IN_QUOTES = re.compile(noise.QUOTATION)
_STATEMENT = re.compile(
    r"(?:(?:hoy|aca|aqui|ya|ahora|afuera|manana|todavia|otra vez),? )*(?:hace(?! (?:una?|el|la) )|hay|esta|llueve|nieva"
    r"|sigue|va a|se viene|se larga|tengo|me llego|me llegaron|que (?:frio|calor|viento|dia|clima|tiempo"
    r"|temperatura))\b"
)
_EMPHASIS = re.compile(
    r"\b(?:much(?:isim)?[oa]s?|muy|re|super|bastante|demasiad[oa]|tant[oa]|hart[oa]|caleta|otra vez)\b"
    r"|^(?:llueve|nieva|esta \w+) de nuevo$"
    r"|^(?:que (?:frio|calor|viento)\b(?! (?:sera|hara|va))|(?:hace|esta(?: haciendo)?) \w+$|llueve$|nieva$)"
)
# Only the accent tells "borré" from the polite "borre", and "borró" from "borro".
_ACCENTED_PAST = re.compile(rf"(?:ya |yo )?(?:(?:me|te|se|le|lo|la) )*(?:(?:{verbs.AR_STEMS})[éó]|\w+ió)\b")
_FIRST_PERSON = re.compile(rf"(?:ya |yo )(?:(?:me|te|le|lo|la) )*(?:{verbs.AR_STEMS})[eo]\b")
_SHALL_I = re.compile(rf"(?:(?:me|te|le|lo|la) )*(?:{verbs.AR_STEMS}|muev|pong|escrib)o\b")


def objections(request: Request) -> list[Guard]:
    """What is wrong with a sentence, whichever action it names."""
    folded = fold_in_place(request.text)
    found: list[Guard] = ["quoted"] if _QUOTED.match(folded) else []
    if _ACCENTED_PAST.match(request.text.lower()) or _FIRST_PERSON.match(folded):
        found.append("past")
    if not request.asks and _STATEMENT.match(folded) and (request.exclaims or _EMPHASIS.search(folded)):
        found.append("remark")
    found += [guard for guard, pattern in _OPENINGS.items() if _opens(pattern, folded, guard)]
    if dictation_start(folded) == len(folded):
        found += [guard for guard, pattern in _ENDINGS.items() if re.search(pattern, folded[-80:])]
    return found


def objections_to_change(request: Request, reading: str, args: Json) -> list[Guard]:
    """The stricter rules for an action that changes something. A reminder's own text may well say "no" or "si"."""
    folded = fold_in_place(reading)
    found: list[Guard] = []
    if request.asks and (verbs.is_infinitive(request.text) or _SHALL_I.match(folded)):
        found.append("question")
    if re.match("queria (?!que )", fold_in_place(request.text)):
        found.append("past")  # "Quería borrar el informe" may be the start of a story.
    frame = _IN_QUOTES.sub(" ", folded[: dictation_start(folded)])
    if _CONDITION.search(frame):
        found.append("hypothetical")
    for value in sorted(texts_in(args), key=len, reverse=True):
        frame = frame.replace(value, " ") if len(value) > 2 else frame
    frame = re.sub(_FORGET_NOT, " ", frame)
    return found + [guard for guard, pattern in _AROUND_A_CHANGE.items() if re.search(pattern, frame)]


def objections_to_arguments(request: Request, args: Json) -> list[Guard]:
    """An argument must not have swallowed a correction or a stray word. What is quoted or dictated is as meant."""
    folded = fold_in_place(request.text)
    meant = [folded[dictation_start(folded) :], *_IN_QUOTES.findall(folded)]
    loose = (value for value in texts_in(args) if not any(value in part for part in meant))
    return ["corrected"] if any(map(noise.is_unsettled, loose)) else []


def may_waive(guard: Guard, risk: Risk) -> bool:
    """Whether an action can make this form its own, by declaring an example of it.

    "Si nginx se cae, avísame" sets a watch, "¿debo llevar paraguas?" reads, and "no más sugerencias" restrains.
    """
    return (
        guard == "hypothetical"
        or (guard == "question" and risk in (Risk.READ, Risk.INSPECT))
        or (guard == "negated" and risk in (Risk.CONTROL, Risk.SETTING))
    )


def texts_in(args: Json) -> Iterator[str]:
    """The arguments that are text, folded."""
    for value in args.values():
        yield from (
            fold_in_place(item) for item in (value if isinstance(value, list) else [value]) if type(item) is str
        )


def _opens(pattern: str, folded: str, guard: Guard) -> bool:
    # "Recuérdame que Ana dijo que…" reports something, but inside an order.
    ordered = guard == "reported" and (
        verbs.is_order(folded) or re.match("(?:que|cual|te acuerdas|te acordas) ", folded)
    )
    return not ordered and re.match(pattern, folded) is not None
