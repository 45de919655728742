"""A message as a chat channel delivered it, before its files are fetched and it becomes a turn."""

from typing import Literal

from pydantic import Field

from houdi.chats.events import Message
from houdi_common.records import Record


class Attachment(Record):
    kind: Literal["image", "voice", "file"]
    ref: str
    """What its channel needs in order to download it."""
    name: str = ""
    media_type: str = ""
    size: int = 0
    quoted: bool = False
    """It is in the message that was replied to, so it is looked at but not saved again."""


class Arrival(Message):
    KIND = "channel.arrival"

    id: str = ""
    """The channel's id for the message; of a tap, for the message that has the button."""
    form: Literal["message", "tap", "edit", "slash", "unreadable"] = "message"
    """With `slash`, the text may be a command that lacks its slash."""
    attachments: list[Attachment] = Field(default_factory=list)
    album: str = ""
    forwarded: bool = False
    addressed: bool = True
    """False for a group's message that is not known to be for Houdi."""
    quotes: str = ""
    """The id of a quoted message whose text did not come with it."""

    def as_message(self) -> Message:
        return Message(**{name: getattr(self, name) for name in Message.model_fields})


def with_file_names(text: str, attachments: list[Attachment]) -> str:
    """A message as it reads when it is quoted."""
    nameless = {"image": "(Foto adjunta)", "voice": "(Nota de voz)", "file": "(Archivo adjunto)"}
    names = (f"(Archivo adjunto: {file.name})" if file.name else nameless[file.kind] for file in attachments)
    return "\n".join([text, *names]).strip()


def kind_of(media_type: str) -> Literal["image", "file"]:
    pictures = ("jpeg", "png", "webp", "gif", "heic", "heif", "avif", "bmp")
    return "image" if media_type in (f"image/{name}" for name in pictures) else "file"
