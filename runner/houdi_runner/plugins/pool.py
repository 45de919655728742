"""The connections of one host, on an event loop of their own, for threads that wait."""

from collections.abc import Awaitable, Callable
from concurrent.futures import Future, wait
from contextlib import ExitStack
from typing import TypeVar

import anyio
from anyio.from_thread import start_blocking_portal
from mcp import types

from houdi_common.limits import plugins as limits
from houdi_common.ports import Json
from houdi_runner.errors import Failed, Unknown
from houdi_runner.plugins import known
from houdi_runner.plugins.config import Server
from houdi_runner.plugins.connection import NOT_REPEATED, Connection
from houdi_runner.plugins.known import Known
from houdi_runner.plugins.surroundings import Surroundings
from houdi_runner.sandbox.client import Stop

T = TypeVar("T")

_STOP_LOOK_SECONDS = 0.05


class Pool:
    def __init__(self, surroundings: Surroundings) -> None:
        self._around = surroundings
        self._exit = ExitStack()
        self._portal = self._exit.enter_context(start_blocking_portal(name="mcp"))
        tasks = self._portal.call(anyio.create_task_group)
        self._tasks = self._exit.enter_context(self._portal.wrap_async_context_manager(tasks))
        self._connections: dict[str, Connection] = {}

    @property
    def running(self) -> list[str]:
        return [name for name, each in list(self._connections.items()) if not each.why_over]

    def look_at(self, server: Server, stop: Stop) -> Known:
        """Its tools, starting it if need be. Listing changes nothing, so one found dead is started and asked again."""
        connection, is_new = self._portal.call(self._connection, server)
        try:
            self._wait(connection, connection.list_tools, stop)
        except Failed:
            if is_new or stop.reason or connection.hung:
                raise
            connection, _ = self._portal.call(self._connection, server)
            self._wait(connection, connection.list_tools, stop)
        return known.remember(self._around.state, server, connection.tools)

    def call(self, server: str, tool: str, arguments: Json, stop: Stop) -> types.CallToolResult:
        """For a server that has just been looked at."""
        connection = self._connections[server]
        if stop.reason:
            raise Failed(f"{stop.reason} No llegué a llamar a la herramienta.")

        async def call() -> types.CallToolResult:
            result = await connection.call(tool, arguments)
            links = [(n, part) for n, part in enumerate(result.content) if isinstance(part, types.ResourceLink)]
            for place, link in reversed(links[: limits.FILES]):
                result.content[place : place + 1] = await connection.follow(link)
            return result

        return self._wait(connection, call, stop)

    def end(self, name: str, why: str) -> None:
        self._portal.call(self._connections[name].end, why)

    def close(self) -> None:
        """Returns when their processes have ended."""
        for connection in list(self._connections.values()):
            self._portal.call(lambda each: each.end("se detuvo", in_a_hurry=False), connection)
        self._exit.close()

    def _connection(self, server: Server) -> tuple[Connection, bool]:
        """On the loop, so that two jobs never start one server twice."""
        current = self._connections.get(server.name)
        if current and current.is_open and current.server.launch == server.launch:
            return current, False
        if current:
            current.end("se reinició porque cambió su configuración")
        connection = self._connections[server.name] = Connection(server, self._around)
        self._tasks.start_soon(connection.live)
        return connection, True

    def _wait(self, connection: Connection, request: Callable[[], Awaitable[T]], stop: Stop) -> T:
        future: Future[T] = self._portal.start_task_soon(request)
        while not wait([future], _STOP_LOOK_SECONDS).done:
            if stop.reason:
                self._portal.call(connection.end, "quedó detenido")
        try:
            return future.result()
        except Failed as error:
            if not stop.reason:
                raise
            raise (
                Unknown(f"{stop.reason} {NOT_REPEATED}") if isinstance(error, Unknown) else Failed(stop.reason)
            ) from None
