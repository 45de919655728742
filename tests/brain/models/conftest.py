import pytest

from houdi import app
from houdi_common.settings import Settings
from tests.support.backends import OnSqlite
from tests.support.world import START


@pytest.fixture
def services_with(tmp_path):
    """For calling the gateway with no conversation around it."""
    backend = OnSqlite(tmp_path / "gateway")
    ports = backend.ports(lambda: START)
    yield lambda **variables: app.build(
        Settings({"HOUDI_TRANSIENT_RETRY_BASE_MS": "0", **variables}), ports, lambda: START
    )
    backend.close()
