import shutil
import subprocess

import pytest
import yaml

from houdi_cli.home import load_settings
from houdi_cli.hosting import service
from houdi_cli.hosting.credentials import runner_settings
from houdi_cli.hosting.engine import Traits
from houdi_cli.hosting.specification import entering_the_host, isolated
from houdi_common.bundled import bundled
from houdi_runner.config import runner_variables
from tests.support.engine import FakeEngine

RUNNER_FILE = "HOUDI_STACK=houdi\nHOUDI_RUNNER_KEY=k\nAWS_ACCESS_KEY_ID=runner\nAWS_SECRET_ACCESS_KEY=its-own\n"


@pytest.fixture
def with_runner_file(terminal):
    terminal.home.mkdir()
    (terminal.home / "runner.env").write_text(RUNNER_FILE)


def test_a_user_unit_is_installed_with_bounded_restarts_and_removed(terminal):
    terminal.set(START_LIMIT_BURST="3", OPENAI_API_KEY="sk-not-for-the-unit")
    assert "Pon en .env: OPENAI_API_KEY." in terminal("service", "install")

    unit = terminal.folder / ".config/systemd/user/houdi.service"
    assert {"Restart=on-failure", "StartLimitBurst=3", "WantedBy=default.target"} < set(unit.read_text().splitlines())
    assert "sk-not" not in unit.read_text()
    assert terminal.programs()[-2:] == ["systemctl --user restart houdi.service", "loginctl enable-linger"]
    assert "Ya está instalado" in terminal("service", "install", "--scope", "system")
    assert "Ya está instalado" in terminal("service", "install", "--run", "runner")

    terminal("service", "uninstall")
    assert not unit.exists()
    assert "systemctl --user disable --now houdi.service" in terminal.programs()


def test_with_a_stack_the_unit_runs_the_runner(terminal, with_runner_file):
    terminal("service", "install", "--scope", "system")
    text = (terminal.folder / "system-units" / "houdi-runner.service").read_text()
    assert "-m houdi_cli runner\n" in text
    assert "\nUser=" in text


def test_without_systemd_it_says_what_to_do(terminal):
    (terminal.folder / "broken").touch()
    ran = terminal("service", "install")
    assert (ran.code, "inícialo con «houdi up»" in ran) == (2, True)


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
@pytest.mark.parametrize(("scope", "runs"), [("user", "up"), ("system", "runner")])
def test_systemd_accepts_the_units(terminal, scope, runs):
    terminal.move_to('mi "año" 100%s')
    unit = terminal.folder / "houdi.service"
    unit.write_text(terminal("service", "install", "--dry-run", "--scope", scope, "--run", runs).out)
    verified = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert (verified.returncode, "houdi.service" in verified.stderr) == (0, False), verified.stderr


def test_the_runner_gets_neither_the_owners_aws_credentials_nor_any_other_key(terminal, with_runner_file):
    terminal.set(AWS_PROFILE="admin", AWS_SESSION_TOKEN="owners", OPENAI_API_KEY="sk-x", HOUDI_LOCAL_API_TOKEN="t")
    settings = runner_settings(load_settings())
    for variables in (runner_variables(settings), isolated(settings, Traits(), sees_processes=True)["environment"]):
        assert variables["AWS_ACCESS_KEY_ID"] == "runner"
        assert not {"AWS_PROFILE", "AWS_SESSION_TOKEN", "OPENAI_API_KEY", "HOUDI_LOCAL_API_TOKEN"} & variables.keys()


def composed(name):
    return yaml.safe_load(bundled(f"infra/{name}").read_text())["services"]["runner"]


def test_the_compose_file_and_the_command_make_the_same_locked_container(terminal, with_runner_file):
    made, file = isolated(runner_settings(load_settings()), Traits(), sees_processes=False), composed("compose.yaml")

    assert not made["user"].startswith("0")
    assert (made["read_only"], made["cap_drop"], made["pid_mode"]) == (True, ["ALL"], None)
    assert all(file[key] == made[key] for key in ("read_only", "cap_drop", "security_opt"))
    assert (file["pid"], file["restart"]) == ("${HOUDI_PID:-}", made["restart_policy"]["Name"])
    assert [volume.rpartition(":")[2] for volume in file["volumes"]] == [m["Target"] for m in made["mounts"]]
    assert "ports" not in made.keys() | file.keys()


def test_they_also_agree_on_the_container_that_enters_the_host(terminal, with_runner_file):
    made, file = entering_the_host(runner_settings(load_settings()), Traits()), composed("compose.host.yaml")

    assert all(file[key] == made[key] for key in ("user", "read_only", "privileged", "network_mode"))
    assert file["pid"] == made["pid_mode"] == "host"
    given = {name: value.replace("${HOUDI_HOME:?}", str(terminal.home)) for name, value in file["environment"].items()}
    assert given.items() < made["environment"].items()
    assert all(mount["Source"] == mount["Target"] for mount in made["mounts"])


@pytest.fixture
def docker(terminal, with_runner_file):
    with FakeEngine(terminal.home / "runners/principal/beat") as fake:
        terminal.set(DOCKER_HOST=fake.url.replace("http", "tcp"))
        yield fake


INSTALL = ("runner", "install", "--image", "runner:1")


@pytest.mark.parametrize(
    ("ceiling", "confines", "processes"),
    [("moderated", True, "host"), ("moderated", False, ""), ("full-control", True, "")],
)
def test_the_hosts_processes_are_shown_only_to_confined_commands(terminal, docker, ceiling, confines, processes):
    terminal.set(HOUDI_SECURITY_PROFILE=ceiling)
    docker.exit_code = int(not confines)
    ran = terminal(*INSTALL)
    assert docker.runner["HostConfig"]["PidMode"] == processes
    assert ("los procesos del equipo" in ran.out, "no puedo confinar" in ran.err) == (bool(processes), not confines)


@pytest.mark.parametrize(
    "info",
    [
        {"SecurityOptions": ["name=seccomp,profile=default", "name=rootless"]},
        {"SecurityOptions": ["name=apparmor", "name=seccomp,profile=default"], "Rootless": True, "BuildahVersion": "1"},
    ],
    ids=["docker", "podman"],
)
def test_a_rootless_engine_runs_it_as_the_person_and_cannot_enter_the_host(terminal, docker, info):
    docker.info = info
    assert "no pueden entrar al equipo" in terminal(*INSTALL, "--enter-host")
    assert terminal(*INSTALL).code == 0
    assert (docker.runner["Config"]["User"], docker.runner["HostConfig"]["CapDrop"]) == ("0:0", ["ALL"])


def test_docker_from_the_snap_is_refused_with_its_cure(terminal, docker):
    docker.info = {"DockerRootDir": "/var/snap/docker/common/var-lib-docker"}
    ran = terminal("runner", "install")
    assert (ran.code, "snap" in ran.err, "docker.io" in ran.err, docker.containers) == (2, True, True, {})


def test_root_on_the_host_is_chosen_said_kept_and_given_up(terminal, docker):
    terminal.set(HOUDI_ENTER_HOST="true")
    assert "se elige con --enter-host" in terminal(*INSTALL)
    assert not any("ENTER_HOST" in variable for variable in docker.runner["Config"]["Env"])

    assert "Es root en este equipo" in terminal(*INSTALL, "--enter-host")
    assert "Es root en este equipo" in terminal("runner", "upgrade", "--image", "runner:2")
    assert "Es root en este equipo" in terminal("runner", "status")
    assert docker.runner["HostConfig"]["Privileged"]

    assert "Es root" not in terminal(*INSTALL, "--isolated")
    assert not docker.runner["HostConfig"].get("Privileged")
    assert len(docker.containers) == 1


@pytest.mark.parametrize(("stops", "said"), [(True, "se detuvo al arrancar"), (False, "no dio señales")])
def test_a_service_that_does_not_come_up_is_no_success(terminal, monkeypatch, stops, said):
    monkeypatch.setattr(service, "_START_SECONDS", 0)
    (terminal.folder / "silent").touch()
    (terminal.folder / "bin/systemctl").write_text(f'#!/bin/sh\n[ "$2" != is-active ] || exit {3 * stops}\n')
    (terminal.folder / "bin/journalctl").write_text("#!/bin/sh\necho el puerto ya está en uso\n")
    ran = terminal("service", "install")
    assert (ran.code, said in ran.err, "el puerto ya está en uso" in ran.err, ran.out) == (2, True, True, "")


def test_a_system_unit_is_reinstalled_where_install_cannot_read_a_pipe(terminal):
    uutils = f'#!/bin/sh\n[ -f "$3" ] || [ ! -e "$4" ] || exit 1\nexec {shutil.which("install")} "$@"\n'
    (terminal.folder / "bin/install").write_text(uutils)
    (terminal.folder / "bin/install").chmod(0o755)
    assert [terminal("service", "install", "--scope", "system").code for _ in range(2)] == [0, 0]
    assert "OOMPolicy=continue" in (terminal.folder / "system-units/houdi.service").read_text()


def test_without_docker_the_runner_commands_say_so(terminal):
    assert "No puedo hablar con Docker" in terminal("runner", "install")
    assert terminal("runner", "status").code == 1
