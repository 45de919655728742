"""The everything server over HTTP, and a server whose runner is killed."""

import json
import os

import psutil
import pytest

from tests.support.plugins import SUPPORT, Unruly, for_node, install, is_alive, listening
from tests.support.processes import free_port
from tests.support.waiting import eventually


@pytest.mark.both_backends
@pytest.mark.parametrize(("transport", "path"), [("streamableHttp", "mcp"), ("sse", "sse")])
def test_everything_over_http(world, transport, path):
    entry, port = for_node("mcp-server-everything", transport), free_port()
    command = [entry["command"], "--require", SUPPORT / "node" / "loopback.cjs", *entry["args"]]
    install(world, todo={"url": f"http://127.0.0.1:{port}/{path}", "readOnly": ["get-sum"]})
    for _ in range(2):  # The second time, the server has forgotten the session.
        with listening(command, port, env={"PORT": str(port), "PATH": os.environ["PATH"]}):
            assert "is 5" in world.send('/mcp call todo get-sum {"a": 3, "b": 2}')
    assert f"no responde en 127.0.0.1:{port}" in world.send("/mcp tools todo")


def test_a_hung_server_does_not_outlive_a_killed_runner(houdi, tmp_path):
    server = Unruly(tmp_path / "uno")
    (houdi.home / "mcp.json").write_text(json.dumps({"mcpServers": {"uno": server.entry("mute")}}))
    houdi.start("up")
    houdi.say("/mcp tools uno", wait=0)
    (pid,) = eventually(lambda: server.starts)
    psutil.Process(pid).parent().kill()
    eventually(lambda: not is_alive(pid))
