"""Doing what a form asks: a message to the brain as this person, and then following its answer in the feed."""

import time
from collections.abc import Callable

from fastapi import Response
from fastapi.responses import RedirectResponse

from houdi.base.ids import digest
from houdi.base.markdown import plain
from houdi.chats import feed, inbox
from houdi.chats.chat import INBOX_ROWS, partition
from houdi.chats.events import Invocation, Message
from houdi.chats.feed import FROM_CONSOLE, Entry, Progress
from houdi.chats.transaction import Delivery
from houdi.console import sessions
from houdi.console.channel import chat_of
from houdi.console.guards import Problem
from houdi.console.visit import Outcome, Visit
from houdi_common.limits import console as limits
from houdi_common.ports import Json, Key, Put
from houdi_common.records import Record

HOME = "/console"
_FOLLOWED_SECONDS, _FOLLOWED_ENTRIES = 86_400, 1_000
"""Enough for a job of hours, which adds an entry with each report of its output."""
_REPORT_SECONDS, _REPORT_ENTRIES = 1, 20
_FIRST_PAUSE, _LONGEST_PAUSE = 0.02, 0.4


class Sent(Record):
    """Where a request's answer is. Addresses name this, and never a chat."""

    request: str
    chat: str
    after: int


def asking(visit: Visit, action: str, args: Json, *, host: str = "", text: str = "") -> Message:
    """`text` is for the inbox, which lets `/panic` and `/kill` overtake."""
    return Message(
        sender=visit.session.sender,
        text=text or "Pedido desde la consola",
        calls=[Invocation(action=action, args=args)],
        hosts=[host] if host else [],
        later_in=visit.session.later_in or chat_of(visit.person.id),
        remember=False,
    )


def send(visit: Visit, chat: str, message: Message) -> Sent:
    """The same form sent twice is one request."""
    request = FROM_CONSOLE + digest(visit.request.url.path, visit.form)
    try:
        return Sent(request=request, chat=chat, after=inbox.accept(visit.services, chat, message, id=request).sequence)
    except inbox.NotAccepted as refusal:
        raise Problem(422, "No acepté el pedido", plain(str(refusal))) from None


def act(visit: Visit, message: Message, back: str, page: Callable[[Visit], Response], *, chat: str = "") -> Response:
    """Leads `back` with the answer; or, if it was refused, shows `page` with the reason and what was typed."""
    sent = send(visit, chat or chat_of(visit.person.id, "forms"), message)
    outcome, name = _awaited(visit, sent, limits.ANSWER_SECONDS), digest(sent.request)[:16]
    if outcome.went_wrong:
        visit.refusal = outcome
        return page(visit)
    visit.services.store.commit([Put(_key(visit, name), sent.pack(), expires_at=visit.now + _FOLLOWED_SECONDS)])
    return RedirectResponse(f"{HOME if outcome.progress.pending else back}?answer={name}", 303)


def ask_for_report(visit: Visit, message: Message, topic: str, back: str) -> Response:
    """For something slow, in a chat of its own: the page at `back` shows its `last_outcome`, now and on later days."""
    outcome = _awaited(visit, send(visit, chat_of(visit.person.id, topic), message), _REPORT_SECONDS)
    return RedirectResponse(HOME if outcome.progress.pending else back, 303)


def outcome_for(visit: Visit) -> Outcome | None:
    """Of the form that led to this page."""
    if visit.refusal:
        return visit.refusal
    sent = visit.records.read(Sent, _key(visit, visit.query("answer")[:16])) if visit.query("answer") else None
    return _so_far(visit, sent) if sent else None


def last_outcome(visit: Visit, topic: str) -> Outcome | None:
    """Of the latest request in a topic's own chat, for a page that shows a report."""
    chat = chat_of(visit.person.id, topic)
    if visit.records.query(Delivery, partition(chat), prefix=INBOX_ROWS, limit=1):
        return _outcome("", [])
    entries = visit.records.query(Entry, feed.feed_key(chat, 0).partition, limit=_REPORT_ENTRIES, reverse=True)
    latest = next((entry.progress[-1].request for entry in entries if entry.progress), None)
    return _outcome(latest, entries[::-1]) if latest else None


def _outcome(request: str, entries: list[Entry]) -> Outcome:
    outcome = Outcome(Progress(request=request, status="running"))
    for entry in entries:
        if own := [progress for progress in entry.progress if progress.request == request]:
            outcome = Outcome(own[-1], outcome.replies + entry.replies, entry.at)
    return outcome


def _so_far(visit: Visit, sent: Sent) -> Outcome:
    first = feed.feed_key(sent.chat, sent.after + 1)
    rows = visit.services.store.query(first.partition, start=first.sort, limit=_FOLLOWED_ENTRIES)
    return _outcome(sent.request, [Entry.unpack(row.data) for row in rows])


def _awaited(visit: Visit, sent: Sent, patience: float) -> Outcome:
    store, deadline, pause = visit.services.store, time.monotonic() + patience, _FIRST_PAUSE
    with store.watch() as sleep:
        while True:
            outcome = _so_far(visit, sent)
            if not outcome.is_running or outcome.progress.parked or time.monotonic() >= deadline:
                return outcome
            sleep(pause)
            pause = min(pause * 1.5, _LONGEST_PAUSE)


def _key(visit: Visit, name: str) -> Key:
    return Key(f"{sessions.PARTITIONS}sent#{visit.person.id}", name)
