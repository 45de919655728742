"""Signing in to an OAuth server, from the terminal of its host."""

import secrets
from functools import partial
from urllib.parse import parse_qsl

import anyio.to_thread
from mcp.client.oauth import AuthorizationFailedError, Challenge, UserAuth

from houdi_cli.redirect import HOW_TO_PASTE, Redirect
from houdi_common.limits import plugins as limits


async def sign_in(account: UserAuth, challenge: Challenge | None) -> None:
    session = secrets.token_hex(16)
    with Redirect() as redirect:
        address = redirect.origin + "/{issuer_hash}/callback"
        request = await account.start_authorization(challenge, session_id=session, redirect_uri=address)
        ask = partial(
            redirect.ask,
            f"Este servidor pide iniciar sesión. Abre este enlace y acepta:\n\n{request.url}\n\n{HOW_TO_PASTE}",
            lambda answer: ("state", request.state) in parse_qsl(answer.partition("?")[2]),
            seconds=limits.FIRST_START_SECONDS,
            opening=request.url,
        )
        answer = await anyio.to_thread.run_sync(ask, abandon_on_cancel=True)
    if answer is None:
        raise AuthorizationFailedError(reason="expired")
    await account.finish_authorization(redirect.origin + answer if answer[0] == "/" else answer, session_id=session)
