"""Ending a call on time, or when the person stops it.

The SDKs only limit each read, which a server that trickles bytes never trips, and cannot interrupt one. So a call runs
in a thread of its own, and its connection is shut down from this one.
"""

import socket
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from contextvars import ContextVar
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from houdi.models.errors import stopped
from houdi_common.limits import models as limits

T = TypeVar("T")
OnText = Callable[[str], None]
IsStopped = Callable[[], bool]


class _Connections:
    """Those that one call opens. Each is held as a duplicate, since TLS takes the original over."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._sockets: list[socket.socket] = []
        self._is_over = False

    def trace(self, event: str, info: dict[str, Any]) -> None:
        if event.endswith("connect_tcp.complete"):
            with self._lock:
                self._sockets.append(info["return_value"].get_extra_info("socket").dup())
            if self._is_over:
                self.shut_down()

    def shut_down(self) -> None:
        with self._lock:
            self._is_over, sockets, self._sockets = True, self._sockets, []
        for each in sockets:
            with each, suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)


_CONNECTIONS: ContextVar[_Connections | None] = ContextVar("connections", default=None)


def _track(request: Any) -> None:
    if connections := _CONNECTIONS.get():
        request.extensions["trace"] = connections.trace
        request.headers["Connection"] = "close"  # One taken from a pool would not be traced.


HTTP_HOOKS = {"request": [_track]}
"""Every SDK's HTTP client takes these as its `event_hooks`."""


def within(seconds: float, call: Callable[[OnText], T], on_text: OnText, is_stopped: IsStopped) -> T:
    """What `call` writes reaches `on_text` in this thread. Raises `TimeoutError`, or `ModelError` if it is stopped."""
    deadline, look_at = time.monotonic() + seconds, time.monotonic() + limits.STOP_CHECK_SECONDS
    written: SimpleQueue[str | None] = SimpleQueue()
    result: Future[T] = Future()
    connections = _Connections()

    def run() -> None:
        _CONNECTIONS.set(connections)
        try:
            result.set_result(call(written.put))
        except BaseException as error:
            result.set_exception(error)
        written.put(None)

    threading.Thread(target=run, name="model-call", daemon=True).start()
    try:
        while (now := time.monotonic()) < deadline:
            if now >= look_at:
                look_at = now + limits.STOP_CHECK_SECONDS
                if is_stopped():
                    raise stopped()
            with suppress(Empty):
                if (text := written.get(timeout=min(deadline, look_at) - now)) is None:
                    break
                on_text(text)
        return result.result(timeout=0)
    finally:
        connections.shut_down()


def pause_for(seconds: float, is_stopped: IsStopped) -> None:
    """Raises `ModelError` once it is stopped."""
    while seconds > 0:
        time.sleep(min(seconds, limits.STOP_CHECK_SECONDS))
        seconds -= limits.STOP_CHECK_SECONDS
        if is_stopped():
            raise stopped()
