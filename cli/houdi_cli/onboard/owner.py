"""Learning the owner's Telegram id from a message that holds a code shown on this screen."""

import re
import secrets
import time

from houdi.channels.telegram.client import Client
from houdi.net.attempt import mapping
from houdi_cli.progress import tell

_WAIT_SECONDS = 300
_POLL_SECONDS = 10


def learn(telegram: Client) -> str | None:
    """None if nobody sent it in time. Whoever writes anything else, or writes in a group, is not the owner."""
    code, bot = f"{secrets.randbelow(10**6):06}", mapping(telegram.call("getMe", {})).get("username")
    tell(f"Abre https://t.me/{bot}?start={code} y toca Iniciar, o envíale a @{bot} este código: {code}")
    tell("Espero tu mensaje… (Ctrl-C para escribir tu id a mano)")
    offset, give_up = 0, time.monotonic() + _WAIT_SECONDS
    while time.monotonic() < give_up:
        updates = telegram.call("getUpdates", {"offset": offset, "timeout": _POLL_SECONDS})
        for update in updates:
            offset, message = update["update_id"] + 1, mapping(update.get("message"))
            sender, private = mapping(message.get("from")), mapping(message.get("chat")).get("type") == "private"
            if private and re.sub(r"\D", "", str(message.get("text"))) == code:
                telegram.call("getUpdates", {"offset": offset, "timeout": 0, "limit": 1})  # Or Houdi would answer it.
                tell(f"✓ Hola, {sender.get('first_name', '')}. Tu id es {sender['id']}.")
                return str(sender["id"])
        if not updates:
            time.sleep(0.2)
    return None
