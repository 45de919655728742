"""A reply as the series of requests that deliver it: its text, whole or as a file, and then its files."""

from dataclasses import dataclass

from houdi.base.services import Services
from houdi.chats.channel import Channel, SendRefused
from houdi.chats.events import File, Reply
from houdi_common.ports import Json

CHOOSE = "Elige una opción:"
_LONG_REPLY_NAME = "respuesta.md"


@dataclass(frozen=True)
class AsFile:
    """The whole text of a long reply. It follows the first chunk, so the other chunks can take its place."""

    text: str


Part = Json | AsFile | File


def parts_of(channel: Channel, reply: Reply, *, in_chunks: bool) -> list[Part]:
    """What is to be approved is never hidden in a file, so a reply with buttons is always sent as messages."""
    from houdi.chats import markup

    text = reply.text if reply.text.strip() or not reply.buttons else CHOOSE
    messages = channel.render(markup.parse(text), reply)
    if len(text) > channel.long_reply_chars and not (in_chunks or reply.buttons):
        return [*messages[:1], AsFile(text), *reply.files]
    return [*messages, *reply.files]


def send_part(services: Services, channel: Channel, chat: str, part: Part, route: Json) -> str | None:
    if isinstance(part, AsFile):
        return channel.send_file(chat, _LONG_REPLY_NAME, part.text.encode(), route)
    if not isinstance(part, File):
        return channel.send(chat, part, route)
    if not (data := services.blobs.get(part.blob)):
        raise SendRefused("ya no está disponible" if data is None else "está vacío")
    return channel.send_file(chat, part.name, data, route)
