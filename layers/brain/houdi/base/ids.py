"""Identifiers."""

import hashlib
import json
import secrets

_READABLE = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"


def short_id(length: int) -> str:
    """Easy to read out and type. It starts with a digit, so it is never a word, and ends in a letter."""
    middle = "".join(secrets.choice(_READABLE) for _ in range(length - 2))
    return secrets.choice(_READABLE[:8]) + middle + secrets.choice(_READABLE[8:])


def digest(*parts: object) -> str:
    """The same for the same JSON values, in every process and release."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def shard(name: str, shards: int) -> int:
    return int(digest(name), 16) % shards
