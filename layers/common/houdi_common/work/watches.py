"""Trying a watch's check once, and finding what a host has that is worth watching."""

from houdi_common.jobs import Work
from houdi_common.records import Record
from houdi_common.watching.checks import Check, Reading


class Tried(Record):
    check: Check
    reading: Reading
    restart: str = ""
    """The command that would restart it there, if it is a unit or a container."""


class TryCheck(Work[Tried]):
    KIND = "watch.try"
    RESULT = Tried

    check: Check

    def describe(self) -> str:
        return self.check.command or f"revisar {self.check.target or 'el equipo'}"


class Surveyed(Record):
    found: list[Tried]
    """Each is well now."""


class Survey(Work[Surveyed]):
    KIND = "watch.survey"
    RESULT = Surveyed

    def describe(self) -> str:
        return "buscar qué vigilar"
