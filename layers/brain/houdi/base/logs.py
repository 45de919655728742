"""Logging. Lines carry ids, names and counts, and never a secret or anything that a person wrote."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from houdi_common.causes import fault

__all__ = ["fault", "in_turn", "log"]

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
