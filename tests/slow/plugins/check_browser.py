"""The manual's example: Playwright's server, with the system's Chromium, logs in to a local page."""

import io
import json
import shutil
from urllib.parse import parse_qs

import psutil
import pytest
from PIL import Image

from tests.support.http import FakeServer, Response
from tests.support.plugins import approved, for_node, install, is_alive
from tests.support.waiting import eventually

FORM = b"<form method=post><input name=user aria-label=Usuario><input name=password type=password></form>"
PANEL = b"<body style='background: rgb(0, 128, 0)'><h1>Hola, Ana</h1>"


class Site(FakeServer):
    def respond(self, request):
        html = {"Content-Type": "text/html"}
        if parse_qs(request.body.decode()) == {"user": ["ana"], "password": ["de-prueba"]}:
            return Response(b"", 303, {"Location": "/", "Set-Cookie": "sesion=1"})
        page = (
            PANEL if "sesion=1" in request.headers.get("cookie", "") else FORM.replace(b"</form>", b"<button></form>")
        )
        return Response(page, headers=html)


@pytest.mark.both_backends
def test_it_logs_in_and_the_screenshot_reaches_the_chat(world):
    def call(tool, **arguments):
        return approved(world, f"/mcp call navegador browser_{tool} {json.dumps(arguments)}")

    with Site() as site:
        # Every request but those to loopback goes to a proxy that is the test's own site.
        options = ["--headless", "--isolated", "--no-sandbox", "--proxy-server", site.url]
        entry = for_node("playwright-mcp", *options, "--executable-path", shutil.which("chromium"))
        install(world, navegador={**entry, "readOnly": ["browser_snapshot", "browser_take_screenshot"]})
        call("navigate", url=site.url)
        assert "Usuario" in world.send("/mcp call navegador browser_snapshot")
        call("type", target="[name=user]", text="ana")
        call("type", target="[name=password]", text="de-prueba", submit=True)
        assert "Hola, Ana" in world.send("/mcp call navegador browser_snapshot")
        heard = world.send("/mcp call navegador browser_take_screenshot")
        assert list(heard.files) == ["browser_take_screenshot.png"], heard.text
        (picture,) = heard.files.values()
        assert Image.open(io.BytesIO(picture)).convert("RGB").getpixel((600, 400)) == (0, 128, 0)

        browser = [child.pid for child in psutil.Process().children(recursive=True) if "chrom" in child.name()]
        assert browser
        world.send("/panic on")
        eventually(lambda: not any(map(is_alive, browser)))
