"""Meta's webhooks: batches of messages and of delivery reports."""

from contextlib import suppress
from typing import Any

from pydantic import Field

from houdi.base.logs import log
from houdi.base.services import Services
from houdi.base.transaction import Transaction
from houdi.channels import admission, content
from houdi.channels.admission import Shape
from houdi.channels.settings import WhatsAppSettings
from houdi.channels.whatsapp.contact import KnownAs, known_as_key
from houdi.chats import inbox
from houdi.chats.arrival import Arrival, Attachment, kind_of
from houdi.chats.undelivered import FailureReported
from houdi.roster import accounts, people
from houdi.roster.people import Sender
from houdi_common.ports import Json
from houdi_common.text import shorten

REPORTS = "system:whatsapp"
_NOT_MESSAGES = ("reaction", "revoke", "system", "request_welcome")
"""They ask nothing. Anything else that cannot be read is answered with that."""
_UNSHOWN = ("type", "wa_id", "country_code")
"""Of a contact's card."""


class Part(Shape):
    """Any of the small objects inside a message."""

    id: str = ""
    body: str = ""
    caption: str = ""
    filename: str = ""
    mime_type: str = ""
    payload: str = ""
    text: str = ""
    headline: str = ""
    url: str = ""
    source_url: str = ""
    name: str = ""
    address: str = ""
    latitude: float = 0
    longitude: float = 0
    formatted_name: str = ""
    forwarded: bool = False
    frequently_forwarded: bool = False


class Interactive(Shape):
    button_reply: Part | None = None
    list_reply: Part | None = None


class Card(Shape):
    name: Part = Field(default_factory=Part)
    birthday: str = ""
    org: Json = Field(default_factory=dict)
    phones: list[Json] = Field(default_factory=list)
    emails: list[Json] = Field(default_factory=list)
    addresses: list[Json] = Field(default_factory=list)
    urls: list[Json] = Field(default_factory=list)

    @property
    def words(self) -> str:
        groups = (*self.phones, *self.emails, self.org, *self.addresses, *self.urls)
        facts = (str(fact) for group in groups for name, fact in group.items() if fact and name not in _UNSHOWN)
        return content.contact(self.name.formatted_name, *facts, self.birthday)


class Content(Shape):
    type: str = ""
    text: Part | None = None
    image: Part | None = None
    audio: Part | None = None
    video: Part | None = None
    document: Part | None = None
    location: Part | None = None
    contacts: list[Card] = Field(default_factory=list)

    @property
    def media(self) -> Part | None:
        return self.image or self.audio or self.video or self.document

    @property
    def words(self) -> str:
        if place := self.location:
            return content.place(place.latitude, place.longitude, place.name, place.address, place.url)
        listed = content.lines(card.words for card in self.contacts)
        return self.text.body if self.text else self.media.caption if self.media else listed


class Edit(Shape):
    original_message_id: str
    message: Content


class Message(Content):
    id: str
    phone: str = Field("", alias="from")
    from_user_id: str = ""
    timestamp: str = ""
    group_id: str = ""
    context: Part = Field(default_factory=Part)
    interactive: Interactive = Field(default_factory=Interactive)
    button: Part | None = None
    referral: Part | None = None
    edit: Edit | None = None


class Author(Shape):
    wa_id: str = ""
    user_id: str = ""
    profile: Part = Field(default_factory=Part)


class Error(Shape):
    code: int = 0
    title: str = ""


class Status(Shape):
    id: str
    status: str = ""
    errors: list[Error] = Field(default_factory=list)


class Metadata(Shape):
    phone_number_id: str = ""


class Value(Shape):
    metadata: Metadata = Field(default_factory=Metadata)
    contacts: list[Author] = Field(default_factory=list)
    messages: list[Any] = Field(default_factory=list)
    statuses: list[Any] = Field(default_factory=list)


class Change(Shape):
    field: str = "messages"
    value: Any = None


class Entry(Shape):
    changes: list[Change] = Field(default_factory=list)


class Batch(Shape):
    entry: list[Entry] = Field(default_factory=list)


def receive(services: Services, payload: Json) -> None:
    """Raises `door.Malformed`. One item that cannot be read does not cost the rest of its batch."""
    changes = [change for entry in admission.shaped(Batch, payload).entry for change in entry.changes]
    for value in [admission.shaped(Value, change.value) for change in changes if change.field == "messages"]:
        for handle, items in ((_message, value.messages), (_status, value.statuses)):
            for item in items:
                try:
                    handle(services, value, item)
                except admission.Malformed:
                    log.warning("ignored a WhatsApp item of an unknown shape")


def _status(services: Services, value: Value, item: Any) -> None:
    status = admission.shaped(Status, item)
    if status.status == "failed":
        error = status.errors[0] if status.errors else Error()
        report = FailureReported(message=status.id, code=error.code, reason=shorten(error.title, 200))
        inbox.accept(services, REPORTS, report, id=status.id)


def _message(services: Services, value: Value, item: Any) -> None:
    message = admission.shaped(Message, item)
    if message.group_id:
        return
    ids = {message.phone, message.from_user_id} - {""}
    author = next((a for a in value.contacts if ids & {a.wa_id, a.user_id}), None) or Author()
    phone, user = message.phone or author.wa_id, message.from_user_id or author.user_id
    sender = Sender(account=_account(services, phone, user), name=author.profile.name)
    if arrival := _arrival(message, sender):
        number = value.metadata.phone_number_id or services.settings(WhatsAppSettings).whatsapp_phone_number_id
        arrival.route = {"phone": phone, "user": user, "number": number or ""}
        admission.admit(services, sender.account, arrival, id=message.id)


def _account(services: Services, phone: str, user: str) -> str:
    """The one that the settings name, or else the one that this user was first seen with."""
    spellings = []
    for id_ in (phone, user):
        with suppress(ValueError):
            spellings.append(f"whatsapp:{accounts.whatsapp_id(id_)}")
    if not spellings:
        raise admission.Malformed
    if named := next((account for account in people.named_accounts(services.settings) if account in spellings), None):
        return named
    known = Transaction(services.store).read(KnownAs, known_as_key(user)) if user else None
    return known.account if known else spellings[0]


def _arrival(message: Message, sender: Sender) -> Arrival | None:
    choice = message.interactive.button_reply or message.interactive.list_reply
    if command := (choice.id if choice else message.button.payload or message.button.text if message.button else ""):
        return Arrival(sender=sender, text=command, form="tap", id=message.context.id)
    if edit := message.edit:
        return Arrival(sender=sender, text=edit.message.words, form="edit", id=edit.original_message_id)
    arrival = Arrival(sender=sender, text=message.words, id=message.id, quotes=message.context.id)
    arrival.written_at = admission.moment(message.timestamp)
    arrival.forwarded = message.context.forwarded or message.context.frequently_forwarded
    if media := message.media:
        attachment = Attachment(
            kind="voice" if message.audio else "image" if message.image else kind_of(media.mime_type),
            ref=media.id,
            name=media.filename,
            media_type=media.mime_type,
        )
        arrival.attachments = [attachment]
    if advert := message.referral:
        arrival.quoted, arrival.outside = content.lines([advert.headline, advert.body, advert.source_url]), True
    if not (arrival.text or arrival.attachments):
        arrival.form = "unreadable"
    return None if message.type in _NOT_MESSAGES else arrival
