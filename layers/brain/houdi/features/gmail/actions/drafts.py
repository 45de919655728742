"""Creating, sending and deleting drafts."""

import hashlib
from contextlib import suppress
from typing import Any

from pydantic.json_schema import SkipJsonSchema

from houdi.actions import listing
from houdi.actions.action import Action, Done, Prepared
from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.base.markdown import code
from houdi.chats.risk import Risk
from houdi.features.gmail import composing, mailbox, sending
from houdi.features.gmail.actions.declaring import ON_THE_ACCOUNT
from houdi.features.gmail.actions.reading import OneDraft
from houdi.features.gmail.actions.sending import OPTIONS
from houdi.features.gmail.api import NotFound
from houdi.features.gmail.composing import New
from houdi.features.gmail.conversation import DRAFT, gmail_of, identify, title_of
from houdi.features.gmail.letter import as_mime, preview
from houdi.features.gmail.phrases import reading, writing
from houdi.features.gmail.sending import MAYBE_SENT, Accepted
from houdi_common.limits import gmail as limits
from houdi_common.records import Record

_MAYBE_SAVED = "No sé si el borrador se guardó: Gmail no lo confirmó. Revísalo con `/gmail draft list`."


class Seen(Record):
    """A draft as it was previewed."""

    sha256: str
    thread: str
    to: str
    subject: str


class Sending(OneDraft):
    seen: SkipJsonSchema[Seen | None] = None


def create(ctx: Context, args: New) -> Done:
    letter = args.letter
    if letter is None:
        return sending.ask_whom(ctx, args)

    def attempt() -> Accepted:
        raw = as_mime(letter, ctx.services.blobs, gmail_of(ctx).sender())
        answer = gmail_of(ctx).submit("drafts", raw, if_unknown=_MAYBE_SAVED)
        return Accepted(id=answer["id"])

    id_ = ctx.once(Accepted, attempt, if_unknown=_MAYBE_SAVED).id
    listing.focus_on(ctx, DRAFT, id_)
    how = code(f"/gmail draft send {id_}")
    return Done(
        f"Guardé el borrador {code(id_)}, sin enviarlo:\n\n{letter.preview}\n\nPara enviarlo: {how}.", audit=id_
    )


def prepare_send(ctx: Context, args: Sending) -> Prepared[Sending]:
    gmail, id_ = gmail_of(ctx), identify(ctx, DRAFT, args.draft)
    # The bytes first: an edit between these two reads then fails the check at sending.
    sha256 = hashlib.sha256(mailbox.raw_draft(gmail, id_)).hexdigest()
    mail = mailbox.draft(gmail, id_)
    to, cc, bcc = map(mail.named, ("to", "cc", "bcc"))
    if not (to or cc or bcc):
        raise Refusal("Ese borrador no tiene destinatario. Agrégalo en Gmail y pídelo de nuevo.")
    text = mailbox.text(gmail, mail)
    if len(text) > limits.MAIL_BODY_CHARS:
        raise Refusal(
            f"Ese borrador supera los {limits.MAIL_BODY_CHARS} caracteres que puedo mostrarte. Envíalo desde Gmail."
        )
    whole = preview(to, cc, bcc, mail.subject, text, [(part.name, part.size) for part in mail.attachments])
    everyone = ", ".join(filter(None, (to, cc, bcc)))
    seen = Seen(sha256=sha256, thread=mail.thread, to=everyone, subject=mail.subject)
    summary = f"Borrador para {everyone}: {mail.subject}"
    return Prepared(Sending(draft=id_, seen=seen), f"Enviar este borrador:\n\n{whole}", summary=summary)


def send(ctx: Context, args: Sending) -> Done:
    gmail, seen = gmail_of(ctx), args.seen
    assert seen is not None

    def attempt() -> Accepted:
        raw = mailbox.raw_draft(gmail, args.draft)
        if hashlib.sha256(raw).hexdigest() != seen.sha256:
            raise Refusal("El borrador cambió desde que te lo mostré, así que no lo envié. Pídelo de nuevo para verlo.")
        answer = gmail.submit("drafts/send", raw, thread=seen.thread, draft=args.draft, if_unknown=MAYBE_SENT)
        return Accepted(id=answer.get("id", ""))

    return sending.sent_receipt(seen.to, seen.subject, ctx.once(Accepted, attempt, if_unknown=MAYBE_SENT), quotes=True)


def prepare_delete(ctx: Context, args: OneDraft) -> Prepared[OneDraft]:
    id_ = identify(ctx, DRAFT, args.draft)
    title = title_of(mailbox.draft(gmail_of(ctx), id_))
    return Prepared(OneDraft(draft=id_), f"Eliminar el borrador «{title}». **No se puede deshacer**.")


def delete(ctx: Context, args: OneDraft) -> Done:
    # `prepare` saw it, so its absence now is an earlier attempt's doing.
    with suppress(NotFound):
        gmail_of(ctx).repeatable("DELETE", f"drafts/{args.draft}")
    return Done(f"Eliminé el borrador {code(args.draft)}.", audit=args.draft)


ACTIONS: list[Action[Any]] = [
    Action(
        **ON_THE_ACCOUNT,
        name="gmail.draft.create",
        summary="Guarda un borrador en Gmail, sin enviarlo",
        arguments=New,
        risk=Risk.CHANGE,
        guarded=True,
        prepare=lambda ctx, args: sending.intent(ctx, args, composing.new, "Guardar este borrador en Gmail:"),
        run=create,
        slash=[f'/gmail draft create <para:to> <"asunto":subject> <"texto":body> {OPTIONS}'],
        tool="gmail_create_draft",
        hear=writing.draft,
        examples=[
            "creá un borrador para ana@empresa.com asunto: Propuesta cuerpo: Va la propuesta",
            "arma un borrador de correo para Luis diciendo que acepto",
            "prepárame un borrador para Marta que diga nos vemos el lunes",
            "guarda un borrador de mail a Pedro con el texto falta la firma",
        ],
        counterexamples=["haz un borrador de mi discurso"],
    ),
    Action(
        **ON_THE_ACCOUNT,
        name="gmail.draft.send",
        summary="Envía un borrador",
        arguments=Sending,
        risk=Risk.DANGER,
        guarded=True,
        prepare=prepare_send,
        run=send,
        slash=["/gmail draft send [id|n:draft]"],
        tool="gmail_send_draft",
        hear=reading.send_draft,
        examples=["enviá el borrador 1", "manda el primer borrador", "envía el borrador número 2"],
    ),
    Action(
        **ON_THE_ACCOUNT,
        name="gmail.draft.delete",
        summary="Elimina un borrador",
        arguments=OneDraft,
        risk=Risk.CHANGE,
        guarded=True,
        prepare=prepare_delete,
        run=delete,
        slash=["/gmail draft delete <id|n:draft>"],
        tool="gmail_delete_draft",
        hear=reading.delete_draft,
        examples=["borrá el borrador 2", "elimina el primer borrador", "descarta el borrador 3"],
    ),
]
