"""Telegram's updates, from the webhook or from polling."""

from pydantic import Field

from houdi.base.services import Services
from houdi.channels import admission
from houdi.channels.admission import Shape
from houdi.channels.settings import TelegramSettings
from houdi.chats.arrival import Arrival, Attachment, kind_of, with_file_names
from houdi.roster.people import Sender
from houdi_common.ports import Json


class User(Shape):
    id: int
    is_bot: bool = False
    first_name: str = ""


class Chat(Shape):
    id: int


class Media(Shape):
    file_id: str
    file_name: str = ""
    mime_type: str = ""
    file_size: int = 0
    width: int = 0


class Entity(Shape):
    url: str = ""


class Quote(Shape):
    text: str = ""


class Location(Shape):
    latitude: float
    longitude: float


class Contact(Shape):
    first_name: str = ""
    phone_number: str = ""


class Content(Shape):
    author: User | None = Field(None, alias="from")
    text: str = ""
    caption: str = ""
    entities: list[Entity] = Field(default_factory=list)
    photo: list[Media] = Field(default_factory=list)
    voice: Media | None = None
    audio: Media | None = None
    video_note: Media | None = None
    video: Media | None = None
    document: Media | None = None
    location: Location | None = None
    contact: Contact | None = None
    sticker: Json | None = None
    poll: Json | None = None
    forward_origin: Json | None = None
    forward_date: int | None = None
    via_bot: Json | None = None
    forum_topic_created: Json | None = None

    @property
    def is_forwarded(self) -> bool:
        return self.forward_origin is not None or self.forward_date is not None or self.via_bot is not None

    @property
    def words(self) -> str:
        if self.location:
            return f"Ubicación: {self.location.latitude}, {self.location.longitude}"
        if self.contact:
            return f"Contacto: {self.contact.first_name}, {self.contact.phone_number}"
        hidden = [] if self.text.startswith("/") else [entity.url for entity in self.entities if entity.url]
        return "\n".join([self.text or self.caption, *hidden])

    @property
    def attachments(self) -> list[Attachment]:
        largest = max(reversed(self.photo), key=lambda size: size.width, default=None)
        if (media := largest or self.voice or self.audio or self.video_note or self.video or self.document) is None:
            return []
        attachment = Attachment(
            kind="image" if largest else kind_of(media.mime_type) if self.video or self.document else "voice",
            ref=media.file_id,
            name=media.file_name,
            media_type=media.mime_type or ("video/mp4" if self.video_note else ""),
            size=media.file_size,
        )
        return [attachment]


class Message(Content):
    message_id: int = 0
    date: str = ""
    chat: Chat
    is_topic_message: bool = False
    message_thread_id: int | None = None
    media_group_id: str = ""
    reply_to_message: Content | None = None
    quote: Quote | None = None

    @property
    def address(self) -> str:
        topic = self.message_thread_id if self.is_topic_message else None
        return f"telegram:{self.chat.id}" + (f":{topic}" if topic else "")


class Callback(Shape):
    id: str
    author: User = Field(alias="from")
    message: Message | None = None
    data: str = ""


class Update(Shape):
    update_id: int
    message: Message | None = None
    edited_message: Message | None = None
    callback_query: Callback | None = None


def receive(services: Services, payload: Json) -> None:
    """Raises `door.Malformed`."""
    update, bot = admission.shaped(Update, payload), services.settings(TelegramSettings).bot_id
    id_ = f"update:{bot}:{update.update_id}"
    if (tap := update.callback_query) and tap.message and tap.data:
        arrival = _arrival(tap.message, tap.author, tap.data)
        arrival.form, arrival.route = "tap", {"callback": tap.id}
        admission.admit(services, tap.message.address, arrival, id=id_)
    elif (message := update.message or update.edited_message) and (heard := _heard(message, bot)):
        if update.message is None:
            heard.form, heard.attachments, heard.album = "edit", [], ""
        admission.admit(services, message.address, heard, id=id_)


def _arrival(message: Message, author: User, text: str) -> Arrival:
    sender = Sender(account=f"telegram:{author.id}", name=author.first_name)
    return Arrival(sender=sender, text=text, id=str(message.message_id), group=message.chat.id < 0)


def _heard(message: Message, bot: str) -> Arrival | None:
    if message.author is None or message.author.is_bot:
        return None
    arrival = _arrival(message, message.author, message.words)
    arrival.attachments, arrival.album = message.attachments, message.media_group_id
    arrival.forwarded, arrival.written_at = message.is_forwarded, admission.moment(message.date)
    if not (arrival.text or arrival.attachments):
        if message.sticker is None and message.poll is None:
            return None  # Someone joined, a message was pinned, and the like.
        arrival.form = "unreadable"
    # In a topic, a message that answers nothing is given as an answer to the topic's creation.
    earlier = message.reply_to_message
    earlier = earlier if earlier and earlier.forum_topic_created is None else None
    earlier_author = str(earlier.author.id) if earlier and earlier.author else "?"
    if earlier or message.quote:
        _quote(arrival, message, earlier, is_own=earlier_author == str(message.author.id))
    if arrival.group:
        arrival.route = {"reply_to": message.message_id}
        is_command = arrival.text.startswith("/") and not arrival.forwarded
        arrival.addressed = is_command or earlier_author == bot
        if not (arrival.addressed or arrival.album or "@" in arrival.text):
            return None
    return arrival


def _quote(arrival: Arrival, message: Message, earlier: Content | None, *, is_own: bool) -> None:
    """Houdi's own messages are outside content too, since they can hold mail or a web page."""
    whole = with_file_names(earlier.words, earlier.attachments) if earlier else ""
    arrival.quoted = message.quote.text if message.quote else whole
    arrival.outside = bool(arrival.quoted) and (not is_own or bool(earlier and earlier.is_forwarded))
    if earlier and arrival.text and not arrival.attachments and not arrival.text.startswith("/"):
        arrival.attachments = [a.model_copy(update={"quoted": True}) for a in earlier.attachments if a.kind == "image"]
