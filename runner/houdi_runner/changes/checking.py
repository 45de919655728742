"""A change's own check: looks that must pass, and still pass a moment later."""

import re
import time
from collections.abc import Sequence

from houdi_common.limits import host as limits
from houdi_runner import output
from houdi_runner.looks.looking import run_freely, run_looks
from houdi_runner.performing import Machine
from houdi_runner.sandbox.client import Stop

_RETRY_SECONDS = 0.5
_SHORTEST_RUN_SECONDS = 10


def failure_of(machine: Machine, check: Sequence[str], *, seconds: float, stop: Stop) -> str | None:
    """What its last try printed, unless it came to pass within `seconds`.

    A reload only sends a signal, so a first success may still be the old configuration's.
    """
    give_up, passed = time.monotonic() + seconds, False
    while check:
        failure = _try(machine, check, max(seconds, _SHORTEST_RUN_SECONDS), stop)
        if stop.reason or (failure is not None and time.monotonic() >= give_up):
            return failure or ""
        if failure is None and passed:
            break
        passed = failure is None
        time.sleep(limits.CHECK_HOLD_SECONDS if passed else _RETRY_SECONDS)
    return None


def _try(machine: Machine, check: Sequence[str], timeout: float, stop: Stop) -> str | None:
    if machine.blind:
        run = run_freely(machine, check, timeout=timeout, stop=stop)
    else:  # Whoever approved the change has read the addresses in it.
        run = run_looks(machine, check, timeout=timeout, given=re.split(r"""[\s"'|;]+""", " ".join(check)), stop=stop)
    codes: list[int | None] = [*run.codes, None]
    for script, code, printed in zip(check, codes, run.outputs, strict=False):
        if code != 0:
            ending = "no terminó a tiempo" if code is None else f"código {code}"
            refused = "".join(f"; se le negó {denial.what}" for denial in run.denials[:3])
            return f"$ {script}\n{output.shown(machine.settings, printed, masked=True)}[{ending}{refused}]"
    return None
