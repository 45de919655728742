"""Every action, found by importing the modules under `houdi.actions`."""

import difflib
import pkgutil
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from typing import Any

from pydantic import ValidationError

from houdi.actions.action import Action
from houdi.actions.slash import COMMAND, Syntax, syntax
from houdi.base.errors import Refusal
from houdi.base.markdown import code
from houdi.chats.events import Invocation
from houdi_common.settings import expectation
from houdi_common.text import fold, shorten

_ACTIONS: dict[str, Action[Any]] = {}


def declare(*actions: Action[Any]) -> None:
    for action in actions:
        if action.name in _ACTIONS:
            raise ValueError(f"two actions are named {action.name}")
        _ACTIONS[action.name] = action


@cache
def load() -> dict[str, Action[Any]]:
    """By name, in an order that does not depend on who imported what first. Event handlers are loaded too."""
    import_module("houdi.turn.advance")
    for name in ("houdi.turn.actions", "houdi.channels", "houdi.features"):
        for module in pkgutil.walk_packages(import_module(name).__path__, f"{name}."):
            import_module(module.name)
    return {action.name: action for action in sorted(_ACTIONS.values(), key=lambda action: action.run.__module__)}


def syntaxes() -> Iterator[tuple[Action[Any], Syntax]]:
    return ((action, syntax(source)) for action in load().values() for source in action.slash)


def commands() -> list[str]:
    return sorted({form.words[0] for _, form in syntaxes()})


def parse_command(text: str) -> Invocation | None:
    """None if `text` is not a slash command. Raises `Refusal` if it is one that does not exist or does not fit."""
    match = COMMAND.match(text.lstrip())
    if match is None:
        return None
    command, rest = fold(match[1]), text.lstrip()[match.end() :]
    family = [(action, form) for action, form in syntaxes() if form.words[0] == command]
    if not family:
        nearest = difflib.get_close_matches(command[:40], commands(), n=1, cutoff=0.5)
        suggestion = f" ¿Quisiste decir /{nearest[0]}?" if nearest else ""
        raise Refusal(f"No conozco el comando {code(shorten('/' + command, 40))}.{suggestion} Con /help los ves todos.")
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
    raise Refusal(problem + (f"Se usa así: {usage[0]}" if len(usage) == 1 else "Se usa así:\n- " + "\n- ".join(usage)))


def explain(error: ValidationError, label: Callable[[str], str] = str) -> str:
    def one(detail: Any) -> str:
        if not detail["loc"]:
            return f"No es válido: {expectation(detail)}."
        name = label(str(detail["loc"][0]))
        return f"Falta «{name}»." if detail["type"] == "missing" else f"«{name}» {expectation(detail)}."

    return " ".join(one(detail) for detail in error.errors()[:3])
