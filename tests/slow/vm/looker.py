"""Runs in the virtual machine: each script of its input as a look or in bare bash, with no brain in between."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from houdi_common.local import open_ports
from houdi_common.settings import Settings
from houdi_runner.config import environment_of
from houdi_runner.looks.looking import look
from houdi_runner.machine import open_machine
from houdi_runner.sandbox.client import PATH


def run(machine, how, script):
    if how == "look":
        seen = look(machine, script, timeout=200)
        return {"output": seen.output, "code": seen.exit_code, "denied": [[d.kind, d.what] for d in seen.denials]}
    done = subprocess.run(
        ["bash", "-c", script],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        cwd=machine.workspace.root,
        env=environment_of(machine.settings) | {"PATH": PATH},
    )
    return {"output": done.stdout.decode(errors="replace"), "code": done.returncode}


with tempfile.TemporaryDirectory() as home:
    settings = Settings({**os.environ, "HOUDI_HOME": home})
    machine = open_machine(settings, open_ports(Path(home)).blobs, time.time)
    json.dump([run(machine, how, script) for how, script in json.load(sys.stdin)], sys.stdout)
    machine.sandbox.close()
