import pytest

from tests.support.watching import Site


@pytest.fixture
def site():
    with Site() as serving:
        yield serving
