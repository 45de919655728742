"""Noticing that an answer says that something was done when no action did it.

It errs towards silence: it reads only first-person statements in Spanish, outside quotes and code, and stands down
when the person asked for a text or about the past.
"""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass

from houdi.actions.action import Domain
from houdi_common.text import fold


def _did(stems: str) -> str:
    """Verbs in -ar. The accent tells "envié" from "envíe"."""
    return rf"\b(?:(?:{stems})é|he (?:{stems})ado|acabo de (?:{stems})ar\w*)\b"


def _is_done(stems: str) -> str:
    return rf"(?:{stems})ad[oa]s?\b"


_NEAR = r"[^.\n]{0,40}?"
_STATE = r"(?: (?:ya )?(?:quedó|fue|ha sido|ha quedado))?"
_PLAN = r"\b(?:recordatorios?|tareas?|alarmas?|avisos?|rutinas?|chequeos?|revisión|monitoreo)\b"
_MAIL = r"\b(?:correos?|e?-?mails?)\b"
_FILE = r"(?:\b(?:archivos?|carpetas?|directorios?)\b|\w\.(?:txt|md|csv|json|log|py|sh)\b)"
_WHEN = r"\b(?:mañana|a las? \d|cada|todos los|todas las|en \d+ (?:min|hora|día)|el (?:lunes|martes|miércoles|jueves|viernes|sábado|domingo|\d))"  # noqa: E501
_DONE = r"^\W*(?:listo|hecho|perfecto|dale|de acuerdo|entendido)\b"


@dataclass(frozen=True)
class _Claim:
    patterns: tuple[str, ...]
    backed_by: tuple[Domain, ...]
    correction: str


_CLAIMS = (
    _Claim(
        (
            _did("agend"),
            _did("program|cre|configur|activ") + r"(?: \w+){0,2} " + _PLAN,
            _did("program") + _NEAR + _WHEN,
            r"\b(?:lo|la|ya) " + _did("program"),
            rf"^\W*(?:\w+\W+){{0,3}}{_PLAN}{_STATE} "
            + _is_done("program|cre|agend|configur")
            + r"(?: para| a las|\W*$)",
            r"^\W*(?:\w+\W+)?(?:ya )?(?:quedó|está) " + _is_done("program|agend"),
            r"\bte (?:lo |la )?(?:recordaré|avisaré|voy a (?:recordar|avisar))\b" + _NEAR + _WHEN,
            _DONE + _NEAR + r"\b(?:te (?:lo |la )?(?:recuerdo|aviso)|revisaré|voy a revisar)" + _NEAR + _WHEN,
        ),
        ("schedule",),
        "no quedó programado nada. Puedes verlo con `/task list`",
    ),
    _Claim(
        (_did("envi|mand|reenvi") + _NEAR + _MAIL, rf"^\W*(?:\w+\W+){{0,2}}{_MAIL}{_STATE} " + _is_done("envi")),
        ("gmail", "schedule"),
        "no se envió ningún correo",
    ),
    _Claim(
        (_did("guard|anot") + _NEAR + r"\ben (?:mi|tu|la) memoria\b",),
        ("memory", "skills"),
        "no guardé ninguna nota. Para hacerlo, usa `/remember`",
    ),
    _Claim(
        (_did("cre|guard|borr|elimin|renombr|edit|copi|actualiz") + _NEAR + _FILE,),
        ("workspace", "shell", "documents", "gmail", "web", "memory", "skills"),
        "no se cambió ningún archivo",
    ),
    _Claim(
        (_did("reinici|instal|desinstal"), _did("ejecut") + _NEAR + r"\b(?:comandos?|script)\b"),
        ("shell", "system"),
        "no se ejecutó nada en tu equipo",
    ),
)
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


def unbacked(asked: str, answer: str, done_in: Collection[Domain]) -> str | None:
    """What to tell the person, if `answer` claims something outside the domains in which this turn did things."""
    if _NOT_A_REQUEST.search(fold(asked)):
        return None
    own = _NOT_ITS_OWN.sub(" ", unicodedata.normalize("NFC", answer).lower())
    sentences = re.split(r"(?<=[.!?])\s+|\n", re.sub(r"[*`]", "", own))
    # "Listo. Te aviso a las 9" is one statement.
    sentences += [" ".join(sentences[:2]).replace(".", ",", 1)]
    for claim in _CLAIMS:
        if not set(claim.backed_by) & set(done_in) and any(_states(claim, sentence) for sentence in sentences):
            return f"**Aviso:** aunque la respuesta lo da por hecho, en este turno {claim.correction}."
    return None


def _states(claim: _Claim, sentence: str) -> bool:
    found = (re.search(pattern, sentence) for pattern in claim.patterns)
    return any(match and not _HEDGED.search(sentence[: match.start()]) for match in found)
