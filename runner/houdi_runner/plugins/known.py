"""What the host remembers of a server's tools: enough to search them without starting it, and to notice a change."""

import hashlib
import json
import threading
from contextlib import suppress
from pathlib import Path

from pydantic import Field

from houdi_common.files import write_atomically
from houdi_common.ports import Json
from houdi_common.records import Record
from houdi_runner.plugins.config import Server

_writing = threading.Lock()


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


class Tool(Record):
    name: str
    description: str
    parameters: Json
    version: str
    """A digest of its description and its schemas."""
    says_it_only_reads: bool = False
    """The server's own word, and that it reaches nothing outside. Only ever a suggestion to the owner."""


class Known(Record):
    launch: str = ""
    """A digest of the configuration that `tools` were listed with."""
    tools: list[Tool] = Field(default_factory=list)
    trusted: dict[str, str] = Field(default_factory=dict)
    """The version that each tool in `readOnly` had when it was first seen there."""

    def is_of(self, server: Server) -> bool:
        return self.launch == digest(server.launch)

    def is_free(self, server: Server, tool: Tool) -> bool:
        return tool.name in server.read_only and self.trusted.get(tool.name, tool.version) == tool.version


def recall(folder: Path, name: str) -> Known:
    with suppress(FileNotFoundError):
        return Known.loads(_file(folder, name).read_bytes())
    return Known()


def remember(folder: Path, server: Server, tools: list[Tool]) -> Known:
    with _writing:
        before = recall(folder, server.name)
        versions = {tool.name: tool.version for tool in tools} | before.trusted
        trusted = {name: versions[name] for name in server.read_only if name in versions}
        known = Known(launch=digest(server.launch), tools=tools, trusted=trusted)
        if known != before:
            write_atomically(_file(folder, server.name), known.dumps().encode())
        return known


def forget(folder: Path, name: str) -> None:
    _file(folder, name).unlink(missing_ok=True)


def _file(folder: Path, name: str) -> Path:
    return folder / f"{digest(name)}.json"
