"""What each release stored still opens, and what it offered is still offered. `scripts/pin-release` adds a release."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from houdi import app
from houdi_cli.backup.restoring import restore
from houdi_common import local
from houdi_common.local.database import Database
from houdi_common.ports import Put
from tests.released.surface import surface
from tests.support.backends import OnSqlite
from tests.support.fleet import add_host
from tests.support.gmail import FakeGmail
from tests.support.memory import prompt_for
from tests.support.world import World

DAY = 86_400


@pytest.fixture(
    params=sorted(path.parent for path in Path(__file__).parent.glob("*/surface.json")), ids=lambda p: p.name
)
def release(request):
    return request.param


@pytest.fixture
def stored(release, tmp_path):
    (tmp_path / "stored").mkdir()
    subprocess.run(["tar", "--no-same-owner", "-xf", release / "install.tar.xz", "-C", tmp_path / "stored"], check=True)
    return tmp_path / "stored"


@pytest.fixture
def upgraded(stored, backend, model):
    """Today's code on what the release left. On SQLite that is the very file; on AWS, a copy of each thing in it."""
    now = float((stored / "now").read_text())
    backend = OnSqlite(stored / "home") if backend.name == "sqlite" else _copied(stored / "home", backend, now)
    world, model.otherwise = World(backend, stored, model, now=now), "Resumen."
    yield world
    world.close()


def _copied(home, backend, now):
    with closing(Database(home)) as database, closing(sqlite3.connect(home / "houdi.sqlite")) as raw:
        source, target = local.ports_on(database, lambda: now), backend.ports(lambda: now)
        for item in source.store.export():
            if "v" not in item.data:
                target.store.add(item.key, item.data, expires_at=item.expires_at)
        puts = [
            Put(item.key, item.data, expires_at=item.expires_at) for item in source.store.export() if "v" in item.data
        ]
        for first in range(0, len(puts), 100):
            target.store.commit(puts[first : first + 100])
        for name in source.blobs.names(""):
            target.blobs.put(name, source.blobs.get(name))
        for queue, group, body in raw.execute("SELECT queue, grp, body FROM messages WHERE queue != 'timers'"):
            target.queue(queue).send(body, group=group)
    shutil.rmtree(home / "blobs")
    return backend


@pytest.mark.both_backends
def test_work_that_was_left_half_done_is_finished(upgraded):
    upgraded.settle()
    assert "aprobado" in upgraded.heard(5) and "Houdi" in upgraded.heard(6)

    upgraded.heard(4)
    assert "«llamar al banco» mañana" in upgraded.send("mañana a las 11", chat=4)
    assert "Agregué" in upgraded.heard() and "notas.txt" in upgraded.send("/undo")
    assert (upgraded.workspace / "notas.txt").read_text() == "antes"

    upgraded.model.will("Carpeta lista.")
    assert "Carpeta lista." in upgraded.send("sí", chat=3)
    assert (upgraded.workspace / "informes").is_dir()


def test_timers_fire_and_watches_go_on(upgraded):
    add_host(upgraded, "casa")
    upgraded.settle()
    upgraded.heard()
    (upgraded.workspace / "plan.txt").write_text("otro plan")
    with FakeGmail() as gmail:
        upgraded.configure(**gmail.variables())
        upgraded.wait(600)  # Its old timer hands it to the runner.
        assert "plan.txt" in upgraded.wait(1)
        assert "pagar la luz" in upgraded.wait(DAY)
        upgraded.wait(DAY)
        assert [(sent.text, sent.files) for sent in gmail.sent] == [("Va el plan", {"plan.txt": b"aprobado"})]
    assert "sacar la basura" in upgraded.wait(3 * DAY)


def test_what_people_kept_is_there(upgraded):
    upgraded.settle()
    kept = {
        "/memory search perro": "Tomás",
        "/selfskill draft show": "saluda al llegar",
        "/routine run respaldo": "load average",
        "/exec touch permitido.txt": "Código de salida: 0",
        "/gmail recipients list": "ana@empresa.com",
        "/interests": "astronomía",
        "/watch list": "en alerta",
        "/users": "77",
        "/hosts": "casa",
        "/budget": "US$ 5",
        "/audit 50": "gmail",
        "/intentversion list": "ajuste",
    }
    for command, expected in kept.items():
        assert expected in upgraded.send(command), command
    assert "la bodega 3 guarda" in upgraded.send("/memory search bodega 3", chat=2)
    system = prompt_for(upgraded, "hola").system
    assert "Valparaíso" in system and "en verso" in system

    upgraded.model.will("Hecho.")
    upgraded.send("zarandea el chirimbolo naranja")
    (routed,) = (
        row.data for row in upgraded.ports.store.export() if "guess" in row.data and "naranja" in row.data["text"]
    )
    assert (routed["guess"]["domain"], routed["guess"]["version"][:3]) == ("shell", "rv-")


def test_its_backup_is_restored(stored, world):
    restore(world.services, stored / "backup.zip", replace=True)
    assert "sacar la basura" in world.send("/task list") and "Tomás" in world.send("/memory search perro")
    assert (world.workspace / "notas.txt").read_text().split() == ["antes", "después"]


@pytest.mark.parametrize("backend", ["sqlite"], indirect=True)
def test_everything_that_it_offered_is_still_offered(release, world, houdi):
    today = surface(world.services, list(app.catalog().actions.values()), houdi)
    for part, offered in json.loads((release / "surface.json").read_text()).items():
        assert offered and [each for each in offered if each not in today[part]] == [], part
