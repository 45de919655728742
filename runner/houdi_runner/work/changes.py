"""Changing the host with a way back, and undoing any change."""

from contextlib import suppress

from houdi_common.jobs import files_prefix
from houdi_common.limits import host as limits
from houdi_common.ports import Unavailable
from houdi_common.work.changes import ApplyChange, Outcome, Preview, PreviewChange, SettleChange, UndoChange
from houdi_common.work.workspace import Undo, Undone
from houdi_runner.changes import reverting
from houdi_runner.changes.log import Point
from houdi_runner.changes.restoring import restore
from houdi_runner.config import RunnerSettings
from houdi_runner.errors import Failed, Refused
from houdi_runner.performing import Task, performs


@performs(PreviewChange)
def preview(task: Task, work: PreviewChange) -> Preview:
    from houdi_runner.changes import drafting, syntax

    _require_freedom(task)
    machine = task.machine
    draft, blob = drafting.draft(machine, work.change), None
    if len(draft.diff) > limits.DIFF_CHARS:
        with suppress(Unavailable):
            machine.blobs.put(name := f"{files_prefix(machine.name)}{task.job.id}.diff", draft.diff.encode())
            blob = name
    return Preview(
        seen={path: file.seen for path, file in draft.files.items()},
        diff=draft.diff[: limits.DIFF_CHARS],
        blob=blob,
        checkers=list(syntax.commands(draft.files)),
        delicate=draft.delicate,
        confirm_seconds=machine.settings(RunnerSettings).houdi_confirm_seconds if draft.must_confirm else None,
        kept_by_systemd=draft.guarded,
    )


@performs(ApplyChange)
def apply(task: Task, work: ApplyChange) -> Outcome:
    from houdi_runner.changes import applying

    _require_freedom(task)
    if not task.job.approved:
        raise Refused("Este equipo exige una aprobación para ese cambio, y el trabajo llegó sin ella.")
    outcome = applying.apply(task, work)
    if task.stop.reason and outcome.state != "kept":
        raise Failed(outcome.story, output=outcome.output)
    return outcome


@performs(SettleChange)
def settle(task: Task, work: SettleChange) -> Outcome:
    _require_freedom(task)
    if work.keep and not task.job.approved:
        raise Refused("Este equipo exige una aprobación para confirmar un cambio.")
    return reverting.settle(task.machine, work.id, task.job.id, keep_it=work.keep)


@performs(Undo)
def undo_last(task: Task, work: Undo) -> Undone:
    """In the workspace. Anything else it only names, for the brain to ask about."""
    points = [point for point in task.machine.changes.undoable() if not point.passed_over]
    if not points:
        kept = f"Guardo los del workspace por {limits.UNDO_HOURS} horas, y los demás por {limits.CHANGE_DAYS} días."
        raise Failed(f"{task.machine.changes.news()} No hay nada que deshacer. {kept}".strip())
    last = points[-1]
    if last.has_way_back and not last.beyond:
        return _undo_in_workspace(task, last)
    obstacle = "" if last.has_way_back else f"Lo último ({last.what}) no se puede deshacer: {_why_not(last)}."
    if (candidate := next((point for point in reversed(points) if point.has_way_back), None)) is None:
        raise Failed(obstacle)
    if not obstacle and task.machine.changes.clock() - candidate.at > limits.UNDO_HOURS * 3600:
        obstacle = (
            f"No hice nada en las últimas {limits.UNDO_HOURS} horas, y de antes solo guardo los cambios con diff."
        )
    return Undone(
        id=candidate.name, what=candidate.what, only_named=True, beyond=bool(candidate.beyond), story=obstacle
    )


@performs(UndoChange)
def undo_one(task: Task, work: UndoChange) -> Undone:
    point = next((point for point in task.machine.changes.undoable() if point.name == work.id), None)
    if point is None:
        raise Failed("Ese cambio ya está deshecho, o el equipo ya no guarda sus copias.")
    if not point.has_way_back:
        raise Failed(f"Eso no se puede deshacer: {_why_not(point)}.")
    if point.beyond is None:
        return _undo_in_workspace(task, point)
    _require_freedom(task)
    if point.beyond.outcome is None:
        raise Failed("Ese cambio todavía está en curso. Se detiene, y se revierte, con /kill.")
    point.beyond.last_job = task.job.id
    outcome = reverting.undo(task.machine, point)
    return Undone(id=point.id, what=point.what, beyond=True, story=outcome.story, failed=outcome.state != "reverted")


def _undo_in_workspace(task: Task, point: Point) -> Undone:
    log = task.machine.changes
    with log.deciding:
        if point.under_way or log.find(point.name) is None:
            raise Failed(f"Eso ({point.what}) todavía está en curso. Espera a que termine, o detenlo con /kill.")
        undone = restore(task.machine.workspace, point, log.folder / (point.folder or ""))
        point.passed_over = bool(undone.kept)
        log.put(point) if point.passed_over else log.drop(point)
    return undone


def _why_not(point: Point) -> str:
    return point.why_not or ("no traía archivos ni rollback" if point.beyond else "no pude respaldarlo")


def _require_freedom(task: Task) -> None:
    task.machine.require_changes()
    if task.profile.workspace_only or "*" not in task.profile.programs:
        raise Refused("Fuera del workspace solo cambio algo con los perfiles sysadmin o admin.")
