"""What is known of each WhatsApp chat: how to address it, and whether its 24-hour window is open."""

from houdi.base.ids import digest
from houdi_common.ports import Key
from houdi_common.records import Record

WINDOW_SECONDS = 24 * 3600
TEMPLATE = "template"
"""In a reply's route: send it through the template."""


class Contact(Record):
    phone: str = ""
    """As Meta spelled it."""
    user: str = ""
    """The business-scoped user id, which is all there is of someone who hides their number."""
    number: str = ""
    """Ours, the one that they wrote to."""
    wrote_at: float = 0


class Spelling(Record):
    """The spelling of a number that Meta accepted after refusing its own."""

    phone: str


class KnownAs(Record):
    """The account of a user id, so that someone who starts hiding their number stays the same person."""

    account: str


def contact_key(chat: str) -> Key:
    return Key(f"contact#{chat}")


def spelling_key(chat: str) -> Key:
    return Key(f"contact#{chat}", "spelling")


def known_as_key(user: str) -> Key:
    return Key(f"whatsapp-user#{digest(user)}")
