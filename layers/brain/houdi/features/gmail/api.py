"""Requests to the Gmail API. This is their one retry layer, and where their failures become Spanish."""

import base64
import json
import secrets
import time
from typing import TYPE_CHECKING, Any

from houdi.base.errors import Halt, OutcomeUnknown, Refusal
from houdi.base.markdown import plain
from houdi.base.services import Services
from houdi.features.gmail.access import Access
from houdi.features.gmail.addresses import Addressee, one_line
from houdi.features.gmail.oauth import GoogleBusy
from houdi.features.gmail.settings import GmailSettings
from houdi.models.providers import ModelSettings
from houdi.net import attempt
from houdi.net.attempt import json_of, mapping
from houdi_common.limits import gmail as limits
from houdi_common.ports import Json
from houdi_common.text import shorten

if TYPE_CHECKING:
    import httpx

_ROOT = "/gmail/v1/users/me/"
_INLINE_BYTES = 3_000_000
"""A larger message goes through the upload endpoint."""
_LONGEST_PAUSE_SECONDS = 5


class NotFound(Refusal):
    def __init__(self, text: str = "No encuentro eso en Gmail: quizá se borró, o el id no es correcto.") -> None:
        super().__init__(text)


class MetadataOnly(Refusal):
    """The token's scope allows headers and labels, but no bodies and no searches."""


class _NoAnswer(Refusal):
    """The request may have been carried out."""


class _Broken(_NoAnswer):
    """The same, but it failed quickly, so a harmless request is worth repeating."""


class Gmail:
    """Get it with `services.shared(Gmail)`."""

    def __init__(self, services: Services) -> None:
        import httpx

        self._base = services.settings(GmailSettings).gmail_api_base_url
        self._pause = services.settings(ModelSettings).houdi_transient_retry_base_ms / 1000
        self._http = httpx.Client()
        self._address = ""
        self._name = services.settings(GmailSettings).gmail_sender_name
        self.access = Access(services, self._http)

    @property
    def address(self) -> str:
        self._address = self._address or str(self.get("profile")["emailAddress"])
        return self._address

    def sender(self) -> Addressee | None:
        """Gmail puts no name in `From` by itself. None if there is none to give: a name never holds up a mail."""
        try:
            if self._name is None:
                aliases = map(mapping, self.get("settings/sendAs").get("sendAs") or [])
                self._name = next(
                    (str(alias.get("displayName", "")) for alias in aliases if alias.get("isPrimary")), ""
                )
            return Addressee(name=one_line(self._name), email=self.address) if self._name else None
        except Halt:
            raise
        except Refusal:
            return None

    def get(self, path: str, **query: Any) -> Json:
        return self.repeatable("GET", path, params={name: value for name, value in query.items() if value})

    def repeatable(self, method: str, path: str, **request: Any) -> Json:
        """For what does no harm if it happens twice."""
        for tried in range(limits.GMAIL_ATTEMPTS - 1):
            try:
                return self._request(method, _ROOT + path, limits.GMAIL_READ_SECONDS, **request)
            except (GoogleBusy, _Broken) as failure:
                pause = max(self._pause * 2**tried, failure.wait if isinstance(failure, _Throttled) else 0)
                if pause > _LONGEST_PAUSE_SECONDS:
                    raise
                time.sleep(pause)
        return self._request(method, _ROOT + path, limits.GMAIL_READ_SECONDS, **request)

    def submit(self, path: str, raw: bytes, *, thread: str = "", draft: str = "", if_unknown: str) -> Json:
        """Hand over a message, in one attempt: Gmail has no idempotency key. Raises `OutcomeUnknown`."""
        message: Json = {"threadId": thread} if thread else {}
        resource = message if path == "messages/send" else {"message": message} | ({"id": draft} if draft else {})
        request: dict[str, Any]
        if len(raw) <= _INLINE_BYTES:
            message["raw"] = base64.urlsafe_b64encode(raw).decode()
            url, request = _ROOT + path, {"json": resource}
        else:
            url, request = f"/upload{_ROOT}{path}", _upload(resource, raw)
        try:
            return self._request("POST", url, limits.GMAIL_SEND_SECONDS, **request)
        except _NoAnswer:
            raise OutcomeUnknown(if_unknown) from None

    def _request(self, method: str, path: str, seconds: float, **request: Any) -> Json:
        token = self.access.token()
        response = self._exchange(method, path, seconds, token, **request)
        if response.status_code == 401:
            response = self._exchange(method, path, seconds, self.access.token(rejected=token), **request)
        if not response.is_success:
            raise _failure(response)
        answer = json_of(response)
        if not (answer or response.text.strip() == "{}" or response.status_code == 204 or method == "DELETE"):
            raise _Broken("Gmail respondió algo que no entiendo. Prueba en un rato.")
        return answer

    def _exchange(self, method: str, path: str, seconds: float, token: str, **request: Any) -> "httpx.Response":
        headers = {"Authorization": f"Bearer {token}", **request.pop("headers", {})}
        try:
            return attempt.request(self._http, method, self._base + path, seconds, headers=headers, **request)
        except attempt.NotSent:
            raise GoogleBusy("No pude conectarme con Gmail. Prueba en un rato.") from None
        except attempt.TimedOut:
            raise _NoAnswer("Gmail no respondió a tiempo. Prueba en un rato.") from None
        except attempt.Unknown:
            raise _Broken("Se cortó la conexión con Gmail. Prueba en un rato.") from None


class _Throttled(GoogleBusy):
    def __init__(self, retry_after: str) -> None:
        super().__init__("Gmail está limitando los pedidos de esta cuenta. Espera unos minutos y prueba de nuevo.")
        self.wait = float(retry_after) if retry_after.isdecimal() else 0.0


def _upload(resource: Json, raw: bytes) -> dict[str, Any]:
    boundary = secrets.token_hex(16)
    head = (
        f"--{boundary}\r\nContent-Type: application/json; charset=UTF-8\r\n\r\n{json.dumps(resource)}\r\n"
        f"--{boundary}\r\nContent-Type: message/rfc822\r\n\r\n"
    )
    return {
        "params": {"uploadType": "multipart"},
        "headers": {"Content-Type": f"multipart/related; boundary={boundary}"},
        "content": b"".join([head.encode(), raw, f"\r\n--{boundary}--".encode()]),
    }


def _failure(response: "httpx.Response") -> Refusal:
    status, error = response.status_code, json_of(response).get("error")
    message = str(error.get("message", "")) if isinstance(error, dict) else ""
    details = json.dumps(error).lower()
    if status >= 500 or status == 408:
        return _Broken(f"Gmail está fallando (HTTP {status}). Prueba en un rato.")
    if status == 429 or (status == 403 and "limitexceeded" in details):
        return _Throttled(response.headers.get("Retry-After", ""))
    if status == 404 or (status == 400 and "invalid id" in details):
        return NotFound()
    if status == 401:
        return Refusal("Gmail no acepta las credenciales. Reconecta la cuenta con `houdi gmail login`.")
    if status == 403 and "metadata scope" in details:
        return MetadataOnly(
            "El permiso de Gmail solo alcanza a los metadatos, no al contenido. Amplíalo con `houdi gmail login`."
        )
    if status == 403 and "insufficient" in details:
        return Refusal("El permiso que diste a Houdi en Gmail no alcanza para eso. Amplíalo con `houdi gmail login`.")
    if status == 403 and ("accessnotconfigured" in details or "service_disabled" in details):
        return Refusal(
            "La API de Gmail no está habilitada en tu proyecto de Google Cloud. "
            "Habilítala en APIs y servicios → Biblioteca → Gmail API, y prueba otra vez."
        )
    return Refusal(f"Gmail rechazó el pedido (HTTP {status}). {plain(shorten(message, 200))}".strip())
