"""Which domains' tools are explained to the model with a request.

It can call any other too. An explanation is paid for in full, being outside the cached prefix, so talk gets none.
"""

import re

from houdi.actions.catalog import Catalog
from houdi.router import verbs
from houdi.router.courtesy import Request
from houdi.router.weights import CHAT
from houdi_common.limits import router as limits
from houdi_common.text import fold

_LIKELY, _LIKELY_IN_CHAT = 0.12, 0.3
_FOLLOW_UP_WORDS = 8
_ORDER_TO_TALK = re.compile(r"(?:conta|cuenta|deci|di|da|explica|resum[ei]|traduc[ei]|respond[ei]|contesta)(?:me)?\b")


def likely(chances: dict[str, float], in_view: list[str], tokens: list[str]) -> list[str]:
    """`in_view` are the domains of the last list and object, which a short and unclear message may follow up."""
    least = _LIKELY_IN_CHAT if next(iter(chances)) == CHAT else _LIKELY
    domains = [domain for domain, chance in chances.items() if chance >= least and domain != CHAT]
    if len(tokens) <= _FOLLOW_UP_WORDS and max(chances.values()) < 0.8:
        domains = [*in_view[:1], *domains]
    return list(dict.fromkeys(domains))[: limits.OFFERED_DOMAINS]


def worth_it(catalog: Catalog, request: Request, guessed: list[str], in_view: list[str]) -> list[str]:
    """Those that the message names, gives an order in, or may be following up."""
    folded = fold(request.text)
    orders = any(verbs.is_order(each) and not _ORDER_TO_TALK.match(fold(each)) for each in request.readings)
    return [
        name
        for name in guessed
        if (domain := catalog.domains.get(name))
        and (
            (domain.words and re.search(rf"\b(?:{domain.words})", folded))
            or (orders and not domain.served_by_the_usual)
            or name in in_view
        )
    ]
