"""What a command printed, as text that may leave the host."""

import re
import time
from collections.abc import Callable

from houdi_common.decoding import decode, without_holes
from houdi_common.limits import host as limits
from houdi_common.settings import Settings
from houdi_common.text import size_in_words

_TERMINAL_CODES = re.compile(rb"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]{0,2000}(?:\x07|\x1b\\))")
_BINARY = re.compile(rb"[\x00-\x06\x0e-\x1a\x1c-\x1f]")
_MASKED_BYTES = 30_000
"""Of a running plan's output. Far more than is shown, so that a key is still known by its first line."""
_SLOWEST_SECONDS = 60


def shown(settings: Settings, raw: bytes, *, masked: bool) -> str:
    """Houdi's own secrets are always hidden. With `masked`, so is whatever looks like anyone's."""
    text = settings.mask(_as_text(raw))
    if masked:
        from houdi_runner import masking

        return masking.mask(text)
    return text


def _as_text(raw: bytes) -> str:
    text = decode(_TERMINAL_CODES.sub(b"", without_holes(raw))).text
    sample = (text[:8000] + text[-8000:]).encode()
    if len(_BINARY.findall(sample)) > len(sample) / 25 or b"\0\0" in sample:
        return f"(salida binaria de {size_in_words(len(raw))}; no se muestra. Usa file, strings u od para examinarla)"
    if "\r" in text:  # Of a line that a progress bar redraws, the last.
        text = "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n"))
    return text.replace("\0", " ")


class Live:
    """Passes on the end of a running plan's output, ever less often. A quick plan has ended before the first time."""

    def __init__(self, settings: Settings, send: Callable[[str], None], *, masked: bool) -> None:
        self._settings, self._send, self._masked = settings, send, masked
        self._started = time.monotonic()
        self._due = self._started + limits.LIVE_SECONDS / 2
        self._tail, self._sent = b"", ""

    def __call__(self, chunk: bytes) -> None:
        self._tail = (self._tail + chunk)[-_MASKED_BYTES:]
        if (now := time.monotonic()) < self._due:
            return
        # The last word is held back: half of a secret could not be recognised.
        whole_words = self._tail[: max(map(self._tail.rfind, (b" ", b"\n", b"\r"))) + 1]
        text = shown(self._settings, whole_words, masked=self._masked)
        if len(text) > limits.LIVE_CHARS:
            text = text[-limits.LIVE_CHARS :].split("\n", 1)[-1]
        self._due = now + min(max(limits.LIVE_SECONDS, (now - self._started) / 20), _SLOWEST_SECONDS)
        if text.strip() and text != self._sent:
            self._sent = text
            self._send(text)
