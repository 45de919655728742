"""What setting up talks to: the part of Telegram that it uses, the providers' lists of models, and Docker's ping."""

import re

from tests.support.http import FakeServer, Response
from tests.support.wire import NO_WORKSPACE

BOT_TOKEN, MODEL_KEY = "123456789:token-of-a-test-bot", "sk-key-of-a-test-account"


def _refusal(status, description):
    return Response({"ok": False, "error_code": status, "description": description}, status)


class FakeProviders(FakeServer):
    def __init__(self):
        super().__init__()
        self.webhook = {}
        self.webhook_trouble = {}
        self.updates = []
        self.sent = []
        self.models = ["gpt-6-luna", "claude-sonnet-5-5", "models/gemini-3.5-flash-lite"]
        self.workspace = None
        """Set for an Anthropic key that is not tied to one."""
        self._chats = set()
        self._update_id = 0

    def addresses(self):
        return {
            "TELEGRAM_API_BASE_URL": self.url,
            "OPENAI_BASE_URL": f"{self.url}/openai",
            "ANTHROPIC_BASE_URL": f"{self.url}/anthropic",
            "GOOGLE_GEMINI_BASE_URL": f"{self.url}/gemini",
            "SLACK_API_BASE_URL": f"{self.url}/slack",
            "WHATSAPP_API_BASE_URL": f"{self.url}/meta",
        }

    def writes(self, user, text, kind="private"):
        self._update_id += 1
        self._chats.add(user)
        message = {"from": {"id": user, "first_name": "Ana"}, "chat": {"id": user, "type": kind}, "text": text}
        self.updates.append({"update_id": self._update_id, "message": message})

    def respond(self, request):
        headers, bearer = request.headers, request.headers.get("authorization", "").removeprefix("Bearer ")
        listing = Response({"data": [{"id": name} for name in self.models]})
        if bot := re.fullmatch(r"/bot([^/]+)/(\w+)", request.path):
            return self._bot(bot[2], request.json) if bot[1] == BOT_TOKEN else _refusal(401, "Unauthorized")
        match request.path:
            case "/openai/models":
                return listing if bearer == MODEL_KEY else Response({"error": {}}, 401)
            case "/anthropic/v1/models":
                assert headers["anthropic-version"]
                if self.workspace not in (None, headers.get("anthropic-workspace-id")):
                    return Response({"error": {"message": NO_WORKSPACE}}, 400)
                return listing if headers["x-api-key"].endswith(MODEL_KEY[3:]) else Response({"error": {}}, 401)
            case "/gemini/v1beta/models" if headers["x-goog-api-key"].removeprefix("AQ.") != MODEL_KEY:
                return Response({"error": {"message": "API key not valid."}}, 400)
            case "/gemini/v1beta/models":
                return Response({"models": [{"name": name} for name in self.models]})
            case "/slack/api/auth.test":
                return Response({"ok": True} if bearer == MODEL_KEY else {"ok": False, "error": "invalid_auth"})
            case path if path.startswith("/meta/"):
                return Response({"id": "1"}) if bearer == MODEL_KEY else Response({"error": {"code": 190}}, 400)
            case path if path.endswith(("/version", "/_ping")):
                return Response({"ApiVersion": "1.44"})
        return super().respond(request)

    def _bot(self, method, fields):
        result = True
        if method == "getMe":
            result = {"id": 123456789, "username": "prueba_bot"}
        elif method == "getWebhookInfo":
            result = {"url": self.webhook.get("url", ""), "pending_update_count": 0, **self.webhook_trouble}
        elif method == "setWebhook":
            if not (fields["url"].startswith("https://") and re.fullmatch(r"[\w-]{1,256}", fields["secret_token"])):
                return _refusal(400, "Bad Request: bad webhook")
            self.webhook = fields
        elif method == "deleteWebhook":
            self.webhook = {}
        elif method == "getUpdates":
            if self.webhook:
                return _refusal(409, "Conflict: can't use getUpdates method while webhook is active")
            while self.updates and self.updates[0]["update_id"] < fields.get("offset", 0):
                self.updates.pop(0)
            result = list(self.updates)
        elif method == "sendMessage" and fields["chat_id"] in self._chats:
            self.sent.append(fields)
        else:
            return _refusal(400, "Bad Request: chat not found")
        return Response({"ok": True, "result": result})
