"""The features as `index.json` describes them, so that a message imports only the code that it runs.

The index holds all that is plain data in the declarations, and the address of all that is not. `indexing.py` writes it.
"""

from collections.abc import Callable
from dataclasses import MISSING, fields
from functools import cache
from importlib import import_module
from typing import Any, cast

from houdi.actions.action import Action
from houdi.actions.claim import Claim
from houdi.actions.domain import Domain
from houdi.actions.feature import Feature, Names, When
from houdi.chats.risk import Risk
from houdi.roster.people import Role
from houdi.spanish.hearing import matching
from houdi_common.ports import Json

_READERS: dict[str, Callable[[Any], object]] = {
    "risk": Risk,
    "role": Role,
    "hear": lambda patterns: matching(*patterns),
    "claims": lambda claims: [Claim(**claim) for claim in claims],
    "names": lambda names: [Names(_StandIn(spell_out), actions) for spell_out, actions in names],
}
"""For the fields whose values JSON has no type for."""
_DEFAULTS: dict[type, Json] = {
    kind: {field.name: field.default for field in fields(kind) if field.default is not MISSING}
    for kind in (Feature, Action, Domain)
}


@cache
def load(address: str) -> Any:
    """`module:NAME`, or `module:NAME/member` for the member of that list that has that name."""
    module, _, path = address.partition(":")
    names, _, member = path.partition("/")
    found: Any = import_module(module)
    for name in names.split("."):
        found = getattr(found, name)
    return next(each for each in found if each.name == member) if member else found


class _StandIn:
    """Answers with what it was told. For anything else, or to be called, it imports the real thing."""

    def __init__(self, address: str, told: Json | None = None, elsewhere: dict[str, list[str]] | None = None) -> None:
        self._address, self._elsewhere = address, elsewhere or {}
        vars(self).update(told or {})

    def __getattr__(self, name: str) -> Any:
        addresses = self._elsewhere.get(name)
        vars(self)[name] = value = list(map(load, addresses)) if addresses else getattr(load(self._address), name)
        return value

    def __call__(self, *arguments: Any) -> Any:
        return load(self._address)(*arguments)


@cache
def _function(address: str) -> _StandIn:
    """The same one for all who name it."""
    return _StandIn(address)


def features_in(index: list[Json]) -> list[Feature]:
    return [cast(Feature, _feature(entry)) for entry in index]


def _feature(entry: Json) -> _StandIn:
    return _declared(
        Feature,
        entry,
        actions=[_declared(Action, action) for action in entry["actions"]],
        domains=[_declared(Domain, domain) for domain in entry["domains"]],
        events={_StandIn(at, {"KIND": kind}): _StandIn(handler) for kind, (at, handler) in entry["events"].items()},
        on_turn_end=[When(**{**when, "run": _StandIn(when["run"])}) for when in entry["on_turn_end"]],
    )


def _declared(kind: type, entry: Json, **parts: Any) -> _StandIn:
    told = {name: default for name, default in _DEFAULTS[kind].items() if name not in entry["code"]}
    told |= {name: _READERS[name](value) if name in _READERS else value for name, value in entry["data"].items()}
    told |= {name: _function(at) for name, at in entry["code"].items() if isinstance(at, str)}
    lists = {name: at for name, at in entry["code"].items() if isinstance(at, list)}
    return _StandIn(entry["at"], told | parts, lists)
