"""Each kind fires once and recovers once, against a real local server, and with no model."""

import json
import os
import socket
import subprocess
import sys

import pytest

from houdi_runner.watching import listeners
from tests.support.memory import MEMBER_ID, admit_member
from tests.support.processes import free_port
from tests.support.waiting import eventually
from tests.support.watching import Site, call, checks, only, path_in, running, watch_id


def fires_and_recovers(world, name, break_, mend, interval=60):
    """The alert. Between the two, and after them, nothing is said."""
    assert checks(world, interval) == []
    break_()
    alert = only(checks(world, interval))
    assert "**Alerta**" in alert and name in alert
    assert world.wait(min(interval, 60)).replies == []
    mend()
    recovery = only(checks(world, interval))
    assert "a la normalidad" in recovery and name in recovery
    assert world.model.prompts == []
    return alert


@pytest.mark.parametrize("watch", ["http {url}", "puerto {address}"])
def test_a_site_and_a_port(world, site, watch):
    assert "Listo" in world.send("/watch add " + watch.format(**vars(site)))
    assert "rechaza la conexión" in fires_and_recovers(world, site.address, site.stop, site.start)
    history = world.send("/incidents").text
    assert site.address in history and "resuelto, duró 2 min" in history and "1 caída" in history


@pytest.mark.parametrize(
    ("option", "field", "broken", "said"),
    [
        ("", "status", 502, "responde 502"),
        ("estado 200", "status", 204, "responde 204 en vez de 200"),
        ("contiene todo bien", "text", "En mantenimiento", "sin el texto «todo bien»"),
        ("tarda más de 0,3 s", "delay", 0.35, "pero tarda"),
    ],
)
def test_what_a_page_must_do(world, site, option, field, broken, said):
    world.send(f"/watch add http {site.url} {option}")
    setattr(site, field, broken)
    assert said in only(checks(world))


def test_two_failed_checks_are_no_alert(world, site):
    world.send(f"/watch add http {site.url}")
    site.status = 500
    assert world.wait(60).replies + world.wait(5).replies == []
    site.status = 200
    assert checks(world, 5) == []
    assert "No hubo incidentes" in world.send("/incidents")


def test_a_redirect_is_followed_only_within_the_name_that_was_given(world, site):
    with Site() as other:
        other.status, site.status, site.headers = 503, 302, {"Location": other.url}
        assert "responde 503" in world.send(f"/watch add http {site.url}")
        assert "responde 302" in world.send(f"/watch add http {site.url} estado 302")
        assert "responde 302" in world.send(f"/watch add http http://localhost:{site.port}/")
        assert other.requests == 1


def test_a_certificate(world, site, tmp_path):
    def left(days, lifetime=90):
        return lambda: site.certify(tmp_path, world.now, days_left=days, lifetime=lifetime)

    site.certify(tmp_path, world.now, days_left=400)
    assert "días" in world.send(f"/watch add certificado {site.address} cada 1 min")
    left(5, lifetime=6)()
    assert "vence en 10 días" in fires_and_recovers(world, site.address, left(10), left(20))
    assert "el certificado de" in world.send("/briefing").text.partition("**Vigilancias")[2]
    left(-3)()
    assert "venció hace 3 días" in only(checks(world))
    assert "su certificado no es válido" in world.send(f"/watch add http https://{site.address}/")


def test_a_log_across_its_rotations(world, tmp_path):
    log, old = tmp_path / "app.log", tmp_path / "app.log.1"
    log.write_text("ERROR de antes\n")

    def write(path, text):
        with path.open("a") as file:
            file.write(text)
        return "".join(world.wait(60).replies)

    assert "Listo" in world.send(f"/watch add log {log} contiene error")
    assert write(log, "bien\nhoudi[7]: ERROR propio\nERROR a me") == ""
    alert = write(log, "dias password=hunter2hunter2\n")
    assert str(log) in alert and "ERROR a medias" in alert and "hunter2" not in alert

    log.rename(old)
    log.write_text("ERROR en el nuevo\n")
    assert "2 líneas nuevas" in write(old, "ERROR en el viejo\n")
    assert "ERROR tardío" in write(old, "ERROR tardío\n")

    old.write_text(log.read_text() + "ERROR antes de copiar\n")
    log.write_text("")
    alert = write(log, "ERROR después de truncar, y más largo que antes\n")
    assert "antes de copiar" in alert and "después de truncar" in alert and "en el nuevo" not in alert

    assert "4 veces" in world.send("/incidents")
    assert world.wait(1000).replies == []
    assert "abierto" not in world.send("/incidents")


def test_a_noisy_log_is_held_to_its_quota(world):
    log, told = world.workspace / "app.log", []
    log.touch()
    world.send("/watch add log app.log contiene ERROR cada 5 s")
    for number in range(15):
        log.write_text("ERROR\n" * (number + 1))
        told += world.wait(5).replies
    assert len(told) == 12
    assert "Hubo 3 avisos más" in only(world.wait(600).replies)


@pytest.mark.both_backends
def test_a_heartbeat(world):
    ping = path_in(world.send("/watch add latido respaldo cada 10 minutos"))
    assert world.wait(800).replies == []
    assert call(world, ping) == (200, [])
    assert world.wait(899).replies == []
    assert "`respaldo` no llegó a tiempo" in only(world.wait(2).replies)
    assert world.wait(900).replies == []
    assert "a la normalidad** el latido `respaldo`" in only(call(world, ping, b"")[1])
    assert "disco lleno" in only(call(world, f"{ping}/fail", b"tar: disco lleno")[1])

    secret = ping.rpartition("/")[2]
    assert not [item for item in world.ports.store.export() if secret in str(item) and "feed" not in item.key.partition]
    renewed = path_in(world.send("/watch token respaldo"))
    assert [call(world, path)[0] for path in (ping, renewed, "/ping/x")] == [404, 200, 404]
    assert call(world, f"/webhook/alert/{renewed[6:]}", b"hola")[0] == 404
    world.send("/watch del 1")
    assert call(world, renewed)[0] == 404


def test_a_heartbeat_on_weekdays_rests_at_the_weekend(world):
    day = 86_400
    added = world.send("si el backup no corre de lunes a viernes, avísame")  # On a Wednesday, at 14:20.
    assert "de lunes a viernes, a cualquier hora" in added
    for _ in ("jueves", "viernes"):
        assert world.wait(day).replies == []
        call(world, path_in(added))
    assert world.wait(3 * day + 9 * 3600).replies == []
    assert "no llegó a tiempo" in only(world.wait(3600).replies)


def test_a_call_a_little_early_counts_for_its_hour(world):
    ping = path_in(world.send("/watch add latido copia todos los días a las 15"))
    world.wait(39 * 60)
    call(world, ping)
    assert world.wait(24 * 3600 + 3600).replies == []
    assert "no llegó a tiempo" in only(world.wait(120).replies)


@pytest.fixture
def answers(world, tmp_path):
    """Sets what `systemctl` and `docker` print. The real ones are asked in the virtual machine."""
    (tmp_path / "bin").mkdir()
    for program in ("systemctl", "docker"):
        (tmp_path / "bin" / program).write_text('#!/bin/sh\ncat "$0.txt"\n')
        (tmp_path / "bin" / program).chmod(0o755)
    world.start_runner(PATH=str(tmp_path / "bin"))
    return lambda program, text: (tmp_path / "bin" / f"{program}.txt").write_text(text)


def test_a_unit(world, answers):
    def unit(state, restarts=0, load="loaded"):
        return lambda: answers(
            "systemctl", f"LoadState={load}\nActiveState={state}\nResult=signal\nNRestarts={restarts}"
        )

    unit("inactive", load="not-found")()
    assert "systemd no conoce el servicio «ngnix»" in world.send("/watch add servicio ngnix")
    unit("active")()
    world.send("/watch add servicio tienda")
    assert "falló (signal)" in fires_and_recovers(world, "`tienda`", unit("failed"), unit("active"))
    unit("active", restarts=5)()
    assert "se reinicia en bucle" in only(checks(world))


def test_an_alert_offers_the_restart_and_its_recovery_is_told(world, answers, tmp_path):
    (tmp_path / "bin" / "sudo").write_text('#!/bin/sh\nshift; exec "$@"\n')
    (tmp_path / "bin" / "sudo").chmod(0o755)
    answers("systemctl", "LoadState=loaded\nActiveState=active")
    repair = f"/watch repair {watch_id(world.send('/watch add servicio tienda cada 5 s'))}"
    assert "No reinicio el servicio `tienda`: está activo" in world.send(repair)
    answers("systemctl", "LoadState=loaded\nActiveState=failed")
    assert repair in only(checks(world, 5))
    assert "/agent set sysadmin" in world.send(repair)
    world.send("/agent set sysadmin")
    asked = world.send(repair)
    assert "systemctl restart tienda" in asked
    world.send(f"/approve {asked.approval}")
    answers("systemctl", "LoadState=loaded\nActiveState=active")
    assert "Volvió a la normalidad" in only(checks(world, 5))


def test_a_container(world, answers):
    def container(health):
        return lambda: answers("docker", json.dumps([{"State": {"Status": "running", "Health": {"Status": health}}}]))

    container("healthy")()
    world.send("avisame si se cae el contenedor api")
    assert "no está sano" in fires_and_recovers(world, "`api`", container("unhealthy"), container("healthy"))


def test_a_program_its_port_and_its_page_are_one_incident(world, tmp_path):
    port, script = free_port(), tmp_path / f"tienda{os.getpid()}.py"
    script.write_text(f"import http.server as h\nh.test(h.SimpleHTTPRequestHandler, port={port}, bind='127.0.0.1')")

    def is_up():
        return port in listeners.listening()

    with running(sys.executable, script):
        eventually(is_up)
        for watch in (f"proceso {script.name}", f"puerto 127.0.0.1:{port} cada 1 h", f"http 127.0.0.1:{port} cada 1 h"):
            assert "Listo" in world.send(f"/watch add {watch}")
        assert checks(world) == []
    alert = only(checks(world))
    assert "3 fallas a la vez" in alert and script.name in alert and f"http://127.0.0.1:{port}" in alert
    with running(sys.executable, script):
        eventually(is_up)
        assert "Volvieron a la normalidad" in only(checks(world))


def test_a_disk_out_of_inodes_or_unmounted(tmp_path):
    """In a mount namespace of its own."""
    script = f"""
import pathlib, subprocess
from houdi_common.watching.checks import Check
from houdi_runner.watching import host, measures
mount = pathlib.Path({str(tmp_path)!r})
check, here = Check(subject="disk", target=str(mount), condition="above", value="90"), host.Host("", "", mount)
subprocess.run(["mount", "-t", "tmpfs", "-o", "size=10m,nr_inodes=50", "none", mount], check=True)
first = measures.disk(here, check, "")
for number in range(49): (mount / str(number)).touch()
full = measures.disk(here, check, first.mark)
subprocess.run(["umount", mount], check=True)
for reading in (first, full, measures.disk(here, check, first.mark)): print(reading.state, reading.detail)
"""
    if subprocess.run(["unshare", "-rm", "mount", "-t", "tmpfs", "none", tmp_path], capture_output=True).returncode:
        pytest.skip("no mount namespace can be made here")
    done = subprocess.run(["unshare", "-rm", sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.splitlines() == [
        "ok 2 %",
        "failing 100 % de los inodos en uso, y 0 % del espacio",
        f"failing {tmp_path} ya no está montado",
    ], done.stderr


def test_what_cannot_work_is_refused_with_its_reason(world, site, tmp_path):
    (tmp_path / "secreto.log").touch()
    (world.workspace / "atajo.log").symlink_to(tmp_path / "secreto.log")
    world.start_runner(HOUDI_HIDDEN_PATHS=str(tmp_path / "secreto.log"))
    for watch, reason in (
        (f"certificado {site.address}", "no habla TLS"),
        ("puerto localhost", "falta el puerto"),
        ("puerto localhost:99999", "entre 1 y 65535"),
        ("http ftp://localhost/x", "no es una dirección"),
        ("http http://ana:clave@localhost/", "usuario o contraseña"),
        (f"http {site.url} estado 9", "el estado"),
        ("servicio --help", "no es el nombre"),
        (f"log {tmp_path}/falta.log contiene x", "no existe"),
        (f"log {tmp_path} contiene x", "no es un archivo común"),
        (f"log {tmp_path}/secreto.log contiene x", "está oculto"),
        ("log atajo.log contiene x", "está oculto"),
        ("log atajo.log", "falta el texto"),
        ("latido respaldo", "cada cuánto"),
    ):
        assert reason in world.send(f"/watch add {watch}"), watch
    assert "No tienes vigilancias" in world.send("/watch")


@pytest.mark.parametrize("backend", ["sqlite"], indirect=True)
def test_a_domain_is_a_site_and_one_that_does_not_exist_is_refused(world, monkeypatch):
    def no_such_name(*_, **__):
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", no_such_name)
    refusal = world.send("avisame si se cae mi-tienda.example")
    assert "el sitio `https://mi-tienda.example`" in refusal and "no encuentro ese nombre" in refusal


def test_the_new_kinds_need_an_admin_and_a_runner_that_allows_looks(world, site):
    admit_member(world)
    for watch in (f"http {site.url}", "servicio cron", "latido x cada día"):
        assert "administrador" in world.send(f"/watch add {watch}", chat=2, user=MEMBER_ID)
    assert "el proceso `cron`" in world.send("avísame si se cae el servicio cron", chat=2, user=MEMBER_ID)

    world.send(f"/watch add puerto {site.address}")
    world.start_runner(HOUDI_SECURITY_PROFILE="moderated")
    assert "HOUDI_SECURITY_PROFILE" in world.send(f"/watch add http {site.url}")
    assert "No puedo revisar" in only(checks(world))
    assert site.requests == 0


def test_under_sysadmin_a_command_is_a_look(world, tmp_path):
    (tmp_path / "fuera").write_text("1")
    world.send("/agent set sysadmin")
    assert "ahora: 1." in world.send(f"/watch add `cat {tmp_path}/fuera` pasa de 5")
    assert "No guardé" in world.send(f"/watch add `echo 9 > {tmp_path}/fuera` falla")
    assert (tmp_path / "fuera").read_text() == "1"


def test_an_alert_carries_evidence_which_investigating_hands_to_the_model(world, monkeypatch):
    monkeypatch.setattr("psutil.getloadavg", lambda: (0, 0, 0))
    id_ = watch_id(world.send("/watch add la carga pasa de 4 cada 1 min"))
    monkeypatch.setattr("psutil.getloadavg", lambda: (9, 0, 0))
    assert "%CPU" in only(checks(world))
    world.model.will("Es el compilador.")
    assert "compilador" in world.send(f"/watch investigate {id_}")
    assert "%CPU" in world.model.prompts[0].last


def test_proposed_watches_are_accepted_with_one_tap(world, site, answers, monkeypatch):
    monkeypatch.setattr(listeners, "listening", lambda: {site.port: ("127.0.0.1", os.getpid())})
    monkeypatch.setattr("houdi_runner.watching.survey._FIRST_EPHEMERAL_PORT", 65_536)
    answers("systemctl", "nginx.service loaded active running\nLoadState=loaded\nActiveState=active")
    proposal = world.send("¿qué me recomiendas vigilar?")
    assert "el servicio `nginx`" in proposal and site.address in proposal
    assert "No tienes vigilancias" in world.send("/watch")
    world.send(f"/approve {proposal.approval}")
    assert "Ya vigilo todo" in world.send("/watch suggest")
    site.stop()
    assert site.address in "".join(checks(world))


@pytest.mark.parametrize(("encoding", "ending"), [("cp1252", "\r\n"), ("utf-8", "\r")])
def test_a_log_as_other_programs_write_it(world, encoding, ending):
    (world.workspace / "a.log").touch()
    world.send("/watch add log a.log contiene fallo la conexion")
    (world.workspace / "a.log").write_bytes(f"todo bien{ending}Falló\xa0la conexión del año{ending}".encode(encoding))
    assert "la conexión del año" in only(world.wait(60).replies)
