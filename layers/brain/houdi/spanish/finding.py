"""Finding the time in a sentence: which words say it, and which are left for the title."""

import re
import unicodedata
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate

from houdi.spanish.grammar import rules_for
from houdi.spanish.parts import Parts, Unclear
from houdi.spanish.patterns import Strength
from houdi.spanish.words import folded, tokens
from houdi_common.limits import schedule as limits

EXAMPLES = "Por ejemplo: «en 20 minutos», «mañana a las 9» o «todos los lunes a las 8»."

_SINCE = r"(?:a partir|a contar|empezando|comenzando|arrancando|desde)(?: desde| del?| hoy(?= y))?"
_LINK = re.compile(rf"(?:[,(@-] )?(?:(?:del?|para|por|y|pero|en|al?|{_SINCE}) )?")
_LEAD = re.compile(rf"(?:^| )((?:para|{_SINCE}) )$")
_NO_NOUN = re.compile(
    r"$|[^\w\s]|(?:que|para|el|la|los|las|mis?|tengo|hay|por|a|y|hasta|desde|con|me|porfa|sobre"
    r"|inclusive|nomas|20\d\d) "
    r"|(?:de )?[a-z]*[aei]r(?:me|te|se|nos)?(?:l[aeo]s?)? |[a-z]+[aei]me |[a-z]+ (?<=a )(?<!semana )(?:el|la|mi) "
)
_DESCRIBES = re.compile(
    r"(?:^| )(?:del?|para|es|son|sera|era|fue|con|santo|san|calle|avenida|av|cuota|vencen?|desde|hasta|al?) $"
)
_OF_A_THING = re.compile(r"(?:^| )(?:el|la|mi) [a-z]+ del? $")
_STATES = re.compile(
    r"\bque (?:\S+ ){0,8}?(?:es|son|hay|tengo(?! que)|tenemos(?! que)|tiene|vence|empieza|llega|sale|viene) "
    r"|r(?:les?)? (?:\S+ ){0,3}?que (?:no )?(?:llego|voy|salgo|vuelvo|paso) $"
    r"|r(?:me|te|se|l[aeo]s?)? (?:\S+ ){0,8}?(?:porque|ya que|xq|pq) "
)
_MESSAGE = re.compile(
    r"\b(?:decir|avisar|contar|pedir|recordar|escribir|preguntar|confirmar|consultar|averiguar|ver|revisar|fijar)"
    r"(?:les?|me)? (?:\S+ ){0,4}?(?<!lo )(?:que|si) "
)
"""What follows is something to tell or ask, and a time in it may be its own."""
_VERB_THEN_COUNT = re.compile(
    r"(?:^| )[a-z]*[aei]r(?:l[aeo]s?)? (?P<count>a las \d+ )(?!(?:pues|gracias|antes|despues|nomas|exactas) )"
    r"[a-z]{2,}[ae]s "
)
"""As in "llamar a las dos tías"."""
_LOOSE_BEFORE = re.compile(
    r"(?:^| )(?:(?:antes|despues) del?|entre|excepto|menos|cada(?: \do)?|todos|o|ni|otro|(?:pen)?ultimo"
    r"|\d+ (?:y|o|/|-)(?: el)?) $"
)
_LOOSE_AFTER = re.compile(
    r"(?:, )?(?:(?:o|u) |no (?:, |sino |el otro |$)|si (?:, |y )"
    r"|(?:y|menos|con) (?:\d|medi|cuarto)|excepto |menos |hasta |(?:a las?|de|del"
    r"|el) (?:\d+ )?$|a las \S+ $"
    r"|\d\S* (?:$|[ap]m )|\d+:\d|: \d|de (?:M|\d)|del? (?:la )?U[wmy]|proximo |que viene |pasad[oa] )"
)
_LOOSE = re.compile(r"(?:^| )(?:cada (?:\d|U|W)|a las \d|excepto |feriados? (?:no )|si no es )")
_EVENT = re.compile(
    r"(?:^| )(?:(?:antes|despues) del? |cuando |apenas |a la Uhour del? |(?:a|en) la siesta "
    r"|a ultimo Uhour |al (?:almuerzo|desayuno) |al "
    r"(?:amanecer|atardecer|anochecer)|al (?:salir|llegar|despertar|volver|levantar|regresar|terminar|acostar)"
    r"|(?:saliendo|llegando|volviendo|regresando|terminando|despertando|acabando) |a la (?:salida|vuelta) "
    r"|ni bien |en cuanto |tan pronto |nada mas [a-z]+r(?:me)? |luego del? |tras (?:el|la) )"
)
_LATER_EVENT = re.compile(
    r"\b(?:despues del? (?:comer|almorzar|cenar|almuerzo|trabajo|la (?:comida|cena|pega|chamba|siesta)|las? \d+)"
    r"|cuando (?:vuelva|llegue|salga|regrese)|al (?:salir|volver|regresar)) "
)
_UNKNOWN_DAY = (
    r"(?:el \d\d? de [a-z]|el Uday (?:del?|que) |en (?:las )?vacaciones |en Uweek santa |el (?:feriado|festivo|puente) "
    r"|(?:en|para) mi cumple)"
)
_UNKNOWN_DAY_FIRST = re.compile(rf"(?:^|me ){_UNKNOWN_DAY}")


@dataclass(frozen=True)
class Found:
    parts: Parts
    phrase: str
    before: str
    """All three are as typed. `after` also holds what stood between the time's separate pieces."""
    after: str
    describes: bool
    """The time seems to qualify a noun, as in "los regalos de navidad", rather than to say when."""

    @property
    def rest(self) -> str:
        return f"{self.before} {self.after}".strip()


@dataclass(frozen=True)
class _Piece:
    """Offsets are into the canonical text."""

    parts: Parts
    start: int
    end: int
    strength: Strength


@lru_cache(maxsize=16)
def find(text: str) -> Found | None:
    """None if `text` says no time. Raises `Unclear` if it says several, or one that is only partly understood."""
    if len(text) > limits.TIME_TEXT_CHARS:
        raise Unclear("not understood", f"Es demasiado largo: leo hasta {limits.TIME_TEXT_CHARS} caracteres.")
    text = unicodedata.normalize("NFC", text)
    typed = tokens(text)
    words = "".join(token.word + " " for token in typed)
    starts = [0, *accumulate(len(token.word) + 1 for token in typed)]
    groups = _groups(words, _pieces(words, starts[:-1]))
    if not groups:
        return None
    parts, chosen = _choose(words, groups)
    _check_nothing_is_left(words, parts, chosen)
    describes = _describes(words, chosen[0]) and chosen[0].start > 0 and not _LEAD.search(words, 0, chosen[0].start)
    edges = [0]
    for group in chosen:
        lead = _LEAD.search(words, 0, group.start)
        first, last = starts.index(lead.start(1) if lead else group.start), starts.index(group.end) - 1
        edges += [typed[first].start, typed[last].end]
    kept = [text[start:end].strip(" ,") for start, end in zip(edges[::2], [*edges[1::2], len(text)], strict=True)]
    phrase = ", ".join(text[start:end] for start, end in zip(edges[1::2], edges[2::2], strict=True))
    return Found(parts, phrase, kept[0].strip(), " ".join(filter(None, kept[1:])).strip(), describes)


def is_coming(found: Found) -> bool:
    """Whether a statement's time is one still to come, rather than a habit, a memory, a birthday or a name."""
    before, rest = folded(found.before), folded(found.rest)
    yearly = found.parts.month and before and re.search(r"\b(?:cumple|aniversario|santo\b)", before)
    is_a_name = re.search(r"\b(?:llama|llamo|apellida|calle|avenida|av\.?|santo|san|colonia|barrio|de)$", before)
    happened = re.search(r"\b(?:fue|fui|era|naci|nacio|nacieron|murio|estuve|tuve|desde|me case)\b", rest)
    dated = found.parts.has_date or found.parts.offset
    return bool(dated) and not (found.parts.past or found.parts.repeats or yearly or is_a_name or happened)


def _pieces(words: str, starts: list[int]) -> list[_Piece]:
    """Left to right, the longest reading that its surroundings allow."""
    pieces: list[_Piece] = []
    for start in starts:
        done = pieces[-1].end if pieces else 0
        if start < done:
            continue
        accompanied = words[done:start] in ("", ", ") or words[done:start] == "hasta "
        for piece in sorted(_readings(words, start), key=lambda piece: -piece.end):
            ends_well = piece.strength == Strength.SURE or _ends_well(words, piece.end)
            alone = not pieces and words[piece.end :].strip(" .!?") != "" and not _continues(words, piece.end)
            if ends_well and (piece.strength > Strength.BARE or (accompanied and not alone)):
                pieces.append(piece)
                break
    return pieces


_rules = lru_cache(maxsize=4)(rules_for)


def _readings(words: str, start: int) -> list[_Piece]:
    matches = ((rule, match) for rule in _rules(words) if (match := rule.pattern.match(words, start)))
    return [_Piece(parts, start, m.end(), rule.strength) for rule, m in matches if (parts := rule.meaning(m))]


def _ends_well(words: str, end: int) -> bool:
    return bool(_NO_NOUN.match(words, end)) or _continues(words, end)


def _continues(words: str, end: int) -> bool:
    link = _LINK.match(words, end)
    places = {end, link.end() if link else end}
    return any(piece.strength > Strength.BARE for place in places for piece in _readings(words, place))


def _groups(words: str, pieces: list[_Piece]) -> list[_Piece]:
    """Neighbouring pieces that fit together, joined."""
    pieces = _with_implied_repetition(words, pieces)
    repeats = any(piece.parts.repeats for piece in pieces)
    groups: list[_Piece] = []
    ending = False
    for piece in pieces:
        last = groups[-1] if groups else None
        gap = words[last.end if last else 0 : piece.start]
        beside = last is not None and bool(_LINK.fullmatch(gap))
        if piece.parts.given & {"lasting", "count", "but_weekdays"} and not repeats:
            continue
        if repeats and (until := re.search(r"(?:^|(?<= ))hasta $", gap)):
            piece = replace(piece, parts=Parts(until=piece.parts), start=piece.start - len(until[0]))
            beside, ending = last is not None and bool(_LINK.fullmatch(gap[: until.start()])), True
        elif ending and last and last.parts.until and beside and not piece.parts.repeats and "desde" not in gap:
            if longer := last.parts.until.plus(piece.parts):
                groups[-1] = replace(last, parts=replace(last.parts, until=longer), end=piece.end)
                continue
        else:
            ending = False
        if last and last.parts.repeats and not ending and gap in ("", "de ", "del ", "durante "):
            piece = replace(piece, parts=_as_a_season(piece.parts, last.parts))
            beside = beside or piece.parts.until is not None
        if last and not gap and piece.parts.days_ahead is not None and _names_a_thing(words, last):
            beside = False
        if last and beside and (parts := _join(last.parts, piece.parts, listed=gap in ("y ", ", "))):
            groups[-1] = _Piece(parts, last.start, piece.end, max(last.strength, piece.strength))
        else:
            groups.append(piece)
    return groups


def _with_implied_repetition(words: str, pieces: list[_Piece]) -> list[_Piece]:
    """Daily: "los próximos 3 días", "a las 8 durante una semana". Not so "a las 8 reservar por 3 días"."""
    if any(piece.parts.repeats for piece in pieces):
        return pieces
    after_an_hour = {piece.end for piece in pieces if piece.parts.clocks or piece.parts.part}

    def daily(piece: _Piece) -> bool:
        placed = piece.start in {0, *after_an_hour} or words.startswith(("los proximo ", "las proximo "), piece.start)
        return bool(after_an_hour and placed and piece.parts.lasting and not piece.parts.lasting.seconds)

    return [replace(p, parts=replace(p.parts, unit="day", every=1)) if daily(p) else p for p in pieces]


def _as_a_season(period: Parts, repetition: Parts) -> Parts:
    """In "todos los lunes de abril" the period gives the end as well as the start."""
    named = period.given and period.given <= {"month", "year", "weeks_ahead", "months_ahead"}
    if not named or repetition.until or repetition.unit in ("month", "year"):
        return period
    return replace(period, until=period if period.weeks_ahead is None else replace(period, weekday=6))


def _names_a_thing(words: str, group: _Piece) -> bool:
    """As in "el tren de las 7" and "la reunión del viernes"."""
    return bool(_OF_A_THING.search(words, 0, group.start)) and not group.parts.shift


def _join(first: Parts, second: Parts, *, listed: bool) -> Parts | None:
    if listed and first.clocks and second.clocks:
        return replace(first, clocks=first.clocks + second.clocks)
    return first.plus(second)


def _describes(words: str, group: _Piece) -> bool:
    own = words.startswith(("de ", "del "), group.start) and not group.parts.given & {
        "weekdays",
        "offset",
        "window",
    }
    return own or bool(_DESCRIBES.search(words, 0, group.start) or _STATES.search(words, 0, group.start))


def _choose(words: str, groups: list[_Piece]) -> tuple[Parts, list[_Piece]]:
    """Some times belong to the title: "mañana comprar entradas para el viernes", "hoy que el turno es a las 5"."""

    def rank(group: _Piece) -> tuple[bool, bool, bool]:
        return bool(group.parts.past or group.parts.vague), _describes(words, group), group.strength < Strength.SURE

    main = groups[0] if groups[0].start == 0 else min(groups, key=rank)
    parts, chosen = main.parts, [main]
    for group in groups:
        both = parts.plus(group.parts)
        brief = group.parts.lasting and group.parts.lasting.seconds and not parts.interval
        completes = group.start < main.start and words.endswith("para ", 0, group.start) and both
        aside = group.parts.given == {"early"} or (group.start > main.start and words.endswith(" que ", 0, group.start))
        if group is main or brief or aside or group.parts.past or (_describes(words, group) and not completes):
            continue
        in_message = group.start > main.end and _MESSAGE.search(words, main.end, group.start)
        if both and not (parts.has_date and group.parts.has_date) and not group.parts.shift and not in_message:
            parts, chosen = both, [*chosen, group]
        elif group.strength == Strength.SURE or words[main.end : group.start] in ("y ", "o "):
            raise Unclear("not understood", "Veo más de una fecha u hora. Dime una sola.")
    return parts, sorted(chosen, key=lambda group: group.start)


def _check_nothing_is_left(words: str, parts: Parts, chosen: list[_Piece]) -> None:
    edges = [0, *(edge for group in chosen for edge in (group.start, group.end)), len(words)]
    gaps = [words[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    timed = parts.clocks or parts.interval or (parts.offset and parts.offset.seconds)
    undated = not (parts.has_date or parts.repeats or parts.offset)
    counted = _VERB_THEN_COUNT.search(words)
    if (
        (counted and counted.end("count") in edges)
        or any(_LOOSE_BEFORE.search(gap) for gap in gaps[:-1])
        or any(_LOOSE_AFTER.match(gap) for gap in gaps[1:])
        or (parts.repeats and any(_LOOSE.search(gap) for gap in gaps))
        or (not timed and any(_EVENT.match(gap) or _LATER_EVENT.search(gap) for gap in gaps[1:]))
        or (undated and (_UNKNOWN_DAY_FIRST.search(gaps[0]) or any(re.match(_UNKNOWN_DAY, gap) for gap in gaps[1:])))
    ):
        raise Unclear("not understood", f"Entendí solo una parte de la fecha. {EXAMPLES}")
