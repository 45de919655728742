"""A tool's result as Houdi carries it: text in pages, and files."""

import base64
import json
import mimetypes
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from urllib.parse import unquote

from mcp import types

from houdi_common.limits import plugins as limits
from houdi_common.text import head_and_tail, size_in_words
from houdi_common.work.plugins import ResultFile, ToolOutput, pages_of


@dataclass
class _Parts:
    tool: str
    texts: list[str] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)
    left_out: int = 0

    def add(self, part: types.ContentBlock) -> None:
        if isinstance(part, types.TextContent):
            self.texts.append(part.text)
        elif isinstance(part, types.ResourceLink):
            self.texts.append(f"[Enlace: {part.name}, {part.uri}]")
        elif isinstance(part, types.ImageContent | types.AudioContent):
            self._add_file(part.data, part.mime_type, self.tool.replace(".", "_"))
        elif isinstance(part.resource, types.TextResourceContents):
            self.texts.append(f"[{part.resource.uri}]\n{part.resource.text}")
        else:
            name = PurePosixPath(unquote(part.resource.uri)).name
            self._add_file(part.resource.blob, part.resource.mime_type or "", name)

    def _add_file(self, encoded: str, media_type: str, name: str) -> None:
        path = PurePosixPath(re.sub(r"[^\w.-]+", "_", name)[-80:].strip("._") or "archivo")
        suffix = path.suffix or mimetypes.guess_extension(media_type.partition(";")[0]) or ""
        name = f"{path.stem}{suffix}"
        if name in self.files:
            name = f"{path.stem}-{len(self.files) + 1}{suffix}"
        try:
            data = base64.b64decode(encoded)
        except ValueError:
            self.texts.append(f"[{name} llegó dañado.]")
            return
        if len(data) > limits.FILE_BYTES:
            self.texts.append(f"[Omití {name}: pesa más de {size_in_words(limits.FILE_BYTES)}.]")
        elif len(self.files) == limits.FILES:
            self.left_out += 1
        else:
            self.files[name] = data


def output_of(
    result: types.CallToolResult, tool: str, mask: Callable[[str], str], keep: Callable[[str, bytes], str]
) -> ToolOutput:
    """`keep` stores bytes under a label, and gives their blob. Keys are masked before anything is cut."""
    parts = _Parts(tool)
    for part in result.content:
        parts.add(part)
    if not parts.texts and result.structured_content is not None:
        parts.texts.append(json.dumps(result.structured_content, ensure_ascii=False, indent=1))
    if parts.left_out:
        parts.texts.append(f"[Omití {parts.left_out} archivos: envío hasta {limits.FILES} por llamada.]")
    text = head_and_tail(mask("\n".join(parts.texts)), limits.RESULT_CHARS)
    pages = pages_of(text, limits.PAGE_CHARS)
    return ToolOutput(
        text=pages[0],
        blob=keep("text", text.encode()) if len(pages) > 1 else "",
        pages=len(pages),
        files=[
            ResultFile(name=name, blob=keep(str(number), _masked(data, mask)))
            for number, (name, data) in enumerate(parts.files.items())
        ],
        failed=bool(result.is_error),
    )


def _masked(data: bytes, mask: Callable[[str], str]) -> bytes:
    """A file that is text could hold a key as well."""
    try:
        return mask(data.decode()).encode()
    except UnicodeDecodeError:
        return data
