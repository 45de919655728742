"""What every way of sending shares: the preview, the question about an ambiguous name, and the one attempt."""

from collections.abc import Callable
from typing import NoReturn, TypeVar

from houdi.actions.action import Done, Prepared
from houdi.actions.choosing import Ambiguous, Choice
from houdi.actions.context import Context
from houdi.actions.listing import Listing
from houdi.base.markdown import code, plain
from houdi.chats.chat import Slot
from houdi.chats.events import Invocation
from houdi.chats.risk import Risk
from houdi.features.gmail.addresses import Addressee
from houdi.features.gmail.composing import Outgoing
from houdi.features.gmail.conversation import CHOICE, gmail_of
from houdi.features.gmail.letter import Letter, as_mime
from houdi.features.gmail.recipients import SeveralMatch
from houdi_common.records import Record

A = TypeVar("A", bound=Outgoing)

MAYBE_SENT = (
    "No sé si el correo salió: Gmail no confirmó el envío. No lo reintento, para no duplicarlo. "
    "Revisa los enviados con `/gmail list in:sent` antes de pedirlo de nuevo."
)


class Accepted(Record):
    """What Gmail made of a message or a draft."""

    id: str


class Doubt(Slot):
    """A request that waits to learn whom a name meant."""

    NAME = "gmail-doubt"

    request: Invocation
    name: str
    candidates: list[Addressee]


def intent(ctx: Context, args: A, compose: Callable[[Context, A], Letter], title: str) -> Prepared[A]:
    try:
        letter = compose(ctx, args)
    except SeveralMatch as ambiguous:
        if ctx.call.asked_by not in ("command", "router"):
            raise
        asking = args.model_copy(update={"letter": None, "doubt": (ambiguous.name, ambiguous.candidates)})
        return Prepared(asking, str(ambiguous), risk=Risk.READ)
    resolved = args.model_copy(update={"letter": letter, "doubt": None, "body": ""})
    return Prepared(resolved, f"{title}\n\n{letter.preview}", summary=letter.summary)


def ask_whom(ctx: Context, args: Outgoing) -> NoReturn:
    assert args.doubt is not None
    name, candidates = args.doubt
    request = Invocation(action=ctx.call.action, args=args.model_dump(mode="json", exclude={"doubt"}))
    emails = [each.email for each in candidates]
    shown = Listing(kind=CHOICE, items=emails, person=ctx.person.id, at=ctx.now)
    choices = [
        Choice(each.email, f"/gmail choose {each.email}", each.name, f"{plain(each.name)}: {code(each.email)}")
        for each in candidates
    ]
    doubt = Doubt(request=request, name=name, candidates=candidates)
    raise Ambiguous(ctx, f"Tengo varios destinatarios para «{plain(name)}».", choices, [doubt, shown])


def send(ctx: Context, letter: Letter, *, quotes: bool = False) -> Done:
    def attempt() -> Accepted:
        raw = as_mime(letter, ctx.services.blobs, gmail_of(ctx).sender())
        answer = gmail_of(ctx).submit("messages/send", raw, thread=letter.thread, if_unknown=MAYBE_SENT)
        return Accepted(id=answer.get("id", ""))

    sent = ctx.once(Accepted, attempt, if_unknown=MAYBE_SENT)
    return sent_receipt(", ".join(each.email for each in letter.to), letter.subject, sent, quotes=quotes)


def sent_receipt(to: str, subject: str, sent: Accepted, *, quotes: bool) -> Done:
    """`quotes` says that the subject or the names were read from a message, rather than typed here."""
    title = f"«{plain(subject)}»" if subject else "sin asunto"
    text = f"Correo enviado a {plain(to)}: {title}. Id: {code(sent.id)}."
    return Done(text, content="outside" if quotes else None, audit=sent.id)
