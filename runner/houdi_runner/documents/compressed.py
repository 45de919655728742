"""Files that are one other file, compressed: rotated logs, mostly."""

import io
import re
import sys
from contextlib import suppress
from importlib import import_module

from houdi_common.limits import documents as limits
from houdi_runner.documents.parts import CORRUPT, TOO_BIG, Unreadable

_MODULES = {
    rb"\x1f\x8b": "gzip",
    rb"BZh[1-9]1AY": "bz2",
    rb"\xfd7zXZ\0": "lzma",
    rb"\x28\xb5\x2f\xfd": "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd",
}
_CUT_SHORT = "\n[El archivo comprimido se corta aquí: está incompleto.]".encode()


def expanded(data: bytes) -> bytes | None:
    """None if it is not compressed. Of a log that was cut short, as much as there is."""
    module = next((name for signature, name in _MODULES.items() if re.match(signature, data)), None)
    if module is None:
        return None
    content = io.BytesIO()
    with suppress(EOFError), import_module(module).open(io.BytesIO(data)) as file:
        while chunk := file.read1(1 << 16):
            content.write(chunk)
            if content.tell() > limits.EXPANDED_BYTES:
                raise Unreadable(TOO_BIG)
        return content.getvalue()
    if not content.tell():
        raise Unreadable(CORRUPT)
    return content.getvalue() + _CUT_SHORT
