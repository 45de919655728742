"""`houdi runner install`, from an installed wheel, on a real container engine."""

import time
from pathlib import Path

import pytest

from houdi_cli import envfile
from houdi_common.ports import RESULTS
from tests.support.backends import OnMoto
from tests.support.world import RUNNER_KEY, World, eventually


@pytest.fixture
def brain(moto, model, tmp_path):
    world = World(OnMoto(*moto), tmp_path / "brain", model)
    world.stop_runner()
    world.clock, world.now = time.time, time.time()
    world.ports = world.backend.ports(time.time)
    world.configure()
    return world


@pytest.fixture
def runner(houdi, brain, wheel, engine):
    given = {name: value for name, value in brain.backend.variables.items() if value}
    envfile.update(houdi.home / "runner.env", given | {"HOUDI_RUNNER_KEY": RUNNER_KEY})
    houdi.variables |= wheel
    assert not engine.containers.list(all=True, filters={"name": "houdi-runner-principal"}), "a real runner is here"
    yield houdi
    houdi.run("runner", "uninstall")


def finished(brain, text, approve=False):
    heard = brain.send(text)
    if approve:
        heard = brain.send(f"/approve {heard.approval}")
    said = [heard.text]

    def is_over():
        brain.settle()
        said.append((heard := brain.heard()).text)
        return heard.status != "running"

    if heard.status == "running":
        eventually(is_over, 120)
    return "\n".join(said)


def test_it_completes_confined_jobs_survives_a_bad_upgrade_and_restarts(runner, brain, engine):
    installed = runner.run("runner", "install", "--network", "host")
    assert installed.returncode == 0, installed.stderr
    brain.drain(RESULTS)
    container = engine.containers.get("houdi-runner-principal")
    status = Path(f"/proc/{container.attrs['State']['Pid']}/status").read_text()
    assert "CapBnd:\t0000000000000000" in status
    assert "Uid:\t0\t" not in status
    assert container.attrs["HostConfig"]["ReadonlyRootfs"]
    assert container.attrs["HostConfig"]["RestartPolicy"]["Name"] == "unless-stopped"
    assert not container.attrs["HostConfig"]["PortBindings"]

    assert "confinado al workspace" in brain.send("/status")
    (runner.workspace / "nota.txt").write_text("desde el equipo")
    assert "desde el equipo" in finished(brain, "/exec cat nota.txt")
    assert "pytest" in finished(brain, "/exec pgrep -a -f pytest")
    assert "Permission denied" in finished(brain, "/exec ls /state/runners")
    finished(brain, "/exec touch nuevo.txt", approve=True)
    assert (runner.workspace / "nuevo.txt").exists()
    assert runner.run("runner", "status").returncode == 0
    assert "done" in runner.run("runner", "logs").stdout

    broken = runner.run("runner", "upgrade", HOUDI_RUNNER_PROFILES="nadie")
    assert "Volví al contenedor anterior" in broken.stderr
    assert engine.containers.get("houdi-runner-principal").id == container.id
    assert runner.run("runner", "upgrade").returncode == 0
    assert engine.containers.get("houdi-runner-principal").id != container.id

    brain.drain(RESULTS)
    assert "houdi runner upgrade" in finished(brain, "/selfupdate check")
    said = [finished(brain, "/selfrestart", approve=True)]
    eventually(lambda: brain.settle() or said.append(brain.heard().text) or "se reinició" in "".join(said), 120)

    assert runner.run("runner", "uninstall").returncode == 0
    assert runner.run("runner", "status").returncode == 1
