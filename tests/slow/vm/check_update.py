"""`/selfupdate` and its way back, in a clone that systemd runs."""

import pytest

from houdi_cli.hosting import source
from tests.support.waiting import eventually

_PACKAGES = ("layers/common", "layers/brain", "functions", "runner", "cli")
_DROP_IN = "/etc/systemd/system/houdi.service.d"


@pytest.fixture
def clone(vm, tmp_path):
    source.assemble(tmp_path / "source")
    vm.put_folder("/srv/upstream", tmp_path / "source")
    vm.run("""
        git config --global user.name Houdi; git config --global user.email houdi@example.com
        cd /srv/upstream; echo __pycache__ >.gitignore; git init -q; git add --all; git commit -qm Start
        git clone -q . /srv/clone
    """)
    path = ":".join(f"/srv/clone/{folder}" for folder in _PACKAGES)
    vm.put(f"{_DROP_IN}/clone.conf", f"[Service]\nEnvironment=PYTHONPATH={path}\n")
    yield
    vm.run(f"rm -r {_DROP_IN} /srv/upstream /srv/clone")


def test_a_broken_update_is_taken_back_and_a_sound_one_restarts_the_service(vm, clone, guest):
    def head(name):
        return vm.run(f"git -C /srv/{name} rev-parse HEAD").stdout

    def update(change):
        vm.run(f"cd /srv/upstream; {change}; git commit -qam Change")
        return guest.approve(guest.say("/selfupdate"))["text"]

    guest.install()
    first = head("clone")
    said = update("echo 'raise RuntimeError' >>runner/houdi_runner/config.py")
    assert "volví a la anterior" in said
    assert "RuntimeError" in said
    assert head("clone") == first

    said = update("git checkout HEAD~ .; echo '__version__ = \"99.0\"' >>layers/common/houdi_common/__init__.py")
    assert head("clone") == head("upstream"), said
    eventually(lambda: guest.version() == "99.0", 400)
    assert vm.run("systemctl show houdi --property NRestarts --value").stdout == "0\n"
    assert "confinado al workspace" in guest.say("/status")["text"]
