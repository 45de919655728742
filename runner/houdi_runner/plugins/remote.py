"""A server that is reached over HTTP, as a transport for the SDK; and the OAuth tokens that the host keeps for it."""

import re
import shlex
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import httpx2
from mcp.client.oauth import (
    AuthorizationHandler,
    AuthorizationRequiredError,
    FileOAuthStore,
    OAuthApp,
    OAuthError,
    PreRegistrationRequiredError,
    UserAuth,
)
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from houdi_common.limits import plugins as limits
from houdi_runner.plugins.config import Server

_CONNECT_SECONDS = 10


def account(server: Server, folder: Path, sign_in: AuthorizationHandler | None = None) -> UserAuth:
    """Without `sign_in`, the tokens that are there are used and refreshed, and nobody is asked for new ones."""
    store = FileOAuthStore(folder / "oauth", encryption_key=None)
    return OAuthApp("Houdi", store=store, authorization_handler=sign_in).auth(server.url, user_id=server.name)


@dataclass
class Remote:
    server: Server
    account: UserAuth
    on_token: Callable[[str], None]
    """Told each token that it is sent, and so could repeat."""
    status: int = 0
    """Of its last answer to a message. The SDK's errors leave it out."""

    @asynccontextmanager
    async def streams(self) -> AsyncIterator[Any]:
        url, headers = self.server.url, httpx2.Headers({k: v.strip() for k, v in self.server.headers.items()})
        http = httpx2.AsyncClient(
            headers=headers,
            auth=None if "authorization" in headers or urlsplit(url).password else self.account,
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            event_hooks={"response": [self._note]},
        )
        if self.server.type == "sse" or (not self.server.type and urlsplit(url).path.endswith("/sse")):
            async with sse_client(url, httpx_client_factory=lambda *_, **__: http) as streams:
                yield streams
            return
        async with (
            http,
            streamable_http_client(
                url, http_client=http, max_sse_event_size=limits.MESSAGE_BYTES, keep_open_on_network_error=True
            ) as streams,
        ):
            yield streams

    def cause(self, error: BaseException) -> str | None:
        """What follows «El servidor X», if the trouble was in reaching it."""
        again = shlex.join(["houdi", "mcp", "add", self.server.name])
        if isinstance(error, AuthorizationRequiredError):
            return f"pide iniciar sesión. En una terminal de su equipo, ejecuta «{again}»"
        if isinstance(error, PreRegistrationRequiredError):
            return "no deja que Houdi se registre por OAuth. Pon un token suyo en «headers»"
        if isinstance(error, OAuthError):
            refused = error.reason == "access_denied"
            return "no recibió tu permiso" if refused else f"no completó el inicio de sesión ({error.reason})"
        if any(isinstance(each, httpx2.RequestError) for each in (error, error.__cause__)):
            return f"no responde en {urlsplit(self.server.url).netloc.rpartition('@')[2]}"
        if self.status in (401, 403):
            return f"rechazó la clave (HTTP {self.status}). Revisa «headers» en mcp.json"
        return f"respondió HTTP {self.status}" if self.status >= 300 else None

    async def _note(self, response: httpx2.Response) -> None:
        if response.request.method == "POST":
            self.status = response.status_code
        if token := re.search(r"\S{8,}$", response.request.headers.get("authorization", "")):
            self.on_token(token[0])
