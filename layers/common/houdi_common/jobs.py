"""The protocol between the brain and a runner: jobs go out, signed reports come back.

A job names its work by `kind`. A runner that does not know a kind, or a format, answers that it needs updating.
"""

import hashlib
import hmac
from typing import ClassVar, Generic, Literal, Self, TypeVar

from pydantic import Field

from houdi_common.limits import host as limits
from houdi_common.ports import TEMPORARY, Json
from houdi_common.profiles import Profile
from houdi_common.records import Record
from houdi_common.watching.checks import Observation

R = TypeVar("R", bound=Record)


class Work(Record, Generic[R]):
    """What a job asks for. `R` is the record that comes back."""

    KIND: ClassVar[str]
    RESULT: ClassVar[type[Record]]

    def describe(self) -> str:
        """A few words for `/task running`."""
        return self.KIND


class Job(Record):
    id: str = Field(pattern=r"^[0-9A-Za-z]{1,32}$")
    kind: str
    work: Json
    profile: str
    approved: bool = False
    epoch: int
    """The stop epoch it was made in. Panic raises the epoch, which voids every earlier job."""
    expires_at: float
    """It must not start after this."""
    inline_chars: int = limits.INLINE_PLAN_CHARS
    """How much output its report may carry. The rest goes to Blobs."""


NUDGE = "nudge"
"""A message on the job queue that only asks the runner to read its stop blobs, and its list of watches, now."""


def epoch_blob(runner: str) -> str:
    return f"control/{runner}/epoch"


def kill_blob(runner: str, job: str) -> str:
    return f"{TEMPORARY}control/{runner}/kill-{job}"


def files_prefix(runner: str) -> str:
    """Where files travel to and from a runner: the only blobs that it can write."""
    return f"{TEMPORARY}runners/{runner}/"


def is_file_of(runner: str, blob: str) -> bool:
    """A runner can name any blob, and may be trusted only with its own."""
    return blob.startswith(files_prefix(runner)) and ".." not in blob.split("/")


class StopEpoch(Record):
    epoch: int


class Started(Record):
    type: Literal["started"] = "started"
    job: str
    deadline: float
    """When the runner will have stopped it."""


class Ended(Record):
    type: Literal["ended"] = "ended"
    job: str
    status: Literal["done", "failed", "refused", "expired", "stopped", "offline", "unknown"]
    reason: str = ""
    """In Spanish, unless `done`."""
    result: Json = Field(default_factory=dict)
    output: str = ""
    """What it had printed, if it was stopped."""


class Printed(Record):
    """The end of what a running job has printed."""

    type: Literal["printed"] = "printed"
    job: str
    text: str


class Gap(Record):
    what: str
    """What the runner's user cannot see."""
    cure: str
    """The command that grants it."""


class Sight(Record):
    """A runner's view of its machine."""

    blind: str | None
    """Why looks cannot be confined there, if they cannot."""
    observes: bool
    """Its ceiling allows looks, and no change outside the workspace."""
    facts: str
    """A line for the model."""
    gaps: list[Gap]


class Vitals(Record):
    """Percentages in use."""

    cpu: float
    memory: float
    disk: float
    """The workspace's."""
    other_disks: dict[str, float] = Field(default_factory=dict)
    """By mount point."""


class Plugin(Record):
    """An MCP server, as much as the brain may know of it."""

    name: str
    kind: Literal["stdio", "http"] | None = None
    problem: str = ""
    """What is wrong with its configuration."""
    remote: bool = False
    read_only: list[str] = Field(default_factory=list)


class Heartbeat(Record):
    type: Literal["heartbeat"] = "heartbeat"
    at: float
    version: str
    profiles: list[Profile]
    unconfined: str | None
    """Why the kernel cannot confine commands there, if it cannot."""
    booted_at: float
    started_at: float
    """When the runner's process started."""
    vitals: Vitals | None = None
    leaving: bool = False
    sight: Sight | None = None
    has_ocr: bool | None = None
    """Whether it can read scans. An earlier release does not say."""
    plugins: list[Plugin] = Field(default_factory=list)
    watching: str | None = None
    """The digest of the list of watches that it keeps. None from a release that keeps none."""
    settled: list[Json] = Field(default_factory=list)
    """The `Outcome` of the last changes that waited for a confirmation, in case the brain could not ask."""


class Observed(Record):
    type: Literal["observed"] = "observed"
    observations: list[Observation]


class Report(Record):
    body: Started | Printed | Ended | Heartbeat | Observed = Field(discriminator="type")


class Signed(Record):
    """A report on the results queue, which every runner can write to. Only the signature says whose it is."""

    runner: str
    report: str
    signature: str

    @classmethod
    def of(cls, body: Started | Printed | Ended | Heartbeat | Observed, runner: str, key: str) -> Self:
        report = Report(body=body).dumps()
        return cls(runner=runner, report=report, signature=_signature(runner, report, key))

    def is_by(self, key: str) -> bool:
        return hmac.compare_digest(self.signature.encode(), _signature(self.runner, self.report, key).encode())


def _signature(runner: str, report: str, key: str) -> str:
    return hmac.new(key.encode(), f"{runner}\n{report}".encode(), hashlib.sha256).hexdigest()
