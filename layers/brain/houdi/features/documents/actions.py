"""Reading the workspace's documents, and asking about them."""

import re
from pathlib import PurePosixPath
from typing import Any

from pydantic import Field

from houdi.actions import listing
from houdi.actions.action import Action, Arguments, Consult, Done
from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.base.markdown import block, code, plain
from houdi.chats.risk import Risk
from houdi.features.documents import material, passages, phrases, tables
from houdi.features.documents.naming import PATH_CHARS, argument, meant, unquoted, which
from houdi.features.documents.phrases import FILE
from houdi.features.documents.reading import DocumentSettings, extract, text_of
from houdi_common.limits import documents as limits
from houdi_common.text import shorten
from houdi_common.work.documents import Document, Extracted

_USUAL_PREVIEW = 7_500
_COLUMNS_CHARS = 1_500


class Reading(Arguments):
    path: str = Field(min_length=1, max_length=PATH_CHARS)
    chars: str = Field("", max_length=PATH_CHARS)
    """A number, after whatever is left of a name typed without quotes."""
    pages: str = Field("", max_length=20)
    start: int = Field(0, ge=0)


class Question(Arguments):
    path: str = Field("", max_length=PATH_CHARS, description="Ruta en el workspace, o el nombre aproximado.")
    question: str = Field("", max_length=4_000, description="Qué buscar, en el idioma del documento. Vacío: resumen.")
    pages: str = Field("", max_length=20, description="Solo estas páginas, diapositivas u hojas: `3` o `10-14`.")


def read(ctx: Context, args: Reading) -> Done:
    name, chars = unquoted(args.path, args.chars)
    if "." not in name and not re.fullmatch(r"[-\d.,]*", chars):
        name, chars = f"{name} {chars}", ""
    if chars and not re.fullmatch(r"[1-9](?:\d{0,8}|\d{0,2}[.,]\d{3})", chars):
        raise Refusal("«previewChars» debe ser un número entero mayor que cero: `/readfile contrato.pdf 2000`.")
    extracted = _extract(ctx, name, passages.asked_for(args.pages))
    if extracted.candidates:
        return which(ctx, name, extracted, "/readfile N", chars, args.pages)
    document = text_of(ctx, extracted)
    shown = [n for n in passages.span(document, args.pages) if document.sections[n - 1].text]
    labelled = len(document.sections) > 1
    text = "\n\n".join(f"{passages.label(document, n)}\n" * labelled + document.sections[n - 1].text for n in shown)
    if text and args.start >= len(text):
        raise Refusal(f"El texto termina antes: tiene {len(text)} caracteres.")
    end = args.start + min(int(re.sub("[.,]", "", chars) or _USUAL_PREVIEW), limits.PREVIEW_CHARS)
    parts = [f"{code(extracted.path)} · {_extent(document)}", block(text[args.start : end]) if text else ""]
    if end < len(text):
        options = (f" pages={args.pages}" if args.pages else "") + f" start={end}"
        command = f"/readfile {argument(extracted.path)} {end - args.start}{options}"
        parts.append(f"Faltan {len(text) - end} caracteres. Para seguir: {code(command)}")
    return Done(
        "\n\n".join(filter(None, [*parts, *map(plain, passages.gaps(document, args.pages))])), content="outside"
    )


def ask(ctx: Context, args: Question) -> Done | Consult:
    name, question = args.path, args.question
    if ctx.call.asked_by == "command":
        name, question = unquoted(name, question)
    extracted = _extract(ctx, name, passages.asked_for(args.pages, question))
    if extracted.candidates:
        return which(ctx, name, extracted, "/askfile N PREGUNTA", question, args.pages)
    document, budget = text_of(ctx, extracted), ctx.settings(DocumentSettings).houdi_doc_max_text_chars
    columns = shorten("\n\n".join(filter(None, (section.columns for section in document.sections))), _COLUMNS_CHARS)
    budget -= min(len(columns), budget // 2)
    selection = passages.select(document, question.replace(name, " ") if name else question, budget, args.pages)
    source = f"{extracted.path} ({_extent(document)}). Cita las etiquetas entre corchetes de lo que uses."
    if selection.unread:
        source += " Son solo pasajes: si no alcanzan, pide otros con read_document, con sinónimos o con `pages`."
    exact = PurePosixPath(name) == PurePosixPath(extracted.path) and not selection.unread
    quoted = material.quoted("documento", source, f"{selection.text}\n\n{columns}".strip())
    return material.consult(
        ctx,
        "documents",
        f"{quoted}\n{tables.RULE}" if columns else quoted,
        f"Sobre {extracted.path}: {question or 'resúmelo.'}",
        unread=selection.unread,
        say="" if exact else f"Abrí {code(extracted.path)}.",
    )


def _extract(ctx: Context, reference: str, scans: list[int]) -> Extracted:
    extracted = extract(ctx, meant(ctx, reference), scans=scans)
    if extracted.path:
        listing.focus_on(ctx, FILE, extracted.path)
    return extracted


def _extent(document: Document) -> str:
    count, chars = len(document.sections), sum(len(section.text) for section in document.sections)
    return (f"{count} {passages.units(document)[count > 1]}, " if document.unit else "") + f"{chars} caracteres"


ACTIONS: list[Action[Any]] = [
    Action(
        name="documents.read",
        domain="documents",
        summary="Muestra el texto de un documento",
        arguments=Reading,
        risk=Risk.READ,
        run=read,
        slash=["/readfile <ruta:path> [previewChars:chars...] [pages=2-5] [start=7500]"],
        examples=[
            "lee contrato.pdf",
            "leeme el archivo informe.docx",
            "abrí presupuesto.xlsx",
            'abre "Documentos/Reporte Q1 2026.pdf"',
            "extrae el texto de acta.odt",
            "mostrame el contenido de charla.pptx",
            "léeme el documento boleta de marzo.pdf",
            "saca el texto de cotización.rtf",
            "¿qué dice notas.txt?",
            "lee datos.csv",
            "lee renovacion.eml",
            "lee access.log.2.gz",
            "extrae el texto de boleta.heic",
        ],
        counterexamples=["lee el correo 2", "abre https://example.com/informe.pdf", "lee a.pdf y b.pdf", "lee USER.md"],
        hear=phrases.hear_reading,
        on_host=True,
        working="Leyendo el documento",
    ),
    Action(
        name="documents.ask",
        domain="documents",
        summary="Resume un documento, o responde una pregunta sobre él",
        arguments=Question,
        risk=Risk.READ,
        run=ask,
        slash=["/askfile <ruta:path> [pregunta:question...] [pages=2-5]"],
        examples=[
            "resumime contrato.pdf",
            "en workspace hay un contrato.pdf, analizalo",
            "resume el documento informe anual.docx en 5 puntos",
            "¿de qué trata propuesta.pptx?",
            "¿qué dice contrato.pdf sobre la rescisión?",
            "analiza ventas.xlsx",
            "hazme un resumen de acta.odt",
            "lee manual.pdf y resúmelo",
        ],
        counterexamples=[
            "resume contrato.pdf y mandáselo a Ana",
            "resumime la conversación",
            "borra contrato.pdf",
            "resume a.pdf y b.pdf",
        ],
        hear=phrases.hear_question,
        tool="read_document",
        description="Lee un PDF, Word, Excel, PowerPoint, OpenDocument, RTF, HTML, correo, log o texto del "
        "workspace, y escaneos y fotos con OCR. De uno largo da los pasajes que responden la pregunta.",
        on_host=True,
        working="Leyendo el documento",
    ),
]
