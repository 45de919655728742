"""Whatever step a change is cut short at, its files end all old or all new, and the person is told which."""

import os
import shutil
from itertools import count

import pytest

from houdi_runner.sandbox.client import Sandbox

WRITERS = ("cp", "mv", "ln", "dd", "mkdir", "cat", "truncate")


@pytest.fixture
def attempt(world, server):
    """Makes a change of three files: one replaced, one written in place and one new. Returns whether it was kept."""
    (linked := server.folder / "linked").write_text("8080")
    os.link(linked, server.folder / "twin")
    files = [server.edit, {**server.edit, "path": str(linked)}, {"path": f"{server.folder}/d/new", "content": "8000"}]
    old = server.files
    new = {name: data.replace(b"8080", b"8000") for name, data in old.items()} | {"d": False, "d/new": b"8000"}

    def make(approve):
        server.marks.unlink(missing_ok=True)
        world.send("/new")
        told = approve(server.ask(files=files, commands=[server.mark("run")], rollback=[server.mark("back")]).approval)
        kept = "Apliqué el cambio" in told or "ya aplicado" in told
        assert server.files == (new if kept else old), told.text
        assert kept or any(words in told for words in ("Lo revertí", "No toqué nada", "antes de tocar nada")), told.text
        assert len(server.marked) == len(set(server.marked))
        if kept:
            world.send("/undo")
        return kept

    return make


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_the_runner_dies_after_each_step(world, attempt, monkeypatch):
    real, steps_left, endings = Sandbox.run, [0], []

    def run(sandbox, lines, **options):
        ran = real(sandbox, lines, **options)
        if "set -- read" not in getattr(lines[0], "script", "set -- read"):
            steps_left[0] -= 1
            if steps_left[0] == 0:
                raise SystemExit
        return ran

    def approve(approval):
        steps_left[0] = len(endings) + 1
        world.post(f"/approve {approval}")
        world.settle()
        world.start_runner()
        world.settle()
        return world.heard()

    monkeypatch.setattr(Sandbox, "run", run)
    while True not in endings:
        endings.append(attempt(approve))
    assert endings == [False, False, False, True]  # Copied, written, run; and kept.


@pytest.mark.parametrize(
    "fault", ["echo 'No space left on device' >&2; exit 1", "kill -9 $PPID"], ids=["full", "killed"]
)
@pytest.mark.slow
def test_each_write_fails_in_turn(world, attempt, tmp_path, fault):
    (programs := tmp_path / "programs").mkdir()
    left = tmp_path / "left"
    for name in WRITERS:
        counting = f'read n < {left}; echo $((n - 1)) > {left}; [ "$n" != 1 ] || {{ {fault}; exit 1; }}'
        (programs / name).write_text(f'#!/bin/sh\n{counting}\nexec {shutil.which(name)} "$@"\n')
        (programs / name).chmod(0o755)
    left.write_text("0\n")
    world.start_runner(PATH=str(programs))

    def approve(approval):
        nonlocal happened
        left.write_text(f"{number}\n")
        told = world.send(f"/approve {approval}")
        happened = int(left.read_text()) <= 0
        left.write_text("0\n")
        return told

    happened = True
    for number in count(1):  # noqa: B007
        kept = attempt(approve)
        if not happened:
            break
    assert kept and number > 12
