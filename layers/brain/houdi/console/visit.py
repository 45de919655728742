"""One request of someone who has signed in."""

import hmac
import secrets
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated
from zoneinfo import ZoneInfo

from fastapi import Depends, Request

from houdi.base.services import Services
from houdi.base.transaction import Transaction
from houdi.chats.events import Reply
from houdi.chats.feed import Progress
from houdi.console import sessions
from houdi.console.guards import Problem, form_of
from houdi.console.sessions import Session
from houdi.roster.people import Person, Role
from houdi.roster.preferences import zone_of

COOKIE = "houdi_console"
HOW_TO_SIGN_IN = "Escríbele `/console` a Houdi por privado, o ejecuta `houdi console`, y abre el enlace que te dé."


@dataclass
class Outcome:
    """How far a request has got, and what Houdi has answered."""

    progress: Progress
    replies: list[Reply] = field(default_factory=list)
    at: float = 0

    @property
    def is_running(self) -> bool:
        return self.progress.status == "running"

    @property
    def went_wrong(self) -> bool:
        return self.progress.refused or self.progress.status == "failed"


@dataclass
class Visit:
    request: Request
    services: Services
    records: Transaction
    """For reading. Whatever changes something is an action."""
    session: Session
    person: Person
    form: dict[str, str]
    now: float
    refusal: Outcome | None = None
    """Why the form that was just sent did not work."""

    @property
    def is_admin(self) -> bool:
        return self.person.role >= Role.ADMIN

    @cached_property
    def zone(self) -> ZoneInfo:
        return zone_of(self.services.settings, self.records, self.person.id)

    @cached_property
    def token(self) -> str:
        """Against CSRF. It differs on each page, so it also tells a form sent twice from two forms."""
        return _signed(self.request, secrets.token_hex(8))

    def fields(self, *names: str) -> dict[str, str]:
        return {name: self.form.get(name, "").strip() for name in names}

    def query(self, name: str) -> str:
        return self.request.query_params.get(name, "").strip()[:300]


def services_of(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


def member(request: Request, form: Annotated[dict[str, str], Depends(form_of)]) -> Visit:
    services = services_of(request)
    records, secret = Transaction(services.store), request.cookies.get(COOKIE)
    session = sessions.find(records, secret) if secret else None
    person = sessions.holder(services.settings, records, session) if session else None
    if session is None or person is None:
        raise Problem(401, "Tu sesión terminó" if secret else "Entra con un enlace", HOW_TO_SIGN_IN)
    visit = request.state.visit = Visit(request, services, records, session, person, form, services.clock())
    token = form.get("token") or request.headers.get("x-token", "")
    is_ours = hmac.compare_digest(token.encode(), _signed(request, token.partition(".")[0]).encode())
    if request.method == "POST" and not is_ours:
        raise Problem(403, "Ese formulario no es de esta sesión", "No hice nada. Recarga la página y repítelo.")
    return visit


Member = Annotated[Visit, Depends(member)]


def admin(visit: Member) -> Visit:
    if not visit.is_admin:
        raise Problem(403, "Esto es solo para administradores", "Si lo necesitas, pídeselo al dueño de este Houdi.")
    return visit


Admin = Annotated[Visit, Depends(admin)]


def _signed(request: Request, nonce: str) -> str:
    return f"{nonce}.{hmac.new(request.cookies[COOKIE].encode(), nonce.encode(), 'sha256').hexdigest()[:32]}"
