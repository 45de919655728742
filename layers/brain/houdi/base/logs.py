"""Logging. Lines carry ids, names and counts, and never a secret or anything that a person wrote."""

import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

_turn: ContextVar[str] = ContextVar("turn", default="-")


def _stamp(record: logging.LogRecord) -> bool:
    record.turn_id = _turn.get()
    return True


log = logging.getLogger("houdi")
log.addFilter(_stamp)


@contextmanager
def in_turn(turn: str) -> Iterator[None]:
    token = _turn.set(turn)
    try:
        yield
    finally:
        _turn.reset(token)


def fault(error: BaseException) -> str:
    """Where and of what kind. An exception's own text is left out, since it often quotes its input."""
    frames = traceback.extract_tb(error.__traceback__)[-5:]
    return f"{type(error).__name__} at " + " < ".join(f"{Path(f.filename).name}:{f.lineno}" for f in reversed(frames))
