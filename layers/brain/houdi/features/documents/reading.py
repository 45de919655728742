"""Asking the runner for a document's text."""

from collections.abc import Sequence

from pydantic import Field

from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi_common.jobs import is_file_of
from houdi_common.limits import documents as limits
from houdi_common.ports import TooLarge
from houdi_common.settings import Section
from houdi_common.work.documents import Document, Extracted, ReadDocument

_ESCAPED = 4
"""JSON in ASCII takes up to three times the bytes of its text."""


class DocumentSettings(Section):
    """Documentos"""

    houdi_doc_max_file_bytes: int = Field(
        25_000_000, ge=1, description="Peso máximo de un documento, también de la web."
    )
    houdi_doc_max_text_chars: int = Field(
        15_000, ge=500, le=50_000, description="Texto de un documento que lee el modelo."
    )


def extract(ctx: Context, name: str, blob: str = "", scans: Sequence[int] = ()) -> Extracted:
    limit = ctx.settings(DocumentSettings).houdi_doc_max_file_bytes
    return ctx.on_host(ReadDocument(name=name, blob=blob, max_bytes=limit, scans=list(scans)))


def text_of(ctx: Context, extracted: Extracted) -> Document:
    own = is_file_of(ctx.host.name, extracted.blob)
    try:
        data = ctx.services.blobs.get(extracted.blob, limit=_ESCAPED * limits.TEXT_BYTES) if own else None
        return Document.loads(data or b"")
    except (TooLarge, ValueError):
        raise Refusal("El texto del documento no llegó bien desde el equipo. Pídelo de nuevo.") from None
