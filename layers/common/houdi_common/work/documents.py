"""Reading a document on a runner."""

from typing import Literal

from pydantic import Field

from houdi_common.jobs import Work
from houdi_common.records import Record


class Section(Record):
    """A page, slide or sheet; or the whole text, where the format has none."""

    text: str
    name: str = ""
    """A sheet's."""
    table: bool = False
    """Its first line names the columns."""
    ocr: str = ""
    """Of a scan or a photo: `read`, `pending` if it was past this reading's allowance, or `unavailable` on its host."""
    columns: str = ""
    """Of a table that can be queried: its name and its columns."""


class Document(Record):
    unit: str = ""
    """What a section is: `page`, `slide`, `sheet`, `part` of a mail, or nothing."""
    sections: list[Section]
    cut: bool = False
    """There was more text than the limit."""


class Extracted(Record):
    path: str = ""
    blob: str = ""
    """The `Document`, as JSON."""
    candidates: list[str] = Field(default_factory=list)
    """Instead of the rest, when no one file was surely meant."""


class QueryResult(Extracted):
    rows: list[list[str]] = Field(default_factory=list)
    """The first names the columns."""
    cut: bool = False
    doubts: list[str] = Field(default_factory=list)
    """What was assumed or left out, in Spanish."""
    tables: str = ""
    """Their description, when there was no query or it failed."""
    error: str = ""


class QueryTable(Work[QueryResult]):
    KIND = "documents.query"
    RESULT = QueryResult

    name: str
    sql: str
    decimal: Literal["", ",", "."] = ""
    """The mark to assume where the file does not show which it uses."""
    max_bytes: int

    def describe(self) -> str:
        return f"consultar {self.name}"


class ReadDocument(Work[Extracted]):
    KIND = "documents.read"
    RESULT = Extracted

    name: str
    """A path in the workspace, or roughly a file's name."""
    blob: str = ""
    """Read this, from the runner's `files_prefix`, instead; `name` then only names it."""
    max_bytes: int
    scans: list[int] = Field(default_factory=list)
    """The first and last section to recognise, of those that are pictures; by default, from the start."""

    def describe(self) -> str:
        return f"leer {self.name}"
