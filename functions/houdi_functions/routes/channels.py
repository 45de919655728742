"""The chat services' webhooks. Each checks the sender's proof, stores what came, and answers."""

import hmac
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from urllib.parse import parse_qsl

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse, PlainTextResponse, Response

from houdi.base.services import Services
from houdi.channels import admission
from houdi.channels.settings import SlackSettings, TelegramSettings, WhatsAppSettings
from houdi.channels.slack import updates as slack_updates
from houdi.channels.telegram import updates as telegram_updates
from houdi.channels.whatsapp import updates as whatsapp_updates
from houdi_common.limits import channels as limits
from houdi_common.ports import Json, TooLarge
from houdi_functions.web import Rejected, body_of, in_thread, is_secret, services_of

router = APIRouter(prefix="/webhook")


@router.post("/telegram")
async def telegram(request: Request) -> Response:
    secret = services_of(request).settings(TelegramSettings).telegram_webhook_secret
    _require(is_secret(request.headers.get("x-telegram-bot-api-secret-token", ""), secret))
    with _reading():
        await _store(
            request, telegram_updates.receive, admission.decoded(await body_of(request, limits.WEBHOOK_BODY_BYTES))
        )
    return JSONResponse({"ok": True})


@router.get("/whatsapp")
async def whatsapp_handshake(request: Request) -> Response:
    query, token = request.query_params, services_of(request).settings(WhatsAppSettings).whatsapp_verify_token
    if query.get("hub.mode") != "subscribe" or not is_secret(query.get("hub.verify_token", ""), token):
        raise Rejected(403, "forbidden")
    return PlainTextResponse(query.get("hub.challenge", ""))


@router.post("/whatsapp")
async def whatsapp(request: Request) -> Response:
    settings = services_of(request).settings(WhatsAppSettings)
    body = await body_of(request, settings.whatsapp_webhook_max_bytes)
    expected = _signature("sha256", settings.whatsapp_app_secret, body)
    _require(is_secret(request.headers.get("x-hub-signature-256", ""), expected))
    with _reading():
        await _store(request, whatsapp_updates.receive, admission.decoded(body))
    return JSONResponse({"ok": True})


@router.post("/slack")
async def slack(request: Request) -> Response:
    services, stamp = services_of(request), request.headers.get("x-slack-request-timestamp", "")
    _require(
        bool(re.fullmatch(r"[0-9]{1,12}", stamp)) and abs(services.clock() - int(stamp)) <= limits.SLACK_SKEW_SECONDS
    )
    body = await body_of(request, limits.WEBHOOK_BODY_BYTES)
    expected = _signature("v0", services.settings(SlackSettings).slack_signing_secret, f"v0:{stamp}:".encode() + body)
    _require(is_secret(request.headers.get("x-slack-signature", ""), expected))
    with _reading():
        payload = _slack_payload(request, body)
        if payload.get("type") == "url_verification":
            return JSONResponse({"challenge": str(payload.get("challenge", ""))})
        await _store(request, slack_updates.receive, payload)
    return Response()  # Slack would show any body to whoever typed the command.


def _slack_payload(request: Request, body: bytes) -> Json:
    if "x-www-form-urlencoded" not in request.headers.get("content-type", ""):
        return admission.decoded(body)
    if not (form := dict(parse_qsl(body.decode(errors="replace")))):
        raise admission.Malformed
    return admission.decoded(form["payload"]) if "payload" in form else form


def _signature(scheme: str, secret: str | None, signed: bytes) -> str | None:
    return f"{scheme}={hmac.new(secret.encode(), signed, 'sha256').hexdigest()}" if secret else None


def _require(is_authentic: bool) -> None:
    if not is_authentic:
        raise Rejected(401, "unauthorized")


async def _store(request: Request, receive: Callable[[Services, Json], None], payload: Json) -> None:
    await in_thread(partial(receive, services_of(request), payload))


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except admission.Malformed:
        raise Rejected(400, "bad_request", "El cuerpo no tiene la forma esperada.") from None
    except TooLarge:
        raise Rejected(413, "too_large") from None
