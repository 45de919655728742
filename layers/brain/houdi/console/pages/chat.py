"""Chat: the person's conversation in the console, with files both ways."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from houdi.base.settings import FileSettings, PolicySettings
from houdi.chats import feed
from houdi.chats.arrival import Attachment, kind_of
from houdi.chats.buttons import asks_approval
from houdi.chats.chat import INBOX_ROWS, Chat, chat_key, partition
from houdi.chats.events import Button, Reply
from houdi.chats.feed import Entry
from houdi.chats.transaction import Delivery
from houdi.console import acting, downloads, guards, rendering
from houdi.console.channel import OWN_WORDS, Typed, chat_of, upload_prefix
from houdi.console.guards import Problem, not_found
from houdi.console.visit import Member, Visit
from houdi.policy import asking
from houdi.roster.host import first_host
from houdi_common.limits import console as limits
from houdi_common.text import size_in_words

router = APIRouter(prefix="/console/chat")
_ENTRIES, _WITH_REPLIES = 200, 50
"""Of the feed, for one page. Most entries of a long job only say how it is going."""
_WORKING_SECONDS, _QUIET_SECONDS = 1, 10
_FILES = 10


class Upload(BaseModel):
    id: str
    name: str = Field(min_length=1, max_length=255)
    type: str = Field(max_length=200)
    size: int = Field(ge=0)


_UPLOADS = TypeAdapter(Annotated[list[Upload], Field(max_length=_FILES)])


@dataclass(frozen=True)
class Said:
    id: str
    reply: Reply
    at: float

    @property
    def is_own(self) -> bool:
        return self.reply.route == OWN_WORDS


@router.get("")
def page(visit: Member) -> Response:
    name, settings = chat_of(visit.person.id), visit.services.settings
    # The inbox first: a message that leaves it meanwhile is then in the feed, and never in neither.
    rows = visit.records.items(partition(name))
    waiting = [Delivery.unpack(row.data) for row in rows if row.key.sort.startswith(INBOX_ROWS)]
    chat = visit.records.read(Chat, chat_key(name)) or Chat(id=name)
    entries, earlier = _entries(visit, chat)
    said = [Said(f"{e.sequence}-{n}", reply, e.at) for e in entries for n, reply in enumerate(e.replies)]
    said += [Said(d.id, Typed.unpack(d.event.body).echo, d.at) for d in waiting if d.event.kind == Typed.KIND]
    progress = next((entry.progress[-1] for entry in reversed(entries) if entry.progress), None)
    working = bool(waiting) or any(wait.on == "job" for wait in chat.waits)
    parked = bool(progress and progress.parked and not waiting)
    approvals = asking.pending_for(visit.records, visit.person.id, visit.now)
    return rendering.render(
        visit,
        "chat",
        refresh=_WORKING_SECONDS if working and not parked else _QUIET_SECONDS,
        said=said,
        earlier=earlier,
        doing=("Esperando al equipo" if parked else (progress and progress.step) or "Trabajando") if working else "",
        output=progress.output if progress and working else "",
        buttons=partial(_buttons, {wait.id for where, wait in approvals if where == name}),
        host=chat.host or first_host(settings),
        profile=chat.agent or settings(PolicySettings).default_agent,
        file_bytes=settings(FileSettings).houdi_file_max_file_bytes,
    )


@router.post("")
def say(visit: Member) -> Response:
    text, files = visit.form.get("text", "").strip(), _attachments(visit)
    message = Typed(sender=visit.session.sender, text=text, attachments=files, later_in=visit.session.later_in)
    if text or files:
        acting.send(visit, chat_of(visit.person.id), message)
    return RedirectResponse(f"{router.prefix}#end", 303)


async def _part(request: Request, visit: Member) -> bytes:
    return await guards.body_of(request, limits.TRANSFER_BYTES)


@router.post("/uploads/{upload}/{number:int}")
def receive_part(visit: Member, upload: str, number: int, data: Annotated[bytes, Depends(_part)]) -> Response:
    most = visit.services.settings(FileSettings).houdi_file_max_file_bytes
    if number * limits.TRANSFER_BYTES + len(data) > most:
        raise Problem(413, "El archivo es demasiado grande", f"El límite es de {size_in_words(most)}.")
    visit.services.blobs.put(f"{upload_prefix(visit.person.id, upload)}{number:06}", data)
    return Response(status_code=204)


@router.get("/files/{sequence:int}-{reply:int}/{number:int}")
def download(visit: Member, sequence: int, reply: int, number: int) -> Response:
    """A file is named by its place in this person's own chat, so nobody can ask for another blob."""
    entry = visit.records.read(Entry, feed.feed_key(chat_of(visit.person.id), min(sequence, 10**12)))
    files = entry.replies[reply].files if entry and reply < len(entry.replies) else []
    if number >= len(files):
        raise not_found()
    return downloads.response(visit.services.blobs, files[number])


def _entries(visit: Visit, chat: Chat) -> tuple[list[Entry], int | None]:
    """Oldest first, and where the page of earlier ones ends, if there is one."""
    until = visit.query("until")[:12]
    last = feed.feed_key(chat.id, int(until) if until.isdecimal() else chat.sequence)
    rows = visit.records.items(last.partition, end=last.sort, limit=_ENTRIES + 1, reverse=True)
    entries: list[Entry] = []
    room, shown = limits.CHAT_CHARS, 0
    for entry in (Entry.unpack(row.data) for row in rows):
        room -= sum(len(reply.text) for reply in entry.replies)
        shown += bool(entry.replies)
        if len(entries) == _ENTRIES or shown > _WITH_REPLIES or (room < 0 and shown > 1):
            return entries[::-1], entry.sequence
        entries.append(entry)
    return entries[::-1], None


def _buttons(pending: set[str], reply: Reply) -> list[Button]:
    """None for an approval that is no longer pending."""
    named = {word for button in reply.buttons for word in button.command.split()}
    return [] if asks_approval(reply) and not named & pending else reply.buttons


def _attachments(visit: Visit) -> list[Attachment]:
    try:
        uploads = _UPLOADS.validate_json(visit.form.get("files") or "[]")
    except ValidationError:
        advice = f"Envía hasta {_FILES} por mensaje, con nombres de hasta 255 caracteres."
        raise Problem(422, "No acepté esos archivos", advice) from None
    return [
        Attachment(
            kind=kind_of(upload.type),
            ref=upload_prefix(visit.person.id, upload.id),
            name=upload.name,
            media_type=upload.type,
            size=upload.size,
        )
        for upload in uploads
    ]
