"""Noticing that an answer says that something was done when no action did it.

It errs towards silence: it reads only first-person statements in Spanish, outside quotes and code, and stands down
when the person asked for a text or about the past.
"""

import re
import unicodedata
from collections.abc import Collection, Iterable

from houdi.actions.claim import Claim
from houdi_common.text import fold

_NOT_ITS_OWN = re.compile(r"```.*?(?:```|$)|\"[^\"\n]*\"|«[^»]*»|“[^”]*”|(?m:^[ \t]*>[^\n]*)|¿[^?\n]*\?", re.DOTALL)
_HEDGED = re.compile(
    r"\b(?:no|nunca|ni|ningún|ninguna|si|aunque|ayer|antes|anoche|anteriormente|hace|que|cuando|ejemplo)\b"
)
_NOT_A_REQUEST = re.compile(
    r"\b(?:redact|traduc|traduz|corrig|correg|reescrib|conjug|imagin|invent|simul|resum)\w*"
    r"|\b(?:cuento|poema|historia|ejemplos?|frases?|oracion(?:es)?|borrador|plantilla|dialogo|como se dice)\b"
    r"|\b(?!(?:baste|gaste|existe|consiste|chiste|triste|contraste|insiste|persiste)\b)\w{2,}[ai]stes?\b"
    r"|\bhas \w+(?:ado|ido|cho)\b|\b(?:quedo|se envio)\b"
)


def unbacked(claims: Iterable[Claim], asked: str, answer: str, done_in: Collection[str]) -> str | None:
    """What to tell the person, if `answer` claims something outside the domains in which this turn did things."""
    if _NOT_A_REQUEST.search(fold(asked)):
        return None
    own = _NOT_ITS_OWN.sub(" ", unicodedata.normalize("NFC", answer).lower())
    sentences = re.split(r"(?<=[.!?])\s+|\n", re.sub(r"[*`]", "", own))
    # "Listo. Te aviso a las 9" is one statement.
    sentences += [" ".join(sentences[:2]).replace(".", ",", 1)]
    for claim in claims:
        if not set(claim.backed_by) & set(done_in) and any(_states(claim, sentence) for sentence in sentences):
            return f"**Aviso:** aunque la respuesta lo da por hecho, en este turno {claim.correction}."
    return None


def _states(claim: Claim, sentence: str) -> bool:
    found = (re.search(pattern, sentence) for pattern in claim.patterns)
    return any(match and not _HEDGED.search(sentence[: match.start()]) for match in found)
