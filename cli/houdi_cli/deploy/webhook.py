"""Pointing Telegram at a stack, and away from it."""

from houdi.base.services import Services
from houdi.channels.settings import TELEGRAM_UPDATES, TelegramSettings
from houdi.channels.telegram.client import Client
from houdi.chats.channel import SendError
from houdi_cli.errors import Problem
from houdi_cli.progress import tell


def register(brain: Services, url: str) -> bool:
    """Whether there is a bot."""
    telegram = brain.settings(TelegramSettings)
    if not telegram.telegram_bot_token:
        return False
    fields = {
        "url": f"{url}/webhook/telegram",
        "secret_token": telegram.telegram_webhook_secret,
        "allowed_updates": list(TELEGRAM_UPDATES),
    }
    try:
        Client(brain).call("setWebhook", fields)
    except SendError as error:
        advice = "Revisa TELEGRAM_BOT_TOKEN y ejecuta «houdi deploy --settings-only»."
        raise Problem(f"El stack está listo, pero no registré el webhook ({error}). {advice}") from None
    return True


def remove(brain: Services, url: str) -> None:
    """Unless the bot has moved elsewhere since."""
    if brain.settings(TelegramSettings).telegram_bot_token:
        client = Client(brain)
        try:
            if client.call("getWebhookInfo", {}).get("url", "").startswith(f"{url}/"):
                client.call("deleteWebhook", {})
        except SendError as error:
            tell(f"No pude quitar el webhook de Telegram ({error}).")
