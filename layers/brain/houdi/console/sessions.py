"""Sign-in links and sessions. Both are stored under a digest of their secret, and neither carries any rights."""

import secrets

from houdi.base.ids import digest, short_id
from houdi.base.services import Services
from houdi.base.transaction import Transaction
from houdi.chats import audit
from houdi.chats.feed import CONSOLE
from houdi.console.settings import ConsoleSettings
from houdi.roster import people
from houdi.roster.people import Admission, Person, Role, Sender
from houdi_common.limits import console as limits
from houdi_common.ports import Key
from houdi_common.records import Record
from houdi_common.settings import Settings

PARTITIONS = "console-"
"""Starts the partition of all that the console stores."""
SIGNING_IN = "console.sign_in"
"""Its name in the audit trail. It is no action, since nobody has been identified yet."""
_SESSIONS = f"{PARTITIONS}sessions"


class Link(Record):
    sender: Sender
    """The account that asked for it. Whoever signs in has whatever rights that account has at each request."""
    person: str
    later_in: str
    """The chat in which this person is told things, or empty if they have only the terminal."""
    since: float


class Session(Link):
    id: str
    digest: str
    device: str
    expires_at: float

    @property
    def key(self) -> Key:
        return Key(_SESSIONS, self.digest)


def issue(records: Transaction, link: Link) -> str:
    """Stages a link, and gives its secret."""
    secret = secrets.token_hex(20)
    records.put(_link_key(secret), link, expires_at=link.since + limits.LINK_SECONDS)
    return secret


def link_of(settings: Settings, records: Transaction, secret: str) -> Link | None:
    link = records.read(Link, _link_key(secret))
    return link if link and holder(settings, records, link) else None


def holder(settings: Settings, records: Transaction, link: Link) -> Person | None:
    """None once their access has ended, even if they have been let in again since."""
    person = people.identify(settings, records, link.sender)
    admissions = (records.read(Admission, key) for key in people.keys_of(link.sender))
    readmitted = any(admission and admission.since > link.since for admission in admissions)
    return person if person and person.id == link.person and person.role >= Role.MEMBER and not readmitted else None


def start(services: Services, link_secret: str, device: str) -> tuple[str, Session] | None:
    """Spends the link on a session, and gives its secret. Raises `Conflict` if someone else spent it meanwhile."""
    records, now, secret = Transaction(services.store), services.clock(), secrets.token_hex(32)
    if (link := link_of(services.settings, records, link_secret)) is None:
        return None
    session = Session(
        **{**dict(link), "since": now},
        id=short_id(4),
        digest=digest(secret),
        device=device,
        expires_at=now + services.settings(ConsoleSettings).houdi_console_session_hours * 3600,
    )
    for oldest in opened(records, link.person)[limits.SESSIONS_PER_PERSON - 1 :]:
        records.delete(oldest.key)
    records.delete(_link_key(link_secret))
    records.put(session.key, session, expires_at=session.expires_at)
    audit.stage(records, [_signed_in(session)])
    records.commit()
    return secret, session


def find(records: Transaction, secret: str) -> Session | None:
    return records.read(Session, Key(_SESSIONS, digest(secret)))


def opened(records: Transaction, person: str | None) -> list[Session]:
    """A person's, or with None everyone's, newest first."""
    found = (session for session in records.query(Session, _SESSIONS) if person in (None, session.person))
    return sorted(found, key=lambda session: session.since, reverse=True)


def visible_to(settings: Settings, records: Transaction, person: Person) -> list[Session]:
    """Those that still work: an admin sees everyone's, and anyone else their own."""
    found = opened(records, None if person.role >= Role.ADMIN else person.id)
    records.fetch({key for session in found for key in people.keys_of(session.sender)})
    return [session for session in found if holder(settings, records, session)]


def _link_key(secret: str) -> Key:
    return Key(f"{PARTITIONS}link#{digest(secret)}")


def _signed_in(session: Session) -> audit.AuditEntry:
    return audit.AuditEntry(
        at=session.since,
        what="done",
        person=session.person,
        account=session.sender.account,
        channel=CONSOLE,
        chat="",
        turn="",
        asked_by="command",
        action=SIGNING_IN,
        arguments="{}",
        profile="",
        host="",
        result=f"{session.id}, {session.device}",
    )
