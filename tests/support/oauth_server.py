"""An MCP server behind OAuth, both the SDK's own; everyone consents at once: `python -P oauth_server.py PORT`."""

import secrets
import sys
import time

from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.auth.provider import AccessToken, AuthorizationCode, RefreshToken, construct_redirect_uri
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions
from mcp.server.mcpserver import MCPServer
from mcp.shared.auth import OAuthToken

URL = f"http://127.0.0.1:{sys.argv[1]}"
clients, codes, access, refresh = {}, {}, {}, {}


class Provider:
    async def get_client(self, client_id):
        return clients.get(client_id)

    async def register_client(self, client_info):
        clients[client_info.client_id] = client_info

    async def authorize(self, client, params):
        code, given = secrets.token_hex(20), params.model_dump(exclude={"state", "scopes"})
        codes[code] = AuthorizationCode(
            code=code, scopes=[], expires_at=time.time() + 60, client_id=client.client_id, **given
        )
        return construct_redirect_uri(str(params.redirect_uri), code=code, state=params.state)

    async def load_authorization_code(self, client, code):
        return codes.pop(code, None)

    async def load_refresh_token(self, client, token):
        return refresh.pop(token, None)

    async def load_access_token(self, token):
        return access.get(token)

    async def exchange_authorization_code(self, client, *_):
        one, other = secrets.token_hex(20), secrets.token_hex(20)
        owner = {"client_id": client.client_id, "scopes": [], "resource": f"{URL}/mcp"}
        access[one], refresh[other] = AccessToken(token=one, **owner), RefreshToken(token=other, **owner)
        return OAuthToken(access_token=one, refresh_token=other, expires_in=3600)

    exchange_refresh_token = exchange_authorization_code


server = MCPServer(
    auth_server_provider=Provider(),
    auth=AuthSettings(
        issuer_url=URL,
        resource_server_url=f"{URL}/mcp",
        client_registration_options=ClientRegistrationOptions(enabled=True),
    ),
)
access["clave-fija-de-prueba"] = AccessToken(
    token="clave-fija-de-prueba", client_id="fijo", scopes=[], resource=f"{URL}/mcp"
)


@server.tool()
def spend() -> str:
    """Says the caller's token, which then stops working."""
    return f"tu token era {access.pop(get_access_token().token).token}"


server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
