"""Making a change outside the workspace: copy, arm the deadline, write, run, check. Any failure goes to `reverting`."""

import os
import re
import shlex
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from houdi_common.causes import cause_of
from houdi_common.limits import host as limits
from houdi_common.text import duration_in_words, head_and_tail, shorten
from houdi_common.work.changes import ApplyChange, Change, Outcome
from houdi_runner import output
from houdi_runner.changes import checking, keeper, reverting, syntax
from houdi_runner.changes.drafting import Draft, draft
from houdi_runner.changes.log import Beyond, Point
from houdi_runner.config import RunnerSettings, environment_of, state_of
from houdi_runner.errors import Failed
from houdi_runner.looks.hidden import HOST_COPIES
from houdi_runner.looks.looking import SUDO_FOR_ROOT, run_freely
from houdi_runner.performing import Machine, Task
from houdi_runner.sandbox.client import PATH

_SHORTEST_COMMANDS_SECONDS = 60


def apply(task: Task, work: ApplyChange) -> Outcome:
    machine, change = task.machine, work.change
    with machine.changes.deciding:
        drafted = _as_shown(machine, work)
        point = Point(id=task.job.id, what=change.explanation, at=machine.changes.clock())
        point.beyond = beyond = _beyond(task, change, drafted)
        _note_first(machine, point, beyond)
    before = _checkers_say(machine, beyond)
    try:
        _copy(machine, beyond, drafted)
    except Failed:
        with suppress(OSError):
            machine.changes.drop(point)
        raise
    printed: list[str] = []
    try:
        notes = _make(task, change, beyond, drafted, before, printed)
    except Failed as failure:
        if not point.has_way_back:
            story = f"{failure} No traía archivos ni rollback: lo que hayan hecho los comandos sigue así."
            return reverting.conclude(machine, point, "failed", story, "\n".join([*printed, failure.output]))
        return reverting.revert(machine, point, str(failure), "\n".join([*printed, failure.output]), check_again=True)
    done = " ".join(["Apliqué el cambio" + (", y la comprobación pasó." if change.check else "."), *notes])
    if not drafted.must_confirm:
        return reverting.keep(machine, point, done, "\n".join(printed))
    seconds = machine.settings(RunnerSettings).houdi_confirm_seconds
    beyond.boot, beyond.deadline = reverting.boot(), reverting.uptime() + seconds
    if beyond.guarded and (answer := reverting.keeper_of(machine, beyond)("postpone", f"{seconds + 1:.0f}")).code:
        cause = "Se acabó el plazo." if answer.code == keeper.DECIDED else "Tras el cambio ya no puedo usar sudo."
        return reverting.revert(machine, point, cause, answer.text)
    return reverting.conclude(machine, point, "unconfirmed", done, "\n".join(printed))


def _as_shown(machine: Machine, work: ApplyChange) -> Draft:
    stale = "cambió después de que mostré el diff, así que no toqué nada. Pide el cambio de nuevo."
    try:
        drafted = draft(machine, work.change)
    except Failed as failure:
        raise Failed(f"Algún archivo {stale} ({failure})" if work.seen else str(failure)) from None
    seen = {path: file.seen for path, file in drafted.files.items()}
    if changed := sorted({*seen.items()} ^ {*work.seen.items()}):
        raise Failed(f"«{changed[0][0]}» {stale}")
    for other in machine.changes.points():
        if other.beyond and other.is_unsettled and (shared := seen.keys() & {*other.beyond.paths}):
            raise Failed(f"Otro cambio sobre «{min(shared)}» sigue sin resolver. Confírmalo o deshazlo antes.")
    return drafted


def _beyond(task: Task, change: Change, drafted: Draft) -> Beyond:
    machine = task.machine
    for_root = drafted.as_root or machine.settings(RunnerSettings).houdi_enter_host
    stores = Path(HOST_COPIES) if for_root else state_of(machine.settings) / "changes"
    return Beyond(
        store=str(stores / task.job.id) if drafted.files or drafted.guarded else "",
        paths=list(drafted.files),
        created=[path for path, file in drafted.files.items() if file.before is None],
        has_commands=bool(change.commands),
        as_root=drafted.as_root,
        guarded=drafted.guarded,
        rollback=[*_reload(machine, drafted), *change.rollback],
        check=change.check,
        diff=head_and_tail(drafted.diff, limits.DIFF_CHARS),
    )


def _reload(machine: Machine, drafted: Draft) -> list[str]:
    """What must come before both the commands and the rollback."""
    if not (syntax.needs_reload(drafted.files) and keeper.has_systemd(machine)):
        return []
    return ["systemctl daemon-reload" if os.geteuid() == 0 else "sudo -n systemctl daemon-reload"]


def _note_first(machine: Machine, point: Point, beyond: Beyond) -> None:
    """With the disk full, commands alone can still run: they may be what frees it."""
    try:
        machine.changes.put(point)
    except OSError as error:
        if beyond.store:
            raise Failed(f"No toqué nada, porque no pude anotar el cambio: {cause_of(error)}.") from None


def _checkers_say(machine: Machine, beyond: Beyond) -> dict[str, keeper.Answer]:
    checkers = syntax.commands(beyond.paths)
    as_root = bool(checkers) and keeper.can_be_root(machine)
    return {name: keeper.run(machine, script, as_root=as_root) for name, script in checkers.items()}


def _commands_seconds(machine: Machine, *, must_confirm: bool) -> float:
    """A change that may cut the host off is not left half-made for longer than it may stay unconfirmed."""
    settings = machine.settings(RunnerSettings)
    longest = settings.houdi_command_timeout_seconds
    return min(longest, max(settings.houdi_confirm_seconds, _SHORTEST_COMMANDS_SECONDS)) if must_confirm else longest


def _copy(machine: Machine, beyond: Beyond, drafted: Draft) -> None:
    """Raises `Failed` with nothing changed."""
    if not beyond.store:
        return
    keep = reverting.keeper_of(machine, beyond)
    try:
        staged = _stage(machine, beyond, drafted)
    except OSError as error:
        raise Failed(f"No toqué nada, porque no pude preparar los archivos: {cause_of(error)}.") from None
    try:
        there = keeper.seen_from_host(machine, staged)
        for number, path in enumerate(drafted.files):
            script = syntax.before_writing(path, f"{there}/{number}.new")
            if script and (answer := keeper.run(machine, script, as_root=beyond.as_root)).code:
                raise Failed(f"No toqué nada: visudo rechaza el nuevo «{path}». {shorten(answer.text, 500)}")
        answer = keep("copy", there)
    finally:
        shutil.rmtree(staged, ignore_errors=True)
    if answer.code == keeper.STALE:
        raise Failed(f"«{answer.text.strip()}» cambió después de que mostré el diff, así que no toqué nada.")
    if answer.code != 0:
        keep("restore")  # It may have been killed before it could tidy up.
        raise Failed(f"No toqué nada, porque no pude respaldar los archivos: {reverting.cause_in(answer)}")
    seconds = _commands_seconds(machine, must_confirm=True) + machine.settings(RunnerSettings).houdi_check_seconds
    if beyond.guarded and (answer := keep("arm", f"{seconds:.0f}")).code != 0:
        keep("restore")
        raise Failed(f"No toqué nada, porque no pude programar la vuelta atrás: {reverting.cause_in(answer)}")


def _as_the_commands_ran(machine: Machine) -> str:
    """So that `~` and a relative path mean the same to a guard."""
    given = environment_of(machine.settings)
    own = {"HOME": given.get("HOME", "/root"), "PATH": f"{given.get('PATH', PATH)}:{PATH}"}
    exports = "".join(f"export {name}={shlex.quote(value)}\n" for name, value in own.items())
    return f"{exports}cd {shlex.quote(str(machine.workspace.root))}\n"


def _stage(machine: Machine, beyond: Beyond, drafted: Draft) -> Path:
    steps = "".join(f"(eval {shlex.quote(command)}) || failed=1\n" for command in beyond.rollback)
    user = "" if machine.settings(RunnerSettings).houdi_enter_host else _as_the_commands_ran(machine)
    files = {
        "format": b"1\n",
        "keeper.sh": keeper.source().encode(),
        # A guard is root, and sudo may be what the change broke.
        "rollback.sh": f"{SUDO_FOR_ROOT}\n{user}failed=0\n{steps}exit $failed\n".encode(),
    }
    for number, (path, file) in enumerate(drafted.files.items()):
        files |= {f"{number}.path": os.fsencode(path), f"{number}.new": file.after.data}
        files[f"{number}.seen"] = file.seen.encode()
        if beyond.as_root and not file.needs_root:
            files[f"{number}.owner"] = b"%d:%d" % (os.geteuid(), os.getegid())
    staged = Path(tempfile.mkdtemp(dir=machine.changes.folder))
    for name, data in files.items():
        (staged / name).write_bytes(data)
    return staged


def _make(
    task: Task, change: Change, beyond: Beyond, drafted: Draft, before: dict[str, keeper.Answer], printed: list[str]
) -> list[str]:
    """Raises `Failed`, with the machine in any state. Returns what is worth saying though it worked."""
    machine = task.machine
    if beyond.store and (answer := reverting.keeper_of(machine, beyond)("write")).code != 0:
        raise Failed(f"No pude escribir los archivos: {reverting.cause_in(answer)}")
    said = _checkers_say(machine, beyond).items()
    notes = [_excuse(name, before[name], now, beyond.paths) for name, now in said if now.code != 0]
    if commands := [*_reload(machine, drafted), *change.commands]:
        _run(task, commands, _commands_seconds(machine, must_confirm=drafted.must_confirm), printed)
    seconds = machine.settings(RunnerSettings).houdi_check_seconds
    failure = checking.failure_of(machine, change.check, seconds=seconds, stop=task.stop)
    if failure is not None or task.stop.reason:
        raise Failed(
            task.stop.reason or f"La comprobación no pasó en {duration_in_words(seconds)}.", output=failure or ""
        )
    return notes


def _excuse(name: str, before: keeper.Answer, now: keeper.Answer, paths: list[str]) -> str:
    """A checker reads the whole configuration, which something else may have broken. If not, raises `Failed`."""
    same_complaint = re.sub(r"\d+", "", now.text) == re.sub(r"\d+", "", before.text)
    about_ours = any(Path(path).name in now.text or path in name for path in paths)
    if before.code == 0 or about_ours or not same_complaint:
        raise Failed(f"«{name}» rechazó la nueva configuración.", output=f"$ {name}\n{now.text}")
    return f"Ojo: «{name}» ya fallaba antes, por otro archivo, y sigue fallando."


def _run(task: Task, commands: list[str], seconds: float, printed: list[str]) -> None:
    settings = task.machine.settings
    live = output.Live(settings, task.show, masked=True)
    run = run_freely(task.machine, commands, timeout=seconds, stop=task.stop, printing=live)
    for command, raw in zip(commands, run.outputs, strict=False):
        printed.append(f"$ {command}\n{output.shown(settings, raw, masked=True)}".rstrip())
    last = shorten(commands[len(run.outputs) - 1], 200)
    if run.cutoff:
        raise Failed(task.stop.reason or f"Corté «{last}», que superó su límite de tiempo o de salida.")
    if run.codes[-1]:
        raise Failed(f"«{last}» falló con el código {run.codes[-1]}.")
