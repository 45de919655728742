"""The terminal's conversation: post a message, then follow its replies. HTTP and the local CLI both use this."""

import re
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from houdi.base.services import Services
from houdi.base.transaction import Transaction
from houdi.channels.bridge_types import Answer, FileLink, Post
from houdi.chats import inbox
from houdi.chats.chat import Chat, chat_key
from houdi.chats.events import File, Message, Reply
from houdi.chats.feed import TERMINAL, Entry, Progress, entries_after
from houdi.roster import people
from houdi_common.limits import core as limits
from houdi_common.ports import Key, Put
from houdi_common.records import Record

_REQUEST_ID = re.compile(r"[\w.:-]{6,180}", re.ASCII)
_FIRST_PAUSE, _LONGEST_PAUSE = 0.02, 0.4


class NotAllowed(inbox.NotAccepted):
    pass


class Session(Record):
    chat_id: int


def terminal_chat(chat_id: int) -> str:
    return f"{TERMINAL}:{chat_id}"


@dataclass
class _Reading:
    """A cursor is `SEQUENCE` or `SEQUENCE.REQUEST`: how far the feed was read, and whose turn is still awaited."""

    sequence: int
    request: str = ""
    only_own: bool = False
    replies: list[Reply] = field(default_factory=list)
    progress: Progress | None = None
    moved: bool = False

    @property
    def is_settled(self) -> bool:
        return self.progress is not None and (self.progress.status != "running" or self.progress.parked)

    def take(self, entry: Entry) -> None:
        own = [progress for progress in entry.progress if progress.request == self.request]
        if own or not (self.only_own and entry.progress):
            self.replies += entry.replies
        self.sequence, self.progress, self.moved = entry.sequence, own[-1] if own else self.progress, True


class Bridge:
    def __init__(self, services: Services, link: Callable[[File], str]) -> None:
        self._services = services
        self._link = link

    def post(self, post: Post) -> Answer:
        """Raises `inbox.NotAccepted`."""
        settings = self._services.settings
        sender = people.bridge_sender(settings, post.user_id)
        if people.identify(settings, Transaction(self._services.store), sender) is None:
            raise NotAllowed(f"El usuario {post.user_id} no está autorizado. Agrégalo a TELEGRAM_ALLOWED_USER_IDS.")
        chat_id = self._chat_id(post)
        request_id = post.request_id if _REQUEST_ID.fullmatch(post.request_id or "") else None
        message = Message(sender=sender, text=post.text, use_memory=not post.no_memory, remember=not post.no_remember)
        request = request_id or secrets.token_hex(8)
        accepted = inbox.accept(self._services, terminal_chat(chat_id), message, id=request)
        start = accepted.sequence if post.after is None else int(post.after.partition(".")[0])
        answer = self._follow(chat_id, _Reading(start, request, only_own=post.after is None), post.wait, eager=False)
        answer.user_id = post.user_id or answer.user_id
        answer.request_id, answer.session_key = request_id, post.session_key
        answer.idempotent = accepted.duplicate or None
        return answer

    def events(
        self, chat_id: int, after: str | None, *, wait: float | None = None, eager: bool = False, own: bool = False
    ) -> Answer:
        """What was said after the cursor. It waits while the cursor's turn runs; with `eager`, only for any news.

        With `own`, the replies to other messages are left out.
        """
        sequence, _, request = (after or "0").partition(".")
        if after == "end":
            chat = Transaction(self._services.store).read(Chat, chat_key(terminal_chat(chat_id)))
            sequence = str(chat.sequence if chat else 0)
        reading = _Reading(int(sequence), request, only_own=own)
        return self._follow(chat_id, reading, wait if request else wait or 0, eager=eager or not request)

    def _follow(self, chat_id: int, reading: _Reading, wait: float | None, *, eager: bool) -> Answer:
        store, pause = self._services.store, _FIRST_PAUSE
        deadline = time.monotonic() + min(limits.BRIDGE_WAIT_SECONDS, float("inf") if wait is None else wait)
        with store.watch() as sleep:
            while True:
                for entry in entries_after(store, terminal_chat(chat_id), reading.sequence):
                    if not (reading.is_settled and reading.only_own):
                        reading.take(entry)
                left = deadline - time.monotonic()
                if reading.is_settled or left <= 0 or (eager and reading.moved):
                    return self._answer(chat_id, reading)
                sleep(min(pause, left))
                pause = min(pause * 1.5, _LONGEST_PAUSE)

    def _answer(self, chat_id: int, reading: _Reading) -> Answer:
        progress = reading.progress or Progress(
            request=reading.request, status="running" if reading.request else "done"
        )
        awaited = f".{reading.request}" if progress.status == "running" else ""
        return Answer(
            chat_id=chat_id,
            user_id=people.owner_number(self._services.settings),
            replies=[reply.text for reply in reading.replies if reply.text],
            status=progress.status,
            pending=progress.pending,
            files=[FileLink(name=file.name, url=self._link(file)) for reply in reading.replies for file in reply.files],
            cursor=f"{reading.sequence}{awaited}",
            step=progress.step or None,
            output=progress.output or None,
            offline=progress.parked or None,
            refused=progress.refused or None,
        )

    def _chat_id(self, post: Post) -> int:
        """A session keeps the chat that it was first given; with none, its key is hashed as the original does."""
        if not post.session_key:
            return post.chat_id or 1
        records, key = Transaction(self._services.store), Key(f"session#{post.session_key}")
        if session := records.read(Session, key):
            return session.chat_id
        if post.chat_id:
            self._services.store.commit([Put(key, Session(chat_id=post.chat_id).pack())])
            return post.chat_id
        hashed = 0x811C9DC5
        for character in post.session_key:
            hashed = (hashed ^ ord(character)) * 0x01000193 % 2**32
        return hashed % 2_000_000_000 + 1
