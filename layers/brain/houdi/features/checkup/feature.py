"""What the check-up feature adds."""

from houdi.actions.feature import Feature, Tip
from houdi.features.checkup.actions import ACTIONS
from houdi.roster.people import Role

FEATURE = Feature(
    name="checkup",
    actions=ACTIONS,
    tips=[Tip("Equipo", "¿qué servicios están caídos?", Role.ADMIN)],
)
