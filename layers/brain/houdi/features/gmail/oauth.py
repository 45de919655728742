"""Google's OAuth: the consent that yields a refresh token, and the access tokens that come from it."""

import base64
import hashlib
import secrets
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, urlencode, urlsplit

from houdi.base.errors import Refusal
from houdi.features.gmail.settings import GmailSettings
from houdi.net import attempt
from houdi_common.limits import gmail as limits
from houdi_common.ports import Json

if TYPE_CHECKING:
    import httpx

SCOPE = "https://www.googleapis.com/auth/gmail.modify"
"""Reading, labels, trash, drafts and sending; not permanent deletion."""


class InvalidGrant(Refusal):
    """Permanent until the person consents again."""


class GoogleBusy(Refusal):
    """Nothing was done, and asking again may work."""


def request_token(http: "httpx.Client", settings: GmailSettings, **grant: str) -> Json:
    client = {"client_id": settings.gmail_client_id, "client_secret": settings.gmail_client_secret}
    try:
        response = attempt.request(http, "POST", settings.token_url, limits.GMAIL_READ_SECONDS, data=client | grant)
    except attempt.TimedOut:
        raise Refusal("Google no respondió a tiempo al validar el acceso a Gmail. Prueba en un rato.") from None
    except attempt.Failed:
        raise GoogleBusy("No pude conectarme con Google para validar el acceso a Gmail. Prueba en un rato.") from None
    answer = attempt.json_of(response)
    if response.is_success and answer.get("access_token"):
        return answer
    if answer.get("error") == "invalid_grant":
        raise InvalidGrant("Google no aceptó el permiso: venció o ya se usó. Ejecuta `houdi gmail login` de nuevo.")
    if answer.get("error") in ("invalid_client", "unauthorized_client", "deleted_client"):
        raise Refusal("Google no reconoce el cliente OAuth. Revisa `GMAIL_CLIENT_ID` y `GMAIL_CLIENT_SECRET`.")
    kind = GoogleBusy if response.status_code == 429 or response.is_server_error else Refusal
    raise kind(f"Google no pudo validar el acceso a Gmail (HTTP {response.status_code}). Prueba en un rato.")


@dataclass(frozen=True)
class Consent:
    """One run of the installed-application flow, with PKCE."""

    settings: GmailSettings
    redirect: str
    state: str = field(default_factory=lambda: secrets.token_urlsafe(16))
    verifier: str = field(default_factory=lambda: secrets.token_urlsafe(48))

    @property
    def url(self) -> str:
        challenge = base64.urlsafe_b64encode(hashlib.sha256(self.verifier.encode()).digest()).rstrip(b"=")
        query = {
            "client_id": self.settings.gmail_client_id,
            "redirect_uri": self.redirect,
            "response_type": "code",
            "scope": SCOPE,
            "access_type": "offline",
            "prompt": "consent",  # Without it, a second consent brings no refresh token.
            "state": self.state,
            "code_challenge": challenge.decode(),
            "code_challenge_method": "S256",
        }
        return f"{self.settings.consent_url}?{urlencode(query)}"

    def answer_in(self, address: str) -> dict[str, str] | None:
        """What Google put in the address that it sent the browser to, if that answers this very consent."""
        try:
            answer = dict(parse_qsl(urlsplit(address.strip().strip("\"'<>")).query))
        except ValueError:
            return None
        return answer if answer.get("state") == self.state and answer.keys() & {"code", "error"} else None

    def redeem(self, http: "httpx.Client", answer: dict[str, str]) -> str:
        """The refresh token."""
        if "code" not in answer:
            raise Refusal(
                "Google no dio el permiso. Si no lo rechazaste tú, agrega tu cuenta como usuario de prueba de la app."
            )
        tokens = request_token(
            http,
            self.settings,
            grant_type="authorization_code",
            code=answer["code"],
            code_verifier=self.verifier,
            redirect_uri=self.redirect,
        )
        if SCOPE not in tokens.get("scope", SCOPE).split() or not tokens.get("refresh_token"):
            raise Refusal("Google no dio acceso duradero al correo. Repite el proceso y marca la casilla de Gmail.")
        return str(tokens["refresh_token"])
