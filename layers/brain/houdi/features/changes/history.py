"""Who changed what, when and why. It is kept here, so that it can be read with every host off."""

from typing import Any, Literal

from pydantic import Field

from houdi.actions.context import Context
from houdi.base.transaction import Transaction
from houdi.chats.jobs import SHOWN_ID
from houdi.chats.state import JobSlot
from houdi_common.jobs import Ended, Work
from houdi_common.limits import host as limits
from houdi_common.ports import Key
from houdi_common.profiles import only_looks
from houdi_common.records import Record
from houdi_common.text import shorten
from houdi_common.work import changes, workspace
from houdi_common.work.commands import RunPlan

HISTORY = "changes"
_NOTE = "change:"
_SEARCHED = 200
State = changes.State | Literal["undone", "unknown"]
STATES: dict[State, str] = {
    "kept": "aplicado",
    "failed": "falló, sin vuelta atrás",
    "unconfirmed": "sin confirmar",
    "reverted": "revertido",
    "half_reverted": "revertido a medias",
    "stuck": "no se pudo revertir",
    "untouched": "no se aplicó",
    "undone": "deshecho",
    "unknown": "resultado desconocido",
}
_IN_WORKSPACE: dict[type[Work[Any]], str] = {
    workspace.MakeFolder: "crear la carpeta {0.path}",
    workspace.WriteText: "escribir {0.path}",
    workspace.EditText: "editar {0.path}",
    workspace.Move: "mover {0.source} a {0.destination}",
}


class Entry(Record):
    id: str
    """That of its job, by which its runner knows it too."""
    at: float
    host: str
    person: str
    why: str
    kind: Literal["host", "workspace", "unconfined"]
    """The last has no way back."""
    state: State = "unknown"
    story: str = ""
    paths: list[str] = Field(default_factory=list)
    commands: list[str] = Field(default_factory=list)
    diff: str = ""
    confirm_by: float = 0

    @property
    def key(self) -> Key:
        return Key(HISTORY, f"{_place(self.at)}#{self.id}")

    @property
    def shown_id(self) -> str:
        return self.id[:SHOWN_ID]

    def state_in_words(self, now: float) -> str:
        lapsed = self.state == "unconfirmed" and now > self.confirm_by
        return "sin confirmar a tiempo: el equipo debía revertirlo" if lapsed else STATES[self.state]

    def may_be_undone(self, now: float) -> bool:
        """Its runner has the last word."""
        lasts = limits.CHANGE_DAYS * 86_400 if self.kind == "host" else limits.UNDO_HOURS * 3600
        return self.kind != "unconfined" and self.state in ("kept", "stuck", "unknown") and now - self.at < lasts


def _place(at: float) -> str:
    return f"{at:015.3f}"


def latest(records: Transaction, limit: int, *, since: float = 0, until: float = 1e11 - 1) -> list[Entry]:
    """The newest first."""
    rows = records.items(HISTORY, start=_place(since), end=_place(until), limit=limit, reverse=True)
    return [Entry.unpack(row.data) for row in rows]


def find(records: Transaction, id_: str) -> Entry | None:
    """By its id, or the part that people are shown."""
    return next((entry for entry in latest(records, _SEARCHED) if id_ and id_ in (entry.id, entry.shown_id)), None)


def save(records: Transaction, entry: Entry) -> None:
    records.put(entry.key, entry, expires_at=entry.at + limits.AUDIT_DAYS * 86_400)


def note_job(ctx: Context, runner: str, work: Work[Any]) -> None:
    """It waits in the turn until the job ends."""
    if facts := _facts_of(ctx, work):
        id_ = ctx.call.jobs[-1].id
        entry = Entry.model_validate({"id": id_, "at": ctx.now, "host": runner, "person": ctx.person.id, **facts})
        entry.why = shorten(ctx.settings.mask(entry.why), 300)
        entry.commands = [shorten(ctx.settings.mask(command), 500) for command in entry.commands]
        ctx.turn.notes[_NOTE + id_] = entry.pack()
    elif isinstance(work, changes.SettleChange | changes.UndoChange | workspace.Undo):
        ctx.turn.notes[_NOTE + ctx.call.jobs[-1].id] = {}


def _facts_of(ctx: Context, work: Work[Any]) -> dict[str, object] | None:
    if isinstance(work, changes.ApplyChange):
        return {"kind": "host", "why": work.change.explanation, "commands": work.commands, "paths": list(work.seen)}
    if isinstance(work, RunPlan) and not (work.read_only or work.gathers):
        why = (ctx.call.proposal and ctx.call.proposal.args.get("explanation")) or f"ejecutar {work.describe()}"
        if ctx.profile.workspace_only:
            return {"kind": "workspace", "why": why, "commands": work.commands}
        return None if only_looks(work.commands) else {"kind": "unconfined", "why": why, "commands": work.commands}
    if isinstance(work, workspace.Remove):
        return {"kind": "workspace", "why": f"borrar {', '.join(work.paths)}"}
    return {"kind": "workspace", "why": _IN_WORKSPACE[type(work)].format(work)} if type(work) in _IN_WORKSPACE else None


def note_ending(ctx: Context, slot: JobSlot, ended: Ended) -> None:
    noted = ctx.turn.notes.pop(_NOTE + slot.id, None)
    if noted is None:
        return
    entry = Entry.unpack(noted) if noted else find(ctx.step, str(ended.result.get("id", "")))
    if entry is None or entry.host != slot.runner or not _learn(entry, ended, ctx.now, is_new=bool(noted)):
        return
    save(ctx.step, entry)


def _learn(entry: Entry, ended: Ended, now: float, *, is_new: bool) -> bool:
    """Whether there is anything to keep."""
    if "state" in ended.result:
        outcome = changes.Outcome.unpack(ended.result)
        entry.state, entry.story, entry.confirm_by = outcome.state, outcome.story, now + outcome.seconds_left
        entry.diff = outcome.diff[: limits.DIFF_CHARS]
    elif not is_new:
        undone = workspace.Undone.unpack(ended.result)
        entry.state, entry.story = "half_reverted" if undone.failed else "undone", undone.story
        return not undone.only_named and bool(undone.beyond or undone.restored or undone.removed)
    elif ended.status == "done":
        entry.state = "kept"
        return not (ended.result.get("taken_back") or ended.result.get("entries") == [])
    else:
        entry.story = ended.reason
        return ended.status in ("unknown", "stopped")
    return True
