"""The channels' credentials and webhooks, and who may write."""

from collections.abc import Iterator

from houdi.actions.finding import Finding, failure, fine, warning
from houdi.base.markdown import code
from houdi.base.services import Services
from houdi.base.transaction import Transaction
from houdi.channels import refusals
from houdi.channels.settings import SlackSettings, TelegramSettings
from houdi.features.doctor.probe import Probed, probe, unverified
from houdi.net.attempt import mapping
from houdi.roster.people import ANYONE, PeopleSettings, Sender, everyone, identify
from houdi_common.settings import InstallSettings, Settings
from houdi_common.text import duration_in_words, shorten

_ALLOWLISTS = {
    "telegram": ("TELEGRAM_BOT_TOKEN", "TELEGRAM_ALLOWED_USER_IDS"),
    "whatsapp": ("WHATSAPP_ACCESS_TOKEN", "WHATSAPP_ALLOWED_FROM"),
    "slack": ("SLACK_BOT_TOKEN", "SLACK_ALLOWED_USER_IDS"),
}
_SLACK_SCOPES = ("chat:write", "im:history", "im:write", "channels:history", "files:read", "files:write")
"""Those of the manifest without which a message or a file is lost."""
_RECENT_SECONDS = 3600
_WEBHOOK = "Webhook de Telegram"


def _ask_telegram(settings: Settings, method: str) -> Probed:
    bot = settings(TelegramSettings)
    return probe("POST", f"{bot.telegram_api_base_url}/bot{bot.telegram_bot_token}/{method}", json={})


def check_telegram_token(settings: Settings) -> Finding:
    answer = _ask_telegram(settings, "getMe")
    if answer.status in (401, 404):
        return failure("Telegram", "rechazó el token.", "Pide el tuyo a @BotFather y ponlo en `TELEGRAM_BOT_TOKEN`.")
    if not answer.body.get("ok"):
        return unverified("Telegram", answer.status)
    return fine("Telegram", f"el bot es {code('@' + str(mapping(answer.body.get('result')).get('username')))}.")


def telegram(services: Services) -> Iterator[Finding]:
    if services.settings(TelegramSettings).telegram_bot_token:
        yield (found := check_telegram_token(services.settings))
        if found.level == "ok":
            yield _webhook(services)


def _webhook(services: Services) -> Finding:
    settings, answer = services.settings, _ask_telegram(services.settings, "getWebhookInfo")
    if not answer.body.get("ok"):
        return warning(_WEBHOOK, "no pude consultarlo.", "Repite la prueba en un rato.")
    info = mapping(answer.body.get("result"))
    url, on_aws = str(info.get("url") or ""), bool(settings(InstallSettings).houdi_stack)
    fix = "Ejecuta `houdi deploy --settings-only`." if on_aws else "Quítalo con `houdi onboard`, y usaré sondeo."
    if not url:
        return failure(_WEBHOOK, "no está registrado.", fix) if on_aws else fine(_WEBHOOK, "no hace falta: uso sondeo.")
    own = settings.variables.get("HOUDI_BRIDGE_URL", "") if on_aws else ""
    if not (
        url.endswith("/webhook/telegram") and url.startswith(own) and "TELEGRAM_WEBHOOK_SECRET" in settings.variables
    ):
        where = code("/".join(url.split("/")[:3]))  # Other bots put their token in the path.
        return failure(_WEBHOOK, f"los mensajes van a {where}, y no a esta instalación.", fix)
    if services.clock() - info.get("last_error_date", 0) < _RECENT_SECONDS:
        waiting, reason = info.get("pending_update_count", 0), code(shorten(str(info.get("last_error_message")), 150))
        return (failure if waiting else warning)(_WEBHOOK, f"falló hace poco con {reason}; en espera: {waiting}.", fix)
    return fine(_WEBHOOK, f"registrado en {code(url)}.")


def check_slack_token(settings: Settings) -> Finding:
    given = settings(SlackSettings)
    answer = probe(
        "POST", given.methods_url + "auth.test", headers={"Authorization": f"Bearer {given.slack_bot_token}"}
    )
    if answer.status != 200:
        return unverified("Slack", answer.status)
    if not answer.body.get("ok"):
        reason = code(shorten(str(answer.body.get("error")), 60))
        return failure("Slack", f"rechazó el token ({reason}).", "Reinstala la app y renueva `SLACK_BOT_TOKEN`.")
    granted = answer.headers.get("x-oauth-scopes", "").replace(" ", "")
    if missing := [scope for scope in _SLACK_SCOPES if granted and scope not in granted.split(",")]:
        fix = "Agrégalos en OAuth & Permissions, y reinstala la app."
        return warning("Slack", f"a la app le faltan permisos: {', '.join(map(code, missing))}.", fix)
    return fine("Slack", "acepta el token.")


def slack(services: Services) -> Iterator[Finding]:
    given, on_aws = services.settings(SlackSettings), services.settings(InstallSettings).houdi_stack
    if given.slack_bot_token:
        yield check_slack_token(services.settings)
        if not given.slack_signing_secret and (on_aws or not given.slack_app_token):
            fix = "Pon `SLACK_SIGNING_SECRET`" + ("." if on_aws else ", o `SLACK_APP_TOKEN` para Socket Mode.")
            yield failure("Webhook de Slack", "no tengo cómo recibir sus mensajes.", fix)


def access(services: Services) -> Iterator[Finding]:
    settings, records = services.settings, Transaction(services.store)
    people, known = settings(PeopleSettings), everyone(settings, records)
    for channel, (token, allowlist) in _ALLOWLISTS.items():
        by_place = channel == "slack" and people.slack_allowed_channel_ids
        if ANYONE in people.allowlists[channel]:
            text = f"con `*` en `{allowlist}`, cualquiera conversa como invitado y gasta tu presupuesto."
            yield warning("Acceso", text, "Deja solo los ids que conoces.")
        elif token in settings.variables and not by_place and not any(who.startswith(channel) for who in known):
            yield failure("Acceso", f"nadie puede escribirme por {channel}.", f"Pon tu id en `{allowlist}`.")
    if not any(token in settings.variables for token, _ in _ALLOWLISTS.values()):
        yield fine("Canales", "solo la terminal; `houdi onboard` conecta Telegram.")
    rows = [
        f"{code(refused.account)} (hace {duration_in_words(services.clock() - refused.at)})"
        for refused in refusals.recent(services.store)
        if identify(settings, records, Sender(account=refused.account)) is None
    ]
    if rows:
        yield warning("Remitentes rechazados", ", ".join(rows) + ".", "Si es alguien tuyo, invítalo con `/pair`.")
