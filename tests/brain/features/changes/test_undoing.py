"""The workspace's undo: it promises only what it has copied, and copies only what is touched."""

import errno
import os
import shutil

import pytest

from houdi_common.limits import host as limits
from houdi_runner.changes.recording import Recorder, Recording


def huge(path):
    with path.open("wb") as file:
        file.truncate(limits.UNDO_BYTES + 1)


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def approved(world, text):
    return world.send(f"/approve {world.send(text).approval}")


def copies(world):
    return [path.read_bytes() for path in (world.home / "runners/principal/undo").glob("*/[0-9]*")]


@pytest.fixture
def disk_fills_up(monkeypatch):
    def copy(self, path, status, copy):
        if path.name == "b.txt":
            raise OSError(errno.ENOSPC, "No space left on device")
        real(self, path, status, copy)

    real = Recording._copy
    monkeypatch.setattr(Recording, "_copy", copy)


@pytest.mark.parametrize("command", ["/workspace rm b.txt", "/exec rm a.txt b.txt"])
def test_with_no_room_for_the_promised_copy_it_asks_again_without_the_promise(world, disk_fills_up, command):
    for name in ("a.txt", "b.txt"):
        (world.workspace / name).write_text(name)
    assert "Podrás deshacerlo" in world.send(command)
    again = world.send("sí")
    assert (again.status, names(world.workspace)) == ("waiting", ["a.txt", "b.txt"])
    assert "no se puede deshacer" in again.text.lower() and "«b.txt»" in again and "lleno" in again
    world.send("sí")
    assert not (world.workspace / "b.txt").exists()


def test_a_disk_that_is_already_too_small_is_named_beforehand(world, monkeypatch):
    world.send("/mkfile a.txt hola")
    monkeypatch.setattr(shutil, "disk_usage", lambda path: type("Usage", (), {"free": 0}))
    assert "**No se puede deshacer**: la copia no cabe" in world.send("/workspace rm a.txt")


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_plan_is_recorded_before_it_runs(world, monkeypatch):
    def die(*arguments):
        raise SystemExit

    (world.workspace / "b.txt").write_text("valioso")
    world.send("/mkfile nota.txt")
    with monkeypatch.context() as dying:
        dying.setattr(Recorder, "close", die)
        approved(world, "/exec rm b.txt")
    world.start_runner()
    world.settle()
    assert "Restauré: `b.txt`" in world.send("/undo")
    assert names(world.workspace) == ["b.txt", "nota.txt"]


@pytest.mark.parametrize(
    "moving", ["/workspace mv enorme d/otro", "/exec mkdir d && mv enorme d/ && mv d/enorme d/otro"]
)
def test_a_rename_takes_no_copy_and_spares_earlier_ones(world, moving):
    (world.workspace / "a.txt").write_text("a")
    huge(world.workspace / "enorme")
    approved(world, "/workspace rm a.txt")
    world.send("sí") if world.send(moving).pending else None
    assert (names(world.workspace / "d"), copies(world)) == (["otro"], [b"a"])
    world.send("/undo")
    world.send("/undo")
    assert names(world.workspace) == ["a.txt", "enorme"]


def test_a_plan_copies_what_it_touches_and_nothing_else(world):
    huge(world.workspace / "enorme")
    for name in ("a", "b"):
        (world.workspace / name).write_text(name)
    assert "Podrás deshacerlo" in world.send("/exec touch y && find . -name a | xargs sed -i s/a/z/")
    world.send("sí")
    assert copies(world) == [b"a"]
    world.send("/undo")
    assert ((world.workspace / "a").read_text(), (world.workspace / "y").exists()) == ("a", False)


def test_it_asks_before_going_back_past_what_it_cannot_undo(world):
    world.send("/mkfile nota.txt")
    world.send("/agent set admin")
    approved(world, "/exec sh -c 'echo x > otro'")
    assert "no se puede deshacer" not in world.send("/exec uptime")
    world.send("sí")
    asked = world.send("/undo")
    assert "no se puede deshacer: corrió sin confinar" in asked and "escribir nota.txt" in asked
    assert (world.workspace / "nota.txt").exists()
    world.send("sí")
    assert names(world.workspace) == ["otro"]


def test_a_damaged_log_is_set_aside_and_said_once(world):
    world.send("/mkfile a.txt")
    (world.home / "runners/principal/undo/changes.json").write_text('{"v":1,"poi')
    assert "estaba dañado" in world.send("/mkfile b.txt")
    assert "estaba dañado" not in world.send("/mkfile c.txt")
    assert "Quité: `c.txt`" in world.send("/undo")


def test_any_listed_change_can_be_undone(world):
    for name in ("a", "b"):
        world.send(f"/mkfile {name}")
    world.send("/changes")
    world.send(f"/undo {1 if 'escribir a' in world.send('/changes 1') else 2}")
    assert names(world.workspace) == ["b"]


def test_a_name_in_latin_1_can_be_listed_moved_and_deleted(world):
    for name in (b"a\xf1o.txt", b"ni\xf1o.txt"):
        (world.workspace / os.fsdecode(name)).write_text("x")
    assert "año.txt" in world.send("/workspace")
    approved(world, "/workspace rm 1")
    world.send("/workspace mv niño.txt chico.txt")
    assert names(world.workspace) == ["chico.txt"]


def test_an_undo_that_could_not_restore_keeps_its_copy(world):
    (world.workspace / "a.txt").write_text("valioso")
    approved(world, "/workspace rm a.txt")
    world.wait(1)
    world.send("/mkfile a.txt otro")
    world.send("/changes")
    assert "No toqué" in world.send("/undo 2")
    world.send("/undo")
    world.send("/undo 2")
    assert (world.workspace / "a.txt").read_text() == "valioso"


def test_a_masked_secret_is_not_written_back(world):
    assert "no lo escribo" in world.send(f"/mkfile .env CLAVE={limits.MASK}")
    assert "no lo escribo" in world.send("/mkfile .env CLAVE=[secreto]")
