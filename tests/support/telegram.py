"""The Bot API, as strict as Telegram."""

import html
import json
import re
import time

from tests.support import specs
from tests.support.chats import FakeChat, fields_of
from tests.support.http import Response

BOT_ID, BOT_NAME, SECRET = 777, "houdi_bot", "telegram-webhook-secret"
TOKEN = f"{BOT_ID}:telegram-test-token"
_TAG = re.compile(r'<(/?)(b|i|s|u|code|pre|blockquote|a)(?: (?:href|class)="[^"<>]*")?>')


class Refused(Exception):
    pass


def error(status, description, **parameters):
    return Response({"ok": False, "error_code": status, "description": description, "parameters": parameters}, status)


def visible_text(text, parse_mode="HTML"):
    if len(text.encode()) > 32_768:
        raise Refused("message is too long")
    if parse_mode:
        opened = []
        for closing, tag in _TAG.findall(text):
            if not closing and (tag in opened or "code" in opened or ("pre" in opened and tag != "code")):
                raise Refused("can't parse entities: entities can't be nested")
            if not closing:
                opened.append(tag)
            elif not opened or opened.pop() != tag:
                raise Refused("can't parse entities: Unmatched end tag")
        text = _TAG.sub("", text)
        if opened or re.search(r"[<>]|&(?!(amp|lt|gt|quot);)", text):
            raise Refused("can't parse entities: Unsupported start tag")
        text = html.unescape(text)
    if not 0 < len(text.strip()) <= 4096:
        raise Refused("message is too long" if text.strip() else "message text is empty")
    return text


class FakeTelegram(FakeChat):
    SEND = "sendMessage"

    def __init__(self):
        super().__init__()
        self.calls = []
        self.queued = []

    def variables(self):
        return {"TELEGRAM_BOT_TOKEN": TOKEN, "TELEGRAM_WEBHOOK_SECRET": SECRET, "TELEGRAM_API_BASE_URL": self.url}

    def called(self, method):
        return [fields for name, fields in self.calls if name == method]

    def respond(self, request):
        if request.path.startswith(f"/file/bot{TOKEN}/"):
            return self.failure("file") or Response(self.files[request.path.rpartition("/")[2]])
        prefix, _, method = request.path.rpartition("/")
        if prefix != f"/bot{TOKEN}":
            return error(401, "Unauthorized")
        fields = fields_of(request)
        specs.check_telegram(method, fields, is_form=method in ("sendDocument", "sendPhoto"))
        self.calls.append((method, fields))
        if method in self.missing:
            return error(404, "Not Found")
        try:
            return self.failure(method) or Response({"ok": True, "result": getattr(self, f"_{method}")(**fields)})
        except Refused as refusal:
            return error(400, f"Bad Request: {refusal}")

    def _sendMessage(self, chat_id, text, parse_mode=None, message_thread_id=None, reply_markup=None, **rest):
        keys = [key for row in (reply_markup or {}).get("inline_keyboard", []) for key in row]
        if not all(1 <= len(key["callback_data"].encode()) <= 64 for key in keys):
            raise Refused("BUTTON_DATA_INVALID")
        buttons = {key["text"]: key["callback_data"] for key in keys}
        shown, raw = visible_text(text, parse_mode), {"text": text, **rest}
        id_ = self.show(to=str(chat_id), text=shown, thread=message_thread_id, buttons=buttons, raw=raw)
        return {"message_id": int(id_)}

    def _editMessageText(self, chat_id, message_id, text, parse_mode=None):
        edited = next((shown for shown in self.shown if (shown.id, shown.to) == (str(message_id), str(chat_id))), None)
        if edited is None or edited.text == visible_text(text, parse_mode):
            raise Refused("message is not modified" if edited else "message to edit not found")
        edited.text = visible_text(text, parse_mode)
        return {"message_id": message_id}

    def _sendDocument(self, chat_id, document, message_thread_id=None):
        if not document[1]:
            raise Refused("file must be non-empty")
        return {"message_id": int(self.show(to=chat_id, file=document[:2], thread=message_thread_id))}

    def _sendPhoto(self, chat_id, photo, message_thread_id=None):
        if len(photo[1]) > 10_000_000 or not photo[1].startswith((b"\x89PNG", b"\xff\xd8")):
            raise Refused("IMAGE_PROCESS_FAILED")
        return self._sendDocument(chat_id, photo, message_thread_id)

    def _sendMessageDraft(self, chat_id, draft_id, text, message_thread_id=None):
        assert chat_id > 0 and draft_id and len(text) <= 4096
        return True

    def _sendChatAction(self, chat_id, action, message_thread_id=None):
        return True

    def _answerCallbackQuery(self, callback_query_id):
        return True

    def _setMyCommands(self, commands):
        assert len(commands) <= 100
        assert all(
            re.fullmatch(r"[a-z0-9_]{1,32}", c["command"]) and 0 < len(c["description"]) <= 256 for c in commands
        )
        return True

    def _getMe(self):
        return {"id": BOT_ID, "is_bot": True, "username": BOT_NAME}

    def _getWebhookInfo(self):
        return {"url": "", "pending_update_count": 0}

    def _getFile(self, file_id):
        if len(self.files[file_id]) > 20 * 2**20:
            raise Refused("file is too big")
        return {"file_id": file_id, "file_path": f"documents/{file_id}"}

    def _getUpdates(self, timeout, allowed_updates, offset=0):
        for update in [update for update in self.queued if update["update_id"] < offset]:
            self.queued.remove(update)
        give_up = time.monotonic() + 0.2
        while not self.queued and time.monotonic() < give_up:
            time.sleep(0.005)
        return self.queued[:100]

    def post(self, payload, *, secret=SECRET):
        body = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        headers = {"x-telegram-bot-api-secret-token": secret, "content-type": "application/json"}
        return self.world.http("POST", "/webhook/telegram", headers=headers, body=body)[0]

    def update(self, text=None, *, user=42, chat=None, kind="message", **fields):
        message = {
            "message_id": next(self.ids),
            "date": 1_800_000_000,
            "from": {"id": user, "is_bot": False, "first_name": "Ana"},
            "chat": {"id": chat or user, "type": "supergroup" if chat else "private"},
            **({"text": text} if text else {}),
            **fields,
        }
        return {"update_id": next(self.ids), kind: message}

    def say(self, text=None, **options):
        return self.deliver(self.update(text, **options))

    def tap(self, message, label, *, user=42):
        where = {"message_id": int(message.id), "chat": {"id": int(message.to)}}
        where |= {"is_topic_message": True, "message_thread_id": message.thread} if message.thread else {}
        tap = {"id": str(next(self.ids)), "from": {"id": user}, "message": where, "data": message.buttons[label]}
        return self.deliver({"update_id": next(self.ids), "callback_query": tap})

    def sizes(self, data):
        return [{"file_id": self.keep(b"thumbnail"), "width": 90}, {"file_id": self.keep(data), "width": 1280}]

    def photo(self, data, caption="", **options):
        return self.say(photo=self.sizes(data), caption=caption, **options)

    def voice(self, data, **options):
        return self.say(voice={"file_id": self.keep(data), "mime_type": "audio/ogg"}, **options)

    def document(self, name, data, caption="", **options):
        return self.say(document={"file_id": self.keep(data), "file_name": name}, caption=caption, **options)
