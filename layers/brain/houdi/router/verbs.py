"""The verbs that people give Houdi orders with, and the few changes of form that the router needs."""

import re

from houdi.spanish.hearing import fold_in_place
from houdi_common.text import fold

AR_STEMS = (
    "activ|actualiz|agend|agreg|analiz|anot|apag|aplaz|apunt|archiv|avis|borr|busc|busqu|cambi|cancel|chec|cheque"
    "|complet|configur|cont|cuent|copi|cre|desactiv|descarg|despert|despiert|edit|ejecut|elimin|envi|explic|fij|guard"
    "|limpi|list|mand|marc|marqu|mat|modific|mostr|muestr|olvid|pas|program|quit|record|recuerd|acord|reenvi|reinici"
    "|renombr|reprogram|restaur|revis|sac|saqu|sum|tir|agregu|apagu|actualic|contest|vaci|arm|gener|instal|llam|dej"
    "|ensen|enumer|consult|comprueb|organiz|organic|prepar|coloc|coloqu|anul|retir|ajust"
)
_OTHER_STEMS = (
    "abr|anad|dec|deshac|deten|escrib|hac|le|mov|muev|pon|pospon|respond|resum|tra|corr|suprim|traduc|comprim|sub"
    "|establec"
)
_PRONOUNS = r"(?:me|te|se|nos)?(?:l[oae]s?)?"
_ORDER = re.compile(rf"(?:(?:{AR_STEMS})a|(?:{_OTHER_STEMS})[ei]|di(?=me|le)|da(?=me)|haz|pon|deshaz){_PRONOUNS}\b")
_INFINITIVE = re.compile(rf"(\w+[aeií])r({_PRONOUNS})\b", re.IGNORECASE)
_IRREGULAR = {"digas": "di", "pongas": "pon", "hagas": "haz", "traigas": "trae", "des": "da", "deshagas": "deshaz"}
_IRREGULAR |= {"establezcas": "establece"}
_USTED = re.compile(r"(?P<verb>[a-z]{3,}?[ae])(?P<me>me)?\b")
_SPELLINGS = (("ques", "ca"), ("gues", "ga"), ("ces", "za"), ("es", "a"), ("as", "e"))


def is_order(text: str) -> bool:
    """Whether it starts with an imperative, of tú or of vos."""
    return _ORDER.match(fold(text[:30])) is not None


def is_infinitive(text: str) -> bool:
    return _INFINITIVE.match(text) is not None


def as_order(text: str) -> str:
    """An infinitive without its r is the imperative of vos: "mostrarme", "mostrame"."""
    found = _INFINITIVE.match(text)
    order = found[1] + found[2] + text[found.end() :] if found else text
    return order if is_order(order) else text


def from_subjunctive(verb: str) -> str:
    return _IRREGULAR.get(verb) or next(verb.removesuffix(old) + new for old, new in _SPELLINGS if verb.endswith(old))


def from_usted(text: str, *, pleads: bool) -> str:
    """ "Ponga" as "pon". Without "me" or a "por favor", "borre" could as well be "borré", and is left alone."""
    found = _USTED.match(fold_in_place(text))
    if found is None or is_order(text) or not (pleads or found["me"] or found["verb"].endswith("a")):
        return text
    order = from_subjunctive(found["verb"] + "s") + (found["me"] or "") + text[found.end() :]
    return order if is_order(order) else text


def with_pronouns(text: str, *pronouns: str | None) -> str:
    verb, space, rest = text.partition(" ")
    return verb + "".join(filter(None, pronouns)) + space + rest
