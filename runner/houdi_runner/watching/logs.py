"""New lines of a file, a unit or a container. Each source's place is a mark, so no descriptor is held open.

A rotated file is recognised among its neighbours: by its inode if it was renamed, or by its bytes if it was copied. It
is read on until the next rotation, since its writer may keep it for a while.
"""

import hashlib
import json
import os
import re
from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from houdi_common.causes import cause_of
from houdi_common.decoding import decode
from houdi_common.limits import watches as limits
from houdi_common.records import Record
from houdi_common.text import fold, shorten
from houdi_common.watching.checks import PROGRAM_NAME, Check, Reading
from houdi_runner.watching import programs
from houdi_runner.watching.host import CannotAsk, Host

Open = Callable[[Path], AbstractContextManager[int]]
"""Gives a descriptor. Raises `OSError`, or `CannotAsk` for what may not be read."""

_CHUNK_BYTES, _FINGERPRINT_BYTES = 1 << 20, 256
_SHOWN_LINES, _LINE_CHARS, _PROGRAM_LINES = 5, 280, 20_000
_HOUDIS_OWN = re.compile(r"\bhoudi(?:[.-][\w.-]+|\[\d+\]):")
_NEWEST = ["--lines=1", "--system"]


class Place(Record):
    inode: int
    offset: int
    fingerprint: str
    """Of its first bytes, and those just before `offset`."""


class Position(Record):
    source: Literal["file", "unit", "container"]
    place: Place | None = None
    rotated: Place | None = None
    cursor: str = ""
    """The journal's, or the time of a container's last line."""


def read(host: Host, check: Check, open_: Open, mark: str, mask: Callable[[str], str]) -> Reading:
    """With no mark it begins at the end."""
    path = host.seen(host.workspace / Path(check.target).expanduser())
    position = Position.loads(mark) if mark else Position(source=_source_of(host, check.target, path))
    if position.source == "file":
        texts = _from_file(path, position, open_)
    else:
        texts = (_from_unit if position.source == "unit" else _from_container)(host, check.target, position)
    count, last, wanted = 0, list[str](), _folded(check.value)
    try:
        for text in texts:
            if wanted in _folded(text):
                # Lines are masked before they are matched, or a watch could spell out a secret.
                lines = [x for x in mask(text).splitlines() if wanted in _folded(x) and not _HOUDIS_OWN.search(x)]
                count, last = count + len(lines), [*last, *lines][-_SHOWN_LINES:]
    except OSError as error:
        raise CannotAsk(f"no puedo leer «{check.target}»: {cause_of(error)}") from None
    if not count:
        return Reading(state="ok", detail="sin líneas nuevas con ese texto", mark=position.dumps())
    return Reading(
        state="failing",
        detail="una línea nueva" if count == 1 else f"{count} líneas nuevas",
        excerpt="\n".join(shorten(line.strip("\0"), _LINE_CHARS) for line in last),
        mark=position.dumps(),
    )


def _folded(text: str) -> str:
    return text.lower() if text.isascii() else fold(text).replace("\xa0", " ")


def _source_of(host: Host, target: str, path: Path) -> Literal["file", "unit", "container"]:
    if not re.fullmatch(PROGRAM_NAME, target) or path.exists():
        return "file"
    with suppress(CannotAsk):
        programs.unit_properties(host, target)
        return "unit"
    with suppress(CannotAsk):
        programs.inspected(host, target)
        return "container"
    raise CannotAsk(f"«{target}» no existe: no es un archivo, un servicio ni un contenedor de este equipo")


def _from_file(path: Path, position: Position, open_: Open) -> Iterator[str]:
    with open_(path) as descriptor:
        facts = os.fstat(descriptor)
        place = position.place or _place(descriptor, _start_of_last_line(descriptor, facts.st_size))
        if position.rotated:
            position.rotated = yield from _drain(path, position.rotated, open_)
        if facts.st_ino != place.inode or not _is_same(descriptor, place):
            if _is_same(descriptor, place) and place.offset:  # An editor saved it anew, with the same lines.
                place = _place(descriptor, place.offset)
            else:
                position.rotated = yield from _drain(path, place, open_)
                place = _place(descriptor, 0)
        position.place = yield from _lines(descriptor, place)


def _drain(path: Path, place: Place, open_: Open) -> Generator[str, None, Place | None]:
    """Reads on in the neighbour that `place` is in, if there is one."""
    with suppress(OSError):
        for neighbour in sorted(path.parent.iterdir()):
            if neighbour == path or not neighbour.name.startswith(path.stem):
                continue
            with suppress(OSError, CannotAsk), open_(neighbour) as descriptor:
                renamed = os.fstat(descriptor).st_ino == place.inode
                if (renamed or place.offset) and _is_same(descriptor, place):
                    return (yield from _lines(descriptor, place))
    return None


def _lines(descriptor: int, place: Place) -> Generator[str, None, Place]:
    """Whole lines only: one that is half written waits for the next check."""
    offset = place.offset
    while offset - place.offset < limits.LOG_BYTES and (chunk := os.pread(descriptor, _CHUNK_BYTES, offset)):
        whole = max(chunk.rfind(b"\n"), chunk.rfind(b"\r")) + 1 or (len(chunk) if len(chunk) == _CHUNK_BYTES else 0)
        if not whole:
            break
        offset += whole
        yield decode(chunk[:whole].replace(b"\0", b"")).text
    return _place(descriptor, offset)


def _start_of_last_line(descriptor: int, size: int) -> int:
    start = max(size - _CHUNK_BYTES, 0)
    return start + os.pread(descriptor, size - start, start).rfind(b"\n") + 1


def _place(descriptor: int, offset: int) -> Place:
    length = min(offset, _FINGERPRINT_BYTES)
    ends = os.pread(descriptor, length, 0) + os.pread(descriptor, length, offset - length)
    return Place(inode=os.fstat(descriptor).st_ino, offset=offset, fingerprint=hashlib.sha256(ends).hexdigest()[:16])


def _is_same(descriptor: int, place: Place) -> bool:
    return _place(descriptor, place.offset).fingerprint == place.fingerprint


def _from_unit(host: Host, name: str, position: Position) -> Iterator[str]:
    """Not with `--after-cursor`: given another unit's cursor, systemd 252 skips a line of this one."""
    which = [f"--unit={programs.checked(name)}", f"--cursor={position.cursor}"] if position.cursor else _NEWEST
    rows = host.ask("journalctl", "--quiet", "--all", "--output=json", "--output-fields=MESSAGE", *which).splitlines()
    entries = [entry for entry in map(json.loads, rows) if entry["__CURSOR"] != position.cursor]
    if position.cursor:
        messages = (entry.get("MESSAGE") or "" for entry in entries)
        yield "\n".join(text if isinstance(text, str) else decode(bytes(text)).text for text in messages)
    elif not entries:
        raise CannotAsk("no puedo leer el journal; el usuario del runner debe estar en el grupo systemd-journal")
    position.cursor = entries[-1]["__CURSOR"] if entries else position.cursor


def _from_container(host: Host, name: str, position: Position) -> Iterator[str]:
    since = position.cursor or f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S.%f}000Z"
    options = ["--timestamps", "--since", since, "--tail", str(_PROGRAM_LINES), programs.checked(name)]
    lines = [line.partition(" ") for line in host.ask(host.engine, "logs", *options, with_errors=True).split("\n")]
    new = [(stamp, text) for stamp, _, text in lines if stamp[:4].isdecimal() and stamp != since]
    position.cursor = max((stamp for stamp, _ in new), default=since)
    yield "\n".join(text for _, text in new)
