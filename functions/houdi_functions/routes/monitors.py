"""What other programs call: a cron job's `/ping/TOKEN`, and another monitor's `/webhook/alert/TOKEN`."""

from collections.abc import AsyncGenerator
from contextlib import suppress
from functools import partial

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers
from starlette.formparsers import MultiPartException, MultiPartParser

from houdi.channels import tokens
from houdi.chats.events import Event
from houdi_common.decoding import decode
from houdi_common.limits import watches as limits
from houdi_functions.web import Rejected, body_of, in_thread, services_of

router = APIRouter()


@router.get("/ping/{secret}")
@router.head("/ping/{secret}")
@router.post("/ping/{secret}")
async def ping(request: Request, secret: str) -> JSONResponse:
    return await _pinged(request, secret, failed=False)


@router.get("/ping/{secret}/fail")
@router.head("/ping/{secret}/fail")
@router.post("/ping/{secret}/fail")
async def ping_failure(request: Request, secret: str) -> JSONResponse:
    return await _pinged(request, secret, failed=True)


@router.post("/webhook/alert/{secret}")
async def alert(request: Request, secret: str) -> JSONResponse:
    from houdi.features.alerts.payloads import Posted, read

    token = await _token(request, "alert", secret)
    body = await body_of(request, limits.ALERT_BYTES)
    is_form = request.headers.get("content-type", "").lower().startswith("multipart/form-data")
    alerts = read(await _form_field(request.headers, body) if is_form else decode(body).text)
    if alerts is None:
        raise Rejected(400, "empty", "La alerta llegó vacía.")
    kept, left_out = alerts[: limits.ALERTS_PER_POST], max(len(alerts) - limits.ALERTS_PER_POST, 0)
    return await _deliver(request, token, Posted(person=token.person, monitor=token.id, alerts=kept, left_out=left_out))


async def _pinged(request: Request, secret: str, *, failed: bool) -> JSONResponse:
    from houdi.features.watches.pings import Pinged

    token = await _token(request, "ping", secret)
    said = ""
    with suppress(Rejected):  # A job that posts too long a log has still failed.
        said = decode(await body_of(request, limits.ALERT_BYTES)).text[-limits.ALERT_CHARS :] if failed else ""
    return await _deliver(request, token, Pinged(person=token.person, watch=token.id, failed=failed, said=said))


async def _token(request: Request, kind: tokens.Kind, secret: str) -> tokens.Token:
    if token := await in_thread(partial(tokens.find, services_of(request), kind, secret)):
        return token
    raise Rejected(404, "not_found")


async def _deliver(request: Request, token: tokens.Token, event: Event) -> JSONResponse:
    try:
        await in_thread(partial(tokens.deliver, services_of(request), token, event))
    except tokens.TooOften:
        raise Rejected(429, "too_often", f"Admito hasta {limits.TOKEN_CALLS} llamadas por minuto.") from None
    return JSONResponse({"ok": True}, headers={"Cache-Control": "no-store"})


async def _form_field(headers: Headers, body: bytes) -> str:
    """Uptime Kuma can send its JSON as the field `data` of a form."""

    async def chunks() -> AsyncGenerator[bytes, None]:
        yield body

    try:
        form = await MultiPartParser(headers, chunks(), max_files=0).parse()
    except (MultiPartException, ValueError):
        raise Rejected(400, "bad_request", "El formulario no se puede leer.") from None
    return str(form.get("data", ""))
