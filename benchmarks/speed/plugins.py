"""What MCP costs: a warm call to the reference time server, and a runner that has servers and uses none."""

import json
import statistics
import subprocess
import sys
import time

import psutil
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from benchmarks.speed.local import talker
from benchmarks.speed.setting import command, median_ms
from tests.support.plugins import reference

TIMES, STARTS = 60, 9
ARGUMENTS = {"timezone": "America/Lima"}
CLOCK = reference("time", readOnly=["get_current_time"])


def measure():
    yield from warm_call()
    yield from idle_runner()


def warm_call():
    """The three take turns, so that all meet the same noise."""
    alone = Client(StdioServerParameters(command=CLOCK["command"], args=CLOCK["args"]))
    with command() as houdi, start_blocking_portal() as portal, portal.wrap_async_context_manager(alone) as client:
        (houdi.home / "mcp.json").write_text(json.dumps({"mcpServers": {"reloj": CLOCK}}))
        houdi.start("up")
        say = talker(houdi)
        ways = [
            lambda _: portal.call(client.call_tool, "get_current_time", ARGUMENTS),
            lambda _: say("/mcp"),
            lambda _: say(f"/mcp call reloj get_current_time {json.dumps(ARGUMENTS)}"),
        ]
        rounds = [[median_ms(way, 1) for way in ways] for _ in range(TIMES + 5)][5:]
    direct, empty, whole = map(statistics.median, zip(*rounds, strict=True))
    yield "The call from the SDK alone", f"{direct:.1f} ms"
    yield "A message whose job on the host does nothing (`/mcp`)", f"{empty:.1f} ms"
    yield "`/mcp call`, message in to reply out", f"{whole:.1f} ms"
    yield "What the call adds to those two", f"{whole - empty - direct:.1f} ms"


def idle_runner():
    def start(houdi):
        variables = houdi.variables | {"HOUDI_RUNNER_KEY": "benchmark"}
        started, pipes = time.perf_counter(), {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([sys.executable, "-m", "houdi_runner", "--child"], env=variables, **pipes) as runner:
            assert runner.stdout.readline() == b"ready\n"
            return (time.perf_counter() - started) * 1000, psutil.Process(runner.pid).memory_info().rss / 1e6

    with command() as without, command() as configured:
        (configured.home / "mcp.json").write_text(json.dumps({"mcpServers": {f"s{n}": CLOCK for n in range(5)}}))
        rounds = [(*start(without), *start(configured)) for _ in range(STARTS + 1)][1:]
    taken, memory, taken_with, memory_with = map(statistics.median, zip(*rounds, strict=True))
    yield "The runner's start, with no server and with five unused", f"{taken:.0f} ms; {taken_with:.0f} ms"
    yield "Its memory (RSS)", f"{memory:.1f} MB; {memory_with:.1f} MB"
