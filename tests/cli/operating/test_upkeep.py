import os
import subprocess

import pytest

from houdi_cli.hosting import source
from houdi_common.settings import Settings
from houdi_runner import checkout, restart
from houdi_runner.errors import Failed
from tests.support.waiting import eventually


def git(folder, *arguments):
    identity = ["-c", "user.name=Houdi", "-c", "user.email=houdi@example.com", "-c", "commit.gpgsign=false"]
    return subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout


def publish(folder, name, text, subject="Add *a* thing"):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    with (folder / name).open("a") as file:
        file.write(text)
    git(folder, "add", "--all")
    git(folder, "commit", "--message", subject)
    return git(folder, "rev-parse", "HEAD")


def cloned(upstream):
    git(upstream, "init")
    publish(upstream, ".gitignore", "__pycache__\n")
    git(upstream.parent, "clone", upstream.name, "clone")
    return upstream, upstream.with_name("clone")


@pytest.fixture
def repositories(tmp_path, monkeypatch):
    (tmp_path / "upstream").mkdir()
    upstream, clone = cloned(tmp_path / "upstream")
    monkeypatch.setattr(checkout, "bundled", lambda name: clone / name)
    return upstream, clone


@pytest.fixture(autouse=True)
def nobody_is_restarting():
    yield
    restart.wanted.clear()


def test_a_restart_needs_approval_and_is_reported_when_the_runner_is_back(world):
    asked = world.send("/selfrestart")
    assert not restart.wanted.is_set()
    assert "te aviso cuando vuelva" in world.send(f"/approve {asked.approval}")
    assert restart.wanted.is_set()
    assert "no volvió a arrancar" in world.wait(301)
    world.start_runner()
    assert world.wait(1).replies == ["Houdi se reinició en `principal` y ya está listo."]
    world.configure(TELEGRAM_ALLOWED_USER_IDS="42,*")
    assert all("permiso" in world.send(command, chat=2, user=7) for command in ("/selfrestart", "/selfupdate"))


def test_an_update_is_only_a_fast_forward_of_a_clean_clone(world, repositories):
    upstream, clone = repositories
    assert "al día" in world.send("/selfupdate")
    publish(upstream, "layers/new.py", "")
    heard = world.send("/selfupdate check")
    assert r"Add \*a\* thing" in heard
    assert ("houdi deploy" in heard) == (world.backend.name == "moto")

    (clone / ".gitignore").write_text("mío")
    assert "cambios sin guardar" in world.send("/selfupdate")
    mine = publish(clone, "mine", "")
    assert "fast-forward" in world.send("/selfupdate")
    assert git(clone, "rev-parse", "HEAD") == mine
    (clone / ".git").rename(clone / "no-git")
    assert "houdi runner upgrade" in world.send("/selfupdate check")


def test_an_update_that_hangs_is_taken_back(repositories, monkeypatch):
    upstream, clone = repositories
    monkeypatch.setattr(checkout, "_HEALTH_SECONDS", 1)
    publish(upstream, "houdi_cli/__init__.py", "import time\ntime.sleep(600)\n")
    here = checkout.Checkout(Settings({"PATH": os.environ["PATH"], "PYTHONPATH": str(clone)}))
    found = here.available()
    with pytest.raises(Failed, match="Tardó demasiado"):
        here.advance(found.latest)
    assert git(clone, "rev-parse", "HEAD").strip() == found.current


@pytest.mark.slow
def test_houdi_up_takes_back_a_broken_update_and_restarts_into_a_sound_one(houdi, tmp_path):
    source.assemble(tmp_path / "upstream")
    upstream, clone = cloned(tmp_path / "upstream")
    packages = os.pathsep.join(
        str(clone / name) for name in ("layers/common", "layers/brain", "functions", "runner", "cli")
    )
    houdi.start("up", PYTHONPATH=packages)
    first = git(clone, "rev-parse", "HEAD")

    def update(meanwhile=bool):
        asked = houdi.follow(houdi.say("/selfupdate"))
        meanwhile()
        return "\n".join(houdi.follow(houdi.say(f"/approve {asked['pending'][0]['id']}"))["replies"])

    publish(upstream, "runner/houdi_runner/runner.py", "raise RuntimeError('roto')\n")
    assert "volví a la anterior" in update()
    assert git(clone, "rev-parse", "HEAD") == first

    git(upstream, "revert", "--no-edit", "HEAD")
    approved = publish(upstream, "layers/common/houdi_common/__init__.py", "__version__ = '99.0'\n")
    update(lambda: publish(upstream, "later", ""))

    eventually(lambda: houdi.run("agent", "--transport", "bridge", "-m", "/status").stdout.count("Houdi 99.0"), 120)
    assert git(clone, "rev-parse", "HEAD") == approved
    feed = {"chatId": 1, "after": "0", "wait": 0}
    eventually(lambda: "ya corre la versión" in houdi.http.get("/internal/cli/events", params=feed).text)
