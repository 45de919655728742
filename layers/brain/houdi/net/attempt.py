"""One HTTP attempt. Its failures say whether the request may have been carried out, so a retry can be judged safe.

httpx is imported on first use. Its own error texts are left out, since an address can hold a token.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from houdi_common.ports import Json

if TYPE_CHECKING:
    import httpx

_CONNECT_SECONDS = 5

logging.getLogger("httpx").setLevel(logging.WARNING)  # It logs each address, and Telegram's hold the token.


class Failed(Exception):
    """No answer came."""


class NotSent(Failed):
    """The request certainly did not arrive."""


class BadAddress(NotSent):
    pass


class BadCertificate(NotSent):
    pass


class Unknown(Failed):
    """The request may have been carried out."""


class TimedOut(Unknown):
    pass


@contextmanager
def attempting() -> Iterator[None]:
    import httpx

    try:
        yield
    except (httpx.InvalidURL, httpx.UnsupportedProtocol):
        raise BadAddress from None
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError) as error:
        raise (BadCertificate if "CERTIFICATE_VERIFY_FAILED" in str(error) else NotSent) from None
    except (httpx.TimeoutException, TimeoutError):
        raise TimedOut from None
    except httpx.HTTPError:
        raise Unknown from None


def timeout(seconds: float) -> "httpx.Timeout":
    import httpx

    return httpx.Timeout(seconds, connect=min(seconds, _CONNECT_SECONDS))


def request(client: "httpx.Client", method: str, url: str, seconds: float, **content: Any) -> "httpx.Response":
    with attempting():
        return client.request(method, url, timeout=timeout(seconds), **content)


def json_of(response: "httpx.Response") -> Json:
    """Empty unless the body is a JSON object."""
    try:
        return mapping(response.json())
    except ValueError:
        return {}


def mapping(value: object) -> Json:
    return value if isinstance(value, dict) else {}
