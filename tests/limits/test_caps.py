import subprocess
import sys

import pytest

from tests.limits import oversized


@pytest.mark.parametrize("parser", oversized.PARSERS)
@pytest.mark.slow
def test_the_worst_inputs_stay_under_a_cap_on_memory_and_time(parser):
    done = subprocess.run([sys.executable, oversized.__file__, parser], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:] or "it ran out of processor time"
