"""What the shell feature adds."""

from pathlib import Path

from houdi.actions.claim import NEAR, Claim, did
from houdi.actions.domain import Domain
from houdi.actions.feature import Feature, Tip, When
from houdi.features.shell import addresses, plans, prompt

_RAN = Claim(
    (did("reinici|instal|desinstal"), did("ejecut") + NEAR + r"\b(?:comandos?|script)\b"),
    ("shell", "system"),
    "no se ejecutó nada en tu equipo",
)
_SHELL = Domain(
    "shell",
    "Comandos en tu equipo",
    words=r"rutina|historial|grafic",
    corpus=Path(__file__).with_name("corpus.txt"),
    claims=[_RAN],
    served_by_the_usual=True,
    stands_in_for=["workspace", "documents"],
    needs_shell_mode=True,
    on_several_hosts=True,
)
FEATURE = Feature(
    name="shell",
    actions=plans.ACTIONS,
    domains=[_SHELL],
    tips=[Tip("Equipo", "/exec uptime")],
    instructions=[prompt.describe_commands],
    prompt=[prompt.describe_host],
    quoting_slots=[plans.LastPlan, addresses.Given],
    on_turn_end=[
        When(plans.forget_if_overtaken, actions=["shell.run"]),
        When(addresses.keep_typed, text=r"\.\S|://|localhost"),
    ],
)
