"""Gmail and Google's OAuth on loopback. It keeps real MIME, and refuses what the real services refuse."""

import base64
import hashlib
import html
import json
import re
import shlex
from dataclasses import dataclass
from email import message_from_bytes, policy
from email.message import EmailMessage
from itertools import count
from urllib.parse import parse_qsl, urlencode

from tests.support.http import FakeServer, Response
from tests.support.world import START

ME = "yo@gmail.com"
CLIENT_ID, CLIENT_SECRET, REFRESH_TOKEN = "123.apps.googleusercontent.com", "client-secret-test", "1//refresh-test"
MODIFY, METADATA, READONLY = (f"https://www.googleapis.com/auth/gmail.{s}" for s in ("modify", "metadata", "readonly"))
ROOT = "/gmail/v1/users/me/"
LABELS = {"INBOX", "UNREAD", "STARRED", "IMPORTANT", "SENT", "DRAFT", "TRASH", "SPAM"}

# Each method as the discovery document names it: verb, path, query parameters, and the scopes of ours that allow it.
READ, WRITE = {MODIFY, READONLY, METADATA}, {MODIFY}
METHODS = {
    "getProfile": ("GET", "profile", set(), READ),
    "settings.sendAs.list": ("GET", "settings/sendAs", set(), {MODIFY, READONLY}),
    "messages.list": ("GET", "messages", {"q", "labelIds", "maxResults", "pageToken", "includeSpamTrash"}, READ),
    "messages.send": ("POST", "messages/send", set(), WRITE),
    "messages.get": ("GET", "messages/{id}", {"format"}, READ),
    "messages.modify": ("POST", "messages/{id}/modify", set(), WRITE),
    "messages.trash": ("POST", "messages/{id}/trash", set(), WRITE),
    "messages.untrash": ("POST", "messages/{id}/untrash", set(), WRITE),
    "messages.attachments.get": ("GET", "messages/{messageId}/attachments/{id}", set(), {MODIFY, READONLY}),
    "threads.get": ("GET", "threads/{id}", {"format"}, READ),
    "drafts.list": ("GET", "drafts", {"maxResults", "pageToken"}, {MODIFY, READONLY}),
    "drafts.create": ("POST", "drafts", set(), WRITE),
    "drafts.send": ("POST", "drafts/send", set(), WRITE),
    "drafts.get": ("GET", "drafts/{id}", {"format"}, {MODIFY, READONLY}),
    "drafts.delete": ("DELETE", "drafts/{id}", set(), WRITE),
}
UPLOADS = ("messages.send", "drafts.create", "drafts.send")


def error(status, message="Backend Error", reason="backendError", **headers):
    body = {"error": {"code": status, "message": message, "errors": [{"reason": reason, "message": message}]}}
    return Response(body, status, {name.replace("_", "-"): value for name, value in headers.items()})


class Refused(Exception):
    def __init__(self, status, message, reason="invalidArgument"):
        self.response = error(status, message, reason)


@dataclass
class Stored:
    id: str
    thread: str
    raw: bytes
    labels: set
    at: float

    @property
    def mime(self):
        return message_from_bytes(self.raw, policy=policy.default)

    @property
    def text(self):
        body = self.mime.get_body(("plain", "html"))
        return body.get_content().replace("\r\n", "\n") if body else ""

    @property
    def files(self):
        return {part.get_filename(): part.get_payload(decode=True) for part in self.mime.iter_attachments()}


def encoded(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


class FakeGmail(FakeServer):
    def __init__(self):
        super().__init__()
        self.messages, self.drafts, self.sent = {}, {}, []
        self.scope, self.refresh_tokens, self.access_tokens = MODIFY, {REFRESH_TOKEN}, set()
        self.page_size = 500
        self.display_name = ""
        self.exchanges = []
        """The method, the request's resource and the answer of each call that succeeded."""
        self.calls = []
        self._failures, self._codes, self._numbers = {}, {}, count(1)

    def variables(self):
        return {
            "ENABLE_GMAIL_ACCOUNT": "true",
            "GMAIL_CLIENT_ID": CLIENT_ID,
            "GMAIL_CLIENT_SECRET": CLIENT_SECRET,
            "GMAIL_REFRESH_TOKEN": REFRESH_TOKEN,
            "GMAIL_API_BASE_URL": self.url,
            "GOOGLE_OAUTH_BASE_URL": self.url,
        }

    def receive(self, subject="Hola", body="Texto", *, sender="Ana <ana@empresa.com>", kind="plain", **more):
        """`more`: `files`, `labels`, `thread`, `at`, `raw`, and any header."""
        files, labels = more.pop("files", {}), more.pop("labels", {"INBOX", "UNREAD"})
        thread, at, raw = more.pop("thread", None), more.pop("at", None), more.pop("raw", None)
        message = EmailMessage()
        headers = {"From": sender, "To": ME, "Subject": subject, "Message_ID": f"<m{next(self._numbers)}@empresa.com>"}
        for name, value in (headers | more).items():
            message[name.replace("_", "-")] = value
        message.set_content(body, subtype=kind)
        for name, data in files.items():
            message.add_attachment(data, "application", "pdf", filename=name)
        return self._store(raw or message.as_bytes(), labels, thread, at)

    def fail(self, method, *responses, after_doing_it=False):
        self._failures[method] = [(response, after_doing_it) for response in responses]

    def respond(self, request):
        try:
            if request.path == "/o/oauth2/v2/auth":
                return self._consent(request.query)
            method, ids = ("token", ()) if request.path == "/token" else self._route(request)
            self.calls.append(method)
            failure, after = self._failures[method].pop(0) if self._failures.get(method) else (None, True)
            answer = self._answer(method, ids, request) if after else None
            return failure or answer
        except Refused as refused:
            return refused.response

    def _route(self, request):
        for name, (verb, path, _, _) in METHODS.items():
            pattern = ("(?:/upload)?" if name in UPLOADS else "") + ROOT + re.sub(r"\{\w+\}", "([^/]+)", path)
            if verb == request.method and (found := re.fullmatch(pattern, request.path)):
                return name, found.groups()
        raise AssertionError(f"Gmail has no {request.method} {request.path}")

    def _answer(self, method, ids, request):
        if method == "token":
            return self._token(dict(parse_qsl(request.body.decode())))
        if request.headers.get("authorization", "").removeprefix("Bearer ") not in self.access_tokens:
            raise Refused(401, "Invalid Credentials", "authError")
        _, _, parameters, scopes = METHODS[method]
        assert request.query.keys() - {"uploadType"} <= parameters, request.query
        if self.scope not in scopes:
            raise Refused(403, "Request had insufficient authentication scopes.", "insufficientPermissions")
        if self.scope == METADATA and "q" in request.query:
            raise Refused(403, "Metadata scope does not support 'q' parameter", "forbidden")
        if self.scope == METADATA and request.query.get("format") in ("full", "raw"):
            raise Refused(403, "Metadata scope doesn't allow format FULL", "forbidden")
        request.resource = self._uploaded(method, request) if "/upload" in request.path else None
        if request.resource is None and request.body:
            if len(request.body) > 5_000_000:
                raise Refused(413, "Request Entity Too Large")
            request.resource = request.json
        answer = getattr(self, "_" + method.replace(".", "_"))(request, *ids)
        self.exchanges.append((method, request.resource, answer))
        return Response(b"", 204) if answer is None else Response(answer)

    def _consent(self, query):
        assert query["client_id"] == CLIENT_ID and query["response_type"] == "code"
        assert query["redirect_uri"].startswith("http://127.0.0.1:") and query["code_challenge_method"] == "S256"
        code = f"4/code-{next(self._numbers)}"
        self._codes[code] = query
        back = urlencode({"state": query["state"], "code": code, "scope": query["scope"]})
        return Response("", 302, {"Location": f"{query['redirect_uri']}/?{back}"})

    def _token(self, form):
        if (form.get("client_id"), form.get("client_secret")) != (CLIENT_ID, CLIENT_SECRET):
            return Response({"error": "invalid_client"}, 401)
        answer = {"access_token": f"ya29.{next(self._numbers)}", "expires_in": 3599, "scope": self.scope}
        if form["grant_type"] == "authorization_code":
            asked = self._codes.pop(form["code"], {})
            proof = encoded(hashlib.sha256(form["code_verifier"].encode()).digest())
            if (asked.get("code_challenge"), asked.get("redirect_uri")) != (proof, form["redirect_uri"]):
                return Response({"error": "invalid_grant"}, 400)
            if asked.get("access_type") == "offline":
                answer["refresh_token"] = f"1//fresh-{next(self._numbers)}"
                self.refresh_tokens.add(answer["refresh_token"])
        elif form["grant_type"] != "refresh_token" or form["refresh_token"] not in self.refresh_tokens:
            return Response({"error": "invalid_grant", "error_description": "Token has been expired or revoked."}, 400)
        self.access_tokens.add(answer["access_token"])
        return Response(answer)

    def _uploaded(self, method, request):
        assert request.query["uploadType"] == "multipart"
        boundary = re.fullmatch(r"multipart/related; boundary=(\w+)", request.headers["content-type"])[1].encode()
        _, metadata, media, ending = (b"\r\n" + request.body).split(b"\r\n--" + boundary)
        head, _, raw = media.partition(b"\r\n\r\n")
        assert ending == b"--" and b"message/rfc822" in head
        resource = json.loads(metadata.partition(b"\r\n\r\n")[2])
        (resource if method == "messages.send" else resource["message"])["raw"] = encoded(raw)
        return resource

    def _store(self, raw, labels, thread=None, at=None):
        number = next(self._numbers)
        id_ = f"19a{number:013x}"
        self.messages[id_] = Stored(id_, thread or id_, raw, set(labels), at or START - 3600 + number)
        return self.messages[id_]

    def _find(self, id_):
        if not re.fullmatch(r"[0-9a-f]{1,16}", id_):
            raise Refused(400, "Invalid id value")
        if id_ not in self.messages:
            raise Refused(404, "Requested entity was not found.", "notFound")
        return self.messages[id_]

    def _resource(self, stored, form="minimal"):
        resource = {"id": stored.id, "threadId": stored.thread, "internalDate": str(int(stored.at * 1000))}
        resource["snippet"] = html.escape(" ".join(re.sub(r"<[^>]*>", " ", stored.text[:2000]).split())[:100])
        if stored.labels:
            resource["labelIds"] = sorted(stored.labels)
        if form == "raw":
            resource["raw"] = encoded(stored.raw)
        elif form != "minimal":
            payload = self._part(stored.mime, count())
            resource["payload"] = payload if form == "full" else {k: payload[k] for k in ("mimeType", "headers")}
        return resource

    def _part(self, part, places):
        place, name = next(places), part.get_filename() or ""
        headers = [{"name": header, "value": str(value)} for header, value in part.items()]
        described = {"mimeType": part.get_content_type(), "filename": name, "headers": headers, "body": {"size": 0}}
        if part.is_multipart():
            return described | {"parts": [self._part(each, places) for each in part.get_payload()]}
        data = part.get_payload(decode=True)
        body = {"attachmentId": f"ANGj-{place}"} if name or len(data) > 100_000 else {"data": encoded(data)}
        return described | {"body": {"size": len(data), **body}}

    def _page(self, request, collection, items):
        start, size = int(request.query.get("pageToken", 0)), int(request.query.get("maxResults", 100))
        if size < 1:
            raise Refused(400, "Invalid maxResults")
        end = start + min(size, self.page_size)
        page = {collection: items[start:end], "nextPageToken": str(end) if end < len(items) else None}
        return {"resultSizeEstimate": len(items), **{name: value for name, value in page.items() if value}}

    def _matches(self, stored, term):
        operator, _, value = term.lower().rpartition(":")
        if operator in ("is", "in"):
            return value.upper() in stored.labels
        if operator in ("after", "before"):
            return (stored.at >= int(value)) == (operator == "after")
        if operator == "newer_than":
            return stored.at >= START - int(value.removesuffix("d")) * 86_400
        if operator == "has":
            return bool(stored.files)
        return value in (str(stored.mime[operator]) if operator else f"{stored.mime['subject']} {stored.text}").lower()

    def _getProfile(self, request):
        threads = {stored.thread for stored in self.messages.values()}
        return {"emailAddress": ME, "messagesTotal": len(self.messages), "threadsTotal": len(threads), "historyId": "1"}

    def _settings_sendAs_list(self, request):
        alias = {"sendAsEmail": "ventas@empresa.com", "displayName": "Ventas"}
        return {"sendAs": [alias, {"sendAsEmail": ME, "displayName": self.display_name, "isPrimary": True}]}

    def _messages_list(self, request):
        labels = {value for name, value in request.query_pairs if name == "labelIds"}
        hidden = set() if request.query.get("includeSpamTrash") == "true" else {"TRASH", "SPAM"}
        terms = shlex.split(request.query.get("q", ""))
        found = [
            {"id": stored.id, "threadId": stored.thread}
            for stored in sorted(self.messages.values(), key=lambda stored: -stored.at)
            if labels <= stored.labels and not hidden & stored.labels and all(self._matches(stored, t) for t in terms)
        ]
        return self._page(request, "messages", found)

    def _messages_get(self, request, id_):
        return self._resource(self._find(id_), request.query.get("format", "full"))

    def _messages_attachments_get(self, request, id_, attachment):
        data = list(self._find(id_).mime.walk())[int(attachment.removeprefix("ANGj-"))].get_payload(decode=True)
        return {"size": len(data), "data": encoded(data)}

    def _relabel(self, id_, add=(), remove=()):
        if not {*add, *remove} or not {*add, *remove} <= LABELS:
            raise Refused(400, "Invalid label")
        stored = self._find(id_)
        stored.labels = (stored.labels | set(add)) - set(remove)
        return self._resource(stored)

    def _messages_modify(self, request, id_):
        return self._relabel(id_, request.resource.get("addLabelIds", ()), request.resource.get("removeLabelIds", ()))

    def _messages_trash(self, request, id_):
        return self._relabel(id_, add=["TRASH"])

    def _messages_untrash(self, request, id_):
        return self._relabel(id_, remove=["TRASH"])

    def _threads_get(self, request, id_):
        stored = [each for each in self.messages.values() if each.thread == id_]
        if not stored:
            raise Refused(404, "Requested entity was not found.", "notFound")
        return {"id": id_, "messages": [self._resource(each, request.query.get("format", "full")) for each in stored]}

    def _accept(self, message, label):
        if not re.fullmatch(r"[\w-]+=*", message.get("raw", ""), re.ASCII):
            raise Refused(400, "'raw' RFC822 payload message string or uploading message via /upload/* URL required")
        raw = base64.urlsafe_b64decode(message["raw"] + "==")
        mime = message_from_bytes(raw, policy=policy.default)
        assert raw.isascii() and max(map(len, raw.splitlines())) <= 998 and not mime.defects
        people = [address for name in ("to", "cc", "bcc") if mime[name] for address in mime[name].addresses]
        if label == "SENT" and not (people and all(address.domain for address in people)):
            raise Refused(400, "Recipient address required")
        # A thread is joined only with its id, the reply headers and the same subject.
        joins = any(
            parent.thread == message.get("threadId")
            and mime["in-reply-to"]
            and parent.mime["message-id"] == str(mime["in-reply-to"]).strip()
            and parent.mime["message-id"] in str(mime["references"])
            and parent.mime["subject"].removeprefix("Re: ") == mime["subject"].removeprefix("Re: ")
            for parent in self.messages.values()
        )
        added = b"" if mime["from"] else f"From: {ME}\r\nMessage-ID: <s{next(self._numbers)}@gmail.com>\r\n".encode()
        return self._store(added + raw, {label}, message["threadId"] if joins else None)

    def _messages_send(self, request):
        self.sent.append(self._accept(request.resource, "SENT"))
        return self._resource(self.sent[-1])

    def _draft(self, id_):
        if id_ not in self.drafts:
            raise Refused(404, "Requested entity was not found.", "notFound")
        return self.drafts[id_]

    def _drafts_list(self, request):
        items = [{"id": id_, "message": {"id": d.id, "threadId": d.thread}} for id_, d in reversed(self.drafts.items())]
        return self._page(request, "drafts", items)

    def _drafts_create(self, request):
        id_ = f"r-{next(self._numbers)}000111222"
        self.drafts[id_] = self._accept(request.resource["message"], "DRAFT")
        return {"id": id_, "message": self._resource(self.drafts[id_])}

    def _drafts_get(self, request, id_):
        return {"id": id_, "message": self._resource(self._draft(id_), request.query.get("format", "full"))}

    def _drafts_delete(self, request, id_):
        del self.messages[self._draft(id_).id], self.drafts[id_]

    def _drafts_send(self, request):
        draft = self._draft(request.resource["id"])
        self.sent.append(self._accept(request.resource.get("message") or {"raw": encoded(draft.raw)}, "SENT"))
        self._drafts_delete(request, request.resource["id"])
        return self._resource(self.sent[-1])
