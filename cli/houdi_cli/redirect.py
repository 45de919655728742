"""Where an OAuth consent comes back: a loopback port, or the terminal, if the browser is on another machine."""

import os
import queue
import select
import sys
import threading
import time
import webbrowser
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self

import click

HOW_TO_PASTE = (
    "Si el navegador está en otro equipo, terminará en una página que no carga: copia su dirección y pégala aquí."
)
_THANKS = "Ya puedes cerrar esta pestaña y volver a la terminal."
_LOOK_SECONDS = 0.05


class Redirect:
    def __init__(self, port: int = 0) -> None:
        """Raises `OSError` if it cannot listen."""
        self._answers: queue.Queue[str] = queue.Queue()
        self._is_answer: Callable[[str], object] = lambda address: False
        take = self._take

        class Page(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                taken = take(self.path)
                page = _THANKS if taken else "No esperaba esta dirección."
                self.send_response(200 if taken else 400)
                self.send_header("Content-Type", "text/plain; charset=utf-8")
                self.send_header("Content-Length", str(len(page.encode())))
                self.end_headers()
                self.wfile.write(page.encode())

            def log_message(self, format: str, *args: object) -> None:
                """The address holds the code."""

        self._server = ThreadingHTTPServer(("127.0.0.1", port), Page)
        self.origin = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(_LOOK_SECONDS,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def ask(
        self, instructions: str, is_answer: Callable[[str], object], *, seconds: float, opening: str | None
    ) -> str | None:
        """The first address, or path, that `is_answer`; None if none comes in time. A browser is sent to `opening`."""
        self._is_answer, give_up = is_answer, time.monotonic() + seconds
        click.echo(instructions, err=True)
        # With no display, `webbrowser` would start a text browser over this terminal.
        if opening and (sys.platform == "darwin" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"}):
            threading.Thread(target=webbrowser.open, args=(opening,), daemon=True).start()
        with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as terminal:
            typed = [terminal]
            while self._answers.empty() and time.monotonic() < give_up:
                if not select.select(typed, [], [], _LOOK_SECONDS)[0]:
                    continue
                if not (line := terminal.readline()):
                    typed = []
                elif line.strip() and not self._take(line.decode(errors="replace").strip()):
                    click.echo("Esa no es la dirección. Pega entera la que empieza con http://127.0.0.1.", err=True)
        return None if self._answers.empty() else self._answers.get()

    def _take(self, address: str) -> bool:
        if taken := bool(self._is_answer(address)):
            self._answers.put(address)
        return taken
