"""From what someone asked for to a `Letter`: names, workspace files, and the message answered or forwarded.

What depends on the moment ("el 2", the words as typed) is first settled in the arguments themselves, because they are
composed again if a name has to be asked about.
"""

import re
import unicodedata
from pathlib import PurePosixPath
from typing import Annotated

from pydantic import BeforeValidator, Field
from pydantic.json_schema import SkipJsonSchema

from houdi.actions.action import Arguments
from houdi.actions.context import Context
from houdi.actions.slash import unquote
from houdi.base.errors import Refusal
from houdi.base.markdown import code
from houdi.features.gmail import mailbox, recipients
from houdi.features.gmail.addresses import Addressee, checked, one_line, printable
from houdi.features.gmail.conversation import MAIL, date_of, gmail_of, identify
from houdi.features.gmail.letter import Attachment, Letter, snapshot
from houdi.features.gmail.mail import Mail
from houdi_common.jobs import is_file_of
from houdi_common.limits import gmail as limits
from houdi_common.ports import TooLarge
from houdi_common.text import shorten, size_in_words
from houdi_common.work.workspace import Upload

_MYSELF = ("mi", "yo", "mi mismo", "mi misma", "mi correo", "mi mail")
_MESSAGE_ID = re.compile(r"<[!-;=?-~]{1,800}>")
_REFERENCES = 20
_TOO_HEAVY = f"Los adjuntos superan el límite de {size_in_words(limits.MAIL_ATTACHMENT_BYTES)} de Gmail."


def joined(given: object) -> object:
    return ", ".join(map(str, given)) if isinstance(given, list) else given


def _paths(given: object) -> object:
    return [unquote(path.strip()) for path in given.split(",") if path.strip()] if isinstance(given, str) else given


People = Annotated[str, BeforeValidator(joined), Field(max_length=8_000)]
Body = Annotated[str, Field(max_length=limits.MAIL_BODY_CHARS)]
Reference = Annotated[str, Field(max_length=200, description="Id del correo, o su número en la última lista.")]
_TO = "Direcciones o nombres de destinatarios guardados, separados por comas; «yo» es la propia cuenta."


class Outgoing(Arguments):
    cc: People = ""
    bcc: People = ""
    attach: Annotated[list[str], BeforeValidator(_paths)] = Field(
        default_factory=list, max_length=limits.MAIL_ATTACHMENTS, description="Rutas de archivos del workspace."
    )
    chosen: SkipJsonSchema[dict[str, Addressee]] = Field(default_factory=dict)
    """Whom the person said that an ambiguous name meant."""
    doubt: SkipJsonSchema[tuple[str, list[Addressee]] | None] = None
    letter: SkipJsonSchema[Letter | None] = None
    """`prepare` sets one of these two."""


class New(Outgoing):
    to: People = Field(description=_TO)
    subject: str = Field("", max_length=limits.MAIL_SUBJECT_CHARS)
    body: Body = Field(description="Texto plano, completo y listo para enviar.")


class Answer(Outgoing):
    message: Reference = ""
    body: Body
    all: bool = Field(False, description="Responder a todos.")


class Forward(Outgoing):
    message: Reference = ""
    to: People = Field(description=_TO)
    body: Body = Field("", description="Nota opcional. El original y sus adjuntos se agregan solos.")


def new(ctx: Context, args: New) -> Letter:
    args.body, args.subject = _typed(ctx, args.body), one_line(args.subject)
    if not args.subject and ctx.call.asked_by == "router":
        args.subject = shorten(one_line(args.body.partition("\n")[0]), 60)
    letter = Letter(to=_people(ctx, args, args.to), subject=args.subject, body=args.body)
    return _completed(ctx, args, letter)


def answer(ctx: Context, args: Answer) -> Letter:
    gmail = gmail_of(ctx)
    args.message = identify(ctx, MAIL, args.message)
    parent = mailbox.headers(gmail, args.message)
    me = gmail.address.lower()
    mine = "SENT" in parent.labels or any(each.email.lower() == me for each in parent.people("from"))
    to = parent.people("to") if mine else parent.people("reply-to") or parent.people("from")
    others = [each for each in parent.people("to") + parent.people("cc") if args.all and each.email.lower() != me]
    own_id = _MESSAGE_ID.findall(parent.header("message-id"))[:1]
    earlier = _MESSAGE_ID.findall(parent.header("references") or parent.header("in-reply-to"))
    letter = Letter(
        to=[Addressee(name=each.name, email=checked(each.email)) for each in to],
        cc=[Addressee(name=each.name, email=checked(each.email)) for each in others],
        subject=_prefixed("Re", "re", parent.subject),
        body=_typed(ctx, unquote(args.body)),
        thread=parent.thread,
        references=[*earlier[:1], *earlier[1:][-_REFERENCES:], *own_id] if own_id else [],
    )
    if not letter.body:
        raise Refusal("Falta el texto de la respuesta.")
    return _completed(ctx, args, letter)


def forward(ctx: Context, args: Forward) -> Letter:
    gmail = gmail_of(ctx)
    args.message = identify(ctx, MAIL, args.message)
    note = _typed(ctx, unquote(args.body))
    letter = _completed(ctx, args, Letter(to=_people(ctx, args, args.to), subject="", body=note))
    original = Mail(gmail.get(f"messages/{args.message}", format="full"))
    text, parts = mailbox.text(gmail, original), original.attachments
    if len(text) > limits.MAIL_BODY_CHARS:
        letter.attachments.append(snapshot(ctx.services.blobs, "mensaje-original.txt", text.encode("utf-8-sig")))
        text = "(El texto es largo: va completo en mensaje-original.txt.)"
    _check_weight(sum(each.size for each in letter.attachments) + sum(part.size for part in parts))
    letter.attachments += [
        snapshot(ctx.services.blobs, part.name, mailbox.content(gmail, original, part.body), part.kind)
        for part in parts
    ]
    letter.subject = _prefixed("Fwd", "fwd?|rv", original.subject)
    letter.body = (
        f"{note}\n\n---------- Mensaje reenviado ----------\nDe: {shorten(original.named('from'), 600)}\n"
        f"Fecha: {date_of(ctx, original)}\nAsunto: {original.subject}\n"
        f"Para: {shorten(original.named('to'), 600)}\n\n{text}"
    ).strip()
    return letter


def _completed(ctx: Context, args: Outgoing, letter: Letter) -> Letter:
    """With its copies and files, and nobody named twice."""
    letter.cc += _people(ctx, args, args.cc)
    letter.bcc += _people(ctx, args, args.bcc)
    seen: dict[str, Addressee] = {}
    for people in (letter.to, letter.cc, letter.bcc):
        people[:] = [each for each in people if seen.setdefault(each.email.lower(), each) is each]
    if not letter.to:
        raise Refusal("Falta a quién enviarlo.")
    if len(seen) > limits.MAIL_ADDRESSEES:
        raise Refusal(f"Un correo admite hasta {limits.MAIL_ADDRESSEES} destinatarios, contando las copias.")
    if any(ctx.settings.mask(text) != text for text in (letter.subject, letter.body)):
        # Replies hide secrets, so the preview would not show what is sent.
        raise Refusal("El correo contiene una de las claves de Houdi, y esas no las envío.")
    for path in dict.fromkeys(args.attach):
        letter.attachments.append(_from_workspace(ctx, path))
        _check_weight(sum(each.size for each in letter.attachments))
    return letter


def _people(ctx: Context, args: Outgoing, text: str) -> list[Addressee]:
    entries, people = recipients.saved(ctx.step, ctx.person.id), []
    for each in recipients.split(entries, text):
        if each in args.chosen:
            people.append(args.chosen[each].model_copy())
        elif "@" in each:
            people.append(recipients.written_out(each))
        elif recipients.name_key(each) in _MYSELF:
            people.append(Addressee(email=gmail_of(ctx).address))
        else:
            people.append(recipients.find(entries, each).model_copy())
    return people


def _typed(ctx: Context, body: str) -> str:
    """The router trims a request's closing "?" or "gracias", but at the end of a body they belong to the message."""
    if body and ctx.call.asked_by == "router" and ctx.turn.calls_made == 1:
        _, found, tail = unicodedata.normalize("NFC", ctx.turn.message.text).rpartition(body)
        if found and re.fullmatch(r"(?i)(?:[\s.,;!?…]|muchas|gracias|por favor|porfa|saludos)*", tail):
            body += tail
    return printable(body).strip()


def _from_workspace(ctx: Context, path: str) -> Attachment:
    uploaded = ctx.on_host(Upload(path=path, max_bytes=limits.MAIL_ATTACHMENT_BYTES))
    try:
        own = is_file_of(ctx.host.name, uploaded.blob)
        data = ctx.services.blobs.get(uploaded.blob, limit=limits.MAIL_ATTACHMENT_BYTES) if own else None
    except TooLarge:
        raise Refusal(_TOO_HEAVY) from None
    if data is None:
        raise Refusal(f"No pude traer {code(path)} del equipo. Pídelo de nuevo.")
    return snapshot(ctx.services.blobs, PurePosixPath(uploaded.path).name, data)


def _check_weight(size: int) -> None:
    if size > limits.MAIL_ATTACHMENT_BYTES:
        raise Refusal(_TOO_HEAVY)


def _prefixed(prefix: str, already: str, subject: str) -> str:
    return subject if re.match(rf"(?:{already}):", subject, re.IGNORECASE) else f"{prefix}: {subject}".strip()
