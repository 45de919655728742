"""What a watch runs, and what its output means. The built-in checks use only programs that every profile allows."""

import re
import shlex
from dataclasses import dataclass
from typing import Literal

from houdi.base.ids import digest
from houdi.base.markdown import code
from houdi_common.records import Record
from houdi_common.text import shorten, size_in_words
from houdi_common.work.commands import CommandOutput

Subject = Literal["disk", "memory", "cpu", "load", "process", "file", "command"]
Condition = Literal["above", "below", "fails", "contains", "changes"]

PERCENTAGES = ("disk", "memory", "cpu")

_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?")
_PROCESS_NAME_CHARS = 15
"""All that the kernel keeps of one."""
_RUNS_AS = {"apache": "apache2 httpd", "postgresql": "postgres", "mysql": "mariadbd", "mongodb": "mongod"}


def _process_names(service: str) -> str:
    """People name the service, and phones give it a capital: "Docker" runs as `dockerd`, "redis" as `redis-server`."""
    name = service.lower()
    names = [service, name, f"{name}d", f"{name}-server", *_RUNS_AS.get(name, "").split()]
    return ",".join(dict.fromkeys(one[:_PROCESS_NAME_CHARS] for one in names))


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
        target = shlex.quote(self.target or ".")
        return {
            "disk": f"df -Pk -- {target}",
            "memory": "free -k",
            "cpu": "vmstat 2 2",
            "load": "cat /proc/loadavg",
            "process": f"ps -o stat= -C {shlex.quote(_process_names(self.target))}",
            "file": f"ls -ldL --full-time -- {target}",
            "command": self.target,
        }[self.subject]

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
        if self.subject == "process":
            if out.exit_code and text:
                raise Unreadable(excerpt)
            alive = any(not state.startswith("Z") for state in text.split())
            return Reading(not alive, "está corriendo" if alive else "no está corriendo")
        if self.condition == "fails":
            return Reading(out.exit_code != 0, f"código {out.exit_code}, {excerpt}")
        if self.condition == "contains":
            if (holds := self.value.casefold() in text.casefold()) or not (out.exit_code and text):
                return Reading(holds, excerpt)
            raise Unreadable(excerpt)
        if self.condition == "changes":
            shown = _file_in_words(text, out.exit_code) or excerpt if self.subject == "file" else excerpt
            return Reading(previous_mark not in (None, digest(text)), shown, digest(text))
        number, limit = self._number(text, excerpt, out.exit_code), float(self.value)
        shown = f"{round(number, 2):g}".replace(".", ",") + self._unit
        return Reading(number > limit if self.condition == "above" else number < limit, shown)

    @property
    def _unit(self) -> str:
        return " %" if self.subject in PERCENTAGES else ""

    def _number(self, text: str, excerpt: str, exit_code: int | None) -> float:
        if self.subject == "memory" and (row := re.search(r"(?m)^Mem:\s+(\d+)\s.*\s(\d+)$", text)):
            return round(100 - 100 * int(row[2]) / int(row[1]))
        if self.subject == "disk" and (used := re.search(r"\s(\d+)%\s", text)):
            return int(used[1])
        if self.subject == "cpu" and (idle := re.search(r"(?m)^(?: *\d+\b){14} +(\d+)[ \d]*\Z", text)):
            return 100 - int(idle[1])
        # `grep -c` prints its 0 and fails, so a bare number counts whatever the exit code.
        found = _NUMBER.fullmatch(text) if exit_code else _NUMBER.search(text)
        if self.subject in ("load", "command") and found:
            return float(found[0].replace(",", "."))
        raise Unreadable(f"no encontré un número en {excerpt}")
