"""The quick suite's tests of confinement, on Debian 12's kernel. Its Landlock cannot guard truncation or sockets."""

import re

import pytest

from tests.slow.vm.disks import CHECKOUT

_TESTS = {"looks": "tests/runner/looks", "operator": "tests/runner/test_confinement.py"}


def test_the_kernel_has_landlock_abi_2(vm):
    asked = vm.run("/opt/houdi/bin/python -c 'from houdi_runner.sandbox import landlock; print(landlock.version())'")
    assert asked.stdout == "2\n"


@pytest.mark.parametrize("tests", _TESTS.values(), ids=_TESTS)
def test_nothing_gets_through(vm, tests):
    vm.put_folder("suite/tests", CHECKOUT / "tests", user="ana")
    # The suite's own conftest brings the emulators, which these tests do not use.
    options = "-q -rs --confcutdir tests/runner --import-mode importlib -k 'not abi-2'"
    done = vm.run(f"cd suite; /opt/houdi/bin/python -m pytest {options} {tests}", user="ana", timeout=3000)
    print(done.stdout)
    assert re.search(r"^\d+ passed(?:, \d+ (?:skipped|deselected))* in ", done.stdout, re.MULTILINE)
