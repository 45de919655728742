"""Meta's error codes, and what cures those that a person can cure."""

from houdi_common.text import shorten

WINDOW_CLOSED = 131047
UNPAID = 131042
NOT_ALLOWED_RECIPIENT = 131030
PASSING = {1: None, 2: None, 4: 60, 80007: 60, 130429: None, 131056: 6, 131000: None, 131016: None}
"""Errors that pass, and how long to wait where that is known."""
_CURES = {
    190: "el token venció; pon uno permanente en WHATSAPP_ACCESS_TOKEN",
    NOT_ALLOWED_RECIPIENT: "el número de prueba solo escribe a los destinatarios de WhatsApp → API Setup",
    UNPAID: "falta un medio de pago válido; agrégalo en WhatsApp Manager → Métodos de pago",
    132001: "no hay una plantilla aprobada con WHATSAPP_TEMPLATE_NAME y WHATSAPP_TEMPLATE_LANGUAGE",
}


def explained(code: int, message: str = "") -> str:
    return shorten(f"WhatsApp: error {code}, {_CURES.get(code, message)}".strip(", "), 200)
