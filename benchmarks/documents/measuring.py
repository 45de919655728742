"""Measuring a few lines of Python in a process of their own."""

import os
import subprocess
import sys
import time
from typing import NamedTuple

_PEAK = "\nprint(open('/proc/self/status').read().split('VmHWM:')[1].split()[0], file=sys.stderr)"


class Measured(NamedTuple):
    output: str
    cpu: float
    seconds: float
    megabytes: float


def measure(code, *arguments):
    """With the start of Python, as a reading has it."""
    before, started = os.times(), time.monotonic()
    done = subprocess.run(
        [sys.executable, "-c", f"import sys\n{code}{_PEAK}", *arguments], capture_output=True, text=True
    )
    if done.returncode:
        raise RuntimeError(done.stderr[-500:])
    cpu = sum(os.times()[2:4]) - sum(before[2:4])
    return Measured(done.stdout, cpu, time.monotonic() - started, int(done.stderr.split()[-1]) * 1024 / 1e6)
