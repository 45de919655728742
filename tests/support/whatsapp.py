"""The WhatsApp Cloud API, as strict as Meta."""

import hmac
import json
import re

from tests.support import specs
from tests.support.chats import FakeChat, fields_of
from tests.support.http import Response

TOKEN, SECRET, VERIFY, NUMBER = "whatsapp-test-token", "whatsapp-app-secret", "verify-me-please", "1122334455"
ACCOUNT, APP, METAS_APP = "5566778899", "2233", "2202427980234937"
PHONE = "5491122334455"
_UPLOADS = r"text/plain|image/(jpeg|png)|audio/.+|video/.+|application/(pdf|msword|vnd\.(ms-|openxml).+)"


def error(code, status=400):
    return Response({"error": {"message": f"(#{code})", "type": "OAuthException", "code": code}}, status)


def read(body):
    """The text and buttons of a message. Asserts Meta's limits."""
    if body["type"] == "text":
        assert body["text"]["body"].strip() and len(body["text"]["body"]) <= 4096
        return body["text"]["body"], {}
    if body["type"] == "template":
        (parameter,) = body["template"]["components"][0]["parameters"]
        assert len(parameter["text"]) <= 1024 and not re.search(r"[\n\t]| {5}", parameter["text"])
        return parameter["text"], {}
    interactive = body["interactive"]
    assert 0 < len(interactive["body"]["text"]) <= 1024
    if interactive["type"] == "button":
        choices = [button["reply"] for button in interactive["action"]["buttons"]]
        assert len({c["title"] for c in choices}) == len(choices) <= 3 and all(len(c["title"]) <= 20 for c in choices)
    else:
        choices = [row for section in interactive["action"]["sections"] for row in section["rows"]]
        assert len(choices) <= 10 and all(
            len(c["title"]) <= 24 and len(c.get("description", "")) <= 72 for c in choices
        )
    assert len({c["id"] for c in choices}) == len(choices) and all(len(c["id"]) <= 200 for c in choices)
    return interactive["body"]["text"], {choice["title"]: choice["id"] for choice in choices}


class FakeWhatsApp(FakeChat):
    SEND = "messages"

    def __init__(self):
        super().__init__()
        self.wrote_at = None
        self.test_recipients = None
        """A test number reaches only these."""
        self.typing = []
        self.subscribed = {METAS_APP, APP}
        """Without our app, the webhook gets nothing."""

    def variables(self):
        return {
            "WHATSAPP_ACCESS_TOKEN": TOKEN,
            "WHATSAPP_APP_SECRET": SECRET,
            "WHATSAPP_VERIFY_TOKEN": VERIFY,
            "WHATSAPP_API_BASE_URL": self.url,
            "WHATSAPP_ALLOWED_FROM": "+54 11 2233-4455",
        }

    def respond(self, request):
        if request.headers.get("authorization") != f"Bearer {TOKEN}":
            return error(190, 401)
        _, version, id_, *edge = request.path.split("/")
        if version == "download":
            return self.failure("file") or Response(self.files[id_])
        assert re.fullmatch(r"v\d+\.0", version)
        if edge == ["subscribed_apps"]:
            return self._subscriptions(request.method) if id_ == ACCOUNT else error(100)
        if not edge and id_ not in self.files:
            known = {"app": APP, "me": "1", NUMBER: NUMBER}
            return Response({"id": known[id_]}) if id_ in known else error(100)
        if not edge:
            return Response({"url": f"{self.url}/download/{id_}", "file_size": len(self.files[id_])})
        body = fields_of(request)
        assert id_ == NUMBER and body["messaging_product"] == "whatsapp"
        if body.get("status") == "read":
            self.typing.append(body["message_id"])
            return error(100) if self.missing else Response({"success": True})
        if failure := self.failure(edge[0]):
            return failure
        if edge == ["media"]:
            is_known = re.fullmatch(_UPLOADS, body["type"]) and body["file"][2] == body["type"]
            return Response({"id": self.keep(body["file"][1])}) if is_known else error(100)
        return self._send(body)

    def _subscriptions(self, method):
        if method == "POST":
            self.subscribed.add(APP)
            return Response({"success": True})
        return Response({"data": [{"whatsapp_business_api_data": {"id": app}} for app in self.subscribed]})

    def _send(self, body):
        specs.check_whatsapp(body)
        assert ("to" in body) != ("recipient" in body) and body.get("to", "1").isdecimal()
        to, kind = body.get("to") or body["recipient"], body["type"]
        if self.test_recipients is not None and to not in self.test_recipients:
            return error(131030)
        if kind != "template" and (self.wrote_at is None or self.world.now - self.wrote_at >= 86_400):
            return error(131047)
        if kind in ("document", "image"):
            id_ = self.show(to=to, file=(body[kind].get("filename"), self.files[body[kind]["id"]]), raw=body)
        else:
            text, buttons = read(body)
            if any(re.search(r"([*_~`])\S.*\1", title) for title in buttons):
                return error(131009)
            id_ = self.show(to=to, text=text, buttons=buttons, raw=body)
        return Response({"messages": [{"id": f"wamid.{id_}"}]})

    def post(self, payload, *, secret=SECRET):
        body = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        headers = {"x-hub-signature-256": "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()}
        return self.world.http("POST", "/webhook/whatsapp", headers=headers, body=body)[0]

    def batch(self, **value):
        change = {"field": "messages", "value": {"metadata": {"phone_number_id": NUMBER}, **value}}
        return {"object": "whatsapp_business_account", "entry": [{"id": "1", "changes": [change]}]}

    def message(self, text=None, *, user=PHONE, **fields):
        self.wrote_at = self.world.now
        content = {"type": "text", "text": {"body": text}} if text else {}
        sender = {"from": str(user)} if user else {}
        return {"id": f"wamid.{next(self.ids)}", "timestamp": str(int(self.world.now)), **sender, **content, **fields}

    def update(self, text=None, **options):
        return self.batch(messages=[self.message(text, **options)])

    def say(self, text=None, **options):
        return self.deliver(self.update(text, **options))

    def report_failure(self, message, code):
        status = {"id": f"wamid.{message.id}", "status": "failed", "errors": [{"code": code, "title": "Failed"}]}
        return self.deliver(self.batch(statuses=[status]))

    def tap(self, message, label, **options):
        choice = {"type": "button_reply", "button_reply": {"id": message.buttons[label], "title": label}}
        return self.say(type="interactive", interactive=choice, context={"id": f"wamid.{message.id}"}, **options)

    def photo(self, data, caption="", **options):
        return self.say(type="image", image={"id": self.keep(data), "caption": caption}, **options)

    def voice(self, data, **options):
        audio = {"id": self.keep(data), "mime_type": "audio/ogg; codecs=opus", "voice": True}
        return self.say(type="audio", audio=audio, **options)

    def document(self, name, data, caption="", **options):
        document = {"id": self.keep(data), "filename": name, "caption": caption}
        return self.say(type="document", document=document, **options)
