import os
import shutil
from dataclasses import replace

import pytest

from houdi_common.settings import Settings
from houdi_runner.looks.sight import view_of
from houdi_runner.sandbox.client import PATH, Confinement, Sandbox, Script


class Server:
    """A machine in a folder, with a home, Houdi's own, and things to break. `look` runs a script on it."""

    def __init__(self, folder, sandbox, kind):
        self.folder, self._sandbox, self.kind = folder, sandbox, kind
        self.programs = folder / "programs"
        self.programs.mkdir()
        self.variables = {"HOUDI_HOME": str(folder / "houdi"), "HOME": str(folder / "ana")}
        self.put("houdi/workspace/nota.txt", "del workspace")

    def put(self, name, text, mode=0o644):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(mode)
        return path

    def run(self, script, timeout=20, **view):
        if self.kind == "bubblewrap":
            view["bubblewrap"] = shutil.which("bwrap") or pytest.fail("bubblewrap is not installed")
        return self._sandbox.run(
            [Script(script)],
            cwd=self.folder,
            environment={"PATH": f"{self.programs}:{PATH}", "LANG": "C.UTF-8", "S": str(self.folder)},
            timeout=timeout,
            confinement=Confinement(
                view=replace(view_of(Settings(self.variables)), **view), highest_abi=2 if self.kind == "abi-2" else 99
            ),
        )

    def look(self, script, **view):
        """What it printed. What it was refused is in `denied`."""
        run = self.run(script, **view)
        self.denied, self.code = [(denial.kind, denial.what) for denial in run.denials], run.codes[0]
        return os.fsdecode(run.outputs[0])


@pytest.fixture(scope="module")
def sandbox():
    opened = Sandbox()
    yield opened
    opened.close()


@pytest.fixture(params=["landlock", "abi-2", "bubblewrap"])
def server(request, sandbox, tmp_path):
    return Server(tmp_path, sandbox, request.param)


@pytest.fixture
def one_server(sandbox, tmp_path):
    return Server(tmp_path, sandbox, "landlock")
