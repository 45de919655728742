"""The Bot API. A chat is `telegram:ID`, and a topic `telegram:ID:THREAD`."""

import re
from collections.abc import Callable
from contextlib import suppress
from html import escape
from typing import Any
from urllib.parse import quote

from houdi.base.ids import shard
from houdi.base.services import Services
from houdi.channels.http import COURTESY_SECONDS, FILE_SECONDS, SEND_SECONDS, Http
from houdi.channels.settings import TelegramSettings
from houdi.channels.telegram import html, streaming
from houdi.chats import markup
from houdi.chats.arrival import Arrival, Attachment
from houdi.chats.channel import Channel, SendRefused, Stage
from houdi.chats.events import Reply
from houdi.chats.markup import Runs
from houdi.net.attempt import json_of, mapping
from houdi_common.limits import channels as limits
from houdi_common.ports import Json, TooLarge
from houdi_common.text import shorten

_PHOTO_BYTES = 10_000_000
_ROW_CHARS = 24
_ANY_BOT = r"\w*bot"


class Client(Channel):
    long_reply_chars: float = limits.LONG_REPLY_CHARS

    def __init__(self, services: Services) -> None:
        self._mask = services.settings.mask
        self._settings = services.settings(TelegramSettings)
        self._http = Http(services, "Telegram")
        self._username = ""

    def call(self, method: str, fields: Json, *, seconds: float = SEND_SECONDS, files: Json | None = None) -> Any:
        if not (token := self._settings.telegram_bot_token):
            raise SendRefused("falta TELEGRAM_BOT_TOKEN")
        url = f"{self._settings.telegram_api_base_url}/bot{token}/{method}"
        content = {"data": fields, "files": files} if files else {"json": fields}
        response = self._http.request("POST", url, seconds=seconds, **content)
        answer = json_of(response)
        if answer.get("ok"):
            return answer.get("result")
        if (moved := mapping(answer.get("parameters")).get("migrate_to_chat_id")) not in (None, fields.get("chat_id")):
            return self.call(method, fields | {"chat_id": moved}, seconds=seconds, files=files)
        reason = shorten(str(answer.get("description", response.status_code)), 200)
        if "thread not found" in reason and "message_thread_id" in fields:  # The topic was deleted.
            return self.call(method, _without(fields, "message_thread_id"), seconds=seconds, files=files)
        raise SendRefused(f"Telegram: {reason}", response.status_code)

    def courtesy(self, method: str, fields: Json) -> Any:
        return self._http.courtesy(method, lambda: self.call(method, fields, seconds=COURTESY_SECONDS))

    def render(self, runs: Runs, reply: Reply) -> list[Json]:
        messages: list[Json] = [{"text": html.html(c), "plain": markup.unmarked(c)} for c in html.chunks(runs)]
        if messages and (asked := reply.route.get("reply_to")):
            messages[0]["reply_parameters"] = {"message_id": asked, "allow_sending_without_reply": True}
        if reply.buttons:
            keys = [{"text": shorten(button.label, 64), "callback_data": button.command} for button in reply.buttons]
            per_row = 2 if all(len(button.label) <= _ROW_CHARS for button in reply.buttons) else 1
            rows = [keys[start : start + per_row] for start in range(0, len(keys), per_row)]
            messages[-1]["reply_markup"] = {"inline_keyboard": rows}
        return messages

    def send(self, chat: str, message: Json, route: Json) -> None:
        # With previews, Telegram would fetch any address that a misled model wrote.
        fields = address(chat) | _without(message, "plain") | {"link_preview_options": {"is_disabled": True}}
        try:
            self.call("sendMessage", fields | {"parse_mode": "HTML"})
        except SendRefused as refusal:
            if not re.search(r"(?i)entit|url", str(refusal)):
                raise
            self.call("sendMessage", fields | {"text": message["plain"]})

    def send_file(self, chat: str, name: str, data: bytes, route: Json) -> None:
        """A PNG, such as a chart, is shown in the chat, unless Telegram refuses it as a photo."""
        if data.startswith(b"\x89PNG") and len(data) <= _PHOTO_BYTES:
            with suppress(SendRefused):
                self.call("sendPhoto", address(chat), seconds=FILE_SECONDS, files={"photo": (name, data)})
                return
        self.call("sendDocument", address(chat), seconds=FILE_SECONDS, files={"document": (name, data)})

    def download(self, attachment: Attachment, limit: int) -> bytes:
        try:
            found = mapping(self.call("getFile", {"file_id": attachment.ref}))
        except SendRefused as refusal:
            if "too big" in str(refusal):
                raise SendRefused("Telegram no entrega a los bots archivos de más de 20 MB") from None
            raise
        if (found.get("file_size") or 0) > limit:
            raise TooLarge(f"over {limit} bytes")
        base, token = self._settings.telegram_api_base_url, self._settings.telegram_bot_token
        return self._http.download(f"{base}/file/bot{token}/{quote(str(found.get('file_path', '')))}", limit)[0]

    def complete(self, chat: str, arrival: Arrival, *, first: bool) -> None:
        if tap := arrival.route.pop("callback", None):
            self.courtesy("answerCallbackQuery", {"callback_query_id": tap})
        if not arrival.group or arrival.form == "tap" or "@" not in arrival.text:
            return
        self._username = self._username or str(mapping(self.courtesy("getMe", {})).get("username", ""))
        me = re.escape(self._username) or _ANY_BOT
        if command := re.match(r"\s*/\w+@(\w+)", arrival.text):
            arrival.addressed = bool(re.fullmatch(me, command[1], re.IGNORECASE))
        elif re.search(rf"(?i)(?<![\w.])@{me}\b", arrival.text):
            arrival.addressed = True
            arrival.text = re.sub(rf"(?i)^\s*@{me}\b[\s,:]*|\s+@{me}\s*$", "", arrival.text)

    def draft_writer(self, chat: str, draft: str) -> Callable[[str], None] | None:
        if not (re.fullmatch(r"telegram:\d+(:\d+)?", chat) and self._settings.telegram_drafts):
            return None
        fields = address(chat) | {"draft_id": shard(draft, 2**31 - 1) + 1}
        return streaming.writer(self._mask, lambda text: self.courtesy("sendMessageDraft", fields | {"text": text}))

    def show_live(self, chat: str, message: str, text: str) -> str:
        fields = {"text": f"<pre>{escape(text, quote=False)}</pre>", "parse_mode": "HTML"}
        if message:
            self.courtesy("editMessageText", {"chat_id": address(chat)["chat_id"], "message_id": int(message)} | fields)
            return message
        sent = self.courtesy("sendMessage", address(chat) | fields | {"disable_notification": True})
        return str(mapping(sent).get("message_id", ""))

    def show(self, chat: str, request: str, stage: Stage) -> None:
        if stage in ("received", "running"):
            self.courtesy("sendChatAction", address(chat) | {"action": "typing"})


def address(chat: str) -> Json:
    _, id_, *thread = chat.split(":")
    return {"chat_id": int(id_)} | ({"message_thread_id": int(thread[0])} if thread else {})


def _without(fields: Json, name: str) -> Json:
    return {key: value for key, value in fields.items() if key != name}
