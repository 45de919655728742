import fcntl
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.slow.vm import disks
from tests.slow.vm.guest_houdi import GuestHoudi
from tests.slow.vm.machine import VirtualMachine


@pytest.fixture(scope="session")
def vm():
    """One boot for the whole run, so a check mends what it breaks. Runs that share the cache take turns."""
    disks.CACHE.mkdir(parents=True, exist_ok=True)
    with (disks.CACHE / "lock").open("w") as lock, tempfile.TemporaryDirectory() as folder:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with closing(VirtualMachine(Path(folder))) as machine:
            machine.wait_for_boot()
            yield machine


@pytest.fixture
def guest(vm, model):
    with closing(GuestHoudi(vm, model)) as houdi:
        yield houdi
