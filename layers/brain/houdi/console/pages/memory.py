"""Memory: reading and searching what Houdi keeps of this person, correcting it, and forgetting."""

from datetime import datetime
from functools import partial

from fastapi import APIRouter, Response

from houdi.base.transaction import until_settled
from houdi.console import acting, rendering
from houdi.console.guards import not_found
from houdi.console.visit import Member, Visit
from houdi.memory import archive, files, search
from houdi.memory.entries import Entry, Shelf, person_owner

router = APIRouter(prefix="/console/memory")
FILES = {
    files.USER: "Quién eres",
    files.MEMORY: "Datos fijos",
    files.HEARTBEAT: "Qué revisar",
    files.SOUL: "Su personalidad, para todos",
    files.AGENTS: "Sus reglas, para todos",
}
_ROWS = 15
_CHATS_SEARCHED = 12


@router.get("")
def page(visit: Member) -> Response:
    question = visit.query("q")
    notes = None if question else until_settled(partial(_notes, visit))
    hits = until_settled(partial(_search, visit, question)) if question else []
    return rendering.render(
        visit, "memory", question=question, notes=notes, hits=hits, files=FILES, excerpt=search.excerpt
    )


@router.post("")
def remember(visit: Member) -> Response:
    return acting.act(visit, acting.asking(visit, "memory.remember", visit.fields("text")), router.prefix, page)


@router.post("/notes/{note}")
def correct(visit: Member, note: str) -> Response:
    message = acting.asking(visit, "memory.correct", {"note": note, **visit.fields("text")})
    return acting.act(visit, message, router.prefix, page)


@router.post("/forget")
def forget(visit: Member) -> Response:
    return acting.act(visit, acting.asking(visit, "memory.forget", visit.fields("what")), router.prefix, page)


@router.get("/files/{name}")
def file(visit: Member, name: str) -> Response:
    if name not in FILES:
        raise not_found()
    text = files.read(visit.records, person_owner(visit.person.id), name)
    editable = visit.is_admin or name not in files.FOR_EVERYONE
    return rendering.render(visit, "memory_file", name=name, about=FILES[name], text=text, editable=editable)


@router.post("/files/{name}")
def edit_file(visit: Member, name: str) -> Response:
    """It replaces the text that the page showed, so it is refused if that has been changed meanwhile."""
    if name not in FILES:
        raise not_found()
    message = acting.asking(visit, "memory.edit", {"path": name, **visit.fields("old", "new")})
    return acting.act(visit, message, f"{router.prefix}/files/{name}", partial(file, name=name))


def _notes(visit: Visit) -> rendering.Paged[Entry]:
    snapshot = archive.Snapshot(visit.services, Shelf(person_owner(visit.person.id)))
    places = rendering.paged(visit, range(snapshot.count), _ROWS)
    notes = snapshot.newest(places.number * _ROWS)[(places.number - 1) * _ROWS :]
    return rendering.Paged(notes, places.number, places.pages, places.total)


def _search(visit: Visit, question: str) -> list[search.Hit]:
    """Their notes, and what was said in each of their private chats."""
    owner, now = person_owner(visit.person.id), datetime.fromtimestamp(visit.now, visit.zone)
    notes, facts = archive.Snapshot(visit.services, Shelf(owner)), files.facts(visit.records, owner)
    chats = [chat for chat in archive.chats_of(visit.records, owner) if "/" not in chat]  # Forms keep no history.
    histories = [archive.Snapshot(visit.services, Shelf(owner, chat)) for chat in chats or ["-"]]
    longest = sorted(histories, key=lambda history: history.count, reverse=True)[:_CHATS_SEARCHED]
    hits = [hit for history in longest for hit in search.among(notes, history, question, now, _ROWS, facts=facts)]
    best = {hit.entry: hit for hit in sorted(hits, key=lambda hit: hit.score)}
    ranked = sorted(best.values(), key=lambda hit: hit.score, reverse=True)[:_ROWS]
    return [hit for hit in ranked if hit.score >= ranked[0].score / 2]
