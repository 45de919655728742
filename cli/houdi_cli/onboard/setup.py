"""The settings being gathered, and the file that they go to."""

from collections.abc import Callable

from houdi.actions.finding import Finding
from houdi.features.doctor import channels, models, whatsapp
from houdi.models.providers import PROVIDERS
from houdi_cli import envfile
from houdi_cli.home import all_sections
from houdi_cli.progress import tell, unmarked
from houdi_common.sections import complaints
from houdi_common.settings import Settings

_TOKEN_CHECKS: dict[str, Callable[[Settings], Finding]] = {
    "TELEGRAM_BOT_TOKEN": channels.check_telegram_token,
    "WHATSAPP_ACCESS_TOKEN": whatsapp.check_token,
    "WHATSAPP_BUSINESS_ACCOUNT_ID": whatsapp.subscribe,
    "SLACK_BOT_TOKEN": channels.check_slack_token,
}


def check_credential(settings: Settings, name: str) -> Finding | None:
    """None if `name` is nothing that a service can be asked about. WhatsApp's account also gets the app subscribed."""
    for provider in PROVIDERS:
        if name == provider.key_variable or (name == provider.url_variable and provider.is_configured(settings)):
            return models.check_key(settings, provider)
    return _TOKEN_CHECKS[name](settings) if name in _TOKEN_CHECKS else None


def in_words(found: Finding) -> str:
    return unmarked(f"{found.mark} {found.topic}: {found.text} {found.fix}").strip()


class Setup:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.path = envfile.env_file(settings)
        self._sections = all_sections()

    def get(self, name: str) -> str:
        return self.settings.variables.get(name, "")

    def wrong(self, **changes: str) -> list[str]:
        return complaints(self.settings.replace(**changes), self._sections)

    def save(self, **changes: str) -> None:
        """At once, so that a wizard which is interrupted loses nothing. An empty value removes its line."""
        envfile.update(self.path, {name: value or None for name, value in changes.items()})
        self.settings = self.settings.replace(**changes)

    def drop_retired_models(self, now: float) -> None:
        for name, value in self.settings.variables.items():
            if name.endswith("_MODEL") and models.is_retired(value, now):
                tell(f"Quité {name}={value}: ese modelo ya no existe, y uso el actual.")
                self.save(**{name: ""})
