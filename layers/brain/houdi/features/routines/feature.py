"""What the routines feature adds."""

from houdi.actions.feature import Feature, Names
from houdi.features.routines import keeping, routine, running, saving, scheduling

FEATURE = Feature(
    name="routines",
    actions=[*running.ACTIONS, *saving.ACTIONS, *scheduling.ACTIONS, *keeping.ACTIONS],
    mentions=[keeping.mentions],
    names=[
        Names(
            routine.spelled_out, ["routine.run", "routine.schedule", "routine.show", "routine.delete", "routine.quiet"]
        )
    ],
)
