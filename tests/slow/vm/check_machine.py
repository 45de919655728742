"""The virtual machine itself: what the other checks count on."""

from houdi_common import __version__
from tests.support.http import FakeServer


def test_it_boots_clean_with_this_checkout(vm):
    assert vm.run("systemctl --failed --no-legend").stdout == ""
    assert __version__ in vm.run("houdi --version", user="ana").stdout
    assert "nginx" in vm.run("curl -fsS localhost").stdout


def test_it_reaches_a_server_of_the_test(vm):
    with FakeServer() as server:
        assert "not found" in vm.run(f"curl -sS {vm.reach(server.url)}/hola").stdout
    assert [request.path for request in server.requests] == ["/hola"]


def test_the_serial_port_outlives_sshd(vm):
    vm.put("/tmp/a b/ñ", b"\xffdatos")
    vm.run("systemctl stop ssh")
    assert vm.boot_id() is None
    assert vm.rescue("tail -c 5 '/tmp/a b/ñ'; systemctl start ssh").stdout == "datos"
    assert vm.rescue("exit 3", check=False).returncode == 3
    assert vm.boot_id()


def test_houdi_in_it_talks_to_the_scripted_model(guest, model):
    guest.install()
    model.will("Hola desde afuera.")
    assert "Hola desde afuera." in guest.say("cuéntame un chiste de pingüinos")["text"]
