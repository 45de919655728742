"""What the documents feature adds."""

from pathlib import Path

from houdi.actions.domain import Domain
from houdi.actions.feature import Feature, Tip
from houdi.features.documents import actions, tables
from houdi.features.documents.phrases import FILE
from houdi.features.documents.reading import DocumentSettings

_DOCUMENTS = Domain(
    "documents",
    "Documentos",
    corpus=Path(__file__).with_name("corpus.txt"),
    served_by_the_usual=True,
    answered_from_the_prompt=True,
)
FEATURE = Feature(
    name="documents",
    tips=[Tip("Archivos", "lee informe.pdf")],
    actions=[*actions.ACTIONS, tables.QUERY],
    domains=[_DOCUMENTS],
    lists={FILE: ["documents"]},
    settings=[DocumentSettings],
)
