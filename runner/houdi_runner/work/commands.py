"""Running a plan. The brain has already judged it; the host judges it again, by its own profiles."""

import os
import re
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

from houdi_common.commandline import CommandLine, Unsupported, parse_plan
from houdi_common.decoding import decode
from houdi_common.jobs import files_prefix
from houdi_common.limits import host as limits
from houdi_common.ports import Unavailable
from houdi_common.profiles import profiles_folder
from houdi_common.settings import InstallSettings
from houdi_common.text import head_and_tail, shorten, size_in_words
from houdi_common.work.commands import CommandOutput, PlanResult, RunPlan
from houdi_runner.config import INHERITED, RunnerSettings
from houdi_runner.errors import Failed, Refused
from houdi_runner.performing import Task, performs
from houdi_runner.sandbox.client import PATH, Confinement, Run, SandboxFailure

_TERMINAL_CODES = re.compile(rb"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]{0,2000}(?:\x07|\x1b\\))")
_BINARY = re.compile(rb"[\x00-\x06\x0e-\x1a\x1c-\x1f]")
_QUIET = {"TERM": "dumb", "NO_COLOR": "1", "PAGER": "cat", "COLUMNS": "200", "LANG": "C.UTF-8"}


@performs(RunPlan)
def run_plan(task: Task, plan: RunPlan) -> PlanResult:
    lines = _allowed_lines(task, plan)
    machine, settings = task.machine, task.machine.settings(RunnerSettings)
    longest = settings.houdi_command_timeout_seconds
    timeout = min(plan.timeout or (settings.houdi_read_timeout_seconds if plan.read_only else longest), longest)
    with ExitStack() as stack:
        if not plan.read_only and task.profile.workspace_only:
            change = stack.enter_context(machine.undo.recording(f"ejecutar {shorten(plan.describe(), 80)}", [Path()]))
            if plan.must_be_undoable and not change.undoable:
                raise Refused("No lo ejecuté: dije que se podría deshacer, y ya no puedo respaldar el workspace.")
            change.has_begun = True
        run = execute(task, lines, timeout=timeout, read_only=plan.read_only)
    if run.cutoff == "stopped":
        raise Failed(f"{task.stop.reason} Estaba ejecutando: {shorten(lines[len(run.outputs) - 1].text, 200)}")
    codes: list[int | None] = [*run.codes, None]
    return PlanResult(
        commands=[_output(task, n, lines[n].text, codes[n], raw) for n, raw in enumerate(run.outputs)],
        cutoff=run.cutoff,
        seconds=run.seconds,
        read_only=plan.read_only,
    )


def execute(task: Task, lines: list[CommandLine], *, timeout: float, read_only: bool) -> Run:
    machine = task.machine
    root = str(machine.workspace.root)
    with tempfile.TemporaryDirectory(prefix="houdi-", ignore_cleanup_errors=True) as name:
        scratch = os.path.realpath(name)
        environment = {**_QUIET, **{k: v for k, v in machine.settings.variables.items() if k in INHERITED}}
        if task.profile.workspace_only:
            zone = {"TZ": environment["TZ"]} if "TZ" in environment else {}
            environment = {**_QUIET, **zone, "HOME": root, "TMPDIR": scratch}
        writable = [scratch] if read_only else [scratch, root]
        confinement = Confinement(readable=[root], writable=writable, may_write=not read_only)
        try:
            return machine.sandbox.run(
                lines,
                cwd=_working_folder(task),
                environment={"PATH": PATH, "HOME": root, **environment},
                timeout=timeout,
                confinement=confinement if _is_confined(task) else None,
                stop_on_failure=not read_only,
                stop=task.stop,
            )
        except SandboxFailure as failure:
            raise Failed(f"No pude preparar la ejecución, así que no ejecuté nada: {failure}") from None


def _is_confined(task: Task) -> bool:
    return task.profile.workspace_only and task.machine.unconfined is None


def _allowed_lines(task: Task, plan: RunPlan) -> list[CommandLine]:
    try:
        lines = parse_plan(plan.commands)
        task.profile.check(lines)
    except Unsupported as error:
        raise Refused(str(error)) from None
    if not task.job.approved and not (plan.read_only and _is_confined(task) and task.profile.only_reads(lines)):
        raise Refused("Este equipo exige una aprobación para ese plan, y el trabajo llegó sin ella.")
    return lines


def _working_folder(task: Task) -> Path:
    """A profile's `cwd` is relative to the folder that holds `agents/`, where `workspace` means the workspace."""
    root, given = task.machine.workspace.root, Path(task.profile.cwd).expanduser()
    install = profiles_folder(task.machine.settings(InstallSettings)).parent
    folder = (root.joinpath(*given.parts[1:]) if given.parts[:1] == ("workspace",) else install / given).resolve()
    return folder if folder.is_dir() and (folder.is_relative_to(root) or not task.profile.workspace_only) else root


def _output(task: Task, number: int, command: str, code: int | None, raw: bytes) -> CommandOutput:
    text = task.machine.settings.mask(_as_text(raw))
    shown = CommandOutput(command=command, exit_code=code, output=text)
    room = min(limits.INLINE_OUTPUT_CHARS, task.job.inline_chars // len(task.job.work["commands"]))
    if len(text) > room:
        shown.output = head_and_tail(text, room)
        with suppress(Unavailable):  # The plan did run, and its head and tail are still worth reporting.
            blob = f"{files_prefix(task.machine.name)}{task.job.id}-{number}.txt"
            task.machine.blobs.put(blob, text.encode())
            shown.blob = blob
    return shown


def _as_text(raw: bytes) -> str:
    text = decode(_TERMINAL_CODES.sub(b"", raw)).text
    sample = (text[:8000] + text[-8000:]).encode()
    if len(_BINARY.findall(sample)) > len(sample) / 25 or b"\0\0" in sample:
        return f"(salida binaria de {size_in_words(len(raw))}; no se muestra. Usa file, strings u od para examinarla)"
    return text.replace("\r\n", "\n").replace("\0", " ")
