import pytest

from tests.support.console import Browser
from tests.support.memory import MEMBER_ID, admit_member


@pytest.fixture
def owner(world):
    return Browser(world).sign_in()


@pytest.fixture
def member(world):
    admit_member(world)
    return Browser(world).sign_in(MEMBER_ID)
