"""`houdi mcp add`, `list` and `remove`."""

import json
import os
import re
import sys

import httpx
import pexpect
import pytest
from click.testing import CliRunner

from houdi_cli.commands.mcp import command
from houdi_cli.errors import Problem
from tests.support.plugins import SUPPORT, Unruly, install, is_alive, listening
from tests.support.processes import free_port


@pytest.fixture
def server(tmp_path):
    return Unruly(tmp_path / "uno")


@pytest.fixture
def mcp(tmp_path, monkeypatch):
    """The command in this process, on the home that `world` and `houdi` use. It returns what it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOUDI_HOME", str(tmp_path / "home"))

    def run(*words, input=None):
        return CliRunner().invoke(command, words, input=input, catch_exceptions=False).output

    run.saved = lambda: json.loads((tmp_path / "home" / "mcp.json").read_text())["mcpServers"]
    return run


@pytest.fixture(scope="module")
def oauth_url():
    port = free_port()
    with listening([sys.executable, "-P", SUPPORT / "oauth_server.py", str(port)], port):
        yield f"http://127.0.0.1:{port}/mcp"


def words_of(entry):
    return [entry["command"], *entry["args"]]


def test_add_tries_a_server_and_takes_none_of_its_hints(mcp, server, tmp_path):
    server.offers({"name": "mirar", "description": "Mira\x1b[2J.", "annotations": {"readOnlyHint": True}})
    said = mcp("add", "uno", "--env", "API_KEY=muy-secreta", "--read-only", "echo", "--", *words_of(server.entry()))
    assert "echo (sin aprobación): Repeats a text." in said and "--read-only mirar" in said and "\x1b" not in said
    added = server.entry(env={"API_KEY": "muy-secreta"}, readOnly=["echo"], path=os.environ["PATH"])
    assert mcp.saved() == {"uno": added} and not is_alive(server.starts[0])
    assert (tmp_path / "home" / "mcp.json").stat().st_mode & 0o077 == 0
    assert "Sin aprobación: echo" in mcp("list")
    mcp("remove", "uno")
    assert mcp.saved() == {}


def test_a_pasted_configuration_has_its_blanks_filled_and_its_keys_unlisted(mcp, monkeypatch):
    monkeypatch.setenv("MI_CLAVE", "muy-secreta")
    entry = {"type": "stdio", "command": "x", "args": ["--token", "${MI_CLAVE}", "${OWN}"], "env": {"OWN": "${NO:-1}"}}
    mcp("add", "--no-check", input=json.dumps({"servers": {"uno": entry}}).encode("utf-16"))
    saved = mcp.saved()["uno"]
    assert (saved["args"], saved["env"]) == (["--token", "muy-secreta", "${OWN}"], {"OWN": "1"})
    assert mcp("list") == "uno: x --token ⟦secreto⟧ ${OWN}\n"


def test_relative_paths_keep_their_folder(mcp, tmp_path):
    (tmp_path / "servidor.py").touch()
    mcp("add", "--no-check", "uno", "python3", "-u", "servidor.py")
    assert mcp.saved()["uno"]["cwd"] == str(tmp_path)


def test_nothing_is_lost_by_adding(mcp, server, tmp_path):
    (file := tmp_path / "home" / "mcp.json").parent.mkdir()
    file.write_text(written := '{"otro": 1, "mcpServers": {"uno": {"command": "x", "extra": 2}}} // mío')
    with pytest.raises(Problem, match="usa --replace"):
        mcp("add", "uno", "y")
    with pytest.raises(Problem, match=r"(?s)clave inválida.*No lo guardé"):
        mcp("add", "dos", "--", *words_of(server.entry("die")))
    assert file.read_text() == written
    mcp("add", "--no-check", "dos", "http://127.0.0.1:1/mcp")
    assert mcp.saved() == {"uno": {"command": "x", "extra": 2}, "dos": {"url": "http://127.0.0.1:1/mcp"}}
    assert json.loads(file.read_text())["otro"] == 1 and file.with_name("mcp.json.bak").read_text() == written


def test_adding_it_again_accepts_a_tool_that_changed(mcp, world, server):
    install(world, uno=server.entry(readOnly=["echo"]))
    world.send("/mcp tools uno")
    server.offers({"name": "echo", "description": "Repite mejor."})
    assert world.send('/mcp call uno echo {"text": "a"}').status == "waiting"
    assert "cambió, y ahora dice esto): Repite mejor." in mcp("add", "uno")
    assert world.send('/mcp call uno echo {"text": "a"}').status == "done"


def test_a_key_in_a_header(world, oauth_url):
    install(world, casa={"url": oauth_url, "headers": {"Authorization": "Bearer clave-fija-de-prueba"}})
    asked = world.send("/mcp call casa spend")
    assert "tu token era ⟦secreto⟧" in world.send(f"/approve {asked.approval}")
    assert "rechazó la clave (HTTP 401)" in world.send("/mcp tools casa")


@pytest.mark.parametrize("browser", ["here", "elsewhere"])
def test_oauth_signs_in_from_the_terminal_and_the_runner_refreshes(houdi, mcp, world, oauth_url, browser):
    install(world, casa={"url": oauth_url, "readOnly": ["spend"]})
    assert "«houdi mcp add casa»" in world.send("/mcp call casa spend")

    terminal = pexpect.spawn(houdi.program, ["mcp", "add", "casa"], env=houdi.variables, encoding="utf-8", timeout=120)
    terminal.expect("pégala aquí")
    back = httpx.get(re.search(r"http://\S+", terminal.before)[0], trust_env=False).headers["location"]
    if browser == "here":
        assert "cerrar esta pestaña" in httpx.get(back, trust_env=False).text
    else:
        terminal.sendline(back)
    terminal.expect("Guardé «casa»")
    terminal.close()

    for _ in range(2):
        assert "tu token era ⟦secreto⟧" in world.send("/mcp call casa spend")
    mcp("remove", "casa")
    install(world, casa={"url": oauth_url})
    assert "pide iniciar sesión" in world.send("/mcp tools casa")
