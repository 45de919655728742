"""Servers to watch, which can be broken and mended; and letting a world's checks run."""

import json
import re
import socket
import ssl
import subprocess
import threading
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from houdi_common.limits import watches as limits


def checks(world, interval=60, *, chat=1):
    """What the chat is told over one interval, and the quick checks that confirm what it found."""
    waits = [interval, *[limits.RETRY_SECONDS] * (limits.FAILURES_TO_ALERT - 1)]
    return [reply for seconds in waits for reply in world.wait(seconds, chat=chat).replies]


def only(replies):
    assert len(replies) == 1, replies
    return replies[0]


def watch_id(heard):
    return re.search(r"Vigilancia `(\w+)`", heard.text)[1]


def path_in(heard):
    """Of the secret address that a reply gives."""
    return re.search(r"/(?:ping|webhook/alert)/\w+", heard.text)[0]


def call(world, path, body=None, **headers):
    """The status, and what the chat was told."""
    content = body if isinstance(body, bytes | None) else json.dumps(body).encode()
    status, _, _ = world.http("GET" if body is None else "POST", path, body=content or b"", headers=headers)
    world.settle()
    return status, world.heard().replies


@contextmanager
def running(*command):
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


class Site:
    """On loopback. While it is stopped it keeps its port bound, so that no other test's server can take it."""

    def __init__(self):
        self.status, self.text, self.headers, self.delay, self.tls, self.requests = 200, "Todo bien", {}, 0, None, 0
        self._holder = socket.socket()
        self._holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        self._holder.bind(("127.0.0.1", 0))
        self.port, self._server = self._holder.getsockname()[1], None
        self.address = f"127.0.0.1:{self.port}"
        self.url = f"http://{self.address}/"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        self._holder.close()

    def start(self):
        self._server = _Server(("127.0.0.1", self.port), _Handler)
        self._server.site = self
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        if self._server:
            self._server.shutdown()
            self._server.server_close()
        self._server = None

    def certify(self, folder, now, *, days_left, lifetime=90):
        key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=localhost")
        ends = datetime.fromtimestamp(now, UTC) + timedelta(days=days_left)
        builder = x509.CertificateBuilder(name, name, key.public_key(), 1, ends - timedelta(days=lifetime), ends)
        pem = serialization.Encoding.PEM
        secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        (folder / "site.pem").write_bytes(secret + builder.sign(key, hashes.SHA256()).public_bytes(pem))
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(folder / "site.pem")


class _Server(ThreadingHTTPServer):
    allow_reuse_port = True
    request_queue_size = 128

    def finish_request(self, request, address):
        with self.site.tls.wrap_socket(request, server_side=True) if self.site.tls else request as connection:
            super().finish_request(connection, address)

    def handle_error(self, *_):
        """A check that has seen enough hangs up."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server.site
        site.requests += 1
        time.sleep(site.delay)
        self.send_response(site.status)
        for name, value in site.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(site.text.encode())

    def log_message(self, *_):
        pass
