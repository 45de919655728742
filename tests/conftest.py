import ipaddress
import os
import sys

import pytest
from hypothesis import HealthCheck, settings

from houdi_cli.dev.emulator import moto_server
from houdi_common.aws.clients import Clients
from houdi_common.settings import Settings

pytest.register_assert_rewrite("tests.support")

from tests.support import specs  # noqa: E402
from tests.support.backends import OnMoto, OnSqlite  # noqa: E402
from tests.support.models import FakeModels  # noqa: E402
from tests.support.processes import Houdi  # noqa: E402
from tests.support.world import World  # noqa: E402

# The SDKs read the environment by themselves, and nothing of the developer's own may reach a test.
for name in [
    name for name in os.environ if name.startswith(("ANTHROPIC_", "OPENAI_", "GEMINI_", "GOOGLE_", "AWS_", "HOUDI_"))
]:
    del os.environ[name]
os.environ |= {
    "AWS_ACCESS_KEY_ID": "testing",
    "AWS_SECRET_ACCESS_KEY": "testing",
    "AWS_EC2_METADATA_DISABLED": "true",
    "SAM_CLI_TELEMETRY": "0",
}
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def _loopback_only(event, arguments):
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    host = host.decode() if isinstance(host, bytes) else host
    try:
        allowed = host in (None, "localhost") or ipaddress.ip_address(host).is_loopback
    except ValueError:
        allowed = False
    if not allowed:
        pytest.fail(f"a test tried to reach {host}")


sys.addaudithook(_loopback_only)


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="run every test, the slow ones too, on both backends")


def pytest_collection_modifyitems(config, items):
    """On moto a test takes six to eleven times as long, so only those marked `both_backends` go there by default."""

    def is_left_out(item):
        on_moto = hasattr(item, "callspec") and item.callspec.params.get("backend") == "moto"
        is_slow = item.get_closest_marker("slow") and config.getoption("markexpr") != "slow"
        return is_slow or (on_moto and not item.get_closest_marker("both_backends"))

    if config.getoption("all"):
        return
    config.hook.pytest_deselected(items=list(filter(is_left_out, items)))
    items[:] = [item for item in items if not is_left_out(item)]


def pytest_terminal_summary(terminalreporter):
    if specs.FOLDER is None:
        terminalreporter.write_line("SERVICE_SPECS_DIR is not set: the fakes checked no request against a schema.")


@pytest.fixture(scope="session")
def moto():
    with moto_server() as account:
        yield account, Clients(Settings(account))


@pytest.fixture(params=["sqlite", "moto"])
def backend(request, tmp_path):
    opened = OnSqlite(tmp_path / "home") if request.param == "sqlite" else OnMoto(*request.getfixturevalue("moto"))
    yield opened
    opened.close()


@pytest.fixture
def model():
    with FakeModels() as fake:
        yield fake


@pytest.fixture
def world(backend, model, tmp_path):
    opened = World(backend, tmp_path, model)
    yield opened
    opened.close()
    assert model.script == [], "the model was never asked for these"


@pytest.fixture
def houdi(model, tmp_path):
    command = Houdi(tmp_path, model)
    yield command
    command.close()
