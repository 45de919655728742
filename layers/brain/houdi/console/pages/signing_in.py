"""Signing in and out, and the sessions that are open."""

from functools import partial

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from houdi.base.transaction import Transaction, until_settled
from houdi.console import acting, guards, rendering, sessions
from houdi.console.actions import SIGN_IN
from houdi.console.guards import Problem
from houdi.console.visit import COOKIE, HOW_TO_SIGN_IN, Member, services_of
from houdi_common.ports import Delete

router = APIRouter()
SESSIONS = "/console/sessions"
# Each browser also claims to be those after it.
_BROWSERS = {
    "Edg": "Edge",
    "OPR/": "Opera",
    "Firefox": "Firefox",
    "Chrom": "Chrome",
    "CriOS": "Chrome",
    "Safari": "Safari",
}
_SYSTEMS = {
    "Android": "Android",
    "iPhone": "iPhone",
    "iPad": "iPad",
    "Windows": "Windows",
    "Mac": "Mac",
    "Linux": "Linux",
}


@router.api_route(SIGN_IN + "{secret}", methods=["GET", "HEAD"])
def offer(request: Request, secret: str) -> Response:
    """It spends nothing, since a chat's link preview gets here first."""
    services = services_of(request)
    if (link := sessions.link_of(services.settings, Transaction(services.store), secret)) is None:
        raise _spent()
    return rendering.page("enter", 200, visit=None, link=link, action=SIGN_IN + secret)


@router.post(SIGN_IN + "{secret}")
def sign_in(request: Request, secret: str) -> Response:
    services = services_of(request)
    started = until_settled(partial(sessions.start, services, secret, _device(request.headers.get("user-agent", ""))))
    if started is None:
        raise _spent()
    cookie, session = started
    response = RedirectResponse(acting.HOME, 303)
    response.set_cookie(
        COOKIE,
        cookie,
        max_age=round(session.expires_at - session.since),
        path=acting.HOME,
        httponly=True,
        samesite="lax",  # With `strict`, a link opened from a chat would look signed out.
        secure=guards.is_encrypted(services.settings, request),
    )
    return response


@router.post("/console/leave")
def sign_out(visit: Member) -> Response:
    """Not an action: leaving must work when the brain does not."""
    visit.services.store.commit([Delete(visit.session.key)])
    response = RedirectResponse(acting.HOME, 303)
    response.delete_cookie(COOKIE, path=acting.HOME)
    return response


@router.get(SESSIONS)
def page(visit: Member) -> Response:
    opened = sessions.visible_to(visit.services.settings, visit.records, visit.person)
    return rendering.render(visit, "sessions", sessions=opened)


@router.post(f"{SESSIONS}/revoke")
def revoke(visit: Member) -> Response:
    return acting.act(visit, acting.asking(visit, "console.revoke", visit.fields("id")), SESSIONS, page)


@router.post(f"{SESSIONS}/zone")
def set_zone(visit: Member) -> Response:
    return acting.act(visit, acting.asking(visit, "timezone.set", visit.fields("place")), SESSIONS, page)


def _spent() -> Problem:
    return Problem(403, "Ese enlace ya se usó o venció", HOW_TO_SIGN_IN)


def _device(agent: str) -> str:
    browser, system = (next((n for mark, n in names.items() if mark in agent), "") for names in (_BROWSERS, _SYSTEMS))
    return (browser or "Navegador") + (f" en {system}" if system else "")
