"""Everything that the features declare, put together. It is how the core reaches them without naming any."""

import difflib
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, TypeVar

from pydantic import ValidationError

from houdi.actions.action import Action
from houdi.actions.claim import Claim
from houdi.actions.domain import SYSTEM, Domain
from houdi.actions.feature import Feature
from houdi.actions.slash import COMMAND, Syntax, syntax
from houdi.base.errors import Refusal
from houdi.base.markdown import code
from houdi.base.services import Services
from houdi.chats.events import Invocation
from houdi_common.settings import Section, expectation
from houdi_common.text import fold, shorten

T = TypeVar("T")

_TOP_FOLDER = re.compile(
    r"app|backups?|s?bin|boot|data|datos|dev|etc|home|lib(?:64)?|media|mnt|nix|opt|private|proc|root|run|snap|srv"
    r"|storage|swapfile|sys|tmp|usr|var|volume[s\d]|www"
)
"""«/var está casi lleno» is a sentence."""


class Catalog:
    def __init__(self, features: Sequence[Feature]) -> None:
        self.features = features
        self.actions = _unique((action.name, action) for action in self.all(lambda feature: feature.actions))
        domains = sorted(self.all(lambda feature: feature.domains), key=lambda domain: domain.name == SYSTEM)
        self.domains = _unique((domain.name, domain) for domain in domains)
        self.events = _unique((pair[0].KIND, pair) for pair in self.all(lambda feature: feature.events.items()))
        self.lists: dict[str, list[str]] = {}
        for kind, meant in self.all(lambda feature: feature.lists.items()):
            self.lists.setdefault(kind, []).extend(meant)
        if undeclared := {action.domain for action in self.actions.values()} - self.domains.keys():
            raise ValueError(f"no feature declares the domain {min(undeclared)}")

    def all(self, part: Callable[[Feature], Iterable[T]]) -> list[T]:
        """That part of every feature, in their order."""
        return [each for feature in self.features for each in part(feature)]

    def domain_of(self, action: Action[Any]) -> Domain:
        return self.domains[action.domain]

    @cached_property
    def claims(self) -> list[Claim]:
        return [claim for domain in self.domains.values() for claim in domain.claims]

    @cached_property
    def settings(self) -> list[type[Section]]:
        return self.all(lambda feature: feature.settings)

    @cached_property
    def syntaxes(self) -> list[tuple[Action[Any], Syntax]]:
        return [(action, syntax(source)) for action in self.actions.values() for source in action.slash]

    def parse_command(self, text: str) -> Invocation | None:
        """None if `text` is not a slash command. Raises `Refusal` if it is one that does not exist or does not fit."""
        match = COMMAND.match(text.lstrip())
        if match is None:
            return None
        command, rest = fold(match[1]), text.lstrip()[match.end() :]
        family = [(action, form) for action, form in self.syntaxes if form.words[0] == command]
        if not family and _TOP_FOLDER.fullmatch(command):
            return None
        if not family:
            nearest = difflib.get_close_matches(
                command[:40], sorted({form.words[0] for _, form in self.syntaxes}), n=1, cutoff=0.5
            )
            suggestion = f" ¿Quisiste decir /{nearest[0]}?" if nearest else ""
            raise Refusal(
                f"No conozco el comando {code(shorten('/' + command, 40))}.{suggestion} Mira `/help comandos`."
            )
        fitting = [
            (action, form, after) for action, form in family if (after := form.after_words(command, rest)) is not None
        ]
        longest = max((len(form.words) for _, form, _ in fitting), default=0)
        problem = ""
        for action, form, after in fitting:
            if len(form.words) == longest and (args := form.parse(after)) is not None:
                try:
                    action.arguments.model_validate(args)
                    return Invocation(action=action.name, args=args)
                except ValidationError as error:
                    problem = problem or explain(error, form.label) + "\n\n"
        words = next((form.words for _, form, _ in fitting if len(form.words) == longest), ())
        usage = [code(form.shown) for _, form in family if form.words[:longest] == words]
        raise Refusal(
            problem + (f"Se usa así: {usage[0]}" if len(usage) == 1 else "Se usa así:\n- " + "\n- ".join(usage))
        )


def catalog_of(services: Services) -> Catalog:
    catalog: Catalog = services.provided("catalog")
    return catalog


def _unique(named: Iterable[tuple[str, T]]) -> dict[str, T]:
    found: dict[str, T] = {}
    for name, value in named:
        if name in found:
            raise ValueError(f"{name} is declared twice")
        found[name] = value
    return found


def explain(error: ValidationError, label: Callable[[str], str] = str) -> str:
    def one(detail: Any) -> str:
        if not detail["loc"]:
            return f"No es válido: {expectation(detail)}."
        name = label(str(detail["loc"][0]))
        return f"Falta «{name}»." if detail["type"] == "missing" else f"«{name}» {expectation(detail)}."

    return " ".join(one(detail) for detail in error.errors()[:3])
