"""A saved mail, with its attachments."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from email import message_from_bytes, policy
from email.message import EmailMessage
from functools import reduce
from typing import cast

from houdi_common.decoding import decode
from houdi_common.html_text import fuller, text_of
from houdi_common.limits import documents as limits
from houdi_runner.documents.parts import CORRUPT, Part, Reading, Sheet, Unreadable

Reader = Callable[[bytes, str], Reading]
"""Given a file's content and its name."""
_HEADERS = {"from": "De", "to": "Para", "cc": "Cc", "reply-to": "Responder a", "date": "Fecha", "subject": "Asunto"}
_UNITS = {"page": "página", "slide": "diapositiva", "sheet": "hoja"}


def read(data: bytes, reader: Reader) -> Reading:
    return "part", _parts(message_from_bytes(data.lstrip(b"\xef\xbb\xbf\r\n"), policy=policy.default), reader)


def _parts(message: EmailMessage, reader: Reader) -> Iterator[Part | Sheet]:
    attachments = [part for part in _leaves(message) if not (_is_text(part) or _is_decoration(part))]
    names = [part.get_filename() or f"sin nombre.{part.get_content_subtype()}" for part in attachments]
    lines = [f"{label}: {text}" for name, label in _HEADERS.items() if (text := _header(message, name))]
    lines += [f"Adjuntos: {', '.join(names)}"] * bool(names)
    yield Part("\n".join(lines) + "\n\n" + _body(message), "mensaje")
    for part, name in zip(attachments[: limits.MAIL_ATTACHMENTS], names, strict=False):
        try:
            yield from _attachment(part, name, reader)
        except Exception as problem:  # One damaged attachment must not cost the mail.
            yield Part(f"[No lo leí: {problem if isinstance(problem, Unreadable) else CORRUPT}]", f"adjunto {name}")
    if unread := names[limits.MAIL_ATTACHMENTS :]:
        yield Part(f"[No leí los demás adjuntos: {', '.join(unread)}.]", "otros adjuntos")


def _attachment(part: EmailMessage, name: str, reader: Reader) -> Iterator[Part | Sheet]:
    if part.get_content_maintype() == "message" and part.is_multipart():
        unit, inside = reader(cast(EmailMessage, part.get_payload(0)).as_bytes(), "adjunto.eml")
    else:
        is_labelled_text = part.get_content_maintype() == "text" and part.get_content_charset()
        unit, inside = reader(_text(part).encode() if is_labelled_text else _content(part), name)
    for number, each in enumerate(inside, 1):
        where = f", {_UNITS[unit]} {each.name or number}" if unit in _UNITS else f", {each.name}" * bool(each.name)
        if isinstance(each, Sheet):
            each.name = f"adjunto {name}{where}"
            yield each
        else:
            yield replace(each, name=f"adjunto {name}{where}")


def _header(message: EmailMessage, name: str) -> str:
    """Some programs write a header's accents as they are, in whatever encoding."""
    raw = next((value for key, value in message.raw_items() if key.lower() == name), "")
    text = re.sub(r"\r?\n", "", decode(raw.encode("ascii", "surrogateescape")).text) if raw else ""
    return str(policy.default.header_factory("subject", text)).strip()


def _leaves(part: EmailMessage) -> Iterator[EmailMessage]:
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
        return
    for child in part.iter_parts():
        yield from _leaves(cast(EmailMessage, child))


def _body(part: EmailMessage) -> str:
    if part.get_content_maintype() == "multipart" and part.is_multipart():
        is_alternative = part.get_content_subtype() == "alternative"
        children = sorted(part.iter_parts(), key=lambda each: is_alternative and each.get_content_subtype() != "plain")
        texts = [text for child in children if (text := _body(cast(EmailMessage, child)))]
        return reduce(fuller, texts) if is_alternative and texts else "\n\n".join(texts)
    if not _is_text(part):
        return ""
    return text_of(_text(part)) if part.get_content_subtype() == "html" else _text(part).strip()


def _is_text(part: EmailMessage) -> bool:
    is_written = part.get_content_type() in ("text/plain", "text/html") or part.get_content_maintype() == "multipart"
    return is_written and not (part.is_attachment() or part.get_filename())


def _is_decoration(part: EmailMessage) -> bool:
    """A logo in a signature. A screenshot pasted into the text weighs more."""
    is_inline = part.get_content_maintype() == "image" and "content-id" in part and not part.is_attachment()
    return is_inline and len(_content(part)) < 20_000


def _content(part: EmailMessage) -> bytes:
    if encoding := part.get("content-transfer-encoding"):  # With a space after it, the library would not decode.
        part.replace_header("content-transfer-encoding", str(encoding).strip())
    return cast(bytes | None, part.get_payload(decode=True)) or b""


def _text(part: EmailMessage) -> str:
    return decode(_content(part), part.get_content_charset()).text
