"""Each channel in both directions: a message to its first admin, and a signed, empty delivery to its webhook."""

import hmac
from collections.abc import Iterator

from houdi.actions.finding import Finding, failure, fine, warning
from houdi.base.markdown import code, plain
from houdi.base.services import Services
from houdi.base.transaction import Transaction
from houdi.channels.public_address import public_address
from houdi.channels.settings import SlackSettings, TelegramSettings, WhatsAppSettings
from houdi.channels.whatsapp.contact import WINDOW_SECONDS, Contact, contact_key
from houdi.chats.channel import SendError, SendRefused, channel_named
from houdi.chats.chat import channel_of
from houdi.chats.events import Reply
from houdi.features.doctor import channels as credentials
from houdi.features.doctor import whatsapp as meta
from houdi.features.doctor.probe import Probed, probe
from houdi.roster.people import everyone
from houdi_common.settings import InstallSettings

_MESSAGE = "Prueba de `houdi doctor --live`: puedo escribirte por aquí. No hace falta que respondas."
_CURES = {
    "telegram": "Abre el bot en Telegram y envíale /start; si ya lo hiciste, revisa `TELEGRAM_ALLOWED_USER_IDS`.",
    "whatsapp": "Revisa eso, `WHATSAPP_PHONE_NUMBER_ID` y `WHATSAPP_ALLOWED_FROM`.",
    "slack": "Revisa `SLACK_ALLOWED_USER_IDS`, y que la app tenga `chat:write` y la pestaña Messages (App Home).",
}


def telegram(services: Services) -> Iterator[Finding]:
    given = services.settings(TelegramSettings)
    if not given.telegram_bot_token or credentials.check_telegram_token(services.settings).level != "ok":
        return
    yield from _write(services, "telegram", "Telegram en vivo")
    if given.telegram_webhook_secret and services.settings(InstallSettings).houdi_stack:
        headers = {"x-telegram-bot-api-secret-token": given.telegram_webhook_secret}
        url = f"{services.settings.variables['HOUDI_BRIDGE_URL']}/webhook/telegram"
        answer = probe("POST", url, headers=headers, json={"update_id": 0})
        yield _delivered("Telegram", url, answer, "TELEGRAM_WEBHOOK_SECRET")


def whatsapp(services: Services) -> Iterator[Finding]:
    given, address = services.settings(WhatsAppSettings), public_address(services.settings)
    if not given.whatsapp_access_token or meta.check_token(services.settings).level != "ok":
        return
    yield from _write(services, "whatsapp", "WhatsApp en vivo")
    if address.is_loopback:
        fix = "Meta necesita un túnel HTTPS hasta este equipo: pon su dirección en `HOUDI_PUBLIC_URL`."
        yield warning("Webhook de WhatsApp en vivo", "no sé en qué dirección probarlo.", fix)
    elif given.whatsapp_verify_token:
        url = f"{address.url}/webhook/whatsapp"
        query = {"hub.mode": "subscribe", "hub.verify_token": given.whatsapp_verify_token, "hub.challenge": "1"}
        yield _delivered("WhatsApp", url, probe("GET", url, params=query), "WHATSAPP_VERIFY_TOKEN")


def slack(services: Services) -> Iterator[Finding]:
    given, address = services.settings(SlackSettings), public_address(services.settings)
    if not given.slack_bot_token or credentials.check_slack_token(services.settings).level == "failure":
        return
    yield from _write(services, "slack", "Slack en vivo")
    if given.slack_app_token and not services.settings(InstallSettings).houdi_stack:
        yield _socket_mode(given)
    elif given.slack_signing_secret and not address.is_loopback:
        url, stamp = f"{address.url}/webhook/slack", str(int(services.clock()))
        body = '{"type": "url_verification", "challenge": "1"}'
        signature = hmac.new(given.slack_signing_secret.encode(), f"v0:{stamp}:{body}".encode(), "sha256").hexdigest()
        headers = {"x-slack-request-timestamp": stamp, "x-slack-signature": f"v0={signature}"}
        yield _delivered("Slack", url, probe("POST", url, headers=headers, content=body), "SLACK_SIGNING_SECRET")


def _write(services: Services, name: str, topic: str) -> Iterator[Finding]:
    from houdi.chats import markup

    records = Transaction(services.store)
    chat = next((account for account in everyone(services.settings, records) if channel_of(account) == name), None)
    if chat is None:
        return  # `credentials.access` says so.
    if name == "whatsapp":
        contact = records.read(Contact, contact_key(chat))
        if contact is None or services.clock() - contact.wrote_at >= WINDOW_SECONDS:
            fix = "Escríbeme por WhatsApp y repite la prueba."
            yield warning(topic, f"no envié nada: {code(chat)} no me escribió en las últimas 24 horas.", fix)
            return
    channel = channel_named(services, name)
    try:
        for message in channel.render(markup.parse(_MESSAGE), Reply(text=_MESSAGE)):
            channel.send(chat, message, {})
    except SendError as error:
        fix = _CURES[name] if isinstance(error, SendRefused) else "Revisa la conexión y repite la prueba."
        yield failure(topic, f"no pude escribirle a {code(chat)} ({plain(str(error))}).", fix)
    else:
        yield fine(topic, f"aceptó un mensaje de prueba para {code(chat)}.")


def _socket_mode(given: SlackSettings) -> Finding:
    """Slack gives an address, which is not opened: a second connection would take some of the events."""
    headers = {"Authorization": f"Bearer {given.slack_app_token}"}
    answer = probe("POST", given.methods_url + "apps.connections.open", headers=headers)
    if answer.body.get("ok"):
        return fine("Socket Mode de Slack", "acepta el token de la app.")
    fix = "En Basic Information → App-Level Tokens, crea uno con `connections:write` y ponlo en `SLACK_APP_TOKEN`."
    return failure("Socket Mode de Slack", f"respondió {code(str(answer.body.get('error', answer.status)))}.", fix)


def _delivered(service: str, url: str, answer: Probed, secret: str) -> Finding:
    topic = f"Webhook de {service} en vivo"
    if answer.status == 200:
        return fine(topic, f"{code(url)} acepta una entrega de prueba.")
    if answer.status in (401, 403):
        fix = "Reinicia `houdi up`; en AWS, ejecuta `houdi deploy --settings-only` y espera 5 minutos."
        return failure(topic, f"{code(url)} tiene otro `{secret}`.", fix)
    fix = "Revisa `HOUDI_PUBLIC_URL` y el túnel; en AWS, los registros de la función Webhook."
    return failure(topic, f"{code(url)} " + (f"respondió {answer.status}." if answer.status else "no responde."), fix)
