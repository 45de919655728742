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
from tests.support.console import Browser
from tests.support.fleet import add_host
from tests.support.gmail import FakeGmail
from tests.support.memory import prompt_for
from tests.support.plugins import Unruly, install
from tests.support.world import World

DAY = 86_400
RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/surface.json"))
after_the_first = pytest.mark.parametrize(
    "release", [each for each in RELEASES if each.name != "2b37715"], ids=lambda path: path.name, indirect=True
)


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request):
    return request.param


@pytest.fixture
def stored(release, tmp_path):
    (tmp_path / "stored").mkdir()
    subprocess.run(["tar", "--no-same-owner", "-xf", release / "install.tar.xz", "-C", tmp_path / "stored"], check=True)
    if (tmp_path / "stored" / "place").exists():
        _move_changes(tmp_path / "stored")
    return tmp_path / "stored"


def _move_changes(stored):
    """A change to the host names its files by their whole paths, which were those of the machine that pinned it."""
    place, runner = (stored / "place").read_text(), stored / "home" / "runners" / "principal"
    for path in (runner / "undo" / "changes.json", *runner.glob("changes/*/*.path"), *runner.glob("changes/*/*.made")):
        path.write_text(path.read_text().replace(place, str(stored)))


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
        # In the first release it had a timer, which now hands it to the runner.
        assert "plan.txt" in upgraded.wait(600).text + upgraded.wait(1).text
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


@after_the_first
def test_a_change_to_the_host_is_reverted_and_an_older_one_undone(upgraded, stored):
    def files():
        return {path.name: path.is_dir() or path.read_text() for path in (stored / "srv").iterdir()}

    upgraded.settle()
    listed = upgraded.send("/changes", chat=8)
    assert "puerto de app" in listed and "puerto de red" in listed and files()["red.conf"] == "port = 8000"
    upgraded.send("no", chat=8)
    assert files() == {"app.conf": "port = 8000", "app.conf.d": True, "red.conf": "port = 8080"}
    (id_,) = (point.id for point in upgraded.runner.machine.changes.undoable() if point.beyond)
    upgraded.send(f"/undo {id_[:5]}", chat=8)
    assert files() == {"app.conf": "port = 8080", "red.conf": "port = 8080"}


@after_the_first
def test_the_console_incidents_and_plugins_go_on(upgraded, stored, tmp_path):
    upgraded.settle()
    browser = Browser(upgraded)
    browser.cookie, link = (stored / "console").read_text().split()
    pages = {"chat": "/version", "reminders": "regar", "incidents": "copia", "hosts/casa": "no está sincronizado"}
    for page, expected in pages.items():
        assert expected in browser.get(f"/console/{page}"), page
    assert Browser(upgraded).get(link).status == 200

    assert "MCP uno long" in upgraded.send("/routine show larga") and "línea" in upgraded.send("/mcp page 2", chat=7)
    server = Unruly(tmp_path / "uno")
    server.offers({"name": "echo", "description": "Now it does something else."})
    install(upgraded, uno=server.entry(readOnly=["echo"]))
    assert "**cambió**" in upgraded.send('/mcp call uno echo {"text": "hola"}', chat=7)


def test_its_backup_is_restored(stored, world):
    restore(world.services, stored / "backup.zip", replace=True)
    assert "sacar la basura" in world.send("/task list") and "Tomás" in world.send("/memory search perro")
    assert (world.workspace / "notas.txt").read_text().split() == ["antes", "después"]


@pytest.mark.parametrize("backend", ["sqlite"], indirect=True)
def test_everything_that_it_offered_is_still_offered(world, houdi):
    today = surface(world.services, list(app.catalog().actions.values()), houdi)
    for release in RELEASES:
        for part, offered in json.loads((release / "surface.json").read_text()).items():
            assert offered and [each for each in offered if each not in today[part]] == [], (release.name, part)
