"""The quick suite's tests of confinement, on Debian 12's kernel. Its Landlock cannot guard truncation or sockets."""

import re

from tests.slow.vm.disks import CHECKOUT

_TESTS = ["tests/runner/test_confinement.py", "tests/runner/looks/test_confinement.py"]


def test_the_kernel_has_landlock_abi_2(vm):
    asked = vm.run("/opt/houdi/bin/python -c 'from houdi_runner.sandbox import landlock; print(landlock.version())'")
    assert asked.stdout == "2\n"


def test_nothing_gets_through(vm):
    vm.put_folder("suite/tests", CHECKOUT / "tests", user="ana")
    # The suite's own conftest brings the emulators, which these tests do not use.
    options = "-q -rs --confcutdir tests/runner --import-mode importlib -k 'not abi-2'"
    done = vm.run(f"cd suite; /opt/houdi/bin/python -m pytest {options} {' '.join(_TESTS)}", user="ana", timeout=3000)
    print(done.stdout)
    assert re.search(r"^\d+ passed, \d+ deselected in ", done.stdout, re.MULTILINE)
