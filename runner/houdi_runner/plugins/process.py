"""A server's process, as a transport for the SDK.

The SDK's own hides the process, so it could not be stopped at once, and reads a line of any length.
"""

import json
import os
import signal
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import anyio
import psutil
from anyio.abc import Process
from anyio.streams.buffered import BufferedByteReceiveStream
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp.shared.message import SessionMessage
from mcp.types import JSONRPCMessage, jsonrpc_message_adapter

from houdi_common.limits import plugins as limits
from houdi_common.text import size_in_words, well_formed

Streams = tuple[MemoryObjectReceiveStream[SessionMessage | Exception], MemoryObjectSendStream[SessionMessage]]

_KEPT_BYTES = 20_000
"""Far more than is shown, so that a key is masked whole before it is cut."""
_GRACE_SECONDS = 2
_GONE = (anyio.BrokenResourceError, anyio.ClosedResourceError, OSError)


@dataclass
class ServerProcess:
    command: list[str]
    environment: dict[str, str]
    folder: Path
    on_end: Callable[[str], None]
    """Told, in Spanish, why no more messages will come."""
    said: bytes = b""
    """The end of what it printed that was no message."""
    in_a_hurry: bool = False
    """It gets no time to finish what it is doing."""

    @asynccontextmanager
    async def streams(self) -> AsyncIterator[Streams]:
        received, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
        outgoing, to_send = anyio.create_memory_object_stream[SessionMessage]()
        with anyio.CancelScope(shield=True):  # Or a process could be left with nobody to stop it.
            process = await anyio.open_process(
                self.command, env=self.environment, cwd=self.folder, start_new_session=True
            )
        try:
            with received, incoming, outgoing, to_send:
                async with anyio.create_task_group() as tasks:
                    tasks.start_soon(self._read, process, received)
                    tasks.start_soon(self._write, process, to_send)
                    tasks.start_soon(self._read_stderr, process)
                    yield incoming, outgoing
                    tasks.cancel_scope.cancel()
        finally:
            with anyio.CancelScope(shield=True):
                await self._stop(process)

    async def _read(self, process: Process, received: MemoryObjectSendStream[SessionMessage | Exception]) -> None:
        assert process.stdout is not None
        lines, stray = BufferedByteReceiveStream(process.stdout), 0
        try:
            while stray <= limits.STRAY_LINES:
                line = await lines.receive_until(b"\n", limits.MESSAGE_BYTES)
                try:
                    message = _message_in(line.decode("utf-8-sig", "replace"))
                except (ValueError, RecursionError):
                    self._keep(line + b"\n")
                    stray += 1
                else:
                    await received.send(SessionMessage(message))
                    stray = 0
            self.on_end("no para de escribir cosas que no son mensajes de MCP")
        except anyio.DelimiterNotFound:
            self.on_end(f"envió un mensaje de más de {size_in_words(limits.MESSAGE_BYTES)}")
        except (anyio.IncompleteRead, *_GONE):
            with anyio.move_on_after(0.5):  # For its exit code, and its last words.
                await process.wait()
            self.on_end("cerró la conexión" if process.returncode is None else f"terminó (código {process.returncode})")

    async def _write(self, process: Process, to_send: MemoryObjectReceiveStream[SessionMessage]) -> None:
        assert process.stdin is not None
        async for each in to_send:
            line = each.message.model_dump_json(by_alias=True, exclude_unset=True) + "\n"
            with suppress(*_GONE):  # The reader tells of its end.
                await process.stdin.send(line.encode())

    async def _read_stderr(self, process: Process) -> None:
        assert process.stderr is not None
        async for chunk in process.stderr:
            self._keep(chunk)
            await anyio.sleep(0.002)  # One that never stops must not take a whole core.

    def _keep(self, printed: bytes) -> None:
        self.said = (self.said + printed)[-_KEPT_BYTES:]

    async def _stop(self, process: Process) -> None:
        """Its descendants too: a browser, for one, leaves the group of the server that started it."""
        assert process.stdin is not None
        descendants = []
        with suppress(psutil.Error):
            descendants = psutil.Process(process.pid).children(recursive=True) if process.returncode is None else []
        with anyio.move_on_after(0 if self.in_a_hurry else _GRACE_SECONDS), suppress(*_GONE):
            await process.stdin.aclose()
            await _exited(process)
        for sign in (signal.SIGTERM, signal.SIGKILL):
            with suppress(OSError):
                os.killpg(process.pid, sign)
            for descendant in descendants:
                with suppress(psutil.Error):
                    descendant.send_signal(sign)
            with anyio.move_on_after(_GRACE_SECONDS / 2):
                await _exited(process)
        with anyio.move_on_after(_GRACE_SECONDS), suppress(*_GONE):
            await process.aclose()


def _message_in(line: str) -> JSONRPCMessage:
    """A server in JavaScript that cuts a text may cut an emoji in two, which the SDK's parser refuses."""
    text = well_formed(json.dumps(json.loads(line), ensure_ascii=False)) if "\\ud" in line.lower() else line
    return jsonrpc_message_adapter.validate_json(text, by_name=False)


async def _exited(process: Process) -> None:
    """`wait` would also wait for its pipes, which a child of its own may hold."""
    while process.returncode is None:
        await anyio.sleep(0.01)
