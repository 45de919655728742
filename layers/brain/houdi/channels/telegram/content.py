"""What a Telegram message shows, as words and attachments."""

import re
from typing import Annotated

from pydantic import BeforeValidator, Field

from houdi.channels import content
from houdi.channels.admission import Shape
from houdi.channels.telegram import rich
from houdi.chats.arrival import Attachment, kind_of
from houdi_common import notation
from houdi_common.limits import channels as limits
from houdi_common.ports import Json

_VCARD_FACT = re.compile(r"(?m)^(?:\w+\.)?(?:TEL|EMAIL|ORG|TITLE|ADR|URL|BDAY|NOTE)\b[^:\n]*:(.+)")


class User(Shape):
    id: int
    is_bot: bool = False
    first_name: str = ""


class Media(Shape):
    file_id: str
    file_name: str = ""
    mime_type: str = ""
    file_size: int = 0
    width: int = 0


class Entity(Shape):
    type: str = ""
    offset: int = 0
    length: int = 0
    url: str = ""


class Part(Shape):
    """Any of the small objects inside a message."""

    id: str = ""
    persistent_id: str = ""
    text: str = ""
    title: str = ""
    description: str = ""
    address: str = ""
    url: str = ""
    emoji: str = ""
    value: str = ""
    first_name: str = ""
    last_name: str = ""
    phone_number: str = ""
    vcard: str = ""
    latitude: float = 0
    longitude: float = 0
    voter_count: int = 0
    completion_date: int = 0
    media: Json | None = None


class Poll(Part):
    question: str = ""
    explanation: str = ""
    options: list[Part] = Field(default_factory=list)

    @property
    def words(self) -> str:
        options = (f"- {option.text} (votos: {option.voter_count})" for option in self.options)
        media = content.unread("un adjunto de la encuesta") if any(p.media for p in (self, *self.options)) else ""
        return content.lines([f"Encuesta: {self.question}", self.description, *options, self.explanation, media])


class Checklist(Part):
    tasks: list[Part] = Field(default_factory=list)

    @property
    def words(self) -> str:
        tasks = (f"- [{'x' if task.completion_date else ' '}] {task.text}" for task in self.tasks)
        return content.lines([f"Lista: {self.title}", *tasks])


class Venue(Part):
    location: Part = Field(default_factory=Part)


class Keyboard(Shape):
    inline_keyboard: list[list[Part]] = Field(default_factory=list)


class Origin(Shape):
    sender_user_name: str = ""
    sender_user: Part = Field(default_factory=Part)
    sender_chat: Part = Field(default_factory=Part)
    chat: Part = Field(default_factory=Part)

    @property
    def name(self) -> str:
        return self.sender_user_name or self.sender_user.first_name or self.sender_chat.title or self.chat.title


class Files(Shape):
    """A GIF also comes as a document, and a live photo as a photo."""

    photo: list[Media] = Field(default_factory=list)
    voice: Media | None = None
    audio: Media | None = None
    video_note: Media | None = None
    video: Media | None = None
    document: Media | None = None

    @property
    def attachment(self) -> Attachment | None:
        largest = max(reversed(self.photo), key=lambda size: size.width, default=None)
        if (media := largest or self.voice or self.audio or self.video_note or self.video or self.document) is None:
            return None
        return Attachment(
            kind="image" if largest else kind_of(media.mime_type) if self.video or self.document else "voice",
            ref=media.file_id,
            name=media.file_name,
            media_type=media.mime_type or ("video/mp4" if self.video_note else ""),
            size=media.file_size,
        )


class Rich(Shape):
    text: str = ""
    files: list[Files] = Field(default_factory=list)


class Content(Files):
    author: User | None = Field(None, alias="from")
    text: str = ""
    caption: str = ""
    entities: list[Entity] = Field(default_factory=list)
    caption_entities: list[Entity] = Field(default_factory=list)
    rich_message: Annotated[Rich, BeforeValidator(rich.flattened)] = Field(default_factory=Rich)
    location: Part | None = None
    venue: Venue | None = None
    contact: Part | None = None
    poll: Poll | None = None
    checklist: Checklist | None = None
    dice: Part | None = None
    game: Part | None = None
    invoice: Part | None = None
    sticker: Part | None = None
    paid_media: Json | None = None
    reply_markup: Keyboard = Field(default_factory=Keyboard)
    forward_origin: Origin | None = None
    forward_date: int | None = None
    via_bot: Json | None = None
    forum_topic_created: Json | None = None

    @property
    def is_forwarded(self) -> bool:
        return self.forward_origin is not None or self.forward_date is not None or self.via_bot is not None

    @property
    def attachments(self) -> list[Attachment]:
        found = (files.attachment for files in (self, *self.rich_message.files))
        return list(filter(None, found))[: limits.ATTACHMENTS]

    @property
    def written(self) -> str:
        """A command stays exactly as it was typed."""
        text, entities = self.text or self.caption, self.entities or self.caption_entities
        if text.startswith("/"):
            return text
        hidden = (entity.url for entity in entities if entity.url)
        return "\n".join([_with_struck(text, entities), *hidden]) if text else self.rich_message.text

    @property
    def words(self) -> str:
        """Empty if there is nothing that can be read."""
        if not (body := self.written or self._described):
            return ""
        keys = [notation.linked(key.text, key.url) for row in self.reply_markup.inline_keyboard for key in row]
        origin = self.forward_origin.name if self.forward_origin else ""
        before = f"(Reenviado de {origin})" if origin else ""
        paid = content.unread("fotos o videos de pago") if self.paid_media else ""
        return "\n".join(filter(None, [before, body, paid, f"Botones: {', '.join(keys)}" if keys else ""]))

    @property
    def _described(self) -> str:
        if venue := self.venue:
            return content.place(venue.location.latitude, venue.location.longitude, venue.title, venue.address)
        if self.location:
            return content.place(self.location.latitude, self.location.longitude)
        if card := self.contact:
            facts = (fact.replace(";", " ") for fact in _VCARD_FACT.findall(card.vcard))
            return content.contact(f"{card.first_name} {card.last_name}", card.phone_number, *facts)
        if self.dice:
            return f"Tiré {self.dice.emoji} y salió {self.dice.value}"
        if offer := self.game or self.invoice:
            return content.lines([offer.title, offer.description, offer.text, content.unread("un juego o un cobro")])
        return choices.words if (choices := self.poll or self.checklist) else ""


def _with_struck(text: str, entities: list[Entity]) -> str:
    """Of all the styles, this one changes what a text says. Offsets count UTF-16 units."""
    units, (opening, closing) = text.encode("utf-16-le"), notation.ends([notation.Mark.STRUCK])
    for entity in sorted((e for e in entities if e.type == "strikethrough"), key=lambda e: -e.offset):
        for place, end in ((entity.offset + entity.length, closing), (entity.offset, opening)):
            units = units[: 2 * place] + end.encode("utf-16-le") + units[2 * place :]
    return notation.spelled(units.decode("utf-16-le", errors="replace"))
