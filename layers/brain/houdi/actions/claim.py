"""How a model says that it did something, for noticing when no action did."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Claim:
    patterns: tuple[str, ...]
    """For one sentence in lower case, with its accents."""
    backed_by: tuple[str, ...]
    """The domains in which an action could have done it."""
    correction: str
    """Follows "en este turno"."""


def did(stems: str) -> str:
    """Verbs in -ar. The accent tells "envié" from "envíe"."""
    return rf"\b(?:(?:{stems})é|he (?:{stems})ado|acabo de (?:{stems})ar\w*)\b"


def is_done(stems: str) -> str:
    return rf"(?:{stems})ad[oa]s?\b"


NEAR = r"[^.\n]{0,40}?"
STATE = r"(?: (?:ya )?(?:quedó|fue|ha sido|ha quedado))?"
