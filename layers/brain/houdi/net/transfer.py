"""HTTP with a limit on the whole time and on the decompressed size, which httpx leaves to its callers."""

import ssl
import threading
import time
import zlib
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache
from typing import TYPE_CHECKING, TypeVar

from houdi_common import __version__

if TYPE_CHECKING:
    import httpx

T = TypeVar("T")

HEADERS = {
    "User-Agent": f"Mozilla/5.0 (compatible; Houdi/{__version__})",
    "Accept-Encoding": "gzip",
    "Accept-Language": "es, en;q=0.7",
}


class Undecodable(Exception):
    """The body is not compressed as its header says, or is in a way that was not asked for."""


@cache
def certificates() -> ssl.SSLContext:
    import httpx

    return httpx.create_ssl_context()


def started(task: Callable[[], T]) -> Future[T]:
    """`task`, in a thread that can be walked away from: neither a resolver nor a trickle of headers times out."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(task())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def read_body(response: "httpx.Response", limit: int, deadline: float) -> bytes:
    """Up to `limit + 1` bytes, so that the caller can tell that there were more. `deadline` is monotonic."""
    encoding = response.headers.get("content-encoding", "").strip().lower()
    if encoding not in ("", "identity", "gzip", "x-gzip", "deflate"):
        raise Undecodable
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 32) if encoding not in ("", "identity") else None
    body = bytearray()
    for chunk in response.iter_raw():
        if time.monotonic() > deadline:
            raise TimeoutError
        room = limit + 1 - len(body)
        try:
            body += inflater.decompress(chunk, room) if inflater else chunk[:room]
        except zlib.error:
            raise Undecodable from None
        if len(body) > limit or (inflater and inflater.eof):
            break
    return bytes(body)
