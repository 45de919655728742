"""Conversations, notes, skills and the Markdown files."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from houdi.base.errors import Refusal
from houdi.base.ids import digest
from houdi.chats.transaction import ChatTransaction
from houdi.memory import archive, files, rules
from houdi.memory.entries import ASSISTANT, Entry, Shelf, person_owner
from houdi_cli.original.addresses import Addresses
from houdi_cli.original.install import Install
from houdi_cli.original.ledger import Ledger
from houdi_cli.original.state import moment
from houdi_common.limits.memory import FILE_CHARS
from houdi_common.ports import Json
from houdi_common.settings import read_text
from houdi_common.text import well_formed

DAY_FILE = re.compile(r"\d{4}-\d\d-\d\d\.md")
_LINE = re.compile(r"(?:[-*] )?(?:\[(\d\d:\d\d:\d\d)\] )?(?:(USER|ASSISTANT): )?")
_META = " | meta={"
_SKILL = re.compile(r"[-*] +(?:\[\d{4}-[^\]]*\] *)?(?:\[#[\w-]+\] *)?")
_AUTO_FACT = re.compile(r"(- .*?) \| updated=.*?(?: \| chat=(-?\d+))?(?: \| user=(\d+))?")


class Said(NamedTuple):
    at: float
    chat: object
    user: object
    role: str
    """`user`, `assistant`, or nothing for a note."""
    text: str
    echo: int = 0
    """How often the same had been said within that second."""

    def identity(self, drift: int = 0) -> str:
        """The same for a turn in the database and for its flattened copies in the day files."""
        return digest(self.chat, int(self.at) + drift, self.role, self.echo, " ".join(self.text.split())[:200])[:16]


def bring_history(install: Install, where: Addresses, ledger: Ledger) -> None:
    days: dict[tuple[Shelf, int], list[Entry]] = defaultdict(list)
    turns: dict[object, str] = {}
    for said in sorted(_everything_said(install, ledger), key=lambda said: said.at):
        id_, text = f"original-{said.identity()}", ledger.services.settings.mask(well_formed(said.text))
        owner = person_owner(where.main_person) if said.chat is None else where.memory_owner(said.chat, said.user)
        if said.role == "user":
            turns[said.chat] = id_
        shelf = Shelf(owner, where.chat(said.chat)) if said.role else Shelf(owner)
        speaker, turn = ASSISTANT if said.role == "assistant" else "", turns.get(said.chat, id_) if said.role else id_
        days[shelf, int(said.at // 86_400)].append(Entry(id_, said.at, speaker, text, turn))
    # Marked a day at a time, so that a later run brings the new days and not what has been forgotten since.
    fresh: dict[Shelf, list[Entry]] = defaultdict(list)
    marks = {day: ["day", [entry.id for entry in entries]] for day, entries in days.items()}
    for day, entries in days.items():
        if not ledger.has(marks[day]):
            fresh[day[0]] += entries
    for shelf, entries in fresh.items():
        archive.add_all(ledger.services, shelf, entries)
    for day, entries in days.items():
        ledger.once("mensajes" if day[0].chat else "notas", "memoria", marks[day], bool, len(entries))


def _everything_said(install: Install, ledger: Ledger) -> list[Said]:
    found = {}
    for row in install.tables["conversation_turns"]:
        try:
            said = Said(row["at_ms"] / 1000, int(row["chat_id"]), row.get("user_id"), row["role"], row["text"].strip())
        except (AttributeError, KeyError, TypeError, ValueError):
            ledger.skip(f"mensaje {row.get('id')}", "sus datos no tienen la forma esperada.")
            continue
        while said.identity() in found:
            said = said._replace(echo=said.echo + 1)
        found[said.identity()] = said
    for path in sorted((install.workspace / "memory").rglob("*.md")):
        if DAY_FILE.fullmatch(path.name):
            for said in _day_file(path, ledger):
                if not any(said.identity(drift) in found for drift in (-1, 0, 1)):
                    found[said.identity()] = said
    return [said for said in found.values() if said.text]


def _day_file(path: Path, ledger: Ledger) -> Iterator[Said]:
    """A line with no time or no `meta` was written by hand, and is a note."""
    folder = re.fullmatch(r"chat-(-?\d+)", path.parent.name)
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip() or line.startswith("#"):
            continue
        meta: Json = {}
        text, cut, rest = line.strip().rpartition(_META)
        with suppress(ValueError):
            meta = json.loads("{" + rest) if cut else {}
        parts = _LINE.match(text := text if meta else line.strip())
        assert parts is not None  # Each of its parts is optional.
        try:
            chat = meta.get("chatId") or (folder and folder[1])
            role = (parts[2] or "").lower() if chat and (meta.get("role") or not meta) else ""
            words = text[parts.start(2) if parts[2] and not role else parts.end() :]
            at = moment(f"{path.stem}T{parts[1] or '12:00:00'}")
            yield Said(at, int(chat) if chat else None, meta.get("userId"), role, words)
        except (TypeError, ValueError):
            ledger.skip(f"{path.name}, línea {number}", "no tiene una fecha o un chat válidos.")


def bring_files(install: Install, where: Addresses, ledger: Ledger) -> None:
    """They were everyone's. Here facts and skills are personal, so they go to the original's main user."""
    for name in files.NAMES:
        if not (install.workspace / name).is_file():
            continue
        text, owner = read_text(install.workspace / name), person_owner(where.main_person)
        if name == files.AGENTS:
            text, skills = _split_skills(text)
            for skill in skills:
                add = partial(rules.add, owner=owner, text=skill)
                ledger.once("habilidades", f"habilidad «{skill}»", ["skill", skill], add)
        for whose, own in (_facts_by_owner(text, owner, where) if name == files.MEMORY else {owner: text}).items():
            if own.strip():
                _bring_file(whose, name, ledger.services.settings.mask(own), ledger)
    for path in sorted((install.workspace / "memory").rglob("*.md")):
        if path.is_file() and not DAY_FILE.fullmatch(path.name) and path.name != "CONTINUITY.md":
            _bring_as_notes(person_owner(where.main_person), read_text(path), ledger)


def _bring_file(owner: str, name: str, text: str, ledger: Ledger) -> None:
    if name in files.FACTS and len(text.strip()) > FILE_CHARS:
        # Half the room is left free, or nothing could ever be added to the file.
        head = text[: FILE_CHARS // 2].rpartition("\n")[0]
        _bring_as_notes(owner, text.removeprefix(head), ledger)
        ledger.notes.append(f"{name} era muy largo: su final quedó como notas, que /memory search encuentra.")
        text = head
    ledger.once("archivos de memoria", name, ["file", owner, name, text], partial(_write, owner, name, text))


def _bring_as_notes(owner: str, text: str, ledger: Ledger) -> None:
    """A note for each line."""
    services, lines = ledger.services, (line.strip().lstrip("-*# ") for line in text.split("\n"))
    notes = {f"original-{digest(line)[:16]}": services.settings.mask(line) for line in lines if line}
    mark, entries = ["notes", owner, *notes], [Entry(id_, services.clock(), "", notes[id_], id_) for id_ in notes]
    if not ledger.has(mark):
        archive.add_all(services, Shelf(owner), entries)
    if entries:
        ledger.once("notas", "memoria", mark, bool, len(entries))


def _write(owner: str, name: str, text: str, changes: ChatTransaction) -> None:
    here = changes.read(files.File, files.file_key(owner, name))
    if here and name not in files.FACTS and here.text != text.strip():
        raise Refusal("ya lo cambiaste aquí, y no lo piso.")
    kept = here.text.split("\n") if here else []
    lines = [*kept, *(line for line in text.split("\n") if line not in kept)]
    files.write(changes, owner, name, "\n".join(lines), changes.services.clock())


def _split_skills(text: str) -> tuple[str, list[str]]:
    before, _, after = text.partition(rules.HEADING)
    section, *rest = re.split(r"(?m)^(?=#{1,2} )", after, maxsplit=1)
    skills = re.split(rf"(?m)^{_SKILL.pattern}", section)
    return before + "".join(rest), [" ".join(skill.split()) for skill in skills if skill.strip()]


def _facts_by_owner(text: str, main: str, where: Addresses) -> dict[str, str]:
    lines: dict[str, list[str]] = defaultdict(list)
    for line in text.split("\n"):
        fact = _AUTO_FACT.fullmatch(line.strip())
        owner = person_owner(where.person_in(int(fact[2]), fact[3])) if fact and fact[2] else main
        lines[owner].append(fact[1] if fact else line)
    return {owner: "\n".join(own) for owner, own in lines.items()}


def bring_drafts(install: Install, where: Addresses, ledger: Ledger) -> None:
    def add(draft: Json, changes: ChatTransaction) -> None:
        owner = where.memory_owner(draft["chatId"], draft.get("userId"))
        known = rules.read(changes, owner)
        known.drafts.setdefault(where.chat(draft["chatId"]), [well_formed(line) for line in draft["lines"]])
        changes.put(rules.rules_key(owner), known)

    path = install.place("HOUDI_SELFSKILL_DRAFTS_FILE", "houdi-selfskill-drafts.json")
    try:
        drafts = install.listed_in(path, "drafts")
    except ValueError:
        ledger.skip(path.name, "está dañado.")
        return
    for draft in drafts:
        ledger.once("borradores de habilidad", "un borrador de habilidad", ["draft", draft], partial(add, draft))
