"""The host's MCP servers: which there are, and which are running. It loads the SDK only when one is used."""

import threading
from contextlib import suppress
from typing import TYPE_CHECKING

from houdi_common.jobs import Plugin
from houdi_common.limits import plugins as limits
from houdi_common.settings import BadSetting, Settings
from houdi_common.text import fold, shorten, well_formed
from houdi_runner.errors import Failed
from houdi_runner.plugins import config
from houdi_runner.plugins.config import Server
from houdi_runner.plugins.surroundings import Surroundings

if TYPE_CHECKING:
    from houdi_runner.plugins.pool import Pool

HOW_TO_ADD = "Se agregan en una terminal de ese equipo, con «houdi mcp add»."


class Servers:
    """`mcp.json` is read again whenever it changes, so an edit needs no restart."""

    def __init__(self, settings: Settings) -> None:
        self.surroundings, self._file = Surroundings(settings), config.config_file(settings)
        self._lock = threading.RLock()
        self._stamp: object = None
        self._entries: dict[str, Server | BadSetting] = {}
        self._problem = ""
        self._pool: Pool | None = None
        self._epoch = 0

    @property
    def running(self) -> list[str]:
        return self._pool.running if self._pool else []

    def listed(self) -> list[Plugin]:
        """Raises `Failed` if the file as a whole cannot be read."""
        return [
            Plugin(
                name=name,
                kind="http" if entry.url else "stdio",
                remote=entry.is_remote,
                read_only=[tool[:128] for tool in entry.read_only[: limits.LISTED_TOOLS]],
            )
            if isinstance(entry, Server)
            else Plugin(name=shorten(name, 100), problem=str(entry))
            for name, entry in self._current().items()
        ]

    def summary(self) -> list[Plugin]:
        """For a heartbeat, which no mistake in the file may hold up."""
        with suppress(Failed):
            return self.listed()
        return []

    def named(self, name: str) -> Server:
        entries = self._current()
        entry = entries.get(name) or next((each for key, each in entries.items() if fold(key) == fold(name)), None)
        if entry is None:
            known = f"Hay: {', '.join(entries)}." if entries else HOW_TO_ADD
            raise Failed(f"El equipo no tiene un servidor MCP «{shorten(name, 100)}». {known}")
        if isinstance(entry, BadSetting):
            raise Failed(str(entry))
        return entry

    def pool(self, epoch: int) -> "Pool":
        """For a job of that stop epoch."""
        from houdi_runner.plugins.pool import Pool

        with self._lock:
            self.stop_older_than(epoch)
            self._pool = self._pool or Pool(self.surroundings)
            return self._pool

    def stop_older_than(self, epoch: int) -> None:
        """Panic ends the idle ones too."""
        with self._lock:
            if self._pool and epoch > self._epoch:
                for name in self._pool.running:
                    self._pool.end(name, "quedó detenido por el modo pánico")
            self._epoch = max(epoch, self._epoch)

    def close(self) -> None:
        if self._pool:
            self._pool.close()
            self._pool = None

    def _current(self) -> dict[str, Server | BadSetting]:
        with self._lock:
            stamp = None
            with suppress(OSError):
                status = self._file.stat()
                stamp = (status.st_ino, status.st_size, status.st_ctime_ns)
            if stamp != self._stamp:
                self._stamp = stamp
                self._read()
            if self._problem:
                raise Failed(self._problem)
            return self._entries

    def _read(self) -> None:
        try:
            written = config.read_document(self._file)[config.SECTION]
        except BadSetting as error:
            self._problem = str(error)
            return
        entries: dict[str, Server | BadSetting] = {}
        for name, entry in written.items():
            try:
                server = config.server_of(name, entry)
                self.surroundings.secrets |= server.secrets
                if not server.disabled:
                    entries[name] = server
            except BadSetting as error:
                entries[well_formed(name)] = error
        self._entries, self._problem = entries, ""
        for name in self.running:
            if self._pool and not isinstance(entries.get(name), Server):
                self._pool.end(name, "ya no está en mcp.json")
