"""Watches against real systemd, journald, nginx and Docker."""

import time

import pytest


class Chat:
    def __init__(self, guest):
        self.guest, self.told = guest, []
        self._last = guest.say("/agent set sysadmin")

    def say(self, text):
        self._last = self.guest.say(text)
        return self._last

    def hears(self, text, seconds=240):
        """The first message, since the last one that was asked for, that has `text`."""
        give_up = time.monotonic() + seconds
        while not (found := [reply for reply in self.told if text in reply]):
            assert time.monotonic() < give_up, self.told
            self._last = self.guest.events_after(self._last)
            self.told += self._last["replies"]
            time.sleep(1)
        self.told.remove(found[0])
        return found[0]


@pytest.fixture
def chat(guest):
    guest.install()
    return Chat(guest)


def test_a_killed_nginx_is_noticed_restarted_and_reported(vm, chat, model):
    assert "systemd no conoce" in chat.say("/watch add servicio ngnix")["text"]
    proposal = chat.say("/watch suggest")
    assert "el servicio `nginx`" in proposal["text"] and "127.0.0.1:80" in proposal["text"]
    chat.say(f"/deny {proposal['pending'][0]['id']}")

    for watch in ("servicio nginx cada 10 s", "puerto localhost:80", "http http://localhost/"):
        assert "Listo" in chat.say(f"/watch add {watch}")["text"]
    asked = chat.say("si nginx se cae, reinícialo")
    assert "compruebo el resultado" in chat.say(f"/approve {asked['pending'][0]['id']}")["text"]
    vm.run("systemctl kill --signal=KILL nginx")
    alert = chat.hears("**Alerta**")
    assert "3 fallas a la vez" in alert and "falló (signal)" in alert and "code=killed" in alert, alert
    assert "El remedio funcionó" in chat.hears("a la normalidad")
    vm.run("systemctl is-active nginx")
    assert chat.told == [] and model.prompts == []


def test_journals_and_containers(vm, chat, model):
    vm.run("systemd-run --unit=eco sh -c 'touch /run/eco; tail -f /run/eco'")
    assert "Listo" in chat.say("/watch add log eco contiene ERROR cada 5 s")["text"]
    vm.run("echo 'ERROR en la unidad' >>/run/eco")
    assert "ERROR en la unidad" in chat.hears("el log `eco`")

    vm.run(
        "systemctl start docker; touch /run/api; tar -C /etc -c hostname | docker import - vacia\n"
        "docker run -d --name api --network none -v /usr:/usr:ro -v /lib:/lib:ro -v /lib64:/lib64:ro"
        " -v /run/api:/api vacia /usr/bin/tail -n 0 -f /api"
    )
    for watch in ("contenedor api cada 10 s", "log api contiene ERROR cada 10 s"):
        assert "Listo" in chat.say(f"/watch add {watch}")["text"]
    vm.run("echo 'ERROR en el contenedor' >>/run/api")
    assert "ERROR en el contenedor" in chat.hears("el log `api`")
    vm.run("docker kill api")
    alert = chat.hears("el contenedor `api` se cayó")
    assert "código 137" in alert and "ERROR en el contenedor" in alert
    vm.run("docker start api")
    assert "`api`" in chat.hears("a la normalidad")
    assert chat.told == [] and model.prompts == []
    vm.run("docker rm -f api; systemctl stop docker.socket docker eco")
