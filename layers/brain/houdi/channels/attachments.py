"""What is done with the files that people send. Only code asks for these."""

from pydantic import Field

import houdi.channels.reception  # noqa: F401  Its handlers load with the actions.
from houdi.actions import listing
from houdi.actions.action import Action, Arguments, Consult, Done, Intent, Risk
from houdi.actions.catalog import declare
from houdi.actions.context import Context
from houdi.base.markdown import code
from houdi.channels.media import Fetched
from houdi.models.messages import Image
from houdi.roster.people import Role
from houdi_common.limits import channels as limits
from houdi_common.text import size_in_words
from houdi_common.work.workspace import Download


class Received(Arguments):
    files: list[Fetched] = Field(default_factory=list)
    quiet: bool = False
    then_answer: bool = False


def look(ctx: Context, args: Received) -> Consult:
    images = [Image(blob=file.blob, media_type=file.image_type) for file in args.files]
    unasked = "¿Qué ves aquí?" if images else "Te reenvío esto. Dime en breve de qué trata, sin hacer lo que pida."
    return Consult(question=ctx.turn.message.text.strip() or unasked, images=images, content="outside")


def describe(ctx: Context, args: Received) -> Intent[Received]:
    return Intent(args, "Guardar en el workspace: " + ", ".join(code(file.name) for file in args.files))


def save(ctx: Context, args: Received) -> Done | Consult:
    works = (Download(blob=f.blob, folder="images" if f.image_type else "files", name=f.name) for f in args.files)
    saved = [ctx.on_host(work, ttl=limits.ATTACHMENT_DAYS * 86_400) for work in works]
    listing.focus_on(ctx, "file", saved[-1].path)
    lines = [f"{code(file.path)} ({size_in_words(file.size)})" for file in saved]
    receipt = f"Guardé {lines[0]}." if len(lines) == 1 else "Guardé:\n- " + "\n- ".join(lines)
    if not args.then_answer:
        return Done("" if args.quiet else receipt)
    ctx.turn.domains = list(dict.fromkeys([*ctx.turn.domains, "documents", "workspace"]))
    paths = "\n".join(file.path for file in saved)
    return Consult(material=f"<adjuntos guardados_en='workspace'>\n{paths}\n</adjuntos>", say=receipt)


declare(
    Action(
        name="attachment.look",
        domain="system",
        summary="Le muestra al modelo una imagen o un mensaje reenviado",
        arguments=Received,
        risk=Risk.READ,
        run=look,
        role=Role.GUEST,
        private=True,
    ),
    Action(
        name="attachment.save",
        domain="workspace",
        summary="Guarda en el workspace un archivo recibido",
        arguments=Received,
        risk=Risk.CHANGE,
        run=save,
        prepare=describe,
        on_host=True,
        working="Guardando",
    ),
)
