"""What the incidents feature adds."""

from houdi.actions.feature import Feature
from houdi.features.incidents import actions, board, quotas, silencing
from houdi.features.incidents.settings import IncidentSettings

FEATURE = Feature(
    name="incidents",
    actions=[*actions.ACTIONS, *silencing.ACTIONS],
    events={board.Signal: board.signalled, board.Review: board.review, quotas.QuotaRenewed: quotas.renewed},
    settings=[IncidentSettings],
    forget=[actions.forget],
    briefing=[actions.briefing],
)
