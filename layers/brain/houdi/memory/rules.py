"""Rules that a person or a group has taught Houdi. Every one of them is sent to the model."""

from pydantic import Field

from houdi.base.errors import Refusal
from houdi.base.transaction import Transaction
from houdi_common.limits import memory as limits
from houdi_common.ports import Key
from houdi_common.records import Record
from houdi_common.text import fold

HEADING = "## Dynamic Skills"


class Rules(Record):
    texts: list[str] = Field(default_factory=list)
    drafts: dict[str, list[str]] = Field(default_factory=dict)
    """The lines of a rule being dictated, by chat."""


def rules_key(owner: str) -> Key:
    return Key(f"files#{owner}", "rules")


def read(records: Transaction, owner: str) -> Rules:
    return records.read(Rules, rules_key(owner)) or Rules()


def checked(text: str) -> str:
    """A rule is one line, so that it is one item of the list that the model reads."""
    text = " ".join(text.split())
    if not text:
        raise Refusal("La habilidad está vacía.")
    if len(text) > limits.RULE_CHARS:
        raise Refusal(
            f"Una habilidad admite hasta {limits.RULE_CHARS} caracteres, y esta tiene {len(text)}. "
            "Para instrucciones largas, usa `houdi skills add`."
        )
    return text


def add(records: Transaction, owner: str, text: str) -> int:
    """Its number. Adding the same rule again changes nothing."""
    rules, text = read(records, owner), checked(text)
    known = [fold(rule) for rule in rules.texts]
    if fold(text) in known:
        return known.index(fold(text)) + 1
    if len(known) >= limits.RULES:
        raise Refusal(
            f"No la agregué: ya hay {limits.RULES} habilidades, que es el límite, porque todas viajan con cada "
            "mensaje. Elimina alguna con `/selfskill del N`."
        )
    rules.texts.append(text)
    records.put(rules_key(owner), rules)
    return len(rules.texts)


def section(rules: Rules) -> str:
    return "\n".join([HEADING, "", *(f"- {text}" for text in rules.texts)]).strip()
