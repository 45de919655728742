import pytest

from tests.support.plugins import Unruly, install


@pytest.fixture
def server(world, tmp_path):
    """Installed as `uno`, with nothing in `readOnly`."""
    unruly = Unruly(tmp_path / "uno")
    install(world, uno=unruly.entry())
    return unruly
