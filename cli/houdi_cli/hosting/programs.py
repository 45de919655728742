"""Running the other programs that installing needs."""

import shlex
import subprocess

from houdi_cli.errors import Problem


def run(*command: str) -> str:
    """What it printed. Raises `Problem` with its complaint."""
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    except FileNotFoundError:
        raise Problem(f"No encuentro el programa {command[0]}.") from None
    if done.returncode:
        raise Problem(f"Falló «{shlex.join(command)}»: {(done.stderr or done.stdout).strip()[-600:]}")
    return done.stdout
