"""Gmail's credentials."""

from collections.abc import Iterator

from houdi.actions.finding import Finding, failure, fine
from houdi.base.errors import Halt, Refusal
from houdi.base.markdown import code
from houdi.base.services import Services
from houdi.features.gmail.api import Gmail
from houdi.features.gmail.oauth import request_token
from houdi.features.gmail.settings import GmailSettings

_FIX = "Se conecta con `houdi gmail login`."


def account(services: Services) -> Iterator[Finding]:
    given = services.settings(GmailSettings)
    if not given.enable_gmail_account:
        return
    if given.missing:
        yield failure("Gmail", f"está activado, y falta {', '.join(map(code, given.missing))}.", _FIX)
        return
    import httpx

    try:
        with httpx.Client() as http:
            request_token(http, given, grant_type="refresh_token", refresh_token=given.gmail_refresh_token or "")
    except Refusal as refusal:
        yield failure("Gmail", "no pude validar el acceso.", str(refusal))
    else:
        yield fine("Gmail", "Google acepta el permiso.")


def mailbox(services: Services) -> Iterator[Finding]:
    """A search needs the API enabled and a scope beyond metadata, neither of which a token's renewal shows."""
    given = services.settings(GmailSettings)
    if not given.enable_gmail_account or given.missing:
        return
    gmail = services.shared(Gmail)
    try:
        gmail.access.check()
    except (Refusal, Halt):
        return  # `account` says so.
    try:
        gmail.get("messages", q="in:inbox", maxResults=1)
        yield fine("Gmail en vivo", f"pude buscar en el buzón de {code(gmail.address)}.")
    except Refusal as refusal:
        yield failure("Gmail en vivo", "no pude buscar en el buzón.", str(refusal))
