"""`/checkup` and its questions, on real systemd, Docker, nginx and apt."""

from contextlib import closing

import pytest

from houdi.features.checkup import looking
from tests.slow.remote import RemoteWorld
from tests.slow.vm.broken_servers import BORROWING, EMPTY_IMAGE, SERVERS, SOUND, runner_in, take_down
from tests.support.backends import OnMoto

_CONTAINERS = f"""
{EMPTY_IMAGE}
system='--network none {BORROWING} vacia'
docker run -d --name web $system /usr/bin/sh -c 'echo web lista; exec /usr/bin/sleep infinity'
docker run -d --name cola --restart always $system /usr/bin/false
"""


@pytest.fixture(scope="module")
def ailing(vm):
    faults = (SERVERS[name].breaks for name in ("expired-certificate", "deleted-file-still-open", "killed-for-memory"))
    vm.run("\n".join([SOUND, *faults, _CONTAINERS, "touch /run/reboot-required"]), timeout=900)
    yield
    vm.run("docker rm -f web cola; systemctl stop docker.socket docker containerd; rm /run/reboot-required")
    take_down(vm)


@pytest.mark.parametrize("who", ["root", "ana", "container"])
def test_it_finds_what_is_wrong(vm, ailing, moto, model, tmp_path, monkeypatch, who):
    monkeypatch.setattr(looking, "_SECONDS", 360)  # Emulated, each of its scripts takes some ten times as long.
    expected = {
        "/checkup": [
            "✗ **Discos**: `/srv/tienda/datos` al 100 %",
            "✗ **Servicios**: `tienda` está caído: se quedó sin memoria",
            "✗ **Contenedores**: `cola` está reiniciándose en bucle",
            "`/etc/nginx/tls/tienda.crt` y del puerto 8443",
            "✗ **Certificados**: venció",
            "por falta de memoria (OOM) en los últimos 7 días: `python3`",
            "⚠ **Reloj**: no está sincronizado",
            "⚠ **Reinicio**: está pendiente",
            "⚠ **Errores recientes**",
            "22 (`sshd`)",
        ],
        "¿qué servicios están caídos?": ["`tienda` está caído"],
        "logs de nginx": ["servicio `nginx`", "Started nginx"],
        "logs del contenedor web": ["web lista"],
        "¿quién usa el puerto 80?": ["lo usa `nginx`", "servicio `nginx`"],
        "¿qué ocupa el disco?": ["**100 %**", "16,8 MB: `/srv/tienda/datos/exportar.log`, por `sleep`"],
        "/checkup disk /var": ["Lo que más ocupa"],
        "¿qué contenedores hay?": ["`web` (`vacia`): corriendo"],
    }
    with closing(OnMoto(*moto)) as backend:
        brain = RemoteWorld(backend, tmp_path, model)
        with runner_in(vm, brain, who):
            said = {question: brain.finished(question) for question in expected}
    print(*said.values(), sep="\n\n")
    assert [text for question, texts in expected.items() for text in texts if text not in said[question]] == []
    assert "/var/log/journal" not in said["¿qué ocupa el disco?"]
    assert "- ? " not in said["/checkup"].replace("- ? **Actualizaciones**", "")  # Its lists age with the image.
