"""A received message, read from the API's `Message` resource."""

import base64
import html
import mimetypes
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.utils import getaddresses
from functools import reduce

from houdi.features.gmail.addresses import Addressee, one_line, printable
from houdi_common.decoding import decode
from houdi_common.limits import gmail as limits
from houdi_common.ports import Json
from houdi_common.text import shorten

_ENCODED_WORDS = re.compile(r"=\?[^?\s]+\?[bq]\?[^?]*\?=(?:\s+=\?[^?\s]+\?[bq]\?[^?]*\?=)*", re.IGNORECASE)
_HEADER_CHARS = 20_000


@dataclass(frozen=True)
class Part:
    name: str
    kind: str
    size: int
    body: Json
    """Holds its `data`, or the `attachmentId` to fetch that with."""


@dataclass(frozen=True)
class Mail:
    resource: Json
    headers_only: bool = False

    @property
    def id(self) -> str:
        return str(self.resource["id"])

    @property
    def thread(self) -> str:
        return str(self.resource.get("threadId", ""))

    @property
    def labels(self) -> list[str]:
        return list(self.resource.get("labelIds", []))

    @property
    def at(self) -> float:
        return int(self.resource.get("internalDate", 0)) / 1000

    @property
    def snippet(self) -> str:
        return one_line(html.unescape(self.resource.get("snippet", "")))

    @property
    def subject(self) -> str:
        return shorten(_decoded_header(self.header("subject")), limits.MAIL_SUBJECT_CHARS)

    @property
    def attachments(self) -> list[Part]:
        parts = (part for part in _leaves(self._payload) if not _is_text(part))
        return [_attachment(part) for part in parts if part.get("body", {}).keys() & {"data", "attachmentId"}]

    def header(self, name: str) -> str:
        return _header(self._payload, name)

    def people(self, header: str) -> list[Addressee]:
        found = getaddresses([self.header(header)])
        return [Addressee(name=shorten(_decoded_header(n), 80), email=one_line(e)) for n, e in found if "@" in e]

    def named(self, header: str) -> str:
        """Everyone in a header, or its text if that is no list of addresses."""
        return ", ".join(map(str, self.people(header))) or _decoded_header(self.header(header))

    def text(self, content: Callable[[Json], bytes]) -> str:
        """`content` gives the bytes of a part's body, which Gmail may keep apart when it is long."""
        return _text(self._payload, content)

    @property
    def _payload(self) -> Json:
        return dict(self.resource.get("payload", {}))


def from_base64(data: str) -> bytes:
    return base64.urlsafe_b64decode(data + "=" * (-len(data) % 4))


def _header(part: Json, name: str) -> str:
    values = (header.get("value", "") for header in part.get("headers", []) if header["name"].lower() == name)
    return ", ".join(values)[:_HEADER_CHARS]


def _kind(part: Json) -> str:
    return str(part.get("mimeType", "text/plain")).lower()


def _is_text(part: Json) -> bool:
    attached = part.get("filename") or _header(part, "content-disposition").lower().startswith("attachment")
    return _kind(part) in ("text/plain", "text/html") and not attached


def _children(part: Json) -> list[Json]:
    """An attached message is one file, whatever it holds."""
    return [] if part.get("filename") and "attachmentId" in part.get("body", {}) else list(part.get("parts", []))


def _leaves(part: Json) -> Iterator[Json]:
    if not _children(part):
        yield part
    for child in _children(part):
        yield from _leaves(child)


def _text(part: Json, content: Callable[[Json], bytes]) -> str:
    from houdi_common.html_text import fuller, text_of

    if children := _children(part):
        is_alternative = _kind(part) == "multipart/alternative"
        ordered = sorted(children, key=lambda child: is_alternative and _kind(child) != "text/plain")
        texts = [text for child in ordered if (text := _text(child, content))]
        return reduce(fuller, texts) if is_alternative and texts else "\n\n".join(texts)
    if not _is_text(part):
        return ""
    described = Message()
    described["Content-Type"] = one_line(_header(part, "content-type"))
    text = decode(content(part.get("body", {})), described.get_content_charset()).text
    if _kind(part) == "text/html":
        cut = "\n\n[…]" if len(text) > limits.MAIL_HTML_CHARS else ""
        text = text_of(text[: limits.MAIL_HTML_CHARS]) + cut
    return printable(text).strip()


def _attachment(part: Json) -> Part:
    name = _decoded_header(part.get("filename", "")) or "adjunto" + (mimetypes.guess_extension(_kind(part)) or "")
    return Part(name[-200:], _kind(part), int(part["body"].get("size", 0)), part["body"])


def _decoded_header(value: str) -> str:
    def read(match: re.Match[str]) -> str:
        try:
            pieces = decode_header(match[0])
        except (HeaderParseError, ValueError):
            return match[0]
        return "".join(decode(data, charset).text if isinstance(data, bytes) else data for data, charset in pieces)

    return one_line(_ENCODED_WORDS.sub(read, value))
