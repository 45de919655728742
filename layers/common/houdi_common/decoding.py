"""Text from bytes."""

import re
from typing import NamedTuple

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_WINDOWS = ("cp1252",)
SPREADSHEET_PAGES = (*_WINDOWS, "cp850", "mac_roman")
"""Windows, DOS and the old Mac: Excel still saves CSV in all three. Each page added makes short text a worse guess."""
_MEANS_WINDOWS = ("ascii", "iso8859-1", *_UNICODE)
"""What is declared as one of these, and is not Unicode, is in practice Windows-1252."""
_SHORTEST_HOLE = 8
_DECLARATION = re.compile(rb"""(?i)<(?:meta|\?xml)\b[^>]{0,500}?(?:charset|encoding)\s*=\s*["']?\s*([\w-]+)""")


class Decoded(NamedTuple):
    text: str
    encoding: str


def decode(data: bytes, declared: str | None = None, pages: tuple[str, ...] = _WINDOWS) -> Decoded:
    """Unicode stays a candidate whatever was `declared`, since mail is often transcoded and not relabelled."""
    import chardet.registry

    named = chardet.registry.lookup_encoding(declared or "")
    pages = pages if named is None else _WINDOWS if named in _MEANS_WINDOWS else (named,)
    found = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=(*_UNICODE, *pages), no_match_encoding=pages[0]
    )
    encoding = found["encoding"] or "utf-8"
    return Decoded(data.decode(encoding, "replace"), encoding)


def without_holes(data: bytes) -> bytes:
    """A log without the runs of NUL that `copytruncate` or a power cut leave. What has NULs all over is unchanged."""
    if b"\0" * _SHORTEST_HOLE not in data:
        return data
    rest = re.sub(b"\0{%d,}" % _SHORTEST_HOLE, b"\n", data.strip(b"\0"))
    return rest if rest and rest.count(0) <= 2 else data


def declared_in_markup(data: bytes) -> str | None:
    match = _DECLARATION.search(data[:200_000])
    return match[1].decode() if match else None
