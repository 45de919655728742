"""What people type or dictate around a request without meaning it: laughter, hesitations and ways of addressing."""

import re

from houdi.spanish import spelling
from houdi.spanish.hearing import fold_in_place
from houdi.spanish.words import TIME_WORDS, tokens

QUOTATION = r"\"[^\"]*\"|«[^«»]*»|“[^“”]*”|`[^`]*`"
PLEASE = r"(?:por|x) ?fa+(?:[vb]o+r+(?:[cs]ito)?|s)?|porfi+(?:s|ta|tas)?|pl(?:is|iz|s|z|ease)|x?fis|porf|pf|pfv|xfv"
FRIEND = (
    r"(?:w|hu|gu)e[vb]?ona?|wn|we|wey|guey|che|bolud[oa]|capo|genio|crack|carnal|compa|compadre|loco|bro|brother|parce"
    r"|parcero|pana|mij[oa]|chabon|causa|mae|amig[ou]|amiga|hermano|tio|maestro|campeon|querid[oa]"
    r"|(?:herman|compadr|carnal|amigu)it[oa]|flac[oa]|guer[oa]|mano|manito|bolu|cumpa|bb"
)
LAUGHTER = (
    r"(?:[wg]?ua|mua)?[aj]*j[aj]*j[aj]*(?<=[aj]{4})|e?(?:j+e+){2,}j?|(?:j+[iou]+){2,}|(?:h[ae]){2,}h?|k?j[jsak]*j[jsak]*"
    r"|(?:ks){2,}k?|xd+|lol|lmao"
)
_HESITATION = r"e+h+,? este|e+h+m*|e+m+|e{2,}|m{2,}h?|h+m+|u+h*m{2,}|a+h+|aj[aá]|estee+m*|estem+|pues"
_ADDRESS = (
    r"(?:w|hu)e[vb]?ona?|wn|we|wey|guey|che|bolud[oa]|bro|parce|parcero|carnal|compa|chabon|mij[oa]|capo|houdi"
    r"|(?:ya )?poh?|nomas|oye|oe|oiga|cachai|viste|orale|andale|bolu|cumpa|gra?x|grcs|thx|thanks|tqm|tkm|ntp"
)
"""Unlike "amigo" and "hermano", these are seldom anything else."""
_NOISE = re.compile(
    rf"(?P<laughter>{LAUGHTER}|ja ja(?: ja)*)|(?P<hesitation>{_HESITATION})|(?P<please>{PLEASE})"
    rf"|(?P<address>{_ADDRESS})"
    r"|(?P<filler>este|o ?sea)|(?P<comma>coma|dos puntos)|(?P<stop>punto(?: final)?|signo de (?:pregunta"
    r"|interrogacion))"
)
_WORDS = re.compile(
    rf"{QUOTATION}|(?<![^\s,¿¡])(?<!\d,)(?P<word>{_NOISE.pattern}|[a-z]+)(?P<marks>[,.…!?;]*)(?=\s|$|(?<=[,…]))"
)
_NAMES_THE_NEXT = re.compile(
    r"(?:^| )(?:a|al|del?|en|con|sobre|el|los|las?|una?|mis?|tus?|sus?|es|llama|llamad[oa]|significa|decir|palabra"
    r"|carpeta|archivo|directorio|fichero|rutina) $"
)
_SPELLS_OUT = re.compile(r"\b(?:carpeta|archivo|directorio|fichero|renombra|clave|contrasena|usuario|codigo)\b")
_A_COMMAND = re.compile(r"\b(?:ejecuta|corre)(?:r|me)? (?!la rutina|el recordatorio|la tarea|la alarma)")
_RELAYS = re.compile(r"\b(?:\w+r|di|deci|avisa|pide|pedi|manda|escribe|responde|contesta)les?\b|\bcorreo\b.* que ")
_STARTS_A_PHRASE = re.compile(
    r"(?:[a-z]*[aei]r(?:me|te|se|nos)?(?:l[aeo]s?)?|[a-z]+[aei]me|que|a|al|de|del|y|con|mis?|las?|los|una?|el|en|manana|hoy|pasado|todos|cada|para"
    rf"|{_HESITATION})\b"
)
_STARTS_A_TO_DO = re.compile(r"[a-z]+[aei]r(?:me|l[aeo]s?)?\b|(?:que )?tengo que|recuerdame")
_EMOTICON = re.compile(r"(?: (?:[:;=]-?[()DPp]+|<3|\^_?\^))+$")
_COURTESIES = ("gracias", "porfavor", "porfa", "favor")
_CORRECTION = re.compile(
    r" \*[a-z]+$|, [a-z]+\*$|\b(?:(?<!\bte )(?<!\ble )(?<!\blo que )(?:di[gh]o+|dgo|dig)"
    r"|(?<!pedir )(?<!pedirle )(?<!pedirles )(?<!\bel )(?:perdo?[nm]|prdon|pedron)(?:a|ame)?"
    r"|(?<!una )(?<!la )disculpa(?:me)?|sorry|es decir|digamos|como se llama(?= \w+$)|na+h+|naa+|nel|nop"
    r"|chuta|(?<!llama )chin|pucha|perate|aguanta"
    r"|(?:para|era|error|cambio)(?= a (?!las? ))|cancela (?:eso|lo)|(?:nada,? )?deja$|ya fue$|filo$"
    r"|(?:quise|quiero|queria) decir|corrijo|correccion(?! del?)|rectifico|me (?:equivoque|confundi)|mas bien|o ?sea"
    r"|mejor dicho"
    r"|miento|(?<!una )mentira|(?<!de )(?<!me )(?<!te )(?<!la )espera(?:te)?|bah|ups|uy|ay|en realidad|olvidalo|dejalo"
    r"|sino|que diga|pensandolo bien|(?:llama|es) \w+ no \w+|(?<!que )(?<!si )no+(?=$|[,.]| (?:\d+|al?|el|en|de|para|no"
    r"|era"
    r"|manana|hoy|las? \d+)\b)"
    r"|(?<!^)(?<!el )(?<!la )(?<!lo )(?<!mi )(?<!su )(?<!es )mejo?r)\b"
)
_AS_A_NOUN = "".join(
    rf"(?<!\b{word})" for word in ("a", "de", "con", "mi", "tu", "su", "el", "la", "al", "del", "un", "una")
)
_SIGN_OFF = (
    r"dale|sale|va|ok(?:ey)?|si|ja+|cha[ou]|(?:un )?(?:abrazo|beso)|y eso|eso es todo|nada mas|entendido|puede ser"
    r"|se agradece|te pasaste|te lo (?:encargo|pido|ruego)|(?:sos|eres) (?:un|el|lo) \w+|(?:hace|haz)me (?:el|un) \w+"
)
_LEFT = re.compile(
    rf"(?<![\w./-])(?:{LAUGHTER}|{_HESITATION})(?![\w/-]|\.\w)|(?<!es )(?<!muy )\bbueno\b"
    rf"|{_AS_A_NOUN} (?:{FRIEND}|este|jefe|ya|vale|listo|mi (?:rey|reina|amor|vida|{FRIEND}))$"
    rf"|{_AS_A_NOUN}(?<!\bque)(?<!\bse)(?<!\bcomo)(?<!\bcuando)(?<!\bcuanto) (?:{_SIGN_OFF})$"
)
"""Noise that is still there, and what may be noise at the very end."""


def without_noise(text: str) -> str:
    """Quotations and commands stay as they are, and so does a word that may be a name or a correction."""
    text = _EMOTICON.sub("", text)
    folded = fold_in_place(text)
    command = _A_COMMAND.search(folded)
    kept, done = "", 0
    for found in _WORDS.finditer(folded, 0, command.start() if command else len(folded)):
        if not found["word"]:
            continue
        kept += text[done : found.start()]
        before, typed = fold_in_place(kept[-60:]), text[slice(*found.span("word"))]
        word = typed if _SPELLS_OUT.search(before) else _mended(typed, before)
        kind = _NOISE.fullmatch(found["word"]) or _NOISE.fullmatch(fold_in_place(word))
        is_name = typed.istitle() and before[-2:-1].isalnum()
        after = text[found.end() : found.end() + 40].lstrip()
        if kind and not is_name and _is_noise(kind, kept[-60:], after, found["marks"]):
            kept = kept.rstrip(" ,.…") + text[slice(*found.span("marks"))].strip(",.…")
            kept += "" if folded[found.end() : found.end() + 1] in " " else " "
        else:
            kept += word + text[slice(*found.span("marks"))]
        done = found.end()
    clean = re.sub(r"(?<!\S)(a|el|de|en|que|las?|los|para)(?: \1)+(?= )", r"\1", kept)
    return (clean + text[done:]).strip() or text


def is_unsettled(folded: str) -> bool:
    """Whether words taken for an argument hold a correction, or noise that was not safe to drop."""
    unquoted = re.sub(QUOTATION, "_", folded)
    following = (tokens(word)[0].word for word in re.findall(r"(?<!del )\beste (\w+)", unquoted))
    hesitates = any(word.islower() and word not in TIME_WORDS | {"mismo", "rato"} for word in following)
    return bool(hesitates or _CORRECTION.search(unquoted) or _LEFT.search(unquoted))


def _mended(word: str, before: str) -> str:
    """Not stretched, and if it is a courtesy, spelled right. "AAA" and "www" are not stretched."""
    if len(set(word)) > 1 and not re.fullmatch("[IVXLC]+", word):
        word = re.sub(r"(?i)(?<=l)(l)l+\B|(?<=\Br)(r)r+\B", r"\1\2", word)
        word = re.sub(r"(?i)(\w)\1{2,}", r"\1", word)
    folded = fold_in_place(word)
    for courtesy in _COURTESIES if folded[0] in "gpf" and not _NAMES_THE_NEXT.search(before) else ():
        alike = spelling.sound(folded) == spelling.sound(courtesy) or spelling.is_likely_slip(folded, courtesy)
        if alike and folded != courtesy and (courtesy != "favor" or before.endswith("por ")):
            return courtesy
    return word


def _is_noise(noise: re.Match[str], typed_before: str, typed_after: str, marks: str) -> bool:
    before, after = fold_in_place(typed_before), fold_in_place(typed_after)
    is_named = bool(_NAMES_THE_NEXT.search(before))
    match noise.lastgroup:
        case "hesitation":
            is_a_unit = noise[0] == "mm" and before[-2:-1].isdecimal()
            return not (is_a_unit or _restarts(typed_before, typed_after)) and (bool(after) or not is_named)
        case "filler":
            interrupts = re.search(r"\b(?:el|las?|los|una?|mis?) $", before) and not _SPELLS_OUT.search(before)
            set_off = marks and not before[-2:-1].isalnum()
            is_a_verb = re.search(r"\b(?:que|no|se|es) $", before) and not _STARTS_A_TO_DO.match(after)  # "Que esté".
            is_aside = interrupts or ((set_off or _STARTS_A_PHRASE.match(after)) and not is_a_verb)
            return bool(after and is_aside) and not _restarts(typed_before, typed_after)
        case "comma":
            return not is_named and bool(_STARTS_A_TO_DO.match(after))
        case "stop":
            return not (after or is_named)
        case "please":
            return not _RELAYS.search(before)
        case "laughter":
            return not is_named or (bool(after) and not _SPELLS_OUT.search(before))
    return not is_named


def _restarts(before: str, after: str) -> bool:
    """In "a las 5 eh 6", "a Ana eh a Marta" and "a Ana eh Marta", the hesitation is all that marks a correction."""
    said, following = re.findall(r"\w+", before), re.match(r"\w+", after)
    if not (following and len(said) > 1):
        return False
    last, first = fold_in_place(said[-1]), fold_in_place(following[0])
    numbers = all(tokens(word)[0].word[0].isdecimal() for word in (last, first))
    nouns = not any(
        _STARTS_A_PHRASE.fullmatch(word) or word in TIME_WORDS or word.isdecimal() for word in (last, first)
    )
    names = nouns and (said[-1].istitle() or said[-2].lower() in ("a", "en", "con", "de", "llama"))
    return first == "no" or numbers or names or (following[0] in said[-3:-1] and first not in ("el", "la", "de"))
