"""What the gmail feature adds."""

from pathlib import Path

from houdi.actions.claim import NEAR, STATE, Claim, did, is_done
from houdi.actions.domain import Domain
from houdi.actions.feature import Feature, Tip
from houdi.features.gmail import doctor
from houdi.features.gmail.actions import account, drafts, lists, marks, reading, recipients, scheduling, sending
from houdi.features.gmail.conversation import CHOICE, DRAFT, MAIL, RECIPIENT
from houdi.features.gmail.sending import Doubt
from houdi.features.gmail.settings import GmailSettings
from houdi.roster.people import Role

_MAIL = r"\b(?:correos?|e?-?mails?)\b"
_SENT = Claim(
    (did("envi|mand|reenvi") + NEAR + _MAIL, rf"^\W*(?:\w+\W+){{0,2}}{_MAIL}{STATE} " + is_done("envi")),
    ("gmail", "schedule"),
    "no se envió ningún correo",
)
_GMAIL = Domain(
    "gmail",
    "Correo",
    words=r"correo|e-?mail|g?mail|bandeja|inbox|destinatario|contacto|borrador|remitente|me (?:escribi"
    r"|respondi)",
    corpus=Path(__file__).with_name("corpus.txt"),
    claims=[_SENT],
)
FEATURE = Feature(
    name="gmail",
    tips=[Tip("Correo", "¿tengo correos nuevos?", Role.ADMIN)],
    actions=[
        *account.ACTIONS,
        *drafts.ACTIONS,
        *lists.ACTIONS,
        *marks.ACTIONS,
        *reading.ACTIONS,
        *recipients.ACTIONS,
        *scheduling.ACTIONS,
        *sending.ACTIONS,
    ],
    domains=[_GMAIL],
    events={scheduling.AttachmentsKept: scheduling.release},
    lists=dict.fromkeys((MAIL, DRAFT, RECIPIENT, CHOICE), ("gmail",)),
    settings=[GmailSettings],
    doctor=[doctor.account],
    live_doctor=[doctor.mailbox],
    quoting_slots=[Doubt, lists.Paging],
    mentions=[recipients.mentions],
    schedules=[scheduling.instead_of],
)
