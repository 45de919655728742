"""A message to send, with everything resolved. It is what gets previewed, approved and turned into MIME."""

import hashlib
import mimetypes
import re

from pydantic import Field

from houdi.base.errors import Refusal
from houdi.base.markdown import block, code
from houdi.features.gmail.addresses import Addressee, one_line
from houdi_common.ports import TEMPORARY, Blobs
from houdi_common.records import Record
from houdi_common.text import size_in_words


class Attachment(Record):
    name: str
    kind: str
    size: int
    blob: str
    """A copy that no runner can write to, so it cannot change after the preview."""


class Letter(Record):
    to: list[Addressee]
    cc: list[Addressee] = Field(default_factory=list)
    bcc: list[Addressee] = Field(default_factory=list)
    subject: str
    body: str
    attachments: list[Attachment] = Field(default_factory=list)
    thread: str = ""
    references: list[str] = Field(default_factory=list)
    """Message-IDs, ending in that of the message it answers."""

    @property
    def summary(self) -> str:
        return f"Correo a {', '.join(a.email for a in self.to + self.cc + self.bcc)}: {self.subject or '(sin asunto)'}"

    @property
    def preview(self) -> str:
        to, cc, bcc = (", ".join(map(str, people)) for people in (self.to, self.cc, self.bcc))
        return preview(to, cc, bcc, self.subject, self.body, [(a.name, a.size) for a in self.attachments])


def preview(to: str, cc: str, bcc: str, subject: str, body: str, attachments: list[tuple[str, int]]) -> str:
    headers = {"Para": to, "Cc": cc, "Cco": bcc, "Asunto": subject or "(sin asunto)"}
    lines = [f"{label}: {value}" for label, value in headers.items() if value]
    lines += [f"Adjunto: {name} ({size_in_words(size)})" for name, size in attachments]
    return block("\n".join([*lines, "", body]))


def snapshot(blobs: Blobs, name: str, data: bytes, kind: str = "") -> Attachment:
    guessed, compression = mimetypes.guess_type(name)
    kind = kind or ("" if compression else guessed or "")
    # Containers may not be base64-encoded, and anything else might not survive unchanged.
    if not re.fullmatch(r"(?!multipart/|message/)[a-z]+/[a-z0-9.+-]+", kind):
        kind = "application/octet-stream"
    blob = f"{TEMPORARY}gmail/{hashlib.sha256(data).hexdigest()}"
    blobs.put(blob, data)
    return Attachment(name=one_line(name), kind=kind, size=len(data), blob=blob)


def content_of(blobs: Blobs, attachment: Attachment) -> bytes:
    data = blobs.get(attachment.blob)
    if data is None:
        raise Refusal(f"Ya no tengo la copia de {code(attachment.name)}, así que no envié nada. Pídelo de nuevo.")
    return data


def as_mime(letter: Letter, blobs: Blobs, sender: Addressee | None = None) -> bytes:
    """Gmail adds `Date` and `Message-ID`, and with no `sender`, a bare `From`.

    This uses the `compat32` classes, because `EmailMessage` decodes any encoded word in a value that it is given:
    a subject that merely looks like one would be sent as something other than what was approved.
    """
    from email import encoders, policy
    from email.header import Header
    from email.mime.base import MIMEBase
    from email.mime.multipart import MIMEMultipart
    from email.mime.text import MIMEText
    from email.utils import formataddr

    message: MIMEBase = MIMEText(letter.body.replace("\n", "\r\n"), "plain", "utf-8")
    if letter.attachments:
        message = MIMEMultipart(_subparts=[message])
    for attachment in letter.attachments:
        part = MIMEBase(*attachment.kind.split("/"), policy=policy.compat32)
        part.set_payload(content_of(blobs, attachment))
        encoders.encode_base64(part)
        name = attachment.name
        part.add_header("Content-Disposition", "attachment", filename=name if _is_plain(name) else ("utf-8", "", name))
        message.attach(part)
    for header, people in (
        ("From", [sender] if sender else []),
        ("To", letter.to),
        ("Cc", letter.cc),
        ("Bcc", letter.bcc),
    ):
        if people:
            message[header] = ", ".join(formataddr(("" if "=?" in p.name else p.name, p.email)) for p in people)
    subject = letter.subject
    message["Subject"] = (
        subject
        if _is_plain(subject) and len(subject) < 68
        else Header(subject, "utf-8", header_name="Subject").encode()
    )
    if letter.references:
        message["In-Reply-To"] = letter.references[-1]
        message["References"] = "\n ".join(letter.references)
    return message.as_bytes(policy=policy.compat32.clone(linesep="\r\n", max_line_length=900))


def _is_plain(text: str) -> bool:
    return text.isascii() and "=?" not in text
