"""Running `extract` in a process that can read one file, Python and tesseract, write nothing, and reach no network."""

import json
import os
import shlex
import sys
import sysconfig
import tempfile
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar

from houdi_common.commandline import parse
from houdi_common.limits import documents as limits
from houdi_common.records import Record
from houdi_common.text import shorten
from houdi_runner.documents import tesseract
from houdi_runner.documents.parts import CORRUPT, TOO_BIG, Unreadable
from houdi_runner.errors import Failed
from houdi_runner.performing import Task
from houdi_runner.sandbox.client import Confinement, Run, SandboxFailure

_PACKAGES = (
    "houdi_common",
    "houdi_runner",
    "chardet",
    "defusedxml",
    "PIL",
    "pi_heif",
    "pypdfium2",
    "python_calamine",
    "striprtf",
    "xlrd",
)
_START = (
    "import sys; sys.path += sys.argv[3:]; from houdi_runner.documents import extract; extract.main(*sys.argv[1:3])"
)


R = TypeVar("R", bound=Record)


def ask(task: Task, data: bytes, result: type[R], name: str, **request: object) -> R:
    """`request` is as `extract.main` describes it."""
    try:
        return _answer(task, data, result, {"name": name, **request})
    except Unreadable as problem:
        raise Failed(f"«{shorten(name, 200)}» {problem}") from None


def _answer(task: Task, data: bytes, result: type[R], request: dict[str, object]) -> R:
    with tempfile.TemporaryDirectory(prefix="houdi-") as name:
        folder = Path(name).resolve()
        (folder / "document").write_bytes(data)
        (folder / "request").write_text(json.dumps(request))
        run = _run(task, folder)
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
        return result.model_validate(answer)
    except ValueError:
        # Native readers abort both on a broken file and when they are refused memory.
        raise Unreadable(f"hizo fallar al lector: necesita demasiada memoria, o {CORRUPT}") from None


def _run(task: Task, folder: Path) -> Run:
    python, roots = os.path.realpath(sys.executable), _import_roots()
    words = [python, "-I", "-S", "-B", "-X", "utf8", "-c", _START, f"{folder}/document", f"{folder}/request", *roots]
    programs = [python, *roots, Path(sys.base_prefix, "lib"), sysconfig.get_path("stdlib")]
    environment = {name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ} | {"PATH": ""}
    if ocr := tesseract.installed():
        programs += [ocr.program, ocr.program.parent.with_name("lib"), ocr.data]
        environment |= {"PATH": str(ocr.program.parent), "TESSDATA_PREFIX": str(ocr.data)}
    confinement = Confinement(readable=[str(folder)], programs=[os.path.realpath(str(path)) for path in programs])
    try:
        return task.machine.sandbox.run(
            [parse(f"{shlex.join(words)} 2>/dev/null")],
            cwd=Path("/"),
            environment=environment,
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
