"""What a look costs beyond the same script in bare bash."""

import statistics
import subprocess
import time
from contextlib import closing

from benchmarks.speed.setting import folder
from houdi_common.local import open_ports
from houdi_common.settings import Settings
from houdi_runner.config import environment_of
from houdi_runner.looks.looking import look
from houdi_runner.machine import open_machine
from houdi_runner.sandbox.client import PATH

_SCRIPTS = {
    "nothing": "true",
    "a pipe": "grep -c . /etc/passwd; df -h / | tail -n 1",
    "a loop over files": 'for file in /etc/{passwd,group,hosts,os-release}; do head -n 3 "$file" | cut -c1-80; done',
    "one probe": "ip -br address | head -n 1",
}
_PAIRS, _WARM_UP = 60, 5


def measure():
    """Through `look`, so with the rules built and the output masked each time. The two take turns."""
    with folder() as home:
        machine = open_machine(Settings({"HOUDI_HOME": str(home)}), open_ports(home).blobs, time.time)
        with closing(machine.sandbox):
            for name, script in _SCRIPTS.items():
                pairs = [_both(machine, script) for _ in range(_WARM_UP + _PAIRS)][_WARM_UP:]
                bare, looked = (statistics.median(times) * 1000 for times in zip(*pairs, strict=True))
                yield f"A look: {name}", f"+{looked - bare:.1f} ms ({looked:.1f} against {bare:.1f})"


def _both(machine, script):
    environment = environment_of(machine.settings) | {"PATH": PATH}  # A look's own: each program loads its locale.
    started = time.perf_counter()
    bare = subprocess.run(["bash", "-c", script], stdin=subprocess.DEVNULL, capture_output=True, env=environment)
    between = time.perf_counter()
    seen = look(machine, script)
    ended = time.perf_counter()
    assert (seen.exit_code, seen.denials, bool(seen.output), bare.stderr) == (0, [], bool(bare.stdout), b""), seen
    return between - started, ended - between
