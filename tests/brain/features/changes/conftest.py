import pytest

from houdi_common.limits import host as limits
from houdi_runner.changes import keeper
from tests.support.models import calls


@pytest.fixture(autouse=True)
def no_waiting_and_no_systemd(monkeypatch):
    """These tests must never install a unit on the machine that runs them. The slow checks do, in a virtual one."""
    monkeypatch.setattr(limits, "CHECK_HOLD_SECONDS", 0.02)
    monkeypatch.setattr(keeper, "has_systemd", lambda machine: False)


class Server:
    def __init__(self, world, folder):
        self.world, self.folder = world, folder
        folder.mkdir()
        self.conf, self.marks = folder / "app.conf", folder.with_name("marks")
        self.conf.write_text("name = app\nport = 8080\n")
        self.edit = {"path": str(self.conf), "old": "8080", "new": "8000"}
        world.start_runner(HOUDI_CHECK_SECONDS="0.1")
        world.send("/agent set sysadmin")

    def ask(self, *, answered=True, **change):
        """The model proposes a change: by default, of the port."""
        change = {"explanation": "Corrijo el puerto.", "files": [self.edit], **change}
        self.world.model.will(calls("apply_change", **change), *["Listo."] * answered)
        return self.world.send("arregla la aplicación, por favor")

    def apply(self, **change):
        return self.world.send(f"/approve {self.ask(**change).approval}")

    def mark(self, word):
        return f"echo {word} >> {self.marks}"

    @property
    def marked(self):
        return self.marks.read_text().split() if self.marks.exists() else []

    @property
    def files(self):
        return {str(p.relative_to(self.folder)): p.is_file() and p.read_bytes() for p in self.folder.rglob("*")}

    @property
    def told_model(self):
        return self.world.model.prompts[-1].last


@pytest.fixture
def server(world, tmp_path):
    return Server(world, tmp_path / "srv")
