"""Telegram's command menu, made from the actions' declarations."""

import re

from houdi.actions.catalog import catalog_of
from houdi.base.ids import digest
from houdi.base.services import Services
from houdi.chats.chat import Slot
from houdi.chats.events import Event
from houdi.chats.step import SYSTEM, Step
from houdi_common.ports import Json
from houdi_common.text import shorten

_MOST_COMMANDS = 100
_FIRST = ("help", "status", "new", "stop")


class PublishMenu(Event):
    KIND = "telegram.publish-menu"


class MenuSeen(Slot):
    NAME = "telegram-menu"

    digest: str


def commands(services: Services) -> list[Json]:
    """A command is described by the action that it runs when it is typed alone, if there is one."""
    summaries: dict[str, str] = {}
    for action, form in sorted(catalog_of(services).syntaxes, key=lambda pair: len(pair[1].words)):
        if re.fullmatch(r"[a-z0-9_]{1,32}", form.words[0]) and action.slash[0].split()[0] == f"/{form.words[0]}":
            summaries.setdefault(form.words[0], action.summary)
    names = [name for name in _FIRST if name in summaries] + sorted(set(summaries) - set(_FIRST))
    return [{"command": name, "description": shorten(summaries[name], 256)} for name in names[:_MOST_COMMANDS]]


def publish(services: Services) -> None:
    from houdi.channels.telegram.client import Client

    services.shared(Client).courtesy("setMyCommands", {"commands": services.shared(commands)})


def keep_current(step: Step) -> None:
    """On AWS nothing runs at start-up, so the first message of a chat after a change is what publishes it."""
    current = MenuSeen(digest=digest(step.services.shared(commands)))
    if step.chat.slot(MenuSeen) != current:
        step.chat.keep(current)
        step.post(f"{SYSTEM}:telegram", PublishMenu())


def publish_later(step: Step, event: PublishMenu) -> None:
    publish(step.services)
