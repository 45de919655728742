"""The settings and services of a command, and the files in `HOUDI_HOME` that processes find each other by."""

import json
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from houdi import app
from houdi.base.services import Services
from houdi.base.settings import known_zone
from houdi_cli import envfile
from houdi_cli.errors import Problem
from houdi_cli.progress import tell
from houdi_common import settings as loading
from houdi_common.backends import open_ports
from houdi_common.files import is_locked, kept_secret, try_lock, write_atomically
from houdi_common.sections import complaints, unknown
from houdi_common.settings import InstallSettings, Section, Settings

if TYPE_CHECKING:
    from houdi.actions.catalog import Catalog


def load_settings() -> Settings:
    """With the zone of this machine where none is set."""
    settings = loading.load()
    for zone in (settings.variables.get("TZ", ""), os.path.realpath("/etc/localtime").partition("zoneinfo/")[2]):
        if "HOUDI_TIMEZONE" not in settings.variables:
            with suppress(ValueError):
                settings = settings.replace(HOUDI_TIMEZONE=known_zone(zone.removeprefix(":")))
    return settings


def on_this_machine(settings: Settings) -> Settings:
    """Settings for the local backend, with the secrets that it generates for itself."""
    home = home_of(settings)
    generated = {"HOUDI_RUNNER_KEY": home / "runner.key", "HOUDI_LOCAL_API_TOKEN": home / "bridge.token"}
    missing = {name: kept_secret(path) for name, path in generated.items() if name not in settings.variables}
    full_control = {"HOUDI_SECURITY_PROFILE": "full-control"}
    return Settings({**full_control, **settings.variables, **missing, "HOUDI_STACK": ""})


def open_services(settings: Settings | None = None) -> Services:
    """For a command that works on the stored data directly: the stack's if one is configured, else this machine's."""
    settings = settings or load_settings()
    return app.build(settings, open_ports(settings), catalog=catalog)


def services_in_use(settings: Settings | None = None) -> Services:
    """`open_services`, except that while `houdi dev` runs, the chats' data is in its emulated stack."""
    settings = settings or load_settings()
    note = ServerNote(home_of(settings)).read() or {}
    if note.get("backend") == "moto" and "stack" not in note:
        raise Problem("«houdi dev» todavía está arrancando. Repite el comando cuando esté listo.")
    return open_services(settings.replace(**json.loads(note.get("stack", "{}"))))


def data_settings(*, local: bool) -> Settings:
    """For the stack's data if one is configured, and otherwise, or with `local`, for this machine's."""
    settings = load_settings()
    if not local and dev_is_running(settings):
        tell("Atención: esto no llega a «houdi dev», que está en marcha con datos aparte.")
    return on_this_machine(settings) if local or "HOUDI_STACK" not in settings.variables else settings


def dev_is_running(settings: Settings) -> bool:
    return (ServerNote(home_of(settings)).read() or {}).get("backend") == "moto"


def stored_data(*, local: bool) -> Services:
    return open_services(data_settings(local=local))


def where_data_is(settings: Settings) -> str:
    stack = settings(InstallSettings).houdi_stack
    return f"AWS (stack {stack})" if stack else "este equipo"


@contextmanager
def nothing_running(settings: Settings) -> Iterator[None]:
    """Keeps any brain away from this home's data meanwhile. A stack cannot be held still."""
    if settings(InstallSettings).houdi_stack:
        yield
        return
    lock = try_lock(home_of(settings) / "brain.lock")
    if lock is None:
        raise Problem(f"Houdi está en marcha sobre {home_of(settings)}. Detenlo y repite el comando. No cambié nada.")
    with lock:
        yield


@cache
def catalog() -> "Catalog":
    """The brain's, with the settings of what shares its `.env` on this machine."""
    from houdi.actions.catalog import Catalog
    from houdi.actions.feature import Feature
    from houdi_cli.hosting.settings import ServiceSettings
    from houdi_runner.config import RunnerSettings

    return Catalog([*app.indexed_catalog().features, Feature(name="host", settings=[RunnerSettings, ServiceSettings])])


def all_sections() -> list[type[Section]]:
    return catalog().settings


def check_settings(settings: Settings) -> None:
    """Fail at the start, naming every wrong value, rather than in the middle of a conversation."""
    if problems := complaints(settings, all_sections()):
        raise loading.BadSetting("\n".join(problems))


def typos(settings: Settings) -> list[str]:
    """A line for each variable whose name is nearly a setting's."""
    written = {**envfile.written_variables(settings), **loading.read_env_file(home_of(settings) / "runner.env")}
    found = unknown(settings, all_sections(), written)
    return [f"El ajuste {name} no existe, y lo ignoro. ¿Querías {meant}?" for name, meant in found.items() if meant]


def warn_of_typos(settings: Settings) -> None:
    for line in typos(settings):
        tell(f"Atención: {line}")


def start_logging(settings: Settings, default: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(
        logging.Formatter("%(asctime)s %(levelname)s [%(turn_id)s] %(message)s", defaults={"turn_id": "-"})
    )
    logger = logging.getLogger("houdi")
    logger.handlers, logger.propagate = [handler], False
    logger.setLevel(settings(InstallSettings).houdi_log_level or default)


def home_of(settings: Settings) -> Path:
    return settings(InstallSettings).home


class ServerNote:
    """Left by `houdi up` and `houdi dev`, and true only while its lock is held."""

    def __init__(self, home: Path) -> None:
        self.lock, self._note = home / "server.lock", home / "server.json"

    def write(self, **facts: str) -> None:
        write_atomically(self._note, json.dumps({"v": 1, "pid": str(os.getpid()), **facts}).encode())

    def read(self) -> dict[str, str] | None:
        with suppress(OSError, ValueError):
            return dict(json.loads(self._note.read_bytes())) if is_locked(self.lock) else None
        return None
