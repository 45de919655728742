"""Changes to a host that carry their way back."""

from typing import Literal

from houdi_common.jobs import Work
from houdi_common.records import Record
from houdi_common.work.workspace import Undone

State = Literal["untouched", "kept", "failed", "unconfirmed", "reverted", "half_reverted", "stuck"]
"""`failed`: it had nothing to revert with. `half_reverted`: the files are back, and the rollback failed or its outcome
is unknown. `stuck`: they are not back."""


class FileEdit(Record):
    """Either `old` becomes `new`, or `content` is the whole file."""

    path: str
    old: str | None = None
    new: str | None = None
    content: str | None = None


class Change(Record):
    explanation: str
    files: list[FileEdit]
    commands: list[str]
    check: list[str]
    rollback: list[str]
    confirm: bool


class Preview(Record):
    seen: dict[str, str]
    """Each file's real path, and a digest of what it holds now."""
    diff: str
    """Masked. Its beginning, if `blob` has the whole."""
    blob: str | None = None
    checkers: list[str]
    """What will check the files' syntax, if it is installed."""
    delicate: str | None
    """What it touches, if that makes it need confirming."""
    confirm_seconds: float | None
    kept_by_systemd: bool
    """The deadline outlives the runner."""


class Outcome(Record):
    id: str
    """That of the job that made the change."""
    state: State
    story: str
    """What happened, and how the machine is now, in plain Spanish."""
    output: str = ""
    diff: str = ""
    seconds_left: float = 0
    """To confirm it."""
    undoable: bool = False


class PreviewChange(Work[Preview]):
    KIND = "change.preview"
    RESULT = Preview

    change: Change

    def describe(self) -> str:
        return "preparar un cambio"


class ApplyChange(Work[Outcome]):
    KIND = "change.apply"
    RESULT = Outcome

    change: Change
    seen: dict[str, str]
    """The preview's. If a file is no longer that, nothing is done."""

    @property
    def commands(self) -> list[str]:
        return self.change.commands

    def describe(self) -> str:
        return self.change.explanation


class SettleChange(Work[Outcome]):
    """Keep an unconfirmed change, or revert it now. If that is already decided, it only says how."""

    KIND = "change.settle"
    RESULT = Outcome

    id: str
    keep: bool

    def describe(self) -> str:
        return "confirmar un cambio" if self.keep else "revertir un cambio"


class UndoChange(Work[Undone]):
    """Any one that the runner still remembers, in the workspace or beyond it."""

    KIND = "change.undo"
    RESULT = Undone

    id: str

    def describe(self) -> str:
        return "deshacer un cambio"
