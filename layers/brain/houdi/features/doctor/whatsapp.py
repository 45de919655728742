"""WhatsApp's token, and the subscription without which its webhook verifies and then gets no message."""

from collections.abc import Iterator

from houdi.actions.finding import Finding, failure, fine, warning
from houdi.base.markdown import code
from houdi.base.services import Services
from houdi.channels.settings import WhatsAppSettings
from houdi.features.doctor.probe import Probed, probe, unverified
from houdi.net.attempt import mapping
from houdi_common.settings import Settings
from houdi_common.text import shorten

_SUBSCRIPTION = "Suscripción de WhatsApp"
_WHERE = "Está en tu app de Meta, en WhatsApp → API Setup."


def check(services: Services) -> Iterator[Finding]:
    if services.settings(WhatsAppSettings).whatsapp_access_token:
        yield (token := check_token(services.settings))
        if token.level == "ok":
            yield subscription(services.settings)
        for name in ("WHATSAPP_APP_SECRET", "WHATSAPP_VERIFY_TOKEN"):
            if name not in services.settings.variables:
                yield failure("Webhook de WhatsApp", f"sin `{name}`, rechaza a Meta.", "Ponlo en `.env`.")


def check_token(settings: Settings) -> Finding:
    number = settings(WhatsAppSettings).whatsapp_phone_number_id
    answer = _ask(settings, "GET", number or "me")
    if _rejects_token(answer) or (number and 400 <= answer.status < 429):
        return _refused("WhatsApp", answer, "WHATSAPP_PHONE_NUMBER_ID")
    return fine("WhatsApp", "acepta el token.") if answer.status == 200 else unverified("WhatsApp", answer.status)


def subscription(settings: Settings) -> Finding:
    if not (account := settings(WhatsAppSettings).whatsapp_business_account_id):
        fix = f"Pon el id de la cuenta en `WHATSAPP_BUSINESS_ACCOUNT_ID`. {_WHERE}"
        return warning(_SUBSCRIPTION, "no puedo comprobarla, y sin ella no me llega ningún mensaje.", fix)
    answer = _ask(settings, "GET", f"{account}/subscribed_apps")
    if answer.status != 200:
        return _refused(_SUBSCRIPTION, answer, "WHATSAPP_BUSINESS_ACCOUNT_ID")
    apps = [mapping(mapping(row).get("whatsapp_business_api_data")).get("id") for row in answer.body.get("data") or []]
    ours = _ask(settings, "GET", "app").body.get("id")  # Meta's own test app is often the only one subscribed.
    if ours in apps or (apps and not ours):
        return fine(_SUBSCRIPTION, "la app recibe los mensajes de la cuenta.")
    text = "la app no está suscrita a la cuenta (`subscribed_apps`), así que no me llega ningún mensaje."
    return failure(_SUBSCRIPTION, text, "Ejecuta `houdi whatsapp subscribe`.")


def subscribe(settings: Settings) -> Finding:
    """An app that is subscribed already is left alone: subscribing again would drop its callback override."""
    found, account = subscription(settings), settings(WhatsAppSettings).whatsapp_business_account_id
    if found.level == "ok" or not account:
        return found
    answer = _ask(settings, "POST", f"{account}/subscribed_apps")
    if answer.status != 200:
        return _refused(_SUBSCRIPTION, answer, "WHATSAPP_BUSINESS_ACCOUNT_ID")
    return subscription(settings)


def _ask(settings: Settings, method: str, path: str) -> Probed:
    given = settings(WhatsAppSettings)
    url = f"{given.whatsapp_api_base_url}/{given.whatsapp_graph_api_version}/{path}"
    return probe(method, url, headers={"Authorization": f"Bearer {given.whatsapp_access_token}"})


def _rejects_token(answer: Probed) -> bool:
    return answer.status == 401 or mapping(answer.body.get("error")).get("code") == 190


def _refused(topic: str, answer: Probed, setting: str) -> Finding:
    if _rejects_token(answer):
        return failure(topic, "rechazó el token.", "Crea uno permanente y ponlo en `WHATSAPP_ACCESS_TOKEN`.")
    if not 400 <= answer.status < 429:
        return unverified(topic, answer.status)
    said = code(shorten(str(mapping(answer.body.get("error")).get("message") or answer.status), 120))
    fix = f"Revisa `{setting}`. {_WHERE} El token necesita el permiso `whatsapp_business_management` sobre esa cuenta."
    return failure(topic, f"Meta respondió {said}.", fix)
