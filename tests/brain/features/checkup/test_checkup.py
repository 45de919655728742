import os
import socket
from datetime import datetime

import pytest

from houdi import app
from houdi.base.transaction import Transaction
from houdi.features.checkup import certificates
from houdi.features.checkup.looking import Seen
from houdi.features.checkup.report import last_checkup
from houdi.router.router import Router, Situation
from houdi_runner.looks import looking
from houdi_runner.looks.sight import view_of
from tests.support.memory import MEMBER_ID, admit_member
from tests.support.models import calls

pytestmark = pytest.mark.usefixtures("programs")

UNITS = """
case $1$2$3$4$5$6$7 in
*list-units*) echo 'app.service loaded failed failed App'; echo 'cola.service loaded activating auto-restart Cola' ;;
*list-unit-files*) printf '%s enabled enabled\\n' nginx.service getty@.service limpieza.service ;;
*) unit() { printf 'Id=%s.service\\nActiveState=%s\\nSubState=%s\\nResult=%s\\nType=%s\\nExecMainStatus=%s\\n' "$@"
     printf 'ConditionResult=yes\\nTriggeredBy=\\n\\n'; }
   unit app failed failed oom-kill simple 9; unit cola activating auto-restart exit-code simple 3
   unit limpieza inactive dead success oneshot 0; unit nginx inactive dead success forking 0 ;;
esac"""
CONTAINERS = """
case "$*" in
*inspect*) printf 'state /%s\\n' 'web running 0 0 false' 'db running 7 0 false' 'viejo exited 0 143 false' ;;
*Status*) printf 'container %s\\n' 'web nginx:1 Up 3 days|0.0.0.0:8080->80/tcp, :::8080->80/tcp' \\
    'db postgres:16 Up 2 seconds|' 'viejo redis Exited (143) 2 weeks ago|' ;;
*Names*) printf '%s\\n' tienda-web-1 db ;;
logs*) echo "FATAL: ${@: -1} con password=hunter2hunter2" ;;
esac"""
SOCKETS = """
[[ $* = *-p* ]] || exit 0
echo 'tcp LISTEN 0 511 0.0.0.0:80 0.0.0.0:* users:(("nginx",pid=4194301,fd=6),("nginx",pid=4194300,fd=6))'
echo 'tcp LISTEN 0 511 [::]:80 [::]:* users:(("nginx",pid=4194301,fd=7),("nginx",pid=4194300,fd=7))'
echo 'tcp LISTEN 0 511 *:6379 *:*'
echo 'tcp LISTEN 0 80 127.0.0.1:3306 0.0.0.0:* users:(("mariadbd",pid=4194302,fd=20))'"""
JOURNAL = """
case "$*" in
*_TRANSPORT*) echo 'Memory cgroup out of memory: Killed process 812 (python3) total-vm:90000kB' ;;
*err*) printf '1804699200.1 %s\\n' 'app[7]: no conecta' 'app[9]: sin *memoria*' 'kernel: I/O error' ;;
*'--lines=1 '*) echo 'mar 10 14:00:00 servidor kernel: Linux' ;;
*nginx*) echo 'Mar 10 14:00:00 nginx[1]: bind() to 0.0.0.0:80 failed' ;;
esac"""


def rows(heard):
    return heard.text.splitlines()[1:]


@pytest.mark.both_backends
def test_a_checkup_puts_the_worst_first_and_is_kept(world, programs):
    programs(systemctl=UNITS, docker=CONTAINERS, ss=SOCKETS, journalctl=JOURNAL, timedatectl="echo no")
    heard = world.send("/checkup")
    marks = [row[2] for row in rows(heard)]
    assert marks == sorted(marks, key="✗⚠?✓".index)
    for expected in [
        "✗ **Servicios**: `app` está caído: se quedó sin memoria. Mira `/checkup logs app`.",
        "✗ **Servicios**: `cola` se cae y systemd lo reinicia: terminó con código 3.",
        "⚠ **Servicios**: `nginx` arranca con el equipo, pero está detenido.",
        "✗ **Contenedores**: `db` está reiniciándose en bucle (van 7).",
        "⚠ **Memoria**: el kernel mató 1 proceso por falta de memoria (OOM) en los últimos 7 días: `python3`.",
        "⚠ **Puertos**: el 6379 (Redis) escucha en todas las interfaces.",
        "✓ **Puertos**: hacia la red, 80 (`nginx`) y 6379; solo en este equipo, 3306 (`mariadbd`).",
        "⚠ **Reloj**: no está sincronizado",
        "⚠ **Errores recientes**: 3 en el journal en 24 horas: 2 de `app`, el último `sin *memoria*`; 1 de `kernel`",
        "✓ **Discos**: `/` al 34 % (quedan 6,1 GB), con inodos de sobra.",
    ]:
        assert expected in heard
    assert "limpieza" not in heard and "viejo" not in heard and not world.model.requests
    kept = last_checkup(Transaction(world.ports.store), world.runner.machine.name)
    assert (kept.text, kept.at) == (heard.text, world.now)


def test_what_could_not_be_checked_is_never_fine(world, programs):
    mute = "echo 'Cannot connect to the Docker daemon' >&2; exit 1"
    programs(systemctl="exit 1", journalctl="", docker=mute, ss="echo 'sin netlink'; exit 1", timedatectl="exit 1")
    programs(df="echo roto")
    found = rows(world.send("/checkup"))
    for topic in ("Discos", "Servicios", "Contenedores", "Puertos", "Reloj", "Errores recientes"):
        (row,) = (row for row in found if f"**{topic}**" in row)
        assert row.startswith(f"- ? **{topic}**: no pude revisarlo: ")
    assert "docker no responde (Cannot connect to the Docker daemon)" in "".join(found)


def test_a_disk_is_full_by_its_space_or_by_its_inodes(world, programs):
    programs(
        df="""case "$*" in
        *-i*) echo 'a ext4 10 1 9 10% /'; echo 'b ext4 10 10 0 100% /usr' ;;
        *) echo 'a ext4 100 88 12 88% /'; echo 'b ext4 100 5 95 5% /usr' ;; esac"""
    )
    assert [row for row in rows(world.send("/checkup")) if "Discos" in row] == [
        "- ✗ **Discos**: `/usr` usa el 100 % de sus inodos: tiene demasiados archivos.",
        "- ⚠ **Discos**: `/` al 88 % (quedan 12,3 kB). Mira qué lo ocupa con `/checkup disk /`.",
    ]


def test_the_five_questions_need_no_model_and_no_change_of_profile(world, programs, tmp_path):
    assert world.send("¿qué servicios están caídos?").text == "No hay servicios caídos."
    programs(systemctl=UNITS, docker=CONTAINERS, ss=SOCKETS, journalctl=JOURNAL)
    assert "- `app` está caído: se quedó sin memoria." in world.send("¿qué servicios están caídos?")
    assert "bind() to 0.0.0.0:80 failed" in world.send("logs de nginx")
    assert world.send("¿quién usa el puerto 80?").text == (
        "El puerto 80 lo usa `nginx` (PID 4194300), en todas las interfaces."
    )
    assert world.send("¿quién usa el puerto 81?").text == "Nada escucha en el puerto 81."
    assert world.send("¿qué contenedores hay?").text.splitlines() == [
        "Hay 3 contenedores:",
        "- `db` (`postgres:16`): **reiniciándose en bucle (van 7)**",
        "- `web` (`nginx:1`): corriendo, puerto 8080",
        "- `viejo` (`redis`): detenido",
    ]
    programs(du=r"printf '%s\t%s\n' 900 /var/log/app.log 901 /var/log 902 /var 50 /usr 952 /")
    assert "- 921,6 kB: `/var/log/app.log`\n- 51,2 kB: `/usr`" in world.send("¿qué ocupa el disco?")
    assert not world.model.requests


def test_logs_are_masked_and_found_by_a_compose_service_or_a_path(world, programs, tmp_path):
    programs(docker=CONTAINERS)
    heard = world.send("/checkup logs web")
    assert "contenedor `tienda-web-1`" in heard and "FATAL" in heard and "hunter2" not in heard
    (log := tmp_path / "mi app's $(id).log").write_text("".join(f"línea {n}\n" for n in range(100)))
    heard = world.send(f'/checkup logs "{log}"')
    assert "línea 99" in heard and "línea 50" not in heard
    assert "No pude leer `/etc/shadow`: está oculto" in world.send("/checkup logs /etc/shadow")
    assert "no encontré un servicio, contenedor o archivo «nadie»" in world.send("logs de nadie")
    assert "no es el nombre de un servicio" in world.send("/checkup logs --rotate")


def test_the_real_ss_names_whoever_listens(world, programs):
    programs(ss=None)
    with socket.create_server(("127.0.0.1", 0)) as server:
        heard = world.send(f"/checkup ports {server.getsockname()[1]}")
    assert f"(PID {os.getpid()}" in heard and "en `127.0.0.1`" in heard


def test_the_real_du_finds_a_large_file_deep_down(world, tmp_path):
    (folder := tmp_path / "srv/mis datos/viejo").mkdir(parents=True)
    (folder / "volcado.sql").write_bytes(os.urandom(3_000_000))
    assert f"- 3 MB: `{folder}/volcado.sql`" in world.send(f"/checkup disk {tmp_path}/srv")
    assert "esa ruta no existe" in world.send(f"/checkup disk {tmp_path}/nada")


def test_it_takes_an_admin_and_a_runner_that_allows_looks(world):
    admit_member(world)
    assert "hace falta ser administrador" in world.send("/checkup", chat=2, user=MEMBER_ID)
    world.start_runner(HOUDI_SECURITY_PROFILE="moderated")
    for text in ("/checkup", "¿qué contenedores hay?"):
        assert "`HOUDI_SECURITY_PROFILE`" in world.send(text)
    world.start_runner(HOUDI_SECURITY_PROFILE="observe")
    assert world.send("¿qué contenedores hay?").text == "No hay contenedores."


def test_the_model_can_ask_for_it(world, programs):
    programs(systemctl=UNITS)
    world.model.will(calls("check_up"), "Se cayó app.")
    assert world.send("algo anda raro desde anoche y no sé qué será").replies[-1] == "Se cayó app."
    assert "`app` está caído" in world.model.prompts[-1].last


def test_where_nothing_can_confine_it_asks_first_and_is_no_change(world, programs, monkeypatch):
    monkeypatch.setattr("houdi_runner.machine.choose_view", lambda settings, *_: (view_of(settings), "falta Landlock."))
    monkeypatch.setattr(looking, "environment_of", lambda settings: {"PATH": looking.PATH})
    programs(docker=CONTAINERS)
    world.start_runner()
    asked = world.send("¿qué contenedores hay?")
    assert "falta Landlock" in asked
    assert "Hay 3 contenedores" in world.send(f"/approve {asked.approval}")
    assert "contenedores" not in world.send("/changes")


def test_certificates_are_judged_by_their_days_and_by_their_life():
    def verdicts(*lives):
        rows = (f"certificate {start * 86_400} {end * 86_400} /etc/{end}.pem" for start, end in lives)
        return list(certificates.judge(Seen("\n".join([f"now {100 * 86_400}", *rows]))))

    assert verdicts((10, 99), (20, 110), (99, 105), (90, 180)) == [
        ("failure", "venció el 10/04/1970 el certificado de `/etc/99.pem`."),
        ("warning", "vence en 10 días, el 21/04/1970, el certificado de `/etc/110.pem`."),
        ("ok", "2 vigentes; primero vence en 5 días el de `/etc/105.pem`."),
    ]


@pytest.mark.parametrize(
    ("text", "action", "args"),
    [
        ("che, ¿qué servicios se cayeron?", "services", {}),
        ("oye hay algún servicio caído en el server po", "services", {}),
        ("¿se cayó algún servicio?", "services", {}),
        ("servicios caídos", "services", {}),
        ("mostrame los logs de nginx porfa", "logs", {"name": "nginx"}),
        ("logs del servidor", "logs", {"name": "sistema"}),
        ("échame los logs del contenedor Tienda_db", "logs", {"name": "Tienda_db"}),
        ("quien esta usando el puerto 8080", "ports", {"port": "8080"}),
        ("¿qué programa ocupa el puerto 53 en el servidor?", "ports", {"port": "53"}),
        ("¿qué me llenó el disco?", "disk", {}),
        ("¿qué está ocupando tanto espacio?", "disk", {}),
        ("¿qué se come el disco?", "disk", {}),
        ("¿cuántos contenedores hay corriendo?", "containers", {}),
        ("¿podés listar los contenedores?", "containers", {}),
        ("resume los logs de nginx", None, None),
        ("logs de hoy", None, None),
        ("¿quién usa el puerto 99999?", None, None),
        ("¿por qué hay servicios caídos?", None, None),
    ],
)
def test_regional_forms(text, action, args):
    calls = Router(app.catalog()).route(text, Situation(datetime(2027, 3, 10).astimezone())).calls
    assert [(call.action.name, call.args) for call in calls] == ([(f"checkup.{action}", args)] if action else [])
