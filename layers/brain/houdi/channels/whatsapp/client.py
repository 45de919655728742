"""The Graph API. A chat is named as its account is: `whatsapp:NUMBER`, or `whatsapp:USER-ID`."""

import mimetypes
import re
from pathlib import PurePath
from typing import Any
from urllib.parse import quote

from houdi.base.services import Services
from houdi.base.transaction import Transaction
from houdi.channels import symbols
from houdi.channels.http import COURTESY_SECONDS, FILE_SECONDS, Http, check_host
from houdi.channels.settings import WhatsAppSettings
from houdi.channels.whatsapp import errors
from houdi.channels.whatsapp.contact import (
    TEMPLATE,
    WINDOW_SECONDS,
    Contact,
    Spelling,
    contact_key,
    spelling_key,
)
from houdi.chats import markup
from houdi.chats.arrival import Arrival, Attachment
from houdi.chats.channel import Channel, SendLater, SendRefused, Stage, Unreachable
from houdi.chats.events import Button, Reply
from houdi.chats.markup import Mark, Runs
from houdi.chats.parts import CHOOSE
from houdi.net.attempt import json_of, mapping
from houdi.roster import accounts
from houdi_common.limits import channels as limits
from houdi_common.ports import Json, Put, TooLarge
from houdi_common.text import shorten

_PRODUCT = {"messaging_product": "whatsapp"}
_BODY_CHARS = 1024
_IMAGE_BYTES = 5_000_000
_MARKS = re.compile(r"[*~`]|\b_+|_+\b")
_MEDIA_DOMAINS = ("fbsbx.com", "facebook.com", "whatsapp.net", "fbcdn.net")
_OFFICE = "application/vnd.openxmlformats-officedocument."
_TYPES = {
    ".pdf": "application/pdf",
    ".doc": "application/msword",
    ".xls": "application/vnd.ms-excel",
    ".ppt": "application/vnd.ms-powerpoint",
    ".docx": f"{_OFFICE}wordprocessingml.document",
    ".xlsx": f"{_OFFICE}spreadsheetml.sheet",
    ".pptx": f"{_OFFICE}presentationml.presentation",
}


class Client(Channel):
    long_reply_chars: float = limits.LONG_REPLY_CHARS

    def __init__(self, services: Services) -> None:
        self._services, self._settings = services, services.settings(WhatsAppSettings)
        self._http = Http(services, "WhatsApp")

    def render(self, runs: Runs, reply: Reply) -> list[Json]:
        if reply.route.get(TEMPLATE):
            return [self._template(markup.text_of(runs))]
        limit = self._settings.whatsapp_reply_chunk_max_chars
        texts = [written(chunk) for chunk in markup.split(runs, limit, lambda chunk: len(written(chunk)) / limit)]
        buttons = list({button.command: button for button in reply.buttons}.values())
        body = texts.pop() if buttons and texts and len(texts[-1]) <= _BODY_CHARS else CHOOSE
        messages: list[Json] = [{"type": "text", "text": {"body": text, "preview_url": False}} for text in texts]
        for start in range(0, len(buttons), 10):
            interactive = _choices(buttons[start : start + 10]) | {"body": {"text": CHOOSE if start else body}}
            messages.append({"type": "interactive", "interactive": interactive})
        return messages

    def send(self, chat: str, message: Json, route: Json) -> str | None:
        """Only an answer from the webhook, to a message that it did not accept, has the contact in its route."""
        contact = Contact(**route) if "number" in route else self._contact(chat)
        if message["type"] != "template":
            self._check_window(contact)
            return self._post(chat, contact, message)
        try:
            return self._post(chat, contact, message)
        except SendRefused as refusal:
            raise Unreachable(str(refusal), refusal.code) from None

    def send_file(self, chat: str, name: str, data: bytes, route: Json) -> str | None:
        contact, media_type = self._contact(chat), _media_type(name, data)
        self._check_window(contact)
        form = {"data": _PRODUCT | {"type": media_type}, "files": {"file": (name, data, media_type)}}
        media = self._call("POST", f"{self._number(contact)}/media", seconds=FILE_SECONDS, **form).get("id")
        if media_type.startswith("image/") and len(data) <= _IMAGE_BYTES:
            return self._post(chat, contact, {"type": "image", "image": {"id": media}})
        return self._post(chat, contact, {"type": "document", "document": {"id": media, "filename": name}})

    def download(self, attachment: Attachment, limit: int) -> bytes:
        found = self._call("GET", quote(attachment.ref, safe=""))
        if str(size := found.get("file_size")).isdecimal() and int(str(size)) > limit:
            raise TooLarge(f"over {limit} bytes")
        url = check_host(str(found.get("url")), self._settings.whatsapp_api_base_url, _MEDIA_DOMAINS)
        return self._http.download(url, limit, self._authorization())[0]

    def complete(self, chat: str, arrival: Arrival, *, first: bool) -> None:
        """Marks it as read and shows typing, which lasts for 25 seconds or until the reply."""
        if arrival.form == "message":
            read = _PRODUCT | {"status": "read", "message_id": arrival.id, "typing_indicator": {"type": "text"}}
            contact = Contact(**arrival.route)
            self._http.courtesy(
                "typing",
                lambda: self._call("POST", f"{self._number(contact)}/messages", seconds=COURTESY_SECONDS, json=read),
            )

    def show(self, chat: str, request: str, stage: Stage) -> None:
        """`complete` has done all that WhatsApp allows."""

    def _contact(self, chat: str) -> Contact:
        records, id_ = Transaction(self._services.store), chat.partition(":")[2]
        records.fetch([contact_key(chat), spelling_key(chat)])
        unseen = Contact(phone=id_) if accounts.is_phone(id_) else Contact(user=id_)
        contact, spelling = (
            records.read(Contact, contact_key(chat)) or unseen,
            records.read(Spelling, spelling_key(chat)),
        )
        if spelling and spelling.phone == accounts.other_spelling(contact.phone):
            contact.phone = spelling.phone
        return contact

    def _check_window(self, contact: Contact) -> None:
        if contact.wrote_at and self._services.clock() - contact.wrote_at >= WINDOW_SECONDS:
            raise Unreachable("pasaron más de 24 horas desde su último mensaje")

    def _post(self, chat: str, contact: Contact, message: Json) -> str | None:
        def post(recipient: Json) -> str | None:
            body = _PRODUCT | {"recipient_type": "individual"} | recipient | message
            sent = self._call("POST", f"{self._number(contact)}/messages", json=body).get("messages")
            return mapping(sent[0]).get("id") if sent and isinstance(sent, list) else None

        try:
            return post({"to": contact.phone} if contact.phone else {"recipient": contact.user})
        except SendRefused as refusal:
            if refusal.code != errors.NOT_ALLOWED_RECIPIENT or not (other := accounts.other_spelling(contact.phone)):
                raise
        id_ = post({"to": other})
        self._services.store.commit([Put(spelling_key(chat), Spelling(phone=other).pack())])
        return id_

    def _number(self, contact: Contact) -> str:
        if number := self._settings.whatsapp_phone_number_id or contact.number:
            return quote(number, safe="")
        raise SendRefused("falta WHATSAPP_PHONE_NUMBER_ID")

    def _authorization(self) -> dict[str, str]:
        if not self._settings.whatsapp_access_token:
            raise SendRefused("falta WHATSAPP_ACCESS_TOKEN")
        return {"Authorization": f"Bearer {self._settings.whatsapp_access_token}"}

    def _call(self, method: str, path: str, **content: Any) -> Json:
        url = f"{self._settings.whatsapp_api_base_url}/{self._settings.whatsapp_graph_api_version}/{path}"
        response = self._http.request(method, url, headers=self._authorization(), **content)
        error = mapping(json_of(response).get("error"))
        if response.is_success and not error:
            return json_of(response)
        code = error.get("code", response.status_code)
        reason = errors.explained(code, mapping(error.get("error_data")).get("details") or error.get("message", ""))
        if code in errors.PASSING:
            raise SendLater(reason, errors.PASSING[code])
        raise (Unreachable if code in (errors.WINDOW_CLOSED, errors.UNPAID) else SendRefused)(reason, code)

    def _template(self, text: str) -> Json:
        template = {
            "name": self._settings.whatsapp_template_name,
            "language": {"policy": "deterministic", "code": self._settings.whatsapp_template_language},
            "components": [{"type": "body", "parameters": [{"type": "text", "text": " ".join(text.split())}]}],
        }
        return {"type": "template", "template": template}


def written(runs: Runs) -> str:
    return markup.write(runs, symbols.defused, _wrap)


def _wrap(mark: Mark, text: str) -> str:
    return markup.spelled_out(mark, text) if mark.kind == "link" else symbols.wrap(mark, text)


def _title(button: Button) -> str:
    """Meta refuses a title with formatting in it."""
    return " ".join(_MARKS.sub("", button.label).split()) or "Opción"


def _choices(buttons: list[Button]) -> Json:
    """Buttons if they fit and can be told apart, and otherwise a list."""
    labels = {_title(button) for button in buttons}
    if len(labels) == len(buttons) <= 3 and max(map(len, labels)) <= 20:
        replies = [{"type": "reply", "reply": {"id": button.command, "title": _title(button)}} for button in buttons]
        return {"type": "button", "action": {"buttons": replies}}
    rows = [
        {"id": button.command, "title": shorten(_title(button), 24)}
        | ({"description": shorten(button.label, 72)} if shorten(_title(button), 24) != button.label else {})
        for button in buttons
    ]
    return {"type": "list", "action": {"button": "Ver opciones", "sections": [{"title": "Opciones", "rows": rows}]}}


def _media_type(name: str, data: bytes) -> str:
    """Meta takes few types. Any text, such as CSV or Markdown, goes as plain text under its own name."""
    guessed = mimetypes.guess_type(name)[0] or "application/octet-stream"
    if known := _TYPES.get(PurePath(name).suffix.lower()):
        return known
    is_media = guessed in ("image/jpeg", "image/png") or guessed.startswith(("audio/", "video/"))
    is_text = b"\0" not in data[:8192] or data[:2] in (b"\xff\xfe", b"\xfe\xff")
    return "text/plain" if is_text and not is_media else guessed
