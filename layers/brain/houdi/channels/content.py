"""Wording shared by the channels for what a message shows. What cannot be read is named, never left out."""

from collections.abc import Iterable
from typing import Any

QUOTE_UNAVAILABLE = "(El mensaje citado no está disponible: no puedo ver qué dice.)"


def unread(what: str) -> str:
    return f"(Incluye algo que no puedo leer: {what}.)"


def place(latitude: object, longitude: object, *names: str) -> str:
    return " ".join(filter(None, [f"Ubicación: {latitude}, {longitude}", *names]))


def contact(*facts: str) -> str:
    return "Contacto: " + ", ".join(dict.fromkeys(filter(None, map(str.strip, facts))))


def lines(parts: Iterable[str]) -> str:
    return "\n".join(part.rstrip("\n") for part in parts if part.strip())


def item(label: str, text: str) -> str:
    """An entry of a list, with its later lines indented."""
    return f"{label} {text}".replace("\n", "\n  ")


def listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
