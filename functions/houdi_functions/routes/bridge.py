"""The bridge: how a terminal, or any program with the token, talks to Houdi."""

import hmac
import json
import re
from functools import partial
from urllib.parse import quote, urlencode

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse, Response
from pydantic import ValidationError

from houdi.base.services import Services
from houdi.channels.bridge import Bridge, NotAllowed
from houdi.channels.bridge_types import CURSOR, BridgeSettings, Post
from houdi.chats.events import File
from houdi.chats.inbox import Busy, NotAccepted
from houdi_common import __version__
from houdi_common.limits import core as limits
from houdi_common.settings import expectation
from houdi_functions.web import Rejected, body_of, in_thread, is_secret, services_of

router = APIRouter(prefix="/internal/cli")


@router.get("/health")
async def health(request: Request) -> JSONResponse:
    _bridge(request)
    about = {"service": "houdi-local-bridge", "version": __version__, "messagePath": f"{router.prefix}/message"}
    return JSONResponse({"ok": True, **about})


@router.post("/message")
async def message(request: Request) -> JSONResponse:
    bridge = _bridge(request)
    try:
        post = Post.model_validate(json.loads(await body_of(request, limits.BRIDGE_BODY_BYTES)))
    except ValidationError as error:
        detail = error.errors()[0]
        raise Rejected(400, "bad_request", f"{(detail['loc'] or ['cuerpo'])[0]}: {expectation(detail)}.") from None
    except (ValueError, RecursionError):
        raise Rejected(400, "bad_request", "El cuerpo no es JSON válido.") from None
    try:
        return JSONResponse((await in_thread(partial(bridge.post, post))).as_json())
    except NotAllowed as refusal:
        raise Rejected(403, "user_not_allowed", str(refusal)) from None
    except Busy as refusal:
        raise Rejected(429, "queue_full", str(refusal)) from None
    except NotAccepted as refusal:
        raise Rejected(413, "too_large", str(refusal)) from None


@router.get("/events")
async def events(request: Request) -> JSONResponse:
    bridge, query = _bridge(request), request.query_params
    chat_id, after, wait = query.get("chatId", "1"), query.get("after") or "0", query.get("wait")
    if not re.fullmatch(r"[1-9][0-9]{0,18}", chat_id) or not (after == "end" or re.fullmatch(CURSOR, after)):
        raise Rejected(400, "bad_request", "chatId debe ser un entero positivo, y after, un cursor de otra respuesta.")
    if wait is not None and not re.fullmatch(r"[0-9]{1,6}(\.[0-9]+)?", wait):
        raise Rejected(400, "bad_request", "wait debe ser un número de segundos.")
    seconds = float(wait) if wait else None
    follow = partial(bridge.events, int(chat_id), after, wait=seconds, eager="eager" in query, own="own" in query)
    return JSONResponse((await in_thread(follow)).as_json())


@router.get("/file")
async def file(request: Request) -> Response:
    """Stands in for a presigned address where the blobs are a local folder."""
    services = services_of(request)
    blob, name, until, signature = (
        request.query_params.get(part, "") for part in ("blob", "name", "until", "signature")
    )
    if not is_secret(signature, _signature(services, blob, name, until)) or int(until) < services.clock():
        raise Rejected(403, "forbidden", "El enlace no es válido o ya venció.")
    data = await in_thread(partial(services.blobs.get, blob))
    if data is None:
        raise Rejected(404, "not_found")
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
    return Response(data, media_type="application/octet-stream", headers=headers)


def _bridge(request: Request) -> Bridge:
    services = services_of(request)
    settings = services.settings(BridgeSettings)
    if not settings.houdi_local_api_enabled:
        raise Rejected(404, "not_found")
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not is_secret(token.strip(), settings.houdi_local_api_token):
        raise Rejected(401, "unauthorized")
    return Bridge(services, partial(_link, services, str(request.base_url).rstrip("/")))


def _link(services: Services, base: str, file: File) -> str:
    if url := services.blobs.url(file.blob, seconds=limits.FILE_URL_SECONDS):
        return url
    parts = {"blob": file.blob, "name": file.name, "until": str(int(services.clock()) + limits.FILE_URL_SECONDS)}
    return f"{base}{router.prefix}/file?{urlencode({**parts, 'signature': _signature(services, *parts.values())})}"


def _signature(services: Services, *parts: str) -> str | None:
    token = services.settings(BridgeSettings).houdi_local_api_token
    return hmac.new(token.encode(), json.dumps(parts).encode(), "sha256").hexdigest() if token else None
