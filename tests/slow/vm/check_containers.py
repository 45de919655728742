"""The runner's image under real Docker and rootless Podman. It is built outside, where there is a network."""

import time
from contextlib import contextmanager

import pytest

from houdi_cli.hosting import container
from tests.slow.remote import RemoteWorld
from tests.slow.vm.disks import CHECKOUT
from tests.support.backends import OnMoto
from tests.support.waiting import eventually

HOME = "/home/ana/.local/share/houdi"
SECRET = "lo-que-ana-guarda"
NAME = "houdi-runner-principal"


@pytest.fixture(scope="module")
def image(vm, engine):
    """Its tag, and a command that prints it as an archive."""
    tag = container.build(engine, "host")
    return engine.images.get(tag).tags[0], vm.offer(engine.images.get(tag).save(named=True))


@pytest.fixture(scope="module")
def docker(vm, image):
    vm.run("systemctl start apparmor; systemctl enable --now docker", timeout=900)
    vm.run(f"{image[1]} | docker load", timeout=1800)
    yield image[0]
    vm.run("systemctl disable --now docker.socket docker containerd")


@pytest.fixture
def brain(vm, moto, model, tmp_path):
    world = RemoteWorld(OnMoto(*moto), tmp_path, model)
    given = world.runner_file()
    given["AWS_ENDPOINT_URL"] = vm.reach(given["AWS_ENDPOINT_URL"])
    vm.put(f"{HOME}/runner.env", "".join(f"{name}={value}\n" for name, value in given.items()), 0o600, user="ana")
    vm.put(f"{HOME}/workspace/nota.txt", "desde el equipo", 0o600, user="ana")
    vm.put("/home/ana/privado", SECRET, 0o600, user="ana")
    yield world
    vm.run(f"rm -r {HOME}")


def ana(vm, script):
    return vm.run(script, user="ana", timeout=900).stdout


@contextmanager
def installed(vm, options, variables=""):
    try:
        yield ana(vm, f"{variables} houdi runner install {options}")
    finally:
        vm.run(f"{variables} houdi runner uninstall", user="ana", check=False)


def assert_it_works_confined(vm, brain):
    assert "confinado al workspace" in brain.finished("/status")
    assert "desde el equipo" in brain.finished("/exec cat nota.txt")
    assert "Permission denied" in brain.finished("/exec ls /state/runners")
    brain.finished("/exec touch nuevo.txt", approve=True)
    assert ana(vm, f"stat -c %U {HOME}/workspace/nuevo.txt") == "ana\n"


def beats(vm, since):
    time.sleep(2)
    return vm.run(f"find {HOME}/runners -name beat -newer {since}", check=False).stdout


def test_under_docker_it_is_confined_and_admin_cannot_reach_the_host(vm, docker, brain):
    with installed(vm, f"--image {docker}") as said:
        assert "los procesos del equipo" in said
        assert_it_works_confined(vm, brain)
        assert "nginx: master" in brain.finished("/exec pgrep -a nginx")

        assert "Ve solo los archivos" in ana(
            vm, f"HOUDI_SECURITY_PROFILE=full-control houdi runner upgrade --image {docker}"
        )
        brain.finished("/agent set admin")
        said = brain.finished("/exec sh -c 'cat /proc/*/root/home/ana/privado nota.txt'", approve=True)
        assert ("desde el equipo" in said, SECRET in said) == (True, False)


@contextmanager
def composed(vm, image, file):
    vm.put(f"infra/{file}", (CHECKOUT / "infra" / file).read_text(), user="ana")
    compose = f"HOUDI_HOME={HOME} HOUDI_USER=$(id -u):$(id -g) docker-compose -f infra/{file}"
    ana(vm, f"mkdir -p {HOME}/runners; docker tag {image} infra_runner; {compose} up --no-build --detach")
    try:
        eventually(lambda: beats(vm, f"{HOME}/runner.env"), 300)
        yield
    finally:
        print(ana(vm, f"{compose} logs; {compose} down"))


def test_the_compose_file(vm, docker, brain):
    with composed(vm, docker, "compose.yaml"):
        assert_it_works_confined(vm, brain)
        assert "nginx: master" not in brain.finished("/exec pgrep -a nginx")


def assert_it_sees_the_host(brain):
    brain.finished("/agent set sysadmin")
    said = brain.finished(f"/exec systemctl is-active nginx; curl -s localhost | grep title; cat {HOME}/runner.env")
    assert all(text in said for text in ("\nactive", "Welcome to nginx", "Permission denied")), said
    assert "HOUDI_STACK" not in said


def test_entering_the_host_is_root_there_and_leaving_gives_the_files_back(vm, docker, brain):
    with installed(vm, f"--image {docker} --enter-host", "HOUDI_SECURITY_PROFILE=full-control") as said:
        assert "Es root en este equipo" in said
        brain.finished("/mkfile de-root.txt")
        assert_it_sees_the_host(brain)
        brain.finished("/exec echo hola >/etc/desde-houdi", approve=True)
        assert vm.run("stat -c %U /etc/desde-houdi; rm /etc/desde-houdi").stdout == "root\n"
        assert vm.run(f"find {HOME} -user root").stdout

        assert "Es root" not in ana(vm, f"houdi runner install --image {docker} --isolated")
        assert vm.run(f"find {HOME} -user root").stdout == ""


def test_the_compose_file_that_enters_the_host(vm, docker, brain):
    ana(vm, f"echo HOUDI_SECURITY_PROFILE=observe >>{HOME}/runner.env")
    with composed(vm, docker, "compose.host.yaml"):
        assert_it_sees_the_host(brain)


def test_rootless_podman(vm, image, brain):
    vm.run("loginctl enable-linger ana")
    vm.put(".config/containers/storage.conf", '[storage]\ndriver = "overlay"\n', user="ana")  # vfs copies each layer.
    ana(vm, f"sudo {image[1]} | podman load; systemctl --user start podman.socket")
    podman = "DOCKER_HOST=unix://$XDG_RUNTIME_DIR/podman/podman.sock"
    # Rootless Podman's own network has the very address at which the guest finds moto.
    with installed(vm, f"--image {image[0]} --network host", podman):
        assert_it_works_confined(vm, brain)
        assert ana(vm, "podman ps --filter restart-policy=always --format '{{.Names}}'") == f"{NAME}\n"
    vm.run("loginctl disable-linger ana")


def test_docker_brings_it_back_after_a_crash_and_a_reboot(vm, docker, brain):
    with installed(vm, f"--image {docker}"):
        vm.run(f"touch /run/crash; kill -9 $(docker inspect --format '{{{{.State.Pid}}}}' {NAME})")
        eventually(lambda: beats(vm, "/run/crash"), 300)
        vm.reboot()
        vm.run("touch /run/boot")
        eventually(lambda: beats(vm, "/run/boot"), 400)
        assert "desde el equipo" in brain.finished("/exec cat nota.txt")
