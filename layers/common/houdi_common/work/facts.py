"""Facts about the host, which the runner measures itself."""

from typing import Literal

from pydantic import Field

from houdi_common.jobs import Work
from houdi_common.records import Record

Topic = Literal["disks", "memory", "cpu", "load", "uptime", "processes"]


class Disk(Record):
    mount: str
    total: int
    free: int
    percent: int
    """In use, rounded up, of what an ordinary user can have."""


class Memory(Record):
    total: int
    available: int
    swap: int
    swap_used: int

    @property
    def percent(self) -> int:
        return round(100 - 100 * self.available / self.total)


class Load(Record):
    averages: tuple[float, float, float]
    cores: int


class Process(Record):
    pid: int
    name: str
    cpu: float
    """Percent of one core, over its life."""
    memory: int


class Facts(Record):
    """Only what was asked for is set."""

    disks: list[Disk] = Field(default_factory=list)
    """First the one that holds `ReadFacts.path`."""
    memory: Memory | None = None
    cpu: float | None = None
    """Percent in use, over two seconds."""
    load: Load | None = None
    uptime: float | None = None
    processes: list[Process] = Field(default_factory=list)
    """The heaviest in CPU and in memory."""
    process_count: int | None = None


class ReadFacts(Work[Facts]):
    KIND = "facts"
    RESULT = Facts

    topics: list[Topic]
    path: str = "."
    """From the workspace."""
    names: list[str] = Field(default_factory=list)
    """Only processes with one of these names."""

    def describe(self) -> str:
        return "consultar el equipo"
