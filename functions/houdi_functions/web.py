"""What every route uses."""

import hmac
from collections.abc import Callable
from typing import TypeVar, cast

import anyio
from fastapi import Request
from starlette.requests import ClientDisconnect

from houdi.base.services import Services

T = TypeVar("T")


class Rejected(Exception):
    """`error` is a stable code for programs; `message`, in Spanish, is for people."""

    def __init__(self, status: int, error: str, message: str = "") -> None:
        super().__init__(error)
        self.status, self.error, self.message = status, error, message


def services_of(request: Request) -> Services:
    return cast(Services, request.app.state.services)


def is_secret(given: str, expected: str | None) -> bool:
    """In constant time. A secret that is not set matches nothing."""
    return bool(expected) and hmac.compare_digest(given.encode(errors="replace"), (expected or "").encode())


async def body_of(request: Request, limit: int) -> bytes:
    """Refuses as soon as there is more than `limit`, without reading the rest."""
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > limit:
                raise Rejected(413, "too_large", f"El cuerpo supera los {limit} bytes.")
    except ClientDisconnect:
        raise Rejected(400, "bad_request") from None
    return bytes(body)


async def in_thread(work: Callable[[], T]) -> T:
    """With no shared pool to wait for: `/stop` must get in however many requests are waiting on their turns."""
    return await anyio.to_thread.run_sync(work, limiter=anyio.CapacityLimiter(1))
