"""Saving the files that people send. Only code asks for this."""

from typing import Any

import houdi.channels.reception  # noqa: F401  Its handlers load with the actions.
from houdi.actions import listing
from houdi.actions.action import Action, Consult, Done, Prepared
from houdi.actions.catalog import catalog_of
from houdi.actions.context import Context
from houdi.base.markdown import code
from houdi.channels.attachments import Received
from houdi.chats.risk import Risk
from houdi.features.workspace.paths import FILE
from houdi_common.limits import channels as limits
from houdi_common.text import size_in_words
from houdi_common.work.workspace import Download


def describe(ctx: Context, args: Received) -> Prepared[Received]:
    return Prepared(args, "Guardar en el workspace: " + ", ".join(code(file.name) for file in args.files))


def save(ctx: Context, args: Received) -> Done | Consult:
    works = (Download(blob=f.blob, folder="images" if f.image_type else "files", name=f.name) for f in args.files)
    saved = [ctx.on_host(work, ttl=limits.ATTACHMENT_DAYS * 86_400) for work in works]
    listing.focus_on(ctx, FILE, saved[-1].path)
    lines = [f"{code(file.path)} ({size_in_words(file.size)})" for file in saved]
    receipt = f"Guardé {lines[0]}." if len(lines) == 1 else "Guardé:\n- " + "\n- ".join(lines)
    if not args.then_answer:
        return Done("" if args.quiet else receipt)
    ctx.turn.domains = list(dict.fromkeys([*ctx.turn.domains, *catalog_of(ctx.services).lists[FILE]]))
    paths = "\n".join(file.path for file in saved)
    return Consult(material=f"<adjuntos guardados_en='workspace'>\n{paths}\n</adjuntos>", say=receipt)


ACTIONS: list[Action[Any]] = [
    Action(
        name="attachment.save",
        domain="workspace",
        summary="Guarda en el workspace un archivo recibido",
        arguments=Received,
        risk=Risk.CHANGE,
        run=save,
        prepare=describe,
        on_host=True,
        saves_attachments=True,
        working="Guardando",
    ),
]
