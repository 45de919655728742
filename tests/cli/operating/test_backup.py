import json
import random
import zipfile

import pytest

from houdi.base.transaction import Transaction
from houdi.chats import clock
from houdi.chats.chat import chat_key
from houdi.chats.panic import panic_state
from houdi.chats.transaction import ChatTransaction
from houdi.features.tasks import tasks
from houdi.roster.host import enrol, signing_key
from houdi.roster.people import Sender
from houdi.spanish.rule import Repeat, Schedule
from houdi_cli.backup.restoring import restore
from houdi_cli.backup.saving import save
from houdi_cli.errors import Problem
from houdi_common.files import try_lock
from houdi_common.jobs import StopEpoch, epoch_blob
from houdi_common.local.database import Database
from houdi_common.ports import Key, Put
from tests.support.backends import OnMoto, OnSqlite
from tests.support.world import RUNNER_KEY, World


@pytest.fixture
def elsewhere(world, request, tmp_path):
    """An empty install on the other backend."""
    on_moto = world.backend.name == "sqlite"
    backend = OnMoto(*request.getfixturevalue("moto")) if on_moto else OnSqlite(tmp_path / "other" / "home")
    other = World(backend, tmp_path / "other", world.model)
    yield other
    other.stop_runner()
    backend.close()


def plan(world, title, seconds, **fields):
    due, changes = world.now + seconds, ChatTransaction(world.services)
    schedule = Schedule(first=due, zone="UTC", repeat=fields.pop("repeat", None))
    who = {"person": "owner", "sender": Sender(account="cli:owner"), "chat": "cli:1"}
    task = tasks.Task(**who, title=title, schedule=schedule, due=due, created=world.now, **fields)
    tasks.insert(changes, task)
    changes.commit()
    return task


@pytest.mark.both_backends
def test_an_install_moves_to_the_other_backend_without_its_secrets(world, elsewhere, tmp_path):
    world.send("/safe on")
    plan(world, "regar las plantas", 3600)
    world.ports.store.add(Key("counted"), {"calls": 7})
    world.ports.store.commit([Put(Key("said"), {"v": 1, "text": f"mi clave es {RUNNER_KEY}"})])
    world.ports.blobs.put("kept/año", b"\x00\xff")
    (world.workspace / "vacía").mkdir()
    (world.workspace / "guión.sh").write_text("echo ñ")
    (world.workspace / "guión.sh").chmod(0o750)
    (world.workspace / "claves.txt").write_text(RUNNER_KEY)
    (world.workspace / "enlace").symlink_to("guión.sh")

    saved = save(world.services, tmp_path / "copy.zip")
    restore(elsewhere.services, tmp_path / "copy.zip", replace=False)

    assert [line.partition(":")[0] for line in saved.left_out] == ["claves.txt", "enlace"]
    with zipfile.ZipFile(tmp_path / "copy.zip") as archive:
        assert not any(RUNNER_KEY.encode() in archive.read(name) for name in archive.namelist())
    assert "Modo seguro: activado" in elsewhere.send("/status")
    assert elsewhere.ports.store.add(Key("counted"), {"calls": 1}) == {"calls": 8}
    assert elsewhere.ports.blobs.get("kept/año") == b"\x00\xff"
    assert (elsewhere.workspace / "guión.sh").stat().st_mode & 0o777 == 0o750
    assert (elsewhere.workspace / "vacía").is_dir()
    assert "regar las plantas" in elsewhere.wait(3601)


def test_nothing_in_flight_runs_after_a_restore_and_new_work_does(world, tmp_path):
    pending = world.send("/exec touch aprobado").approval
    queued = world.send("/exec touch encolado").approval
    world.stop_runner()
    world.send(f"/approve {queued}")
    world.post("/exec touch sin-leer")
    save(world.services, tmp_path / "copy.zip")

    restore(world.services, tmp_path / "copy.zip", replace=True)
    world.start_runner()
    world.send(f"/approve {pending}")

    assert not world.wait(4000).pending
    assert list(world.workspace.iterdir()) == []
    world.send(f"/approve {world.send('/exec touch nuevo').approval}")
    assert (world.workspace / "nuevo").exists()


def test_an_older_backup_lowers_neither_panic_nor_its_epoch(world, tmp_path):
    save(world.services, tmp_path / "copy.zip")
    for command in ("/panic on", "/panic off", "/panic on"):
        world.send(command)

    assert restore(world.services, tmp_path / "copy.zip", replace=True).panic

    panic = panic_state(Transaction(world.ports.store))
    assert (panic.on, panic.epoch) == (True, 3)
    assert StopEpoch.loads(world.ports.blobs.get(epoch_blob("principal"))).epoch == 3


def test_a_restore_keeps_this_installs_runners_and_the_watch_on_them(world, tmp_path):
    records = Transaction(world.ports.store)
    enrol(records, "otro", "clave-de-otro")
    records.commit()
    save(world.services, tmp_path / "copy.zip")
    restore(world.services, tmp_path / "copy.zip", replace=True)

    assert b"clave-de-otro" not in zipfile.ZipFile(tmp_path / "copy.zip").read("items.jsonl")
    assert signing_key(world.services.settings, Transaction(world.ports.store), "otro") == "clave-de-otro"
    assert any("host.silence-check" in json.dumps(item.data) for item in world.ports.store.export())


def test_what_fell_due_since_is_reminded_but_never_run_again(world, tmp_path):
    plan(world, "llamar al banco", 10)
    once = plan(world, "informe único", 10, instruction="/exec date")
    daily = plan(world, "informe diario", 10, instruction="/exec date", repeat=Repeat(unit="second", every=86_400))
    world.now += 11
    clock.sweep(world.services)  # They are now in the inbox, and no longer timers.
    save(world.services, tmp_path / "copy.zip")

    restored = restore(world.services, tmp_path / "copy.zip", replace=True)

    assert sorted(restored.skipped) == ["informe diario", "informe único"]
    heard = world.wait(1)
    assert "llamar al banco" in heard
    assert "informe" not in heard
    records = Transaction(world.ports.store)
    assert records.read(tasks.Task, once.key).timer is None
    assert records.read(tasks.Task, daily.key).due == daily.due + 86_400


def test_data_is_replaced_only_when_asked_and_is_backed_up_first(world, tmp_path):
    save(world.services, tmp_path / "empty.zip")
    world.send("/safe on")
    with pytest.raises(Problem, match="--replace"):
        restore(world.services, tmp_path / "empty.zip", replace=False)

    previous = restore(world.services, tmp_path / "empty.zip", replace=True).previous
    assert world.ports.store.get([chat_key("cli:1")]) == {}
    restore(world.services, previous, replace=True)
    assert "Modo seguro: activado" in world.send("/status")


def rewritten(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members["manifest.json"])
    change(members, manifest)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (members | {"manifest.json": json.dumps(manifest)}).items():
            archive.writestr(name, content)


@pytest.fixture
def archive(terminal):
    (terminal.home / "workspace").mkdir(parents=True)
    (terminal.home / "workspace" / "a.txt").write_text("hola")
    assert terminal("backup", "copy.zip").out == f"{terminal.folder / 'copy.zip'}\n"
    terminal.move_to("new-home")
    return terminal.folder / "copy.zip"


def climb_out(members, manifest):
    members["workspace/../a.txt"] = members.pop("workspace/a.txt")
    manifest["members"]["workspace/../a.txt"] = manifest["members"].pop("workspace/a.txt")


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda members, _: members.update({"workspace/a.txt": b"hole"}), "dañado"),
        (lambda members, _: members.pop("items.jsonl"), "dañado"),
        (lambda members, _: members.update({"workspace/b.txt": b""}), "dañado"),
        (climb_out, "dañado"),
        (lambda _, manifest: manifest.update(v=2), "versión más nueva"),
    ],
)
def test_an_altered_archive_changes_nothing(terminal, archive, change, said):
    rewritten(archive, change)
    ran = terminal("restore", archive)
    assert (ran.code, said in ran, terminal.home.exists()) == (2, True, False)


def test_no_cut_or_flipped_byte_passes_for_other_content(terminal, archive):
    whole, chance = archive.read_bytes(), random.Random(1)
    for place in chance.sample(range(len(whole)), 60):
        archive.write_bytes(whole[:place])
        assert terminal("restore", "--check", archive).code == 2
        archive.write_bytes(whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :])
        if terminal("restore", "--check", archive).code == 0:  # ZIP has bytes that mean nothing, such as dates.
            assert zipfile.ZipFile(archive).read("workspace/a.txt") == b"hola"


def test_the_commands_refuse_to_lose_anything(terminal, archive):
    assert "ya existe" in terminal("backup", archive)
    with try_lock(terminal.home / "brain.lock"):
        assert "está en marcha" in terminal("restore", archive)
    (terminal.home / "workspace").mkdir()
    (terminal.home / "workspace" / "a.txt").write_text("mío")
    assert "a.txt ya existe" in terminal("restore", archive)
    assert "1 archivo del workspace" in terminal("restore", "--replace", archive)
    assert (terminal.home / "workspace" / "a.txt").read_text() == "hola"
    assert archive.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("sound_bytes", [0, 4096])
def test_a_backup_replaces_a_damaged_database_which_is_kept(terminal, archive, sound_bytes):
    database = terminal.home / "houdi.sqlite"
    terminal.home.mkdir(exist_ok=True)
    Database(terminal.home).close()
    wreck = database.read_bytes()[:sound_bytes].ljust(database.stat().st_size, b"x")
    database.write_bytes(wreck)

    assert "--replace" in terminal("restore", archive)
    assert database.read_bytes() == wreck
    assert terminal("restore", archive, "--replace").code == 0
    assert [path.read_bytes() for path in terminal.home.glob("backups/*/houdi.sqlite")] == [wreck]
    assert terminal("doctor").code == 0

    terminal.move_to("otro")
    terminal.home.mkdir()
    (terminal.home / "houdi.sqlite").write_bytes(wreck)
    assert "✗ Almacenamiento" in terminal("doctor")
    assert terminal("backup").code == 2


def test_the_configuration_is_exported_without_secrets(terminal):
    lines = [
        "OPENAI_API_KEY=corta",
        "DB_PASS=hunter2",
        "OPENAI_BASE_URL=https://yo:hunter2@a.test/v1",
        "OPENAI_MODEL=m",
    ]
    (terminal.folder / ".env").write_text("\n".join(lines))
    printed = terminal("config", "export").out
    terminal("config", "export", "config.zip")

    with zipfile.ZipFile(terminal.folder / "config.zip") as exported:
        assert exported.read("config/houdi.env").decode() == printed
        assert "config/agents/operator.json" in exported.namelist()
    assert "OPENAI_MODEL=m\n" in printed
    assert "# OPENAI_API_KEY=[secreto]" in printed
    assert "corta" not in printed
    assert "hunter2" not in printed
    assert "sin datos" in terminal("restore", "config.zip")
