"""`houdi runner install`, from an installed wheel, on a real container engine."""

from pathlib import Path

import pytest

from houdi_cli import envfile
from houdi_common.ports import RESULTS
from tests.slow.remote import RemoteWorld
from tests.support.backends import OnMoto
from tests.support.waiting import eventually


@pytest.fixture
def brain(moto, model, tmp_path):
    return RemoteWorld(OnMoto(*moto), tmp_path / "brain", model)


@pytest.fixture
def runner(houdi, brain, wheel, engine):
    envfile.update(houdi.home / "runner.env", brain.runner_file())
    houdi.variables |= wheel
    assert not engine.containers.list(all=True, filters={"name": "houdi-runner-principal"}), "a real runner is here"
    yield houdi
    houdi.run("runner", "uninstall")


def test_it_completes_confined_jobs_survives_a_bad_upgrade_and_restarts(runner, brain, engine):
    installed = runner.run("runner", "install", "--network", "host")
    assert installed.returncode == 0, installed.stderr
    brain.drain(RESULTS)
    container = engine.containers.get("houdi-runner-principal")
    status = Path(f"/proc/{container.attrs['State']['Pid']}/status").read_text()
    assert "CapBnd:\t0000000000000000" in status
    assert "Uid:\t0\t" not in status
    assert container.attrs["HostConfig"]["ReadonlyRootfs"]
    assert container.attrs["HostConfig"]["RestartPolicy"]["Name"] in ("unless-stopped", "always")
    assert not container.attrs["HostConfig"]["PortBindings"]

    assert "confinado al workspace" in brain.send("/status")
    (runner.workspace / "nota.txt").write_text("desde el equipo")
    assert "desde el equipo" in brain.finished("/exec cat nota.txt")
    assert "pytest" in brain.finished("/exec pgrep -a -f pytest")
    assert "Permission denied" in brain.finished("/exec ls /state/runners")
    brain.finished("/exec touch nuevo.txt", approve=True)
    assert (runner.workspace / "nuevo.txt").exists()
    assert runner.run("runner", "status").returncode == 0
    assert "done" in runner.run("runner", "logs").stdout

    envfile.update(runner.home / "runner.env", {"AWS_PROFILE": "nadie"})  # Only the new container finds this out.
    broken = runner.run("runner", "upgrade")
    envfile.update(runner.home / "runner.env", {"AWS_PROFILE": None})
    assert "Volví al contenedor anterior" in broken.stderr
    assert engine.containers.get("houdi-runner-principal").id == container.id
    assert runner.run("runner", "upgrade").returncode == 0
    assert engine.containers.get("houdi-runner-principal").id != container.id

    brain.drain(RESULTS)
    assert "houdi runner upgrade" in brain.finished("/selfupdate check")
    said = [brain.finished("/selfrestart", approve=True)]
    eventually(lambda: brain.settle() or said.append(brain.heard().text) or "se reinició" in "".join(said), 120)

    assert runner.run("runner", "uninstall").returncode == 0
    assert runner.run("runner", "status").returncode == 1
