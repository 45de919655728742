"""Memory as a folder of Markdown files, for reading, editing and exporting."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from houdi.base.errors import Refusal
from houdi.base.markdown import code
from houdi.chats.chat import Chat, chat_key
from houdi.chats.transaction import ChatTransaction
from houdi.memory import archive, files, keeping, rules, skills, summaries
from houdi.memory.entries import Entry, Shelf
from houdi_common.limits import memory as limits
from houdi_common.text import fold, shorten

CONTINUITY = "CONTINUITY.md"
_NO_SUMMARY = "Todavía no hay resumen: se escribe solo cuando la conversación se hace larga."
_CONVERSATION = "## Conversación"
_PATH = re.compile(r"(?:\./)?(?:memory/)?(?:chats/chat-(?P<chat>[^/]+)/)?(?P<name>[^/]+?)(?:\.md)?")
_RULES = re.compile(rf"^{rules.HEADING}[ \t]*$(.*?)(?=^#{{1,2}} |\Z)", re.MULTILINE | re.DOTALL | re.IGNORECASE)
_ITEM = re.compile(r"^(?:[-*+]|\d+\.)[ \t]+(?:\[[^\]\n]*\d:\d\d[^\]\n]*\] )?(?:\[#sk-\w+\] )?", re.MULTILINE)


class Folder:
    """What one owner sees from one chat. Edits are staged in `changes`."""

    def __init__(self, changes: ChatTransaction, shelf: Shelf, zone: ZoneInfo) -> None:
        self._changes, self._services, self._shelf, self._zone = changes, changes.services, shelf, zone

    def resolve(self, path: str) -> str:
        """The proper spelling of a path, which may lack its folder, its capitals or its `.md`."""
        found = _PATH.fullmatch(fold(path.strip()).replace("\\", "/"))
        own = _label(self._shelf.chat)
        if found and found["chat"] in (None, fold(own), fold(own.partition("-")[2])):
            if proper := next((name for name in (*files.NAMES, CONTINUITY) if fold(name) == found["name"] + ".md"), ""):
                return proper
            today = datetime.fromtimestamp(self._services.clock(), self._zone).date()
            with suppress(ValueError):
                day = {"hoy": today, "ayer": today - timedelta(1)}.get(found["name"]) or date.fromisoformat(
                    found["name"]
                )
                if 1 < day.year < 9999:
                    return f"memory/{day}.md"
        names = ", ".join((*files.NAMES, CONTINUITY))
        raise Refusal(f"No hay un archivo de memoria {code(shorten(path, 80))}. Hay {names} y memory/AAAA-MM-DD.md.")

    def read(self, name: str) -> str:
        if name == CONTINUITY:
            return _continuity_page(self._summary(self._shelf).text)
        if name in files.NAMES:
            text = files.read(self._changes, self._shelf.owner, name)
            taught = rules.section(rules.read(self._changes, self._shelf.owner)) if name == files.AGENTS else ""
            return f"{text}\n\n{taught}".strip()
        day = _day_of(name)
        return self._day_page(day, self._of_day(self._shelf.notes, day), self._of_day(self._shelf, day))

    def write(self, name: str, text: str) -> None:
        text = self._services.settings.mask(text)
        if name == CONTINUITY:
            self._write_summary(text.strip().removeprefix(f"# {CONTINUITY}").replace(_NO_SUMMARY, "").strip())
        elif name in files.NAMES:
            if name == files.AGENTS and (section := _RULES.search(text)):
                self._write_rules(_items(section[1]))
                text = text[: section.start()] + text[section.end() :]
            files.write(self._changes, self._shelf.owner, name, text, self._services.clock())
        else:
            self._write_notes(_day_of(name), _items(re.sub(r"(?m)^# .*", "", text.partition(_CONVERSATION)[0])))

    def everything(self) -> Iterator[tuple[str, str]]:
        """Each path and its text, for all of this owner's chats."""
        yield from ((name, self.read(name)) for name in files.NAMES)
        for day, notes in self._by_day(self._shelf.notes).items():
            yield f"memory/{day}.md", self._day_page(day, notes, [])
        for chat in archive.chats_of(self._changes, self._shelf.owner):
            shelf, place = Shelf(self._shelf.owner, chat), f"memory/chats/chat-{_label(chat)}"
            yield f"{place}/{CONTINUITY}", _continuity_page(self._summary(shelf).text)
            for day, said in self._by_day(shelf).items():
                yield f"{place}/{day}.md", self._day_page(day, [], said)
        for name in skills.catalog(self._changes):
            if skill := self._changes.read(skills.Skill, skills.skill_key(name)):
                head = f"---\nname: {name}\ndescription: >\n  {skill.description}\n---\n\n"
                for path, text in skill.files.items():
                    yield f"skills/{name}/{path}", head + text if path == skills.MAIN_FILE else text

    def status(self) -> list[str]:
        """Lines of plain text."""
        owner = self._shelf.owner
        notes, history = (archive.Snapshot(self._services, shelf) for shelf in (self._shelf.notes, self._shelf))
        sizes = ", ".join(f"{name} ({len(self.read(name))})" for name in files.NAMES)
        summary = self._summary(self._shelf).text
        return [
            f"Notas: {notes.count}",
            f"Mensajes archivados de este chat: {history.count}",
            f"Resumen del chat ({CONTINUITY}): " + (f"{len(summary)} caracteres" if summary else "todavía no hay"),
            f"Habilidades: {len(rules.read(self._changes, owner).texts)} de {limits.RULES}"
            f"; instaladas: {len(skills.catalog(self._changes))}",
            f"Archivos, en caracteres: {sizes}",
        ]

    def _summary(self, shelf: Shelf) -> summaries.Continuity:
        chat = self._changes.read(Chat, chat_key(shelf.chat)) or Chat(id=shelf.chat)
        return summaries.current(self._changes, shelf, chat)

    def _write_summary(self, text: str) -> None:
        if len(text) > limits.SUMMARY_CHARS:
            raise Refusal(f"{CONTINUITY} admite hasta {limits.SUMMARY_CHARS} caracteres, y quedaría con {len(text)}.")
        summary = self._summary(self._shelf).model_copy(update={"text": text})
        self._changes.put(summaries.continuity_key(self._shelf), summary)
        archive.register(self._changes, self._shelf)

    def _write_rules(self, texts: list[str]) -> None:
        owner = self._shelf.owner
        self._changes.put(rules.rules_key(owner), rules.Rules(drafts=rules.read(self._changes, owner).drafts))
        for text in texts:
            rules.add(self._changes, owner, text)

    def _write_notes(self, day: date, texts: list[str]) -> None:
        """Unlike the others, this commits by itself, and adds before it removes."""
        shelf, wanted = self._shelf.notes, [keeping.checked_note(text) for text in texts]
        before = self._of_day(shelf, day)
        start, end = self._bounds(day)
        at = self._services.clock() if start <= self._services.clock() < end else (start + end) / 2
        known = {note.text for note in before}
        archive.add_all(self._services, shelf, [keeping.note(text, at) for text in wanted if text not in known])
        going = {note for note in before if note.text not in wanted}
        archive.remove(self._services, shelf, going.__contains__)

    def _bounds(self, day: date) -> tuple[float, float]:
        start = datetime.combine(day, time(), self._zone)
        return start.timestamp(), (start + timedelta(1)).timestamp()

    def _of_day(self, shelf: Shelf, day: date) -> list[Entry]:
        return archive.read(self._services, shelf, *self._bounds(day))

    def _by_day(self, shelf: Shelf) -> dict[date, list[Entry]]:
        days = defaultdict(list)
        for entry in archive.read(self._services, shelf):
            days[datetime.fromtimestamp(entry.at, self._zone).date()].append(entry)
        return days

    def _day_page(self, day: date, notes: Sequence[Entry], said: Sequence[Entry]) -> str:
        def item(entry: Entry, who: str) -> str:
            text = entry.text.replace("\n", "\n  ")
            return f"- [{datetime.fromtimestamp(entry.at, self._zone):%H:%M}] {who}{text}"

        noted = "\n".join(item(note, "") for note in notes)
        talk = "\n".join(item(entry, f"{entry.speaker or 'Tú'}: ") for entry in said)
        return "\n\n".join(filter(None, (f"# {day}", noted, talk and _CONVERSATION, talk)))


def _label(chat: str) -> str:
    return re.sub(r"[^\w.-]", "-", chat)


def _day_of(name: str) -> date:
    return date.fromisoformat(name.removeprefix("memory/").removesuffix(".md"))


def _continuity_page(summary: str) -> str:
    return f"# {CONTINUITY}\n\n{summary or _NO_SUMMARY}"


def _items(text: str) -> list[str]:
    """The items of a list, without the time and id that may lead each. Text before the first is one too."""
    return [item.strip().replace("\n  ", "\n") for item in _ITEM.split(text) if item.strip()]
