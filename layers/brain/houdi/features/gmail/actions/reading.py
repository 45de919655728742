"""Opening a message, a thread or a draft, and saving attachments."""

import re
from functools import partial
from typing import Any

from pydantic import Field

from houdi.actions import listing
from houdi.actions.action import Action, Arguments, Done, Prepared
from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.base.markdown import code, plain
from houdi.chats.events import File
from houdi.chats.risk import Risk
from houdi.features.gmail import mailbox
from houdi.features.gmail.actions.declaring import ON_THE_ACCOUNT
from houdi.features.gmail.composing import Reference
from houdi.features.gmail.conversation import (
    DRAFT,
    HEADERS_ONLY,
    MAIL,
    as_text,
    from_sender,
    gmail_of,
    heading,
    identify,
    page_size,
    show_list,
    title_of,
)
from houdi.features.gmail.mail import Mail
from houdi.features.gmail.phrases import reading
from houdi_common.jobs import files_prefix
from houdi_common.limits import gmail as limits
from houdi_common.ports import TEMPORARY
from houdi_common.records import Record
from houdi_common.text import fold, shorten, size_in_words
from houdi_common.work.workspace import Download

_FOLDER = "files"
_QUOTED_ENDING = re.compile(r"(?m)^(?:El|On) .{5,200}\n?.{0,200}(?:escribió|wrote):\s*\n(?=>)")


class Opening(Arguments):
    message: Reference = ""
    sender: str = Field("", max_length=300, description="En vez de `message`: el último de este remitente.")
    unread: bool = Field(False, description="En vez de `message`: el último sin leer.")


class Conversation(Arguments):
    message: str = Field("", max_length=200, description="Id del hilo, o id o número de uno de sus correos.")
    limit: int | None = Field(None, ge=1, le=limits.LISTED_MAILS)


class OneDraft(Arguments):
    draft: str = Field("", max_length=200, description="Id del borrador, o su número en la última lista.")


class Saving(Arguments):
    message: Reference = ""
    which: str = Field("", max_length=300, description="Nombre o número de un adjunto. Vacío: todos.")
    folder: str = Field(_FOLDER, max_length=500, description="Carpeta del workspace.")


class Fetched(Record):
    """Attachments on their way to the runner, so that replaying the handler does not fetch them again."""

    files: list[File]


def read(ctx: Context, args: Opening) -> Done:
    if (args.sender or args.unread) and not args.message:
        query = f"{from_sender(ctx, args.sender)} {'is:unread in:inbox' if args.unread else ''}".strip()
        page = mailbox.search(gmail_of(ctx), query, 1)
        if page.unfiltered:
            raise Refusal("El permiso de Gmail solo alcanza a los metadatos y no deja buscar por remitente.")
        if not page.mails:
            return Done(
                f"No encontré correos de {plain(args.sender)}." if args.sender else "No tienes correos sin leer."
            )
        (id_,) = page.mails
    else:
        id_ = identify(ctx, MAIL, args.message)
    mail = mailbox.message(gmail_of(ctx), id_)
    listing.focus_on(ctx, MAIL, id_)
    hint = " Para guardar sus adjuntos: `/gmail save`." if mail.attachments else ""
    return _whole(ctx, mail, f"Id: {code(id_)} · Hilo: {code(mail.thread)}.{hint}")


def read_draft(ctx: Context, args: OneDraft) -> Done:
    id_ = identify(ctx, DRAFT, args.draft)
    mail = mailbox.draft(gmail_of(ctx), id_)
    listing.focus_on(ctx, DRAFT, id_)
    return _whole(ctx, mail, f"Es un borrador. Para enviarlo: {code(f'/gmail draft send {id_}')}.")


def _whole(ctx: Context, mail: Mail, footer: str) -> Done:
    text, files = mailbox.text(gmail_of(ctx), mail), []
    notes = [HEADERS_ONLY] if mail.headers_only else []
    if len(text) > limits.SHOWN_MAIL_CHARS:
        notes.append(f"_Es largo: muestro {limits.SHOWN_MAIL_CHARS} de sus {len(text)} caracteres._")
        files.append(File(name="correo.txt", blob=f"{TEMPORARY}gmail/{ctx.turn.id}-{ctx.call.number}"))
        ctx.services.blobs.put(files[0].blob, ctx.settings.mask(text).encode())
    body = as_text(shorten(text, limits.SHOWN_MAIL_CHARS))
    shown = "\n\n".join([f"**{title_of(mail)}**\n{heading(ctx, mail)}", body, *notes, footer])
    return Done(shown, receipt="", files=files, content="outside", audit=mail.id)


def thread(ctx: Context, args: Conversation) -> Done:
    gmail = gmail_of(ctx)
    mails = [mail for mail in mailbox.thread(gmail, identify(ctx, MAIL, args.message)) if "DRAFT" not in mail.labels]
    if not mails:
        raise Refusal("Ese hilo no tiene mensajes enviados ni recibidos.")
    shown = mails[-page_size(ctx, args.limit) :]
    show_list(ctx, MAIL, [mail.id for mail in shown])
    listing.focus_on(ctx, MAIL, shown[-1].id)
    count = "1 mensaje" if len(mails) == 1 else f"{len(mails)} mensajes"
    pieces = [f"**{title_of(mails[0])}** ({count}{f'; muestro los últimos {len(shown)}' * (len(shown) < len(mails))})"]
    for number, mail in enumerate(shown, 1):
        text = shorten(_without_quotation(mailbox.text(gmail, mail)), limits.SHOWN_MAIL_CHARS // len(shown))
        pieces += [f"**Correo {number}** · {code(mail.id)}\n{heading(ctx, mail)}", as_text(text)]
    return Done("\n\n".join(pieces + [HEADERS_ONLY] * mails[0].headers_only), content="outside")


def _without_quotation(text: str) -> str:
    """A reply less the earlier messages that it ends with. Answers between quoted lines are kept."""
    found = _QUOTED_ENDING.search(text)
    only_quotes = found and all(line.startswith(">") for line in text[found.end() :].split("\n") if line.strip())
    return text[: found.start()].strip() if found and only_quotes else text


def prepare_save(ctx: Context, args: Saving) -> Prepared[Saving]:
    mail = mailbox.headers(gmail_of(ctx), identify(ctx, MAIL, args.message))
    what = f"el adjunto {code(args.which)}" if args.which else "los adjuntos"
    preview = f"Guardar {what} de «{title_of(mail)}» en {code(args.folder)}."
    return Prepared(args.model_copy(update={"message": mail.id}), preview)


def save(ctx: Context, args: Saving) -> Done:
    note = f"gmail-save#{ctx.call.number}"
    if note not in ctx.turn.notes:
        ctx.turn.notes[note] = ctx.step.remembering(f"{ctx.turn.id}#{note}", partial(_fetch, ctx, args)).pack()
    rows: list[str] = []
    for file in Fetched.unpack(ctx.turn.notes[note]).files:
        try:
            saved = ctx.on_host(Download(blob=file.blob, folder=args.folder, name=file.name))
        except Refusal as refusal:
            if rows:
                refusal.args = ("\n".join([f"{refusal}\n\nAlcancé a guardar:", *rows]),)
            raise
        rows.append(f"- {code(saved.path)} ({size_in_words(saved.size)})")
    return Done("Guardé en el workspace:\n" + "\n".join(rows), content="outside")


def _fetch(ctx: Context, args: Saving) -> Fetched:
    gmail = gmail_of(ctx)
    mail = Mail(gmail.get(f"messages/{args.message}", format="full"))
    every = mail.attachments
    if not every:
        raise Refusal("Ese correo no tiene adjuntos.")
    parts = [part for n, part in enumerate(every, 1) if fold(args.which) in ("", str(n), fold(part.name))]
    if not parts:
        raise Refusal(
            f"Ese correo no tiene el adjunto {code(args.which)}. Tiene {len(every)}: elige uno por su número."
        )
    if len(parts) > limits.MAIL_ATTACHMENTS:
        raise Refusal(f"Tiene {len(parts)} adjuntos, y guardo hasta {limits.MAIL_ATTACHMENTS} a la vez. Dime cuál.")
    prefix = f"{files_prefix(ctx.host.name)}{ctx.turn.id}-{ctx.call.number}"
    files = [File(name=part.name, blob=f"{prefix}-{number}") for number, part in enumerate(parts)]
    for file, part in zip(files, parts, strict=True):
        ctx.services.blobs.put(file.blob, mailbox.content(gmail, mail, part.body))
    return Fetched(files=files)


ACTIONS: list[Action[Any]] = [
    Action(
        **ON_THE_ACCOUNT,
        name="gmail.read",
        summary="Muestra un correo",
        arguments=Opening,
        risk=Risk.READ,
        run=read,
        slash=["/gmail read [id|n:message]"],
        tool="gmail_read",
        hear=reading.opening,
        examples=[
            "lee el correo 2",
            "leeme el último mail",
            "abrí el mail 3",
            "ábreme el primer correo",
            "¿qué dice el último correo?",
            "muéstrame el correo número 4",
            "léeme el último correo de Ana",
            "enséñame el correo más reciente",
            "¿cuál es el último mail que me llegó?",
        ],
        counterexamples=["lee el archivo 2", "resumime el último correo", "lee el capítulo 2"],
    ),
    Action(
        **ON_THE_ACCOUNT,
        name="gmail.thread",
        summary="Muestra la conversación de un correo",
        arguments=Conversation,
        risk=Risk.READ,
        run=thread,
        slash=["/gmail thread [id|n:message] [limit=10]"],
        tool="gmail_thread",
        hear=reading.thread,
        examples=[
            "mostrame el hilo del correo 2",
            "muéstrame la conversación completa del mail 1",
            "lee todo el hilo del último correo",
            "abre el hilo del correo 3",
            "enséñame la cadena del correo 1",
            "quiero ver el hilo del primer mail",
            "dame el hilo completo del correo 4",
            "checa la conversación del último correo",
        ],
        counterexamples=["perdí el hilo de la conversación"],
    ),
    Action(
        **ON_THE_ACCOUNT,
        name="gmail.save",
        summary="Guarda los adjuntos de un correo en el workspace",
        arguments=Saving,
        risk=Risk.CHANGE,
        prepare=prepare_save,
        run=save,
        slash=["/gmail save [id|n:message] [adjunto:which] [folder=files]"],
        tool="gmail_save_attachments",
        on_host=True,
        hear=reading.save,
        examples=[
            "guardá los adjuntos del correo 2",
            "descarga el adjunto del último correo",
            "bajame los adjuntos del mail 1",
            "guarda el archivo adjunto del correo 3",
            "descárgame los adjuntos del primer correo",
            "baja el adjunto del correo 2",
            "guárdame los adjuntos del último mail",
            "guardar los adjuntos del correo 5 en el workspace",
        ],
    ),
    Action(
        **ON_THE_ACCOUNT,
        name="gmail.draft.read",
        summary="Muestra un borrador",
        arguments=OneDraft,
        risk=Risk.READ,
        run=read_draft,
        slash=["/gmail draft read [id|n:draft]"],
        tool="gmail_read_draft",
        hear=reading.read_draft,
        examples=[
            "lee el borrador 2",
            "abrí el primer borrador",
            "muéstrame el borrador 1",
            "¿qué dice el borrador 3?",
        ],
    ),
]
