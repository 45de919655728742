"""The look that shows why a check failed. The scripts are fixed; only quoted names go into them."""

import shlex

from houdi_common.watching.checks import Assignment, Reading
from houdi_runner.watching.host import Host

_LINES = 8
_HEAVIEST = 'echo "Los que más usan:"; ps -eo pcpu,pmem,pid,comm --sort=-{} | head -n 6'


def script(host: Host, watch: Assignment, reading: Reading) -> str:
    """Empty if there is nothing to add to the reading itself."""
    check, name = watch.check, shlex.quote(watch.check.target)
    if check.subject == "disk" and check.condition == "above" and reading.detail[:1].isdigit():
        return _what_filled(shlex.quote(reading.mark), by_inodes="inodos" in reading.detail)
    if check.subject in ("memory", "cpu", "load"):
        return _HEAVIEST.format("pmem" if check.subject == "memory" else "pcpu")
    if check.subject == "container":
        return _container(host, name)
    if check.subject in ("unit", "process"):
        return _unit(name)
    if check.subject in ("http", "port") and watch.served_by:
        server = shlex.quote(watch.served_by[0])
        return f"{_unit(server)}\n{_container(host, server)}"
    return ""


def _unit(name: str) -> str:
    return (
        f"if state=$(systemctl status --lines=0 {name} 2>/dev/null); [[ $state == *Loaded:?loaded* ]]; then\n"
        """  grep -E '^[^ ]|Active:|Process:|Main PID:' <<<"$state" | cut -c1-160\n"""
        f"  journalctl --unit={name} --lines={_LINES} --quiet --no-hostname 2>/dev/null | cut -c1-160\nfi"
    )


def _container(host: Host, name: str) -> str:
    return f'lines=$({host.engine} logs --tail {_LINES} {name} 2>&1) && cut -c1-160 <<<"$lines"'


def _what_filled(mount: str, *, by_inodes: bool) -> str:
    """A large disk takes too long to add up, so `du` is cut off, and what it had finished is shown."""
    measure, order = ("--inodes", "-rn") if by_inodes else ("-ah", "-rh")
    return (
        f'echo "Lo que más {"archivos tiene" if by_inodes else "ocupa"}:"\n'
        f"timeout --foreground 5 du -x {measure} --max-depth=3 -- {mount} 2>/dev/null | sort {order} | head -n {_LINES}"
    )
