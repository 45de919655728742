"""MCP servers for tests: the reference ones, which we did not write, and one of ours that misbehaves."""

import json
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from houdi_common.ports import RESULTS
from tests.support.waiting import eventually

SUPPORT = Path(__file__).parent


def reference(name, *args, **fields):
    """The entry of a Python reference server: `time` or `git`."""
    return {"command": sys.executable, "args": ["-m", f"mcp_server_{name}", *map(str, args)], **fields}


def for_node(program, *args, **fields):
    if not shutil.which("npm"):
        pytest.skip("it needs Node")
    path = SUPPORT / "node" / "node_modules" / ".bin" / program
    assert path.exists(), "run scripts/node-servers"
    return {"command": shutil.which("node"), "args": [str(path.resolve()), *map(str, args)], **fields}


def install(world, **servers):
    world.home.mkdir(exist_ok=True)
    (world.home / "mcp.json").write_text(json.dumps({"mcpServers": servers}))
    world.runner.notice_plugins()
    world.drain(RESULTS)


def approved(world, text, *words, **options):
    return world.send(" ".join(["/approve", world.send(text).approval, *words]), **options)


def is_alive(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


@contextmanager
def listening(command, port, **options):
    def is_up():
        assert process.poll() is None
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)
    try:
        eventually(is_up, 120)
        yield process
    finally:
        process.kill()
        process.wait()


class Unruly:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        (folder / "log").touch()

    def entry(self, *mode, **fields):
        script = str(SUPPORT / "unruly_server.py")
        return {"command": sys.executable, "args": ["-S", script, str(self.folder), *mode], **fields}

    def offers(self, *tools):
        (self.folder / "tools.json").write_text(json.dumps(tools))

    @property
    def calls(self):
        return self._noted("call")

    @property
    def starts(self):
        return [int(pid) for pid in self._noted("start")]

    @property
    def children(self):
        return [int(pid) for pid in self._noted("child")]

    def _noted(self, kind):
        lines = (self.folder / "log").read_text().splitlines()
        return [line.split()[1] for line in lines if line.startswith(kind)]
