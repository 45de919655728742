"""Work on the workspace's files."""

import codecs
import heapq
import io
import os
import re
import stat
import unicodedata
from itertools import count, islice
from pathlib import Path

from houdi_common.decoding import decode
from houdi_common.jobs import files_prefix
from houdi_common.limits import host as limits
from houdi_common.text import fold, size_in_words
from houdi_common.work import workspace as work
from houdi_common.work.workspace import Changed, Entries, Entry, Text, Undone, Uploaded
from houdi_runner.errors import Failed, Refused
from houdi_runner.performing import Task, performs
from houdi_runner.workspace.folder import explaining, shown
from houdi_runner.workspace.undo import fits

_MOST_SCANNED = 100_000
_NAME_BYTES = 150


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
    entries: list[Entry] = []
    everything: dict[Path, os.stat_result] = {}
    for name in job.paths:
        path, status = _existing(task, name, follow=False)
        try:
            found = task.machine.undo.survey([path])
        except OSError:
            return Entries(entries=[_entry(*_existing(task, name, follow=False)) for name in job.paths], undoable=False)
        sizes = [s.st_size for p, s in found.items() if not stat.S_ISDIR(s.st_mode)]
        entries.append(_entry(path, status).model_copy(update={"size": sum(sizes), "files": len(sizes)}))
        everything |= found
    return Entries(entries=entries, undoable=fits(everything))


def _read(task: Task, path: Path, limit: int) -> bytes:
    with explaining(path), task.machine.workspace.open(path) as file:
        size = os.fstat(file.fileno()).st_size
        data = b"" if size > limit else file.read(limit + 1)
    if max(size, len(data)) > limit:
        raise Failed(f"«{shown(path)}» pesa {size_in_words(size)}, y el límite es {size_in_words(limit)}.")
    return data


def _read_text(task: Task, path: Path) -> tuple[str, str]:
    """The text, with its line ends, and the encoding that gives the same bytes back."""
    data = _read(task, path, limits.EDIT_BYTES)
    text, encoding = decode(data)
    if data.startswith(codecs.BOM_UTF16_BE):  # Python's "utf-16" writes only the other order.
        text, encoding = "\ufeff" + text, "utf-16-be"
    if "\0" in text or text.encode(encoding, "replace") != data:
        raise Failed(f"«{shown(path)}» no es un archivo de texto.")
    return text, encoding


@performs(work.ReadText)
def read_text(task: Task, job: work.ReadText) -> Text:
    path, _ = _existing(task, job.path)
    lines = io.StringIO(_read_text(task, path)[0].removeprefix("\ufeff"), newline=None).readlines()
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
        with (
            task.machine.undo.recording(f"crear la carpeta {shown(path)}", [path]),
            workspace.folder(path, create=True),
        ):
            return Changed(path=shown(path))


def _save(task: Task, verb: str, path: Path, text: str, encoding: str, *, replace: bool) -> Changed:
    try:
        data = text.encode(encoding)
    except UnicodeEncodeError as error:
        raise Failed(f"«{shown(path)}» está en {encoding}, que no admite «{error.object[error.start]}».") from None
    workspace = task.machine.workspace
    with explaining(path):
        existing = workspace.status(path)
        if existing and stat.S_ISDIR(existing.st_mode):
            raise Failed(f"«{shown(path)}» es una carpeta.")
        with task.machine.undo.recording(f"{verb} {shown(path)}", [path]) as change:
            if replace and not change.undoable:
                raise Refused(
                    f"No reemplacé «{shown(path)}» porque no puedo respaldarlo. Si no importa, bórralo antes."
                )
            workspace.write(path, io.BytesIO(data), replace=replace)
    return Changed(path=shown(path), size=len(data), replaced=existing is not None, undoable=change.undoable)


def _in_style_of(existing: str, text: str) -> str:
    """`text` with the line ends that the file already uses."""
    ending = "\r\n" if "\r\n" in existing else "\r" if "\r" in existing and "\n" not in existing else "\n"
    return text.replace("\r\n", "\n").replace("\n", ending)


@performs(work.WriteText)
def write_text(task: Task, job: work.WriteText) -> Changed:
    path = _inside(task.machine.workspace.locate(job.path))
    with explaining(job.path):
        appending = job.append and task.machine.workspace.status(path)
    if not appending:
        return _save(task, "escribir", path, job.text, "utf-8", replace=job.overwrite)
    text, encoding = _read_text(task, path)
    added = job.text if not text or text.endswith(("\n", "\r")) else f"\n{job.text}"
    return _save(task, "agregar texto a", path, text + _in_style_of(text, added), encoding, replace=True)


@performs(work.EditText)
def edit_text(task: Task, job: work.EditText) -> Changed:
    path, _ = _existing(task, job.path)
    text, encoding = _read_text(task, path)
    spellings = [unicodedata.normalize(form, _in_style_of(text, job.old)) for form in ("NFC", "NFD")]
    old = next((old for old in (job.old, *spellings) if old in text), None)
    if not old:
        raise Failed(f"Ese texto no está en «{shown(path)}». Léelo y copia el fragmento exacto.")
    if text.count(old) > 1:
        raise Failed(f"Ese texto aparece {text.count(old)} veces en «{shown(path)}». Usa un fragmento más largo.")
    return _save(task, "editar", path, text.replace(old, _in_style_of(text, job.new)), encoding, replace=True)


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
        with (
            task.machine.undo.recording(f"mover {shown(source)}", [source, destination]) as change,
            workspace.folder(source.parent) as origin,
            workspace.folder(destination.parent, create=True) as target,
        ):
            os.rename(source.name, destination.name, src_dir_fd=origin, dst_dir_fd=target)
    return Changed(path=shown(destination), undoable=change.undoable)


@performs(work.Remove)
def remove(task: Task, job: work.Remove) -> Entries:
    if not task.job.approved:
        raise Refused("Este equipo exige una aprobación para borrar, y el trabajo llegó sin ella.")
    found = dict(_existing(task, name, follow=False) for name in job.paths)
    paths = [_inside(path) for path in found if not any(parent in found for parent in path.parents[:-1])]
    with task.machine.undo.recording(f"borrar {', '.join(map(shown, paths))[:200]}", paths) as change:
        for path in paths:
            with explaining(path):
                task.machine.workspace.remove(path)
    return Entries(entries=[_entry(path, found[path]) for path in paths], undoable=change.undoable)


@performs(work.Upload)
def upload(task: Task, job: work.Upload) -> Uploaded:
    path, _ = _existing(task, job.path)
    data, blob = _read(task, path, job.max_bytes), f"{files_prefix(task.machine.name)}{task.job.id}"
    task.machine.blobs.put(blob, data)
    return Uploaded(path=shown(path), blob=blob, size=len(data))


@performs(work.Download)
def download(task: Task, job: work.Download) -> Changed:
    machine = task.machine
    data = machine.blobs.get(job.blob) if job.blob.startswith(files_prefix(machine.name)) else None
    if data is None:
        raise Failed("El archivo ya no está disponible. Envíalo de nuevo.")
    folder, (stem, suffix) = machine.workspace.locate(job.folder), _safe_name(job.name)
    names = (folder / f"{stem}{f'-{number}' if number > 1 else ''}{suffix}" for number in count(1))
    with explaining(folder):
        while True:
            path = next(names)
            try:
                if not machine.workspace.status(path):
                    machine.undo.arrived(path)
                    machine.workspace.write(path, io.BytesIO(data), replace=False)
                    return Changed(path=shown(path), size=len(data))
            except FileExistsError:
                continue


def _safe_name(name: str) -> tuple[str, str]:
    last = re.split(r"[/\\]", unicodedata.normalize("NFC", name))[-1]
    tame = Path(re.sub(r"[^\w .,()+@-]", "_", last).strip(" .-") or "archivo")
    return tame.stem.encode()[:_NAME_BYTES].decode(errors="ignore"), tame.suffix[:16]


@performs(work.Undo)
def undo(task: Task, job: work.Undo) -> Undone:
    return task.machine.undo.undo()
