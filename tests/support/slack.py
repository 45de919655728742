"""Slack's Web API and Socket Mode, as strict as Slack."""

import base64
import hashlib
import hmac
import html
import json
import re
import socket
import struct
from contextlib import suppress
from urllib.parse import urlencode

from tests.support.chats import FakeChat, fields_of
from tests.support.http import Response

TOKEN, APP_TOKEN, SECRET = "xoxb-slack-test", "xapp-slack-test", "slack-signing-secret"
BOT, USER, DIRECT = "UBOT", "UANA", "DANA"
_LINK = re.compile(r"<((?:https?://|mailto:)[^<>|\s]+)(?:\|([^<>\n]*))?>", re.IGNORECASE)


def error(name):
    return Response({"ok": False, "error": name})


def read(body):
    """The text and buttons of a message. Asserts Slack's limits, and that nothing in it pings anyone."""
    text, buttons = body["text"], {}
    assert text.strip() and len(text) <= 4000
    assert not re.search(r"<|&(?!(amp|lt|gt);)", _LINK.sub("", text)), text
    for block in body.get("blocks", []):
        if block["type"] == "section":
            assert 0 < len(block["text"]["text"]) <= 3000 and block["text"]["verbatim"]
        else:
            elements = block["elements"]
            assert len({e["action_id"] for e in elements}) == len(elements) <= 25 and len(block["block_id"]) <= 255
            assert all(len(e["text"]["text"]) <= 75 and len(e["value"]) <= 2000 for e in elements)
            buttons = {e["text"]["text"]: e["value"] for e in elements}
    return html.unescape(_LINK.sub(lambda link: f"{link[2]} ({link[1]})" if link[2] else link[1], text)), buttons


class FakeSlack(FakeChat):
    SEND = "chat.postMessage"

    def __init__(self):
        super().__init__()
        self.reactions = {}
        self.thread = []
        self.foreign = {"DOTROS"}
        """Conversations between other people."""
        self.responses_left = 5
        self.socket_url = None
        self.scopes = "chat:write,im:history,im:write,channels:history,files:read,files:write,commands"

    def variables(self):
        return {
            "SLACK_BOT_TOKEN": TOKEN,
            "SLACK_SIGNING_SECRET": SECRET,
            "SLACK_API_BASE_URL": self.url,
            "SLACK_ALLOWED_USER_IDS": USER,
        }

    def respond(self, request):
        _, area, name = request.path.split("/")
        token = request.headers.get("authorization", "").removeprefix("Bearer ")
        if area == "files":
            login = Response("<html>Sign in</html>", headers={"Content-Type": "text/html"})
            return self.failure("file") or (Response(self.files[name]) if token == TOKEN else login)
        if area == "upload":
            assert len(request.body) == self.files[name]
            self.files[name] = request.body
            return Response("OK")
        if area == "respond":
            self.responses_left -= 1
            if self.responses_left < 0:
                return Response("used_url", 404)
            return Response(self._chat_postMessage(channel=request.json["response_type"], **request.json))
        if token != (APP_TOKEN if name.startswith("apps.") else TOKEN):
            return error("invalid_auth")
        if name in self.missing:
            return error("missing_scope")
        method = getattr(self, "_" + name.replace(".", "_"))
        headers = {"X-OAuth-Scopes": self.scopes}
        return self.failure(name) or Response({"ok": True} | method(**fields_of(request)), headers=headers)

    def _auth_test(self):
        return {"user_id": BOT}

    def _chat_postMessage(self, channel, thread_ts=None, **body):
        if channel in self.foreign:
            return {"ok": False, "error": "channel_not_found"}
        text, buttons = read(body)
        return {"channel": channel, "ts": self.show(to=channel, text=text, thread=thread_ts, buttons=buttons, raw=body)}

    def _chat_update(self, channel, ts, **body):
        edited = next((shown for shown in self.shown if shown.id == ts), None)
        if edited is None:
            return {"ok": False, "error": "message_not_found"}
        edited.text = read(body)[0]
        return {"channel": channel, "ts": ts}

    def _files_getUploadURLExternal(self, filename, length):
        id_ = self.keep(int(length))
        return {"file_id": id_, "upload_url": f"{self.url}/upload/{id_}"}

    def _files_completeUploadExternal(self, files, channel_id, thread_ts=None):
        (file,) = json.loads(files)
        assert channel_id[0] in "CDG"
        if channel_id in self.foreign:
            return {"ok": False, "error": "channel_not_found"}
        self.show(to=channel_id, thread=thread_ts, file=(file["title"], self.files[file["id"]]))
        return {}

    def _conversations_open(self, users):
        return {"channel": {"id": "D" + users[1:]}}

    def _conversations_replies(self, channel, ts, limit):
        return {"messages": self.thread}

    def _users_info(self, user):
        return {"user": {"real_name": "Ana"}}

    def _reactions_add(self, channel, timestamp, name):
        self.reactions.setdefault(timestamp, []).append(name)
        return {}

    def _reactions_remove(self, channel, timestamp, name):
        if name not in self.reactions.get(timestamp, []):
            return {"ok": False, "error": "no_reaction"}
        self.reactions[timestamp].remove(name)
        return {}

    def _apps_connections_open(self, **_):
        return {"url": self.socket_url}

    def post(self, payload, *, secret=SECRET, age=0):
        kind, body = "application/json", payload
        if isinstance(payload, dict) and ("command" in payload or "payload" in payload):
            kind, body = "application/x-www-form-urlencoded", urlencode(payload).encode()
        body, stamp = body if isinstance(body, bytes) else json.dumps(body).encode(), str(int(self.world.now - age))
        signature = "v0=" + hmac.new(secret.encode(), f"v0:{stamp}:".encode() + body, "sha256").hexdigest()
        headers = {"x-slack-signature": signature, "x-slack-request-timestamp": stamp, "content-type": kind}
        return self.world.http("POST", "/webhook/slack", headers=headers, body=body)[0]

    def update(self, text="", *, user=USER, channel=DIRECT, **fields):
        event = {"type": "message", "user": str(user), "channel": channel, "ts": f"{next(self.ids)}.0001", "text": text}
        about = {"event_id": f"Ev{next(self.ids)}", "authorizations": [{"user_id": BOT}]}
        return {"type": "event_callback", **about, "event": event | fields}

    def say(self, text="", **options):
        return self.deliver(self.update(text, **options))

    def slash(self, text, *, user=USER, channel="CTEAM"):
        about = {"trigger_id": str(next(self.ids)), "response_url": f"{self.url}/respond/1"}
        return self.deliver({"command": "/houdi", "text": text, "user_id": user, "channel_id": channel, **about})

    def tap(self, message, label, *, user=USER):
        block = message.raw["blocks"][-1]["block_id"]
        payload = {
            "type": "block_actions",
            "user": {"id": user},
            "channel": {"id": block.split(":")[1]},
            "container": {"message_ts": message.id, "is_ephemeral": message.to == "ephemeral"},
            "response_url": f"{self.url}/respond/2",
            "actions": [{"block_id": block, "value": message.buttons[label], "action_ts": str(next(self.ids))}],
        }
        return self.deliver({"payload": json.dumps(payload)})

    def document(self, name, data, caption="", mimetype="text/plain", **options):
        file = {"name": name, "mimetype": mimetype, "url_private_download": f"{self.url}/files/{self.keep(data)}"}
        return self.say(caption, subtype="file_share", files=[file], **options)

    def photo(self, data, caption="", **options):
        return self.document("image.png", data, caption, "image/png", **options)

    def voice(self, data, **options):
        return self.document("audio_message.m4a", data, "", "audio/mp4", **options)


class FakeSocket:
    """Slack's end of one WebSocket at a time."""

    def __init__(self):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.settimeout(60)
        self.url = f"ws://127.0.0.1:{self._listener.getsockname()[1]}/link?ticket=1"
        self._opened = []

    def accept(self):
        """A client that was kept waiting has left, and calls again."""
        while True:
            with suppress(ConnectionError):
                if self._shake_hands():
                    return self.send({"type": "hello"})

    def _shake_hands(self):
        self._peer = self._listener.accept()[0]
        self._peer.settimeout(60)
        self._reader = self._peer.makefile("rb")
        self._opened += [self._peer, self._reader]
        head = b"".join(iter(self._reader.readline, b"\r\n"))
        key = re.search(rb"(?i)sec-websocket-key: *(\S+)", head)[1]
        proof = base64.b64encode(hashlib.sha1(key + b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11").digest())
        upgrade = b"HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        self._peer.sendall(upgrade + b"Sec-WebSocket-Accept: " + proof + b"\r\n\r\n")
        return self._reader.peek(1)  # Its first ping.

    def send(self, message):
        data = json.dumps(message).encode()
        size = bytes([len(data)]) if len(data) < 126 else b"\x7e" + struct.pack("!H", len(data))
        self._peer.sendall(b"\x81" + size + data)

    def receive(self):
        while True:
            kind, size = self._reader.read(2)
            size = struct.unpack("!H", self._reader.read(2))[0] if size & 127 == 126 else size & 127
            mask = self._reader.read(4)
            data = bytes(byte ^ mask[place % 4] for place, byte in enumerate(self._reader.read(size)))
            if kind & 15 == 1:
                return json.loads(data)

    def close(self):
        for opened in (*self._opened, self._listener):
            opened.close()
