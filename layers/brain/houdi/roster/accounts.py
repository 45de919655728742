"""How accounts are spelled. An account is `channel:id`, and its id is one that cannot change hands."""

import re

_WHATSAPP_USER = re.compile(r"[A-Z]{2}\.(?:ENT\.)?[A-Za-z0-9]{1,128}")
_SLACK_USER = re.compile(r"[UW][A-Z0-9_]+")
_MOBILE_DIGIT = {"54": "9", "52": "1"}
"""Argentina and Mexico write a mobile number with or without this digit after the country code."""
CHANNEL_NAMES = {"telegram": "Telegram", "whatsapp": "WhatsApp", "slack": "Slack", "cli": "la terminal"}


def is_phone(id_: str) -> bool:
    return bool(re.fullmatch(r"[0-9]{6,15}", id_))


def other_spelling(phone: str) -> str | None:
    country, rest = phone[:2], phone[2:]
    if (digit := _MOBILE_DIGIT.get(country)) is None:
        return None
    if len(rest) == 10:
        return country + digit + rest
    return country + rest[1:] if len(rest) == 11 and rest[0] == digit else None


def whatsapp_id(typed: str) -> str:
    """A user id as it is, or a number as WhatsApp reports it. Raises `ValueError`."""
    if _WHATSAPP_USER.fullmatch(typed):
        return typed
    # A number copied from a contact card brings direction marks and odd hyphens with it.
    phone = re.sub(r"[\s+().\-\u2010-\u2015\u200e\u200f\u202a-\u202e]", "", typed).removeprefix("00")
    if not is_phone(phone):
        raise ValueError("lleva números con código de país, como +5491122334455, separados por comas")
    return max(phone, other_spelling(phone) or "", key=len)


def telegram_id(typed: str) -> str:
    if not re.fullmatch(r"[0-9]+", typed):
        raise ValueError("lleva ids numéricos; un @usuario puede cambiar de dueño")
    return typed


def slack_id(typed: str) -> str:
    if typed.islower() or not _SLACK_USER.fullmatch(typed):
        raise ValueError("lleva ids de miembro, como U012ABCDEF; un @usuario puede cambiar de dueño")
    return typed


_SPELLINGS = {"telegram": telegram_id, "whatsapp": whatsapp_id, "slack": slack_id}


def account(typed: str) -> str:
    """With no channel, digits are Telegram's, a number with `+` is WhatsApp's and `U…` is Slack's."""
    channel, _, id_ = (part.strip() for part in typed.rpartition(":"))
    channel = channel.lower() or ("telegram" if id_.isdecimal() else "whatsapp" if id_.startswith("+") else "slack")
    try:
        return f"{channel}:{_SPELLINGS[channel](id_)}"
    except (KeyError, ValueError):
        raise ValueError(
            "debe ser una cuenta como telegram:123456, whatsapp:+5491122334455 o slack:U012ABCDEF"
        ) from None
