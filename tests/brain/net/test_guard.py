"""Nothing here opens a socket: the resolver and the transport are stand-ins."""

import gzip
import itertools

import httpx
import pytest

from houdi.base.errors import Refusal
from houdi.features.web.fetch import Fetcher
from houdi.features.web.settings import WebSettings

PUBLIC = "93.184.216.34"
PRIVATE = (
    "127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.64.0.1 0.0.0.0 224.0.0.1 192.0.0.8 "
    "::1 :: fe80::1 fd00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1::"
)


class Network:
    def __init__(self, *answers, names=None, **settings):
        self.requests, self.lookups, self._answers = [], [], itertools.cycle(answers or [answer(b"hola")])
        self._names = names or {}
        self.fetch = Fetcher(WebSettings(**settings), 5_000, self._resolve, httpx.MockTransport(self._send)).fetch

    def _resolve(self, host, port):
        self.lookups.append(host)
        return self._names.get(host, [PUBLIC])

    def _send(self, request):
        self.requests.append(request)
        return next(self._answers)()


def answer(body=b"", status=200, **headers):
    headers = {"content-type": "text/html", **{name.replace("_", "-"): value for name, value in headers.items()}}
    return lambda: httpx.Response(status, headers=headers, content=iter([body]) if isinstance(body, bytes) else body)


@pytest.mark.parametrize("address", PRIVATE.split())
def test_a_private_address_is_refused_however_it_is_reached(address):
    literal = f"http://[{address}]/" if ":" in address else f"http://{address}/"
    names = {"dentro.example": [address], "mixto.example": [PUBLIC, address]}
    for target in (literal, "http://dentro.example/", "https://mixto.example/"):
        network = Network(answer(status=302, location=target), names=names)
        for url in (target, "https://fuera.example/"):
            with pytest.raises(Refusal, match="privada o local"):
                network.fetch(url)
        assert [request.headers["host"] for request in network.requests] == ["fuera.example"]


def test_the_connection_goes_to_the_address_that_was_checked_under_the_name_that_was_asked_for():
    network = Network()

    assert network.fetch("https://ñandú.example:8443/a?b=1").body == b"hola"

    (request,) = network.requests
    assert str(request.url) == f"https://{PUBLIC}:8443/a?b=1"
    assert network.lookups == [request.extensions["sni_hostname"]] == ["xn--and-6ma2c.example"]
    assert request.headers["host"] == "xn--and-6ma2c.example:8443"


def test_the_owner_can_allow_one_host_and_port_and_no_other():
    names = {"wiki.interna": ["10.0.0.5"], "otra.interna": ["10.0.0.5"]}
    network = Network(names=names, web_allowed_private_hosts="Wiki.interna:8080")
    assert network.fetch("http://wiki.interna:8080/").body == b"hola"
    for url in ("http://wiki.interna/", "http://otra.interna:8080/"):
        with pytest.raises(Refusal, match="privada"):
            network.fetch(url)


@pytest.mark.parametrize(
    "url",
    ["file:///etc/hostname", "ftp://a.example/", "http://", "http://ana:clave@a.example/", "http://a.example:99999/"],
)
def test_only_plain_web_addresses_are_opened_also_by_redirect(url):
    network = Network(answer(status=301, location=url))
    with pytest.raises(Refusal, match=r"dirección web|contraseña"):
        network.fetch(url)
    assert network.requests == []
    if url != "http://":
        with pytest.raises(Refusal, match=r"dirección web|contraseña"):
            network.fetch("https://fuera.example/")


def test_redirects_are_followed_by_name_and_not_for_ever():
    network = Network(answer(status=302, location="../b"), answer(b"fin"))
    assert network.fetch("https://a.example/x/y/z").url == "https://a.example/x/b"
    with pytest.raises(Refusal, match="redirige más de 5"):
        Network(answer(status=302, location="/otra")).fetch("https://a.example/")


def test_size_is_capped_after_decompression():
    bomb = gzip.compress(b"a" * 20_000_000)
    fetched = Network(answer(bomb, content_encoding="gzip"), web_fetch_max_bytes=1000).fetch("https://a.example/")
    assert (fetched.body, fetched.cut) == (b"a" * 1000, True)
    with pytest.raises(Refusal, match="el límite es 5 kB"):
        Network(answer(bomb, content_encoding="gzip", content_type="application/pdf")).fetch("https://a.example/")


def test_a_body_that_never_ends_is_given_up_on():
    network = Network(answer(itertools.repeat(b" ")), web_fetch_timeout_ms=50, web_fetch_max_bytes=10**12)
    with pytest.raises(Refusal, match="no respondió a tiempo"):
        network.fetch("https://a.example/")


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (answer(status=401), "iniciar sesión"),
        (answer(status=404), "no existe"),
        (answer(status=429), "limitando"),
        (answer(status=500), "fallando"),
        (answer(content_type="video/mp4"), "video/mp4"),
        (answer(b"no es gzip", content_encoding="gzip"), "comprimida"),
    ],
)
def test_what_cannot_be_read_is_explained(given, cause):
    with pytest.raises(Refusal, match=cause):
        Network(given).fetch("https://a.example/")


def test_a_name_that_does_not_resolve_is_explained():
    with pytest.raises(Refusal, match="No encuentro el sitio"):
        Network(names={"a.example": []}).fetch("https://a.example/")
