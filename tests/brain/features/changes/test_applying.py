import os

import pytest

from houdi_common.limits.host import MASK
from houdi_runner.changes import reverting
from tests.support.fleet import add_host
from tests.support.models import runs


@pytest.mark.both_backends
def test_a_good_change_is_shown_kept_listed_and_undone(world, server):
    before, new = server.files, server.folder / "conf.d/nuevo"
    asked = server.ask(
        files=[server.edit, {"path": str(new), "content": "hola\n"}],
        commands=[server.mark("reload")],
        check=[f"grep -q 8000 {server.conf}"],
        rollback=[server.mark("back")],
    )
    for shown in ("Corrijo el puerto.", " name = app\n-port = 8080\n+port = 8000", "(nuevo)", "$ grep -q", "echo back"):
        assert shown in asked
    assert server.files == before

    done = world.send("sí")
    assert (done.status, server.marked) == ("done", ["reload"])
    assert "Apliqué el cambio, y la comprobación pasó" in done
    assert server.files == {"app.conf": b"name = app\nport = 8000\n", "conf.d": False, "conf.d/nuevo": b"hola\n"}
    assert (new.stat().st_mode & 0o777, new.parent.stat().st_mode & 0o777) == (0o644, 0o755)

    world.wait(86_400)
    assert "Corrijo el puerto." in (listed := world.send("¿qué cambió ayer?")) and "**aplicado**" in listed
    assert "+port = 8000" in world.send("/changes 1")
    assert "ningún cambio hoy" in world.send("/changes hoy")
    world.wait(60)
    assert "últimas 24 horas" in world.send("/undo")
    assert "Deshice" in world.send("sí")
    assert (server.files, server.marked) == (before, ["reload", "back"])
    assert "**deshecho**" in world.send("/changes")


@pytest.mark.both_backends
def test_a_bad_change_is_reverted_byte_for_byte(server):
    before = server.files
    done = server.apply(
        files=[server.edit, {"path": str(server.folder / "a/b/nuevo"), "content": "x"}],
        check=[f"grep 8080 {server.conf}"],
        rollback=[server.mark("back")],
    )
    assert (server.files, server.marked) == (before, ["back"])
    for said in ("La comprobación no pasó", "Lo revertí", "ejecuté el rollback", "La comprobación ahora pasa"):
        assert said in done
        assert said in server.told_model


def test_a_check_that_passes_only_once_does_not_count(server, monkeypatch):
    monkeypatch.setattr("houdi_runner.changes.checking.time.sleep", lambda seconds: server.marks.touch())
    assert "Lo revertí" in server.apply(check=[f"test ! -e {server.marks}"])


def test_a_check_is_a_look(server):
    assert "se le negó" in server.apply(check=[server.mark("check")])
    assert server.marked == []


def test_a_failed_command_ends_it_and_a_failed_rollback_is_told(server):
    before = server.files
    done = server.apply(commands=["echo motivo; exit 3", server.mark("no")], rollback=["false", server.mark("back")])
    assert (server.files, server.marked) == (before, ["back"])
    for said in ("falló con el código 3", "motivo", "el rollback falló en «false»"):
        assert said in done


def test_commands_that_failed_with_no_way_back_are_not_called_reverted(world, server):
    assert "sigue así" in server.apply(files=[], commands=[server.mark("hecho"), "false"])
    assert "**falló, sin vuelta atrás**" in world.send("/changes")
    assert "no se puede deshacer" in world.send("/undo")


@pytest.mark.both_backends
def test_a_file_that_changed_after_its_diff_is_refused(world, server):
    asked = server.ask(commands=[server.mark("no")])
    server.conf.write_text("name = otra\nport = 8080\n")
    assert "cambió después de que mostré el diff" in world.send(f"/approve {asked.approval}")
    assert (server.conf.read_text(), server.marked) == ("name = otra\nport = 8080\n", [])


def test_it_is_undone_only_while_its_files_are_as_it_left_them(world, server):
    server.apply()
    server.conf.write_text("a mano")
    assert "cambió después, y no lo piso" in world.send("/undo")
    assert server.conf.read_text() == "a mano"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_a_file_keeps_its_encoding_and_line_ends(server, encoding):
    server.conf.write_bytes("# La configuración del año\r\nport = 8080\r\n".encode(encoding))
    server.apply(files=[{**server.edit, "old": "año\nport = 8080", "new": "año\nport = 8000\n# más"}])
    assert server.conf.read_bytes() == "# La configuración del año\r\nport = 8000\r\n# más\r\n".encode(encoding)


def test_an_ascii_file_gets_its_first_accent_in_utf_8(server):
    server.apply(files=[{**server.edit, "new": "8000 # año ✓"}])
    assert server.conf.read_bytes().endswith("8000 # año ✓\n".encode())


@pytest.mark.parametrize("hard_linked", [False, True])
def test_a_file_keeps_its_owner_mode_attributes_and_links(world, server, hard_linked):
    (link := server.folder / "enabled").symlink_to("app.conf")
    os.link(server.conf, server.folder / "twin") if hard_linked else None
    os.chown(server.conf, 1234, 1235) if os.geteuid() == 0 else None
    os.setxattr(server.conf, "user.origen", b"paquete")
    server.conf.chmod(0o2750)

    def facts():
        status = server.conf.stat()
        return status.st_uid, status.st_gid, status.st_mode, status.st_nlink, os.getxattr(server.conf, "user.origen")

    before, files = facts(), server.files
    server.apply(files=[{**server.edit, "path": str(link), "new": "8"}])
    assert (facts(), link.is_symlink(), set(server.files.values())) == (before, True, {b"name = app\nport = 8\n"})
    world.send("/undo")
    assert (facts(), server.files) == (before, files)


def test_a_diff_reveals_no_secret_and_a_long_one_comes_as_a_file(world, server):
    server.conf.write_text("password = hunter22\nport = 8080\n")
    asked = server.ask(files=[{**server.edit, "new": "8000\n" + "otra línea\n" * 1500}], answered=False)
    (whole,) = asked.files.values()
    assert f" password = {MASK}" in asked and len(asked.text) < 3000
    assert whole.decode().count("+otra línea") == 1500 and b"hunter22" not in whole


REFUSED = {
    "es un valor que oculté": lambda s: {"files": [{"path": str(s.conf), "content": f"password = {MASK}"}]},
    "no el real": lambda s: {"commands": [f"echo {MASK} > clave"]},
    "aparece 2 veces": lambda s: {"files": [{**s.edit, "old": "80"}]},
    "no está en": lambda s: {"files": [{**s.edit, "old": "9090"}]},
    "no existe": lambda s: {"files": [{**s.edit, "path": f"{s.conf}.otro"}]},
    "no es un archivo común": lambda s: {"files": [{"path": str(s.folder), "content": ""}]},
    "está oculto": lambda s: {"files": [{"path": str(s.world.home / "mcp.json"), "content": "{}"}]},
    "no es JSON válido (línea 2)": lambda s: {"files": [{"path": f"{s.conf}.json", "content": "{\n,}"}]},
    "no es YAML válido": lambda s: {"files": [{"path": f"{s.conf}.yml", "content": "a: [1"}]},
    "no es TOML válido": lambda s: {"files": [{"path": f"{s.conf}.toml", "content": "a = "}]},
    "no tiene vuelta atrás": lambda s: {"files": [], "commands": ["echo ufw deny 22"]},
    "no cambia nada": lambda s: {"files": []},
}


def test_what_cannot_work_is_refused_before_anyone_is_asked(world, server):
    before = server.files
    for reason, change in REFUSED.items():
        assert server.ask(**change(server)).pending == []
        assert reason in server.told_model
        world.send("/new")
    assert server.files == before


def test_a_models_script_that_could_lock_the_owner_out_is_sent_back(world, server):
    world.model.will(runs(f"echo Port 2 >> {server.folder}/etc/ssh/sshd_config", writes=True), "Lo hago de otro modo.")
    assert world.send("cambia el puerto de ssh, por favor").pending == []
    assert "hazlo con apply_change" in server.told_model


@pytest.fixture
def unconfirmed(world, server):
    """A change to what looks like sshd's configuration, though the model asked for no confirmation."""

    def make(*, answered):
        server.conf = server.folder / "etc/ssh/sshd_config"
        server.conf.parent.mkdir(parents=True)
        server.conf.write_text("Port 8080\n")
        server.before = server.files
        change = {"files": [{**server.edit, "path": str(server.conf)}], "rollback": [server.mark("back")]}
        asked = server.ask(answered=answered, **change)
        assert "Como toca ssh" in asked and "el plazo lo lleva el runner" in asked
        waiting = world.send(f"/approve {asked.approval}")
        assert (waiting.status, server.conf.read_text()) == ("waiting", "Port 8000\n")
        assert "Abre una conexión nueva" in waiting
        return waiting.approval

    return make


@pytest.mark.both_backends
def test_a_delicate_change_stays_once_confirmed(world, server, unconfirmed):
    assert "el cambio se queda" in world.send(f"/approve {unconfirmed(answered=True)}")
    world.wait(600)
    assert (server.conf.read_text(), server.files.keys(), server.marked) == ("Port 8000\n", server.before.keys(), [])


@pytest.mark.both_backends
@pytest.mark.parametrize("ending", ["/deny", "silence", "/panic on", "/stop"])
def test_an_unconfirmed_change_is_reverted(world, server, unconfirmed, ending):
    unconfirmed(answered=False)
    told = world.wait(301) if ending == "silence" else world.send(ending)
    assert "Lo revertí" in told
    assert (server.files, server.marked) == (server.before, ["back"])
    assert "**revertido**" in world.send("/changes")


def test_the_runner_keeps_the_deadline_with_no_brain_and_across_its_own_restart(
    world, server, unconfirmed, monkeypatch
):
    approval = unconfirmed(answered=True)
    world.start_runner()
    world.runner.revert_overdue()
    assert server.conf.read_text() == "Port 8000\n"
    monkeypatch.setattr(reverting, "boot", lambda: "another")
    world.runner.revert_overdue()
    assert (server.files, server.marked) == (server.before, ["back"])
    assert "Nadie confirmó el cambio a tiempo" in world.send(f"/approve {approval}")
    assert server.marked == ["back"]


@pytest.mark.both_backends
def test_a_revert_out_of_reach_is_told_once_the_host_is_back(world, server, unconfirmed, monkeypatch):
    unconfirmed(answered=False)
    world.stop_runner()
    assert "lo revierte solo" in "".join(world.wait(301).text for _ in range(3))
    monkeypatch.setattr(reverting, "boot", lambda: "another")
    world.start_runner()
    world.runner.revert_overdue()
    for _ in range(2):
        world.runner.beat()
    assert world.wait(1).text.count("Nadie confirmó el cambio a tiempo. Lo revertí") == 1
    assert "**revertido**" in world.send("/changes")


def test_reverting_a_new_file_says_that_it_was_deleted(server):
    told = server.apply(files=[{"path": str(server.folder / "nuevo"), "content": "a"}], check=["false"])
    assert "Lo revertí: borré " in told and "restauré" not in told and "rollback" not in told


def test_hosts_are_changed_one_after_another_until_one_fails(world, server):
    first, second, third = world.workspace, *(add_host(world, name, HOUDI_HOME=str(world.home / name)) for name in "bc")
    for workspace in (first, second, third):
        (workspace / "app.conf").write_text("port = 8080\n")
    (second / "roto").touch()
    done = server.apply(
        files=[{**server.edit, "path": "app.conf"}], commands=["test ! -e roto"], hosts=["principal", "b", "c"]
    )
    assert [(one / "app.conf").read_text()[7:11] for one in (first, second, third)] == ["8000", "8080", "8080"]
    assert "No seguí con `c`" in done


def test_a_runner_that_only_observes_changes_nothing(world, server):
    world.start_runner(HOUDI_SECURITY_PROFILE="observe")
    assert server.ask().pending == []
    assert "HOUDI_SECURITY_PROFILE=observe" in server.told_model
