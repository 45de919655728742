"""Finding where one request may end and another begin."""

import re
from dataclasses import dataclass

from houdi.router import verbs
from houdi.router.courtesy import dictation_start, request_of
from houdi.spanish.hearing import fold_in_place

_THEN = r"(?:luego|despues(?: de eso)?|tambien|ademas|de paso|al final|por ultimo|entonces)"
_JOINT = re.compile(rf"\"[^\"]*\"|«[^«»]*»|“[^“”]*”|(?P<joint>(?:[,;.?]? [ye] |[,;.?] | (?=luego ))(?:{_THEN},? )?¿?)")
_QUESTION = re.compile(
    r"(?:cuant[oa]s?|cual(?:es)?|como (?:esta|anda|va|viene)|que (?:\w+ )?(?:tengo|hay|hace|consume|usa))\b"
)
_READ_IT = re.compile(r"(?:resum|analiz|explic|revis|le)[aei]r?(?:me)?l[oa]\b")
"""In "abre la página y resúmela" there is one request."""


@dataclass(frozen=True)
class Chain:
    parts: list[str]
    seams: list[str]
    """Each joint with the word after it, folded. An argument that holds one has swallowed the next request."""


def split(text: str) -> Chain:
    """Only an order or a question starts a part: in "recuérdame llamar y borrar el archivo", Houdi deletes nothing."""
    folded = fold_in_place(text)
    parts, seams, start = [], [], 0
    for found in _JOINT.finditer(folded, 0, dictation_start(folded)):
        if (
            found["joint"]
            and not _is_preamble(folded[start : found.start()])
            and _starts_request(text[found.end() : found.end() + 80], verbs.is_infinitive(text))
        ):
            parts.append(text[start : found.start()])
            seams.append(found["joint"].lstrip(" ,;.?") + folded[found.end() :].partition(" ")[0])
            start = found.end()
    return Chain([*parts, text[start:]], seams)


def _is_preamble(folded: str) -> bool:
    return folded.startswith("segun ")


def _starts_request(text: str, after_infinitive: bool) -> bool:
    if _READ_IT.match(fold_in_place(text)):
        return False
    if verbs.is_infinitive(text):
        return after_infinitive and verbs.is_order(verbs.as_order(text))
    folded = fold_in_place(text)
    if (
        text.lower().startswith("qué ")
        or _QUESTION.match(folded)
        or re.match(r"no (?:me |l[oae]s? )?\w+[ae]s\b", folded)
    ):
        return True
    return any(map(verbs.is_order, request_of(text).readings))
