"""The grammar: each rule reads a few canonical words (see `words` and `patterns`) and says what they mean."""

import re
from dataclasses import replace

from houdi.spanish import meanings
from houdi.spanish.holidays import HOLIDAYS
from houdi.spanish.parts import Clock, Parts, Span
from houdi.spanish.patterns import Meaning, Rule, Strength
from houdi.spanish.rule import LAST

_RULES: list[Rule] = []
_WORKING_DAYS = (0, 1, 2, 3, 4)


def rules_for(words: str) -> list[Rule]:
    """Those worth trying on a canonical text. Where two match equally far, the earlier wins."""
    words = re.sub(r"\d|\buna\b", "#", words) + words
    return [rule for rule in _RULES if any(cue in words for cue in rule.cues)]


def _rule(cues: str, pattern: str, meaning: Meaning | Parts, strength: Strength = Strength.SURE) -> None:
    _RULES.append(
        Rule(cues.split("|"), pattern, (lambda _: meaning) if isinstance(meaning, Parts) else meaning, strength)
    )


_WEAK, _BARE = Strength.WEAK, Strength.BARE
_LENGTHS = "U|hs|segundo|quincena|'"
_FROM = r"(?:en |dentro de |de aca (?:a|en) |de (?:ahora|hoy) en |pasad[oa]s |al cabo de |tras |despues de |luego de )"

# Durations.
_rule(
    " en 8| en 15",
    r"(?:de )?(?P<day>hoy|manana) en (?P<n>8|15) (?!Um|Uh|Us|Uw|Uy|hs)(?:Uday )?",
    lambda m: Parts(days_ahead=(7 if m["n"] == "8" else 14) + (m["day"] == "manana")),
)
_rule(_LENGTHS, _FROM + r"(?:otr[oa]s? )?{SPAN}(?:mas (?!tarde))?", lambda m: Parts(offset=meanings.span_of(m)))
_rule(
    "U", r"^(?!(?:[6-9]|\d\d) Uhour |\S+ hs |medio Uday )(?:\+ )?{SPAN}$", lambda m: Parts(offset=meanings.span_of(m))
)
_rule(
    "habil|labora",
    _FROM + r"(?P<n>[1-9]\d{0,2}|un) Uday {WORKING}",
    lambda m: Parts(working_days_ahead=1 if m["n"] == "un" else int(m["n"])),
)
_rule(
    "mas |ahora|ya ",
    r"(?:en |dentro de )?{SPAN}(?:mas (?!tarde|temprano)|(?:a partir de|desde) (?:ahora|ya) )",
    lambda m: Parts(offset=meanings.span_of(m)),
)
_rule(
    "despues|mas tarde|luego|desde|partir|contar|pasadas",
    r"(?:en |dentro de )?{SPAN}(?:despues|mas tarde|luego|desde|a partir|a contar|pasadas) ",
    lambda m: Parts(shift=meanings.span_of(m)),
)
_rule(
    "anticip|antelac",
    r"con {SPAN}de (?:anticipacion|antelacion|anticipo) ",
    lambda m: Parts(shift=meanings.span_of(m).times(-1)),
)
_rule("antes|mas temprano", r"{SPAN}(?:antes|mas temprano) ", lambda m: Parts(shift=meanings.span_of(m).times(-1)))
_rule("ante|vispera", r"(?:el Uday (?:antes|anterior)|(?:en )?la vispera|vispera) ", Parts(shift=Span(days=-1)))
_rule("Uday", r"el Uday (?:despues|proximo(?= al? | del? )) ", Parts(shift=Span(days=1)))
_rule("en #|de #", r"(?:en|dentro de) (?P<n>\d{1,3}) ", lambda m: Parts(offset=Span(seconds=int(m["n"]) * 60)), _WEAK)
_rule(
    "# W",
    r"(?:en |dentro de |(?=\d W\d (?:a partir|desde)))(?P<n>[1-9]) W(?P<weekday>\d) "
    r"(?:(?:a partir de|desde) (?:ahora|hoy) )?",
    meanings.counted_weekday,
)

# The past, and what is too vague to be a time.
_rule(
    "ayer|antier|anoche|antenoche",
    r"(?:(?:antes de )?ayer|anteayer|antier|anoche|anteanoche|antenoche) ",
    Parts(past=True),
)
_rule("hace |atras", r"(?:hace |(?=(?:\S+ ){2,3}atras)){SPAN}(?:atras )?", Parts(past=True))
_rule(
    "pasad|anterior",
    r"(?:el |la )?(?:(?:W\d|Uweek|Umonth|Uyear|{WEEKEND}) (?:pasad[oa](?! manana)|anterior)|pasad[oa] "
    r"(?:W\d|Uweek|Umonth|Uyear)) ",
    Parts(past=True),
)
_rule("rato|mas tarde", r"(?:al rato|mas rato|en un rato(?: mas)?|mas tarde) (?:, )?(?={AT})", Parts())
_rule(
    "rato|un|vari|tarde|tanto|vez|veces|pico|algo",
    r"(?:(?:en|dentro de) (?:un rato|(?:unos|unas|algunos|algunas|varios|varias) "
    r"(?:cuant[oa]s |poc[oa]s )?U\w+)|al rato|mas tarde"
    r"|cada (?:tanto|rato)|de vez en cuando|un Uday de estos|\d+ veces (?:al|por|a la) U\w+|y (?:pico|algo|tantos)) ",
    Parts(vague=True),
)

# Days.
_rule("hoy|este", r"(?:el Uday de )?hoy (?:mismo |Uday )?|este (?:mismo )?Uday (?!\d)", Parts(days_ahead=0))
_rule(
    "manana|proximo|al otro",
    r"(?:el Uday de )?manana (?:mismo )?|al otro Uday |(?:al |el )?(?:Uday proximo|proximo Uday) (?!\d|{WORKING})",
    Parts(days_ahead=1),
)
_rule("manana", r"(?:pasado|pasao|despues de) manana |pasadomanana ", Parts(days_ahead=2))
# "Mañ" and "mar" are other words too, so they count only first and before an hour.
_rule("man ", r"{FIRST}man (?={AT})", Parts(days_ahead=1))
_rule("M3", r"{FIRST}(?:el |este )M3 (?={AT})", Parts(weekday=1))
_rule("pasado", r"(?:pasado pasado|traspasado) manana ", Parts(days_ahead=3))
_rule("pasado", r"pasado (?=a las? |por la |a la |en la )", Parts(days_ahead=2))
_rule(
    "W",
    r"{THE}?(?:proximo )?W(?P<weekday>\d) (?:\. )?{COMING}?(?P<later>en (?:8|15) (?!U|hs)|subsiguiente )?",
    meanings.weekday,
)
_rule(
    "W",
    r"{THE}?(?:proximo )?W(?P<weekday>\d) (?:\. |, )?(?:el )?(?:Uday )?{DAY}"
    r"(?!hs|[ap]m|de la {PART}|y medi|y cuarto|menos|en punto|para las?|(?:de |- |/ )?M)",
    meanings.weekday,
    _WEAK,
)
_rule(
    "W",
    r"(?:el |este |los )?{NTH}W(?P<weekday>\d) (?=del? |en M)",
    lambda m: Parts(nth=meanings.number_of(m["nth"]), weekday=int(m["weekday"])),
)
_rule(
    "no ",
    r"(?:no (?=este W\d (?:, )?sino ))?(?:este|el) W(?P<weekday>\d) (?:no (?:, )?(?:sino )?|(?:, )?sino )"
    r"el (?:otro |{COMING})",
    lambda m: Parts(weekday=int(m["weekday"]), shift=Span(days=7)),
)
_rule(
    "habil|labora", r"(?:el )?{NTH}Uday {WORKING}", lambda m: Parts(nth=meanings.number_of(m["nth"]), working_day=True)
)
_rule(
    "habil|labora",
    r"(?:el )?(?:proximo Uday {WORKING}|Uday {WORKING}proximo )",
    Parts(working_day=True, not_today=True),
)
_rule("fin", r"(?:el |este )?(?:proximo )?(?:fin de Uweek|finde) {COMING}?", Parts(weekday=5))
_rule("fin", r"(?:el )?{NTH}{WEEKEND} (?=del? )", lambda m: Parts(nth=meanings.number_of(m["nth"]), weekday=5))
_rule("largo", r"(?:el |este )?(?:proximo )?{WEEKEND} largo ", Parts(vague=True))
_rule(
    "fin",
    r"(?:a |al |el )?(?:fin|final|finales|fines) de (?:(?:la |este )?Uweek (?!{COMING})|(?=la proximo Uweek|la Uweek))",
    Parts(weekday=4),
)
_rule(
    "Uweek",
    r"(?:a |al )?(?:principios?|comienzos?|inicios?) de (?:(?:la )?Uweek (?!{COMING})|(?=la proximo Uweek|la Uweek))",
    Parts(weekday=0),
)
_rule(
    "Umonth|Uyear|M",
    r"(?:a |al |el |este )?(?:(?P<start>principios?|comienzos?|inicios?|primeros|1o Uday)"
    r"|(?P<middle>mediados|mitad|la quincena)|fin|fines|final"
    r"|finales|ultimo Uday|ultimo) (?:del? (?P<of>Umonth|Uyear) (?!{COMING})"
    r"|(?=del? (?:M|(?:este |proximo |cada )?(?:Umonth|(?P<year>Uyear)))))",
    meanings.edge,
)
_rule(
    "quincena",
    # After a verb it is the pay itself: "cobrar la quincena".
    r"(?:(?:en |para |{FIRST})la |este |la (?=proximo|quincena {COMING}))(?P<next>proximo )?quincena "
    r"(?!del? M|pasada)(?P<coming>{COMING})?",
    lambda m: Parts(payday=True, not_today=True if m["next"] or m["coming"] else None),
    _WEAK,
)
_rule(
    "Uweek|Umonth|Uyear",
    r"(?:el |la |en la )?(?:este |proximo |otr[oa] )(?:mism[oa] )?(?:Uweek|Umonth|Uyear) "
    r"|(?:el |la |en la )?(?:Uweek|Umonth|Uyear) (?:{COMING}|subsiguiente )",
    meanings.ahead,
)
_rule(
    "M",
    r"{THE}?(?:proximo )?{DAY}(?:de |del Umonth de |Uday de |[-/.] )?{MONTH}{YEAR}(?:proximo (?!U|W))?",
    meanings.date,
)
_rule("M", r"(?:el )?{MONTH}(?:[-/,] |el )?{DAY}(?!hs|[ap]m|de M){YEAR}", meanings.date)
_rule("M", r"(?:el )?{MONTH}(?:[-/] )?(?P<day>\d\d?)[-/.,](?P<year>\d{4}|\d\d) ", meanings.date)
_rule("M", r"(?:el )?(?P<year>20\d\d) (?:[-/.,] )?{MONTH}(?:[-/] )?{DAY}", meanings.date)
_rule("M", r"(?:el )?(?P<year>20\d\d)(?:[-/.]| , | )(?P<day>\d\d?) (?:[-/.] |de )?{MONTH}", meanings.date)
_rule("M", r"(?:en|de|del Umonth de) {MONTH}{YEAR}", meanings.date, _WEAK)
_rule("20", r"(?:del? |en |en el )?(?:Uyear )?(?P<year>20\d\d) (?!hs)", meanings.date, _BARE)
_rule(
    "####",
    r"{THE}?(?P<year>\d{4})(?:[-/. ]| [-/,] )(?P<month>\d\d?)(?:[-/. ]| [-/,] )(?P<day>\d\d?) (?:t )?",
    meanings.date,
)
_rule("/|-|.", r"{THE}?(?P<day>\d\d?) ?[-/.] ?(?P<month>\d\d?) ?[-/.] ?(?P<year>\d{4}|\d\d) ", meanings.numeric_date)
_rule("/|-|.|del #", r"{THE}(?P<day>\d\d?)(?:[-/.]| del | / )(?P<month>\d\d?) {YEAR}", meanings.numeric_date)
_rule("/|-", r"(?P<day>\d\d?)(?:[-/]| / )(?P<month>\d\d?) {YEAR}", meanings.numeric_date, _WEAK)
_rule("Uday", r"(?:el |este )?(?:proximo )?Uday {DAY}", meanings.date)
_rule("el #|este #|proximo #", r"(?:d?el|este) (?:proximo )?(?P<day>\d\d?o?) ", meanings.date, _WEAK)
_rule("Umonth", r"(?P<day>\d\d?o?) (?=del? (?:este |proximo )?Umonth)", meanings.date)
_rule("ultimo Uday", r"(?<=Umonth )(?:, )?el ultimo Uday (?!{WORKING})", Parts(day=LAST))
_rule("Umonth", r"del? Umonth (?!{COMING})", Parts(), _BARE)
for _holiday in HOLIDAYS:
    _day_of = r"(?:el |al )?(?:proximo )?Uday (?:internacional |mundial |nacional )?del? (?:la |las |los )?"
    _lead = _day_of if _holiday.needs_day_of else rf"(?:{_day_of}|(?:en |el |la |los |las |este )?(?:proximo )?)"
    _rule(_holiday.names, rf"{_lead}(?:{_holiday.names})s? ", Parts(holiday=_holiday.names), _WEAK)

# Times of day.
_rule("la|tip|eso", r"{AT}{HOUR}{MINUTES}{TAIL}", meanings.clock)
_rule(
    "# #|# hs #|# : #",
    r"(?:{AT}|las? )?(?P<hour>\d\d?|una) (?:hs |: )?(?:0 (?=\d ))?(?P<minute>\d\d|(?<=0 )\d) (?!de M|M)"
    r"(?:Uminute )?{TAIL}",
    meanings.clock,
    _WEAK,
)
_rule(
    "###",
    r"{AT}?(?P<hour>\d\d?)(?P<minute>\d\d) (?:(?<=las \d{3} )|(?<=las \d{4} )|(?=hs |[ap]m )){TAIL}",
    meanings.clock,
    _WEAK,
)
_rule("a #", r"(?:(?<=manana )|(?<=hoy )|(?<=W\d ))a {HOUR}{MINUTES}{TAIL}", meanings.clock, _WEAK)
_rule("#:#", r"(?:las? )?(?=\d\d?:\d\d){HOUR}{MINUTES}{TAIL}", meanings.clock)
_rule(
    "punto|am |pm |la manana|la tarde|la noche|madrugada|medi",
    r"(?:las? |a )?{HOUR}{MINUTES}(?:hs |Uhour )?(?=en punto |[ap]m |(?:de|por|en) la {PART}"
    r"|(?:del? |de la )?(?:mediodia|medianoche)){TAIL}",
    meanings.clock,
)
_rule(
    "m y|m menos|e y|e menos|a y|a menos", r"(?:{AT}|las? )?{HOUR}{HALF}(?=y |menos ){MINUTES}", meanings.clock, _WEAK
)
_rule(
    "la #|las #|hs|# y|menos|#.#",
    r"(?:las? |(?=\S+ (?:hs |y media |y cuarto |menos )|\d\d?\.\d\d )){HOUR}{MINUTES}{TAIL}",
    meanings.clock,
    _WEAK,
)
_rule(
    "para la|para #",
    r"(?:{ABOUT}(?:las? |los )?|al |faltando |cuando falten? )?(?P<before>(?:un )?cuarto|5|10|15|20|25"
    r"|\d\d?(?= Uminute)) "
    r"(?:Uminute )?para (?:las? |(?=\d)){HOUR}{TAIL}",
    meanings.clock,
)
_rule(
    "medi",
    r"(?:{ABOUT}(?:el |la )?|al |a eso del |el |la |en la )?(?:(?P<noon>mediodia|medio Uday)|medianoche"
    r"|media noche) {MINUTES}",
    meanings.named_clock,
)
_rule(
    "fin|terminar|acabar",
    r"(?:al |a |el )?(?:final|fin|terminar|acabar|finalizar) "
    r"(?:d?el Uday |(?=de (?:hoy|manana|este Uday|este W)|del W))",
    Parts(clocks=(Clock(23, 59 * 60 + 59),)),
)
_rule(
    "madrugada|tarde|noche|la manana|las manana",
    r"(?:por|en|a|de|durante) (?:las? )?(?P<part>madrugada|tarde|noche|(?<=la )manana|(?<=las )manana) ",
    lambda m: Parts(part=m["part"]),
)
_rule("la ", r"la (?P<part>{PART}) (?=del? )", lambda m: Parts(part=m["part"]))
_rule("este", r"este (?:misma )?(?P<part>{PART}) ", lambda m: Parts(part=m["part"], days_ahead=0))
_rule(
    "tarde|noche|madrugada|am |pm ", r"(?P<part>tarde|noche|madrugada|am|pm) ", lambda m: Parts(part=m["part"]), _BARE
)
_rule("Uhour", r"a (?:este (?:misma )?|la misma )Uhour ", Parts(same_time=True))
_rule("pasadas", r"(?:un )?cuarto pasadas ", Parts(shift=Span(seconds=900)))
_rule("punto", r"(?:cada|todos las) Uhour en punto ", Parts(interval=3600, on_the_hour=True))
_rule("# , #", r"a las (?:\d\d? , ){1,10}\d\d? y \d\d? (?:hs |Uhour )?", meanings.listed_hours, _WEAK)
_rule("temprano|1o Uhour", r"(?:bien |muy )?temprano |a 1o Uhour (?:del Uday )?", Parts(early=True))
_rule(
    "ultimo Uhour|final de la|caer la",
    r"(?:a ultimo Uhour de|al final de|al caer) la (?P<part>manana|tarde) ",
    lambda m: Parts(clocks=(Clock(12, part="mediodia") if m["part"] == "manana" else Clock(19),)),
)
_rule(
    "a media",
    r"a media (?P<part>manana|tarde) ",
    lambda m: Parts(clocks=(Clock(10, 1800) if m["part"] == "manana" else Clock(17),)),
)
_rule(
    "de #|de la|entre",
    r"(?:de|entre) (?:las? )?(?P<a>\d\d?(?::\d\d)?) (?:hs )?(?P<apart>[ap]m |de la {PART} )?(?:a|y) (?:las? )?"
    r"(?P<b>\d\d?(?::\d\d)?) (?:hs |Uhour )?(?P<bpart>[ap]m |de la {PART} )?",
    meanings.window,
    _WEAK,
)
for _words in (3, 2, 1):
    _rule(
        "Uhour |horario",
        rf"(?:(?:en )?(?:Uhour|horario) |(?<=Uhour ))(?:del? )?(?P<place>(?:[a-z]+ ){{{_words}}})",
        meanings.zone,
    )
_rule("utc|gmt", r"(?P<place>(?:utc|gmt) (?:[-+] \d\d? )?)", meanings.zone)
_rule("# z", r"(?<=:\d\d )z ", Parts(zone="UTC"))

# Repetition.
_rule("cada", r"cada {SPAN}", meanings.every)
_rule("cada|vez|todos", r"(?:cada |(?:1|una) vez (?:al|por|a la|cada) |todos l[oa]s )(?P<span>U\w+ )", meanings.every)
_rule(
    "diari|todos",
    r"a diario |todos los Uday de la Uweek (?!{COMING})|(?:^|(?<=me )|(?<=, ))diario |diariamente "
    r"|todos los santos Uday ",
    Parts(unit="day", every=1),
)
_rule(
    "todos|cada",
    r"(?:todos l[ao]s|cada) (?P<part>{PART}|mediodia) ",
    lambda m: Parts(unit="day", every=1, part=m["part"]),
)
_rule("siempre", r"{FIRST}siempre (?={AT})", Parts(unit="day", every=1))
_rule("tod", r"{FIRST}toda (?:la|este) Uweek (?!{COMING})", meanings.daily_until(Parts(weekday=6)))
_rule("tod", r"{FIRST}todo (?:el|este) Umonth (?!{COMING}|de M)", meanings.daily_until(Parts(day=LAST)))
_rule(
    "al W",
    r"{FIRST}del W(?P<a>\d) al W(?P<b>\d) ",
    lambda m: replace(meanings.daily_until(Parts(weekday=int(m["b"]))), weekday=int(m["a"])),
)
_rule(
    "al #",
    r"{FIRST}del (?P<first>\d\d?o?) al {DAY}(?:de {MONTH})?",
    lambda m: replace(
        meanings.daily_until(meanings.date(m)), day=meanings.number_of(m["first"]), month=meanings.date(m).month
    ),
)
_rule("l-v", r"(?:de )?l-v ", Parts(weekdays=_WORKING_DAYS))
_rule("semanal", r"semanalmente ", Parts(unit="week", every=1))
_rule("mensual", r"mensualmente ", Parts(unit="month", every=1))
_rule("anual", r"anualmente ", Parts(unit="year", every=1))
_rule("bimestr", r"cada bimestre |bimestralmente ", Parts(unit="month", every=2))
_rule("trimestr", r"cada trimestre |trimestralmente ", Parts(unit="month", every=3))
_rule("semestr", r"cada semestre |semestralmente ", Parts(unit="month", every=6))
_rule("quincena", r"(?:cada |todos las )quincenas? |quincenalmente ", Parts(unit="month", monthdays=(15, LAST)))
_rule(
    "Uday",
    r"cada 3o Uday |(?:en )?Uday alternos ",
    Parts(unit="day", every=2),
)
_rule(
    "por medio|si ",
    r"(?:cada |una? )?(?P<unit>Uday|Uweek|Umonth|Uyear) {ALTERNATE}",
    lambda m: Parts(unit=meanings.calendar_unit(m["unit"]), every=2),
)
_rule(
    "por medio|si ",
    r"(?:{EACH}|un )?{DAYS}{ALTERNATE}",
    lambda m: Parts(unit="week", every=2, weekdays=meanings.weekdays_of(m)),
)
_rule(
    "cada #",
    r"cada (?P<n>[2-9]) {DAYS}",
    lambda m: Parts(unit="week", every=int(m["n"]), weekdays=meanings.weekdays_of(m)),
)
_rule(
    "W|fin",
    r"(?:{EACH}(?:Uday (?:de )?)?|de (?=W\d al? W)|(?=W\d (?:, |y |a |- )?W)){DAYS}",
    lambda m: Parts(weekdays=meanings.weekdays_of(m)),
)
_rule(
    "habil|labora|Uweek",
    r"(?:{EACH}|en )?(?:Uday (?:{WORKING}|de (?:la )?Uweek (?!{COMING})|entre Uweek )|entre Uweek )",
    Parts(weekdays=_WORKING_DAYS),
)
_rule(
    "excepto|menos|pero no|sin ",
    r"(?:excepto|menos|pero no|sin) (?:el |los )?{DAYS}",
    lambda m: Parts(but_weekdays=meanings.weekdays_of(m)),
)
_rule(
    "Umonth",
    r"(?:{EACH}|el )?(?:Uday )?(?P<days>\d\d?o? (?:(?:, |y )(?:el )?\d\d?o? ){0,9})de (?:cada|todos los) Umonth ",
    meanings.monthdays,
)
_rule(
    "todos|cada|los Uday",
    r"(?:todos los |cada (?=Uday|\S+ del? Umonth)|los (?=Uday))(?:Uday )?(?P<days>\d\d?o? (?:(?:, |y )\d\d?o? ){0,9})"
    r"(?!hs|[ap]m)(?:del? Umonth )?",
    meanings.monthdays,
    _WEAK,
)
_rule("M", r"(?:todos los|cada) {DAY}de {MONTH}", lambda m: replace(meanings.date(m), unit="year", every=1))
_rule("Umonth", r"{EACH}(?:fin|fines|final|ultimo Uday) del? (?:cada )?Umonth ", Parts(unit="month", monthdays=(LAST,)))
_rule("Umonth", r"{EACH}(?:primeros|principios?|inicios?) del? (?:cada )?Umonth ", Parts(unit="month", monthdays=(1,)))
_rule(
    "Umonth",
    r"{EACH}{NTH}W(?P<weekday>\d) del? (?:cada )?Umonth ",
    lambda m: Parts(unit="month", nth=meanings.number_of(m["nth"]), weekday=int(m["weekday"])),
)
_rule(
    "durante|por #|por un|por medi|por l|s proximo",
    r"(?:(?:durante|por) (?:l[oa]s? proximo )?|(?<!en )(?<!de )l[oa]s proximo ){SPAN}",
    lambda m: Parts(lasting=meanings.span_of(m)),
)
_rule("veces", r"(?:solo |por )?(?P<n>\d{1,9}) veces ", lambda m: Parts(count=int(m["n"])))

_rule("#", r"{HOUR}{MINUTES}(?:Uhour )?", meanings.clock, _BARE)
