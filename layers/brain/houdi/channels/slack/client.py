"""Slack's Web API."""

import json
import math
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from html import escape
from typing import Any

from houdi.base.markdown import block
from houdi.base.services import Services
from houdi.base.transaction import Transaction
from houdi.channels import admission, content, symbols
from houdi.channels.http import COURTESY_SECONDS, FILE_SECONDS, Http, check_host
from houdi.channels.settings import SlackSettings
from houdi.channels.slack import thread
from houdi.channels.slack.content import Message
from houdi.channels.slack.updates import BOT, MESSAGE_ID, PARTIAL
from houdi.chats import markup
from houdi.chats.arrival import Arrival, Attachment
from houdi.chats.channel import Channel, SendLater, SendRefused, Stage
from houdi.chats.events import Reply
from houdi.chats.markup import Mark, Marks, Runs
from houdi.net.attempt import json_of, mapping
from houdi_common.limits import channels as limits
from houdi_common.ports import Json, Key, Put
from houdi_common.records import Record
from houdi_common.text import head_and_tail, shorten

_SECTION_CHARS = 3000
_MOST_BUTTONS = 25
_PASSING = ("ratelimited", "rate_limited", "internal_error", "service_unavailable", "request_timeout", "fatal_error")
_DOMAINS = ("slack.com", "slack-edge.com", "slack-files.com", "slack-gov.com")
_WORKING = "hourglass_flowing_sand"
_ENDINGS = {"done": "white_check_mark", "failed": "x"}
_NOT_OUR_CHANNEL = ("channel_not_found", "not_in_channel")
_THREAD_MESSAGES = 200
_MENTION, _MOST_NAMES = re.compile(r"(?<!\w)@([UW](?=[A-Z]*\d)[A-Z\d]{7,})\b"), 5


class Asker(Record):
    """Who last used the slash command in a direct conversation, for notices that carry no route."""

    user: str


class Client(Channel):
    def __init__(self, services: Services) -> None:
        self._settings = settings = services.settings(SlackSettings)
        self._http = Http(services, "Slack")
        self._store = services.store
        self._names: dict[str, str] = {}
        as_file = settings.slack_enable_file_snippet_fallback
        self.long_reply_chars: float = settings.slack_snippet_threshold_chars if as_file else math.inf

    def render(self, runs: Runs, reply: Reply) -> list[Json]:
        limit = min(self._settings.slack_reply_chunk_max_chars, _SECTION_CHARS if reply.buttons else 40_000)
        chunks = markup.split(runs, limit, lambda chunk: len(written(chunk)) / limit)
        messages: list[Json] = [{"text": written(chunk)} for chunk in chunks]
        if reply.buttons:
            messages[-1]["buttons"] = [
                {
                    "type": "button",
                    "text": {"type": "plain_text", "text": shorten(button.label, 75)},
                    "action_id": f"houdi-{place}",
                    "value": button.command,
                }
                for place, button in enumerate(reply.buttons[:_MOST_BUTTONS])
            ]
        return messages

    def send(self, chat: str, message: Json, route: Json) -> None:
        fields = {"text": message["text"], "unfurl_links": False, "unfurl_media": False}
        if buttons := message.get("buttons"):
            fields["blocks"] = [
                {"type": "section", "text": {"type": "mrkdwn", "text": message["text"], "verbatim": True}},
                {"type": "actions", "block_id": chat, "elements": buttons},
            ]
        if not ((url := route.get("response_url")) and self._respond(url, fields)):
            self._deliver(chat, route, lambda where: self._call("chat.postMessage", json=where | fields))

    def send_file(self, chat: str, name: str, data: bytes, route: Json) -> None:
        self._deliver(chat, route, partial(self._upload, name, data))

    def _deliver(self, chat: str, route: Json, send: Callable[[Json], object]) -> None:
        """`/houdi` works in a conversation between two people, where Houdi cannot post. It then writes to the asker."""
        try:
            send(_address(chat))
        except SendRefused as refusal:
            if refusal.code not in _NOT_OUR_CHANNEL:
                raise
            asker = Transaction(self._store).read(Asker, _asker_key(chat))
            if not (user := route.get("user") or (asker and asker.user)):
                raise
            send({"channel": user})

    def _upload(self, name: str, data: bytes, where: Json) -> None:
        if (channel := where.pop("channel")).startswith(("U", "W")):
            channel = mapping(self._call("conversations.open", data={"users": channel}).get("channel")).get("id")
        slot = self._call("files.getUploadURLExternal", data={"filename": name, "length": len(data)})
        if not self._http.request("POST", str(slot.get("upload_url")), seconds=FILE_SECONDS, content=data).is_success:
            raise SendLater("Slack no aceptó el contenido del archivo")
        files = json.dumps([{"id": slot.get("file_id"), "title": name}])
        self._call("files.completeUploadExternal", data={"files": files, "channel_id": channel, **where})

    def download(self, attachment: Attachment, limit: int) -> bytes:
        url = attachment.ref
        if "://" not in url:  # Events of shared channels give only the file's id.
            url = str(mapping(self._call("files.info", data={"file": url}).get("file")).get("url_private_download"))
        url = check_host(url, self._settings.slack_api_base_url, _DOMAINS)
        data, media_type = self._http.download(url, limit, self._authorization())
        if media_type.startswith("text/html") and "html" not in attachment.media_type:
            raise SendRefused("a la app de Slack le falta el permiso files:read")
        return data

    def complete(self, chat: str, arrival: Arrival, *, first: bool) -> None:
        user = arrival.sender.account.partition(":")[2]
        bot, is_partial = arrival.route.pop(BOT, ""), arrival.route.pop(PARTIAL, False)
        if arrival.group and not arrival.sender.name:
            arrival.sender.name = self._name_of(user)
        if arrival.form == "slash" and chat.startswith("slack:D"):
            self._store.commit([Put(_asker_key(chat), Asker(user=user).pack())])
        misses_messages = arrival.group and self._settings.slack_require_mention_in_channels
        if is_partial or (arrival.quotes and (first or misses_messages)):
            self._read_thread(chat, arrival, bot, first=first, is_partial=is_partial)
        if arrival.form == "message" and not arrival.text.startswith("/"):
            arrival.text = _MENTION.sub(lambda found: f"@{self._name_of(found[1])}", arrival.text, count=_MOST_NAMES)

    def _read_thread(self, chat: str, arrival: Arrival, bot: str, *, first: bool, is_partial: bool) -> None:
        """A message that starts no thread is given as a thread of one."""
        where = {"channel": chat.split(":")[1], "ts": arrival.quotes or arrival.id, "limit": _THREAD_MESSAGES}
        answer = self._courtesy("conversations.replies", where)
        messages = []
        for given in content.listed(answer.get("messages")):
            with suppress(admission.Malformed):
                messages.append(admission.shaped(Message, given))
        if is_partial and (whole := next((message for message in messages if message.ts == arrival.id), None)):
            whole.fill(arrival, bot)
        if arrival.quotes:
            thread.quote(thread.unseen(messages, arrival, bot, first=first), arrival)
        if arrival.quotes and first and not answer:
            arrival.quoted = content.lines([arrival.quoted, content.QUOTE_UNAVAILABLE])
        arrival.quoted = head_and_tail(arrival.quoted, limits.QUOTED_CHARS)

    def _name_of(self, user: str) -> str:
        if user not in self._names:
            found = mapping(self._courtesy("users.info", {"user": user}).get("user"))
            self._names[user] = shorten(" ".join(str(found.get("real_name") or user).split()), 64)
        return self._names[user]

    def show_live(self, chat: str, message: str, text: str) -> str:
        shown = {"text": written(markup.parse(block(text)))}
        if message:
            channel, _, ts = message.partition(":")
            self._courtesy("chat.update", shown | {"channel": channel, "ts": ts})
            return message
        sent = self._courtesy(
            "chat.postMessage", _address(chat) | shown | {"unfurl_links": False, "unfurl_media": False}
        )
        return f"{sent['channel']}:{sent['ts']}" if "channel" in sent and "ts" in sent else ""

    def show(self, chat: str, request: str, stage: Stage) -> None:
        if stage == "running" or not (self._settings.slack_enable_status_reactions and request.startswith(MESSAGE_ID)):
            return
        _, channel, ts = request.split(":", 2)
        where = {"channel": channel, "timestamp": ts}
        self._courtesy("reactions.add" if stage == "received" else "reactions.remove", where | {"name": _WORKING})
        if stage in _ENDINGS:
            self._courtesy("reactions.add", where | {"name": _ENDINGS[stage]})

    def _respond(self, url: str, fields: Json) -> bool:
        """False once the address is used up: it takes five messages, within half an hour."""
        kind = "ephemeral" if self._settings.slack_slash_ephemeral else "in_channel"
        try:
            check_host(url, self._settings.slack_api_base_url, _DOMAINS)
        except SendRefused:
            return False
        response = self._http.request("POST", url, json=fields | {"response_type": kind, "replace_original": False})
        return response.is_success and json_of(response).get("ok", True) is not False

    def _courtesy(self, method: str, fields: Json) -> Json:
        return mapping(self._http.courtesy(method, lambda: self._call(method, seconds=COURTESY_SECONDS, data=fields)))

    def _authorization(self) -> dict[str, str]:
        if not self._settings.slack_bot_token:
            raise SendRefused("falta SLACK_BOT_TOKEN")
        return {"Authorization": f"Bearer {self._settings.slack_bot_token}"}

    def _call(self, method: str, **body: Any) -> Json:
        headers = self._authorization() | (
            {"Content-Type": "application/json; charset=utf-8"} if "json" in body else {}
        )
        response = self._http.request("POST", self._settings.methods_url + method, headers=headers, **body)
        answer = json_of(response)
        if answer.get("ok"):
            return answer
        error = shorten(str(answer.get("error", response.status_code)), 200)
        raise SendLater(f"Slack: {error}") if error in _PASSING else SendRefused(f"Slack: {error}", error)


def written(runs: Runs) -> str:
    return markup.write(runs, _escape, _wrap)


def _escape(text: str, marks: Marks) -> str:
    return escape(symbols.defused(text, marks), quote=False)


def _wrap(mark: Mark, text: str) -> str:
    if mark.kind != "link":
        return symbols.wrap(mark, text)
    address = escape(mark.value, quote=False)
    return f"<{address}>" if text == address else f"<{address}|{' '.join(text.splitlines())}>"


def _asker_key(chat: str) -> Key:
    return Key(f"slack-asker#{chat}")


def _address(chat: str) -> Json:
    """What only one user may see goes to their direct messages, when it cannot be shown to them in place."""
    _, channel, *rest = chat.split(":")
    if rest and rest[0].startswith(("U", "W")):
        return {"channel": rest[0]}
    return {"channel": channel} | ({"thread_ts": rest[0]} if rest else {})
