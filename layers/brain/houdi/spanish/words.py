"""Text as the grammar sees it: one canonical word per token, each remembering where it was typed.

Numbers become digits, ordinals `3o`, weekdays `W0`…`W6`, months `M1`…`M12`, and units `U` and their name. Addresses,
file names, quotations and Chile's meal "la once" become `_`, which no rule matches.
"""

import re
from dataclasses import dataclass
from functools import cache, lru_cache

from houdi.spanish import spelling
from houdi.spanish.hearing import fold_in_place

WEEKDAYS = ("lunes", "martes", "miércoles", "jueves", "viernes", "sábado", "domingo")
MONTHS = (
    *("enero", "febrero", "marzo", "abril", "mayo", "junio"),
    *("julio", "agosto", "septiembre", "octubre", "noviembre", "diciembre"),
)
MONTH_NUMBERS = {name: number for number, name in enumerate(MONTHS, 1)} | {"setiembre": 9}

_UP_TO_29 = (
    "cero uno dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince dieciseis diecisiete "
    "dieciocho diecinueve veinte veintiuno veintidos veintitres veinticuatro veinticinco veintiseis veintisiete "
    "veintiocho veintinueve"
)
_TENS = "treinta cuarenta cincuenta sesenta setenta ochenta noventa"
_HUNDREDS = "ciento doscientos trescientos cuatrocientos quinientos seiscientos setecientos ochocientos novecientos"
_NUMBERS = {
    **{word: number for number, word in enumerate(_UP_TO_29.split())},
    **{word: number * 10 for number, word in enumerate(_TENS.split(), 3)},
    **{word: number * 100 for number, word in enumerate(_HUNDREDS.split(), 1)},
    "veintiun": 21,
    "veintiuna": 21,
    "cien": 100,
    "mil": 1000,
}
_SPELLINGS = {
    "W0": "lunes lun",
    "W1": "martes mrts",
    "W2": "miercoles mie mier mierc miercole",
    "W3": "jueves jue juev jvs",
    "W4": "viernes vie vier vrs vnes",
    "W5": "sabado sabados sab savado sbdo sabadito",
    "W6": "domingo domingos dom dgo dmgo dominguito",
    **{f"M{number}": f"{name} {name[:3]}" for number, name in enumerate(MONTHS, 1)},
    "M4": "abril abr avril abrill",
    "M9": "septiembre setiembre sep sept set",
    "Usecond": "segundos segundito segunditos seg segs sg s",
    "Uminute": "minuto minutos minutito minutitos minutico minuticos minutillo minutillos min mins m",
    "Uhour": "hora horas horita horitas horica",
    "hs": "h hs hr hrs",
    "Uday": "dia dias diita diitas dais dsia",
    "Uweek": "semana semanas semanita semanitas sem",
    "Umonth": "mes meses mesecito mesecitos",
    "Uyear": "ano anos anio anios anito anitos",
    "1o": "primero primer primera",
    "3o": "tercero tercer",
    "5o": "quinto",
    "6o": "sexto",
    "7o": "septimo",
    "8o": "octavo",
    "9o": "noveno",
    "10o": "decimo",
    "20o": "vigesimo",
    "30o": "trigesimo",
    "manana": "mnn mna mnna mann mana manna maniana mananita mananas manan",
    "tarde": "tardecita tardesita tardes",
    "noche": "nochecita nochesita noches noshes noxes noxe",
    "madrugada": "madrugadas madrugadita",
    "temprano": "tempranito tempranico",
    "mediodia": "mediodias",
    "rato": "ratito ratico ratin momento momentito",
    "proximo": "proxima proximos proximas prox proxi sgte siguiente siguientes entrante",
    "este": "esta",
    "ultimo": "ultima",
    "todos": "todas tds",
    "hoy": "oy",
    "por": "x",
    "para": "pa pal",
    "que": "q k",
    "de": "d",
    "y": "i",
    "despues": "desp dsp dps",
    "excepto": "salvo exceptuando",
    "aca": "aqui",
    "a": "ha aa",
    "las": "lsa als",
    "los": "lso",
    "cada": "cda cad",
}
_CANONICAL = {typed: word for word, spellings in _SPELLINGS.items() for typed in spellings.split()}
_MISTYPED = re.findall(
    r"\w+",
    """manana lunes martes miercoles jueves viernes sabado sabados domingo domingos minutos segundos horas semana
    semanas meses febrero agosto septiembre octubre noviembre diciembre tarde noche madrugada mediodia medianoche
    temprano media cuarto todos todas proximo proxima pasado dentro despues diariamente quincena cuatro cinco siete
    nueve quince veinte treinta cuarenta semanalmente mensualmente anualmente""",
)
"""These are read with any one letter wrong, missing, extra or swapped. The other time words, only by ear."""
REAL_WORDS = re.compile(
    r"anana|banana|macana|manada|manzana|marana|[fnty]unes|unes|lines|luces|lunas|[cm]?artes?|mal?tes|mares|partes"
    r"|marte[ln]s?|martos|jueces|mueves?|ciernes|vienes|sa(?:bat|bid|cad|lad|nad)os?|domin(?:ga|i?o)s?|minut[ae]s"
    r"|seg(?:uido|unda)s|segundo|h[ae]ras|hojas|honras|hordas|[bcdlmn]oras|emanas?|samana|semanal|[br]eses|eses|memes"
    r"|mesas|metes|ferrero|gosto|a[cnp]g?osto|arde|tard[ao]|tarden|anoche|[cmr]oche|temprana|[cp]edia|mejia"
    r"|medi(?:[acdlnrst]a|a[lnrs]|[or])|metia|cu(?:anto|art(?:a|os)|arzo|adro)|[bcjlmnpr]od[ao]s|to[cgmnpr][ao]s"
    r"|toldos|tod[ao]|aproxim[ao]|projimo|[bc]?asado|pa[gpr]ado|pasa(?:da|dos|dor|lo|ndo)|p(?:aus|[eio]s)ado|[ac]?d?entro"
    r"|quincenal|cinto|circo|cisco|siente|site|nieve|nuev[ao]|vente"
)
"""One letter from a time word, and yet words of their own."""
_SHORT = "ayer hoy dia dias cada hora minuto mes ano anos menos medio viene este esta finde fin am pm min hs hasta alas"
TIME_WORDS = frozenset([*_MISTYPED, *_NUMBERS, *MONTH_NUMBERS, *_SHORT.split()])
_IN_FULL = {f"W{number}": name for number, name in enumerate(WEEKDAYS)} | {"manana": "mañana", "hoy": "hoy"}
LINKS = frozenset({"a", "al", "de", "del", "el", "en", "la", "las", "los", "por", "y"})
"""What ties time words together."""
_MONTH = "(?:ene|feb|mar|abr|may|jun|jul|ago|sep|set|oct|nov|dic)[a-z]{0,7}"
_TOKEN = re.compile(
    rf"""(?P<opaque>"[^"]*"|“[^”]*”|«[^»]*»|`[^`]*`|[$€]\ ?\d[\d.,]*|\d[\d.,]*\ ?%
        |(?<=[a-z]{{2}}\ la\ )once\b)
    |(?P<meridiem>[ap](?:\.\ ?|\ )?m(?![a-z])\.?)
    |(?P<ordinal>\d{{1,2}})(?:\.?[°ª]|\.?(?:ero|er|ro|do|to|mo|vo|no|o)\b(?:\.(?=\ [a-z]))?)
    |(?P<clock>\d\d?['’´;_][0-5]\d(?![\d'’´;_]))
    |(?P<number>\d+(?:[:.,/-]\d+)*)
    |(?P<month>{_MONTH}(?=[-/.]?\d)|(?<=\d[-/.]){_MONTH}\b)
    |(?P<glued>(?:las?|h)(?=\d)|(?<=\d)t(?=\d)|(?<=\d)y(?=media|cuarto)|c/|l-v\b)
    |(?P<every>(?:tod[oa]|to[oa]?s)(?=\ l[oa]s\ ))
    |(?P<clipped>\blo(?=\ (?:dias?|lunes?|martes?|miercoles?|jueves?|viernes?|sabados?|domingos?)\b))
    |(?P<name>[a-z]+(?:(?:[_@\\\d]|[./:-]+(?=[a-z\d]))[\w@\\/.:?=&%-]*))
    |[a-z]+|\S""",
    re.VERBOSE | re.ASCII,
)


@dataclass(frozen=True)
class Token:
    word: str
    start: int
    end: int


def folded(text: str) -> str:
    """Character for character, with one kind of space and of ordinal mark."""
    return re.sub(r"[\s\u200b-\u200f\ufeff]", " ", fold_in_place(text)).replace("º", "°")


@lru_cache(maxsize=2048)
def respelled(word: str) -> str:
    """The time word that a folded word stands for, if it is one that was mistyped. Otherwise, the same."""
    if word in TIME_WORDS or word in _CANONICAL or not word.isalpha() or REAL_WORDS.fullmatch(word):
        return word
    if known := _by_ear().get(spelling.sound(word)):
        return known
    if (word[:-1] in TIME_WORDS and word[-1] in "ay") or (word[1:] in TIME_WORDS and word[0] == "y"):
        return word  # Two words, as in "de lunesa viernes".
    unstretched = re.sub(r"(.)\1{2,}", r"\1", word)
    near = [known for known in _MISTYPED if spelling.within(1, unstretched, known)]
    return near[0] if len({_CANONICAL.get(known, known) for known in near}) == 1 else word


def spelled_out(text: str) -> str:
    """`text` with its mistyped or abbreviated days, and parts of the day, in full. Names are left alone."""

    def in_full(typed: re.Match[str]) -> str:
        word = respelled(folded(typed[0]))
        meant = _IN_FULL.get(_CANONICAL.get(word, word), word if word in _MISTYPED else typed[0])
        is_name = typed[0].istitle() and typed.start() > 0
        return typed[0] if is_name or folded(typed[0]) in TIME_WORDS else meant

    return re.sub(r"[^\W\d]+", in_full, text)


@cache
def _by_ear() -> dict[str, str]:
    """With the longer ones as they are abbreviated, by their consonants."""
    clipped = {re.sub("[aeiou]", "", word): word for word in _MISTYPED if len(re.sub("[aeiou]", "", word)) > 2}
    return {spelling.sound(typed): word for typed, word in clipped.items() if len(spelling.sound(typed)) > 2} | {
        spelling.sound(word): word for word in sorted(TIME_WORDS | LINKS) if len(word) > 1
    }


def tokens(text: str) -> list[Token]:
    found: list[Token] = []
    spelled = 0  # The value of the number in words that the last token holds.
    for match in _TOKEN.finditer(folded(text)):
        word, start = "_" if match.lastgroup == "opaque" else respelled(match[0]), match.start()
        value = _NUMBERS.get(word, 1 if word in ("un", "una") else None)
        joined = found[-1].word == "y" if found else False
        total = _compound(spelled, value, joined) if spelled and value else None
        if total:
            start = found[-1 - joined].start
            del found[-1 - joined :]
        number = total or _NUMBERS.get(word)
        if word != "y" or joined:
            spelled = number or 0
        found.append(Token(_canonical(match, word) if number is None else str(number), start, match.end()))
    return found


def _compound(before: int, value: int, joined: bool) -> int | None:
    if joined:
        return before + value if before % 100 >= 30 and before % 10 == 0 and value < 10 else None
    if value == 1000:
        return before * 1000 if before < 10 else None
    return before + value if before % (1000 if value >= 100 else 100) == 0 else None


def _canonical(match: re.Match[str], word: str) -> str:
    match match.lastgroup:
        case "opaque" | "name":
            return "_"
        case "meridiem":
            return match[0][0] + "m"
        case "clock":
            return re.sub(r"\D", ":", word)
        case "ordinal":
            return f"{int(match['ordinal'])}o"
        case "every":
            return "todos"
        case "clipped":
            return "los"
        case "glued" if word == "c/":
            return "cada"
    return _CANONICAL.get(word, word)
