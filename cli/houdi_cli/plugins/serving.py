"""Houdi as an MCP server, on stdio. Each tool is one fixed command, said in a chat that only assistants use.

So all of it passes the gate and is audited, and no argument can become `/approve`.
"""

import time
from typing import Annotated

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from houdi.channels.bridge_types import Answer, Post
from houdi.chats.feed import ASSISTANTS_NUMBER
from houdi.chats.inbox import NotAccepted
from houdi_cli.errors import Problem
from houdi_cli.transport import Transport
from houdi_common import __version__
from houdi_common.profiles import SYSADMIN

_INSTRUCTIONS = (
    "Houdi cuida los equipos de su dueño. Con estas herramientas puedes mirarlos sin cambiar nada, dejarle "
    "recordatorios y escribirle. Lo que necesite aprobación lo aprueba el dueño, en Houdi. Responde en español."
)
_READS, _ADDS = ToolAnnotations(read_only_hint=True), ToolAnnotations(destructive_hint=False)
_WAIT_SECONDS = 100
_Host = Annotated[str, Field(pattern=r"^[a-z0-9-]{0,30}$", description="Solo si hay varios equipos: el nombre de uno.")]
_Text = Annotated[str, Field(pattern=r"\S")]


class Tools:
    """The docstrings are what the other assistant reads."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._unfinished: dict[str, str] = {}
        """The feed's cursor, by the code that the assistant was given to ask again."""

    def look(self, script: _Text, host: _Host = "") -> str:
        """Ejecuta un script de bash que puede leer el equipo (archivos, logs, systemd, Docker) y no cambiar nada.

        Si intenta un cambio, nada cambia y queda a la espera de que el dueño lo apruebe.
        """
        self._say(f"/agent set {SYSADMIN}")
        return self._say(f"/exec {_at(host)}{script}")

    def checkup(self, host: _Host = "") -> str:
        """Revisa la salud del equipo: disco, memoria, servicios, contenedores y más."""
        return self._say(f"/checkup {_at(host)}")

    def incidents(self) -> str:
        """Lista los incidentes abiertos y los recientes."""
        return self._say("/incidents")

    def list_reminders(self) -> str:
        """Lista los recordatorios y las tareas programadas del dueño."""
        return self._say("/task list all")

    def add_reminder(
        self,
        when: Annotated[
            str, Field(pattern=r"^[^|]+$", description="En español: «mañana a las 9», «cada lunes a las 8».")
        ],
        text: _Text,
    ) -> str:
        """Deja un recordatorio que le llega al dueño en su chat. Solo avisa: no ejecuta nada."""
        return self._say(f"/task remind {when} | {text}")

    def message_owner(self, text: _Text) -> str:
        """Le envía un mensaje al dueño, ahora, a su chat."""
        return self._say(f"/notify {text}")

    def outcome(self, code: str) -> str:
        """Lo que Houdi respondió después de un pedido que quedó a la espera, o que seguía en curso."""
        if code not in self._unfinished:
            raise ToolError("No tengo un pedido pendiente con ese código.")
        later = self._transport.events(ASSISTANTS_NUMBER, self._unfinished[code], wait=0)
        return "\n\n".join(later.replies) or "Todavía no hay respuesta."

    def _say(self, command: str) -> str:
        try:
            answer = self._whole(Post(text=command, chat_id=ASSISTANTS_NUMBER, no_memory=True, no_remember=True))
        except (Problem, NotAccepted) as error:
            raise ToolError(str(error)) from None
        text = "\n\n".join(answer.replies)
        if answer.status == "failed" or answer.refused:
            raise ToolError(text)
        if answer.status == "done":
            return text
        code = answer.pending[0].id if answer.pending else answer.cursor
        self._unfinished[code] = answer.cursor.partition(".")[0]
        if answer.pending:
            text = (
                f"No se hizo: necesita la aprobación del dueño, y se la pedí en Houdi.\n\n{answer.pending[0].summary}"
            )
        return f"{text}\n\nAún no termina. Pregunta más tarde con «outcome» y el código {code}.".strip()

    def _whole(self, post: Post) -> Answer:
        give_up, answer = time.monotonic() + _WAIT_SECONDS, self._transport.post(post)
        while answer.status == "running" and not answer.offline and time.monotonic() < give_up:
            later = self._transport.events(answer.chat_id, answer.cursor)
            answer = later.model_copy(update={"replies": answer.replies + later.replies})
        return answer


def _at(host: str) -> str:
    return f"@{host} " if host else ""


def server(transport: Transport) -> MCPServer:
    tools = Tools(transport)
    built = MCPServer("houdi", instructions=_INSTRUCTIONS, version=__version__, log_level="ERROR")
    for tool in (tools.look, tools.checkup, tools.incidents, tools.list_reminders, tools.outcome):
        built.add_tool(tool, annotations=_READS, structured_output=False)
    for adding in (tools.add_reminder, tools.message_owner):
        built.add_tool(adding, annotations=_ADDS, structured_output=False)
    return built
