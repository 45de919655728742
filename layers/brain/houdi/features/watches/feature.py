"""What the watches feature adds."""

from houdi.actions.feature import Feature
from houdi.features.watches import actions, watch

FEATURE = Feature(
    name="watches",
    actions=actions.ACTIONS,
    events={watch.WatchDue: watch.due},
    lists={actions.KIND: ["schedule"]},
    mentions=[actions.mentions],
)
