import pytest

from houdi.channels.public_address import public_address
from houdi_common.settings import Settings

STACK = {"HOUDI_STACK": "houdi", "HOUDI_BRIDGE_URL": "https://api.example"}


@pytest.mark.parametrize(
    ("variables", "url", "only_here"),
    [
        ({}, "http://127.0.0.1:3210", True),
        ({"HOUDI_LOCAL_API_HOST": "::", "HOUDI_LOCAL_API_PORT": "80"}, "http://[::1]:80", True),
        ({"HOUDI_LOCAL_API_HOST": "192.168.1.5"}, "http://192.168.1.5:3210", False),
        (STACK, "https://api.example", False),
        (STACK | {"HOUDI_PUBLIC_URL": "https://houdi.example/casa/"}, "https://houdi.example/casa", False),
    ],
)
def test_links_start_with_the_most_public_address_known(variables, url, only_here):
    address = public_address(Settings(variables))
    assert (address.url, bool(address.caveat)) == (url, only_here)
