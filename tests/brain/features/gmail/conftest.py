import pytest

from tests.support.gmail import FakeGmail


@pytest.fixture
def gmail(world):
    with FakeGmail() as fake:
        world.configure(**fake.variables())
        yield fake
