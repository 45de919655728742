"""Work on the workspace's files."""

import glob
import heapq
import io
import os
import re
import stat
import unicodedata
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from itertools import count, islice
from pathlib import Path
from typing import Any

from houdi_common.commandline import CommandLine, Pipeline, Program, parse_plan
from houdi_common.jobs import files_prefix, is_file_of
from houdi_common.limits import host as limits
from houdi_common.masks import mask_in
from houdi_common.text import fold, size_in_words
from houdi_common.work import workspace as work
from houdi_common.work.workspace import Changed, Entries, Entry, Text, Uploaded
from houdi_runner.changes.recording import Recording
from houdi_runner.editing import TextFile
from houdi_runner.errors import Failed, Refused
from houdi_runner.performing import Task, performs
from houdi_runner.workspace.folder import explaining, shown

_MOST_SCANNED = 100_000
_NAME_BYTES = 150
_KEEP_WHAT_THEY_NAME = ("mv", "cp", "ln", "mkdir", "tar", "zip", "unzip", "split")


def _entry(path: Path, status: os.stat_result) -> Entry:
    kind = "folder" if stat.S_ISDIR(status.st_mode) else "link" if stat.S_ISLNK(status.st_mode) else "file"
    return Entry(path=shown(path), kind=kind, size=status.st_size if kind == "file" else 0, modified_at=status.st_mtime)


def _existing(task: Task, name: str, *, follow: bool = True) -> tuple[Path, os.stat_result]:
    path = task.machine.workspace.locate(name, follow=follow)
    with explaining(name):
        status = task.machine.workspace.status(path)
    if status is None:
        raise Failed(f"«{name}» no existe en el workspace.")
    return path, status


def _inside(path: Path) -> Path:
    if path == Path():
        raise Refused("Eso nombra el workspace entero; indica un archivo o una carpeta.")
    return path


@performs(work.ListFolder)
def list_folder(task: Task, job: work.ListFolder) -> Entries:
    workspace, limit = task.machine.workspace, min(job.limit, limits.LISTING_ENTRIES)
    with explaining(job.path):
        if job.newest_files:
            found = islice(workspace.walk(workspace.locate(job.path)), _MOST_SCANNED)
            entries = [_entry(path, status) for path, status in found if stat.S_ISREG(status.st_mode)]
            chosen = heapq.nlargest(limit, entries, key=lambda entry: entry.modified_at)
        else:
            path, status = _existing(task, job.path)
            found = islice(
                workspace.children(path) if stat.S_ISDIR(status.st_mode) else [(path, status)], _MOST_SCANNED
            )
            entries = [_entry(*child) for child in found]
            chosen = heapq.nsmallest(limit, entries, key=lambda entry: (entry.kind != "folder", fold(entry.path)))
    return Entries(entries=chosen, more=len(entries) - len(chosen))


@performs(work.Inspect)
def inspect(task: Task, job: work.Inspect) -> Entries:
    found = [_existing(task, name, follow=False) for name in job.paths]
    entries = []
    for path, status in found:
        sizes = [status.st_size]
        with suppress(OSError):
            inside = islice(task.machine.workspace.walk(path), limits.UNDO_FILES + 1)
            sizes = [one.st_size for _, one in inside if not stat.S_ISDIR(one.st_mode)]
        entries.append(_entry(path, status).model_copy(update={"size": sum(sizes), "files": len(sizes)}))
    why_not = task.machine.recorder.foresee([path for path, _ in found])
    return Entries(entries=entries, undoable=not why_not, why_not=why_not)


@performs(work.Foresee)
def foresee(task: Task, job: work.Foresee) -> Entries:
    """By names, so it is an estimate. The copies are made as the plan runs, of what it really touches."""
    workspace, paths = task.machine.workspace, []
    for program in (program for line in parse_plan(job.commands) for program in line.programs):
        changes = not task.profile.only_reads([CommandLine("", [Pipeline(";", [Program(program.words)])])])
        words = program.words[1:] if changes and program.name not in _KEEP_WHAT_THEY_NAME else []
        for word in (*words, *(redirection.target for redirection in program.redirections if ">" in redirection.mode)):
            for name in glob.glob(word.pattern, root_dir=workspace.root) if word.pattern else [word.text]:  # noqa: PTH207
                with suppress(Failed, OSError):
                    path, status = _existing(task, name, follow=False)
                    paths += [path] * (program.name in ("rm", "find") or not stat.S_ISDIR(status.st_mode))
    why_not = task.machine.recorder.foresee(paths)
    return Entries(entries=[], undoable=not why_not, why_not=why_not)


def _read(task: Task, path: Path, limit: int) -> bytes:
    with explaining(path), task.machine.workspace.open(path) as file:
        size = os.fstat(file.fileno()).st_size
        data = b"" if size > limit else file.read(limit + 1)
    if max(size, len(data)) > limit:
        raise Failed(f"«{shown(path)}» pesa {size_in_words(size)}, y el límite es {size_in_words(limit)}.")
    return data


def _read_text(task: Task, path: Path) -> TextFile:
    return TextFile.of(shown(path), _read(task, path, limits.EDIT_BYTES))


def _recording(task: Task, what: str, paths: Sequence[Path] = ()) -> AbstractContextManager[Recording]:
    return task.machine.recorder.recording(task.job.id, what, paths)


def _changed(task: Task, path: Path, change: Recording, **facts: Any) -> Changed:
    way_back = {"undoable": not change.failure, "why_not": change.failure, "news": task.machine.changes.news()}
    return Changed.model_validate({"path": shown(path), **way_back, **facts})


@performs(work.ReadText)
def read_text(task: Task, job: work.ReadText) -> Text:
    path, _ = _existing(task, job.path)
    lines = io.StringIO(_read_text(task, path).text.removeprefix("\ufeff"), newline=None).readlines()
    room = min(job.chars, limits.INLINE_OUTPUT_CHARS * 3)
    taken: list[str] = []
    for line in lines[job.first_line - 1 :]:
        if len(line) > room and taken:
            break
        taken.append(line if len(line) <= room else line[:room] + "…\n")
        room -= len(line)
    text = task.machine.settings.mask("".join(taken))
    last = job.first_line + len(taken) - 1
    return Text(path=shown(path), text=text, first_line=job.first_line, last_line=last, lines=len(lines))


@performs(work.MakeFolder)
def make_folder(task: Task, job: work.MakeFolder) -> Changed:
    workspace = task.machine.workspace
    path = workspace.locate(job.path)
    with explaining(job.path):
        if existing := workspace.status(path):
            if not stat.S_ISDIR(existing.st_mode):
                raise Failed(f"«{shown(path)}» ya existe, y no es una carpeta.")
            return Changed(path=shown(path), replaced=True)
        with _recording(task, f"crear la carpeta {shown(path)}", [path]) as change, workspace.folder(path, create=True):
            return _changed(task, path, change)


def _refuse_masks(text: str) -> None:
    if mask := mask_in(text):
        raise Refused(f"{mask} es un valor que oculté, no el real, y no lo escribo. Edita solo lo que cambia.")


def _save(task: Task, verb: str, path: Path, file: TextFile, *, replace: bool) -> Changed:
    workspace, data = task.machine.workspace, file.data
    with explaining(path):
        existing = workspace.status(path)
        if existing and stat.S_ISDIR(existing.st_mode):
            raise Failed(f"«{shown(path)}» es una carpeta.")
        with _recording(task, f"{verb} {shown(path)}", [path]) as change:
            if replace and existing and change.failure:
                raise Refused(f"No reemplacé «{shown(path)}»: {change.failure}. Si no importa, bórralo antes.")
            workspace.write(path, io.BytesIO(data), replace=replace)
    return _changed(task, path, change, size=len(data), replaced=existing is not None)


@performs(work.WriteText)
def write_text(task: Task, job: work.WriteText) -> Changed:
    _refuse_masks(job.text)
    path = _inside(task.machine.workspace.locate(job.path))
    with explaining(job.path):
        appending = job.append and task.machine.workspace.status(path)
    if not appending:
        return _save(task, "escribir", path, TextFile(shown(path), job.text), replace=job.overwrite)
    file = _read_text(task, path)
    added = job.text if not file.text or file.text.endswith(("\n", "\r")) else f"\n{job.text}"
    return _save(task, "agregar texto a", path, file.holding(file.text + file.in_its_style(added)), replace=True)


@performs(work.EditText)
def edit_text(task: Task, job: work.EditText) -> Changed:
    _refuse_masks(job.new)
    path, _ = _existing(task, job.path)
    return _save(task, "editar", path, _read_text(task, path).replacing(job.old, job.new), replace=True)


@performs(work.Move)
def move(task: Task, job: work.Move) -> Changed:
    workspace = task.machine.workspace
    source = _inside(_existing(task, job.source, follow=False)[0])
    destination = workspace.locate(job.destination)
    with explaining(job.destination):
        there = workspace.status(destination)
        if job.destination.endswith("/") or (there and stat.S_ISDIR(there.st_mode) and destination != source):
            destination /= source.name
        if workspace.status(destination):
            raise Failed(f"«{shown(destination)}» ya existe, y no lo piso. Bórralo antes, o elige otro nombre.")
        if destination.is_relative_to(source):
            raise Failed("No se puede mover una carpeta adentro de sí misma.")
        with _recording(task, f"mover {shown(source)}") as change, workspace.folder(source.parent) as origin:
            change.move(source, destination)
            with workspace.folder(destination.parent, create=True) as target:
                os.rename(source.name, destination.name, src_dir_fd=origin, dst_dir_fd=target)
    return _changed(task, destination, change)


@performs(work.Remove)
def remove(task: Task, job: work.Remove) -> Entries:
    if not task.job.approved:
        raise Refused("Este equipo exige una aprobación para borrar, y el trabajo llegó sin ella.")
    found = dict(_existing(task, name, follow=False) for name in job.paths)
    paths = [_inside(path) for path in found if not any(parent in found for parent in path.parents[:-1])]
    removed = []
    with suppress(Refused), _recording(task, f"borrar {', '.join(map(shown, paths))[:200]}", paths) as change:
        if job.must_be_undoable and change.failure:
            raise Refused(change.failure)
        for path in paths:
            with explaining(path):
                task.machine.workspace.remove(path)
            removed.append(_entry(path, found[path]))
    return Entries(
        entries=removed, undoable=not change.failure, why_not=change.failure, news=task.machine.changes.news()
    )


@performs(work.Upload)
def upload(task: Task, job: work.Upload) -> Uploaded:
    path, _ = _existing(task, job.path)
    data, blob = _read(task, path, job.max_bytes), f"{files_prefix(task.machine.name)}{task.job.id}"
    task.machine.blobs.put(blob, data)
    return Uploaded(path=shown(path), blob=blob, size=len(data))


@performs(work.Download)
def download(task: Task, job: work.Download) -> Changed:
    machine = task.machine
    data = machine.blobs.get(job.blob) if is_file_of(machine.name, job.blob) else None
    if data is None:
        raise Failed("El archivo ya no está disponible. Envíalo de nuevo.")
    folder, (stem, suffix) = machine.workspace.locate(job.folder), _safe_name(job.name)
    names = (folder / f"{stem}{f'-{number}' if number > 1 else ''}{suffix}" for number in count(1))
    with explaining(folder):
        while True:
            path = next(names)
            try:
                if not machine.workspace.status(path):
                    machine.recorder.arrived(path)
                    machine.workspace.write(path, io.BytesIO(data), replace=False)
                    return Changed(path=shown(path), size=len(data))
            except FileExistsError:
                continue


def _safe_name(name: str) -> tuple[str, str]:
    last = re.split(r"[/\\]", unicodedata.normalize("NFC", name))[-1]
    tame = Path(re.sub(r"[^\w .,()+@-]", "_", last).strip(" .-") or "archivo")
    return tame.stem.encode()[:_NAME_BYTES].decode(errors="ignore"), tame.suffix[:16]
