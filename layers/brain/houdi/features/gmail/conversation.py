"""Gmail within a chat: what "el 2" or "ese" names, and how a message is shown."""

import re
from datetime import datetime

from houdi.actions import listing
from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.base.markdown import code, plain
from houdi.features.gmail import mailbox, recipients
from houdi.features.gmail.api import Gmail
from houdi.features.gmail.mail import Mail
from houdi.features.gmail.settings import GmailSettings
from houdi_common.limits import gmail as limits
from houdi_common.text import fold, shorten, size_in_words

MAIL, DRAFT, RECIPIENT, CHOICE = "mail", "draft", "recipient", "addressee"
"""Kinds of listing and focus."""
NEWEST, EVERY = "ultimo", "todos"
"""References to the newest message of the inbox, and to all of the last list."""
HEADERS_ONLY = (
    "_El permiso de Gmail solo alcanza a los metadatos: falta el contenido. Amplíalo con `houdi gmail login`._"
)


def gmail_of(ctx: Context) -> Gmail:
    return ctx.services.shared(Gmail)


def page_size(ctx: Context, limit: int | None) -> int:
    return limit or min(ctx.settings(GmailSettings).gmail_max_results, limits.LISTED_MAILS)


def identify(ctx: Context, kind: str, reference: str) -> str:
    """The id that `reference` gives: itself, a number of the last list, `NEWEST`, or if empty, what was just shown."""
    noun, command = ("borrador", "`/gmail draft list`") if kind == DRAFT else ("correo", "`/gmail list`")
    reference = reference.strip("`# ")
    if not reference:
        if (focus := listing.focus(ctx)) and focus.kind == kind:
            return focus.item
        raise Refusal(f"No sé a qué {noun} te refieres. Dime su número en {command}.")
    if kind == MAIL and fold(reference) in (NEWEST, "last"):
        if newest := mailbox.newest(gmail_of(ctx)):
            return newest
        raise Refusal("No hay correos en tu bandeja de entrada.")
    if picked := listing.pick(ctx, kind, reference):
        return picked
    if reference.isdecimal() and len(reference) <= 4:
        raise Refusal(f"No tengo una lista reciente donde buscar el {noun} {reference}. Pídela con {command}.")
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,100}", reference):
        raise Refusal(f"{code(shorten(reference, 60))} no es un id de {noun} ni un número de {command}.")
    return reference


def show_list(ctx: Context, kind: str, items: list[str]) -> None:
    """After a list, "borralo" must not reach something shown before it."""
    listing.show(ctx, kind, items)
    if len(items) == 1:
        listing.focus_on(ctx, kind, items[0])
    else:
        ctx.chat.clear(listing.Focus)


def date_of(ctx: Context, mail: Mail) -> str:
    return f"{datetime.fromtimestamp(mail.at, ctx.zone):%d/%m/%Y %H:%M}"


def title_of(mail: Mail) -> str:
    return plain(shorten(mail.subject, 150)) or "(sin asunto)"


def row(ctx: Context, number: int, id_: str, mail: Mail) -> str:
    outgoing = bool({"SENT", "DRAFT"} & set(mail.labels)) and "INBOX" not in mail.labels
    who = f"Para {mail.named('to') or '(nadie)'}" if outgoing else mail.named("from")
    facts = " · ".join([plain(shorten(who, 120)), date_of(ctx, mail), *_marks(mail), code(id_)])
    lines = [f"{number}. **{title_of(mail)}**", facts, plain(shorten(mail.snippet, 120))]
    return ("\n" + " " * len(f"{number}. ")).join(filter(None, lines))


def heading(ctx: Context, mail: Mail) -> str:
    people = {"De": "from", "Para": "to", "Cc": "cc", "Cco": "bcc"}
    lines = [f"{label}: {plain(shorten(mail.named(name), 600))}" for label, name in people.items() if mail.header(name)]
    lines.append(" · ".join([f"Fecha: {date_of(ctx, mail)}", *_marks(mail)]))
    if attachments := mail.attachments:
        lines.append("Adjuntos: " + ", ".join(f"{code(a.name)} ({size_in_words(a.size)})" for a in attachments[:50]))
    return "\n".join(lines)


def as_text(body: str) -> str:
    """Indented lines would become code blocks, where the escapes show."""
    return plain(re.sub(r"(?m)^[ \t]+", "", body)) or "_(Sin texto.)_"


def _marks(mail: Mail) -> list[str]:
    words = {"UNREAD": "no leído", "STARRED": "destacado", "TRASH": "en la papelera"}
    return [word for label, word in words.items() if label in mail.labels]


def from_sender(ctx: Context, sender: str) -> str:
    """A search term for a name or an address. A name that is not one saved recipient's is left for Gmail to match."""
    if not sender:
        return ""
    if fold(sender).startswith("mi "):
        return f"from:{recipients.find(recipients.saved(ctx.step, ctx.person.id), sender).email}"
    known = recipients.matching(recipients.saved(ctx.step, ctx.person.id), sender)
    who = known[0].email if len(known) == 1 else " ".join(re.sub(r'["<>(){}]', " ", sender).split())
    return f'from:"{who}"' if " " in who else f"from:{who}"
