"""A check, and what it finds, in Spanish."""

from houdi.base.markdown import block, code, plain
from houdi_common.text import shorten
from houdi_common.watching import checks
from houdi_common.watching.checks import PERCENTAGES, Reading

_NOUNS = {
    "disk": "el disco de {}",
    "memory": "la memoria",
    "cpu": "la CPU",
    "load": "la carga",
    "process": "el proceso {}",
    "file": "el archivo {}",
    "command": "la salida de {}",
    "http": "el sitio {}",
    "port": "el puerto {}",
    "certificate": "el certificado de {}",
    "unit": "el servicio {}",
    "container": "el contenedor {}",
    "log": "el log {}",
    "heartbeat": "el latido {}",
}
_FAILS = {"port": "se cierra", "certificate": "está por vencer", "heartbeat": "no llega a tiempo"}
_FAILED = {
    "process": "se cayó",
    "http": "falla",
    "port": "no responde",
    "unit": "se cayó",
    "container": "se cayó",
    "file": "cambió",
}


class Check(checks.Check):
    """Its words are Markdown."""

    @property
    def name(self) -> str:
        if self.subject == "disk" and not self.target:
            return "el disco"
        return _NOUNS[self.subject].format(code(shorten(self.target, 200)))

    @property
    def in_words(self) -> str:
        """Follows "si"."""
        if self.subject == "http":
            also = [
                f"no responde {self.status}" if self.status else "",
                f"no contiene {code(self.value)}" if self.value else "",
                f"tarda más de {self.slow_seconds:g} s".replace(".", ",") if self.slow_seconds else "",
            ]
            return " o ".join(filter(None, [f"{self.name} se cae", *also]))
        if self.condition == "fails":
            if self.subject == "command":
                return f"{code(shorten(self.target, 200))} falla"
            return f"{self.name} {_FAILS.get(self.subject, 'se cae')}"
        if self.condition in ("changes", "contains"):
            return f"{self.name} " + ("cambia" if self.condition == "changes" else f"contiene {code(self.value)}")
        value = self.value + " %" * (self.subject in PERCENTAGES)
        if self.condition == "above":
            return f"{self.name} pasa de {value}"
        name = f"el uso de {self.name}".replace("de el ", "del ", 1) if self.subject in PERCENTAGES else self.name
        return f"{name} baja de {value}"

    def problem(self, reading: Reading) -> str:
        if reading.state == "unknown":
            return f"no puedo revisar {self.name}"
        if self.subject == "certificate":
            return f"hay que renovar {self.name}"
        if self.subject == "disk" and not reading.detail[:1].isdigit():
            return f"{self.name} tiene un problema"
        if self.subject in _FAILED or self.condition == "changes":
            return f"{self.name} {_FAILED.get(self.subject, 'cambió')}"
        return self.in_words


def shown(reading: Reading) -> str:
    """On one line. What a runner wrote stays text."""
    excerpt = shorten(" ".join(reading.excerpt.split()), 200)
    return ", ".join(filter(None, [plain(shorten(reading.detail, 400)), excerpt and code(excerpt)]))


def quoted(text: str, limit: int) -> str:
    return block(shorten(text, limit)) if text.strip() else ""
