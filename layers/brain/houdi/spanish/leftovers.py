"""Whether the words left beside a time can be trusted as its title. A wrong time is worse than none."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import zip_longest

from houdi.spanish import noise, spelling
from houdi.spanish.finding import Found, find
from houdi.spanish.parts import Parts, Unclear
from houdi.spanish.words import LINKS, TIME_WORDS, WEEKDAYS, folded, respelled, tokens

INFINITIVE = r"[a-z]*[aei]r(?:me|te|se|nos)?(?:l[aeo]s?)?\b"
_EVERYDAY = re.compile(
    r"casa|nada|cama|caja|manzanas?|bananas?|mari(?:a?na|o)|marta|martin|marcos?|julia|luces|partes|mates|artes|dominio"
    r"|salado|[svdr]oy|hay|hoyo|pasar|pagar|asado|mandar?|sacar|cena|grabar|lavado|[dnl]ora"
)
"""Near a time word, and far likelier to be themselves."""
_TIES = (
    r"(?:a|al|del?|para|pa|por|x|que|q|k|porque|xq|pq|ya|con|sin|en|sobre|y|e|o|si|no|el|la|los|las|lo|mis?|tus?|sus?"
    r"|una?|antes|despues|desde|hasta|cuando|como|donde|nuev[oa])"
)
_BEFORE_THE_VERB = re.compile(rf"(?!(?:no )?{INFINITIVE})(?:\S+ ){{0,5}}?(?P<last>\S+) (?={INFINITIVE})")
_NEGATION = re.compile(
    rf"(?<!\bque )(?<!\bq )(?<!\bsi )(?<!\bporque )(?<!\bya )\b(?:no+|nop|nunca|tampoco)\b(?! {INFINITIVE})"
)
_REPETITION = re.compile(
    r"\b(?:(?<!el )(?<!un )(?<!mi )diario+|siempre|seguido|repetid[oa]|recurrente|(?:se )?repit[ae]\w*"
    r"|cada (?:q |que )?\S+$|todos l[oa]s$|(?:dia|semana|mes) (?:por|si))\b"
    r"|^(?:semanal|mensual|anual|cada|tod[oa]s?)\b"
    r"|\b(?:a diar\w+|en adelante|a partir de|sucesivamente|repeti(?:me)?lo|ve(?:[sz]|ces) (?:al?|por|x)"
    r"|(?<!de todos )los dias|fds|l a v|toda la semana|todo el mes"
    r"|(?:menos|salvo|excepto|sin contar) (?:los |el )?(?:feriado|festivo|finde|fin\b|fines|lunes|martes|miercoles"
    r"|jueves|viernes|sabado|domingo)\w*)\b"
)
_MOVES_THE_TIME = re.compile(
    r"\b(?:anticipacion|antelacion|(?:rato|ratito|poco) antes|en pto|a las? \d+[a-z]+|prox(?:im[oa])?$"
    r"|temprano$|y (?:media|cuarto)$|(?:o|pal|ponele|ponle|que sea) \d\d?$)\b"
)
_A_MOMENT = re.compile(
    r"\b(?:antes|despues|luego|apenas|cuando|a la (?:hora|salida|vuelta|siesta)|(?:bien|mas|muy) (?:tarde|temprano)"
    r"|(?<!\bir )(?:al|(?:en|durante) (?:el|la)) (?:amanecer|atardecer|anochecer|alba|desayuno|almuerzo"
    r"|comida|cena|merienda|colacion|once"
    r"|(?:salir|llegar|volver|terminar|despertar|levantar|acostar)(?:me)?))\b"
)
"""Says when, in words that only the person can turn into an hour."""
_AFTER_A_NAME = re.compile(r"\b(?:a|con) [A-ZÁÉÍÓÚÑ][a-záéíóúñ]+,? (?P<word>[a-záéíóúñ]+)\b")
_DANGLING = re.compile(
    r"(?:^| )(?:a|al|el|la|los?|las|en|y|mi|(?<!del )est[ea])$|^(?:par|para\w+r|que\w+[ae](?= (?:el|las?|los) )) "
)
_HOUR = re.compile(r"(?:^| )(?:a|tipo) \d\d?(?:[:.]?\d\d)? $")
_DAYS = {"ayer", "hoy", "manana", "finde", *map(folded, WEEKDAYS)}
_CHECKED_WORDS = 12
"""At each end of the text. Each costs a reading or two of the whole."""


def is_doubtful(text: str, found: Found | None, title: str) -> bool:
    """`found` is what `find` made of `text`, and `title` what is left of it."""
    words = re.sub(noise.QUOTATION, "_", folded(title))
    strays = (_NEGATION, _REPETITION, _MOVES_THE_TIME, _DANGLING)
    if noise.is_unsettled(words) or any(stray.search(words) for stray in strays) or _trails_a_name(title):
        return True
    if any(len(word) > 5 and respelled(word) != word for word in words.split()):
        return True  # A mistyped time word that is not beside the rest of the time.
    if found and not (found.parts.has_time or found.parts.interval) and _A_MOMENT.search(words):
        return True
    lead = _BEFORE_THE_VERB.match(words)
    if lead and not re.fullmatch(_TIES, lead["last"]) and not title[lead.end() :][:2].istitle():
        return True  # As "el vrnes" in "el vrnes pagar la luz".
    if spelling.within(1, words.partition(" ")[0], "que"):
        return True
    is_loose = found and (_has_a_loose_end(found) or _has_a_loose_hour(found) or _has_a_loose_half(found, words))
    return bool(is_loose) or is_nearly_another_time(text)


def is_nearly_a_day(word: str) -> bool:
    """Whether a folded word may be a mistyped "hoy", "mañana", "finde" or weekday."""
    return word not in _DAYS and not _DAYS.isdisjoint([respelled(word), *_near(word)])


def _trails_a_name(title: str) -> bool:
    """Whatever the word is in "llamar a Ana nah a Marta" or "llamar a Ana flaco", nothing ties it to the rest."""
    following = (folded(name["word"]) for name in _AFTER_A_NAME.finditer(re.sub(noise.QUOTATION, "_", title)))
    return any(
        not re.fullmatch(rf"{_TIES}|{INFINITIVE}|cual|quien|cuant[oa]s?|un[oa]s|urgente|gracias", word)
        for word in following
    )


def _has_a_loose_end(found: Found) -> bool:
    """The title is on both sides of the time, and what follows does not carry on from what came before."""
    before = re.sub(rf"^(?:{_TIES}\b\W*|tengo |debo |hay )+", "", folded(found.before))
    is_whole = re.match(INFINITIVE, before) or re.match("(?:con|en) ", folded(found.after))
    carries_on = is_whole and re.match(rf"{_TIES}\b", folded(found.after))
    # After a verb that has its object, an article starts something else: "llamar a Ana a las 8 la otra".
    if re.match(r"\S+(?<!le)(?<!les) \S", before) and re.match("(?:el|la|los|las|una?) ", folded(found.after)):
        return True
    return bool(before and re.search(r"\w", found.after) and not carries_on)


def _has_a_loose_hour(found: Found) -> bool:
    """A number beside a day is its hour, or a reason to ask."""
    if found.parts.clocks or found.parts.interval or (found.parts.offset and found.parts.offset.seconds):
        return False
    before, after = ("".join(f"{token.word} " for token in tokens(side)) for side in (found.before, found.after))
    beside = re.search(r"(?:^| )\d\d?(?:[:.]?\d\d)? $", before) or re.match(r"(?:\S{1,4} ){0,2}?\d[\d:.]* ", after)
    counts = re.match(rf"{INFINITIVE}", after)
    return bool((beside and not (counts and beside.string is after)) or _HOUR.search(after))


def _has_a_loose_half(found: Found, title: str) -> bool:
    """The hour could be of the morning or the evening, and the title has a word that would tell which."""
    undecided = any(clock.hour <= 12 and not (clock.part or found.parts.part) for clock in found.parts.clocks or ())
    return undecided and any(token.word in ("tarde", "noche", "madrugada", "am", "pm") for token in tokens(title))


def is_nearly_another_time(text: str) -> bool:
    """Whether mending one word would change the time, or make the word a part of it."""
    plain, typed, time = folded(text), tokens(text), _time_in(text)
    read = time[1] if time else []
    ends = typed if len(typed) <= 2 * _CHECKED_WORDS else [*typed[:_CHECKED_WORDS], *typed[-_CHECKED_WORDS:]]
    for token, following in zip_longest(ends, ends[1:]):
        word = plain[token.start : token.end]
        is_unread = token.word == word and word not in read
        mended = [f"{plain[: token.start]}{near}{plain[token.end :]}" for near in _near(word) if is_unread]
        if following and word not in TIME_WORDS and word + plain[following.start : following.end] in TIME_WORDS:
            mended.append(plain[: token.end] + plain[following.start :])
        for other in map(_time_in, mended):
            if other is None or time is None or other[0] != time[0] or len(other[1]) > len(read):
                return True
    return False


def _time_in(text: str) -> tuple[Parts, list[str]] | None:
    """With the words that say it."""
    with suppress(Unclear):
        found = find(text)
        return (found.parts, folded(found.phrase).split()) if found else (Parts(), [])
    return None


@lru_cache(maxsize=2048)
def _near(word: str) -> list[str]:
    if (
        not word.isalpha()
        or word in TIME_WORDS
        or word in LINKS
        or re.fullmatch(_TIES, word)
        or _EVERYDAY.fullmatch(word)
    ):
        return []
    return list(_mendings(word))


def _mendings(word: str) -> Iterator[str]:
    """Time words that it is a slip or two from, that it abbreviates, or that it is glued to."""
    for known in sorted(TIME_WORDS | LINKS):
        alike = word[0] == known[0] if len(word) > 5 else word[:3] == known[:3]
        slips = 2 if len(known) > 5 and len(word) > 4 and alike else 1
        by_ear = len(known) > 4 and spelling.within(1, spelling.sound(word), spelling.sound(known))
        if by_ear or spelling.within(slips, word, known) or (len(word) >= 4 and known.startswith(word)):
            yield known
        head, tail = word.removesuffix(known), word[len(known) :]
        if head != word and (
            len(known) > 4 or head in TIME_WORDS | LINKS or (known in ("el", "los") and len(head) > 4)
        ):
            yield f"{head} {known}"
        starts = word.startswith(known) or (len(known) > 4 and spelling.within(1, word[: len(known)], known))
        if starts and known in TIME_WORDS and (tail in LINKS or len(tail) > 3):
            yield f"{known} {tail}"
