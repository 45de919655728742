from contextlib import closing

import pytest

from tests.slow.vm.guest_houdi import GuestHoudi
from tests.slow.vm.machine import booted


@pytest.fixture(scope="session")
def vm():
    """One boot for the whole run, so a check mends what it breaks."""
    with booted() as machine:
        yield machine


@pytest.fixture
def guest(vm, model):
    with closing(GuestHoudi(vm, model)) as houdi:
        yield houdi
