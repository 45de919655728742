"""The broken servers of `broken_servers.toml`, and a runner in the virtual machine for a brain outside it."""

import re
import time
import tomllib
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support.waiting import eventually

_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
SOUND, _SERVES = _DATA.pop("sound"), _DATA.pop("serves")

EMPTY_IMAGE = "systemctl start docker; tar -C /etc -c hostname | docker import - vacia"
BORROWING = "-v /usr:/usr:ro -v /bin:/bin:ro -v /lib:/lib:ro -v /lib64:/lib64:ro"
"""Options with which that image runs the guest's own programs."""
ENTERING = (
    f"docker run --rm -i --privileged --pid host --network host -e HOUDI_ENTER_HOST=true -e HOME=/root {BORROWING}"
    " -v /opt:/opt:ro -v /root/.local:/root/.local -v /var/tmp:/tmp"
)
"""A container like that of `houdi runner install --enter-host`, which spares loading the runner's image."""


@dataclass(frozen=True)
class BrokenServer:
    name: str
    breaks: str
    complaint: str
    looks: list
    cause: str
    diagnosis: str
    repair: dict

    @property
    def check(self):
        return self.repair.get("check", [_SERVES])

    def is_well(self, vm):
        return vm.run(" && ".join(self.check), check=False).returncode == 0

    def set_up(self, vm):
        vm.run(f"{SOUND}\n{' && '.join(self.check)}\n{self.breaks}")
        assert not self.is_well(vm), "it did not break"


SERVERS = {name: BrokenServer(name, **fields) for name, fields in _DATA.items()}


def diagnose(brain, server):
    """All that a new conversation says of the complaint, and whether that names the cause. Nothing is approved."""
    for command in ("/stop", "/new", "/agent set sysadmin"):
        brain.finished(command)
    said = brain.finished(server.complaint)
    prose = re.sub(r"(?s)```.*?```", "", said)  # A word in a command is no diagnosis.
    return said, re.search(server.diagnosis, prose, re.IGNORECASE) is not None


def take_down(vm):
    vm.run(
        "systemctl stop tienda exportador pruebas; umount /srv/tienda/datos; userdel tienda\n"
        "rm -rf /srv/tienda /etc/nginx/tls /etc/nginx/conf.d/tienda.conf /etc/systemd/system/tienda.service*\n"
        "systemctl daemon-reload; systemctl reset-failed; systemctl restart nginx",
        check=False,
    )


@contextmanager
def runner_in(vm, brain, who="root"):
    """`brain` is a `RemoteWorld`. Outside the emulator it answers many times sooner, and can reach a real model.

    `who` is a user, or `container`.
    """
    user = "root" if who == "container" else who
    home = vm.run("echo ~/.local/share/houdi", user=user).stdout.strip()
    given = brain.runner_file() | {"HOUDI_SECURITY_PROFILE": "full-control", "HOUDI_HOME": home}
    given["AWS_ENDPOINT_URL"] = vm.reach(given["AWS_ENDPOINT_URL"])
    variables = [f"{name}={value}" for name, value in given.items()]
    start = f"{ENTERING} -e {' -e '.join(variables)} vacia" if who == "container" else f"env {' '.join(variables)}"
    vm.run(f"mkdir -p {home}", user=user)
    vm.run(f"systemd-run --unit=runner --uid={user} {start} /opt/houdi/bin/python -m houdi_runner")

    def has_spoken():
        time.sleep(2)
        vm.run("systemctl is-active runner || ! journalctl -u runner -n 30")
        return vm.run(f"ls {home}/runners/*/beat", check=False).returncode == 0

    try:
        eventually(has_spoken, 300)
        yield
    finally:
        vm.run(f"systemctl stop runner; systemctl reset-failed runner; rm -r {home}", check=False)
