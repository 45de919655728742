"""What a watch asks of its host, and what the answer means."""

import re
import shlex
from dataclasses import dataclass
from typing import Any, Literal

from houdi.base.ids import digest
from houdi.base.markdown import code
from houdi_common.jobs import Work
from houdi_common.records import Record
from houdi_common.text import shorten, size_in_words
from houdi_common.work.commands import CommandOutput, RunPlan
from houdi_common.work.facts import Facts, ReadFacts, Topic

Subject = Literal["disk", "memory", "cpu", "load", "process", "file", "command"]
Condition = Literal["above", "below", "fails", "contains", "changes"]

PERCENTAGES = ("disk", "memory", "cpu")

_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?")
_TOPICS: dict[Subject, Topic] = {"disk": "disks", "memory": "memory", "cpu": "cpu", "load": "load"}
_CHECK_SECONDS = 30
_RUNS_AS = {"apache": "apache2 httpd", "postgresql": "postgres", "mysql": "mariadbd", "mongodb": "mongod"}


def _process_names(service: str) -> list[str]:
    """People name the service, and phones give it a capital: "Docker" runs as `dockerd`, "redis" as `redis-server`."""
    name = service.lower()
    return [service, name, f"{name}d", f"{name}-server", *_RUNS_AS.get(name, "").split()]


class Unreadable(Exception):
    """The check ran, and its output says nothing either way."""


@dataclass(frozen=True)
class Reading:
    holds: bool
    """The condition is met."""
    shown: str
    """Markdown."""
    mark: str = ""
    """What `changes` compares."""


def _file_in_words(listed: str, exit_code: int | None) -> str | None:
    if exit_code:
        return "no existe" if "No such file" in listed else None
    found = re.match(r"([-d])(\S+) .*? (\d+) \d{4}-\d\d-\d\d ", listed)
    if found is None:
        return None
    what = "es una carpeta" if found[1] == "d" else f"pesa {size_in_words(int(found[3]))}"
    return f"{what}, con permisos {code(found[2])}"


class Check(Record):
    subject: Subject
    target: str = ""
    """A mount point, a process's name, a path or a command line."""
    condition: Condition
    value: str = ""

    @property
    def command(self) -> str:
        """Empty if the runner measures it with none."""
        return {"file": f"ls -ldL --full-time -- {shlex.quote(self.target)}", "command": self.target}.get(
            self.subject, ""
        )

    @property
    def work(self) -> Work[Any]:
        if self.command:
            return RunPlan(commands=[self.command], read_only=True, timeout=_CHECK_SECONDS)
        if self.subject == "process":
            return ReadFacts(topics=["processes"], names=_process_names(self.target))
        return ReadFacts(topics=[_TOPICS[self.subject]], path=self.target or ".")

    @property
    def name(self) -> str:
        target = code(shorten(self.target, 120))
        return {
            "disk": f"el disco de {target}" if self.target else "el disco",
            "memory": "la memoria",
            "cpu": "la CPU",
            "load": "la carga",
            "process": f"el proceso {target}",
            "file": f"el archivo {target}",
            "command": f"la salida de {target}",
        }[self.subject]

    @property
    def in_words(self) -> str:
        """Follows "si"."""
        if self.condition == "fails":
            return f"{self.name} se cae" if self.subject == "process" else f"{code(shorten(self.target, 120))} falla"
        verb = {"above": "pasa de", "below": "baja de", "contains": "contiene", "changes": "cambia"}[self.condition]
        value = code(self.value) if self.condition == "contains" else self.value + self._unit
        name = (
            f"el uso de {self.name}".replace("de el ", "del ", 1)
            if self.condition == "below" and self._unit
            else self.name
        )
        return f"{name} {verb}" + ("" if self.condition == "changes" else f" {value}")

    def read(self, out: CommandOutput, previous_mark: str | None) -> Reading:
        text, excerpt = out.output.strip(), code(shorten(" ".join(out.output.split()), 200) or "sin salida")
        if out.exit_code in (None, 127):
            raise Unreadable(excerpt if out.exit_code else "tardó demasiado")
        if self.condition == "fails":
            return Reading(out.exit_code != 0, f"código {out.exit_code}, {excerpt}")
        if self.condition == "contains":
            if (holds := self.value.casefold() in text.casefold()) or not (out.exit_code and text):
                return Reading(holds, excerpt)
            raise Unreadable(excerpt)
        if self.condition == "changes":
            shown = _file_in_words(text, out.exit_code) or excerpt if self.subject == "file" else excerpt
            return Reading(previous_mark not in (None, digest(text)), shown, digest(text))
        # `grep -c` prints its 0 and fails, so a bare number counts whatever the exit code.
        if (found := _NUMBER.fullmatch(text) if out.exit_code else _NUMBER.search(text)) is None:
            raise Unreadable(f"no encontré un número en {excerpt}")
        return self._compare(float(found[0].replace(",", ".")))

    def read_facts(self, facts: Facts) -> Reading:
        if facts.process_count is not None:
            return Reading(not facts.process_count, "está corriendo" if facts.process_count else "no está corriendo")
        if facts.disks or facts.memory:
            return self._compare((facts.memory or facts.disks[0]).percent)
        if facts.load:
            return self._compare(facts.load.averages[0])
        if facts.cpu is None:
            raise Unreadable("el equipo no envió ese dato")
        return self._compare(round(facts.cpu))

    @property
    def _unit(self) -> str:
        return " %" if self.subject in PERCENTAGES else ""

    def _compare(self, number: float) -> Reading:
        shown, limit = f"{round(number, 2):g}".replace(".", ",") + self._unit, float(self.value)
        return Reading(number > limit if self.condition == "above" else number < limit, shown)
