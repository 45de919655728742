"""The current access token, and the memory of a refresh token that Google has refused."""

import threading
from contextlib import suppress
from typing import TYPE_CHECKING

from houdi.base.errors import Halt
from houdi.base.ids import digest
from houdi.base.services import Services
from houdi.base.transaction import Transaction
from houdi.features.gmail.oauth import InvalidGrant, request_token
from houdi.features.gmail.settings import GmailSettings
from houdi_common.ports import Conflict, Key
from houdi_common.records import Record

if TYPE_CHECKING:
    import httpx

_MARGIN_SECONDS = 120
_EXPLANATION = (
    "El permiso de Gmail venció o fue revocado. Para reconectar, ejecuta `houdi gmail login` y reinicia Houdi.\n\n"
    "Si tu app de Google Cloud está «En prueba», el permiso vence cada 7 días: publícala antes de reconectar "
    "(primero, completa su página Branding). "
    "También vence al cambiar la contraseña o tras seis meses sin uso."
)
_REMINDER = "Gmail sigue desconectado. Se reconecta con `houdi gmail login`."


class Expired(Record):
    at: float


class Access:
    def __init__(self, services: Services, http: "httpx.Client") -> None:
        self._services, self._http = services, http
        self._settings = services.settings(GmailSettings)
        self._key = Key(f"gmail-expired#{digest(self._settings.gmail_client_id, self._settings.gmail_refresh_token)}")
        self._lock = threading.Lock()
        self._token, self._until = "", 0.0

    def token(self, *, rejected: str = "") -> str:
        with self._lock:
            if self._token == rejected or self._services.clock() >= self._until:
                self._refresh(even_if_expired=False)
            return self._token

    def check(self) -> None:
        """Ask Google, whatever it said before."""
        with self._lock:
            self._refresh(even_if_expired=True)

    def _refresh(self, *, even_if_expired: bool) -> None:
        # A transaction of its own, because a refusal takes back whatever the step has staged.
        notes, now = Transaction(self._services.store), self._services.clock()
        known = notes.read(Expired, self._key)
        self._token, self._until = "", 0.0
        if known and not even_if_expired:
            raise Halt(_REMINDER)
        try:
            refresh = self._settings.gmail_refresh_token or ""
            answer = request_token(self._http, self._settings, grant_type="refresh_token", refresh_token=refresh)
        except InvalidGrant:
            notes.put(self._key, known or Expired(at=now))
            raise Halt(_REMINDER if known else _EXPLANATION) from None
        else:
            notes.delete(self._key)
        finally:
            with suppress(Conflict):  # Another chat has just noted the same.
                notes.commit()
        self._token, self._until = answer["access_token"], now + float(answer.get("expires_in", 3600)) - _MARGIN_SECONDS
