"""What the routines feature adds."""

from houdi.actions.feature import Feature, Names
from houdi.features.routines import actions, routine

FEATURE = Feature(
    name="routines",
    actions=actions.ACTIONS,
    mentions=[actions.mentions],
    names=[
        Names(
            routine.spelled_out, ["routine.run", "routine.schedule", "routine.show", "routine.delete", "routine.quiet"]
        )
    ],
)
