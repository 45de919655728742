"""The brain's record of each job, from when it is sent until its turn has its result."""

from houdi.chats.events import MAIN, Event
from houdi.chats.state import JobEnded
from houdi.chats.transaction import ChatTransaction
from houdi_common.jobs import Ended
from houdi_common.ports import Key
from houdi_common.records import Record

SHOWN_ID = 5


class StoredJob(Record):
    """A report names only the job. Its chat and turn come from here, so a runner cannot choose them."""

    id: str
    runner: str
    chat: str
    turn: str
    person: str
    what: str
    sent_at: float
    expires_at: float
    check: Key
    """Its next `JobCheck`."""
    deadline: float | None = None
    """Set once the runner says that it has started."""
    request: str = ""
    """The message that waits for it."""
    awaited: bool = False
    """The person has been told that its runner has not taken it."""
    quiet: bool = False
    notices: int = 0
    lost: bool = False
    """The person has been told that its runner went silent."""
    live_message: str = ""
    """The channel's id for the message that shows its output."""
    given_up: bool = False
    """Its turn has ended without it. The record stays, in case the result still comes."""

    @property
    def key(self) -> Key:
        return job_key(self.runner, self.id)

    @property
    def shown_id(self) -> str:
        return self.id[:SHOWN_ID]


class JobPrinted(Event):
    KIND = "job.printed"
    NEWS = None

    runner: str
    job: str
    text: str


class JobCheck(Event):
    KIND = "job.check"
    NEWS = None  # The model is told of running jobs anyway.

    runner: str
    job: str


def jobs_of(runner: str) -> str:
    return f"jobs#{runner}"


def job_key(runner: str, job: str) -> Key:
    return Key(jobs_of(runner), job)


def resume_turn(changes: ChatTransaction, job: StoredJob, ended: Ended) -> None:
    changes.delete(job.check)
    changes.post(job.chat, JobEnded(turn=job.turn, ended=ended), lane=MAIN)
