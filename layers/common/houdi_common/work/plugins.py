"""Work with the MCP servers of a host. Their configuration, keys included, stays there."""

from pydantic import Field

from houdi_common.jobs import Plugin, Work
from houdi_common.ports import Json
from houdi_common.records import Record


class Servers(Record):
    servers: list[Plugin]
    running: list[str] = Field(default_factory=list)


class ListServers(Work[Servers]):
    """Starts none of them."""

    KIND = "mcp.servers"
    RESULT = Servers

    def describe(self) -> str:
        return "listar los servidores MCP"


class ListedTool(Record):
    server: str
    name: str
    read_only: bool
    description: str
    """Its first line, unless `parameters` is given."""
    parameters: str = ""
    """Its schema as JSON, for the best matches of a search."""


class Tools(Record):
    tools: list[ListedTool]
    left_out: int = 0
    problems: list[str] = Field(default_factory=list)
    """One for each server that could not be asked."""


class FindTools(Work[Tools]):
    """Of one server, or of all. Those that match `query` best come first."""

    KIND = "mcp.tools"
    RESULT = Tools

    server: str = ""
    query: str = ""

    def describe(self) -> str:
        return f"herramientas de {self.server or 'MCP'}"


class Checked(Record):
    server: str
    """As `mcp.json` spells it."""
    read_only: bool
    """The owner listed it, and it is still the tool that was listed."""
    changed: bool
    """The owner listed it, but its description or schema has changed since."""
    remote: bool
    """Its arguments leave the host."""
    version: str
    """A digest of its description, its schema and what its server is. An approval is for this."""
    description: str


class _OfATool(Record):
    server: str
    tool: str
    arguments: Json


class CheckCall(_OfATool, Work[Checked]):
    """Fails unless the tool exists and the arguments fit its schema. The tool is not called."""

    KIND = "mcp.check"
    RESULT = Checked

    def describe(self) -> str:
        return f"preparar {self.server} {self.tool}"


class ResultFile(Record):
    name: str
    blob: str


class ToolOutput(Record):
    text: str
    """The first page."""
    blob: str = ""
    """The whole text, if it has more pages."""
    pages: int = 1
    files: list[ResultFile] = Field(default_factory=list)
    failed: bool = False
    needs_approval: bool = False
    """It was sent as one that only reads, and is no longer that. It was not called."""


class CallTool(_OfATool, Work[ToolOutput]):
    KIND = "mcp.call"
    RESULT = ToolOutput

    version: str = ""
    """What `CheckCall` gave. A tool in `readOnly` can do without, which saves a trip to the host."""

    def describe(self) -> str:
        return f"{self.server} {self.tool}"


def pages_of(text: str, size: int) -> list[str]:
    """Each ends with a line, where one ends in its second half."""
    pages, start = [], 0
    while len(text) - start > size:
        end = text.rfind("\n", start + size // 2, start + size) + 1 or start + size
        pages.append(text[start:end])
        start = end
    return [*pages, text[start:]]
