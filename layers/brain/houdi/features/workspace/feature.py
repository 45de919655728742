"""What the workspace feature adds."""

from pathlib import Path

from houdi.actions.claim import NEAR, Claim, did
from houdi.actions.domain import Domain
from houdi.actions.feature import Feature, Tip
from houdi.features.workspace import attachments, changing, looking
from houdi.features.workspace.paths import FILE

_FILE = r"(?:\b(?:archivos?|carpetas?|directorios?)\b|\w\.(?:txt|md|csv|json|log|py|sh)\b)"
_CHANGED = Claim(
    (did("cre|guard|borr|elimin|renombr|edit|copi|actualiz") + NEAR + _FILE,),
    ("workspace", "shell", "documents", "gmail", "web", "memory", "skills"),
    "no se cambió ningún archivo",
)
_WORKSPACE = Domain(
    "workspace",
    "Archivos",
    words=r"archivo|carpeta|fichero|directorio|(?:txt|md|csv|json|pdf|log)\b",
    corpus=Path(__file__).with_name("corpus.txt"),
    claims=[_CHANGED],
)
FEATURE = Feature(
    name="workspace",
    tips=[Tip("Archivos", "lista mis archivos")],
    actions=[*attachments.ACTIONS, *changing.ACTIONS, *looking.ACTIONS],
    domains=[_WORKSPACE],
    lists={FILE: ["workspace"]},
)
