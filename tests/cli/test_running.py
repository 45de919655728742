"""The real command, in real processes."""

import json
import secrets
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pexpect
import psutil
import pytest

from houdi_common.bundled import bundled
from tests.brain.turn.test_control import sleepers
from tests.brain.turn.test_main_job import script_treasure_hunt
from tests.support.waiting import eventually


def test_agent_does_the_main_job_with_nothing_else_running(houdi):
    expected = script_treasure_hunt(houdi.model, houdi.workspace)
    answer = houdi.agent("¿qué ocupa más espacio en mi workspace?")
    assert (answer["ok"], answer["status"], answer["replies"][-1]) == (True, "done", expected)


def test_an_approval_survives_between_processes_and_several_can_run_at_once(houdi):
    approval = houdi.agent("/exec echo x >> hecho")["pending"][0]["id"]
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(houdi.agent, [f"/approve {approval}"] * 3))
    assert sum("Código de salida: 0" in answer["replies"][-1] for answer in answers) == 1
    assert (houdi.workspace / "hecho").read_text() == "x\n"
    assert "asked" in [json.loads(line)["what"] for line in houdi.run("audit").stdout.splitlines()]


@pytest.mark.parametrize(
    ("arguments", "variables", "cause"),
    [
        (["agent", "-m", "/version"], {"HOUDI_MAX_STEPS": "x"}, "HOUDI_MAX_STEPS"),
        (["agent", "-m", "/version"], {"HOUDI_AGENTS_DIR": "/no/existe"}, "No hay ningún perfil"),
        (["agent", "-m", "/version"], {"HOUDI_HOME": "/dev/null/x"}, "/dev/null"),
        (["agent", "-m", "/version", "--transport", "bridge"], {}, "No hay un puente"),
        (["agent", "-m", "/version", "--user-id", "9"], {}, "no está autorizado"),
        (["agent"], {}, "Falta la opción"),
        (["up"], {"HOUDI_LOCAL_API_PORT": "70000"}, "HOUDI_LOCAL_API_PORT"),
    ],
)
def test_a_mistake_names_its_cause(houdi, arguments, variables, cause):
    done = houdi.run(*arguments, **variables)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


@pytest.mark.parametrize("server", ["up", "dev"])
def test_a_server_does_the_main_job_and_hands_over_files(houdi, server):
    process = houdi.start(server)
    expected = script_treasure_hunt(houdi.model, houdi.workspace)
    assert houdi.agent("¿qué ocupa más espacio en mi workspace?")["replies"][-1] == expected

    houdi.say("/mkfile año.txt hola")
    (file,) = houdi.say("/getfile año.txt")["files"]
    assert (file["name"], httpx.get(file["url"]).content) == ("año.txt", b"hola")
    if server == "up":
        assert httpx.get(file["url"].replace("until=", "until=9")).status_code == 403

    second = houdi.run("up")
    assert second.returncode == 2
    assert f"ya está en marcha sobre {houdi.home} (proceso {process.pid})" in second.stderr

    children = psutil.Process(process.pid).children(recursive=True)
    assert not any(child.net_connections("tcp") for child in children if server == "up")
    assert not any("OPENAI_API_KEY" in child.environ() for child in children)
    process.terminate()
    assert process.wait(30) == 0
    eventually(lambda: not any(child.is_running() and child.status() != "zombie" for child in children))


def test_after_kill_9_up_resumes_the_turn_that_it_was_in(houdi):
    process, thinking = houdi.start("up"), threading.Event()
    houdi.model.will(lambda prompt: (thinking.set(), process.wait(), "Perdida.")[-1], "Retomada.")
    running = houdi.say("/ask piensa", wait=0)
    assert thinking.wait(60)
    process.kill()
    process.wait()

    houdi.start("up")
    assert houdi.follow(running)["replies"] == ["Retomada."]
    assert "\nsigo\n" in houdi.say("/exec echo sigo")["replies"][-1]


def test_a_runner_killed_in_mid_command_never_runs_it_again(houdi):
    nap = f"50.{secrets.randbelow(10**9)}"
    houdi.start("up", "--no-runner")
    runner = houdi.start("runner")
    eventually(lambda: "`principal`, conectado" in houdi.say("/status")["replies"][0])
    assert "Ya hay un runner" in houdi.run("runner").stderr
    houdi.say(f"/exec echo x >> veces && sleep {nap}")
    running = houdi.say("sí", wait=0)
    eventually(lambda: sleepers(nap))

    runner.send_signal(signal.SIGKILL)
    eventually(lambda: not sleepers(nap))
    houdi.start("runner")

    answer = houdi.follow(running)
    assert answer["status"] == "failed"
    assert "el resultado es desconocido" in answer["replies"][-1]
    assert (houdi.workspace / "veces").read_text() == "x\n"


def test_chat_in_a_terminal(houdi):
    nap = f"50.{secrets.randbelow(10**9)}"
    variables = houdi.variables | {
        "TERM": "xterm",
        "OPENAI_API_KEY": "",
        "OPENAI_BASE_URL": "",
        "PROMPT_TOOLKIT_NO_CPR": "1",
    }
    # A suite started with `&` ignores SIGINT, and a child would inherit that.
    options = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), "encoding": "utf-8", "timeout": 60}
    with pexpect.spawn(houdi.program, env=variables, cwd=houdi.folder, **options) as terminal:
        terminal.expect("OPENAI_API_KEY")
        terminal.expect("›")
        terminal.send("/vers")
        terminal.expect("Muestra la versión")
        terminal.send("ion\r")
        terminal.expect(r"Houdi \d")
        terminal.expect("›")
        terminal.send(f"/exec sleep {nap}\r")
        terminal.expect("Ejecutando comandos…")
        eventually(lambda: sleepers(nap))
        terminal.sendintr()
        terminal.expect("Detuve el trabajo")
        assert not sleepers(nap)

        houdi.start("up")  # The chat gives way, and goes on working.
        terminal.send("/exec echo sigo$((1))\r")
        terminal.expect("No hay shell")
        terminal.expect("›")
        terminal.sendeof()
        terminal.expect(pexpect.EOF)
    assert terminal.exitstatus == 0
    assert "+/version" in (houdi.home / "chat/history").read_text()


def test_chat_through_a_pipe(houdi):
    done = houdi.run("chat", input="/exec touch a\ndale\n\n/workspace\n")
    assert done.stdout.endswith("**Workspace**\n1. `a` (0 B)\n\n")


def test_the_wheel_does_the_main_job_outside_the_checkout(houdi, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=bundled("."), check=True, capture_output=True)
    install = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-index",
        "--no-compile",
        "--target",
        tmp_path / "site",
    ]
    subprocess.run([*install, *tmp_path.glob("*.whl")], check=True, capture_output=True)
    houdi.program, houdi.variables["PYTHONPATH"] = str(tmp_path / "site/bin/houdi"), str(tmp_path / "site")
    (tmp_path / "site/houdi/turn/system.md").write_text("Instrucciones instaladas.")

    expected = script_treasure_hunt(houdi.model, houdi.workspace)
    assert houdi.agent("¿qué ocupa más espacio en mi workspace?")["replies"][-1] == expected
    assert houdi.model.prompts[0].system.startswith("Instrucciones instaladas.")
    for name in (
        "template.yaml",
        "functions/Dockerfile",
        "runner/Dockerfile",
        "locks/runner.txt",
        "agents/operator.json",
    ):
        assert (tmp_path / "site/houdi_common/bundle" / name).read_bytes() == bundled(name).read_bytes()
