"""Work on the files of a runner's workspace. Paths are relative to it."""

from pydantic import Field

from houdi_common.jobs import Work
from houdi_common.records import Record


class Entry(Record):
    path: str
    kind: str
    """`file`, `folder` or `link`."""
    size: int
    """Of a folder, only `Inspect` adds up what is inside."""
    modified_at: float = 0
    files: int = 1


class Entries(Record):
    entries: list[Entry]
    more: int = 0
    undoable: bool = True
    why_not: str = ""
    news: str = ""
    """Something about the log of changes, which the person is told once."""


class Changed(Record):
    path: str
    size: int = 0
    replaced: bool = False
    undoable: bool = True
    why_not: str = ""
    news: str = ""


class Text(Record):
    path: str
    text: str
    first_line: int
    last_line: int
    lines: int


class Uploaded(Record):
    path: str
    blob: str
    size: int


class Undone(Record):
    id: str = ""
    what: str
    restored: list[str] = Field(default_factory=list)
    removed: list[str] = Field(default_factory=list)
    kept: list[str] = Field(default_factory=list)
    """Changed again since, and therefore left alone."""
    only_named: bool = False
    """Nothing was undone. This is the last change that could be, and `story` says what came after it, if anything."""
    beyond: bool = False
    """It is outside the workspace, and `story` says how it went."""
    story: str = ""
    failed: bool = False


class ListFolder(Work[Entries]):
    KIND = "workspace.list"
    RESULT = Entries

    path: str = "."
    newest_files: bool = False
    """Only files, from every level, the latest first. A missing folder is then just empty."""
    limit: int


class Inspect(Work[Entries]):
    """What these paths are, and whether changing them could be undone."""

    KIND = "workspace.inspect"
    RESULT = Entries

    paths: list[str]


class Foresee(Work[Entries]):
    """Whether what a plan names could be copied before it runs."""

    KIND = "workspace.foresee"
    RESULT = Entries

    commands: list[str]


class ReadText(Work[Text]):
    KIND = "workspace.read"
    RESULT = Text

    path: str
    first_line: int = 1
    chars: int


class MakeFolder(Work[Changed]):
    KIND = "workspace.mkdir"
    RESULT = Changed

    path: str


class WriteText(Work[Changed]):
    KIND = "workspace.write"
    RESULT = Changed

    path: str
    text: str
    overwrite: bool
    append: bool = False


class EditText(Work[Changed]):
    KIND = "workspace.edit"
    RESULT = Changed

    path: str
    old: str
    new: str


class Move(Work[Changed]):
    KIND = "workspace.move"
    RESULT = Changed

    source: str
    destination: str


class Remove(Work[Entries]):
    KIND = "workspace.remove"
    RESULT = Entries

    paths: list[str]
    must_be_undoable: bool = False
    """Its preview promised so. If no copy can be made, nothing is removed, and no entry comes back."""


class Upload(Work[Uploaded]):
    """Copy a file of the workspace into Blobs."""

    KIND = "workspace.upload"
    RESULT = Uploaded

    path: str
    max_bytes: int


class Download(Work[Changed]):
    """Copy a blob from the runner's `files_prefix` into `folder`, under a safe and unused form of `name`."""

    KIND = "workspace.download"
    RESULT = Changed

    blob: str
    folder: str
    name: str


class Undo(Work[Undone]):
    KIND = "workspace.undo"
    RESULT = Undone
