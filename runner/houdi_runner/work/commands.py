"""Running a plan. The brain has already judged it; the host judges it again, by its own profiles."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

from houdi_common.commandline import CommandLine, Unsupported, check_size, parse_plan
from houdi_common.jobs import files_prefix
from houdi_common.limits import host as limits
from houdi_common.ports import Unavailable
from houdi_common.profiles import only_looks, profiles_folder
from houdi_common.settings import InstallSettings
from houdi_common.text import head_and_tail, shorten
from houdi_common.work.commands import CommandOutput, PlanResult, RunPlan
from houdi_runner import output
from houdi_runner.changes.log import Point
from houdi_runner.changes.restoring import restore
from houdi_runner.config import QUIET, RunnerSettings, environment_of
from houdi_runner.errors import Failed, Refused
from houdi_runner.looks.looking import run_freely, run_looks
from houdi_runner.performing import Task, performs
from houdi_runner.sandbox.client import PATH, Confinement, Run, SandboxFailure
from houdi_runner.sandbox.witness import Touching

_UNAPPROVED = "Este equipo exige una aprobación para ese plan, y el trabajo llegó sin ella."


@performs(RunPlan)
def run_plan(task: Task, plan: RunPlan) -> PlanResult:
    settings = task.machine.settings(RunnerSettings)
    longest = settings.houdi_command_timeout_seconds
    timeout = min(plan.timeout or (settings.houdi_read_timeout_seconds if plan.read_only else longest), longest)
    try:
        run, not_copied = (_run_scripts if task.profile.looks else _run_lines)(task, plan, timeout)
    except Unsupported as error:
        raise Refused(str(error)) from None
    if run.cutoff == "stopped" and plan.gathers:
        raise Failed(task.stop.reason)
    if run.cutoff == "stopped":
        printed = "".join(_text(task, raw) for raw in run.outputs)
        running = shorten(plan.commands[len(run.outputs) - 1], 200)
        raise Failed(f"{task.stop.reason} Estaba ejecutando: {running}", output=printed)
    codes: list[int | None] = [*run.codes, None]
    return PlanResult(
        commands=[_output(task, n, plan.commands[n], codes[n], raw) for n, raw in enumerate(run.outputs)],
        cutoff=run.cutoff,
        seconds=run.seconds,
        read_only=plan.read_only,
        denials=run.denials,
        not_copied=not_copied,
        taken_back=bool(not_copied) and plan.must_be_undoable and _is_confined(task),
        news=task.machine.changes.news(),
    )


def _run_scripts(task: Task, plan: RunPlan, timeout: float) -> tuple[Run, str]:
    machine, scripts = task.machine, plan.commands
    check_size(scripts)
    printing = None if plan.gathers else live(task)
    if plan.read_only:
        return run_looks(
            machine, scripts, timeout=timeout, stop=task.stop, printing=printing, given=plan.given, local=plan.local
        ), ""
    if not task.job.approved:
        raise Refused(_UNAPPROVED)
    if not plan.gathers:
        _note_unconfined(task, plan)
    return run_freely(machine, scripts, timeout=timeout, stop=task.stop, printing=printing), ""


def _run_lines(task: Task, plan: RunPlan, timeout: float) -> tuple[Run, str]:
    """And why it could not be copied, if it should have been."""
    lines = parse_plan(plan.commands)
    task.profile.check(lines)
    if not task.job.approved and not (plan.read_only and _is_confined(task) and task.profile.only_reads(lines)):
        raise Refused(_UNAPPROVED)
    if plan.read_only or not task.profile.workspace_only:
        _note_unconfined(task, plan)
        return execute(task, lines, timeout=timeout, read_only=plan.read_only), ""
    return _run_recorded(task, plan, lines, timeout)


def _note_unconfined(task: Task, plan: RunPlan) -> None:
    """So that `/undo` does not pass over it in silence."""
    if not (plan.read_only or only_looks(plan.commands)):
        task.machine.require_changes()
        log = task.machine.changes
        with suppress(OSError):
            log.put(Point(id=task.job.id, what=_what(plan), at=log.clock(), why_not="corrió sin confinar y sin copias"))


def _what(plan: RunPlan) -> str:
    return f"ejecutar {shorten(plan.describe(), 80)}"


def _run_recorded(task: Task, plan: RunPlan, lines: list[CommandLine], timeout: float) -> tuple[Run, str]:
    machine, not_copied = task.machine, ""
    root = machine.workspace.root

    def touching(source: str, destination: str | None) -> bool:
        nonlocal not_copied
        ends = [Path(end).relative_to(root) for end in (source, destination) if end and Path(end).is_relative_to(root)]
        if ends and not not_copied:
            change.move(*ends) if len(ends) == 2 else change.cover(ends[0], with_contents=destination is not None)
            if change.failure and plan.must_be_undoable:  # What was copied until now still serves to take it all back.
                not_copied, change.failure = change.failure, ""
        return not not_copied

    with machine.recorder.recording(task.job.id, _what(plan), [] if _is_confined(task) else [Path()]) as change:
        change.has_begun = True
        run = execute(task, lines, timeout=timeout, read_only=False, touching=touching)
    if not_copied and (point := machine.changes.find(task.job.id)) and point.folder:
        restore(machine.workspace, point, machine.changes.folder / point.folder)
        machine.changes.drop(point)
    return run, not_copied or change.failure


def execute(
    task: Task, lines: list[CommandLine], *, timeout: float, read_only: bool, touching: Touching | None = None
) -> Run:
    machine = task.machine
    root = str(machine.workspace.root)
    if not _is_confined(task):
        machine.require_changes()
    on_host = machine.settings(RunnerSettings).houdi_enter_host and not task.profile.workspace_only
    with tempfile.TemporaryDirectory(prefix="houdi-", ignore_cleanup_errors=True) as name:
        scratch = os.path.realpath(name)
        environment = environment_of(machine.settings)
        if task.profile.workspace_only:
            zone = {"TZ": environment["TZ"]} if "TZ" in environment else {}
            environment = {**QUIET, **zone, "HOME": root, "TMPDIR": scratch}
        writable = [scratch] if read_only else [scratch, root]
        confinement = Confinement(readable=[root], writable=writable, may_write=not read_only, witnessed=True)
        try:
            return machine.sandbox.run(
                lines,
                cwd=Path("/") if on_host else _working_folder(task),
                environment={"PATH": PATH, "HOME": root, **environment},
                timeout=timeout,
                confinement=confinement if _is_confined(task) else None,
                stop_on_failure=not read_only,
                stop=task.stop,
                on_host=on_host,
                printing=live(task),
                touching=touching,
            )
        except SandboxFailure as failure:
            raise Failed(f"No pude preparar la ejecución, así que no ejecuté nada: {failure}") from None


def live(task: Task) -> output.Live:
    return output.Live(task.machine.settings, task.show, masked=task.profile.looks)


def _is_confined(task: Task) -> bool:
    return task.profile.workspace_only and task.machine.unconfined is None


def _working_folder(task: Task) -> Path:
    """A profile's `cwd` is relative to the folder that holds `agents/`, where `workspace` means the workspace."""
    root, given = task.machine.workspace.root, Path(task.profile.cwd).expanduser()
    install = profiles_folder(task.machine.settings(InstallSettings)).parent
    folder = (root.joinpath(*given.parts[1:]) if given.parts[:1] == ("workspace",) else install / given).resolve()
    return folder if folder.is_dir() and (folder.is_relative_to(root) or not task.profile.workspace_only) else root


def _text(task: Task, raw: bytes) -> str:
    return output.shown(task.machine.settings, raw, masked=task.profile.looks)


def _output(task: Task, number: int, command: str, code: int | None, raw: bytes) -> CommandOutput:
    text = _text(task, raw)
    shown = CommandOutput(command=command, exit_code=code, output=text)
    room = min(limits.INLINE_OUTPUT_CHARS, task.job.inline_chars // len(task.job.work["commands"]))
    if len(text) > room:
        shown.output = head_and_tail(text, room)
        with suppress(Unavailable):  # The plan did run, and its head and tail are still worth reporting.
            blob = f"{files_prefix(task.machine.name)}{task.job.id}-{number}.txt"
            task.machine.blobs.put(blob, text.encode())
            shown.blob = blob
    return shown
