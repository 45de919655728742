"""Joins standard input and output to the loopback port written in the file `argv[1]`. qemu runs one per connection."""

import socket
import sys
import threading
from contextlib import suppress
from pathlib import Path


def pump(source, sink):
    with suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_WR)


if __name__ == "__main__":
    guest = socket.socket(fileno=0)
    server = socket.create_connection(("127.0.0.1", int(Path(sys.argv[1]).read_text())))
    threading.Thread(target=pump, args=(guest, server), daemon=True).start()
    pump(server, guest)
