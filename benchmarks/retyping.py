"""Requests, retyped as people type them: `python benchmarks/retyping.py [--seed N] [--show OUTCOME]`.

A retyping is handled the `same` if it gets the clean sentence's action, times and arguments; a title or a name may keep
the slips that were made in its own words. It is `passed` if the router asks or leaves it to the model. All else is
`wrong`. The generator shares no table with the router.
"""

import argparse
import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from pathlib import Path
from zoneinfo import ZoneInfo

from houdi import app
from houdi.features.weather import periods
from houdi.router.router import Heard, Router, Situation
from houdi.spanish import times
from houdi.spanish.finding import find
from houdi.spanish.parts import Unclear
from houdi_common.text import fold

CLEAN = Path(__file__).parent / "data/clean-requests.txt"
NOW = datetime(2027, 3, 10, 14, 20, tzinfo=ZoneInfo("America/Santiago"))

_ROWS = ("qwertyuiop", "asdfghjklñ", "zxcvbnm")
_BY_EAR = (("v", "b"), ("b", "v"), ("ll", "y"), ("c(?=[ei])", "s"), ("z", "s"), ("s$", "z"), ("^h", ""), ("qu", "k"))
_BY_EAR += (("ñ", "ni"), ("y$", "i"), ("s$", ""), ("^a$", "ha"))
_SHORT = {"que": "q", "qué": "q", "por": "x", "para": "pa", "de": "d", "mañana": "mñn", "minutos": "min", "horas": "hs"}
_SHORT |= {"todos": "tds", "viernes": "vie", "sábado": "sab", "próximo": "prox", "semana": "sem", "cuánto": "cto"}
_SPOKEN = dict(enumerate(re.findall(r"\w+", "cero uno dos tres cuatro cinco seis siete ocho nueve diez once doce")))
_SPOKEN |= {15: "quince", 20: "veinte", 30: "treinta", 45: "cuarenta y cinco"}
_LAUGHS = ("jaja", "jajaja", "jajajaj", "jeje", "jsjsjs", "xd", "JAJAJA", "jiji", "😂", "🙏")
_HESITATIONS = ("eh", "ehh", "em", "mmm", "este", "eh este", "esteee", "o sea", "pues", "bueno")
_GREETINGS = ("hola", "holaa", "oye", "che", "buenas", "oye wey", "houdi", "amigo", "bro", "a ver", "porfa", "disculpa")
_FAREWELLS = (
    "porfa",
    "porfaaa",
    "por favor",
    "x fa",
    "plis",
    "gracias",
    "graciasss",
    "wey",
    "che",
    "po",
    "amigo",
    "bro",
)
_CORRECTIONS = ("no", "digo", "eh digo", "perdón", "no mejor", "o sea", "mejor dicho", "ah no", "eh")


@dataclass
class Word:
    clean: str
    """Empty for one that was added."""
    typed: str


Words = list[Word]


def _one_of(words: Words, chance: random.Random, shortest: int) -> Word:
    """Never a number or a path, which nobody could mend."""
    plain = [word for word in words if word.clean and re.fullmatch(rf"[^\W\d]{{{shortest},}}", word.typed)]
    return chance.choice(plain) if plain else Word("", "-" * shortest)


def slip(words: Words, chance: random.Random) -> None:
    word = _one_of(words, chance, 3)
    at = chance.randrange(len(word.typed))
    head, letter, tail = word.typed[:at], word.typed[at], word.typed[at + 1 :]
    row = next((row for row in _ROWS if fold(letter) in row), fold(letter))
    place = row.index(fold(letter))
    beside = chance.choice(row[max(place - 1, 0) : place] + row[place + 1 : place + 2] or letter)
    swapped = head + tail[:1] + letter + tail[1:]
    word.typed = chance.choice([head + tail, swapped, head + beside + tail, head + letter * 2 + tail])


def by_ear(words: Words, chance: random.Random) -> None:
    options = [
        (word, *rule) for word in words for rule in _BY_EAR if word.clean.isalpha() and re.search(rule[0], word.typed)
    ]
    if options:
        word, old, new = chance.choice(options)
        word.typed = re.sub(old, new, word.typed, count=1)


def stretch(words: Words, chance: random.Random) -> None:
    word = _one_of(words, chance, 3)
    word.typed += word.typed[-1] * chance.randint(1, 4)


def no_accents(words: Words, chance: random.Random) -> None:
    for word in words:
        word.typed = fold(word.typed).replace("¿", "")


def shout(words: Words, chance: random.Random) -> None:
    for word in words:
        word.typed = word.typed if "." in word.typed else word.typed.upper()


def abbreviate(words: Words, chance: random.Random) -> None:
    for word in words:
        word.typed = _SHORT.get(word.typed, word.typed)


def lost_space(words: Words, chance: random.Random) -> None:
    pairs = [
        at for at in range(len(words) - 1) if all(w.clean.isalpha() and w.typed.isalpha() for w in words[at : at + 2])
    ]
    if pairs:
        at = chance.choice(pairs)
        first, second = words[at : at + 2]
        words[at : at + 2] = [Word(f"{first.clean} {second.clean}", first.typed + second.typed)]


def dictate(words: Words, chance: random.Random) -> None:
    for word in words:
        typed = re.sub("[¿?,]", "", word.typed)
        word.typed = _SPOKEN.get(int(typed), typed) if typed.isdecimal() else typed.replace("pm", "p. m.")
    words[0].typed = words[0].typed.capitalize()
    if chance.random() < 0.5 and "." not in words[-1].typed:
        words[-1].typed += "."


def laugh(words: Words, chance: random.Random) -> None:
    words.insert(chance.choice([0, len(words), len(words)]), Word("", chance.choice(_LAUGHS)))


def hesitate(words: Words, chance: random.Random) -> None:
    words.insert(chance.randrange(len(words)), Word("", chance.choice(_HESITATIONS)))


def greet(words: Words, chance: random.Random) -> None:
    words.insert(0, Word("", chance.choice(_GREETINGS) + chance.choice(["", "", ","])))


def thank(words: Words, chance: random.Random) -> None:
    words.append(Word("", chance.choice(_FAREWELLS)))


def correct(words: Words, chance: random.Random) -> None:
    """Says another number or name first."""
    places = [at for at, word in enumerate(words) if at and (word.clean.isdecimal() or word.clean.istitle())]
    if places:
        at = chance.choice(places)
        mistake = str(int(words[at].clean) + 1) if words[at].clean.isdecimal() else "Lorena"
        words.insert(at, Word("", f"{mistake} {chance.choice(_CORRECTIONS)}"))


HABITS: dict[Callable[[Words, random.Random], None], int] = {
    slip: 5,
    by_ear: 2,
    stretch: 2,
    abbreviate: 2,
    lost_space: 1,
    correct: 1,
    laugh: 2,
    hesitate: 2,
    greet: 2,
    thank: 2,
    dictate: 2,
    no_accents: 5,
    shout: 1,
}
"""In the order in which they apply, and how often each is drawn."""


def retype(sentence: str, chance: random.Random) -> tuple[Words, list[str]]:
    """With one to three habits, which it names. It is never the sentence itself."""
    while True:
        words = [Word(word, word) for word in sentence.split()]
        drawn = chance.choices(list(HABITS), list(HABITS.values()), k=chance.randint(1, 3))
        for habit in sorted(drawn, key=list(HABITS).index):
            habit(words, chance)
        if " ".join(word.typed for word in words) != sentence:
            return words, sorted({habit.__name__ for habit in drawn})


def _when(heard: Heard) -> object:
    when, args = heard.args.get("when", ""), heard.args
    if heard.action.domain == "weather":
        return periods.resolve(when, NOW.date())
    if heard.action.name != "task.add":
        return when and times.parts_of(when, whole=True)
    schedule = times.read(when, NOW, whole=True, purpose=args.get("purpose") or times.purpose_of(args["title"]))
    return list(islice(schedule.following(NOW.timestamp()), 3))


def _plain(text: str) -> str:
    """Without accents, punctuation or doubled letters."""
    return re.sub(r"([a-z])\1+", r"\1", " ".join(re.findall(r"\w+(?:[./:]\w+)*", fold(text))))


def _says_the_same(clean: object, typed: object, words: Words) -> bool:
    """Each word of an argument is as it was, or as it was retyped."""
    if not (isinstance(clean, str) and isinstance(typed, str)):
        return clean == typed
    pattern = _plain(clean)
    for word in words:
        old, new = _plain(word.clean), _plain(word.typed)
        if old and old != new:
            pattern = re.sub(rf"(?<![\w|]){re.escape(old)}(?![\w|])", f"(?:{old}|{new})", pattern, count=1)
    return re.fullmatch(pattern, _plain(typed)) is not None


def _names_the_same_tasks(clean: str, typed: str, words: Words) -> bool:
    one, other = find(clean), find(typed)
    if one and other:
        return one.parts == other.parts and _says_the_same(
            *(fold(f.rest).removesuffix(" de") for f in (one, other)), words
        )
    return not one and _says_the_same(clean, typed, words)


def _agrees(clean: Heard, typed: Heard, words: Words) -> bool:
    names = (clean.args.keys() | typed.args.keys()) - {"when"}
    described = {"task", "about"} if clean.action.domain == "schedule" else set()
    return (clean.action, _when(clean)) == (typed.action, _when(typed)) and all(
        (_names_the_same_tasks if name in described else _says_the_same)(
            clean.args.get(name, ""), typed.args.get(name, ""), words
        )
        for name in names
    )


def outcome(clean: Heard, calls: list[Heard], words: Words) -> str:
    try:
        return "passed" if not calls else "same" if len(calls) == 1 and _agrees(clean, calls[0], words) else "wrong"
    except Unclear:
        return "wrong"


def trials(seed: int, each: int) -> Iterator[tuple[str, list[str], str, list[Heard]]]:
    """Each retyping's outcome, habits, text and calls."""
    router, chance = Router(app.catalog()), random.Random(seed)
    for sentence in re.findall(r"(?m)^[^#\n].*", CLEAN.read_text(encoding="utf-8")):
        calls = router.route(sentence, Situation(NOW)).calls
        if len(calls) != 1:
            raise ValueError(f"The router does not carry out the clean sentence {sentence!r}")
        for words, habits in (retype(sentence, chance) for _ in range(each)):
            text = " ".join(word.typed for word in words)
            retyped = router.route(text, Situation(NOW)).calls
            yield outcome(calls[0], retyped, words), habits, text, retyped


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--each", type=int, default=100, help="retypings of each sentence")
    parser.add_argument("--show", nargs="*", default=[], choices=["same", "passed", "wrong"], help="print these")
    options = parser.parse_args()
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for result, habits, text, calls in trials(options.seed, options.each):
        for name in ("all", *habits):
            tallies[name][result] += 1
        if result in options.show:
            print(result, text, *(f"-> {call.action.name} {call.args}" for call in calls))
    for name, tally in sorted(tallies.items(), key=lambda item: -item[1].total()):
        shares = "  ".join(f"{result} {tally[result] / tally.total():6.2%}" for result in ("same", "passed", "wrong"))
        print(f"{name:11}{tally.total():6}  {shares}")


if __name__ == "__main__":
    main()
