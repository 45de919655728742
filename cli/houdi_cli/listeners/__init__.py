"""Receiving on a machine with no public address: Houdi calls the services, instead of being called."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from houdi.base.services import Services
from houdi.channels.settings import SlackSettings, TelegramSettings


@contextmanager
def listening(services: Services) -> Iterator[None]:
    """Whatever a listener has not stored when the process ends was not acknowledged, and comes again."""
    tokens = {
        "telegram": services.settings(TelegramSettings).telegram_bot_token,
        "slack": services.settings(SlackSettings).slack_app_token,
    }
    stopping = threading.Event()

    def listen(name: str) -> None:
        import_module(f"{__name__}.{name}").listen(services, stopping)

    for name in filter(tokens.get, tokens):
        threading.Thread(target=listen, args=(name,), name=name, daemon=True).start()
    try:
        yield
    finally:
        stopping.set()
