"""Excel's number formats: from a saved value to what its cell shows.

A file does not say in which country it is opened, so the separators are those of the format's own code (1,500.50).
"""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

from houdi_common.notation import Mark, marked
from houdi_runner.documents.parts import Cell

Format = Callable[[float], Cell]
BUILT_IN = {
    **dict(enumerate(("0", "0.00", "#,##0", "#,##0.00"), 1)),
    **dict(enumerate(("0%", "0.00%", "0.00E+00", "# ?/?", "# ??/??", "dd/mm/yyyy", "d-mmm-yy", "d-mmm", "mmm-yy"), 9)),
    **dict(enumerate(("h:mm AM/PM", "h:mm:ss AM/PM", "h:mm", "h:mm:ss", "dd/mm/yyyy h:mm"), 18)),
    **dict(enumerate(("mm:ss", "[h]:mm:ss", "mm:ss.0", "##0.0E+0"), 45)),
    **dict.fromkeys((37, 38, 41), "#,##0"),
    **dict.fromkeys((39, 40, 43), "#,##0.00"),
}
"""Those that a file names by number, and each country shows in its own way: dates with the day first, here."""
MONEY = dict.fromkeys((5, 6, 42), '"$"#,##0') | dict.fromkeys((7, 8, 44), '"$"#,##0.00')
"""Named by number too, but Excel also writes them out, with its own currency. These are for a file that does not."""
_MONTHS = ("enero", "febrero", "marzo", "abril", "mayo", "junio", "julio", "agosto", "septiembre",
           "octubre", "noviembre", "diciembre")  # fmt: skip
_DAYS = ("lunes", "martes", "miércoles", "jueves", "viernes", "sábado", "domingo")
_TOKEN = re.compile(r'(?is)"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|(?<=s)\.0+|e[+-]|y+|m+|d+|h+|s+|.')
_OF_A_DATE = re.compile(r"(?i)y+|m+|d+|h+|s+|\[(?:h+|m+|s+)\]")
_CONDITION = re.compile(r"\[([<>=]{1,2})(-?\d+(?:\.\d+)?)\]")
_DIGITS = ("0", "#", "?")
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)


def general(value: float) -> str:
    """All the digits that a spreadsheet keeps, so 0.1 + 0.2 is 0.3."""
    return f"{value:.15g}"


def compiled(code: str, *, from_1904: bool = False) -> Format:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code or "General"):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    if any(map(_OF_A_DATE.fullmatch, sections[0])) and not set(sections[0]) & set(_DIGITS):
        return _date_format(sections[0], datetime.fromisoformat("1904-01-01" if from_1904 else "1899-12-30"))
    writers = [_number_format(section) for section in sections[:3]]
    conditions = [next(filter(None, map(_CONDITION.fullmatch, section)), None) for section in sections[:3]]

    def cell(value: float) -> Cell:
        if conditions[0]:
            chosen = next((n for n, condition in enumerate(conditions) if _holds(condition, value)), -1)
        else:
            chosen = 1 if value < 0 and len(writers) > 1 else 2 if value == 0 and len(writers) > 2 else 0
        if not (text := writers[chosen](abs(value)).strip()):
            return Cell(marked(general(value), Mark.HIDDEN) if value else "", value)
        # A format may tell a negative number by its colour alone, which text does not have.
        if value < 0 and (chosen == 0 or text == writers[0](-value).strip() or not re.search(r"[-−(A-Za-z]", text)):
            text = f"-{text}"
        return Cell(text, value)

    return cell


def is_month_first(code: str) -> bool:
    return re.match(r"(?i)(?:\[[^\]]*\])*mm?\W{1,3}dd?(?!d)", code) is not None


def _holds(condition: re.Match[str] | None, value: float) -> bool:
    if condition is None:
        return True
    bound = float(condition[2])
    return ("<" if value < bound else ">" if value > bound else "=") in condition[1]


def _literal(token: str) -> str:
    if len(token) == 1:
        return token
    if token[0] == "[":
        return token[2:-1].partition("-")[0] if token[1] == "$" else ""
    return {'"': token[1:-1], "\\": token[1:], "_": "", "*": " "}.get(token[0], token)


def _number_format(tokens: list[str]) -> Callable[[float], str]:
    places = [n for n, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        pieces = [None if token.lower() in ("general", "@") else _literal(token) for token in tokens]
        return lambda value: "".join(general(value) if piece is None else piece for piece in pieces)
    start, end = places[0] - (tokens[places[0] - 1 : places[0]] == ["."]), places[-1] + 1
    if parts := re.search(r"([#0?]+\W+)?[#0?]+/([?#]+|[1-9]\d*)", "".join(tokens[start:])):
        before = "".join(map(_literal, tokens[:start]))
        return lambda value: before + _as_fraction(value, parts[2], mixed=bool(parts[1]))
    scale = 2 * tokens.count("%")
    while tokens[end : end + 1] == [","]:  # Each one shows thousands.
        scale, tokens = scale - 3, tokens[:end] + tokens[end + 1 :]
    before, after = ("".join(map(_literal, side)) for side in (tokens[:start], tokens[end:]))
    digits = _digits_format(tokens[start:end], scale)
    return lambda value: before + digits(value) + after


def _digits_format(tokens: list[str], scale: int) -> Callable[[float], str]:
    exponent = next((n for n, token in enumerate(tokens) if token.lower() in ("e+", "e-")), len(tokens))
    point = tokens.index(".") if "." in tokens else exponent
    whole, decimals = tokens[:point], [token for token in tokens[point:exponent] if token in _DIGITS]
    if exponent < len(tokens):
        return lambda value: f"{value:.{len(decimals)}E}"
    step, least, fixed = Decimal(1).scaleb(-len(decimals)), whole.count("0"), decimals.count("0")
    is_mask = not set(whole) <= {*_DIGITS, ","}
    form = ",f" if "," in whole and not is_mask else "f"

    def digits(value: float) -> str:
        rounded = _EXACT.quantize(Decimal(general(value)).scaleb(scale), step)
        left, _, right = format(rounded, form).partition(".")
        left, right = left.lstrip("0").rjust(least, "0"), right.rstrip("0").ljust(fixed, "0")
        return (_masked(left, whole) if is_mask else left or "0" * bool(right)) + (f".{right}" if right else "")

    return digits


def _masked(digits: str, mask: list[str]) -> str:
    """As a telephone or tax number is written: its places are filled from the right."""
    pieces = []
    for token in reversed(mask):
        if token in _DIGITS:
            digits, last = digits[:-1], digits[-1:]
            pieces.append(last)
        elif digits and token != ",":
            pieces.append(_literal(token))
    return digits + "".join(reversed(pieces))


def _as_fraction(value: float, below: str, *, mixed: bool) -> str:
    nearest = Fraction(value).limit_denominator(10 ** len(below) - 1)
    denominator = int(below) if below.isdecimal() else nearest.denominator
    numerator = round(value * denominator)
    whole, rest = divmod(numerator, denominator) if mixed else (0, numerator)
    return f"{whole or ''} {rest}/{denominator}".strip() if rest else str(whole)


def _date_format(tokens: list[str], epoch: datetime) -> Format:
    if tokens[0].lower() in ("[$-f800]", "[$-x-sysdate]"):  # The system's own long date.
        tokens = _TOKEN.findall('dddd, d "de" mmmm "de" yyyy')
    codes = [token.lower() for token in tokens]
    units = [n for n, code in enumerate(codes) if _OF_A_DATE.fullmatch(code)]
    for before, n, after in zip([None, *units], units, [*units[1:], None], strict=False):
        beside_a_time = (before is not None and "h" in codes[before]) or (after is not None and "s" in codes[after])
        if codes[n] in ("m", "mm") and beside_a_time:
            codes[n] = codes[n].replace("m", "minute", 1)
    has_day = any(re.fullmatch("y+|m+|d+", code) for code in codes)
    twelve_hours, step = bool({"am/pm", "a/p"} & set(codes)), 1_000 if any(".0" in code for code in codes) else 1

    @lru_cache(maxsize=4_096)
    def cell(value: float) -> Cell:
        if not abs(value) < 2_900_000 or (has_day and value < 0):
            return Cell(general(value), value)
        elapsed = timedelta(seconds=round(abs(value) * 86_400 * step) / step)
        # Excel counts a 29 February 1900, which never was.
        moment = epoch + elapsed + timedelta(days=epoch.year < 1900 and value < 60)
        pieces = (_date_piece(code, moment, elapsed, twelve_hours) for code in codes)
        text = "".join(piece or _literal(token) for piece, token in zip(pieces, tokens, strict=True))
        return Cell("-" * (value < 0) + text, moment if has_day else None)

    return cell


def _date_piece(code: str, moment: datetime, elapsed: timedelta, twelve_hours: bool) -> str:
    if code in ("am/pm", "a/p"):
        return "a. m." if moment.hour < 12 else "p. m."
    if code.startswith(".0"):
        return f".{moment.microsecond:06}"[: len(code)]
    if code.startswith("minute"):
        return f"{moment.minute:0{len(code) - 5}}"
    if not _OF_A_DATE.fullmatch(code):
        return ""
    if code[0] == "[":
        return f"{elapsed // timedelta(seconds={'h': 3_600, 'm': 60, 's': 1}[code[1]]):0{len(code) - 2}}"
    if code[0] == "y":
        return str(moment.year)[-2 if len(code) < 3 else 0 :]
    if code[0] in "md" and len(code) > 2:
        name = _MONTHS[moment.month - 1] if code[0] == "m" else _DAYS[moment.weekday()]
        return name if len(code) == 4 else name[:3]
    hour = (moment.hour - 1) % 12 + 1 if twelve_hours else moment.hour
    number = {"m": moment.month, "d": moment.day, "h": hour, "s": moment.second}[code[0]]
    return f"{number:0{min(len(code), 2)}}"
