"""Three real runner processes, added as a user would add them, against a brain on each backend."""

import time
from functools import partial

import pytest

from houdi import app
from houdi.channels.bridge import Bridge
from houdi.channels.bridge_types import Post
from houdi_cli.engine import Engine
from houdi_common.settings import Settings, read_env_file
from tests.support.waiting import eventually


@pytest.mark.slow
def test_three_runners_fan_out_and_one_dies_and_returns_with_no_model(houdi, backend):
    houdi.variables |= {
        **backend.variables,
        "HOUDI_RUNNER_KEY": "key-of-the-first",
        "HOUDI_RUNNER_OFFLINE_SECONDS": "6",
    }
    services = app.build(Settings(houdi.variables), backend.ports(time.time))
    engine = Engine(services, partial(backend.deliver, services), partial(backend.tick, services))
    bridge = Bridge(services, str)

    def say(text):
        answer = bridge.post(Post(text=text))
        return "\n".join(answer.replies + bridge.events(1, answer.cursor).replies)

    def told(words):
        return [reply for reply in bridge.events(1, None).replies if words in reply]

    def start(name):
        return houdi.start("runner", HOUDI_HOME=str(houdi.home / "hosts" / name))

    for name in ("nas", "pi"):
        assert "Agregué" in houdi.run("runner", "add", name).stdout
    assert "Ya hay un equipo" in houdi.run("runner", "add", "pi").stderr
    keys = [read_env_file(houdi.home / "hosts" / name / "runner.env") for name in ("nas", "pi")]
    assert keys[0]["HOUDI_RUNNER_KEY"] != keys[1]["HOUDI_RUNNER_KEY"]
    assert ("AWS_SECRET_ACCESS_KEY" in keys[0]) == (backend.name == "moto")
    pi = [houdi.start("runner"), start("nas"), start("pi")][-1]
    engine.start()
    try:
        eventually(lambda: say("/hosts").count("| conectado") == 3, 90)
        assert len(set(say("/exec @todos pwd").split("/workspace |")[:3])) == 3

        say("/exec echo 1 | tee -a nivel")
        say("sí")
        say("guardá esto como subir")
        say('/watch add "grep -c 1 nivel" pasa de 1 cada 5 s')
        say("/routine schedule subir en 2 segundos")
        pi.kill()
        eventually(lambda: told("`pi` está desconectado.**") and told("**Alerta**"), 90)
        assert "| `pi` | Está desconectado. |" in say("/exec @todos pwd")

        (houdi.workspace / "nivel").write_text("")
        start("pi")
        eventually(lambda: told("`pi` volvió") and told("Volvió a la normalidad"), 90)
        once = (
            "`pi` está desconectado.**",
            "`pi` volvió",
            "**Alerta**",
            "Volvió a la normalidad",
            "«subir» terminó bien",
        )
        assert [len(told(words)) for words in once] == [1] * 5
        assert houdi.model.requests == []

        assert "Revoqué" in houdi.run("runner", "revoke", "nas").stdout
        assert "`nas`" not in say("/hosts")
    finally:
        engine.stop(10)


@pytest.mark.slow
def test_a_runner_added_while_dev_runs_joins_its_emulated_stack(houdi):
    houdi.start("dev")
    assert "houdi dev" in houdi.run("runner", "add", "nas").stdout
    houdi.start("runner", HOUDI_HOME=str(houdi.home / "hosts" / "nas"))
    eventually(lambda: houdi.say("/hosts")["replies"][-1].count("| conectado") == 2, 60)
    assert "hosts/nas/workspace" in houdi.say("/exec @nas pwd")["replies"][-1]
    assert "Revoqué" in houdi.run("runner", "revoke", "nas").stdout
    assert "nas" not in houdi.say("/hosts")["replies"][-1]
