"""Telegram's long polling. An update is confirmed only once it is stored."""

import json
import threading
import time

from houdi.base.logs import fault, log
from houdi.base.services import Services
from houdi.channels import admission
from houdi.channels.settings import TELEGRAM_UPDATES
from houdi.channels.telegram import menu, updates
from houdi.channels.telegram.client import Client
from houdi.chats.channel import SendError, SendLater, SendRefused
from houdi_common.ports import Json, TooLarge, Unavailable

_WAIT_SECONDS = 25
_SHORTEST_EMPTY_POLL_SECONDS = 0.1
_LONGEST_PAUSE_SECONDS = 30
_OFFSET_SECONDS = 86_400
"""After an idle week ids start again at random, and an old offset would confirm them unread."""


def listen(services: Services, stopping: threading.Event) -> None:
    client, failures, last_problem, heard_at = services.shared(Client), 0, "", 0.0
    asking: Json = {"timeout": _WAIT_SECONDS, "allowed_updates": TELEGRAM_UPDATES}
    menu.publish(services)
    while not stopping.is_set():
        started = time.monotonic()
        try:
            batch = client.call("getUpdates", asking, seconds=_WAIT_SECONDS + 10) or []
            if services.clock() > heard_at + _OFFSET_SECONDS:
                asking.pop("offset", None)
            for update in batch:
                _store(services, update)
                asking["offset"], heard_at = update["update_id"] + 1, services.clock()
        except Exception as error:
            failures += 1
            if (problem := services.settings.mask(_explain(error))) != last_problem:
                log.warning("No puedo pedirle mensajes a Telegram: %s", last_problem := problem)
            told = error.retry_after if isinstance(error, SendLater) else None
            stopping.wait(told or min(0.25 * 2 ** min(failures, 10), _LONGEST_PAUSE_SECONDS))
        else:
            failures, last_problem = 0, ""
            stopping.wait(0 if batch else started + _SHORTEST_EMPTY_POLL_SECONDS - time.monotonic())


def _store(services: Services, update: Json) -> None:
    try:
        updates.receive(services, admission.decoded(json.dumps(update)))
    except (admission.Malformed, TooLarge):
        log.warning("ignored a Telegram update of an unknown shape")


def _explain(error: Exception) -> str:
    if isinstance(error, SendRefused) and error.code == 409:
        if "webhook" in str(error):
            return (
                "el bot tiene un webhook, y llegan allí. Si no apunta a este equipo, usa otro bot, "
                "o quítalo con «houdi onboard» o con deleteWebhook."
            )
        return "otro programa está leyendo este mismo bot. Detenlo, o usa otro bot."
    if isinstance(error, SendRefused) and error.code in (401, 404):
        return "no reconoce TELEGRAM_BOT_TOKEN. Revísalo en BotFather."
    return f"{error if isinstance(error, SendError | Unavailable) else fault(error)}. Sigo intentando."
