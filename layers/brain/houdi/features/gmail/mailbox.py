"""Reading the mailbox: pages of messages, threads and drafts, with what a metadata-only scope still allows."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from houdi.base.errors import Refusal
from houdi.features.gmail.api import Gmail, MetadataOnly, NotFound
from houdi.features.gmail.mail import Mail, from_base64
from houdi_common.limits import gmail as limits
from houdi_common.ports import Json

_AT_ONCE = 5
"""Gmail answers 429 to many simultaneous requests of one account."""
_LABELS = {
    "is:unread": "UNREAD",
    "is:starred": "STARRED",
    "is:important": "IMPORTANT",
    "in:inbox": "INBOX",
    "in:sent": "SENT",
    "in:spam": "SPAM",
    "in:trash": "TRASH",
}


@dataclass(frozen=True)
class Page:
    mails: dict[str, Mail]
    """By the id of the message, or of the draft."""
    next: str
    """The token of the following page, if there is one."""
    unfiltered: bool = False
    """The scope forbids searching, so part of the query was left out."""


def search(gmail: Gmail, query: str, limit: int, token: str = "") -> Page:
    hidden = "true" if {"in:spam", "in:trash", "in:anywhere"} & set(query.lower().split()) else ""
    unfiltered = False
    try:
        ids, token = _ids(gmail, "messages", limit, token, q=query, includeSpamTrash=hidden)
    except MetadataOnly:
        terms = query.lower().split()
        labels = [_LABELS[term] for term in terms if term in _LABELS]
        ids, token = _ids(gmail, "messages", limit, token, labelIds=labels, includeSpamTrash=hidden)
        unfiltered = len(labels) < len(terms)
    return Page(_each(ids, lambda id_: headers(gmail, id_)), token, unfiltered)


def drafts(gmail: Gmail, limit: int, token: str = "") -> Page:
    ids, token = _ids(gmail, "drafts", limit, token)
    return Page(_each(ids, lambda id_: Mail(gmail.get(f"drafts/{id_}", format="metadata")["message"])), token)


def newest(gmail: Gmail) -> str | None:
    return next(iter(_ids(gmail, "messages", 1, "", labelIds="INBOX")[0]), None)


def headers(gmail: Gmail, id_: str) -> Mail:
    return Mail(gmail.get(f"messages/{id_}", format="metadata"))


def all_headers(gmail: Gmail, ids: Sequence[str]) -> list[Mail]:
    found = _each(ids, lambda id_: headers(gmail, id_))
    if len(found) < len(ids):
        raise NotFound
    return list(found.values())


def message(gmail: Gmail, id_: str) -> Mail:
    return Mail(*_fullest(gmail, f"messages/{id_}"))


def draft(gmail: Gmail, id_: str) -> Mail:
    resource, headers_only = _fullest(gmail, f"drafts/{id_}")
    return Mail(resource["message"], headers_only)


def raw_draft(gmail: Gmail, id_: str) -> bytes:
    return from_base64(gmail.get(f"drafts/{id_}", format="raw")["message"]["raw"])


def thread(gmail: Gmail, id_: str) -> list[Mail]:
    """Oldest first. `id_` is the thread's, or that of any message in it."""
    try:
        resource, headers_only = _fullest(gmail, f"threads/{id_}")
    except NotFound:
        resource, headers_only = _fullest(gmail, f"threads/{headers(gmail, id_).thread}")
    return [Mail(each, headers_only) for each in resource.get("messages", [])]


def content(gmail: Gmail, mail: Mail, body: Json) -> bytes:
    if "attachmentId" in body and not body.get("data"):
        body = gmail.get(f"messages/{mail.id}/attachments/{body['attachmentId']}")
    return from_base64(body.get("data", ""))


def text(gmail: Gmail, mail: Mail) -> str:
    return mail.snippet if mail.headers_only else mail.text(lambda body: content(gmail, mail, body))


def _fullest(gmail: Gmail, path: str) -> tuple[Json, bool]:
    try:
        return gmail.get(path, format="full"), False
    except MetadataOnly:
        return gmail.get(path, format="metadata"), True


def _ids(gmail: Gmail, collection: str, limit: int, token: str, **query: Any) -> tuple[list[str], str]:
    ids: list[str] = []
    for _ in range(limit + 2):  # A page may be short, or even empty, and still not be the last.
        page = gmail.get(collection, maxResults=limit - len(ids), pageToken=token, **query)
        ids += [item["id"] for item in page.get(collection, [])]
        token = page.get("nextPageToken", "")
        if not token or len(ids) >= limit:
            break
    return ids[:limit], token


def _each(ids: Sequence[str], fetch: Callable[[str], Mail]) -> dict[str, Mail]:
    give_up = time.monotonic() + limits.GMAIL_LIST_SECONDS

    def unless_gone(id_: str) -> Mail | None:
        if time.monotonic() > give_up:
            raise Refusal("Gmail está respondiendo muy lento. Prueba en un rato, o pide menos correos.")
        try:
            return fetch(id_)
        except NotFound:
            return None

    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return {id_: mail for id_, mail in zip(ids, pool.map(unless_gone, ids), strict=True) if mail}
