"""Servers start when used, stop when idle or told to, and misbehave without harming anything else."""

import json
import os
import signal

import pytest

from houdi_common.limits import plugins as limits
from tests.support.plugins import approved, install, is_alive
from tests.support.waiting import eventually

ECHO = '/mcp call uno echo {"text": "hola"}'


def hang(world, server):
    approved(world, "/mcp call uno hang", wait_for_jobs=False)
    eventually(lambda: server.children)


def test_with_no_server_it_says_how_to_add_one(world):
    assert "houdi mcp add" in world.send("/mcp")
    assert "houdi mcp add" in world.send(ECHO)


def test_it_starts_on_first_use_and_stays(world, server):
    assert "`uno` (stdio): inicia al usarlo" in world.send("/mcp") and server.starts == []
    approved(world, ECHO)
    assert "Repeats a text." in world.send("/mcp tools uno")
    assert "en marcha" in world.send("/mcp") and len(server.starts) == 1
    world.stop_runner()
    assert not is_alive(server.starts[0])


def test_it_stops_when_idle_and_comes_back(world, server):
    world.start_runner(HOUDI_MCP_IDLE_SECONDS="0.2")
    asked = world.send(ECHO)
    eventually(lambda: not is_alive(server.starts[0]))
    assert "hola" in world.send(f"/approve {asked.approval}")


def test_it_restarts_after_it_was_killed(world, server):
    approved(world, ECHO, "siempre")
    os.kill(server.starts[0], signal.SIGKILL)
    assert "hola" in world.send(ECHO) and len(server.starts) == 2


def test_removing_it_stops_it(world, server):
    world.send("/mcp tools uno")
    install(world)
    eventually(lambda: not is_alive(server.starts[0]))


@pytest.mark.both_backends
def test_a_call_that_crashes_it_is_unknown_and_not_repeated(world, server):
    heard = approved(world, "/mcp call uno crash")
    assert "terminó (código 1)" in heard and "se rompió \\[aquí]" in heard and "desconocido" in heard
    assert "hola" in approved(world, ECHO)
    assert server.calls == ["crash", "echo"]


def test_a_call_that_hangs_times_out(world, server):
    world.start_runner(HOUDI_MCP_CALL_SECONDS="1")
    heard = approved(world, "/mcp call uno hang")
    assert "no respondió en 1 s" in heard and "no repetí" in heard and server.calls == ["hang"]


@pytest.mark.parametrize("command", ["/kill", "/panic on"])
def test_a_hung_call_holds_nothing_up_and_is_ended_with_its_children(world, server, command):
    install(world, uno=server.entry(), dos=server.entry(readOnly=["echo"]))
    hang(world, server)
    world.post('/mcp call dos echo {"text": "sigo aquí"}', chat=2)
    eventually(lambda: world.settle(wait_for_jobs=False) or "sigo aquí" in world.heard(2))
    assert "desconocido" in world.send(command)
    eventually(lambda: not any(map(is_alive, [server.starts[0], *server.children])))


def test_panic_ends_an_idle_one(world, server):
    world.send("/mcp tools uno")
    world.send("/panic on")
    eventually(lambda: not is_alive(server.starts[0]))
    world.send("/panic off")
    assert "hola" in approved(world, ECHO)


def test_stray_output_is_passed_over(world, server):
    install(world, uno=server.entry("banner"))
    assert "hola" in approved(world, ECHO)


@pytest.mark.parametrize(
    ("mode", "answer"),
    [("die", "clave inválida: ⟦secreto⟧"), ("flood", "no para de escribir"), ("endless", "un mensaje de más de")],
)
def test_one_that_cannot_start_says_why(world, server, monkeypatch, mode, answer):
    monkeypatch.setattr(limits, "STRAY_LINES", 500)
    monkeypatch.setattr(limits, "MESSAGE_BYTES", 500_000)
    install(world, uno=server.entry(mode, env={"API_KEY": "muy-secreta-123"}))
    heard = world.send("/mcp tools uno")
    assert answer in heard and "muy-secreta" not in heard and len(server.starts) == 1
    eventually(lambda: not is_alive(server.starts[0]))


def test_one_that_never_answers_is_given_up(world, server):
    world.start_runner(HOUDI_MCP_START_SECONDS="1")
    install(world, uno=server.entry("mute"))
    assert "no respondió en 1 s" in world.send("/mcp tools uno")


def test_one_that_never_answers_does_not_hold_up_a_search_of_all(world, server, monkeypatch):
    monkeypatch.setattr(limits, "SEARCH_SECONDS", 0)
    install(world, mudo=server.entry("mute"), uno=server.entry())
    everything = world.send("/mcp tools")
    assert "`uno echo`" in everything and "«mudo» todavía no responde" in everything


def test_a_wrong_entry_leaves_the_others_working(world, server):
    install(world, uno=server.entry(), falta={"command": "no-existe"}, roto={"args": []})
    assert "no encuentro el programa «no-existe»" in world.send("/mcp tools falta")
    assert "necesita «command» o «url»" in world.send("/mcp")
    everything = world.send("/mcp tools")
    assert "`uno echo`" in everything and "no-existe" in everything
    (world.home / "mcp.json").write_text('{"mcpServers":\n{"uno" 1}}')
    assert "revisa la línea 2" in world.send("/mcp")
    assert "Houdi" in world.wait(100).text + world.send("/version").text


def test_it_gets_only_its_own_environment_and_its_keys_stay_on_the_host(world, server, monkeypatch):
    monkeypatch.setenv("DE_HOUDI", "1")
    own = {"CASA_TOKEN": "muy-secreta-123", "BASE": "postgres://ana:clave-de-ana@db/x", "PUERTO": 8123}
    install(world, uno=server.entry(env=own, readOnly=["env"]), dos=server.entry(env={"DE_OTRO": "1"}))
    seen = json.loads(world.send("/mcp call uno env").text.split("```")[1])
    assert seen.keys() <= {*own, "PATH", "HOME", "USER", "LOGNAME", "LANG", "TZ", "LC_CTYPE", "TMPDIR"}
    assert [seen[name] for name in own] == ["⟦secreto⟧", "postgres://ana:⟦secreto⟧@db/x", "8123"]


@pytest.mark.parametrize(("tool", "answer"), [('fail {"text": "sin cupo"}', "sin cupo"), ("refuse", "No quiero")])
def test_a_tools_error_is_an_answer(world, server, tool, answer):
    heard = approved(world, f"/mcp call uno {tool}")
    assert "devolvió un error" in heard and answer in heard and "desconocido" not in heard


def test_half_an_emoji_does_not_lose_the_answer(world, server):
    assert "medio emoji \ufffd, y uno entero 😀" in approved(world, "/mcp call uno cut")


def test_a_long_result_is_paged_whole(world, server):
    pages = [approved(world, "/mcp call uno long"), world.send("/mcp page 2"), world.send("/mcp page 3")]
    assert "Página 1 de 3" in pages[0] and "/mcp page 2" in pages[0] and "siguiente" not in pages[2]
    lines = [line for page in pages for line in page.text.splitlines() if line.startswith("línea")]
    assert lines == [f"línea {n}" for n in range(2000)]
    assert "tiene 3 páginas" in world.send("/mcp page 4")
    assert "No tengo un resultado largo" in world.send("/mcp page 2", user=43)
    assert server.calls == ["long"]


def test_it_cannot_open_houdis_home_or_env(world, server, tmp_path, monkeypatch):
    def does(tool, path):
        return world.send(f"/mcp call uno {tool} {json.dumps({'path': str(path)})}")

    (here := tmp_path / "proyecto").mkdir()
    monkeypatch.chdir(here)
    (here / ".env").write_text("A=1")
    (here / "otro").write_text("se lee")
    world.start_runner(HOUDI_WORKSPACE_DIR=str(world.home / "workspace"))
    install(world, uno=server.entry(readOnly=["read", "write"]))
    for hidden in (here / ".env", world.home / "mcp.json"):
        assert "Permission denied" in does("read", hidden) and "Permission denied" in does("write", hidden)
    assert "Permission denied" in does("read", f"/proc/{os.getpid()}/environ")
    assert "se lee" in does("read", here / "otro")
    does("write", "nota")
    assert (world.home / "workspace" / "nota").read_text() == "escrito"
