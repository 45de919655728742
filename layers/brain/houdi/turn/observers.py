"""Features that need to know when a turn ends, without the turn having to know about them."""

from collections.abc import Callable

from houdi.actions.context import Context
from houdi.chats.events import Status

Observer = Callable[[Context, Status], None]
OBSERVERS: list[Observer] = []


def when_turn_ends(observer: Observer) -> Observer:
    """It runs inside the turn's last step, before the reply leaves, so it stages writes and reads nothing new."""
    OBSERVERS.append(observer)
    return observer
