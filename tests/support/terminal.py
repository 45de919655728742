"""The `houdi` command in the test's own process, which is much quicker than starting one."""

import os
import threading
from dataclasses import dataclass

import pytest

from houdi_cli import main
from houdi_cli.hosting import service
from tests.support.providers import FakeProviders

_RECORDER = (
    '#!/bin/sh\necho "$(basename "$0") $*" >> "$HOME/programs.log"\n[ ! -e "$HOME/broken" ] && echo Linger=yes\n'
)


@dataclass
class Ran:
    code: int
    out: str
    err: str

    def __contains__(self, text):
        return text in self.out + self.err


class Terminal:
    """In a folder and a home of its own, with service managers that only take notes."""

    def __init__(self, folder, monkeypatch, capfd):
        self.folder, self._patch, self._capfd = folder, monkeypatch, capfd
        (folder / "bin").mkdir()
        for name in ("systemctl", "loginctl", "journalctl", "sudo", "sam"):
            body = '#!/bin/sh\nexec "$@"\n' if name == "sudo" else _RECORDER
            (folder / "bin" / name).write_text(body)
            (folder / "bin" / name).chmod(0o755)
        (folder / "system-units").mkdir()
        monkeypatch.setattr(service, "SYSTEM_UNITS", folder / "system-units")
        monkeypatch.setattr(service, "is_ready", lambda *_: not (folder / "silent").exists())
        monkeypatch.setattr(main, "speak_spanish", lambda: None)
        monkeypatch.setattr(threading, "excepthook", threading.excepthook)
        monkeypatch.chdir(folder)
        self.set(HOME=folder, PATH=f"{folder / 'bin'}:{os.environ['PATH']}", XDG_CONFIG_HOME="", SUDO_USER="root")
        self.set(DOCKER_HOST=f"unix://{folder}/no-docker.sock")
        self.move_to("terminal-home")

    def move_to(self, name):
        self.home = self.folder / name
        self.set(HOUDI_HOME=self.home)

    def set(self, **variables):
        for name, value in variables.items():
            self._patch.setenv(name, str(value))

    def programs(self):
        log = self.folder / "programs.log"
        return log.read_text().splitlines() if log.exists() else []

    def __call__(self, *arguments, faulty=False):
        self._patch.setattr("sys.argv", ["houdi", *map(str, arguments)])
        self._capfd.readouterr()
        with pytest.raises(SystemExit) as ended:
            main.main()
        ran = Ran(ended.value.code or 0, *self._capfd.readouterr())
        assert faulty or "Houdi falló por un error interno" not in ran, ran.err
        return ran


@pytest.fixture
def terminal(tmp_path, monkeypatch, capfd):
    return Terminal(tmp_path, monkeypatch, capfd)


@pytest.fixture
def providers():
    with FakeProviders() as fake:
        yield fake
