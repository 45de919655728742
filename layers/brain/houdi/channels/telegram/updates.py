"""Telegram's updates, from the webhook or from polling."""

import re

from pydantic import ConfigDict, Field

from houdi.base.services import Services
from houdi.channels import admission, content
from houdi.channels.admission import Shape
from houdi.channels.settings import TelegramSettings
from houdi.channels.telegram.content import Content, Part, User
from houdi.chats.arrival import Arrival, with_file_names
from houdi.roster.people import Sender
from houdi_common.ports import Json

_NOT_FOR_READING = re.compile(
    r"(?:ed|_set|_done|_left|hidden|_payment|_paid)$|gift|web_app_data|^(?:pinned|new_chat|left_chat|delete_chat|migrate|connected)_"
)
"""The fields of a service message: someone joined, a message was pinned, and the like."""


class Chat(Shape):
    id: int


class Message(Content):
    model_config = ConfigDict(extra="allow")

    message_id: int = 0
    date: str = ""
    chat: Chat
    is_topic_message: bool = False
    message_thread_id: int | None = None
    media_group_id: str = ""
    reply_to_message: Content | None = None
    external_reply: Content | None = None
    reply_to_story: Json | None = None
    reply_to_checklist_task_id: str = ""
    reply_to_poll_option_id: str = ""
    quote: Part | None = None

    @property
    def is_service(self) -> bool:
        return any(map(_NOT_FOR_READING.search, self.model_fields_set))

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
            heard.text = heard.text if message.written else ""  # A vote or a tick is reported as an edit too.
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
        if message.is_service:
            return None
        arrival.form = "unreadable"
    # In a topic, a message that answers nothing is given as an answer to the topic's creation.
    earlier = message.reply_to_message
    earlier = earlier if earlier and earlier.forum_topic_created is None else None
    earlier_author = str(earlier.author.id) if earlier and earlier.author else "?"
    if earlier or message.quote or message.external_reply or message.reply_to_story:
        _quote(arrival, message, earlier or message.external_reply, is_own=earlier_author == str(message.author.id))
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
    if earlier and earlier.sticker:
        whole = content.unread(f"un sticker {earlier.sticker.emoji}".strip())
    quoted = message.quote.text if message.quote else content.lines([whole, _chosen_entry(message, earlier)])
    arrival.quoted = quoted or content.QUOTE_UNAVAILABLE
    arrival.outside = bool(quoted) and (not is_own or bool(earlier and earlier.is_forwarded))
    if earlier and (not arrival.text.startswith("/") or arrival.text.startswith("/ask")):
        kinds = ("voice", "image") if arrival.text and not arrival.attachments else ("voice",)
        shown = [each.model_copy(update={"quoted": True}) for each in earlier.attachments if each.kind in kinds]
        arrival.attachments = [*arrival.attachments, *shown]
        if shown and not quoted and shown[0].kind == "voice":
            arrival.quoted = ""  # Its transcript takes this place.


def _chosen_entry(message: Message, earlier: Content | None) -> str:
    """A reply can be to one task of a checklist, or one option of a poll."""
    tasks = earlier.checklist.tasks if earlier and earlier.checklist else []
    options = earlier.poll.options if earlier and earlier.poll else []
    chosen = message.reply_to_checklist_task_id or message.reply_to_poll_option_id
    entry = next((e for e in (*tasks, *options) if chosen and chosen in (e.id, e.persistent_id)), None)
    return f"(Responde a: {entry.text})" if entry else ""
