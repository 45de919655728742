"""`houdi restore`. Everything that could refuse the archive is checked before the first write."""

import secrets
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from houdi.actions.catalog import catalog_of
from houdi.base.services import Services
from houdi.base.transaction import Transaction
from houdi.chats.panic import PANIC, Panic, panic_state
from houdi.chats.transaction import ChatTransaction, Timer
from houdi.features.tasks import tasks
from houdi.roster.host import all_hosts
from houdi_cli.backup.archive import Reader, damaged, reading, sha256_of
from houdi_cli.backup.saving import ITEMS, new_path, save, selected_blobs
from houdi_cli.backup.selection import Row, belongs_to_the_install, selected
from houdi_cli.errors import Problem
from houdi_cli.home import home_of
from houdi_common.jobs import StopEpoch, epoch_blob
from houdi_common.limits import core as limits
from houdi_common.ports import Delete, Put, Store, Write, check_writes
from houdi_common.settings import InstallSettings, Settings
from houdi_runner.config import workspace_of

_BATCH_BYTES = 3_000_000
"""DynamoDB takes 4 MB in one transaction."""


@dataclass
class Restored:
    items: int
    files: int
    created_at: float
    panic: bool
    skipped: list[str]
    """Titles of the automations that were not run late."""
    previous: Path | None
    """A backup of what was replaced."""


def verify(path: Path) -> float:
    """When it was made."""
    with reading(path) as archive:
        _check_rows(archive, path)
        return archive.manifest.created_at


def restore(services: Services, path: Path, *, replace: bool, workspace: bool = True) -> Restored:
    settings = services.settings
    with reading(path) as archive:
        saved_panic = _check_rows(archive, path)
        places = _places(archive, settings, workspace)
        in_use = any(item.key != PANIC and selected(catalog_of(services), item) for item in services.store.export())
        overwritten = [place for name, place in places.items() if _differs(archive, name, place)]
        if (in_use or overwritten) and not replace:
            what = "Esta instalación ya tiene datos" if in_use else f"{overwritten[0]} ya existe, con otro contenido"
            raise Problem(f"{what}. No cambié nada. Con --replace respaldo lo que hay ahora y lo reemplazo.")
        previous = new_path(settings, "antes-de-restaurar") if in_use or overwritten else None
        if previous:
            save(services, previous, workspace=workspace)
        panic = _void_work_in_flight(services, saved_panic)
        _replace_blobs(services, archive)
        items, timers = _replace_items(services, archive)
        skipped = _arm(services, timers)
        for name in archive.manifest.folders if workspace else ():
            _inside(workspace_of(settings), name.removeprefix("workspace/")).mkdir(parents=True, exist_ok=True)
        for name, place in places.items():
            _extract(archive, name, place)
        files = sum(name.startswith("workspace/") for name in places)
        return Restored(items, files, archive.manifest.created_at, panic.on, skipped, previous)


def _rows(archive: Reader) -> Iterator[Row]:
    with archive.open(ITEMS) as lines:
        yield from map(Row.loads, lines)


def _check_rows(archive: Reader, path: Path) -> Panic:
    panic = Panic()
    try:
        for row in _rows(archive):
            check_writes([Put(row.key, row.data)])
            Put(row.key, row.data).encoded()
            if "v" not in row.data and not all(isinstance(amount, int) for amount in row.data.values()):
                raise ValueError(row.key)
            if row.key == PANIC:
                panic = Panic.unpack(row.data)
    except (KeyError, ValueError):
        raise damaged(path) from None
    return panic


def _places(archive: Reader, settings: Settings, workspace: bool) -> dict[str, Path]:
    roots = {"agents/": settings(InstallSettings).houdi_agents_dir or home_of(settings) / "agents"}
    if workspace:
        roots["workspace/"] = workspace_of(settings)
        for name in archive.manifest.folders:
            folder = _inside(workspace_of(settings), name.removeprefix("workspace/"))
            if folder.exists() and not folder.is_dir():
                raise Problem(f"{folder} es un archivo, y en el respaldo es una carpeta. Muévelo. No cambié nada.")
    places = {prefix + name: _inside(root, name) for prefix, root in roots.items() for name in archive.under(prefix)}
    for place in places.values():
        if place.is_dir():
            raise Problem(f"{place} es una carpeta, y en el respaldo es un archivo. Muévela. No cambié nada.")
    return places


def _inside(root: Path, name: str) -> Path:
    root = root.expanduser().resolve()
    if not (root / name).resolve().is_relative_to(root):
        raise Problem(f"{root / name} lleva, por un enlace, fuera de {root}. Quita el enlace. No cambié nada.")
    return root / name


def _differs(archive: Reader, name: str, place: Path) -> bool:
    if not place.is_file():
        return False
    with place.open("rb") as file:
        return sha256_of(file) != archive.manifest.members[name].sha256


def _extract(archive: Reader, name: str, place: Path) -> None:
    place.parent.mkdir(parents=True, exist_ok=True)
    draft = place.with_name(f".{secrets.token_hex(6)}.part")
    try:
        with archive.open(name) as source, draft.open("xb") as file:
            draft.chmod(archive.manifest.members[name].mode & 0o777)
            shutil.copyfileobj(source, file)
        draft.replace(place)
    finally:
        draft.unlink(missing_ok=True)


def _void_work_in_flight(services: Services, saved: Panic) -> Panic:
    """The epoch rises above any that either side has seen, so no job already queued can run, and every new one can."""
    records = Transaction(services.store)
    here, runners = panic_state(records), [host.name for host in all_hosts(services.settings, records)]
    published = [StopEpoch.loads(blob).epoch for name in runners if (blob := services.blobs.get(epoch_blob(name)))]
    epoch = max(here.epoch, saved.epoch, *published) + 1
    panic = (here if here.on else saved).model_copy(update={"epoch": epoch})
    records.put(PANIC, panic)
    records.commit()
    for name in runners:
        services.blobs.put(epoch_blob(name), StopEpoch(epoch=epoch).dumps().encode())
    return panic


def _replace_items(services: Services, archive: Reader) -> tuple[int, list[Put]]:
    """Timers are left for last, since a stack's clock keeps running, and a timer must find its task."""
    store, now, restored = services.store, services.clock(), 0
    old = [
        item.key
        for item in store.export()
        if item.key != PANIC and not belongs_to_the_install(catalog_of(services), item)
    ]
    _commit(store, map(Delete, old))
    timers: list[Put] = []

    def records() -> Iterator[Put]:
        nonlocal restored
        for row in _rows(archive):
            if row.key == PANIC or (row.expires_at is not None and row.expires_at <= now):
                continue
            restored += 1
            if row.key.partition.startswith("timers#"):
                timers.append(Put(row.key, row.data, expires_at=row.expires_at))
            elif "v" in row.data:
                yield Put(row.key, row.data, expires_at=row.expires_at)
            elif row.data:
                store.add(row.key, row.data, expires_at=row.expires_at)

    _commit(store, records())
    return restored, timers


def _arm(services: Services, timers: list[Put]) -> list[str]:
    """An automation that fell due since the backup may have run already, so it moves to its next time, or is paused."""
    now, kept, skipped = services.clock(), [], []
    for put in timers:
        timer, changes = Timer.unpack(put.data), ChatTransaction(services)
        if timer.due <= now and timer.event and timer.event.kind == tasks.TaskDue.KIND:
            due = tasks.TaskDue.unpack(timer.event.body)
            task = changes.read(tasks.Task, tasks.task_key(due.person, due.task))
            if task and task.acts and task.due <= now:
                tasks.move(changes, task, task.schedule.after(now))
                changes.commit()
                skipped.append(task.title)
                continue
        kept.append(put)
    _commit(services.store, kept)
    return skipped


def _replace_blobs(services: Services, archive: Reader) -> None:
    saved = archive.under("blobs/")
    for name in set(selected_blobs(services)) - set(saved):
        services.blobs.delete(name)
    for name in saved:
        services.blobs.put(name, archive.read(f"blobs/{name}"))


def _commit(store: Store, writes: Iterable[Write]) -> None:
    batch: list[Write] = []
    size = 0
    for write in writes:
        batch.append(write)
        size += len(write.encoded().encode()) if isinstance(write, Put) else 0
        if len(batch) == limits.TRANSACTION_ITEMS or size > _BATCH_BYTES:
            store.commit(batch)
            batch, size = [], 0
    store.commit(batch)
