"""Reading a document, from the workspace or fetched by the brain."""

import os
from pathlib import Path

from houdi_common.jobs import files_prefix, is_file_of
from houdi_common.limits import documents as limits
from houdi_common.text import shorten, size_in_words
from houdi_common.work.documents import Document, Extracted, QueryResult, QueryTable, ReadDocument
from houdi_runner.documents import child
from houdi_runner.errors import Failed
from houdi_runner.performing import Task, performs
from houdi_runner.workspace.folder import explaining, shown


@performs(ReadDocument)
def read_document(task: Task, job: ReadDocument) -> Extracted:
    machine, name = task.machine, job.name
    if job.blob:
        data = machine.blobs.get(job.blob) if is_file_of(machine.name, job.blob) else None
        if data is None:
            raise Failed("El documento ya no está disponible. Pídelo de nuevo.")
    else:
        path, candidates = _meant(task, job.name)
        if path is None:
            return Extracted(candidates=[shown(candidate) for candidate in candidates])
        name, data = shown(path), _content(task, path, job.max_bytes)
    document = child.ask(task, data, Document, name, scans=job.scans)
    blob = f"{files_prefix(machine.name)}{task.job.id}.json"
    machine.blobs.put(blob, machine.settings.mask(document.dumps()).encode())
    return Extracted(path=name, blob=blob)


@performs(QueryTable)
def query_table(task: Task, job: QueryTable) -> QueryResult:
    path, candidates = _meant(task, job.name)
    if path is None:
        return QueryResult(candidates=[shown(candidate) for candidate in candidates])
    data = _content(task, path, job.max_bytes)
    found, mask = (
        child.ask(task, data, QueryResult, shown(path), sql=job.sql, decimal=job.decimal),
        task.machine.settings.mask,
    )
    return QueryResult(
        path=shown(path),
        rows=[list(map(mask, row)) for row in found.rows],
        cut=found.cut,
        doubts=list(map(mask, found.doubts)),
        tables=mask(found.tables),
        error=mask(found.error),
    )


def _meant(task: Task, name: str) -> tuple[Path | None, list[Path]]:
    workspace = task.machine.workspace
    path = workspace.locate(name)
    with explaining(name):
        if workspace.status(path):
            return path, []
    from houdi_runner.documents.finding import find  # rapidfuzz is slow to load.

    found = find(workspace, str(path))
    if found.path or found.candidates:
        return found.path, found.candidates
    if found.searched_all:
        raise Failed(f"No encontré «{shorten(name, 200)}» en el workspace. Mira qué hay con /files o /workspace.")
    raise Failed(
        f"No terminé de buscar «{shorten(name, 200)}»: el workspace tiene más de {limits.FILES_SEARCHED} archivos, y "
        "no está entre los que miré. Dime su ruta completa, con sus carpetas."
    )


def _content(task: Task, path: Path, limit: int) -> bytes:
    with explaining(path), task.machine.workspace.open(path) as file:
        size = os.fstat(file.fileno()).st_size
        if size > limit:
            raise Failed(
                f"«{shown(path)}» es demasiado grande: pesa {size_in_words(size)}, y el límite es "
                f"{size_in_words(limit)}. Divídelo, o sube HOUDI_DOC_MAX_FILE_BYTES."
            )
        return file.read(limit)
