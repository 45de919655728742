"""The single-use codes of `/pair`, which admits someone, and `/link`, which joins two accounts of one person."""

import re

from pydantic import Field

from houdi.base.errors import Refusal
from houdi.base.ids import digest, short_id
from houdi.base.markdown import code, plain
from houdi.base.services import Services
from houdi.chats.events import Notice, Reply
from houdi.chats.transaction import ChatTransaction
from houdi.roster import people
from houdi.roster.people import ADMISSIONS, OWNER, Admission, Person, Role, Sender, admission_key
from houdi_common.limits import channels as limits
from houdi_common.ports import Conflict, Key
from houdi_common.records import Record

ROLE_NAMES = {Role.GUEST: "invitado", Role.MEMBER: "miembro", Role.ADMIN: "administrador"}
TOO_MANY_TRIES = "Probaste demasiados códigos. Espera una hora."
_CODE_LENGTH = 8
_CODE = r"[`*\s]*([0-9][0-9a-z]{6}[a-z])[`*.\s]*"
_NOT_VALID = "Ese código no es válido, ya se usó o venció. Pide uno nuevo."


class Invitation(Record):
    role: Role | None
    """With None it links."""
    by: Sender
    chat: str


class Issued(Record):
    times: list[float] = Field(default_factory=list)


def code_in(text: str, *, stranger: bool) -> str | None:
    """A stranger can mean nothing else by `/pair` or `/link`, so a mistyped code counts, and so does a code alone."""
    command = r"[`\s]*(?:@\w+\s+)?/?(?:{})(?:@\w+)?\s"
    forms = [command.format("pair|link|start") + _CODE]
    forms += [_CODE, command.format("pair|link") + r"\W*(\w[\w-]*)\W*"] if stranger else []
    found = (re.fullmatch(form, text, re.IGNORECASE) for form in forms if len(text) < 100)
    return next((match[1].upper() for match in found if match), None)


def count_try(services: Services, who: str, most: int = limits.CODE_TRIES_PER_HOUR) -> bool:
    """False once the hour's tries are used up."""
    hour = int(services.clock() // 3600)
    key = Key(f"code-tries#{who}", str(hour))
    try:
        services.store.add(key, {"tries": 1}, ceiling=("tries", most), expires_at=(hour + 2) * 3600)
    except Conflict:
        return False
    return True


def issue(changes: ChatTransaction, person: Person, invitation: Invitation) -> str:
    now, key = changes.services.clock(), Key(f"codes-issued#{person.id}")
    lately = [at for at in (changes.read(Issued, key) or Issued()).times if at > now - 3600]
    if len(lately) >= limits.CODES_PER_HOUR:
        raise Refusal(f"Ya creaste {limits.CODES_PER_HOUR} códigos en la última hora. Espera un rato.")
    changes.put(key, Issued(times=[*lately, now]), expires_at=now + 3600)
    secret = short_id(_CODE_LENGTH)
    changes.put(_key(secret), invitation, expires_at=now + limits.CODE_SECONDS)
    return secret


def redeem(changes: ChatTransaction, sender: Sender, secret: str) -> str:
    """What to tell the sender. Raises `Refusal`, and then the code is not spent."""
    settings, invitation = changes.services.settings, changes.read(Invitation, _key(secret))
    host = people.identify(settings, changes, invitation.by) if invitation else None
    if invitation is None or host is None or (invitation.role and host.role < Role.ADMIN):
        raise Refusal(_NOT_VALID)
    comer = people.identify(settings, changes, sender)
    who = f"{plain(sender.name)} ({code(sender.account)})" if sender.name else code(sender.account)
    if invitation.role:
        _admit(changes, sender, comer, invitation.role)
        welcome = f"Listo, ya tienes acceso como {ROLE_NAMES[invitation.role]}. Con /help ves lo que puedo hacer."
        news = f"{who} entró como {ROLE_NAMES[invitation.role]}. Ves y quitas accesos con /users."
    else:
        _link(changes, invitation.by, host, sender, comer)
        welcome = f"Listo: esta cuenta y {code(invitation.by.account)} son ahora la misma persona."
        news = f"Vinculé {who} con tu cuenta. Si no fuiste tú, deshazlo con {code(f'/link remove {sender.account}')}."
    changes.delete(_key(secret))
    changes.post(invitation.chat, Notice(reply=Reply(text=news)))
    return welcome


def _admit(changes: ChatTransaction, sender: Sender, comer: Person | None, role: Role) -> None:
    if comer and comer.role >= role:
        raise Refusal(f"Ya tienes acceso como {ROLE_NAMES[comer.role]}. El código sigue sirviendo para otra persona.")
    admission = _admission(changes, sender)
    joined_to = admission.joined_to if comer else ""  # A link that had lapsed does not come back to life.
    changes.put(admission_key(sender.account), admission.model_copy(update={"role": role, "joined_to": joined_to}))


def _link(changes: ChatTransaction, anchor: Sender, host: Person, joiner: Sender, comer: Person | None) -> None:
    if comer and comer.id == host.id:
        raise Refusal("Esta cuenta ya es de esa misma persona. Envía el código desde la cuenta que quieres vincular.")
    if comer and comer.role > host.role:
        raise Refusal("Esta cuenta tiene más permisos que la otra. Crea el código aquí con /link y envíalo desde allá.")
    if comer and comer.id == OWNER:
        anchor, joiner = joiner, anchor  # The owner never becomes someone else.
    theirs, joining = _admission(changes, anchor), _admission(changes, joiner)
    root, old_root = theirs.joined_to or anchor.account, joining.joined_to or joiner.account
    family = {a.account: a for a in changes.query(Admission, ADMISSIONS) if old_root in (a.account, a.joined_to)}
    for admission in ((family if comer else {}) | {joiner.account: joining}).values():
        joined = admission.model_copy(update={"joined_to": root, "role": theirs.role})
        changes.put(admission_key(admission.account), joined)


def _admission(changes: ChatTransaction, sender: Sender) -> Admission:
    stored = changes.read(Admission, admission_key(sender.account))
    return stored or Admission(account=sender.account, name=sender.name, since=changes.services.clock())


def _key(secret: str) -> Key:
    return Key(f"invitation#{digest(secret.upper())}")
