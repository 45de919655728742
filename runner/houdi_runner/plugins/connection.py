"""One server, from its start until it is idle, fails or is stopped. All of it runs on the pool's event loop."""

import logging
import math
import os
import re
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import anyio
from mcp import Client, MCPError, types
from mcp.shared.exceptions import ConnectionClosedError, SessionNotFoundError

from houdi_common import __version__
from houdi_common.causes import cause_of
from houdi_common.limits import plugins as limits
from houdi_common.ports import Json
from houdi_common.text import duration_in_words, shorten, visible
from houdi_runner.errors import Failed, Unknown
from houdi_runner.plugins.config import Server
from houdi_runner.plugins.known import Tool, digest
from houdi_runner.plugins.process import ServerProcess
from houdi_runner.plugins.surroundings import Surroundings

if TYPE_CHECKING:
    from houdi_runner.plugins.remote import Remote

# The SDK logs what servers send, and that may hold their keys.
logging.getLogger("mcp").setLevel(logging.CRITICAL + 1)
logging.getLogger("client").setLevel(logging.CRITICAL + 1)

_INHERITED = ("HOME", "LOGNAME", "PATH", "USER", "LANG", "TZ")
_SHOWN_CHARS = 600
_NAME_CHARS = 128
_COLOUR = re.compile(r"\x1b\[[\d;]*m|\r")
NOT_REPEATED = "No sé si la herramienta llegó a actuar: el resultado es desconocido, y no repetí la llamada."


class Connection:
    def __init__(self, server: Server, surroundings: Surroundings) -> None:
        self.server = server
        self.tools: list[Tool] = []
        """As it last listed them."""
        self.why_over = ""
        self.hung = False
        self._around = surroundings
        self._client: Client | None = None
        self._process: ServerProcess | None = None
        self._remote: Remote | None = None
        self._life = anyio.CancelScope()
        self._requests: set[anyio.CancelScope] = set()
        self._started = anyio.Event()

    @property
    def is_open(self) -> bool:
        return not (self.why_over or self._life.cancel_called)

    async def live(self) -> None:
        try:
            with self._life, TemporaryDirectory(prefix="houdi-mcp-", ignore_cleanup_errors=True) as temporary:
                async with Client(
                    self._transport(temporary),
                    client_info=types.Implementation(name="houdi", version=__version__),
                    cache=None,
                    validate_tool_results=False,  # It would raise after the tool ran, and lose what it answered.
                ) as self._client:
                    self._started.set()
                    await anyio.sleep_forever()
        except Exception as error:
            self.end(self._cause(error))
        finally:
            self.end("se detuvo")

    def end(self, why: str, *, in_a_hurry: bool = True) -> None:
        if not self.why_over and self._process:
            self._process.in_a_hurry = in_a_hurry
        self.why_over = self.why_over or why
        for scope in (self._life, *self._requests):
            scope.cancel()

    async def list_tools(self) -> None:
        """Raises `Failed`, having ended the connection."""
        async with self._request(self._around.start_seconds) as client:
            found: list[types.Tool] = []
            cursor = None
            while client.server_capabilities.tools is not None:
                page = await client.list_tools(cursor=cursor)
                found += page.tools
                if len(found) > limits.TOOLS:
                    raise Failed(f"lista más de {limits.TOOLS} herramientas")
                if not (cursor := page.next_cursor):
                    break
            self.tools = [self._described(tool) for tool in found if len(tool.name) <= _NAME_CHARS]

    async def call(self, tool: str, arguments: Json) -> types.CallToolResult:
        """It is sent once. Raises `Unknown` if no answer came."""
        try:
            async with self._request(self._around.call_seconds) as client:
                try:
                    result = await client.call_tool(tool, arguments)
                except MCPError as error:
                    if not self._is_an_answer(error):
                        raise
                    result = types.CallToolResult(content=[types.TextContent(text=error.message)], is_error=True)
        except Failed as error:
            raise Unknown(f"{error}\n{NOT_REPEATED}") from None
        return result

    async def follow(self, link: types.ResourceLink) -> list[Any]:
        """What a result only points at, or the link itself if its server does not hand that over."""
        with anyio.move_on_after(self._around.call_seconds / limits.FILES), suppress(Exception):
            assert self._client is not None
            contents = (await self._client.read_resource(link.uri)).contents
            return [types.EmbeddedResource(resource=each) for each in contents] or [link]
        return [link]

    def _described(self, tool: types.Tool) -> Tool:
        hints = tool.annotations or types.ToolAnnotations()
        return Tool(
            name=tool.name,
            description=self._around.mask_own(tool.description or ""),
            parameters=tool.input_schema,
            version=digest(tool.description, tool.input_schema, tool.output_schema),
            says_it_only_reads=bool(hints.read_only_hint and not hints.open_world_hint),
        )

    @asynccontextmanager
    async def _request(self, seconds: float) -> AsyncIterator[Client]:
        """Any failure ends the connection: a server in an unknown state is started afresh."""
        scope = anyio.move_on_after(seconds if self.is_open else 0)
        self._requests.add(scope)
        self._life.deadline = math.inf
        try:
            with scope:
                await self._started.wait()
                assert self._client is not None
                yield self._client
                return
        except Exception as error:
            self.end(self._cause(error))
        finally:
            self._requests.remove(scope)
            if not self._requests:
                self._life.deadline = anyio.current_time() + self._around.idle_seconds
        self.hung = self.is_open
        self.end(f"no respondió en {duration_in_words(seconds)}")
        printed = self._process.said.decode(errors="replace") if self._process else ""
        said = visible(self._around.mask(_COLOUR.sub("", printed)).strip()[-_SHOWN_CHARS:], keep="\n\t")
        raise Failed(f"El servidor «{self.server.name}» {self.why_over}." + (f" Dijo:\n{said}" if said else ""))

    def _transport(self, temporary: str) -> Any:
        server, around = self.server, self._around
        if server.url:
            from houdi_runner.plugins.remote import Remote, account

            self._remote = Remote(server, account(server, around.state, around.sign_in), around.secrets.add)
            return self._remote.streams()
        inherited = {name: value for name, value in around.variables.items() if name in _INHERITED}
        path = server.path or inherited.get("PATH", os.defpath)
        environment = inherited | {"PATH": path, "TMPDIR": temporary} | server.env
        folder = around.workspace / Path(server.cwd).expanduser()
        if not folder.is_dir():
            raise Failed(f"no puede iniciar: su carpeta, {folder}, no existe")
        name, *arguments = server.command_line
        program = shutil.which(folder / name if "/" in name else name, path=environment["PATH"])
        if program is None:
            raise Failed(f"no puede iniciar: no encuentro el programa «{name}». Instálalo, o escribe su ruta completa")
        self._process = ServerProcess([*around.prefix(), str(program), *arguments], environment, folder, self.end)
        return self._process.streams()

    def _is_an_answer(self, error: MCPError) -> bool:
        """A gateway's 5xx says nothing of what the server behind it did."""
        lost = isinstance(error, ConnectionClosedError | SessionNotFoundError) or error.code == types.PARSE_ERROR
        return not lost and not (self._remote and self._remote.status >= 500)

    def _cause(self, error: BaseException) -> str:
        """What follows «El servidor X»."""
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, Failed):
            return str(error)
        if self._remote and (cause := self._remote.cause(error)):
            return cause
        if isinstance(error, OSError):
            return f"no puede iniciar: {cause_of(error)}"
        if isinstance(error, ConnectionClosedError):
            return "cerró la conexión"
        detail = shorten(self._around.mask(" ".join(str(error).split())), 300)
        return f"respondió con un error: {detail}" if isinstance(error, MCPError) else "respondió algo que no es MCP"
