"""From text to the terms that are indexed and looked up. Spanish first, English too."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal

Language = Literal["spanish", "english"]

_MARKS = re.compile(r"[\u0300-\u036f\u200b-\u200d\ufeff]")
_WORD = re.compile(r"[^\W_]+")
_LONGEST_WORD = 64


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SPANISH = word_set(
    """a al algo algun alguna algunas alguno algunos ante aqui asi aun cada como con cual cuales cuando cuanta cuantas
    cuanto cuantos de del desde donde e el ella ellas ellos en entre era eran eres es esa esas ese eso esos esta estaba
    estamos estan estar estas este esto estos estoy fue fueron ha habia han has hasta hay he hemos la las le les lo los
    mas me mi mis mucho muy ni no nos nosotros nuestra nuestro o os otra otro para pero por porque pues que quien
    quienes se sea ser si sido sin sobre somos son sos soy su sus tambien tan te tenes tenemos tengo tenia tiene tienen
    tienes ti toda todas todo todos tu tus u un una unas uno unos usted ustedes vos y ya yo"""
)
_ENGLISH = word_set(
    """a about after all also am an and any are as at be because been before being both but by can could d did didn do
    does doesn doing don during each for from had has have having he her here hers him his how i if in into is isn it
    its just ll m me more most my no not of on or other our out over re really s she should so some such t than that
    the their them then there these they this those to too up us ve very was wasn we were what when where which while
    who whom whose why will with would you your"""
)
STOP_WORDS: dict[Language, frozenset[str]] = {"spanish": _SPANISH, "english": _ENGLISH}


def _forms(table: str) -> dict[str, str]:
    return {form: group.split()[0] for group in table.split(",") for form in group.split()[1:]}


# What no suffix rule can relate: a base, then its forms.
_IRREGULAR: dict[Language, dict[str, str]] = {
    "spanish": _forms(
        """decir dije dijo dijiste digo dice dicho, hacer hice hizo hiciste hago hecho, poner puse puso pusiste pongo,
        querer quiero quiere quieres quise, preferir prefiero prefiere prefieres, jugar juego juega juegas juegan,
        empezar empiezo empieza empece, dormir duermo duerme, volver vuelvo vuelve vuelto, pedir pido pide pidio,
        costar cuesta cuestan, cerrar cierro cierra, venir vengo viene vienen, morir murio muerto, traer traje trajo,
        elegir elijo elige eligio, pensar pienso piensa, conocer conozco, vencer vence vencimiento, nacer nacio naci"""
    ),
    "english": _forms(
        """go went gone, get got gotten, make made, take took taken, meet met, buy bought, see saw seen, give gave
        given, find found, feel felt, run ran, win won, lose lost, write wrote written, teach taught, think thought,
        tell told, say said, bring brought, begin began begun, eat ate eaten, drive drove driven, fly flew flown,
        come came, keep kept, leave left, build built, draw drew drawn, sing sang sung, swim swam, grow grew grown,
        choose chose chosen, spend spent, send sent, sell sold, speak spoke spoken, break broke broken, hear heard,
        catch caught, pay paid, hold held, wear wore, child children kid kids, person people, woman women, man men,
        mother mom mum, father dad, photo pic pics picture pictures, favorite fave fav favourite"""
    ),
}


def split(text: str) -> list[str]:
    """Words in lower case and without accents."""
    plain = text.lower() if text.isascii() else _MARKS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return _WORD.findall(plain)


def language_of(words: list[str]) -> Language:
    lead = sum((word in _ENGLISH) - (word in _SPANISH) for word in words)
    return "english" if lead > 0 else "spanish"


def meaningful(words: list[str]) -> list[str]:
    stop = STOP_WORDS[language_of(words)]
    return [word for word in words if word not in stop]


@lru_cache(maxsize=100_000)
def stem(word: str, language: Language) -> str:
    if not word.isalpha() or len(word) > _LONGEST_WORD:
        return word[:_LONGEST_WORD]
    import snowballstemmer

    # A stemmer holds state, so threads cannot share one.
    return str(snowballstemmer.stemmer(language).stemWord(_IRREGULAR[language].get(word, word)))


def terms(words: list[str]) -> list[str]:
    language = language_of(words)
    return [stem(word, language) for word in words if word not in STOP_WORDS[language]]
