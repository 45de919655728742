"""Text as the grammar sees it: one canonical word per token, each remembering where it was typed.

Numbers become digits, ordinals `3o`, weekdays `W0`…`W6`, months `M1`…`M12`, and units `U` and their name. Addresses,
file names, quotations and Chile's meal "la once" become `_`, which no rule matches.
"""

import re
from dataclasses import dataclass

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
    "Uday": "dia dias diita diitas",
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
    "manana": "mnn mna mnna mana manna maniana mananita mananas manan",
    "tarde": "tardecita tardesita tardes",
    "noche": "nochecita nochesita noches",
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
}
_MISTYPED = (
    "manana lunes martes miercoles jueves viernes sabado domingo minutos "
    "febrero agosto septiembre octubre noviembre diciembre"
)
_REAL_WORDS = {"anana", "unes", "artes", "mates", "mares", "marte", "vienes", "domino", "gosto"}


def _slips(word: str) -> set[str]:
    """With a letter dropped or doubled, two swapped, or b for v."""
    places = range(len(word))
    dropped = {word[:at] + word[at + 1 :] for at in places}
    doubled = {word[: at + 1] + word[at:] for at in places}
    swapped = {word[:at] + word[at + 1 : at + 2] + word[at] + word[at + 2 :] for at in places}
    return (dropped | doubled | swapped | {word.replace("v", "b")}) - _REAL_WORDS


_CANONICAL = {spelling: word for word, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_CANONICAL = {slip: _CANONICAL.get(word, word) for word in _MISTYPED.split() for slip in _slips(word)} | _CANONICAL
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
    |(?P<clipped>(?<=todos\ )lo(?=\ (?:dia|lun|mar|mi|jue|vie|sab|dom)))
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


def tokens(text: str) -> list[Token]:
    found: list[Token] = []
    spelled = 0  # The value of the number in words that the last token holds.
    for match in _TOKEN.finditer(folded(text)):
        word, start = match[0], match.start()
        if match.lastgroup == "opaque":
            word = "_"
        value = _NUMBERS.get(word, 1 if word in ("un", "una") else None)
        joined = found[-1].word == "y" if found else False
        total = _compound(spelled, value, joined) if spelled and value else None
        if total:
            start = found[-1 - joined].start
            del found[-1 - joined :]
        number = total or _NUMBERS.get(word)
        if word != "y" or joined:
            spelled = number or 0
        found.append(Token(_canonical(match) if number is None else str(number), start, match.end()))
    return found


def _compound(before: int, value: int, joined: bool) -> int | None:
    if joined:
        return before + value if before % 100 >= 30 and before % 10 == 0 and value < 10 else None
    if value == 1000:
        return before * 1000 if before < 10 else None
    return before + value if before % (1000 if value >= 100 else 100) == 0 else None


def _canonical(match: re.Match[str]) -> str:
    word = match[0]
    match match.lastgroup:
        case "opaque" | "name":
            return "_"
        case "meridiem":
            return word[0] + "m"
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
