"""Running `extract` in a process that can read one file and Python, write nothing, and reach no network."""

import json
import os
import shlex
import sys
import sysconfig
import tempfile
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from houdi_common.commandline import parse
from houdi_common.limits import documents as limits
from houdi_common.work.documents import Document
from houdi_runner.documents.parts import CORRUPT, TOO_BIG, Unreadable
from houdi_runner.errors import Failed
from houdi_runner.performing import Task
from houdi_runner.sandbox.client import Confinement, Run, SandboxFailure

_PACKAGES = (
    "houdi_common",
    "houdi_runner",
    "chardet",
    "defusedxml",
    "pypdfium2",
    "python_calamine",
    "striprtf",
)
_START = (
    "import sys; sys.path += sys.argv[3:]; from houdi_runner.documents import extract; extract.main(*sys.argv[1:3])"
)


def read(task: Task, data: bytes, extension: str) -> Document:
    with tempfile.NamedTemporaryFile(prefix="houdi-") as copy:
        copy.write(data)
        copy.flush()
        run = _run(task, os.path.realpath(copy.name), extension)
    if run.cutoff == "stopped":
        raise Failed(task.stop.reason)
    if run.cutoff == "time":
        raise Unreadable(f"tardó más de {limits.READ_SECONDS} s en leerse. Divídelo en partes, o expórtalo a texto.")
    if run.cutoff:
        raise Unreadable(TOO_BIG)
    try:
        answer = json.loads(run.outputs[0])
        if "problem" in answer:
            raise Unreadable(str(answer["problem"])[:300])
        return Document.model_validate(answer)
    except ValueError:
        # Native readers abort both on a broken file and when they are refused memory.
        raise Unreadable(f"hizo fallar al lector: necesita demasiada memoria, o {CORRUPT}") from None


def _run(task: Task, path: str, extension: str) -> Run:
    python, roots = os.path.realpath(sys.executable), _import_roots()
    words = [python, "-I", "-S", "-B", "-X", "utf8", "-c", _START, path, extension, *roots]
    libraries = (Path(sys.base_prefix, "lib"), Path(sysconfig.get_path("stdlib")))
    confinement = Confinement(readable=[path], programs=[python, *roots, *map(os.path.realpath, libraries)])
    try:
        return task.machine.sandbox.run(
            [parse(f"{shlex.join(words)} 2>/dev/null")],
            cwd=Path("/"),
            environment={name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ},
            timeout=limits.READ_SECONDS,
            confinement=confinement if task.machine.unconfined is None else None,
            stop=task.stop,
        )
    except SandboxFailure as failure:
        raise Failed(f"No pude preparar la lectura: {failure}") from None


@cache
def _import_roots() -> list[str]:
    specs = filter(None, map(find_spec, _PACKAGES))
    return list(dict.fromkeys(str(Path(spec.origin).parents[1].resolve()) for spec in specs if spec.origin))
