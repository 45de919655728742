"""What the notes feature adds."""

from pathlib import Path

from houdi.actions.claim import NEAR, Claim, did
from houdi.actions.domain import Domain
from houdi.actions.feature import Feature, Tip, When
from houdi.features.notes import correcting, forget, notes, phrases, skills

_NOTED = Claim(
    (did("guard|anot") + NEAR + r"\ben (?:mi|tu|la) memoria\b",),
    ("memory", "skills"),
    "no guardé ninguna nota. Para hacerlo, usa `/remember`",
)
_MEMORY = Domain(
    "memory",
    "Memoria",
    words=r"olvid|(?:tu|mi) memoria|recuerdos|mi perfil|personalidad|\w+\.md\b",
    corpus=Path(__file__).with_name("memory-corpus.txt"),
    claims=[_NOTED],
    served_by_the_usual=True,
    answered_from_the_prompt=True,
)
_SKILLS = Domain(
    "skills",
    "Habilidades",
    words=r"regla|habilidad|skill|siempre que|cada vez que|de ahora en|(?:a partir de|desde) (?:ahora|hoy)",
    corpus=Path(__file__).with_name("skills-corpus.txt"),
    hint="reglas permanentes",
)
FEATURE = Feature(
    name="notes",
    tips=[Tip("Memoria", "recuerda que mi talla es 42")],
    actions=[*forget.ACTIONS, *notes.ACTIONS, *correcting.ACTIONS, *skills.ACTIONS],
    domains=[_MEMORY, _SKILLS],
    events={forget.Scrub: forget.scrub},
    lists={notes.LISTING: ["memory"], phrases.RULE_LIST: ["skills"], phrases.DRAFT: ["skills"]},
    forget=[forget.forget_in_chats],
    mentions=[forget.left_alone],
    on_turn_end=[When(forget.scrub_afterwards, actions=[forget.FORGET])],
)
